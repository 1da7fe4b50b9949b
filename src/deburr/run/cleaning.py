"""Survey and clean every source.

The survey has to see a whole source before its conventions hold, yet a second pass would double
the cost. So each batch is cleaned by the conventions so far, and only those that the final
conventions read differently are cleaned again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import polars as pl

from deburr.clean.cleaner import Cleaner, Conventions
from deburr.clean.survey import Finding, Settled, Tally
from deburr.report.sample import merged_samples
from deburr.run.task import Piece, Summary, clean_part
from deburr.run.workers import Workers
from deburr.store.record import InputFile, Part
from deburr.store.shelf import Shelf

Pieces = Callable[[set[str] | None], Iterable[Piece]]  # of these sources, or of all
Progress = Callable[[str, int], None]  # a stage, and the records that it has done

_MERGED_BYTES = 4 << 20
_MERGED_FILES = 200


@dataclass
class SourceOutcome:
    summaries: dict[str, Summary] = field(default_factory=dict)
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    conventions: Conventions = field(default_factory=dict)
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    sample: pl.DataFrame | None = None

    def total(self, name: str) -> Counter[str]:
        return sum((getattr(one, name) for one in self.summaries.values()), Counter())

    def by_file(self, name: str) -> dict[int, str]:
        """Why files are `unreadable` or `cut_off`, by their number."""
        return {n: why for one in self.summaries.values() for n, why in getattr(one, name).items()}

    def parts(self, files: Sequence[InputFile]) -> list[Part]:
        parts, before = [], Counter[int]()
        for one in sorted(self.summaries.values(), key=lambda one: one.name):
            first = one.counts[0][0]
            counts = one.valid, one.rejected, one.problems
            parts.append(Part(one.name, one.source, files[first].name, before[first], *counts))
            before.update(dict(one.counts))
        return parts

    def add(self, summary: Summary) -> None:
        self.summaries[summary.name] = summary
        self.sample, summary.sample = merged_samples(summary.sample, self.sample), None


@dataclass
class Cleaning:
    cleaner: Cleaner
    shelf: Shelf
    workers: Workers
    progress: Progress = lambda stage, count: None
    sources: dict[str, SourceOutcome] = field(default_factory=dict)

    def run(
        self, pieces: Pieces, known: Mapping[str, Conventions], *, surveys: bool = True
    ) -> None:
        """Clean the sources in `known`. With a survey, its conventions are only a first guess."""
        self.sources = {name: SourceOutcome(conventions=own) for name, own in known.items()}
        done = 0
        for summary in self.workers.run(self._tasks(pieces(None), None)):
            outcome = self.sources[summary.source]
            outcome.add(summary)
            for name, tally in summary.tallies.items():
                outcome.tallies[name].add(tally)
            settled, outcome.findings = self.cleaner.source(summary.source).settle(outcome.tallies)
            outcome.conventions = settled if surveys else outcome.conventions
            self.progress("Cleaning", done := done + summary.valid + summary.rejected)
        if stale := self._stale():
            self._again(pieces, stale)

    def _again(self, pieces: Pieces, stale: dict[str, str]) -> None:
        done = 0
        for summary in self.workers.run(self._tasks(pieces(set(stale.values())), stale)):
            self.sources[summary.source].add(summary)
            self.progress("Cleaning again, by the conventions found", done := done + summary.valid)

    def _stale(self) -> dict[str, str]:
        return {
            part: source
            for source, outcome in self.sources.items()
            for part, summary in outcome.summaries.items()
            for name, settled in outcome.conventions.items()
            if name in summary.tallies
            and settled.matters(summary.conventions.get(name, Settled()), summary.tallies[name])
        }

    def _tasks(
        self, pieces: Iterable[Piece], only: dict[str, str] | None
    ) -> Iterator[Callable[[], Summary]]:
        chunks: Counter[int] = Counter()
        for group in _grouped(pieces):
            number, source = group[0].number, group[0].file.source
            name = f"{number:05}-{chunks[number]:05}"
            chunks.update(piece.number for piece in group)
            if only is None or name in only:
                conventions = self.sources[source].conventions
                yield partial(clean_part, self.cleaner, self.shelf, name, group, conventions)


def _grouped(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Small files of one source go together, since each batch has a fixed cost."""
    group: list[Piece] = []
    for piece in pieces:
        if group and (
            piece.file.source != group[0].file.source
            or piece.number == group[-1].number
            or len(group) == _MERGED_FILES
            or piece.chunk.size + sum(one.chunk.size for one in group) > _MERGED_BYTES
        ):
            yield group
            group = []
        group.append(piece)
    if group:
        yield group
