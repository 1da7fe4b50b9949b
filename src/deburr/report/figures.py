"""The exact figures of each field for each source, from the records that a run publishes.

A partition gives each field a table of how often each source has each value. Such tables add up,
and all figures follow from them. Only the table of the source in hand is kept.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from deburr.dataset import Column, Runner
from deburr.report.model import FieldStats, Histogram, SourceReport
from deburr.report.statistics import COMMONEST, QUANTILES
from deburr.store.partition import Partition
from deburr.store.run_data import RunData

MAX_DISTINCT = 200  # a text field with more values in one source is free text
_PROBE = 4 * MAX_DISTINCT  # so many values show most free text for what it is
_BINS = 16
_DIGITS = 15  # that a float holds for sure

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Figures = dict[str, Any]  # some attributes of a FieldStats


@dataclass
class Numbers:
    """Each distinct number in order, and how often it occurs."""

    values: Floats
    counts: Integers

    @classmethod
    def of(cls, values: Floats) -> "Numbers":
        values = np.sort(values)
        edges = _run_edges(values)
        return cls(values[edges[:-1]], edges[1:] - edges[:-1])

    def __add__(self, other: "Numbers") -> "Numbers":
        values, counts = np.append(self.values, other.values), np.append(self.counts, other.counts)
        order = np.argsort(values, kind="stable")  # which merges two sorted runs in one pass
        starts = _run_edges(values := values[order])[:-1]
        return Numbers(values[starts], np.add.reduceat(counts[order], starts))


def _run_edges(values: Floats) -> Integers:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1], [True])))


@dataclass
class Tally:
    """One column of one source, so far."""

    filled: int = 0
    numbers: list[Numbers] = field(default_factory=list)
    texts: dict[str, int] | None = field(default_factory=dict)  # None for free text

    def add(self, other: "Tally") -> None:
        self.filled += other.filled
        numbers = self.numbers
        numbers += other.numbers
        # Tables of like size are merged, or the time would grow with the square of the partitions.
        while len(numbers) > 1 and 2 * len(numbers[-1].values) >= len(numbers[-2].values):
            numbers.append(numbers.pop() + numbers.pop())
        if self.texts is None or other.texts is None:
            self.texts = None
        else:
            (texts := Counter(self.texts)).update(other.texts)
            self.texts = texts if len(texts) <= MAX_DISTINCT else None


Tallies = dict[str, Tally]  # by column


def add_figures(
    sources: Mapping[str, SourceReport],
    stored: RunData,
    run: Runner,
) -> None:
    """Replace each source's statistics by those of its records in the run. `run` runs tasks."""
    names = {name for source in sources.values() for name in source.fields}
    fields = [column for column in stored.manifest.columns if column.name in names]
    currencies = {column.currency_column for column in fields}
    columns = [c for c in stored.manifest.columns if c.name in names or c.name in currencies]
    partitions = stored.partitions if columns else []
    last = {s.source: at for at, one in enumerate(partitions) for s in one.segments}
    light = stored.for_task()
    unfinished: dict[str, Tallies] = {}
    for at, found in enumerate(run(partial(_tallies, light, p, columns) for p in partitions)):
        for source, tallies in found.items():
            if (own := unfinished.setdefault(source, tallies)) is not tallies:
                for name, tally in tallies.items():
                    own[name].add(tally)
        done = [source for source in found if last[source] == at]
        _restate([sources[name] for name in done], list(map(unfinished.pop, done)), fields)
    empty = [source for name, source in sources.items() if name not in last]
    _restate(empty, [{column.name: Tally() for column in columns} for _ in empty], fields)


def _tallies(stored: RunData, partition: Partition, columns: list[Column]) -> dict[str, Tallies]:
    names = [column.name for column in columns]
    rows = partition.own_rows(stored.storage.packed(f"rows/{partition.name}", names))
    if partition.duplicates:
        marks = stored.marks(partition, ["_survivor_row"])
        rows = rows.filter(marks.to_series().is_null())
    heights = [segment.valid - segment.duplicates for segment in partition.segments]
    bounds = np.cumsum([0, *heights])
    found = {column.name: _column_tallies(column, rows[column.name], bounds) for column in columns}
    return {
        segment.source: {name: own[at] for name, own in found.items()}
        for at, segment in enumerate(partition.segments)
    }


def _column_tallies(column: Column, values: pl.Series, bounds: Integers) -> list[Tally]:
    """A tally for each source, whose rows lie between two of the `bounds`."""
    if values.null_count() == len(values):
        return [Tally() for _ in bounds[1:]]
    values, bounds = _without_nulls(values, bounds)
    tallies = [Tally(filled) for filled in np.diff(bounds).tolist()]
    if column.is_list:
        lengths = values.list.len().clip(1)  # an empty list explodes to one null
        bounds = np.append(0, lengths.cum_sum())[bounds].astype(np.int64)
        values, bounds = _without_nulls(values.explode(), bounds)
    if column.kind in ("text", "boolean", "json"):
        for tally, texts in zip(tallies, _text_counts(values, bounds), strict=True):
            tally.texts = texts
        return tallies
    values = values if values.dtype.is_numeric() else values.dt.epoch("s")
    numbers = values.cast(pl.Float64).to_numpy()
    for tally, start, stop in zip(tallies, bounds.tolist(), bounds[1:].tolist(), strict=False):
        tally.numbers = [Numbers.of(numbers[start:stop])] if stop > start else []
    return tallies


