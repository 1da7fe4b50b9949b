"""What every reader yields: raw records as columns of text, with nothing retyped."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import polars as pl


class Cells(NamedTuple):
    """One key's values over a batch. Absent and null are both null in `text`."""

    text: pl.Series  # String
    # Boolean, without nulls: true where `text` is JSON source as written (a number, true, false,
    # an object or an array) and not the content of a string. None when all cells are strings.
    is_json: pl.Series | None = None


class Broken(NamedTuple):
    """A part of a file that is not a record. It counts as read, and is rejected."""

    position: int  # among the batch's records and broken parts, from 0
    offset: int | None  # of its first byte in the file, after decompression
    content: bytes
    code: str
    message: str
    hint: str


@dataclass(frozen=True)
class RawBatch:
    """Records as they were read: one column of text for each key, and the broken parts."""

    positions: pl.Series  # UInt32: of each record, among the batch's records and broken parts
    columns: dict[str, Cells]  # by top-level key, in the order first seen
    broken: list[Broken]
    # The whole raw records at these rows of `columns`, each as JSON source on one line.
    raw: Callable[[Sequence[int]], list[str]]
    cut_off: str = ""  # the reason, on a batch of a file that is known to end early
    has_items: bool = False  # a position may stand several times, once for each item of its record
    raw_as_read: Callable[[Sequence[int]], list[str]] | None = None  # where hooks changed `raw`

    @property
    def height(self) -> int:
        return len(self.positions)

    @property
    def count(self) -> int:
        return self.height + len(self.broken)


class Chunk(NamedTuple):
    """A part of a file that can be decoded by itself, in any thread or process."""

    decode: Callable[[], RawBatch]
    size: int  # as `limits.chunk_size` counts it
    wrapper: Mapping[str, Any] = {}  # what the file says beside its records
    encoding: str | None = None  # that a text file was read in; None for ASCII and other formats


def cut_off_chunk(reason: str, *broken: Broken) -> Chunk:
    """A chunk without records, which says that its file ends early."""
    return Chunk(partial(_cut_off_batch, reason, list(broken)), 0)


def _cut_off_batch(reason: str, broken: list[Broken]) -> RawBatch:
    return RawBatch(record_positions(broken, 0), {}, broken, lambda rows: [], reason)


def filled(values: pl.Series, value: str | int) -> pl.Series:
    """Replace nulls by a value, without the query that `fill_null` starts where there is none."""
    return values.fill_null(value) if values.null_count() else values


def record_positions(broken: Sequence[Broken], height: int) -> pl.Series:
    """Number the records, from 0, skipping the positions that broken parts take."""
    positions = pl.int_range(height + len(broken), dtype=pl.UInt32, eager=True)
    if not broken:
        return positions
    return positions.filter(~positions.is_in([part.position for part in broken]))


def raw_records(batches: Sequence[RawBatch], rows: Sequence[int]) -> list[str]:
    """The whole raw records at these rows, which count through all the batches."""
    starts = list(accumulate((batch.height for batch in batches), initial=0))
    owners = groupby(rows, lambda at: bisect_right(starts, at) - 1)
    sources = [batch.raw_as_read or batch.raw for batch in batches]
    return [text for n, own in owners for text in sources[n]([at - starts[n] for at in own])]


def joined(batches: Sequence[RawBatch]) -> RawBatch:
    """Join the batches of small files. Each record keeps its position in its own file."""
    if len(batches) == 1:
        return batches[0]

    def column(key: str) -> Cells:
        nothing, no = pl.Series([None], dtype=pl.String), pl.Series([False])
        cells = [b.columns.get(key) or Cells(nothing.new_from_index(0, b.height)) for b in batches]
        flags = (no.new_from_index(0, len(text)) if flag is None else flag for text, flag in cells)
        has_json = any(flag is not None for _, flag in cells)
        text = pl.concat([text for text, _ in cells], rechunk=True)
        return Cells(text, pl.concat(list(flags), rechunk=True) if has_json else None)

    keys = dict.fromkeys(key for batch in batches for key in batch.columns)
    positions = pl.concat([batch.positions for batch in batches])
    broken = [part for batch in batches for part in batch.broken]
    return RawBatch(
        positions, {key: column(key) for key in keys}, broken, partial(raw_records, batches)
    )
