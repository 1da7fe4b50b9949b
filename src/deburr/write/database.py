"""A dataset into a table of PostgreSQL or SQLite: in one transaction, in place of its rows."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from deburr.config.database_url import SQLITE_PREFIX
from deburr.dataset import Column, Dataset
from deburr.errors import OutputError
from deburr.write.json_text import INSTANT_FORMAT, json_source, values_of

_POSTGRES_TYPES = {
    "text": "text",
    "boolean": "boolean",
    "integer": "bigint",
    "decimal": "numeric",
    "date": "date",
    "datetime": "timestamp with time zone",
    "json": "jsonb",
}
# SQLite has no exact decimals, so they are text, which its arithmetic takes as numbers.
_SQLITE_TYPES = dict.fromkeys(_POSTGRES_TYPES, "TEXT") | {
    "boolean": "INTEGER",
    "integer": "INTEGER",
}
_MAX_NAME_BYTES = 63
_LOCK_SECONDS = 60


def load_database(dataset: Dataset, url: str, table: str, base: Path) -> None:
    if url.startswith(SQLITE_PREFIX):
        _load_sqlite(dataset, base / url.removeprefix(SQLITE_PREFIX), table)
    else:
        _load_postgres(dataset, url, table)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _type(column: Column, types: dict[str, str]) -> str:
    return types["json" if column.is_list else column.kind]


def _statements(
    dataset: Dataset, table: str, existing: dict[str, str], types: dict[str, str]
) -> Iterator[str]:
    """From the table as it is to an empty one with every column. Indexes and views stay."""
    if not existing:
        columns = ", ".join(f"{_quoted(c.name)} {_type(c, types)}" for c in dataset.columns)
        yield f"CREATE TABLE {table} ({columns})"
        return
    if not {"_id", "_source"} <= existing.keys():
        raise OutputError(f"The table {table} was not made by deburr. Set another output.table.")
    yield f"DELETE FROM {table}"
    for column in dataset.columns:
        name, kind = _quoted(column.name), _type(column, types)
        if existing.get(column.name, kind) != kind:
            yield f"ALTER TABLE {table} DROP COLUMN {name}"
        if existing.get(column.name) != kind:
            yield f"ALTER TABLE {table} ADD COLUMN {name} {kind}"


def _cells(dataset: Dataset) -> Iterator[pl.DataFrame]:
    def cell(frame: pl.DataFrame, column: Column) -> pl.Expr:
        if column.is_list or column.kind in ("decimal", "json"):
            return json_source(frame, column)
        values = values_of(frame, column.name)
        if column.kind in ("date", "datetime"):
            return values.dt.to_string(INSTANT_FORMAT if column.kind == "datetime" else "%F")
        return values

    for frame in dataset.batches():
        yield frame.select(cell(frame, c).alias(str(at)) for at, c in enumerate(dataset.columns))


def _load_sqlite(dataset: Dataset, path: Path, table: str) -> None:
    names = ", ".join(_quoted(column.name) for column in dataset.columns)
    insert = (
        f"INSERT INTO {_quoted(table)} ({names}) VALUES ({', '.join('?' * len(dataset.columns))})"
    )
    try:
        with closing(
            sqlite3.connect(path, timeout=_LOCK_SECONDS, isolation_level=None)
        ) as connection:
            connection.execute("BEGIN IMMEDIATE")
            existing = dict(
                connection.execute("SELECT name, type FROM pragma_table_info(?)", [table])
            )
            for statement in _statements(dataset, _quoted(table), existing, _SQLITE_TYPES):
                connection.execute(statement)
            for frame in _cells(dataset):
                connection.executemany(insert, frame.iter_rows())
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        raise OutputError(f"Cannot load {path}: {error}. The table is as it was.") from None


def _load_postgres(dataset: Dataset, url: str, table: str) -> None:
    try:
        import psycopg
    except ImportError:
        raise OutputError("PostgreSQL needs a driver: pip install 'deburr[postgres]'") from None
    for name in (*table.split("."), *(column.name for column in dataset.columns)):
        if len(name.encode()) > _MAX_NAME_BYTES:
            raise OutputError(f"PostgreSQL would cut the name {name} at {_MAX_NAME_BYTES} bytes.")
    target = ".".join(map(_quoted, table.split(".")))
    names = ", ".join(_quoted(column.name) for column in dataset.columns)
    try:
        with psycopg.connect(url, connect_timeout=30, client_encoding="utf8") as connection:
            cursor: Any = connection.cursor()
            cursor.execute(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [target])
            existing = cursor.execute(
                "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
                "WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped",
                [target],
            ).fetchall()
            for statement in _statements(dataset, target, dict(existing), _POSTGRES_TYPES):
                cursor.execute(statement)
            with cursor.copy(f"COPY {target} ({names}) FROM STDIN (FORMAT csv)") as copy:
                for frame in _cells(dataset):
                    copy.write(frame.write_csv(include_header=False, quote_style="non_numeric"))
    except psycopg.Error as error:
        cause = error.diag.message_primary or str(error).strip().splitlines()[0]
        raise OutputError(f"Cannot load the table {table}: {cause}. It is as it was.") from None
