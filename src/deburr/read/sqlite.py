"""A SQLite file's table, view or query to chunks. Nothing can be written or attached."""

import re
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import count
from operator import length_hint
from pathlib import Path
from typing import IO, Any

from deburr.errors import InputError
from deburr.read.batch import Chunk, RawBatch
from deburr.read.limits import MAX_EXPANSION, MAX_RECORD_BYTES, chunk_rows, chunk_size
from deburr.read.objects import batch_of_columns
from deburr.read.options import ReadOptions

SQLITE_MAGIC = b"SQLite format 3\0"
_QUERY = re.compile(r"(?:\s|--.*\n|/\*.*?\*/)*+(?:select|with)\b(?!\s*$)", re.IGNORECASE)
_BOOKKEEPING = ("sqlite_", "_deburr_")  # how the names of tables without records start
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_STEPS = 10_000  # of SQLite's virtual machine, which unlike seconds are the same everywhere
_BASE_STEPS, _STEPS_PER_BYTE = 50_000_000, 100
_CELL_BYTES = 8  # what a value counts for, beside its text
_RUNAWAY = "the query does far more than the file's size explains; check its joins"


def sqlite_chunks(blocks: Iterable[bytes], name: str, options: ReadOptions) -> Iterator[Chunk]:
    """Read the table, view or SELECT that `records` gives, or else the only table."""
    with _opened(blocks, name) as (database, size):
        query = _query(database, name, options.records)
        # SQLite asks leave to update its schema when it sets up a function such as json_each.
        database.set_authorizer(
            lambda action, table, *_: (
                sqlite3.SQLITE_OK
                if action in _READING or table == "sqlite_master"
                else sqlite3.SQLITE_DENY
            )
        )
        cursor = database.execute(query)
        keys = _distinct([column[0] for column in cursor.description or ()])
        rows, held, left = [], 0, max(MAX_RECORD_BYTES, MAX_EXPANSION // 10 * size)
        most = chunk_rows(len(keys))
        for row in cursor:
            rows.append(row)
            held += _CELL_BYTES * len(row) + sum(map(length_hint, row))  # 0 for a number
            if held > left:
                raise InputError(f"{name}: {_RUNAWAY}")
            if held >= options.chunk_bytes // 2 or len(rows) == most:
                yield Chunk(partial(_batch, keys, rows), chunk_size(held, len(rows), len(keys)))
                rows, held, left = [], 0, left - held
        if rows:
            yield Chunk(partial(_batch, keys, rows), chunk_size(held, len(rows), len(keys)))


def proposed_records(blocks: Iterable[bytes], name: str) -> str | None:
    """A value for `records`: the main table, joined to the tables that it refers to."""
    with _opened(blocks, name) as (database, _):
        columns = {
            table: [
                c for (c,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])
            ]
            for table in _tables(database)
        }

        def cells(table: str) -> int:
            (rows,) = database.execute(f"SELECT count(*) FROM {_quoted(table)}").fetchone()
            return int(rows * len(columns[table]))

        if not columns:
            return None
        # A long, narrow table is a history or a list of pictures, so width counts most.
        main = max(columns, key=lambda table: cells(table) * len(columns[table]) ** 2)
        selected, joins, taken = [f"{_quoted(main)}.*"], [], {c.lower() for c in columns[main]}
        for table in (joined := [main]):
            for other, pairs in _lookups(database, table, list(columns)):
                if other in joined:
                    continue
                joined.append(other)
                on = " AND ".join(f"{_column(table, a)} = {_column(other, b)}" for a, b in pairs)
                joins.append(f" LEFT JOIN {_quoted(other)} ON {on}")
                for column in (c for c in columns[other] if c not in [b for _, b in pairs]):
                    alias = f" AS {_quoted(f'{other}_{column}')}" if column.lower() in taken else ""
                    selected.append(_column(other, column) + alias)
                    taken.add(column.lower())
    return f"SELECT {', '.join(selected)} FROM {_quoted(main)}{''.join(joins)}" if joins else main


def logs_of(path: Path) -> list[Path]:
    """The files beside a database without which its own bytes are not its committed rows."""
    target = path.resolve() if path.is_symlink() else path
    logs = (Path(f"{target}-{suffix}") for suffix in ("wal", "journal"))
    return [log for log in logs if log.is_file() and log.stat().st_size]


