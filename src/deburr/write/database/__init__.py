"""A dataset as a table of PostgreSQL or SQLite, updated in place in one transaction."""

from pathlib import Path

from deburr.config.database_url import SQLITE_PREFIX
from deburr.errors import OutputError
from deburr.write.database.sqlite import SqliteTable
from deburr.write.database.table import Owner, Table

__all__ = ["Owner", "Table", "open_table"]


def open_table(url: str, name: str, base: Path) -> Table:
    """The table `name` at `url`, not yet connected. A SQLite path is relative to `base`."""
    if url.startswith(SQLITE_PREFIX):
        return SqliteTable(base / url.removeprefix(SQLITE_PREFIX), name)
    try:
        from deburr.write.database.postgres import PostgresTable
    except ImportError:
        raise OutputError("PostgreSQL needs a driver: pip install 'deburr[postgres]'") from None
    return PostgresTable(url, name)
