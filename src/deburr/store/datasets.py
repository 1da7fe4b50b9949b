"""One dataset's view of the store: its state, and the runs that belong to it."""

import secrets
from collections.abc import Iterator
from pathlib import Path

from deburr.config.output import absolute_folder, folder_name
from deburr.errors import NotFound
from deburr.store.files import is_local
from deburr.store.record import DatasetState, RunRecord
from deburr.store.runs import RunStore


def new_state(name: str, folder: str) -> DatasetState:
    return DatasetState(name, secrets.token_hex(16), folder)


class DatasetHistory:
    """The dataset whose output folder is `output`, counted from `base`. It may have no run yet."""

    def __init__(self, store: RunStore, output: str, base: Path) -> None:
        self.store = store
        self.folder = absolute_folder(output, base)
        name, states = folder_name(output, base), store.states()
        state = next((one for one in states if one.folder == self.folder), None)
        namesake = next((one for one in states if one.name == name), None)
        if state is None and namesake and self._is_of_another_project(namesake, base):
            name, namesake = self.folder, None
        self.is_new = state is None and namesake is None
        self.state = state or namesake or new_state(name, self.folder)

    def _is_of_another_project(self, state: DatasetState, base: Path) -> bool:
        """Whether two projects share the store, as opposed to one that was moved or copied."""
        store = self.store.folder
        is_ours = is_local(store) and store.resolve().is_relative_to(base.resolve())
        return not is_ours and bool(state.folder) and Path(state.folder).exists()

    @property
    def published(self) -> RunRecord | None:
        return self.store.load(self.state.published) if self.state.published else None

    def find_published(self) -> RunRecord:
        """Raises NotFound where there is none."""
        if (run := self.published) is None:
            raise NotFound("no run has been published yet; start with deburr run")
        return run

    def runs(self) -> Iterator[RunRecord]:
        """Its runs, the latest first."""
        return (run for run in self.store.runs() if run.output == self.state.name)

    def find(self, wanted: str | None = None) -> RunRecord:
        """Its latest run, or the one whose id starts or ends with `wanted`. Raises NotFound."""
        name = self.state.name
        if wanted in (None, "latest"):
            if run := next(self.runs(), None):
                return run
            others = ", ".join(one.name for one in self.store.states() if one.name != name)
            choice = f", or name another output with -o: {others}" if others else ""
            raise NotFound(f"{name} has no run yet; start with deburr run{choice}")
        run = self.store.find(wanted)
        if run.output != name:
            raise NotFound(f"run {run.id} is not of {name}; for its dataset, add -o {run.output}")
        return run
