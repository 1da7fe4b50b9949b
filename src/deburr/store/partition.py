"""Consecutive segments of one stored batch, which are loaded and written together."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.series.rows import index
from deburr.store.frames import lender_of
from deburr.store.record import StoredSegment

BATCH_FRAMES = ("rows", "keys", "rejects", "problems")


class Partition(NamedTuple):
    segments: tuple[StoredSegment, ...]

    @property
    def first(self) -> StoredSegment:
        return self.segments[0]

    @property
    def name(self) -> str:
        return self.first.name

    @property
    def marks_name(self) -> str:
        """A batch has several files of marks where only some of its sources are published."""
        name = "-".join(filter(None, lender_of(self.name)))
        return f"{name}+{self.first.start}" if self.first.start else name

    @property
    def valid(self) -> int:
        return sum(segment.valid for segment in self.segments)

    @property
    def duplicates(self) -> int:
        return sum(segment.duplicates for segment in self.segments)

    def own_rows(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Its share of a frame that has a row for each valid record of the batch."""
        return frame.slice(self.first.start, self.valid)

    def own_keys(self, keys: pl.DataFrame) -> pl.DataFrame:
        """Its share of the batch's keys, with each `file` numbered as in this run."""
        keys, shifts = self.own_rows(keys), [segment.file_shift for segment in self.segments]
        if not any(shifts) or "file" not in keys:
            return keys
        added = pl.Series(np.repeat(shifts, [segment.valid for segment in self.segments]))
        return keys.with_columns((keys["file"] + added).cast(pl.UInt32))

    def sources(self) -> pl.Series:
        """The source of each valid record."""
        names = [segment.source for segment in self.segments]
        counts = [segment.valid for segment in self.segments]
        return pl.Series(names, dtype=pl.Enum(names))[
            index(np.repeat(np.arange(len(names)), counts))
        ]

    def count_duplicates(self, survivor_rows: pl.Series) -> None:
        """Set each segment's `duplicates`, from a column that is null for the records that stay."""
        for segment in self.segments:
            start = segment.start - self.first.start
            segment.duplicates = survivor_rows.slice(start, segment.valid).count()


def partitions_of(segments: Iterable[StoredSegment]) -> list[Partition]:
    """The valid records of these segments, with neighbours taken together."""
    runs: list[list[StoredSegment]] = []
    for segment in (segment for segment in segments if segment.valid):
        last = runs[-1][-1] if runs else None
        place = segment.name, segment.start, segment.is_stale
        if last and place == (last.name, last.start + last.valid, last.is_stale):
            runs[-1].append(segment)
        else:
            runs.append([segment])
    return [Partition(tuple(run)) for run in runs]
