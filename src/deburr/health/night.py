"""One night of one source, and the summaries of it that a baseline keeps."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from msgspec import Struct

from deburr.clean.field import Field
from deburr.report.model import Convention, SourceReport
from deburr.report.sample import MAX_ID, limit_of

MAX_GROUPS = 100  # a field with more values than this does not sort items into groups
MIN_GROUP = 4  # items
_SHOWN = 80  # characters

Finding = tuple[str, str]  # a check's name and its message


class Volume(Struct, frozen=True):
    """How many records a night had."""

    read: int
    rejected: int
    distinct: int  # without repeats; an estimate for a large source
    is_blank: bool  # there are valid records, but no field is filled


class FieldSummary(Struct, frozen=True):
    """The statistics of one field on one night."""

    valid: int
    filled: int
    sampled: int
    median: tuple[float, float, float] | None  # its lower bound, itself and its upper bound
    top_share: float  # of the commonest value
    currencies: dict[str, int]
    shapes: dict[str, int]
    conventions: dict[str, tuple[str | None, str]]  # by setting: the value and its basis
    without_value: tuple[int, int] | None = None  # records with a text that states none, and all


class Items(Struct, frozen=True):
    """Every item whose id is at most `limit`. Records that share an id are one item."""

    ids: list[int] = []
    limit: int = MAX_ID
    amounts: dict[str, dict[int, float]] = {}  # by field and id
    groups: dict[str, dict[str, list[int]]] = {}  # the ids, by field and value


@dataclass(frozen=True)
class Night:
    """One source's input, as one config reads it."""

    report: SourceReport
    conventions: list[Convention]
    sample: pl.DataFrame | None
    rows: Callable[[list[str]], Iterator[pl.DataFrame]]
    fields: Mapping[str, Field]

    @cached_property
    def summaries(self) -> dict[str, FieldSummary]:
        return summaries_of(self.report, self.conventions)

    @cached_property
    def items(self) -> Items:
        if self.sample is None or not self.summaries:
            return Items()
        ids = self.sample["_id"].to_list()
        amounts, groups = {}, {}
        for name, field in self.fields.items():
            if field.spec.is_list:
                continue
            if field.type.is_measured:
                amounts[name] = _lowest_by_id(ids, self.sample[name].cast(pl.Float64).to_list())
            elif field.type.kind == "text" and (found := _groups(ids, self.sample[name])):
                groups[name] = found
        return Items(sorted(set(ids)), limit_of(self.sample), amounts, groups)

    @cached_property
    def volume(self) -> Volume:
        if self.sample is None or self.sample.is_empty():
            return volume_of(self.report)
        ids, keys = (self.sample[name].to_list() for name in ("_id", "_key"))
        keyed = [pair for pair in zip(ids, keys, strict=True) if pair[1] is not None]
        repeats = (len(keyed) - len(set(keyed))) / len(ids)
        return volume_of(self.report, round(repeats * (self.report.read - self.report.rejected)))

    def has_value(self, name: str, value: str) -> bool:
        """Whether any valid record has this value of a text field."""
        if self.sample is None:
            return False
        batches = iter([self.sample]) if self.items.limit == MAX_ID else self.rows([name])
        return any(
            value in batch[name].unique().cast(pl.String).str.head(_SHOWN) for batch in batches
        )


def volume_of(report: SourceReport, repeats: int = 0) -> Volume:
    is_filled = any(stats.filled for stats in report.fields.values())
    return Volume(
        report.read,
        report.rejected,
        report.read - repeats,
        is_blank=report.read > report.rejected and bool(report.fields) and not is_filled,
    )


def summaries_of(report: SourceReport, conventions: list[Convention]) -> dict[str, FieldSummary]:
    """By field; empty for a night without a valid record."""
    valid, summaries = report.read - report.rejected, {}
    for name, stats in report.fields.items() if valid else ():
        median, top_share = None, max(stats.commonest.values(), default=0) / (stats.sampled or 1)
        if stats.median_range and stats.quantiles:
            low, high = stats.median_range
            median = low, stats.quantiles[len(stats.quantiles) // 2], high
            top_share = max(Counter(stats.quantiles).values()) / len(stats.quantiles)
        summaries[name] = FieldSummary(
            valid,
            stats.filled,
            stats.sampled,
            median,
            top_share,
            stats.currencies,
            stats.shapes,
            {one.setting: (one.value, one.basis) for one in conventions if one.field == name},
            None if stats.without_value is None else (stats.without_value, report.read),
        )
    return summaries


def _lowest_by_id(ids: list[int], values: list[float | None]) -> dict[int, float]:
    lowest: dict[int, float] = {}
    for item, value in zip(ids, values, strict=True):
        if value is not None and (item not in lowest or value < lowest[item]):
            lowest[item] = value
    return lowest


def _groups(ids: list[int], values: pl.Series) -> dict[str, list[int]]:
    if values.n_unique() > MAX_GROUPS:
        return {}
    members = defaultdict(set)
    for item, value in zip(ids, values.to_list(), strict=True):
        if value is not None:
            members[value[:_SHOWN]].add(item)
    return {value: sorted(own) for value, own in sorted(members.items()) if len(own) >= MIN_GROUP}
