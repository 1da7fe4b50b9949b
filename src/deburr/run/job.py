"""A run over files, from the archive to the published output."""

import logging
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from deburr import __version__
from deburr.clean.cleaner import Cleaner, Conventions
from deburr.clean.survey import Settled
from deburr.config.model import Config
from deburr.errors import ConfigError
from deburr.report.diff import recovered
from deburr.report.model import Alarm, Report
from deburr.report.page import report_page
from deburr.report.problems import log_problems
from deburr.result import Result
from deburr.run import reporting
from deburr.run.cleaning import Cleaning, Progress
from deburr.run.inputs import Failures, Found, archived, pieces_of, spooled_pieces
from deburr.run.outputs import publish
from deburr.run.settling import carry_over, settled
from deburr.run.workers import Workers
from deburr.store.history import Store
from deburr.store.record import InputFile, RunRecord
from deburr.store.shelf import FolderShelf, Shelf, path_of, remove_tree, write_whole

log = logging.getLogger("deburr")


def output_key(cleaner: Cleaner) -> str:
    """The same for every spelling of a folder, and still so once the project has moved."""
    config = cleaner.config
    if "://" in config.output.dir or config.output.dir == "-":
        return config.output.dir
    return Path(os.path.relpath(path_of(config.output.dir, config.base), config.base)).as_posix()


def known_conventions(history: list[RunRecord]) -> dict[str, Conventions]:
    """What the latest published run of each source settled."""
    published = (run for run in reversed(history) if run.status == "published")
    return {
        source: {name: Settled(*values) for name, values in fields.items()}
        for run in published
        for source, fields in run.conventions.items()
    }


