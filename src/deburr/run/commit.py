"""Moves a dataset's files, table and history to a new run together, or not at all.

All that the history will hold is first drafted in the store's `pending/`. A plan lies beside it,
and the plan's file name is the state of the commit:

    (none) → staging → deciding → decided → (none)

    staging   Files are written out of sight, and the table's transaction is open.
    deciding  The table commits, and then the files are switched.
    decided   The drafts move to their places, which needs no free space.

The commit point is the table's COMMIT, or without a table the switch of the files. After a failure
or a kill, `recover` undoes `staging` and finishes `decided`. In `deciding` it asks the table or the
folder whether the commit point was passed.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import msgspec

from deburr.config.model import Config
from deburr.config.output import STANDARD_OUTPUT, absolute_folder, folder_name
from deburr.dataset import RecordSet
from deburr.errors import DeburrError, OutputError
from deburr.report.model import Report
from deburr.run.outputs import PAGE, REPORTS, Output, history_records, show_page
from deburr.run.workers import Workers
from deburr.store.datasets import DatasetHistory
from deburr.store.files import is_local, move, path_of, remove_tree, write_whole
from deburr.store.history import add_run
from deburr.store.record import DatasetState, RunRecord
from deburr.store.runs import FORMAT, RunStore, decoded, encoded

if TYPE_CHECKING:
    from deburr.write.database import Table

log = logging.getLogger("deburr")

State = Literal["staging", "deciding", "decided"]


class CommitPlan(msgspec.Struct, frozen=True):
    """All that a later command needs to finish the commit, whatever the config says by then."""

    dataset: str
    base: str  # the config's folder, from the store's
    folder: str  # from the config's
    run: str
    formats: tuple[str, ...]
    has_parts: bool
    replaces: tuple[str, ...]
    database: str | None
    table: str
    has_history: bool = False
    escape_formulas: bool = True


class Commit:
    def __init__(self, store: RunStore, plan: CommitPlan, state: State | None = None) -> None:
        self._store, self._plan, self.state = store, plan, state
        self._pending = _pending(store)
        base = Path(absolute_folder(plan.base, store.folder if is_local(store.folder) else Path()))
        folder = absolute_folder(plan.folder, base)
        self.output = Output(
            folder, plan.run, plan.formats, plan.has_parts, plan.has_history, plan.escape_formulas
        )
        self.table = _table(plan.database, plan.table, base)

    @classmethod
    def left_over(cls, store: RunStore) -> "Commit | None":
        for state in reversed(get_args(State)):  # object storage may be left with two names
            if (path := _pending(store) / state).exists():
                try:
                    return cls(store, decoded(path, CommitPlan, "remove its folder"), state)
                except DeburrError:
                    if path.exists():  # else a run that is alive has just moved on
                        raise
        return None

    def enter(self, state: State) -> None:
        if self.state is None:
            write_whole(self._pending / state, encoded(self._plan))
        else:
            move(self._pending / self.state, self._pending / state)
        self.state = state

    def finish(self) -> None:
        if self.state != "decided":
            self.enter("decided")
        if not is_local(path_of(self.output.folder)) and (page := self._pending / PAGE).exists():
            show_page(self.output.folder, page.read_text("utf-8"))  # beside `latest`
        run = self._store.run_folder(self._plan.run)
        targets = {name: run / name for name in (*REPORTS, "run.json")}
        for name, target in (
            targets | {"state.json": self._store.state_path(self._plan.dataset)}
        ).items():
            if (self._pending / name).exists():
                move(self._pending / name, target)
        self._end()

    def _end(self) -> None:
        for state in get_args(State):  # the plan goes before the drafts
            (self._pending / state).unlink(missing_ok=True)
        remove_tree(self._pending)

    def recover(self) -> bool:
        """Finish the commit or undo it, and tell whether the run is published."""
        is_shown = self.state == "decided" or self.output.is_shown()
        if not is_shown and self.state == "deciding" and self.table:
            if is_shown := self.table.published_run() == self._plan.run:
                self._write_files_again()
        if is_shown:
            self.finish()
            return True
        self.output.discard()
        self._end()
        if not ((run := self._store.run_folder(self._plan.run)) / "run.json").exists():
            remove_tree(run)
        return False

    def _write_files_again(self) -> None:
        if self.output.folder != STANDARD_OUTPUT:
            record = decoded(self._pending / "run.json", RunRecord, "remove its folder")
            stored, replaces = self._store.stored(record), self._plan.replaces
            after = decoded(self._pending / "state.json", DatasetState, "remove its folder")
            past = partial(history_records, self._store, after, stored)
            with self.output.staged(stored, self._pending, Workers(), (), replaces, past) as show:
                show()


def _pending(store: RunStore) -> Path:
    return store.folder / "pending"


def _table(url: str | None, name: str, base: Path) -> "Table | None":
    if url is None:
        return None
    from deburr.write.database import open_table

    return open_table(url, name, base)


def check_table(history: DatasetHistory, config: Config) -> None:
    """Refuse another dataset's table before any work is done."""
    if table := _table(config.output.database, config.output.table, config.base):
        from deburr.write.database import Owner

        table.check_owner(Owner(history.state.token, history.folder), config.output.history)


