"""A run over files, from the archive to the published output."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

import msgspec

from deburr import __version__
from deburr.clean.schema import Schema
from deburr.config.model import Config
from deburr.errors import ConfigError, InputError
from deburr.report.diff import recovered
from deburr.report.model import Alarm, Report
from deburr.report.problems import log_problems
from deburr.result import Result
from deburr.run import commit, reporting
from deburr.run.baselines import Baselines, load_baselines, save_baselines
from deburr.run.clean_stage import CleanStage, Progress
from deburr.run.deduplicate import Previous
from deburr.run.failure import show_failure
from deburr.run.finalize import finalize
from deburr.run.inputs import Found, archive_inputs, under_listed_sources
from deburr.run.outputs import show_page
from deburr.run.page import run_page
from deburr.run.reuse import EarlierWork
from deburr.run.saved_config import save_config
from deburr.run.signature import recorded_config, selection, signatures
from deburr.run.sources import CleanedSource, Sources
from deburr.run.verdict import Judge, Verdict
from deburr.run.workers import Workers
from deburr.store.changes import keep_earlier_values
from deburr.store.datasets import DatasetHistory
from deburr.store.files import remove_tree
from deburr.store.frames import FrameStore
from deburr.store.record import InputFile, RunRecord, StoredSegment, by_source
from deburr.store.run_data import RunData

log = logging.getLogger("deburr")


class RunInput(NamedTuple):
    files: list[InputFile]
    failures: Mapping[str, str]  # why a source's input is absent
    replayed: RunRecord | None = None
    accepted: Collection[Alarm] = ()
    untouched: Mapping[str, str] = {}  # the signatures of sources that an edit cannot change


class Outcome(NamedTuple):
    record: RunRecord
    report: Report
    baselines: Baselines


def replay_input(config: Config, run: RunRecord, accepted: Collection[Alarm] = ()) -> RunInput:
    return RunInput(under_listed_sources(config, run.inputs), run.failures, run, accepted)


@dataclass
class Job:
    """One command's work on a dataset, while it holds the store's lock."""

    schema: Schema
    history: DatasetHistory
    workers: Workers
    progress: Progress
    protected: list[str] = field(default_factory=list)  # the paths of the input

    def __post_init__(self) -> None:
        self.store, self.published = self.history.store, self.history.published

    def clean(self, given: RunInput, storage: FrameStore, run: str) -> Outcome:
        """Every stage between archiving and publishing."""
        started, reference = datetime.now(UTC).replace(microsecond=0), self._reference(given)
        seen_at = given.replayed.started_at if given.replayed else started

        # Read, survey, parse and validate.
        sources = self._sources(storage, run, reference, given)
        tonight = sources.clean(by_source(given.files) | self._without_files(given))
        failures = self._failures(given, tonight)

        # Compare each source with the published one, and let that stand in where it may.
        config_signatures = sources.signatures(tonight)
        baselines = load_baselines(self.store, reference) if reference else {}
        verdict = Judge(sources, config_signatures, reference, baselines).verdict(
            tonight, failures, given.accepted
        )

        # Drop repeats, give ids, and link.
        self.progress("Finding repeats", 0)
        segments, previous = _segments(tonight, verdict), self._previous(sources, config_signatures)
        stored, changes, links = finalize(
            self.schema, storage, sources.files, segments, self.workers, previous, seen_at
        )
        sources.keep_only(segments)

        report = _report(tonight, verdict, stored, self.workers)
        report.run, report.started_at, report.changes, report.links = run, started, changes, links
        record = self._record(given._replace(failures=failures), tonight, verdict, report, stored)
        record.started_at, record.signatures = seen_at, config_signatures
        return Outcome(record, report, verdict.baselines)

    def _sources(
        self, storage: FrameStore, run: str, reference: RunRecord | None, given: RunInput
    ) -> Sources:
        stage = CleanStage(self.schema, storage, self.workers, self.progress)
        spool = self.store.run_folder(run) / "shuffle" / "spool"
        earlier = EarlierWork(storage, {one.id for one in (self.published, given.replayed) if one})

        def signed(names: Iterable[str]) -> dict[str, str]:
            own = signatures(self.schema, names)
            return {name: given.untouched.get(name, signature) for name, signature in own.items()}

        known = reference.conventions if reference else {}
        return Sources(stage, self.store.archive, spool, known, signed, earlier)

    def _record(
        self,
        given: RunInput,
        tonight: Mapping[str, CleanedSource],
        verdict: Verdict,
        report: Report,
        stored: RunData,
    ) -> RunRecord:
        assert report.run and report.started_at
        return RunRecord(
            id=report.run,
            version=__version__,
            status="published" if report.status == "published" else "held",
            started_at=report.started_at,
            accepted=bool(given.accepted) and not report.health,
            replay_of=given.replayed.id if given.replayed else None,
            previous=self.history.state.published,
            output=self.history.state.name,
            inputs=given.files,
            kept=[file for source in verdict.stand_ins.values() for file in source.files.values()],
            sources=list(tonight),
            failures=dict(given.failures),
            failed=verdict.failed,
            config=recorded_config(self.schema.config),
            conventions={
                name: dict(source.outcome.conventions)
                for name, source in {**tonight, **verdict.stand_ins}.items()
            },
            manifest=stored.manifest,
        )

    def _reference(self, given: RunInput) -> RunRecord | None:
        """The run to compare with. A night that was once published is compared with itself."""
        run = given.replayed
        is_ours = run and run.status == "published" and run.output == self.history.state.name
        return run if is_ours else self.published

    def _without_files(self, given: RunInput) -> dict[str, Sequence[InputFile]]:
        """The sources that have no file at all, unless the config no longer lists them."""
        listed, present = self.schema.config.sources, {file.source for file in given.files}
        names = (name for name in given.failures if name not in present)
        return {name: () for name in names if name in listed or not listed}

    def _failures(self, given: RunInput, tonight: Mapping[str, CleanedSource]) -> dict[str, str]:
        """Why sources' input is absent or unreadable. Raises it if a first run has no other."""
        failures = {name: why for name, why in given.failures.items() if name in tonight}
        if given.replayed:  # today's config may read a file that the one before could not
            names = tuple(f"{file.name}: " for file in given.files)
            failures = {name: why for name, why in failures.items() if not why.startswith(names)}
        failures |= {name: why for name, one in tonight.items() if (why := one.unreadable)}
        if failures and not self.published and not any(s.report.read for s in tonight.values()):
            raise InputError("\n".join(failures.values()))
        return failures

    def _previous(self, sources: Sources, config_signatures: Mapping[str, str]) -> Previous | None:
        """The published run, with its input read again where today's config reads differently."""
        if (run := self.published) is None:
            return None
        edited = {
            name: files
            for name, files in run.good_inputs().items()
            if name in config_signatures and config_signatures[name] != run.signatures.get(name)
        }
        now = recorded_config(self.schema.config)
        reread = [
            one
            for name, one in sources.clean(edited).items()
            if _has_same_rows(one, run) and selection(now, name) == selection(run.config, name)
        ]
        return Previous(
            self.store.stored(run), [segment for one in reread for segment in one.segments]
        )

    def run_new(self, found: Found) -> Result:
        """Archive new files, and run them beside the last input of the sources that have none."""
        self.protected = [file.location for files in found.files.values() for file in files]
        self.progress("Archiving", 0)
        config, archive = self.schema.config, self.store.archive
        return self.run(
            RunInput(*archive_inputs(found, config, self.published, archive, self.workers))
        )

    def run(self, given: RunInput) -> Result:
        commit.check_table(self.history, self.schema.config)
        run = self.store.new_id()
        folder = self.store.run_folder(run)
        try:
            record, report, baselines = self.clean(given, self.store.begin(run), run)
            stored = self.store.stored(record)
            if given.replayed:
                report.recovered = recovered(self.store.stored(given.replayed), stored)
            last = self.published
            if last and report.changes["changed"] and last.signatures != record.signatures:
                report.changes = reporting.listed_changes(stored, self.store.stored(last))
            remove_tree(folder / "shuffle")
            save_config(self.schema, folder)
            save_baselines(self.store, run, baselines)
            log_problems(stored)
        except BaseException:
            remove_tree(folder)
            raise
        return self.finish(record, report)

    def replay(self, record: RunRecord, *, is_named: bool) -> Result:
        """Run an earlier run's input again. A refused one has to be asked for by its id."""
        if record.refused and not is_named:
            raise ConfigError(
                f"the latest run was refused; name the run to replay, such as"
                f" deburr replay {self.history.state.published or record.id}"
            )
        with self.showing_failure(replay_of=record.id):
            return self.run(replay_input(self.schema.config, record))

    @contextmanager
    def showing_failure(self, replay_of: str | None = None) -> Iterator[None]:
        """Let the output's page tell of an error, which is raised all the same."""
        try:
            yield
        except Exception as error:
            show_failure(self.history, error, replay_of, self.protected)
            raise

    def finish(self, record: RunRecord, report: Report) -> Result:
        """Publish or hold a run that is cleaned and stored."""
        page = run_page(self.history, self.schema, record, report, self.workers)
        stored, paths = self.store.stored(record), []
        if record.status == "published":
            self.progress("Writing", report.records)
            record.published_at = datetime.now(UTC)
            record.manifest.same_input = _with_same_input(record, self.published)
            earlier = self.store.stored(self.published) if self.published else None
            self.workers.call(partial(keep_earlier_values, stored, earlier))
            paths = commit.publish(
                self.history,
                self.schema.config,
                record,
                report,
                page,
                self.workers,
                self.protected,
            )
        else:
            # First, so that a kill cannot leave the page of an earlier night.
            show_page(self.history.folder, page, self.protected)
            commit.hold(self.history, record, report, page)
        totals = ", ".join(f"{count} {name}" for name, count in report.totals)
        log.info("%s: %s", record.status, totals)
        for alarm in report.health:
            log.error("Health check failed: %s", alarm)
        return Result(stored, lambda: report, paths)


