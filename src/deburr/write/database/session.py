"""What a load needs from a database, and the SQL and cells that both databases share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

import msgspec
import polars as pl

from deburr.dataset import Column, RecordSet
from deburr.write.json_text import INSTANT_FORMAT, json_source, values_of

LOCK_SECONDS = 60
HISTORY_SUFFIX = "_history"
RECORD_KEY = ("_id",)
VERSION_KEY = ("_id", "_version")


class LoadRefused(Exception):
    """The table cannot take the dataset. The text is the cause, as the end of a sentence."""


class State(msgspec.Struct):
    """What deburr records beside a table, in the transaction of each load."""

    token: str
    folder: str
    run: str
    kinds: dict[str, str] = {}  # of the columns that deburr fills; all others are the user's
    exact: dict[str, str] = {}  # by decimal column, the column with its exact text
    row_key: tuple[str, ...] = RECORD_KEY


class Session(ABC):
    """One transaction on one table. Closing it without a commit rolls it back."""

    types: ClassVar[Mapping[str, str]]  # the SQL type for each kind of column
    staging: ClassVar[str]  # the temporary table for the new rows
    row_id: ClassVar[str]  # the system column that tells equal rows apart
    differs: ClassVar[str]  # the comparison in which null equals null
    bytewise: ClassVar[str]  # the collation in which only equal texts are equal
    table_options: ClassVar[str] = ""  # the end of the CREATE TABLE statement

    def __init__(self, connection: Any, name: str, row_key: tuple[str, ...] = RECORD_KEY) -> None:
        self.connection = connection
        self.name = name  # as the config has it
        self.table = self._as_sql(name)
        self.row_key = row_key  # the columns by which a load matches rows

    def _as_sql(self, name: str) -> str:
        return quoted(name)

    def history(self) -> Self:
        """The session on this table's history table, in the same transaction."""
        return type(self)(self.connection, self.name + HISTORY_SUFFIX, VERSION_KEY)

    def execute(self, statement: str, *parameters: object) -> Any:
        return self.connection.execute(statement, *([parameters] if parameters else []))

    def key(self, name: str) -> str:
        """A column's name in the form in which the database compares names."""
        return name

    def exact_columns(
        self, dataset: RecordSet, earlier: Mapping[str, str], taken: Iterable[str]
    ) -> dict[str, str]:
        """For each decimal column that the database may round, the name of one for its text."""
        return {}

    def is_outdated(self, kind: str, declared: str) -> bool:
        """Whether a column of this type gives wrong answers for this kind, whoever chose it."""
        return False

    def converted(self, name: str, declared: str) -> str:
        """SQL for the value of the staged row `new`, for a column whose type the user chose."""
        return f"new.{quoted(name)}"

    @abstractmethod
    def lock(self) -> None:
        """Begins the transaction, once any other load of the table has ended."""

    @abstractmethod
    def columns(self) -> dict[str, str]:
        """The type of each column, by its key. Empty if there is no such table."""

    @abstractmethod
    def read_state(self) -> State | None: ...

    @abstractmethod
    def write_state(self, state: State) -> None: ...

    @abstractmethod
    def copy(self, dataset: RecordSet, exact: Mapping[str, str], into: str) -> None:
        """Appends the rows to a table that has the dataset's columns and then the exact ones."""

    @abstractmethod
    def retype(self, types: Mapping[str, str]) -> None:
        """Gives these columns these types. Their values need not survive."""

    @abstractmethod
    def has_unique_ids(self) -> bool:
        """Whether the table has a unique index on just the `row_key`."""

    @abstractmethod
    def index_ids(self, table: str) -> None:
        """Puts a unique index on the `row_key` of the table, or of the staging table."""

    @abstractmethod
    def defer_constraints(self) -> None:
        """Called before the rows change."""

    @abstractmethod
    def check_constraints(self) -> None:
        """Called after the rows have changed, so that no constraint is left to fail the commit."""


def encode_state(state: State) -> str:
    """One line of ASCII, which any database encoding can hold."""
    return json.dumps(msgspec.to_builtins(state))


def decode_state(text: str) -> State:
    try:
        return msgspec.convert(json.loads(text), State)
    except ValueError:
        raise LoadRefused(f"deburr's record of it is damaged. Delete the text {text}") from None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(quoted, names))


def kind_of(column: Column) -> str:
    return "json" if column.is_list else column.kind


def cells(frame: pl.DataFrame, columns: Sequence[Column]) -> list[pl.Series]:
    """A batch's columns as integers, booleans and text, which both databases take."""

    def cell(column: Column) -> pl.Expr:
        if kind_of(column) in ("decimal", "json"):
            return json_source(frame, column)
        values = values_of(frame, column.name)
        if column.kind in ("date", "datetime"):
            return values.dt.to_string(INSTANT_FORMAT if column.kind == "datetime" else "%F")
        return values

    return frame.select(cell(c).alias(str(at)) for at, c in enumerate(columns)).get_columns()
