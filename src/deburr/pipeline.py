"""The one door to the engine: every interface goes through a Pipeline."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deburr.clean.cleaner import Cleaner
from deburr.config.load import DEFAULT_FILE, config_from_data, config_from_file, merged
from deburr.config.mistakes import suggestion
from deburr.config.model import Config
from deburr.errors import ConfigError, NotFound
from deburr.read.inputs import Input
from deburr.report.diff import Diff, diff
from deburr.result import Result
from deburr.run.cleaning import Progress
from deburr.run.inputs import Failures, found_inputs
from deburr.run.job import Job, output_key
from deburr.run.live import LiveCleaner
from deburr.run.memory import clean_in_memory
from deburr.run.settling import columns_of
from deburr.run.workers import workers_at
from deburr.store.history import Store
from deburr.store.record import RunRecord
from deburr.store.shelf import MemoryShelf, path_of
from deburr.store.stored import Stored

UNNAMED_SOURCE = "records"


class Pipeline:
    """Keyword arguments override the config's top-level keys. Raises ConfigError."""

    def __init__(
        self, config: Mapping[str, Any] | str | Path = DEFAULT_FILE, **settings: Any
    ) -> None:
        if isinstance(config, Mapping):
            load = partial(config_from_data, merged(config, settings))
        else:
            load = partial(config_from_file, Path(config), settings)
        self._load, self._live = load, LiveCleaner(load)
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
        from deburr.config.user_model import config_of

        return cls(config_of(model), **settings)

    def with_text(self, text: str) -> "Pipeline":
        """The pipeline that this one would be if its config file held this text."""
        other = copy(self)
        other._live = LiveCleaner(partial(self._load, text=text))
        return other

    @property
    def config_error(self) -> str | None:
        """What is wrong with the latest edit, while the config before it stays in force."""
        self._live.current()
        return self._live.error

    @property
    def cleaner(self) -> Cleaner:
        """By the files as they are now, or as they last were valid."""
        return self._live.current()

    @property
    def config(self) -> Config:
        return self.cleaner.config

    @property
    def store(self) -> Store:
        config = self.config
        return Store(path_of(config.store, config.base))

    @property
    def model(self) -> type[BaseModel]:
        """A pydantic model of one clean record."""
        from deburr.write.schema import record_model

        return record_model(tuple(columns_of(self.cleaner)))

    def clean(
        self, records: Any, source: str | None = None, *, survey: bool = True, dedup: bool = True
    ) -> Result:
        """Clean dicts, or a Polars or pandas frame, and write nothing.

        Without `survey`, the conventions are those that the source's last published run settled.
        """
        cleaner = self.cleaner
        source, conventions = self.source_name(source), None
        if not survey:
            conventions = self._live.settled(self.store, cleaner).get(source, {})
        return clean_in_memory(cleaner, records, source, conventions, dedup=dedup)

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
        config = self.config
        failures: Failures | None = {} if config.health.on_failure == "keep_last" else None
        found = found_inputs(config, patterns, source and self.source_name(source), failures)
        with self._job(workers, cluster) as job:
            return job.run_new(found, failures or {}, kept=config.sources)

    def run_source(self, source: str, file: Input) -> Result:
        """As `run`, for a crawl. Where the config lists no sources, all other spiders' are kept."""
        with self._job(None, None) as job:
            last = job.store.published(job.output)
            kept = self.config.sources or sorted({source, *(last.sources if last else ())})
            return job.run_new([(source, file)], {}, kept)

    def latest(self, *, published: bool = False) -> RunRecord:
        """The last run to this output. Raises NotFound."""
        store, output = self.store, output_key(self.cleaner)
        run = store.published(output) if published else next(store.runs(output), None)
        if run is None:
            raise NotFound(
                f"no run has been {'published' if published else 'made'} yet; start with deburr run"
            )
        return run

    def replay(
        self, run: str | None = None, *, workers: int | None = None, cluster: str | None = None
    ) -> Result:
        """Clean an earlier run's archived input with today's config, and publish that."""
        earlier = self.store.find(run)
        with self._job(workers, cluster) as job:
            job.expect(earlier)
            return job.run(earlier.inputs, earlier)

    def preview(self, run: str | None = None) -> Result:
        """As `replay`, but nothing is stored or published."""
        earlier, shelf = self.store.find(run), MemoryShelf()
        with workers_at(None, None) as workers:
            job = Job(self.cleaner, self.store, workers, self.progress)
            job.expect(earlier)
            record, report = job.clean(earlier.inputs, shelf, earlier.id, earlier)
        report.status = "preview"
        return Result(Stored(shelf, record.manifest), lambda: report)

    def accept(self, run: str | None = None) -> Result:
        """Publish a run that a health check held back."""
        held = self.store.find(run)
        with self._job(None, None) as job:
            return job.accept(held)

    def diff(self, run: str | None = None, other: str | None = None) -> Diff:
        """From one run to another, or to what today's config makes of its input."""
        store = self.store
        before = store.find(run)
        if other is None:
            return diff(store.stored(before), self.preview(before.id).stored, same_input=True)
        after = store.find(other)
        same_input = [(f.name, f.sha256) for f in before.inputs] == [
            (f.name, f.sha256) for f in after.inputs
        ]
        return diff(store.stored(before), store.stored(after), same_input=same_input)

    @contextmanager
    def _job(self, workers: int | None, cluster: str | None) -> Iterator[Job]:
        store = self.store
        with workers_at(cluster, workers) as pool, store.writing():
            yield Job(self.cleaner, store, pool, self.progress)
