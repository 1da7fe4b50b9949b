"""Exact factors between prices for different periods."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from deburr.errors import ParseError

_WEEKS = 52
_IN_A_YEAR = {"year": 1, "quarter": 4, "month": 12, "fortnight": 26, "week": _WEEKS}
_PERIOD = re.compile(rf"(?:([1-9][0-9]*) )?({'|'.join(_IN_A_YEAR)}|day|hour)")


class WorkingWeek(NamedTuple):
    hours_per_week: Decimal | None = None
    days_per_week: Decimal | None = None


def is_convertible(per: str | None) -> bool:
    """Whether a price for this term can be turned into one for another period."""
    return bool(per and _PERIOD.fullmatch(per))


def period_factor(per: str, target: str, payments: int | None, week: WorkingWeek) -> Fraction:
    """What turns a price per one period into one per `target`. Raises ParseError."""
    own, wanted = _PERIOD.fullmatch(per), _PERIOD.fullmatch(target)
    if not (own and wanted):
        raise ParseError("wrong_period", per, f"it is per {per}, not per {target}")
    if payments and per not in ("month", "year"):
        raise ParseError("wrong_period", per, f"{payments} payments do not fit pay per {per}")
    counts = Fraction(int(wanted[1] or 1), int(own[1] or 1))
    if payments and per == "month":
        return counts * payments / _in_a_year(wanted[2], week)
    if own[2] == wanted[2]:
        return counts
    return counts * _in_a_year(own[2], week) / _in_a_year(wanted[2], week)


def _in_a_year(unit: str, week: WorkingWeek) -> Fraction:
    if unit in _IN_A_YEAR:
        return Fraction(_IN_A_YEAR[unit])
    setting = f"{unit}s_per_week"
    if (count := getattr(week, setting)) is None:
        message = f"the number of {unit}s in a week is not known"
        raise ParseError("no_working_week", unit, message, f"set {setting}")
    return _WEEKS * Fraction(count)
