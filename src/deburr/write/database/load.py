"""Brings a table's columns and rows in line with a dataset, and leaves the user's additions be."""

from collections.abc import Collection

from deburr.dataset import RecordSet
from deburr.write.database.session import LoadRefused, Session, State, kind_of, listed, quoted

_SHOWN_CHARACTERS = 80


class Load:
    """One load, within the session's transaction. In its SQL, `old` is the table's own row."""

    def __init__(
        self,
        session: Session,
        dataset: RecordSet,
        earlier: State | None,
        published: Collection[str],
    ) -> None:
        self._session, self._dataset = session, dataset
        self._same_row = " AND ".join(f"old.{name} = new.{name}" for name in session.row_key)
        self._declared = session.columns()
        self._recorded = earlier.kinds if earlier else None
        self._filled = list(earlier.kinds if earlier else map(session.key, published))
        exact = earlier.exact if earlier else {}
        self._exact = session.exact_columns(dataset, exact, self._declared)
        self._wanted = {column.name: kind_of(column) for column in dataset.columns}
        self._wanted |= dict.fromkeys(self._exact.values(), "text")
        self._custom: dict[str, str] = {}  # the types that the user chose, by column
        # For the next load's `State`.
        self.kinds = {session.key(name): kind for name, kind in self._wanted.items()}
        self.exact_names = exact | self._exact

    def run(self) -> None:
        session = self._session
        if not self._declared:
            self._create(session.table, session.table_options)
            return
        self._create(session.staging)
        self._alter_columns()
        if not session.has_unique_ids():
            self._drop_double_ids()
            session.index_ids(session.table)
        session.defer_constraints()
        self._merge_rows()
        self._clear_removed_columns()
        for name, declared in self._custom.items():
            self._check_unchanged(name, declared)
        session.check_constraints()
        session.execute(f"DROP TABLE {session.staging}")

    def _type(self, name: str) -> str:
        return self._session.types[self._wanted[name]]

    def _create(self, table: str, options: str = "") -> None:
        columns = ", ".join(f"{quoted(name)} {self._type(name)}" for name in self._wanted)
        self._session.execute(f"CREATE TABLE {table} ({columns}){options}")
        self._session.copy(self._dataset, self._exact, table)
        self._session.index_ids(table)

    def _alter_columns(self) -> None:
        session, changed = self._session, {}
        for name in self._wanted:
            declared, wanted = self._declared.get(session.key(name)), self._type(name)
            if declared is None:
                session.execute(f"ALTER TABLE {session.table} ADD COLUMN {quoted(name)} {wanted}")
                continue
            self._check_not_the_users(name)
            if declared == wanted:
                continue
            if self._has_changed_kind(name, declared):
                changed[name] = wanted
            else:
                self._custom[name] = declared
        if changed:
            session.retype(changed)

    def _has_changed_kind(self, name: str, declared: str) -> bool:
        """Whether a column has an unexpected type because of its field, and not of the user."""
        session, kind = self._session, self._wanted[name]
        if recorded := (self._recorded or {}).get(session.key(name)):
            return recorded != kind or session.is_outdated(kind, declared)
        return declared in session.types.values()

    def _check_not_the_users(self, name: str) -> None:
        session = self._session
        if self._recorded is None or session.key(name) in self._recorded:
            return
        filled = f"SELECT 1 FROM {session.table} WHERE {quoted(name)} IS NOT NULL LIMIT 1"
        if session.execute(filled).fetchone():
            raise LoadRefused(
                f"the new field {name} would overwrite your own column of that name. "
                "Rename the field or the column"
            )

    def _drop_double_ids(self) -> None:
        table, row = self._session.table, self._session.row_id
        key = listed(self._session.row_key)
        self._session.execute(
            f"DELETE FROM {table} WHERE (_id, {row}) IN (SELECT _id, place FROM "
            f"(SELECT _id, {row} AS place, row_number() OVER (PARTITION BY {key} ORDER BY {row}) "
            f"AS nth FROM {table}) AS numbered WHERE nth > 1)"
        )

    def _merge_rows(self) -> None:
        """Deletes come first, since a gone row may hold a value that the user keeps unique."""
        session = self._session
        old, new = f"{session.table} AS old", f"{session.staging} AS new"
        values = {name: f"new.{quoted(name)}" for name in self._wanted}
        values |= {name: session.converted(name, to) for name, to in self._custom.items()}
        updated = [name for name in values if name not in session.row_key]
        session.execute(
            f"DELETE FROM {old} WHERE NOT EXISTS (SELECT 1 FROM {new} WHERE {self._same_row})"
        )
        session.execute(
            f"UPDATE {old} SET {', '.join(f'{quoted(name)} = {values[name]}' for name in updated)} "
            f"FROM {new} WHERE {self._same_row} "
            f"AND ({', '.join(map(self._stored, updated))}) "
            f"{session.differs} ({', '.join(f'new.{quoted(name)}' for name in updated)})"
        )
        session.execute(
            f"INSERT INTO {session.table} ({listed(values)}) SELECT {', '.join(values.values())} "
            f"FROM {new} WHERE NOT EXISTS (SELECT 1 FROM {old} WHERE {self._same_row})"
        )

    def _stored(self, name: str) -> str:
        """SQL for the table's value, in a form that equals a staged one only if it is the same."""
        value, session = f"old.{quoted(name)}", self._session
        if name in self._custom:
            value = f"CAST({value} AS {self._type(name)})"
        return f"{value} COLLATE {session.bytewise}" if self._wanted[name] == "text" else value

    def _clear_removed_columns(self) -> None:
        """A removed field's column is emptied, not dropped, as a view may still name it."""
        for name in self._filled:
            if name in self._declared and name not in self.kinds:
                table, column = self._session.table, quoted(name)
                self._session.execute(
                    f"UPDATE {table} SET {column} = NULL WHERE {column} IS NOT NULL"
                )

    def _check_unchanged(self, name: str, declared: str) -> None:
        session, value = self._session, f"new.{quoted(name)}"
        changed = session.execute(
            f"SELECT new._id, {value} FROM {session.staging} AS new JOIN {session.table} AS old "
            f"ON {self._same_row} "
            f"WHERE {self._stored(name)} {session.differs} {value} LIMIT 1"
        ).fetchone()
        if changed:
            raise LoadRefused(
                f"the column {name} is of type {declared}, which would change the value "
                f"{str(changed[1])[:_SHOWN_CHARACTERS]!r} of _id {changed[0]}. "
                "Widen the column, or make the field fit it"
            )
