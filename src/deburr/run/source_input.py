"""Cleans the files of sources, each set of them once in a run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from deburr.clean.cleaner import Cleaner, Conventions
from deburr.health import Night
from deburr.run import reporting
from deburr.run.cleaning import Cleaning, Pieces, Progress, SourceOutcome
from deburr.run.pieces import Files, pieces_of, spooled_pieces
from deburr.run.workers import Workers
from deburr.store.archive import Archive
from deburr.store.record import InputFile, Part
from deburr.store.shelf import Shelf


@dataclass(eq=False)
class CleanedSource:
    """One source's files as today's config reads them, before dedup."""

    name: str
    files: Files
    outcome: SourceOutcome
    parts: list[Part]
    cleaner: Cleaner
    shelf: Shelf

    @property
    def unreadable(self) -> str | None:
        """Why one of the files cannot be read."""
        causes = self.outcome.by_file("unreadable").items()
        return next((f"{self.files[number].name}: {why}" for number, why in causes), None)

    @cached_property
    def night(self) -> Night:
        report = reporting.source_report(
            self.cleaner, self.outcome, self.files.values(), self.parts
        )
        conventions = reporting.conventions_of(self.name, self.outcome)
        return Night(report, conventions, self.outcome.sample, self._rows, self.cleaner.fields)

    def _rows(self, names: list[str]) -> Iterator[pl.DataFrame]:
        return (self.shelf.packed(f"rows/{part.name}", names) for part in self.parts if part.valid)


@dataclass
class SourceCleaning:
    """A run cleans tonight's input, and where it needs them the inputs of earlier runs too."""

    cleaner: Cleaner
    archive: Archive
    shelf: Shelf
    workers: Workers
    progress: Progress
    spool: Path  # where a cluster's workers leave the chunks
    known: Mapping[str, Conventions]  # the first guess for each source
    files: list[InputFile] = field(default_factory=list)  # all so far; the position is the number
    _done: dict[tuple[object, ...], CleanedSource] = field(default_factory=dict)

    def clean(self, inputs: Mapping[str, Sequence[InputFile]]) -> dict[str, CleanedSource]:
        new = {name: own for name, own in inputs.items() if (name, *own) not in self._done}
        numbered: dict[str, Files] = {}
        for name, own in new.items():
            numbered[name] = dict(enumerate(own, len(self.files)))
            self.files += own
        if new:
            files = {n: file for own in numbered.values() for n, file in own.items()}
            cleaning = Cleaning(self.cleaner, self.shelf, self.workers, self.progress)
            cleaning.run(self._pieces(files), {name: self.known.get(name, {}) for name in new})
            for name, outcome in cleaning.sources.items():
                parts = outcome.parts(self.files)
                self._done[name, *new[name]] = CleanedSource(
                    name, numbered[name], outcome, parts, self.cleaner, self.shelf
                )
        return {name: self._done[name, *own] for name, own in inputs.items()}

    def _pieces(self, files: Files) -> Pieces:
        config = self.cleaner.config
        if not self.workers.is_remote:
            return partial(pieces_of, config, self.archive, files)
        pieces = spooled_pieces(config, self.archive, files, self.spool, self.workers)
        return lambda sources: (p for p in pieces if sources is None or p.file.source in sources)

    def discard_all_but(self, parts: Sequence[Part]) -> None:
        """Remove the records that were cleaned only to compare with."""
        names = {part.name for part in parts}
        for part in (part for source in self._done.values() for part in source.parts):
            for kind in ("rows", "rejects", "problems") if part.name not in names else ():
                self.shelf.remove(f"{kind}/{part.name}")
