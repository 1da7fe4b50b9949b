"""Dates and times: a plan applied to the digits of one text."""

from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from deburr.errors import ParseError
from deburr.locales.cldr_dates import date_separators
from deburr.values.date_clock import (
    EPOCH,
    ZERO_DATE,
    clock_in,
    is_placeholder,
    micros_in,
    placeholder,
)
from deburr.values.date_day import (
    SET_FETCHED_AT,
    DayResolver,
    month_and_year,
    names_day,
    number_in,
    zone_named,
)
from deburr.values.date_plan import plan_date
from deburr.values.date_shape import DatePlan
from deburr.values.date_words import date_entries, own_entries
from deburr.values.lexicon import Lexicon
from deburr.values.mentions import EXTRACT
from deburr.values.numeral import with_ascii_digits
from deburr.values.settings import DateOrder, Settings, checked
from deburr.values.shape import MASKED_BYTES, MAX_PLANS, Explanation
from deburr.values.text import repair_text

When = TypeVar("When", date, datetime)

MAX_LENGTH = 300
SECONDS = {"second": 1, "minute": 60, "hour": 3600}
DAYS = {"day": 1, "week": 7}
MONTHS = {"month": 1, "year": 12}
_MAX_OFFSET_HOURS = 14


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


class TimeReader(DayResolver):
    """The base of the date and datetime readers. It remembers a plan for each shape."""

    def __init__(self, settings: Settings) -> None:
        """Raises ValueError for a setting that is not valid."""
        super().__init__(settings)
        self._lexicon = Lexicon(date_entries, settings.locale, own_entries(settings.words))
        self.plan = lru_cache(MAX_PLANS)(self._plan)

    def explain(self, text: str) -> list[Explanation]:
        """How each token of the text was read."""
        text, plan = self._planned(text)
        return [
            Explanation(text[where], role, wording) for where, role, wording in plan.explanations
        ]

    def lacks_year(self, text: str) -> bool:
        """Whether the text names a day and a month, but no year."""
        return any(parts[0] is None for parts in self._planned(text)[1].candidates.values())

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
        return month_and_year("") if plan.may_be_month and is_dotted else plan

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
                if is_placeholder(day, clock, zone) and names_day(plan):
                    raise placeholder(text)
                return _Local(day, clock, zone, vote)
            local = self._shifted(text, plan, self._now(text, now, zone))
            if _is_day(now) and self._needs_time(text, plan):
                message = "it depends on the time of the fetch, of which only the day is known"
                raise ParseError("no_fetch_time", text, message, SET_FETCHED_AT)
            return local if clock is None else _Local(local.day, clock, zone)
        except ParseError:
            raise
        except (ValueError, OverflowError) as error:
            raise ParseError("invalid_date", text, f"no such date or time: {error}") from None

    def _needs_time(self, text: str, plan: DatePlan) -> bool:
        """Whether a relative date depends on the fetch's time of day."""
        return any(unit in SECONDS and number_in(text, count) for count, _, unit in plan.shifts)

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
        return (
            zone_named(meaning) if isinstance(meaning, str) else timezone(timedelta(hours=meaning))
        )

    def _shifted(self, text: str, plan: DatePlan, now: datetime) -> _Local:
        """The moment that a relative date or a lone weekday means, seen from `now`."""
        if not plan.shifts:
            return _Local(self._nearest_weekday(text, plan, now.date()), None, now.tzinfo)
        counts = {unit: way * number_in(text, count) for count, way, unit in plan.shifts}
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
