"""The day that a written date means: the order of its parts, its calendar and its year."""

import re
from datetime import UTC, date, datetime, time, tzinfo
from zoneinfo import ZoneInfo

from deburr.errors import ParseError
from deburr.locales.cldr_dates import date_order_of, main_zone, yearless_order
from deburr.locales.resolve import resolve_locale
from deburr.values import date_calendars as calendars
from deburr.values.date_shape import DatePlan, Parts, Slot
from deburr.values.settings import CONFLICT, OPEN, UNSETTLED, Settings

YEARS_AHEAD = 20  # a two-digit year lies at most so far after the fetch time, or 79 years before
YEAR_WITHOUT_FETCH_TIME = 2029  # which gives 1950 to 2049
_LEAP_YEAR = 2024  # in which every day and month exist
_LEAP_GAP = 8  # the most years between two leap days
_NOON = time(12)  # stands in for an unknown time of day, far from any change of the clocks
_THAI = re.compile("[ก-ฮ]")
SET_FETCHED_AT = "set fetched_at on the source"


class DayResolver:
    """The part of the date readers that turns a plan's candidates into one day."""

    def __init__(self, settings: Settings) -> None:
        """Raises ValueError for a setting that is not valid."""
        self.settings = settings
        self._region = resolve_locale(settings.locale).region if settings.locale else None
        self._calendar = calendars.calendar_of(settings.locale)
        self.zone_name = settings.timezone or main_zone(self._region)
        self._zone = zone_named(self.zone_name) if self.zone_name else None
        order = settings.date_order or settings.surveyed_date_order
        self._usual_order = date_order_of(settings.locale) if settings.locale else None
        order = order or self._usual_order
        self.order = None if order in (CONFLICT, UNSETTLED) else order

    def orders_of(self, plan: DatePlan) -> list[str]:
        """The orders to try, before any digit is seen."""
        if len(plan.candidates) < 2:
            return list(plan.candidates)
        if self.order == "YMD" and "YMD" in plan.candidates:
            return ["YMD"]
        if explicit := self.settings.date_order:
            return [self._order_for(plan, explicit)]
        may_start_with_year = (
            "YMD" in plan.candidates and plan.separator == "-" and not self.settings.locale
        )
        return ["DMY", "MDY", "YMD"] if may_start_with_year else ["DMY", "MDY"]

    def _order_for(self, plan: DatePlan, order: str) -> str:
        is_yearless = plan.candidates["DMY"][0] is None
        return yearless_order(self.settings.locale) if order == "YMD" and is_yearless else order

    def _now(self, text: str, now: date | None, zone: tzinfo | None) -> datetime:
        """The fetch time in this zone. A day alone is that day in any zone."""
        if now is None and self.settings.in_file:
            message = "it depends on when the page was fetched"
            raise ParseError("no_fetch_time", text, message, SET_FETCHED_AT)
        if now is None:
            return datetime.now(zone or UTC)
        if not isinstance(now, datetime):
            return datetime.combine(now, _NOON, zone or UTC)
        aware = now if now.tzinfo else now.replace(tzinfo=self._zone or UTC)
        return aware.astimezone(zone or UTC)

    def _written_day(
        self, text: str, plan: DatePlan, now: date | None, zone: tzinfo | None
    ) -> tuple[date, str | None]:
        """The day that the text spells out, and the date order that it proves."""
        days: dict[str, date] = {}
        for order in self.orders_of(plan):
            if order in plan.candidates and (
                day := self._day(text, plan, plan.candidates[order], now, zone)
            ):
                days[order] = day
        if not days:
            explicit = self.settings.date_order if len(plan.candidates) > 1 else None
            message = f"no such date in {explicit} order" if explicit else "no such date"
            raise ParseError("invalid_date", text, message, "check date_order" if explicit else "")
        if plan.weekday is not None:
            days = {order: day for order, day in days.items() if day.weekday() == plan.weekday}
            if not days:
                raise ParseError("wrong_weekday", text, "the date falls on another weekday")
        if len(set(days.values())) == 1:
            order, day = days.popitem()
            stated = self.settings.date_order or self._usual_order
            if plan.may_be_month and order == "MDY" and not days and stated in (None, "DMY"):
                raise month_and_year(text)
            return day, order if order in ("DMY", "MDY") and not days else None
        usual = self.order and self._order_for(plan, self.order)
        if usual in days:
            return days[usual], OPEN
        message = "it may be " + " or ".join(f"{day} ({order})" for order, day in days.items())
        raise ParseError("ambiguous", text, message, "set date_order", tuple(days))

    def _day(
        self, text: str, plan: DatePlan, parts: Parts, now: date | None, zone: tzinfo | None
    ) -> date | None:
        year, month, day = parts[0], number_in(text, parts[1]), number_in(text, parts[2])
        if isinstance(year, slice) and not plan.calendar:
            if (number := int(text[year])) in calendars.GREGORIAN_YEARS:
                return _date(number, month, day)
        # A Gregorian month's name rules out the calendars that have months of their own.
        is_named = isinstance(parts[1], int) and isinstance(parts[2], slice)
        is_gregorian = is_named and self._calendar not in calendars.YEAR_ZERO
        calendar = plan.calendar or (None if is_gregorian else self._calendar)
        digits = year.stop - year.start if isinstance(year, slice) else 0
        if calendar == "persian" and digits < 4 and not plan.year_zero:
            raise calendars.other_calendar(text, calendar)
        if year is None:
            return self._nearest_day(text, month, day, now, zone)
        number = number_in(text, year)
        if plan.year_zero:
            return _date(plan.year_zero + number, month, day) if number else None
        if digits < 4:
            return (
                _date(self._full_year(text, number, calendar, now), month, day)
                if digits > 1
                else None
            )
        if number in calendars.BUDDHIST_YEARS:
            if calendar != "buddhist" and not _THAI.search(text):
                raise calendars.other_calendar(text, None)
            number += calendars.YEAR_ZERO["buddhist"]
        elif number in calendars.ISLAMIC_YEARS or plan.calendar:
            if calendar == "persian" and number in calendars.ISLAMIC_YEARS and names_day(plan):
                return calendars.from_persian(number, month, day)
            is_history = is_named or (self.settings.locale and "/" not in text)
            if plan.calendar or self._calendar in ("persian", "hijri") or not is_history:
                raise calendars.other_calendar(text, calendar)
        return _date(number, month, day) if number >= 1000 else None

    def _nearest_day(
        self, text: str, month: int, day: int, now: date | None, zone: tzinfo | None
    ) -> date | None:
        """The last or next such day, by the tense."""
        if not _date(_LEAP_YEAR, month, day):
            return None
        today = self._now(text, now, zone).date()
        step = -1 if self.settings.tense == "past" else 1
        days = (_date(today.year + step * years, month, day) for years in range(_LEAP_GAP + 1))
        return next((one for one in days if one and step * (one - today).days >= 0), None)

    def _full_year(self, text: str, digits: int, calendar: str | None, now: date | None) -> int:
        """The Gregorian year that two digits stand for."""
        is_known = now is not None or not self.settings.in_file
        this_year = self._now(text, now, UTC).year if is_known else YEAR_WITHOUT_FETCH_TIME
        if calendar := calendar or ("buddhist" if _THAI.search(text) else None):
            return calendars.nearest_year(text, digits, calendar, this_year)
        last = this_year + YEARS_AHEAD
        return last - (last - digits) % 100


def names_day(plan: DatePlan) -> bool:
    """Whether the date spells out a day, and not just a month or a year."""
    return any(isinstance(parts[2], slice) for parts in plan.candidates.values())


def month_and_year(text: str) -> ParseError:
    """The error for two numbers that may be a month and a year."""
    hint = "set precision: month, or date_order"
    return ParseError("ambiguous_date", text, "it may be a month and a year", hint, ("month",))


def number_in(text: str, slot: Slot) -> int:
    """The number that a slot holds, or points to in the text."""
    return slot if isinstance(slot, int) else int(text[slot])


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def zone_named(name: str) -> ZoneInfo:
    """The time zone of this name. Raises ValueError where there is none."""
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Europe/Amsterdam") from None