def hold(history: DatasetHistory, record: RunRecord, report: Report, page: str) -> None:
    """Record a run that is held back. The dataset's published state stays as it is."""
    _register(history)
    _write_report(history.store.run_folder(record.id), report, page)
    history.store.save(record)


def _register(history: DatasetHistory) -> None:
    if history.is_new:
        history.store.save_state(history.state)


def _write_report(folder: Path, report: Report, page: str) -> None:
    write_whole(folder / "report.json", report.model_dump_json(indent=2).encode())
    write_whole(folder / PAGE, page.encode())


def publish(
    history: DatasetHistory,
    config: Config,
    record: RunRecord,
    report: Report,
    page: str,
    workers: Workers,
    inputs: Sequence[str],
) -> list[str]:
    """Make a run its dataset's published state, and give the paths of its files."""
    store, state = history.store, history.state
    pending = _pending(store)
    commit = Commit(store, _plan_of(history, config, record.id, has_parts=workers.is_remote))
    files = commit.output.replaceable
    _register(history)
    try:
        _write_report(pending, report, page)
        write_whole(pending / "run.json", encoded(record))
        entries = (*state.history, add_run(store, state, record, run=workers.run))
        after = msgspec.structs.replace(
            state, folder=history.folder, published=record.id, files=files, history=entries
        )
        write_whole(pending / "state.json", encoded(after))
        commit.enter("staging")
        stored = store.stored(record)
        past: Callable[[], RecordSet] = partial(history_records, store, after, stored)
        if not workers.is_remote:  # the table and the file then share one reading
            past = cache(past)
        loaded = past() if commit.table and config.output.history else None
        with commit.output.staged(stored, pending, workers, inputs, state.files, past) as show:
            with _loading(commit.table, history, record, loaded):
                commit.enter("deciding")
            show()
        commit.finish()
        if state.published not in (None, record.id):  # only the published run's is ever read
            remove_tree(store.run_folder(str(state.published)) / "ledger")
    except (OSError, DeburrError) as error:
        if not _recovered_from(commit, error):
            raise
    except BaseException as error:
        _recovered_from(commit, error)
        raise
    return commit.output.paths


def _plan_of(history: DatasetHistory, config: Config, run: str, *, has_parts: bool) -> CommitPlan:
    store, spec = history.store, config.output
    if is_local(store.folder):
        base = folder_name(str(config.base.resolve()), store.folder.resolve())
    else:
        base = str(config.base.absolute())
    return CommitPlan(
        dataset=history.state.name,
        base=base,
        folder=folder_name(history.folder, config.base.resolve()),
        run=run,
        formats=spec.formats,
        has_parts=has_parts,
        replaces=history.state.files,
        database=spec.database,
        table=spec.table,
        has_history=spec.history,
        escape_formulas=spec.escape_formulas,
    )


def _loading(
    table: "Table | None", history: DatasetHistory, record: RunRecord, past: RecordSet | None
) -> AbstractContextManager[None]:
    if table is None:
        return nullcontext()
    from deburr.write.database import Owner

    owner = Owner(history.state.token, history.folder)
    published = (
        [column.name for column in run.manifest.columns] if (run := history.published) else []
    )
    records = history.store.stored(record).clean_records()
    return table.loading(records, owner, record.id, published, past)


def _recovered_from(commit: Commit, error: BaseException) -> bool:
    try:
        return commit.recover()
    except (OSError, DeburrError):
        if commit.state not in ("deciding", "decided") or not isinstance(error, Exception):
            return False
        raise OutputError(
            f"{error} The run was being published; the next command finishes or undoes that."
        ) from error


@contextmanager
def writing(store: RunStore) -> Iterator[None]:
    """Lock the store, and finish or undo what earlier commands left unfinished."""
    with store.locked():
        _catch_up(store)
        store.tidy()
        yield


def _catch_up(store: RunStore) -> None:
    if store.format != FORMAT:
        from deburr.run.migration import migrate

        migrate(store)
    if commit := Commit.left_over(store):
        outcome = "Finished" if commit.recover() else "Undid"
        log.warning("%s the publication of run %s, which was cut short", outcome, commit.output.run)


def dataset_of(config: Config) -> DatasetHistory:
    """The state and the runs of a config's output, as they are now."""
    store = opened(path_of(config.store, config.base))
    return DatasetHistory(store, config.output.dir, config.base)


def opened(folder: Path) -> RunStore:
    """The store for reading, brought to a whole state unless a run is at work in it."""
    store = RunStore(folder)
    if store.format not in (None, FORMAT):
        with store.locked():
            _catch_up(store)
    elif commit := Commit.left_over(store):
        try:
            with store.locked(wait=False) as is_free:
                if is_free:
                    _catch_up(store)
                elif not is_local(folder) and commit.output.is_shown():
                    commit.finish()
        except DeburrError as error:
            log.warning(
                "Run %s is half published, and stays so for now: %s", commit.output.run, error
            )
    return store
