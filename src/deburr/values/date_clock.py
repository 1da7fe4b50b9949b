"""The time of day in a date, and the dates that databases write where they have none."""

import re
from datetime import UTC, date, datetime, time, tzinfo

from deburr.errors import ParseError
from deburr.values.date_shape import DatePlan

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Day zero of spreadsheets, the first day of SQL Server, and the last day of most systems.
_PLACEHOLDER_DAYS = frozenset({date(1899, 12, 30), date(1753, 1, 1), date.max})
ZERO_DATE = re.compile(r"\s*(?:0|(?:0000-00-00|0001-01-01)(?:[ T]00:00[0-9:.+Z]*)?)\s*")


def micros_in(text: str, plan: DatePlan) -> int:
    """The microseconds of the time in a text."""
    return int(text[plan.clock["fraction"]][:6].ljust(6, "0")) if "fraction" in plan.clock else 0


def clock_in(text: str, plan: DatePlan) -> time | None:
    """The time of day in a text. Raises ValueError where there is no such time."""
    slots = plan.clock
    if "hour" not in slots:
        return None
    hour = int(text[slots["hour"]])
    if (plan.half == "am" and hour > 12) or (plan.half == "pm" and hour == 0):
        raise ValueError(f"hour {hour} is not {plan.half}")
    if plan.half and hour <= 12:
        is_late = plan.half == "pm" or (plan.half == "night" and 6 < hour < 12)
        hour = hour % 12 + 12 * is_late
    minute = int(text[slots["minute"]]) if "minute" in slots else 0
    second = int(text[slots["second"]]) if "second" in slots else 0
    return time(hour, minute, second, micros_in(text, plan))


def is_placeholder(day: date, clock: time | None, zone: tzinfo | None) -> bool:
    """Whether a date stands for no date. The first day of 1970 does so only as an instant."""
    if clock is None or not EPOCH.year - 1 <= day.year <= EPOCH.year:
        return day in _PLACEHOLDER_DAYS
    return EPOCH in (datetime.combine(day, clock, zone or UTC), datetime.combine(day, clock, UTC))


def placeholder(text: str) -> ParseError:
    """The error for a date that stands for no date. A field takes it as null."""
    return ParseError("placeholder", text, "databases write this where they have no date")