def _with_same_input(run: RunRecord, before: RunRecord | None) -> list[str]:
    """The sources in which only the config can have changed anything."""
    old = before.signatures if before else {}
    return [s for s in run.same_input_as(before) if run.signatures.get(s) != old.get(s)]


def _segments(tonight: Mapping[str, CleanedSource], verdict: Verdict) -> list[StoredSegment]:
    """The run's segments: tonight's, then those that stand in for failed sources."""
    replace, left_out = msgspec.structs.replace, () if verdict.is_held else verdict.failed
    fresh = [
        source for name, source in tonight.items() if verdict.stand_ins.get(name) is not source
    ]
    kept = [segment for source in verdict.stand_ins.values() for segment in source.segments]
    return [
        *(replace(s, is_published=s.source not in left_out) for one in fresh for s in one.segments),
        *(replace(segment, is_stale=True, rejected=0, problems=0) for segment in kept),
    ]


def _report(
    tonight: Mapping[str, CleanedSource], verdict: Verdict, stored: RunData, workers: Workers
) -> Report:
    conventions = (one for source in tonight.values() for one in source.night.conventions)
    report = reporting.report_of(
        {name: one.report for name, one in tonight.items()}, conventions, stored, workers
    )
    report.health, report.status = verdict.alarms, "held" if verdict.is_held else "published"
    reporting.blame_rejects(report)
    if not stored.partitions:
        report.health.append(Alarm(source=None, check="empty", message="there is no clean record"))
        report.status = "held"
    return report


def _has_same_rows(source: CleanedSource, run: RunRecord) -> bool:
    """Whether the files still hold as many records, so that a row number means the same one."""
    then = [one for one in run.manifest.segments if one.source == source.name and one.is_published]
    is_as_many = sum(one.valid + one.rejected for one in then) == source.report.read
    return is_as_many or any(one.is_stale for one in then)
