"""Compares each source with its own recent healthy runs.

A check fails only on a change that is both large and beyond chance for the size of the source.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import median
from typing import NamedTuple

from deburr.report.model import Alarm, Convention, FieldStats, Report, SourceReport

BASELINE_RUNS = 10
_SURE = 3.5  # standard errors


class Night(NamedTuple):
    source: SourceReport
    conventions: list[Convention]


def night_of(report: Report, source: str) -> Night:
    return Night(
        report.sources[source], [one for one in report.conventions if one.source == source]
    )


def alarms(name: str, tonight: Night, earlier: Sequence[Night]) -> list[Alarm]:
    """`earlier` has the latest first."""
    now, past = tonight.source, [night.source for night in earlier]
    if not earlier:
        if not now.clean or not now.unmapped_keys or any(one.filled for one in now.fields.values()):
            return []
        keys = ", ".join(list(now.unmapped_keys)[:5])
        message = f"no field has a value; check records and map against its keys: {keys}"
        return [Alarm(source=name, check="fill", message=message)]
    found: list[tuple[str | None, str, str]] = [
        (None, *alarm) for alarm in (*_count(now, past), *_reject_rate(now, past))
    ]
    for field, stats in now.fields.items():
        same = [
            one
            for one in past
            if field in one.fields and one.fields[field].signature == stats.signature
        ]
        if same and now.read > now.rejected:
            history = [one.fields[field] for one in same]
            checks = (
                *_fill(stats, now, history, same),
                *_median(stats, history),
                *_currency(stats, history),
                *_shapes(stats, history),
                *_convention(field, tonight, earlier[0]),
            )
            found += ((field, *alarm) for alarm in checks)
    return [
        Alarm(source=name, field=f, check=check, message=message) for f, check, message in found
    ]


Found = Iterator[tuple[str, str]]


def _count(now: SourceReport, past: list[SourceReport]) -> Found:
    counts = [one.read for one in past]
    usual = median(counts)
    is_sure = abs(now.read - usual) > 3 * sqrt(usual)
    has_shrunk = now.read < 0.6 * usual and now.read < 0.8 * min(counts)
    has_grown = len(counts) > 2 and now.read > 3 * max(counts)
    if (is_sure and (has_shrunk or has_grown)) or (now.read == 0 and min(counts) > 0):
        yield "count", f"{now.read:,} records, where there are usually {usual:,.0f}"


def _beyond_chance(part: int, whole: int, past_part: int, past_whole: int) -> bool:
    pooled = (part + past_part + 1) / (whole + past_whole + 2)
    error = sqrt(pooled * (1 - pooled) * (1 / whole + 1 / past_whole))
    return abs(part / whole - past_part / past_whole) > _SURE * error


def _reject_rate(now: SourceReport, past: list[SourceReport]) -> Found:
    read, rejected = sum(one.read for one in past), sum(one.rejected for one in past)
    if not now.read or not read:
        return
    rate, worst = now.rejected / now.read, max(one.rejected / (one.read or 1) for one in past)
    is_large = rate > rejected / read + 0.08 and rate > worst + 0.04 and now.rejected > 3
    is_total = rate == 1 and worst < 0.5 and now.read > 1
    if is_total or (is_large and _beyond_chance(now.rejected, now.read, rejected, read)):
        yield "reject_rate", f"the reject rate went from {rejected / read:.0%} to {rate:.0%}"


def _fill(
    stats: FieldStats, now: SourceReport, history: list[FieldStats], past: list[SourceReport]
) -> Found:
    valid, valids = now.read - now.rejected, [one.read - one.rejected for one in past]
    if not all(valids):
        return
    filled, share = sum(one.filled for one in history), stats.filled / valid
    least = min(one.filled / count for one, count in zip(history, valids, strict=True))
    usual = filled / sum(valids)
    if (
        share < 0.5 * usual
        and share < 0.6 * least
        and _beyond_chance(stats.filled, valid, filled, sum(valids))
    ):
        yield "fill", f"filled in {share:.0%} of the records, where it was {usual:.0%}"


def _median(stats: FieldStats, history: list[FieldStats]) -> Found:
    ranges = [one.median_range for one in history if one.median_range and one.sampled >= 5]
    if not ranges or not stats.median_range or stats.sampled < 5:
        return
    now, usual = stats.quantiles[10], median(one.quantiles[10] for one in history if one.quantiles)
    if now <= 0 or usual <= 0 or 0.4 < now / usual < 2.5:
        return
    low, high = median(low for low, _ in ranges), median(high for _, high in ranges)
    is_apart = stats.median_range[0] > high or stats.median_range[1] < low
    if is_apart or not 1 / 30 < now / usual < 30:
        yield "median", f"the median went from {usual:,.10g} to {now:,.10g}"


def _currency(stats: FieldStats, history: list[FieldStats]) -> Found:
    usual = sum((Counter(one.currencies) for one in history), Counter[str]())
    new = {code: count for code, count in stats.currencies.items() if code not in usual}
    if usual and 2 * sum(new.values()) > sum(stats.currencies.values()):
        yield (
            "currency",
            f"the currency went from {usual.most_common(1)[0][0]} to {next(iter(new))}",
        )


def _shapes(stats: FieldStats, history: list[FieldStats]) -> Found:
    known = sum((Counter(one.shapes) for one in history), Counter[str]())
    sampled = sum(one.sampled for one in history)
    # Where many shapes were seen only once, new ones are ordinary.
    novelty = (sum(count == 1 for count in known.values()) + sampled - known.total()) / (
        sampled or 1
    )
    new = {shape: count for shape, count in stats.shapes.items() if shape not in known}
    share = sum(new.values()) / (stats.sampled or 1)
    if known and min(stats.sampled, sampled) >= 15 and share > 0.4 + 2 * novelty:
        was = known.most_common(1)[0][0]
        yield "shapes", f"{share:.0%} of the values look new, like {next(iter(new))!r}, not {was!r}"


def _convention(field: str, tonight: Night, last: Night) -> Found:
    for now in tonight.conventions:
        for then in last.conventions:
            is_same = now.field == then.field == field and now.setting == then.setting != "currency"
            is_shown = "values" in (now.basis, then.basis) and "setting" not in (
                now.basis,
                then.basis,
            )
            if (
                is_same
                and is_shown
                and now.basis == "values"
                and then.value not in (None, now.value)
            ):
                yield "convention", f"{now.setting} went from {then.value!r} to {now.value!r}"
