"""The clean dataset as the writers see it: typed columns, and the rows in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import polars as pl

from deburr.kinds import SCALE, Kind

DECIMAL = pl.Decimal(38, SCALE)
INSTANT = pl.Datetime("us", "UTC")

Encoded = TypeVar("Encoded")
Runner = Callable[[Iterable[Callable[[], Any]]], Iterator[Any]]  # gives the results in order

DTYPES: dict[Kind, pl.DataType] = {
    "text": pl.String(),
    "boolean": pl.Boolean(),
    "integer": pl.Int64(),
    "decimal": DECIMAL,
    "date": pl.Date(),
    "datetime": INSTANT,
    "json": pl.String(),  # valid JSON source, which JSON formats embed as it is
}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    is_list: bool = False
    required: bool = False  # never null
    currency_column: str | None = None  # on an amount of money: where its currency stands
    one_of: tuple[str, ...] | None = None  # the only texts that it can hold, where that is known
    description: str = ""
    scale: str = ""  # what its numbers count in, such as a unit or a period

    @property
    def dtype(self) -> pl.DataType:
        return pl.List(DTYPES[self.kind]) if self.is_list else DTYPES[self.kind]


@dataclass(frozen=True)
class ObjectColumn(Column):
    """A `json` column that a batch may also hold as a struct of these members."""

    members: tuple[Column, ...] = ()


def as_enum(texts: pl.Series, likely: pl.Series | None = None) -> pl.Series:
    """Where the `likely` values turn out to be all, that saves a pass."""
    values = texts.unique() if likely is None else likely
    coded = texts.cast(
        pl.Enum(values.drop_nulls() if values.null_count() else values), strict=False
    )
    return coded if coded.null_count() == texts.null_count() else as_enum(texts)


def unpacked(frame: pl.DataFrame) -> pl.DataFrame:
    if not any(isinstance(dtype, pl.Enum) for dtype in frame.dtypes):
        return frame
    return pl.DataFrame([c.cast(pl.String) if c.dtype == pl.Enum else c for c in frame])


def in_turn(tasks: Iterable[Callable[[], Any]]) -> Iterator[Any]:
    return (task() for task in tasks)


@dataclass(frozen=True)
class RecordSet:
    columns: tuple[Column, ...]
    height: int
    parts: Sequence[Callable[[], pl.DataFrame]]  # each loads some rows; text may be an Enum
    run: Runner = in_turn

    def batches(self) -> Iterator[pl.DataFrame]:
        return self.map(unpacked)

    def map(self, encode: Callable[[pl.DataFrame], Encoded]) -> Iterator[Encoded]:
        """In order, though `run` may work on several parts at once."""
        return self.run(partial(lambda load: encode(load()), load) for load in self.parts)