@contextmanager
def snapshot(path: Path) -> Iterator[IO[bytes]]:
    """A database that may be in use, as one file with all its committed rows."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "snapshot.db")
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            # Take the read lock first: this gives up on a locked file, and `backup` never does.
            source.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
            source.backup(target)
        with copy.open("rb") as file:
            yield file


def _lookups(
    database: sqlite3.Connection, table: str, tables: list[str]
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each table that this one refers to by one foreign key, with the pairs of columns."""
    keys: dict[tuple[int, str], list[tuple[str, str]]] = {}
    for number, other, own, theirs in database.execute(
        'SELECT k.id, k."table", k."from", c.name FROM pragma_foreign_key_list(?) k '
        'JOIN pragma_table_info(k."table") c '
        'ON coalesce(lower(c.name) = lower(k."to"), c.pk = k.seq + 1)',
        [table],
    ):
        keys.setdefault((number, other.lower()), []).append((own, theirs))
    uses = Counter(other for _, other in keys)
    known = {name.lower(): name for name in tables}
    return ((known[t], pairs) for (_, t), pairs in keys.items() if uses[t] == 1 and t in known)


@contextmanager
def _opened(blocks: Iterable[bytes], name: str) -> Iterator[tuple[sqlite3.Connection, int]]:
    """A read-only connection to a temporary copy, and the copy's size."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "input.db")
        with copy.open("wb") as file:
            file.writelines(blocks)
        size, calls = copy.stat().st_size, count()
        allowed = (_BASE_STEPS + _STEPS_PER_BYTE * size) // _STEPS
        uri = f"{copy.as_uri()}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
                database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
                database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_RECORD_BYTES)
                database.set_progress_handler(lambda: next(calls) > allowed, _STEPS)
                database.text_factory = lambda text: text.decode("utf-8", "replace")
                yield database, size
        except sqlite3.Error as error:
            cause = _RUNAWAY if str(error) == "interrupted" else f"SQLite cannot read it: {error}"
            raise InputError(f"{name}: {cause}") from None


def _tables(database: sqlite3.Connection, kind: str = "table") -> list[str]:
    names = database.execute("SELECT name FROM sqlite_master WHERE type = ?", [kind])
    return sorted(name for (name,) in names if not name.startswith(_BOOKKEEPING))


def _query(database: sqlite3.Connection, file: str, records: str | None) -> str:
    tables = _tables(database)
    names = tables + _tables(database, "view")
    found = [n for n in names if n.lower() == records.lower()] if records else tables
    if len(found) == 1:
        return f"SELECT * FROM {_quoted(found[0])}"
    if records and _QUERY.match(records):
        return records
    if not names:
        raise InputError(f"{file}: the database has no tables")
    cause = f"no table or view {records!r}" if records else "it has several tables"
    raise InputError(f"{file}: {cause}; set records to a SELECT, or to one of {', '.join(names)}")


def _quoted(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z]\w*", name) and _is_no_keyword(name)
    return name if is_plain else '"{}"'.format(name.replace('"', '""'))


def _is_no_keyword(name: str) -> bool:
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"SELECT {name}.{name} FROM (SELECT 1 AS {name}) {name}")
        except sqlite3.Error:
            return False
    return True


def _column(table: str, column: str) -> str:
    return f"{_quoted(table)}.{_quoted(column)}"


def _distinct(names: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for name in names:
        tries = (name if n == 1 else f"{name} ({n})" for n in count(1))
        keys[next(key for key in tries if key not in keys)] = None
    return list(keys)


def _batch(keys: list[str], rows: list[tuple[Any, ...]]) -> RawBatch:
    columns = [[row[at] for row in rows] for at in range(len(keys))]
    for at, column in enumerate(columns):
        if bytes in set(map(type, column)):
            columns[at] = [_blob_text(v) if isinstance(v, bytes) else v for v in column]
    return batch_of_columns(dict(zip(keys, columns, strict=True)))


def _blob_text(blob: bytes) -> str:
    """A BLOB's text, which scrapers store that way by accident; else its SQL literal."""
    try:
        if (text := blob.decode()) and "".join(text.split()).isprintable():
            return text
    except UnicodeDecodeError:
        pass
    return f"X'{blob.hex()}'" if blob else ""
