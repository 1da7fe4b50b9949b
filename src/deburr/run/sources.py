"""Cleans the files of sources, each set of them once in a run."""

from collections.abc import Iterator, Mapping, Sequence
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
from deburr.store.archive import Archive
from deburr.store.partition import partitions_of
from deburr.store.record import InputFile, StoredSegment


@dataclass(eq=False)
class CleanedSource:
    """One source's files as today's config reads them, before dedup."""

    name: str
    files: Files
    outcome: SourceOutcome
    report: SourceReport
    stage: CleanStage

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
            yield partition.own_rows(self.stage.storage.packed(f"{kind}/{partition.name}", names))


@dataclass
class Sources:
    """A run cleans tonight's input, and where it needs them the inputs of earlier runs too."""

    stage: CleanStage
    archive: Archive
    spool: Path  # where a cluster's workers leave the chunks
    known: Mapping[str, Conventions]  # the first guess for each source
    files: list[InputFile] = field(default_factory=list)  # all so far; the position is the number
    _done: dict[tuple[object, ...], CleanedSource] = field(default_factory=dict)

    def clean(self, inputs: Mapping[str, Sequence[InputFile]]) -> dict[str, CleanedSource]:
        if new := {name: own for name, own in inputs.items() if (name, *own) not in self._done}:
            numbered: dict[str, Files] = {}
            for name, own in new.items():
                numbered[name] = dict(enumerate(own, len(self.files)))
                self.files += own
            chunks = self._chunks({n: file for own in numbered.values() for n, file in own.items()})
            outcomes = self.stage.run(chunks, {name: self.known.get(name, {}) for name in new})
            for name, report in reporting.source_reports(self.stage.schema, outcomes).items():
                report.files = [file.name for file in new[name] if file.name]
                source = CleanedSource(name, numbered[name], outcomes[name], report, self.stage)
                self._done[name, *new[name]] = source
        return {name: self._done[name, *own] for name, own in inputs.items()}

    def _chunks(self, files: Files) -> Chunks:
        config, workers = self.stage.schema.config, self.stage.workers
        if not workers.is_remote:
            return partial(chunks_of, config, self.archive, files)
        chunks = spooled_chunks(config, self.archive, files, self.spool, workers)
        return lambda sources: (c for c in chunks if sources is None or c.file.source in sources)

    def discard_all_but(self, segments: Sequence[StoredSegment]) -> None:
        """Remove the partitions that were cleaned only to compare with."""
        names = {segment.name for source in self._done.values() for segment in source.segments}
        for name in names - {segment.name for segment in segments}:
            for kind in ("rows", "rejects", "problems"):
                self.stage.storage.remove(f"{kind}/{name}")
