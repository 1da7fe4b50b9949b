"""Survey and clean every source.

The survey has to see a whole source before its conventions hold, yet a second pass would double
the cost. So each batch is cleaned by the conventions so far, and only those that the final
conventions read differently are cleaned again.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from itertools import groupby

import polars as pl

from deburr.clean.labels import BEFORE
from deburr.clean.schema import Schema
from deburr.clean.survey import SourceEvidence, decide_conventions
from deburr.clean.working import Conventions
from deburr.config.paths import Key, fold_key, item_steps
from deburr.fields.survey import Finding
from deburr.read.limits import CHUNK_BYTES
from deburr.report.sample import merged_samples
from deburr.run.task import InputChunk, Summary, clean_partition
from deburr.run.workers import Workers
from deburr.store.frames import FrameStore
from deburr.store.record import StoredSegment

Chunks = Callable[[set[str] | None], Iterable[InputChunk]]  # of these sources, or of all
Progress = Callable[[str, int], None]  # a stage, and the records that it has done

_MAX_FILES = 500  # in one batch
_MISSPELT = 0.8  # how alike two keys have to be for one to be a slip of the other


@dataclass
class SourceOutcome:
    """What cleaning gave for one source."""

    conventions: Conventions
    summaries: dict[str, Summary] = field(default_factory=dict)  # by partition, in order
    evidence: SourceEvidence = field(default_factory=SourceEvidence)
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    sample: pl.DataFrame | None = None

    def total(self, name: str) -> Counter[str]:
        """The sum of `filled` or `unmapped`."""
        return sum((getattr(one, name) for one in self.summaries.values()), Counter())

    def by_file(self, name: str) -> dict[int, str]:
        """Files' `encodings`, or why they are `unreadable` or `cut_off`, by their number."""
        return {n: why for one in self.summaries.values() for n, why in getattr(one, name).items()}

    def segments(self) -> list[StoredSegment]:
        before = Counter[int]()
        for one in self.summaries.values():
            one.segment.row_offset = before[next(iter(one.counts))]
            before.update(one.counts)
        return [one.segment for one in self.summaries.values()]

    def add(self, summary: Summary) -> None:
        self.summaries[summary.segment.name] = summary
        self.sample, summary.sample = merged_samples(summary.sample, self.sample), None


@dataclass
class CleanStage:
    """Cleans the chunks of some sources, in batches that may each hold many small files."""

    schema: Schema
    storage: FrameStore
    workers: Workers
    progress: Progress = lambda stage, count: None

    def run(
        self, chunks: Chunks, known: Mapping[str, Conventions], *, surveys: bool = True
    ) -> dict[str, SourceOutcome]:
        """Clean the sources in `known`. With a survey, its conventions are only a first guess."""
        sources = {name: SourceOutcome(own) for name, own in known.items()}
        partitions: dict[tuple[int, int], str] = {}  # by file and chunk
        done = 0
        for summary in self._cleaned(
            _in_batches(_counted(chunks(None)), partitions, self.workers), sources
        ):
            outcome = sources[source := summary.segment.source]
            outcome.evidence.add(summary.evidence)
            decided, outcome.findings = decide_conventions(
                self.schema.source(source).fields, outcome.evidence
            )
            outcome.conventions = decided if surveys else outcome.conventions
            self.progress(
                "Cleaning", done := done + summary.segment.valid + summary.segment.rejected
            )
        for is_last in (False, True):
            if not (outdated := _outdated(sources)):
                break
            involved = {name for name, one in sources.items() if outdated & one.summaries.keys()}
            groups = groupby(
                _counted(chunks(involved)), lambda pair: partitions[pair[1].number, pair[0]]
            )
            batches = (
                (name, [chunk for _, chunk in own]) for name, own in groups if name in outdated
            )
            done = 0
            for summary in self._cleaned(batches, sources):
                self.progress(
                    "Cleaning again, by the conventions found", done := done + summary.segment.valid
                )
            if surveys and not is_last:
                for name in involved:
                    self._survey_again(name, sources[name])
        for name, outcome in sources.items():
            _check_each(self.schema.source(name).spec.each, outcome)
        return sources

    def _survey_again(self, source: str, outcome: SourceOutcome) -> None:
        """Values that are read only without their label give their evidence in the second pass."""
        if not any(BEFORE in tallies for tallies in outcome.evidence.tallies.values()):
            return
        outcome.evidence = SourceEvidence()
        for summary in outcome.summaries.values():
            outcome.evidence.add(summary.evidence)
        fields = self.schema.source(source).fields
        outcome.conventions, outcome.findings = decide_conventions(fields, outcome.evidence)

    def _cleaned(
        self, batches: Iterable[tuple[str, list[InputChunk]]], sources: dict[str, SourceOutcome]
    ) -> Iterator[Summary]:
        def task(name: str, chunks: list[InputChunk]) -> Callable[[], list[Summary]]:
            conventions = {one.file.source: sources[one.file.source].conventions for one in chunks}
            return partial(clean_partition, self.schema, self.storage, name, chunks, conventions)

        for summaries in self.workers.run(task(*batch) for batch in batches):
            for summary in summaries:
                sources[summary.segment.source].add(summary)
                yield summary


def _check_each(each: str | None, outcome: SourceOutcome) -> None:
    """Fail a source in which no record has the first key of `each`, but one much like it."""
    if not each or not isinstance(first := item_steps(each)[0], Key):
        return
    keys = {key for summary in outcome.summaries.values() for key in summary.keys}
    near = get_close_matches(first.name, keys, n=1, cutoff=_MISSPELT)
    if near and fold_key(first.name) not in map(fold_key, keys):
        summary = next(iter(outcome.summaries.values()))
        cause = f"each: no record has {first.name!r}; did you mean {near[0]!r}?"
        summary.unreadable[next(iter(summary.counts))] = cause


def _outdated(sources: dict[str, SourceOutcome]) -> set[str]:
    """The partitions with records that the final conventions read differently."""
    return {
        name
        for outcome in sources.values()
        for name, summary in outcome.summaries.items()
        if summary.evidence.reads_differently(summary.conventions, outcome.conventions)
    }


def _counted(chunks: Iterable[InputChunk]) -> Iterator[tuple[int, InputChunk]]:
    """Each chunk with its position in its file."""
    for _, own in groupby(chunks, lambda chunk: chunk.number):
        yield from enumerate(own)


def _in_batches(
    chunks: Iterable[tuple[int, InputChunk]],
    partitions: dict[tuple[int, int], str],
    workers: Workers,
) -> Iterator[tuple[str, list[InputChunk]]]:
    """Take small files together, since a batch has a fixed cost, and note each chunk's partition.

    A later chunk of a file stays alone, since its rows are numbered after it is cleaned. On a
    cluster each source does, to give more workers something to do.
    """
    name, batch, size = "", list[InputChunk](), 0
    for position, chunk in chunks:
        size += chunk.chunk.size
        is_apart = workers.is_remote and batch and chunk.file.source != batch[-1].file.source
        if batch and (position or is_apart or size > CHUNK_BYTES or len(batch) == _MAX_FILES):
            yield name, batch
            batch, size = [], chunk.chunk.size
        name = name if batch else f"{chunk.number:05}-{position:05}"
        partitions[chunk.number, position] = name
        batch.append(chunk)
        if position or size >= CHUNK_BYTES:
            yield name, batch
            batch, size = [], 0
    if batch:
        yield name, batch
