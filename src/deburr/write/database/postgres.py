"""A table of PostgreSQL. Its state is a line of its comment, so the two are dropped together."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

import polars as pl
import psycopg
from psycopg import errors, sql

from deburr.dataset import RecordSet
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

_CONNECT_SECONDS = 30
_MAX_NAME_BYTES = 63
_STATE_PREFIX = "deburr: "
_STATE_LINE = re.compile(rf"\n?^{_STATE_PREFIX}(\{{.*\}})$", re.MULTILINE)
_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"
# jsonb refuses the escapes of NUL and of half a surrogate pair.
_SUSPECT_ESCAPE = r"\\u(?:0000|[dD][89a-fA-F]..)"
_ESCAPES = re.compile(rf"(\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|{_SUSPECT_ESCAPE}")
_ADVICE: dict[type[Exception], str] = {
    errors.ForeignKeyViolation: "Change those rows, or give the key ON DELETE CASCADE or SET NULL",
    errors.DependentObjectsStillExist: "The field has a new type, so drop what depends on it",
    errors.LockNotAvailable: f"Another session has held it for {LOCK_SECONDS} seconds",
}


class PostgresTable(Table):
    _errors = (LoadRefused, psycopg.Error)

    def __init__(self, url: str, name: str) -> None:
        super().__init__(name)
        self._url, self._name = url, name

    def _connect(self) -> Session:
        _table_sql(self._name)  # refuses a long name before there is a connection to close
        connection = psycopg.connect(
            self._url,
            connect_timeout=_CONNECT_SECONDS,
            client_encoding="utf8",
            prepare_threshold=None,
        )
        # A stricter default would hide the load that the lock has waited for.
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
        return _Session(connection, self._name)

    def _cause(self, error: Exception) -> str:
        return _cause(error)


class _Session(Session):
    types: ClassVar[Mapping[str, str]] = {
        "text": "text",
        "boolean": "boolean",
        "integer": "bigint",
        "decimal": "numeric",
        "date": "date",
        "datetime": "timestamp with time zone",
        "json": "jsonb",
    }
    staging = "pg_temp._deburr_rows"
    row_id = "ctid"
    differs = "IS DISTINCT FROM"
    bytewise = '"C"'
    # A new fetch time changes every row. With room on its page, an update touches no index.
    table_options = " WITH (fillfactor = 50)"

    def _as_sql(self, name: str) -> str:
        return _table_sql(name)

    def lock(self) -> None:
        self.execute(f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'")
        # Without the schema, so that both ways to name a table share the lock.
        bare = quoted(self.name.rpartition(".")[2])
        self.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", bare)
        self.execute("SET CONSTRAINTS ALL IMMEDIATE")

    def _about(self, expression: str) -> Any:
        """An expression's value for the table's row of `pg_class`."""
        query = f"SELECT {expression} FROM pg_class WHERE oid = to_regclass(%s)"
        return self.execute(query, self.table).fetchone()[0]

    def columns(self) -> dict[str, str]:
        return dict(
            self.execute(
                "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute "
                "WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped",
                self.table,
            ).fetchall()
        )

    def _comment(self) -> str:
        return self._about("obj_description(oid, 'pg_class')") or ""

    def read_state(self) -> State | None:
        line = _STATE_LINE.search(self._comment())
        return decode_state(line[1]) if line else None

    def write_state(self, state: State) -> None:
        if not self._about("pg_has_role(relowner, 'USAGE')"):
            role = quoted(self._about("current_user"))
            raise LoadRefused(
                "deburr records each load in the table's comment, which only its owner may set. "
                f"Run ALTER TABLE {self.table} OWNER TO {role}"
            )
        lines = _STATE_LINE.sub("", self._comment()), _STATE_PREFIX + encode_state(state)
        comment = sql.quote("\n".join(filter(None, lines)), self.connection)
        self.execute(f"COMMENT ON TABLE {self.table} IS {comment}")

    def copy(self, dataset: RecordSet, exact: Mapping[str, str], into: str) -> None:
        for column in dataset.columns:
            _check_length(column.name)
        kinds = list(map(kind_of, dataset.columns))
        with self.connection.cursor().copy(f"COPY {into} FROM STDIN (FORMAT csv)") as copy:
            for frame in dataset.batches():
                rows = pl.DataFrame(list(map(_storable, cells(frame, dataset.columns), kinds)))
                copy.write(rows.write_csv(include_header=False, quote_style="non_numeric"))
        # Nothing else gives the planner statistics of a temporary table.
        self.execute(f"ANALYZE {into} (_id)")

    def converted(self, name: str, declared: str) -> str:
        cast = f"CAST(new.{quoted(name)} AS {declared})"
        try:
            # Tried alone first, since the server's own message does not name the column.
            self.execute(f"SELECT count({cast}) FROM {self.staging} AS new")
        except (psycopg.DataError, psycopg.IntegrityError, errors.CannotCoerce) as error:
            raise LoadRefused(
                f"the column {name} is of type {declared}, which cannot "
                f"hold a value: {_cause(error)}. Widen the column, or make the field fit it"
            ) from None
        return cast

    def retype(self, types: Mapping[str, str]) -> None:
        for name, wanted in types.items():
            column = f"COLUMN {quoted(name)}"
            self.execute(f"ALTER TABLE {self.table} DROP {column}, ADD {column} {wanted}")

    def has_unique_ids(self) -> bool:
        indexes = self.execute(
            "SELECT array_agg(attname::text) FROM pg_index LEFT JOIN pg_attribute "
            "ON attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1]) "
            "WHERE indrelid = to_regclass(%s) AND indisunique AND indisvalid "
            "AND indpred IS NULL AND indexprs IS NULL GROUP BY indexrelid",
            self.table,
        )
        return any(set(names) == set(self.row_key) for (names,) in indexes.fetchall())

    def index_ids(self, table: str) -> None:
        # A load needs no index, so a role that may create nothing goes without, as does a
        # partitioned table, where the index would have to hold the partition key.
        if table == self.staging or self._about(
            "relkind = 'r' AND pg_has_role(relowner, 'USAGE') "
            "AND has_schema_privilege(relnamespace, 'CREATE')"
        ):
            self.execute(f"CREATE UNIQUE INDEX ON {table} ({listed(self.row_key)})")

    def defer_constraints(self) -> None:
        self.execute("SET CONSTRAINTS ALL DEFERRED")

    def check_constraints(self) -> None:
        self.execute("SET CONSTRAINTS ALL IMMEDIATE")


def _table_sql(name: str) -> str:
    parts = name.split(".")
    for part in parts:
        _check_length(part)
    return ".".join(map(quoted, parts))


def _check_length(name: str) -> None:
    if len(name.encode()) > _MAX_NAME_BYTES:
        raise LoadRefused(f"PostgreSQL would cut the name {name} at {_MAX_NAME_BYTES} bytes")


def _cause(error: Exception) -> str:
    if not isinstance(error, psycopg.Error) or not error.diag.message_primary:
        return str(error).strip().partition("\n")[0]
    parts = error.diag.message_primary, error.diag.message_detail, _ADVICE.get(type(error))
    return ". ".join(part.rstrip(".").replace("\n", "; ") for part in parts if part)


def _storable(values: pl.Series, kind: str) -> pl.Series:
    """The values with U+FFFD for each character that PostgreSQL cannot store."""
    if kind == "text":
        return values.str.replace_all("\0", _REPLACEMENT, literal=True)
    if kind != "json":
        return values
    suspects = values.filter(values.str.contains(_SUSPECT_ESCAPE)).unique()
    mended = {text: _ESCAPES.sub(lambda found: found[1] or _REPLACEMENT, text) for text in suspects}
    return values.replace(mended) if mended else values
