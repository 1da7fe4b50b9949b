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

    def check_owner(self, owner: Owner) -> None:
        """Raises OutputError if the table is another dataset's, or not deburr's."""
        if self._may_exist():
            with self._explained("read"), self._session() as session:
                self._owned_state(session, owner)

    @contextmanager
    def loading(
        self, dataset: RecordSet, owner: Owner, run: str, published: Collection[str] = ()
    ) -> Iterator[None]:
        """Loads the dataset on entry, and commits it if the block ends without an exception.

        `published` names the dataset's columns until now, for a table that has no record of them.
        If the commit itself raises, only `published_run` can tell whether it took place.
        """
        with self._session() as session:
            with self._explained("load", _UNCHANGED):
                session.lock()
                earlier = self._owned_state(session, owner)
                load = Load(session, dataset, earlier, published)
                load.run()
                session.write_state(State(*owner, run, load.kinds, load.exact_names))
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
