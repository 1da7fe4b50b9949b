"""The public face of the engine: every interface goes through a Pipeline."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel

from deburr.clean.schema import Schema
from deburr.config.load import DEFAULT_FILE, config_from_data, config_from_file
from deburr.config.mistakes import suggestion
from deburr.config.model import Config
from deburr.errors import ConfigError, NotFound
from deburr.read.inputs import UNNAMED_SOURCE, Input
from deburr.report.diff import Diff, diff
from deburr.result import Result
from deburr.run import commit, held
from deburr.run.backfill import Night, dated_files, run_nights
from deburr.run.clean_stage import Progress
from deburr.run.inputs import Found, configured_inputs, named_inputs
from deburr.run.job import Job, replay_input
from deburr.run.memory import clean_in_memory
from deburr.run.watch import ConfigWatcher
from deburr.run.workers import workers_at
from deburr.store.datasets import DatasetHistory
from deburr.store.files import path_of
from deburr.store.frames import FolderFrames, TrialFrames
from deburr.store.history import versions
from deburr.store.record import RunRecord
from deburr.store.run_data import RunData
from deburr.store.runs import RunStore


class Pipeline:
    """Keyword arguments override the config's top-level keys. Raises ConfigError."""

    def __init__(
        self, config: Mapping[str, Any] | str | Path = DEFAULT_FILE, **settings: Any
    ) -> None:
        if isinstance(config, Mapping):
            load = partial(config_from_data, config, settings)
        else:
            load = partial(config_from_file, Path(config), settings)
        self._load, self._watcher = load, ConfigWatcher(load)
        self.progress: Progress = lambda stage, count: None

    @classmethod
    def from_file(cls, path: str | Path = DEFAULT_FILE, **settings: Any) -> "Pipeline":
        return cls(path, **settings)

    @classmethod
    def from_preset(cls, name: str, **settings: Any) -> "Pipeline":
        return cls({"preset": name}, **settings)

    @classmethod
    def from_model(cls, model: type[BaseModel], **settings: Any) -> "Pipeline":
        """The model's fields are the dataset's, and its validators see every clean record."""
        from deburr.user_model import config_of

        return cls(config_of(model), **settings)

    def with_text(self, text: str) -> "Pipeline":
        """The pipeline that this one would be if its config file held this text."""
        other = copy(self)
        other._watcher = ConfigWatcher(partial(self._load, text=text))
        return other

    @property
    def config_error(self) -> str | None:
        """What is wrong with the latest edit, while the config before it stays in force."""
        self._watcher.current()
        return self._watcher.error

    @property
    def schema(self) -> Schema:
        """By the files as they are now, or as they last were valid."""
        return self._watcher.current()

    @property
    def config(self) -> Config:
        return self.schema.config

    @property
    def store(self) -> RunStore:
        config = self.config
        return commit.opened(path_of(config.store, config.base))

    @property
    def dataset(self) -> DatasetHistory:
        """The state and the runs of the config's output, as they are now."""
        return commit.dataset_of(self.config)

    @property
    def model(self) -> type[BaseModel]:
        """A pydantic model of one clean record."""
        from deburr.write.schema import record_model

        return record_model(tuple(self.schema.output_columns))

    def clean(
        self, records: Any, source: str | None = None, *, survey: bool = True, dedup: bool = True
    ) -> Result:
        """Clean dicts, or a Polars or pandas frame, and write nothing.

        Without `survey`, the conventions are those that the source's last published run settled.
        """
        schema = self.schema
        source, conventions = self.source_name(source), None
        if not survey:
            conventions = self._watcher.conventions(self.dataset).get(source, {})
        return clean_in_memory(schema, records, source, conventions, dedup=dedup)

    def source_name(self, source: str | None) -> str:
        names = list(self.config.sources)
        if source is None and len(names) > 1:
            raise ConfigError(
                f"source: name the source of these records: one of {', '.join(names)}"
            )
        if source is not None and names and source not in names:
            raise ConfigError(f"source: {source!r} is not a source" + suggestion(source, names))
        return source or next(iter(names), UNNAMED_SOURCE)

    def run(
        self,
        files: Sequence[str | Path] | str | Path = (),
        *,
        source: str | None = None,
        workers: int | None = None,
        cluster: str | None = None,
    ) -> Result:
        """Archive, clean and publish the config's sources, or these files.

        A source of the config that gets no new input keeps what it had last time.
        """
        patterns = [str(files)] if isinstance(files, str | Path) else list(map(str, files))
        source = source and self.source_name(source)
        with self._job(workers, cluster) as job, job.showing_failure():
            config = job.schema.config
            if patterns:
                return job.run_new(named_inputs(config, patterns, source, job.published))
            return job.run_new(configured_inputs(config, source))

    def run_source(self, source: str, file: Input, unfinished: str | None = None) -> Result:
        """Run one crawl's file beside the last input of all other sources.

        `unfinished` says why the crawl did not come to its end.
        """
        with self._job(None, None) as job, job.showing_failure():
            found = Found({source: [file._replace(unfinished=unfinished)]})
            found.go_on_with(
                self.config.sources or (job.published.sources if job.published else ())
            )
            return job.run_new(found)

    def backfill(
        self,
        folder: str | Path,
        *,
        source: str | None = None,
        workers: int | None = None,
        on_night: Callable[[Night], object] = lambda night: None,
    ) -> list[Night]:
        """Run a folder's dated files as nights, oldest first, and say what became of each.

        Broken nights, undated files and dates older than the published history are skipped.
        """
        dated, undated = dated_files(self.config, str(folder), source and self.source_name(source))
        nights = []
        with self._job(workers, None) as job:
            for night in chain(run_nights(job, dated), undated):
                on_night(night)
                nights.append(night)
        return nights

    def latest(self, *, published: bool = False) -> RunRecord:
        """The dataset's last run, or its published one. Raises NotFound."""
        return self.dataset.find_published() if published else self.dataset.find()

    def replay(
        self, run: str | None = None, *, workers: int | None = None, cluster: str | None = None
    ) -> Result:
        """Clean an earlier run's archived input with today's config, and publish that."""
        self._replayable(run)  # so that a wrong call creates no store
        with self._job(workers, cluster) as job:
            return job.replay(self._replayable(run), is_named=run not in (None, "latest"))

    def _replayable(self, run: str | None) -> RunRecord:
        """A run of this dataset. A trial folder can also be filled from the config's own runs."""
        try:
            return self.dataset.find(run)
        except NotFound:
            if (own := self.config.origin.own_output) is None:
                raise
            return DatasetHistory(self.store, own, self.config.base).find(run)

    def preview(self, run: str | None = None, *, touched: Collection[str] | None = None) -> Result:
        """As `replay`, but nothing is stored or published.

        `touched` names the only sources that the config's edits since that run can change.
        """
        dataset = self.dataset
        earlier = dataset.find(run)
        given = replay_input(self.config, earlier)
        if touched is not None:
            others = {name: own for name, own in earlier.signatures.items() if name not in touched}
            given = given._replace(untouched=others)
        storage = TrialFrames(FolderFrames(dataset.store.run_folder(earlier.id)))
        with workers_at(None, None) as workers:
            job = Job(self.schema, dataset, workers, self.progress)
            record, report, _ = job.clean(given, storage, earlier.id)
        result = Result(RunData(storage, record.manifest), lambda: report)
        result.would_publish, report.status = report.status == "published", "preview"
        return result

    def accept(self, run: str | None = None) -> Result:
        """Publish a run that a health check held back."""
        chosen = self.dataset.find(run).id
        with self._job(None, None) as job:
            return held.accept(job, job.store.load(chosen))

    def refuse(self, run: str | None = None, *, undo: bool = False) -> RunRecord:
        """Record that a held run is wrong, so that it cannot be accepted; or take that back."""
        chosen = self.dataset.find(run).id
        with self._job(None, None) as job:
            return held.refuse(job, job.store.load(chosen), undo=undo)

    def history(self, ids: str | Sequence[str] | None = None) -> pl.DataFrame:
        """A row for each version of these items, or of all, oldest first. Raises NotFound."""
        dataset = self.dataset
        run = dataset.find_published()
        wanted = [ids] if isinstance(ids, str) else ids
        return versions(dataset.store, dataset.state, dataset.store.stored(run), wanted)

    def diff(self, run: str | None = None, other: str | None = None) -> Diff:
        """From one run to another, or to what today's config makes of its input."""
        dataset = self.dataset
        before = dataset.find(run)
        stored = dataset.store.stored
        if other is None:
            return diff(stored(before), self.preview(before.id).stored, same_input=True)
        after = dataset.find(other)
        same_input = after.was_given_the_files_of(before)
        return diff(stored(before), stored(after), same_input=same_input)

    @contextmanager
    def _job(self, workers: int | None, cluster: str | None) -> Iterator[Job]:
        schema = self.schema
        config = schema.config
        store = RunStore(path_of(config.store, config.base))
        with workers_at(cluster, workers) as pool, commit.writing(store):
            dataset = DatasetHistory(store, config.output.dir, config.base)
            yield Job(schema, dataset, pool, self.progress)
