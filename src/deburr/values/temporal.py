"""Dates and times: a plan applied to the digits of one text."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from deburr.errors import ParseError
from deburr.locales.cldr_dates import date_order_of, date_separators, main_zone, yearless_order
from deburr.locales.resolve import resolve_locale
from deburr.values import date_calendars as calendars
from deburr.values.date_clock import (
    EPOCH,
    ZERO_DATE,
    clock_in,
    is_placeholder,
    micros_in,
    placeholder,
)
from deburr.values.date_plan import plan_date
from deburr.values.date_shape import DatePlan, Parts, Slot
from deburr.values.date_words import date_entries, own_entries
from deburr.values.lexicon import Lexicon
from deburr.values.mentions import EXTRACT
from deburr.values.numeral import with_ascii_digits
from deburr.values.settings import CONFLICT, OPEN, UNSETTLED, DateOrder, Settings, checked
from deburr.values.shape import MASKED_BYTES, MAX_PLANS, Explanation
from deburr.values.text import repair_text

When = TypeVar("When", date, datetime)

MAX_LENGTH = 300
YEARS_AHEAD = 20  # a two-digit year lies at most so far after the fetch time, or 79 years before
YEAR_WITHOUT_FETCH_TIME = 2029  # which gives 1950 to 2049
SECONDS = {"second": 1, "minute": 60, "hour": 3600}
DAYS = {"day": 1, "week": 7}
MONTHS = {"month": 1, "year": 12}
_MAX_OFFSET_HOURS = 14
_LEAP_YEAR = 2024  # in which every day and month exist
_LEAP_GAP = 8  # the most years between two leap days
_NOON = time(12)  # stands in for an unknown time of day, far from any change of the clocks
_THAI = re.compile("[ก-ฮ]")
_SET_FETCHED_AT = "set fetched_at on the source"


class Moment(NamedTuple, Generic[When]):
    """A date or an instant, with its bound and what it shows of its column's date order."""

    value: When
    bound: str | None = None  # "at_least" in 30+ days ago, or "up_to"
    vote: str | None = None


class _Local(NamedTuple):
    day: date
    clock: time | None  # None for a day without a time
    zone: tzinfo | None
    vote: str | None = None


