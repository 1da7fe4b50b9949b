"""Checks of a source as a whole: how many records it has, and how many of them are rejected."""

from collections.abc import Iterator
from math import sqrt
from statistics import median

from deburr.health.field_checks import RECENT_NIGHTS, has_risen
from deburr.health.night import Finding, Night, Volume

_SHRUNK, _GROWN = 0.6, 3  # times the usual count, and times the highest
_SLID, _SLIDING = 2 / 3, 0.9  # times the highest level: tonight, and the night before
_LEVEL_NIGHTS = 3  # a count that lasts for fewer nights is no level


def volume_findings(tonight: Night, past: list[Volume]) -> Iterator[Finding]:
    if past and past[0].read:  # once records have come, an empty night is no longer usual
        past = [one for one in past if one.read]
    now, recent = tonight.volume, past[:RECENT_NIGHTS]
    # Repeats that pile up, or are cleared away, change the records but not the distinct ones.
    for check, compare, nights in (("count", _jump, recent), ("drift", _slide, past)):
        message = compare(now.read, [one.read for one in nights]) if nights else None
        if message and compare(now.distinct, [one.distinct for one in nights]):
            yield check, message
            break
    yield from _reject_rate(now, recent)
    if now.is_blank and not (past and past[0].is_blank):
        keys = ", ".join(list(tonight.report.unmapped_keys)[:5])
        advice = f"; check records and map against its keys: {keys}" if keys else ""
        yield "fill", f"no field has a value{advice}"


def _is_far(count: float, usual: float) -> bool:
    return abs(count - usual) > 3 * sqrt(usual)


def _jump(count: int, counts: list[int]) -> str | None:
    usual = median(counts)
    has_shrunk = count < _SHRUNK * usual and count < 0.8 * min(counts)
    has_grown = len(counts) >= _LEVEL_NIGHTS and count > _GROWN * max(counts)
    if (_is_far(count, usual) and (has_shrunk or has_grown)) or (count == 0 and min(counts) > 0):
        return f"{count:,} records, where there are usually {usual:,.0f}"
    return None


def _slide(count: int, counts: list[int]) -> str | None:
    if len(counts) < _LEVEL_NIGHTS or count >= min(counts[:RECENT_NIGHTS]):
        return None
    starts = range(len(counts) - _LEVEL_NIGHTS + 1)
    level = max(median(counts[at : at + _LEVEL_NIGHTS]) for at in starts)
    if count < _SLID * level and counts[0] < _SLIDING * level and _is_far(count, level):
        return f"the records slid from {level:,.0f} to {count:,}"
    return None


def _reject_rate(now: Volume, past: list[Volume]) -> Iterator[Finding]:
    if not now.read:
        return
    read, rejected = sum(one.read for one in past), sum(one.rejected for one in past)
    is_total = now.rejected == now.read and not (past and 0 < past[0].rejected == past[0].read)
    if not read:
        if is_total:
            yield "reject_rate", "every record is rejected"
        return
    rate = now.rejected / now.read
    if is_total or has_risen(now.rejected, now.read, [(one.rejected, one.read) for one in past]):
        yield "reject_rate", f"the reject rate went from {rejected / read:.0%} to {rate:.0%}"