@dataclass
class Job:
    cleaner: Cleaner
    store: Store
    workers: Workers
    progress: Progress
    protected: list[str] = field(default_factory=list)  # the paths of the input
    failures: Failures | None = None

    def __post_init__(self) -> None:
        self.output = output_key(self.cleaner)
        self.history = reporting.history_of(self.store, self.output)

    def expect(self, earlier: RunRecord | None) -> None:
        """Under keep_last, the sources that an earlier run had no input of are still missing."""
        config = self.cleaner.config
        if config.health.on_failure == "keep_last":
            had = {file.source for file in earlier.inputs} if earlier else set()
            failures = earlier.failures.items() if earlier else ()
            self.failures = {s: why for s, why in failures if s in config.sources and s not in had}

    def clean(
        self, files: list[InputFile], shelf: Shelf, run: str, replayed: RunRecord | None
    ) -> tuple[RunRecord, Report]:
        """Everything but publishing."""
        config, store = self.cleaner.config, self.store
        started = datetime.now(UTC).replace(microsecond=0)
        cleaning = Cleaning(self.cleaner, shelf, self.workers, self.progress)
        for source in (*(file.source for file in files), *(self.failures or ())):
            cleaning.sources[source]  # so that a source without a record is reported too
        cleaning.run(self._pieces(files, run), known_conventions([one for one, _ in self.history]))
        parts = cleaning.parts(files)

        report = reporting.report_of(cleaning, files, parts)
        report.run, report.started_at = run, started
        # A replay is judged by the nights before its own.
        earlier = [pair for pair in self.history if not replayed or pair[0].id <= replayed.id]
        report.health = reporting.judge(report, earlier, self.cleaner)
        report.health += (
            Alarm(source=s, check="input", message=m) for s, m in (self.failures or {}).items()
        )
        failed = {alarm.source for alarm in report.health}
        goes_on = config.health.on_failure == "keep_last" and None not in failed
        report.status = "held" if failed and not goes_on else "published"

        self.progress("Finding repeats", report.totals.read)
        last = store.published(self.output)
        previous = store.stored(last) if last else None
        healthy = [name for name in report.sources if not (goes_on and name in failed)]
        seen_at = replayed.started_at if replayed else started
        stored, report.changes, report.links = settled(
            self.cleaner, shelf, files, parts, self.workers, healthy, previous, seen_at
        )
        if previous and goes_on:
            carry_over(stored, previous, set(report.sources) - set(healthy))
        reporting.complete(report, stored)
        record = RunRecord(
            id=run,
            version=__version__,
            status=report.status,
            started_at=seen_at,
            replay_of=replayed.id if replayed else None,
            output=self.output,
            inputs=files,
            sources=list(report.sources),
            failures=self.failures or {},
            config=recorded_config(config),
            conventions={name: dict(cleaning.sources[name].conventions) for name in healthy},
            manifest=stored.manifest,
        )
        return record, report

    def _pieces(self, files: list[InputFile], run: str) -> Callable[[set[str] | None], Any]:
        config, archive = self.cleaner.config, self.store.archive
        if not self.workers.is_remote:
            return partial(pieces_of, config, archive, files, self.failures)
        folder = self.store.run_folder(run) / "shuffle" / "spool"
        pieces = spooled_pieces(config, archive, files, folder, self.workers)
        return lambda sources: (p for p in pieces if sources is None or p.file.source in sources)

    def run_new(self, found: Found, failures: Failures, kept: Collection[str]) -> Result:
        """Archive and run new files, beside the last input of the `kept` sources that have none."""
        last, given = self.store.published(self.output), {*failures, *(s for s, _ in found)}
        self.expect(last)
        if self.failures is not None:
            self.failures = {
                s: why for s, why in self.failures.items() if s not in given
            } | failures
        self.protected = [file.location for _, file in found]
        self.progress("Archiving", 0)
        files = archived(found, self.store.archive, self.workers)
        if old := [f for f in last.inputs if f.source in {*kept} - given] if last else []:
            order = list(kept)
            files = sorted([*files, *old], key=lambda file: order.index(file.source))
        return self.run(files)

    def run(self, files: list[InputFile], replayed: RunRecord | None = None) -> Result:
        run = self.store.new_id()
        folder = self.store.run_folder(run)
        try:
            record, report = self.clean(files, FolderShelf(folder), run, replayed)
            if replayed:
                report.recovered = recovered(self.store.stored(replayed), self.store.stored(record))
            for name in ("keys", "shuffle"):
                remove_tree(folder / name)
            for number, path in enumerate(self.cleaner.files):
                write_whole(folder / "config" / f"{number}-{path.name}", path.read_bytes())
            log_problems(self.store.stored(record))
            return self._finish(record, report)
        except BaseException:
            if not (folder / "run.json").exists():
                remove_tree(folder)
            raise

    def accept(self, record: RunRecord) -> Result:
        """Publish a run as it is, and take what its checks found for the new normal."""
        report = reporting.load_report(self.store, record.id)
        if record.accepted or not report.health:
            raise ConfigError(f"run {record.id} was not held back")
        last = self.store.published(self.output)
        if last and last.id > record.id:
            raise ConfigError(
                f"run {last.id} is newer and published; use deburr replay {record.id}"
            )
        record.accepted = True
        if record.status == "published":  # but with last good records, so it is cleaned again
            self.store.save(record)
            self.__post_init__()
            self.expect(record)
            return self.run(record.inputs, record)
        record.status = report.status = "published"
        return self._finish(record, report)

    def _finish(self, record: RunRecord, report: Report) -> Result:
        config, stored, names = self.cleaner.config, self.store.stored(record), []
        trend = [past for run, past in reversed(self.history) if run.id < record.id]
        page = report_page(report, trend, stored)
        folder = self.store.run_folder(record.id)
        write_whole(folder / "report.html", page.encode())
        if record.status == "published":
            self.progress("Writing", report.totals.clean)
            names = publish(config, record, stored, report, page, self.workers, self.protected)
            record.published_at = datetime.now(UTC)
        write_whole(folder / "report.json", report.model_dump_json().encode())
        self.store.save(record)
        log.info(
            "%s: %s", record.status, ", ".join(f"{count} {name}" for name, count in report.totals)
        )
        for alarm in report.health:
            log.error("Health check failed: %s", alarm)
        paths = [str(path_of(config.output.dir, config.base) / name) for name in names]
        return Result(stored, lambda: report, paths)


def recorded_config(config: Config) -> dict[str, Any]:
    return config.model_dump(
        mode="json", by_alias=True, exclude_unset=True, fallback=_name_of, warnings=False
    )


def _name_of(function: Any) -> str:
    return str(getattr(function, "__qualname__", type(function).__name__))
