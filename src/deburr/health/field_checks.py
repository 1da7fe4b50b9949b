"""Checks of one field's statistics against its recent nights, the latest first.

A check fails only on a change that is both large and beyond chance for the size of the source.
"""

from collections import Counter
from collections.abc import Iterator
from math import sqrt
from statistics import median

from msgspec.structs import replace

from deburr.clean.labels import SIDES
from deburr.health.night import FieldSummary, Finding

RECENT_NIGHTS = 10
_SURE = 3.5  # standard errors
_MEDIAN_FACTOR = 2.5
_OBVIOUS_FACTOR = 30  # no spread of the values excuses this much
_MIN_MEDIAN, _MIN_CONSTANT, _MIN_SHAPES = 5, 8, 15  # values that each check needs
_CONSTANT, _VARIED = 0.9, 0.5  # shares of the commonest value
_NEW_SHAPES = 0.4
_REJECT_RISE, _MIN_REJECTS = 0.08, 4
_IDLE_SETTINGS = ("currency", *SIDES)

History = list[FieldSummary]


def field_findings(now: FieldSummary, history: History) -> list[Finding]:
    checks = (_fill, _without_value, _median, _currency, _shapes, _convention) if history else ()
    return [finding for check in checks for finding in check(now, history)]


def continued(history: History, now: FieldSummary) -> History:
    """The history with one more night. It starts again where that night does not fit it."""
    return [now] if field_findings(now, history) else [now, *history][:RECENT_NIGHTS]


def restated(history: History, reread: FieldSummary) -> History:
    """The history as an edited config would have made it, given its last night read again."""
    if not history:
        return [reread]
    factor = median_ratio(reread, history[0])
    scaled = [
        replace(one, median=tuple(factor * at for at in one.median)) if one.median else one
        for one in history
    ]
    return [reread] if field_findings(reread, scaled) else [reread, *scaled[1:]]


def median_ratio(now: FieldSummary, then: FieldSummary) -> float:
    """1 unless both have a positive median."""
    if now.median and then.median and min(now.median[1], then.median[1]) > 0:
        return now.median[1] / then.median[1]
    return 1


def is_beyond_chance(part: int, whole: int, past_part: int, past_whole: int) -> bool:
    pooled = (part + past_part + 1) / (whole + past_whole + 2)
    error = sqrt(pooled * (1 - pooled) * (1 / whole + 1 / past_whole))
    return abs(part / whole - past_part / past_whole) > _SURE * error


def has_risen(failed: int, read: int, past: list[tuple[int, int]]) -> bool:
    """Whether a rate of failures is well above that of the `past` pairs of failed and read."""
    past_failed, past_read = map(sum, zip(*past, strict=True))
    worst = max(part / (whole or 1) for part, whole in past)
    limit = max(past_failed / past_read + _REJECT_RISE, worst + _REJECT_RISE / 2)
    is_large = failed / read > limit and failed >= _MIN_REJECTS
    return is_large and is_beyond_chance(failed, read, past_failed, past_read)


def _without_value(now: FieldSummary, history: History) -> Iterator[Finding]:
    past = [one.without_value for one in history if one.without_value]
    if past and now.without_value and has_risen(*now.without_value, past):
        (count, read), usual = now.without_value, sum(n for n, _ in past) / sum(n for _, n in past)
        yield "reject_rate", f"texts without a value went from {usual:.0%} to {count / read:.0%}"


def constant_findings(now: FieldSummary, history: History) -> Iterator[Finding]:
    if now.sampled < _MIN_CONSTANT or now.top_share < _CONSTANT:
        return
    shares = [one.top_share for one in history if one.sampled >= _MIN_CONSTANT]
    if shares and max(shares) <= _VARIED:
        which = "every value is" if now.top_share == 1 else "nearly every value is"
        value = f"{now.median[1]:,.10g}" if now.median else "the same"
        yield "constant", f"{which} {value}, where they used to differ"


def _fill(now: FieldSummary, history: History) -> Iterator[Finding]:
    filled, valid = sum(one.filled for one in history), sum(one.valid for one in history)
    share, usual = now.filled / now.valid, filled / valid
    least = min(one.filled / one.valid for one in history)
    is_large = share < 0.5 * usual and share < 0.6 * least
    if is_large and is_beyond_chance(now.filled, now.valid, filled, valid):
        yield "fill", f"filled in {share:.0%} of the records, where it was {usual:.0%}"


def _median(now: FieldSummary, history: History) -> Iterator[Finding]:
    medians = [one.median for one in history if one.median and one.sampled >= _MIN_MEDIAN]
    if not medians or not now.median or now.sampled < _MIN_MEDIAN:
        return
    usual_low, usual, usual_high = map(median, zip(*medians, strict=True))
    low, middle, high = now.median
    if middle <= 0 or usual <= 0:
        return
    factor, is_apart = max(middle / usual, usual / middle), low > usual_high or high < usual_low
    if factor >= (_MEDIAN_FACTOR if is_apart else _OBVIOUS_FACTOR):
        yield "median", f"the median went from {usual:,.10g} to {middle:,.10g}"


def _currency(now: FieldSummary, history: History) -> Iterator[Finding]:
    known = {code for one in history for code in one.currencies}
    new = {code: count for code, count in now.currencies.items() if code not in known}
    if known and 2 * sum(new.values()) > sum(now.currencies.values()):
        ((usual, _),) = _total([one.currencies for one in history]).most_common(1)
        yield "currency", f"the currency went from {usual} to {next(iter(new))}"


def _shapes(now: FieldSummary, history: History) -> Iterator[Finding]:
    new = {
        shape: count
        for shape, count in now.shapes.items()
        if not any(shape in one.shapes for one in history)
    }
    sampled = sum(one.sampled for one in history)
    if not new or min(now.sampled, sampled) < _MIN_SHAPES:
        return
    known, share = _total([one.shapes for one in history]), sum(new.values()) / now.sampled
    # Where many shapes were seen only once, new ones are ordinary.
    novelty = (sum(count == 1 for count in known.values()) + sampled - known.total()) / sampled
    if known and share > _NEW_SHAPES + 2 * novelty:
        was = known.most_common(1)[0][0]
        yield "shapes", f"{share:.0%} of the values look new, like {next(iter(new))!r}, not {was!r}"


def _convention(now: FieldSummary, history: History) -> Iterator[Finding]:
    for setting, (value, basis) in now.conventions.items():
        was, was_basis = history[0].conventions.get(setting, (None, ""))
        is_shown = basis == "values" and was_basis != "setting" and setting not in _IDLE_SETTINGS
        if is_shown and was not in (None, value):
            yield "convention", f"{setting} went from {was!r} to {value!r}"


def _total(counts: list[dict[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter[str]())
