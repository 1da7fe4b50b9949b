"""Keeps the user's foreign keys whole during a load into SQLite.

SQLite's own enforcement does not serve here. It cannot be switched within a transaction, so making
a table again would cascade to every row that refers to it. And it checks a deferred key only at
the commit, which must not fail. So temporary triggers carry out ON DELETE, and a check follows.
"""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from deburr.write.database.session import LoadRefused, Session, listed, quoted

_BROKEN_BEFORE = "temp._deburr_broken_before"
_BROKEN_AFTER = "temp._deburr_broken_after"


class _ForeignKey(NamedTuple):
    child: str
    parent: str
    on_delete: str
    columns: dict[str, str]  # the parent's column for each of the child's


def watch(session: Session) -> None:
    """Notes the rows that break a key already, and sets up the ON DELETE actions."""
    _list_broken(session, _BROKEN_BEFORE)
    for number, key in enumerate(_keys(session)):
        if key.on_delete == "CASCADE":
            action = f"DELETE FROM {quoted(key.child)}"
        elif key.on_delete == "SET NULL":
            nulls = ", ".join(f"{quoted(column)} = NULL" for column in key.columns)
            action = f"UPDATE {quoted(key.child)} SET {nulls}"
        else:
            continue
        deleted = ", ".join(f"old.{quoted(column)}" for column in key.columns.values())
        session.execute(
            f"CREATE TEMP TRIGGER _deburr_key_{number} AFTER DELETE ON main.{quoted(key.parent)} "
            f"BEGIN {action} WHERE ({listed(key.columns)}) = ({deleted}); END"
        )


def check(session: Session) -> None:
    """Refuses the load if it has left a row whose key points nowhere."""
    _list_broken(session, _BROKEN_AFTER)
    counted = "SELECT child, parent, row, count(*) FROM {} GROUP BY child, parent, row"
    query = f"{counted.format(_BROKEN_AFTER)} EXCEPT {counted.format(_BROKEN_BEFORE)} LIMIT 1"
    for child, parent, *_ in session.execute(query).fetchall():
        raise LoadRefused(
            f"a foreign key of the table {child} would point at a row that {parent} no longer "
            "has. Change those rows, or give the key ON DELETE CASCADE or SET NULL"
        )
    # Another table's load may follow in this transaction.
    for number in range(len(_keys(session))):
        session.execute(f"DROP TRIGGER IF EXISTS temp._deburr_key_{number}")
    for table in (_BROKEN_BEFORE, _BROKEN_AFTER):
        session.execute(f"DROP TABLE {table}")


def _list_broken(session: Session, into: str) -> None:
    session.execute(f"CREATE TABLE {into} (child, parent, row)")
    for table in {session.key(session.name), *(session.key(key.child) for key in _keys(session))}:
        try:
            session.execute(
                f'INSERT INTO {into} SELECT "table", parent, rowid '
                "FROM pragma_foreign_key_check(?)",
                table,
            )
        except sqlite3.OperationalError as error:
            # SQLite cannot check a key to a column that is not unique, and neither do we.
            if "foreign key mismatch" not in str(error):
                raise


def _keys(session: Session) -> list[_ForeignKey]:
    """The keys that point at the table, directly or through other tables."""
    columns: defaultdict[tuple[str, str, str, int], dict[str, str]] = defaultdict(dict)
    for child, parent, on_delete, number, column, target in session.execute(
        'SELECT child.name, fk."table", fk.on_delete, fk.id, fk."from", coalesce(fk."to", '
        '(SELECT name FROM pragma_table_info(fk."table") WHERE pk = fk.seq + 1)) '
        "FROM sqlite_master AS child, pragma_foreign_key_list(child.name) AS fk "
        "WHERE child.type = 'table'"
    ):
        if target:
            columns[child, parent, on_delete, number][column] = target
    keys, parents = [], [session.key(session.name)]
    for reached in parents:
        for (child, parent, on_delete, _), pairs in columns.items():
            if session.key(parent) == reached:
                keys.append(_ForeignKey(child, parent, on_delete, pairs))
                if session.key(child) not in parents:
                    parents.append(session.key(child))
    return keys