def _without_nulls(values: pl.Series, bounds: Integers) -> tuple[pl.Series, Integers]:
    if not values.null_count():
        return values, bounds
    kept = np.flatnonzero(values.is_not_null().to_numpy())
    return values.drop_nulls(), np.searchsorted(kept, bounds)


def _text_counts(values: pl.Series, bounds: Integers) -> list[dict[str, int] | None]:
    """For each source how often it has each text, or None if it has too many."""
    sources = len(bounds) - 1
    heads = (values[start : min(start + _PROBE, stop)] for start, stop in pairwise(bounds.tolist()))
    if values.dtype == pl.String and all(head.n_unique() > MAX_DISTINCT for head in heads):
        return [None] * sources
    owners = np.repeat(np.arange(sources, dtype=np.uint32), np.diff(bounds))
    if sources == 1:
        table = values.alias("text").value_counts(name="len")
        distinct = np.array([table.height])
    else:
        frame = pl.DataFrame({"owner": owners, "text": values})
        table = frame.group_by("owner", "text", maintain_order=True).len()
        distinct = np.bincount(table["owner"].to_numpy(), minlength=sources)
    is_few = distinct <= MAX_DISTINCT
    if not is_few.all():
        table = table.filter(np.repeat(is_few, distinct))
    texts, counts = list(map(str, table["text"].to_list())), table["len"].to_list()
    stops = np.cumsum(distinct * is_few).tolist()
    return [
        dict(zip(texts[start:stop], counts[start:stop], strict=True)) if few else None
        for few, start, stop in zip(is_few, [0, *stops], stops, strict=False)
    ]


def _restate(sources: list[SourceReport], tallies: list[Tallies], fields: list[Column]) -> None:
    """Give each source new statistics, since the health checks still use those of its sample."""
    for source in sources:
        source.fields = dict(source.fields)
    for column in fields:
        own = [one[column.name] for one in tallies]
        numbers = iter(_distributions([sum(t.numbers[1:], t.numbers[0]) for t in own if t.numbers]))
        for source, tally, others in zip(sources, own, tallies, strict=True):
            figures = next(numbers) if tally.numbers else _commonest(tally.texts)
            if column.currency_column and not column.is_list:
                figures["currencies"] = dict(_ranked(others[column.currency_column].texts or {}))
            old = source.fields[column.name]
            source.fields[column.name] = FieldStats(
                filled=tally.filled,
                without_value=old.without_value,
                sampled=old.sampled,
                shapes=old.shapes,
                unread_words=old.unread_words,
                example=old.example,
                **figures,
            )


def _ranked(counts: dict[str, int]) -> list[tuple[str, int]]:
    return sorted(sorted(counts.items()), key=itemgetter(1), reverse=True)


def _commonest(texts: dict[str, int] | None) -> Figures:
    if texts is None:
        return {}
    return {"distinct": len(texts), "commonest": dict(_ranked(texts)[:COMMONEST])}


def _distributions(tables: Sequence[Numbers]) -> Iterator[Figures]:
    """The figures of each table, computed for all at once."""
    sizes = [len(table.values) for table in tables]
    values = np.concatenate([table.values for table in tables])
    counts = np.concatenate([table.counts for table in tables])
    owners = np.repeat(np.arange(len(tables)), sizes)
    totals, ends = np.bincount(owners, counts)[:, None], np.cumsum(counts)
    starts = np.cumsum(totals)[:, None] - totals

    def at(ranks: NDArray[Any]) -> Floats:
        return np.asarray(values[np.searchsorted(ends, starts + ranks, "right")])

    quantiles = at((QUANTILES * (totals - 1)).round())
    medians = at(np.hstack([(totals - 1) // 2, totals // 2])).mean(axis=1)
    histograms = _histograms(values, counts, owners, quantiles[:, 1], quantiles[:, -2])
    for size, own, median, bins in zip(
        sizes, quantiles.tolist(), medians.tolist(), histograms.tolist(), strict=True
    ):
        low, high = _tidy(own[1]), _tidy(own[-2])
        yield {
            "distinct": size,
            "least": _tidy(own[0]),
            "median": _tidy(median),
            "greatest": _tidy(own[-1]),
            "quantiles": own,
            "histogram": Histogram(
                low=low, high=high, counts=bins[1:-1], below=bins[0], above=bins[-1]
            ),
        }


def _histograms(
    values: Floats, counts: Integers, owners: Integers, lows: Floats, highs: Floats
) -> Integers:
    """A row for each owner: its count below the bins, in each of them, and above."""
    low, high, width = lows[owners], highs[owners], _BINS + 2
    # Rounded, so that a value on an edge does not fall short of it by a float's error.
    places = ((values - low) * _BINS / np.where(high > low, high - low, 1)).round(9)
    inside = 1 + places.clip(0, _BINS - 1).astype(np.int64)
    bins = np.where(values < low, 0, np.where(values > high, width - 1, inside))
    totals = np.bincount(owners * width + bins, counts, len(lows) * width)
    return totals.astype(np.int64).reshape(-1, width)


def _tidy(value: float) -> float:
    """19.99 for the 19.990000000000002 that a decimal may have become."""
    return value if value.is_integer() else float(f"{value:.{_DIGITS}g}")
