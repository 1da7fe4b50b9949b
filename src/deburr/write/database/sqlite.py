"""A table of SQLite. Its state is a row of the table `_deburr_tables`."""

import re
import sqlite3
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path
from typing import ClassVar

import polars as pl

from deburr.dataset import RecordSet
from deburr.write.database import sqlite_keys
from deburr.write.database.session import (
    LOCK_SECONDS,
    LoadRefused,
    Session,
    State,
    cells,
    decode_state,
    encode_state,
    kind_of,
    listed,
    quoted,
)
from deburr.write.database.table import Table

_STATES = "_deburr_tables"
_REAL_DIGITS = 15  # the significant digits that survive a 64-bit float
_CACHE_KIB = 32 * 1024
_ROWS_AT_ONCE = 1000


class SqliteTable(Table):
    _errors = (LoadRefused, sqlite3.Error, OSError)

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(f"{name} in {path}")
        self._path, self._name = path, name

    def _may_exist(self) -> bool:
        with self._explained("reach"):
            return self._path.exists()

    def _connect(self) -> Session:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(self._path, timeout=LOCK_SECONDS, isolation_level=None)
        return _Session(connection, self._name)


class _Session(Session):
    # Not NUMERIC for decimals: it keeps 99.00 as an integer, and 99 / 2 is then 49.
    types: ClassVar[Mapping[str, str]] = {
        "text": "TEXT",
        "boolean": "INTEGER",
        "integer": "INTEGER",
        "decimal": "REAL",
        "date": "TEXT",
        "datetime": "TEXT",
        "json": "TEXT",
    }
    staging = "temp._deburr_rows"
    row_id = "_rowid_"
    differs = "IS NOT"
    bytewise = "BINARY"

    def key(self, name: str) -> str:
        return name.encode().lower().decode()  # SQLite folds only ASCII

    def is_outdated(self, kind: str, declared: str) -> bool:
        return kind == "decimal" and declared == "TEXT"

    def exact_columns(
        self, dataset: RecordSet, earlier: Mapping[str, str], taken: Iterable[str]
    ) -> dict[str, str]:
        fields = {self.key(column.name) for column in dataset.columns}
        used, exact = {*fields, *taken, *map(self.key, earlier.values())}, {}
        for column in dataset.columns:
            if kind_of(column) != "decimal":
                continue
            name = earlier.get(column.name)
            if name is None or self.key(name) in fields:
                name = f"{column.name}_exact"
                while self.key(name) in used:
                    name += "_"
                used.add(self.key(name))
            exact[column.name] = name
        return exact

    def lock(self) -> None:
        self.execute("PRAGMA foreign_keys = OFF")  # see sqlite_keys
        for schema in ("main", "temp"):
            self.execute(f"PRAGMA {schema}.cache_size = -{_CACHE_KIB}")
        # With a weaker lock, a reader could make the commit fail.
        self.execute("BEGIN EXCLUSIVE")

    def columns(self) -> dict[str, str]:
        found = self.execute("SELECT name, upper(type) FROM pragma_table_info(?)", self.name)
        return {self.key(name): declared for name, declared in found}

    def read_state(self) -> State | None:
        if not self.execute("SELECT 1 FROM pragma_table_info(?)", _STATES).fetchall():
            return None
        row = self.execute(f"SELECT state FROM {_STATES} WHERE name = ?", self.name).fetchone()
        return decode_state(row[0]) if row else None

    def write_state(self, state: State) -> None:
        columns = "name TEXT PRIMARY KEY COLLATE NOCASE, state TEXT NOT NULL"
        self.execute(f"CREATE TABLE IF NOT EXISTS {_STATES} ({columns})")
        self.execute(f"REPLACE INTO {_STATES} VALUES (?, ?)", self.name, encode_state(state))

    def copy(self, dataset: RecordSet, exact: Mapping[str, str], into: str) -> None:
        decimals = [at for at, column in enumerate(dataset.columns) if column.name in exact]
        for frame in dataset.batches():
            values = cells(frame, dataset.columns)
            for at in decimals:
                values.append(_too_long(values[at]).alias(f"{at} exact"))
                values[at] = values[at].cast(pl.Float64)
            self._insert(values, into)

    def _insert(self, values: list[pl.Series], into: str) -> None:
        # sqlite3 is slow to bind None and booleans, for which it looks for an adapter.
        is_filled = [one.null_count() < len(one) for one in values]
        marks = ", ".join("?" if filled else "NULL" for filled in is_filled)
        bound = pl.DataFrame([*compress(values, is_filled)]).cast({pl.Boolean: pl.UInt8})
        for part in bound.iter_slices(_ROWS_AT_ONCE):
            rows = zip(*(column.to_list() for column in part), strict=True)
            self.connection.executemany(f"INSERT INTO {into} VALUES ({marks})", rows)

    def retype(self, types: Mapping[str, str]) -> None:
        """SQLite cannot alter a type, so this makes the table again from its own definition."""
        declared = self.columns()
        definition, *indexes_and_triggers = (
            statement
            for (statement,) in self.execute(
                "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE "
                "AND sql IS NOT NULL ORDER BY type != 'table', rowid",
                self.name,
            )
        )
        for name, wanted in types.items():
            definition = _with_type(definition, name, declared[self.key(name)], wanted)
        names, kept = listed(declared), "temp._deburr_kept"
        self.execute(f"CREATE TABLE {kept} AS SELECT _rowid_ AS _place, {names} FROM {self.table}")
        self.execute(f"DROP TABLE {self.table}")
        self.execute(definition)
        self.execute(f"INSERT INTO {self.table} (_rowid_, {names}) SELECT * FROM {kept}")
        for statement in indexes_and_triggers:
            self.execute(statement)
        self.execute(f"DROP TABLE {kept}")
        declared = self.columns()
        for name, wanted in types.items():
            if declared[self.key(name)] != wanted:
                raise LoadRefused(f"the column {name} needs the type {wanted}. Change or drop it")

    def has_unique_ids(self) -> bool:
        size = len(self.row_key)
        found = self.execute(
            "SELECT 1 FROM pragma_index_list(?) AS list, pragma_index_info(list.name) AS part "
            'WHERE list."unique" AND NOT list.partial GROUP BY list.name '
            f"HAVING count(*) = {size} AND sum(part.name IN ({', '.join('?' * size)})) = {size}",
            self.name,
            *self.row_key,
        )
        return bool(found.fetchall())

    def index_ids(self, table: str) -> None:
        key = listed(self.row_key)
        if table == self.staging:
            self.execute(f"CREATE UNIQUE INDEX {table}_id ON {table.removeprefix('temp.')} ({key})")
            return
        # A table that was renamed has taken its index's name along.
        used = {self.key(name) for (name,) in self.execute("SELECT name FROM sqlite_master")}
        name = f"{self.name}__id"
        while self.key(name) in used:
            name += "_"
        self.execute(f"CREATE UNIQUE INDEX {quoted(name)} ON {table} ({key})")

    def defer_constraints(self) -> None:
        sqlite_keys.watch(self)

    def check_constraints(self) -> None:
        sqlite_keys.check(self)


def _too_long(decimals: pl.Series) -> pl.Series:
    """The texts of the decimals that a REAL may round, and null for the others."""
    digits = decimals.str.replace(".", "", literal=True).str.strip_chars("-0").str.len_bytes()
    return pl.select(pl.when(digits > _REAL_DIGITS).then(decimals)).to_series()


def _with_type(definition: str, column: str, declared: str, wanted: str) -> str:
    """A CREATE TABLE statement with another type for one column."""
    spellings = "|".join(map(re.escape, (quoted(column), f"[{column}]", f"`{column}`", column)))
    pattern = rf"([(,]\s*(?:{spellings}))\s+{re.escape(declared)}(?!\w)"
    return re.sub(pattern, rf"\1 {wanted}", definition, count=1, flags=re.IGNORECASE)
