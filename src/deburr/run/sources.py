"""Cleans the files of sources, each set of them once in a run."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from deburr.clean.working import Conventions
from deburr.health import Night
from deburr.report.model import SourceReport
from deburr.run import reporting
from deburr.run.chunks import Files, chunks_of, spooled_chunks
from deburr.run.clean_stage import Chunks, CleanStage, SourceOutcome
from deburr.run.reuse import Cleaned, EarlierWork, keep, work_key
from deburr.store.archive import Archive
from deburr.store.partition import BATCH_FRAMES, partitions_of
from deburr.store.record import InputFile, StoredSegment


@dataclass(eq=False)
class CleanedSource:
    """One source's files as today's config reads them, before dedup."""

    name: str
    files: Files
    outcome: SourceOutcome
    report: SourceReport
    stage: CleanStage
    work_key: str | None = None
    sample_at: tuple[str, int, int] | None = None  # where an earlier run stored its sample

    @cached_property
    def segments(self) -> list[StoredSegment]:
        return self.outcome.segments()

    @property
    def unreadable(self) -> str | None:
        """Why one of the files cannot be read."""
        causes = self.outcome.by_file("unreadable").items()
        return next((f"{self.files[number].name}: {why}" for number, why in causes), None)

    @cached_property
    def night(self) -> Night:
        conventions, rows = (
            reporting.conventions_of(self.name, self.outcome),
            partial(self.load, "rows"),
        )
        return Night(self.report, conventions, self.outcome.sample, rows, self.stage.schema.fields)

    def load(self, kind: str, names: list[str]) -> Iterator[pl.DataFrame]:
        """These columns of its valid records' `rows` or `keys`, a partition at a time."""
        for partition in partitions_of(self.segments):
            frame = self.stage.storage.packed(f"{kind}/{partition.name}", names)
            yield partition.own_keys(frame) if kind == "keys" else partition.own_rows(frame)


@dataclass
class Sources:
    """A run cleans tonight's input, and where it needs them the inputs of earlier runs too."""

    stage: CleanStage
    archive: Archive
    spool: Path  # where a cluster's workers leave the chunks
    known: Mapping[str, Conventions]  # the first guess for each source
    signatures: Callable[[Iterable[str]], dict[str, str]]
    earlier: EarlierWork
    files: list[InputFile] = field(default_factory=list)  # all so far; the position is the number
    _done: dict[tuple[object, ...], CleanedSource] = field(default_factory=dict)

    def clean(self, inputs: Mapping[str, Sequence[InputFile]]) -> dict[str, CleanedSource]:
        if new := {name: own for name, own in inputs.items() if (name, *own) not in self._done}:
            schema, signatures = self.stage.schema, self.signatures(new)
            keys = {n: work_key(schema, signatures[n], n, own) for n, own in new.items()}
            numbered: dict[str, Files] = {}
            wanted = {}
            for name, own in new.items():
                numbered[name] = dict(enumerate(own, len(self.files)))
                wanted[name] = keys[name], len(self.files)
                self.files += own
            done = self.earlier.take(wanted)
            done |= self._cleaned({n: own for n, own in numbered.items() if n not in done})
            for name, (outcome, report, sample_at) in done.items():
                report.files = [file.name for file in new[name] if file.name]
                self._done[name, *new[name]] = CleanedSource(
                    name, numbered[name], outcome, report, self.stage, keys[name], sample_at
                )
        return {name: self._done[name, *own] for name, own in inputs.items()}

    def _cleaned(self, sources: Mapping[str, Files]) -> dict[str, Cleaned]:
        if not sources:
            return {}
        chunks = self._chunks({n: file for own in sources.values() for n, file in own.items()})
        outcomes = self.stage.run(chunks, {name: self.known.get(name, {}) for name in sources})
        reports = reporting.source_reports(self.stage.schema, outcomes)
        return {name: Cleaned(outcomes[name], reports[name]) for name in sources}

    def _chunks(self, files: Files) -> Chunks:
        config, workers = self.stage.schema.config, self.stage.workers
        if not workers.is_remote:
            return partial(chunks_of, config, self.archive, files)
        chunks = spooled_chunks(config, self.archive, files, self.spool, workers)
        return lambda sources: (c for c in chunks if sources is None or c.file.source in sources)

    def keep_only(self, segments: Sequence[StoredSegment]) -> None:
        """Keep these for later runs, and remove the partitions that were only compared with."""
        storage, kept = self.stage.storage, {}
        names = {segment.name for segment in segments}
        for source in self._done.values():
            own = {segment.name for segment in source.segments}
            if own and own <= names and source.work_key and not source.unreadable:
                work = Cleaned(source.outcome, source.report, source.sample_at)
                kept[source.work_key] = min(source.files), work
            for name in own - names if source.sample_at is None else ():
                for kind in BATCH_FRAMES:
                    storage.remove(f"{kind}/{name}")
        keep(storage, kept)