class TimeReader:
    """The base of the date and datetime readers. It remembers a plan for each shape."""

    def __init__(self, settings: Settings) -> None:
        """Raises ValueError for a setting that is not valid."""
        self.settings = settings
        self._region = resolve_locale(settings.locale).region if settings.locale else None
        self._calendar = calendars.calendar_of(settings.locale)
        self.zone_name = settings.timezone or main_zone(self._region)
        self._zone = _zone(self.zone_name) if self.zone_name else None
        self._lexicon = Lexicon(date_entries, settings.locale, own_entries(settings.words))
        self.plan = lru_cache(MAX_PLANS)(self._plan)
        order = settings.date_order or settings.surveyed_date_order
        self._usual_order = date_order_of(settings.locale) if settings.locale else None
        order = order or self._usual_order
        self.order = None if order in (CONFLICT, UNSETTLED) else order

    def explain(self, text: str) -> list[Explanation]:
        """How each token of the text was read."""
        text, plan = self._planned(text)
        return [
            Explanation(text[where], role, wording) for where, role, wording in plan.explanations
        ]

    def lacks_year(self, text: str) -> bool:
        """Whether the text names a day and a month, but no year."""
        return any(parts[0] is None for parts in self._planned(text)[1].candidates.values())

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

    def _plan(self, shape: bytes) -> DatePlan | ParseError:
        try:
            plan = plan_date(shape.decode(), self._lexicon, self.settings)
        except ParseError as error:
            return error.with_traceback(None)
        locale = self.settings.locale
        if self.settings.date_order or not locale or plan.separator in date_separators(locale):
            return plan
        if self.order == "YMD" and "YMD" in plan.candidates:
            return ParseError(
                "ambiguous",
                "",
                "the year may be first or last",
                "set date_order",
                tuple(plan.candidates),
            )
        is_dotted = date_separators(locale) == {"."}
        return _month_and_year("") if plan.may_be_month and is_dotted else plan

    def _planned(self, raw: str) -> tuple[str, DatePlan]:
        if len(raw) > MAX_LENGTH and len(raw.strip()) > MAX_LENGTH:
            raise ParseError("too_long", raw, f"longer than {MAX_LENGTH} characters", EXTRACT)
        text = with_ascii_digits(repair_text(raw))
        if text.startswith("0") and ZERO_DATE.fullmatch(text):
            raise placeholder(raw)
        plan = self.plan(text.encode().translate(MASKED_BYTES))
        if isinstance(plan, ParseError):
            raise ParseError(plan.code, raw, plan.message, plan.hint, plan.choices)
        return text, plan

    def _local(self, text: str, plan: DatePlan, now: date | None) -> _Local:
        try:
            zone, clock = self._zone_in(text, plan), clock_in(text, plan)
            if plan.unix and text.startswith("0"):
                raise ParseError("no_date", text, "a Unix time has no leading zero", EXTRACT)
            if plan.unix:
                since = timedelta(0, int(text[plan.unix]), micros_in(text, plan))
                instant = (EPOCH + since).astimezone(zone or UTC)
                return _Local(
                    instant.date(), instant.time(), timezone(instant.utcoffset() or timedelta())
                )
            if plan.candidates:
                day, vote = self._written_day(text, plan, now, zone)
                if is_placeholder(day, clock, zone) and _names_day(plan):
                    raise placeholder(text)
                return _Local(day, clock, zone, vote)
            local = self._shifted(text, plan, self._now(text, now, zone))
            if _is_day(now) and self._needs_time(text, plan):
                message = "it depends on the time of the fetch, of which only the day is known"
                raise ParseError("no_fetch_time", text, message, _SET_FETCHED_AT)
            return local if clock is None else _Local(local.day, clock, zone)
        except ParseError:
            raise
        except (ValueError, OverflowError) as error:
            raise ParseError("invalid_date", text, f"no such date or time: {error}") from None

    def _needs_time(self, text: str, plan: DatePlan) -> bool:
        """Whether a relative date depends on the fetch's time of day."""
        return any(unit in SECONDS and _number(text, count) for count, _, unit in plan.shifts)

    def _now(self, text: str, now: date | None, zone: tzinfo | None) -> datetime:
        """The fetch time in this zone. A day alone is that day in any zone."""
        if now is None and self.settings.in_file:
            message = "it depends on when the page was fetched"
            raise ParseError("no_fetch_time", text, message, _SET_FETCHED_AT)
        if now is None:
            return datetime.now(zone or UTC)
        if not isinstance(now, datetime):
            return datetime.combine(now, _NOON, zone or UTC)
        aware = now if now.tzinfo else now.replace(tzinfo=self._zone or UTC)
        return aware.astimezone(zone or UTC)

    def _zone_in(self, text: str, plan: DatePlan) -> tzinfo | None:
        if plan.offset:
            sign, hours, minutes = plan.offset
            offset = int(text[hours]), int(text[minutes]) if minutes else 0
            if offset[0] > _MAX_OFFSET_HOURS or offset[1] > 59:
                raise ValueError("the offset is too large")
            return timezone(sign * timedelta(hours=offset[0], minutes=offset[1]))
        meaning = plan.zone
        if isinstance(meaning, dict):
            meaning = meaning.get(self._region, meaning.get("any"))
            if meaning is None:
                message = f"the zone's name has a meaning in each of {', '.join(plan.zone)}"
                raise ParseError(
                    "ambiguous_zone",
                    text,
                    message,
                    "set a locale with that region",
                    tuple(plan.zone),
                )
        if meaning is None:
            return self._zone
        return _zone(meaning) if isinstance(meaning, str) else timezone(timedelta(hours=meaning))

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
                raise _month_and_year(text)
            return day, order if order in ("DMY", "MDY") and not days else None
        usual = self.order and self._order_for(plan, self.order)
        if usual in days:
            return days[usual], OPEN
        message = "it may be " + " or ".join(f"{day} ({order})" for order, day in days.items())
        raise ParseError("ambiguous", text, message, "set date_order", tuple(days))

    def _day(
        self, text: str, plan: DatePlan, parts: Parts, now: date | None, zone: tzinfo | None
    ) -> date | None:
        year, month, day = parts[0], _number(text, parts[1]), _number(text, parts[2])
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
        number = _number(text, year)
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
            if calendar == "persian" and number in calendars.ISLAMIC_YEARS and _names_day(plan):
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

    def _shifted(self, text: str, plan: DatePlan, now: datetime) -> _Local:
        """The moment that a relative date or a lone weekday means, seen from `now`."""
        if not plan.shifts:
            return _Local(self._nearest_weekday(text, plan, now.date()), None, now.tzinfo)
        counts = {unit: way * _number(text, count) for count, way, unit in plan.shifts}
        months, days, seconds = (
            sum(count * sizes.get(unit, 0) for unit, count in counts.items())
            for sizes in (MONTHS, DAYS, SECONDS)
        )
        year, month = divmod(now.year * 12 + now.month - 1 + months, 12)
        day = date(year, month + 1, min(now.day, monthrange(year, month + 1)[1]))
        # The time of day is the fetch's, not the site's, so daylight saving refuses nothing.
        then = datetime.combine(day + timedelta(days), now.timetz())
        then = (then.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(now.tzinfo)
        if plan.weekday not in (None, then.weekday()):
            raise ParseError("wrong_weekday", text, "the date falls on another weekday")
        return _Local(then.date(), then.time(), timezone(then.utcoffset() or timedelta()))

    def _nearest_weekday(self, text: str, plan: DatePlan, today: date) -> date:
        step = -1 if self.settings.tense == "past" or plan.skips_today else 1
        days = step * ((plan.weekday or 0) - today.weekday()) % 7
        if days == 0 and not plan.skips_today:
            raise ParseError("ambiguous_date", text, "it may be today or a week away")
        return today + timedelta(step * (days or 7))


class DateReader(TimeReader):
    """Reads a calendar day, written out or relative to the fetch time."""

    def read(self, text: str, now: date | None = None) -> Moment[date]:
        """The day as the site names it, whatever its zone."""
        text, plan = self._planned(text)
        local = self._local(text, plan, now)
        return Moment(local.day, plan.bound, local.vote)


class DatetimeReader(TimeReader):
    """Reads an instant, written out or relative to the fetch time."""

    def _needs_time(self, text: str, plan: DatePlan) -> bool:
        return super()._needs_time(text, plan) or bool(plan.shifts and not plan.clock)

    def read(self, text: str, now: date | None = None) -> Moment[datetime]:
        """The instant in UTC. `now` is when the text was fetched."""
        text, plan = self._planned(text)
        day, clock, zone, vote = self._local(text, plan, now)
        if zone is None and clock is not None and self.settings.in_file:
            raise ParseError("no_timezone", text, "the time has no known zone", "set timezone")
        local = datetime.combine(day, clock or time(), zone or UTC)
        if (
            clock is not None
            and local.utcoffset() != local.replace(fold=1 - local.fold).utcoffset()
        ):
            message = f"daylight saving skips or repeats this time in {zone}"
            raise ParseError("daylight_saving", text, message)
        try:
            return Moment(local.astimezone(UTC), plan.bound, vote)
        except OverflowError:
            raise ParseError("invalid_date", text, "the year is out of range") from None


def _is_day(now: date | None) -> bool:
    return now is not None and not isinstance(now, datetime)


def _names_day(plan: DatePlan) -> bool:
    return any(isinstance(parts[2], slice) for parts in plan.candidates.values())


def _month_and_year(text: str) -> ParseError:
    hint = "set precision: month, or date_order"
    return ParseError("ambiguous_date", text, "it may be a month and a year", hint, ("month",))


def _number(text: str, slot: Slot) -> int:
    return slot if isinstance(slot, int) else int(text[slot])


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone such as Europe/Amsterdam") from None


def parse_datetime(
    text: str,
    *,
    locale: str | None = None,
    date_order: DateOrder | None = None,
    timezone: str | None = None,
    now: datetime | None = None,
) -> datetime:
    """The instant, in UTC. `now` is when the text was fetched; the default is the clock."""
    return _exact(text, _datetime_reader(locale, date_order, timezone).read(text, now))


def parse_date(
    text: str,
    *,
    locale: str | None = None,
    date_order: DateOrder | None = None,
    timezone: str | None = None,
    now: datetime | None = None,
) -> date:
    """The day. `now` is when the text was fetched; the default is the clock."""
    return _exact(text, _date_reader(locale, date_order, timezone).read(text, now))


def _exact(text: str, moment: Moment[When]) -> When:
    if moment.bound:
        raise ParseError("bound", text, "it is a bound, not a date", "keep it with parts: [bound]")
    return moment.value


@lru_cache(maxsize=256)
def _date_reader(locale: str | None, order: DateOrder | None, zone: str | None) -> DateReader:
    return DateReader(checked(Settings(locale, date_order=order, timezone=zone)))


@lru_cache(maxsize=256)
def _datetime_reader(
    locale: str | None, order: DateOrder | None, zone: str | None
) -> DatetimeReader:
    return DatetimeReader(checked(Settings(locale, date_order=order, timezone=zone)))
