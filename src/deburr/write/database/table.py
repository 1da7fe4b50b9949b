"""A dataset's table: whose it is, which run it holds, and the transaction that loads it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from typing import ClassVar, NamedTuple

from deburr.dataset import RecordSet
from deburr.errors import OutputError
from deburr.write.database.load import Load
from deburr.write.database.session import Session, State

_UNCHANGED = " The table is as it was."


class Owner(NamedTuple):
    """The dataset that a table belongs to. One of the two has to match."""

    token: str  # random, made once for each dataset
    folder: str  # the dataset's absolute output folder or URL


class Table(ABC):
    """A table that one dataset publishes to. Each method opens a connection of its own."""

    _errors: ClassVar[tuple[type[Exception], ...]]  # those that become an OutputError

    def __init__(self, label: str) -> None:
        self._label = label

    def check_owner(self, owner: Owner, with_history: bool = False) -> None:
        """Raises OutputError if a table is another dataset's, or not deburr's."""
        if self._may_exist():
            with self._explained("read"), self._session() as session:
                self._owned_state(session, owner)
                if with_history:
                    _history_state(session.history(), owner)

    @contextmanager
    def loading(
        self,
        dataset: RecordSet,
        owner: Owner,
        run: str,
        published: Collection[str] = (),
        history: RecordSet | None = None,
    ) -> Iterator[None]:
        """Loads the dataset on entry, and commits it if the block ends without an exception.

        `published` names the dataset's columns until now, for a table that has no record of them.
        `history` goes to the table `<name>_history`, in the same transaction.
        If the commit itself raises, only `published_run` can tell whether it took place.
        """
        with self._session() as session:
            with self._explained("load", _UNCHANGED):
                session.lock()
                _load(session, dataset, self._owned_state(session, owner), owner, run, published)
            if history is not None:
                with self._explained("load the history of", _UNCHANGED):
                    beside = session.history()
                    _load(beside, history, _history_state(beside, owner), owner, run)
            yield
            with self._explained("commit"):
                session.connection.commit()

    def published_run(self) -> str | None:
        """The run whose rows the table holds, after any load that is under way has ended."""
        if not self._may_exist():
            return None
        with self._explained("read"), self._session() as session:
            session.lock()
            state = session.read_state() if session.columns() else None
        return state.run if state else None

    def _owned_state(self, session: Session, owner: Owner) -> State | None:
        """The table's state, if the owner may load it. None for a table that is nobody's."""
        columns = session.columns()
        if not columns:
            return None
        if not {"_id", "_source"} <= columns.keys():
            raise OutputError(
                f"The table {self._label} was not made by deburr. Set another output.table."
            )
        state = session.read_state()
        if state and state.token != owner.token and state.folder != owner.folder:
            raise OutputError(
                f"The table {self._label} belongs to the dataset in {state.folder}. "
                "Set another output.table, or drop the table to give it to this dataset."
            )
        if state and state.row_key != session.row_key:
            raise OutputError(f"The table {self._label} holds a history. Set another output.table.")
        return state

    @contextmanager
    def _session(self) -> Iterator[Session]:
        with self._explained("reach"):
            session = self._connect()
        with closing(session.connection):
            yield session

    @contextmanager
    def _explained(self, action: str, outcome: str = "") -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            cause = self._cause(error).rstrip(".")
            raise OutputError(
                f"Cannot {action} the table {self._label}: {cause}.{outcome}"
            ) from None

    def _cause(self, error: Exception) -> str:
        return str(error)

    def _may_exist(self) -> bool:
        """False where there is no database yet, and connecting would make one."""
        return True

    @abstractmethod
    def _connect(self) -> Session: ...


def _load(
    session: Session,
    dataset: RecordSet,
    earlier: State | None,
    owner: Owner,
    run: str,
    published: Collection[str] = (),
) -> None:
    load = Load(session, dataset, earlier, published)
    load.run()
    session.write_state(State(*owner, run, load.kinds, load.exact_names, session.row_key))


def _history_state(session: Session, owner: Owner) -> State | None:
    """A history table's state. None is adopted, since no later run could bring its rows back."""
    columns = session.columns()
    if not columns:
        return None
    state = session.read_state()
    if not state or state.row_key != session.row_key or not {*state.row_key} <= columns.keys():
        cause = "is no history that deburr made"
    elif state.token != owner.token:
        cause = f"holds the history from another store, of the dataset in {state.folder}"
    else:
        return state
    raise OutputError(
        f"The table {session.name} {cause}. Rename or drop it, or set another output.table."
    )
