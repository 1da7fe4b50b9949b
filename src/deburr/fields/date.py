"""The type `date`: a day of the calendar. The type `datetime` builds on it."""

from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from deburr.config.base import Lower
from deburr.errors import ParseError
from deburr.fields.base import NOTHING, TIMES, Fix, Now, ParseContext, Parsed, Parser
from deburr.fields.parts import WithParts, refused_bound
from deburr.fields.survey import Decision, Quorum, Survey, decide_by_vote
from deburr.kinds import Kind
from deburr.locales.cldr_dates import date_order_of
from deburr.values.date_range import read_range
from deburr.values.settings import OPEN, Settings
from deburr.values.shape import Explanation
from deburr.values.temporal import DateReader, DatetimeReader

if TYPE_CHECKING:
    import polars as pl

    from deburr.fields.date_column import DateColumn
    from deburr.fields.recognition import Guess, SampledColumn

# For `init`.
_ANY_TIME = datetime(2026, 1, 15, tzinfo=UTC)
_SHORTEST_BARE, _LONGEST = 8, 70  # characters: 20260115, and a date with a label
_MONTH_AND_YEAR_OR_DAY = r"\D*(?:0[1-9]|1[0-2])/\d\d$"

# One impossible month is proof.
_QUORUM = Quorum(voters=1, agreement=1, share_of_waiting=0, agreement_of_others=1)
# What a range gives when it is read as one date.
_RANGE_CODES = ("several_values", "no_day", "no_date", "unknown_word")
_FIXES = {
    "ambiguous": [
        Fix("The day comes first", ("date_order",), "DMY", "map"),
        Fix("The month comes first", ("date_order",), "MDY", "map"),
    ],
    "wrong_tense": [Fix("Such dates lie ahead", ("tense",), "future", "map")],
    "no_fetch_time": [Fix("The file's time is the fetch time", ("fetched_at",), "mtime", "source")],
    "no_timezone": [Fix("With your own value", ("timezone",), "Europe/Amsterdam", "source", True)],
    "ambiguous_zone": [Fix("With your own value", ("locale",), "en_US", "source", True)],
}


class Date(WithParts):
    kind: ClassVar[Kind] = "date"
    python_types: ClassVar[tuple[type, ...]] = (date,)
    map_options = ("precision", "tense")
    site_settings = ("locale", "date_order", "timezone")
    questions = ("date_order",)
    possible_parts: ClassVar[dict[str, Kind]] = {"max": "date", "bound": "text"}
    uses_fetch_time = True
    reader_class: ClassVar[type[DateReader | DatetimeReader]] = DateReader
    recognition_order = 40
    families = (TIMES,)

    precision: Lower[Literal["day", "month", "year"]] = "day"
    tense: Lower[Literal["past", "future"]] = "past"

    def parser(self, context: ParseContext) -> "DateParser":
        return DateParser(self, context)

    def narrowed(self, context: ParseContext) -> ParseContext:
        narrowed = super().narrowed(context)
        settings = narrowed.settings._replace(
            surveyed_date_order=dict(context.conventions).get("date_order"),
            timezone=narrowed.settings.timezone or ("UTC" if context.key is None else None),
            precision=self.precision,
            tense=self.tense,
        )
        return narrowed._replace(settings=settings)

    def decide(self, survey: Survey, settings: Settings) -> Decision:
        usual = date_order_of(settings.locale) if settings.locale else None
        return decide_by_vote("date_order", survey, settings.date_order, usual, _QUORUM)

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Dates and instants. A column with a time of day gets the type `datetime`."""
        from deburr.fields.recognition import HALF, Guess, parts_option

        if not _may_hold_dates(column, settings):
            return None
        if column.matching(r"\D*[1-9]/\d\d?$") > HALF and not column.is_named("time", "ahead"):
            return None  # floor 1/4, or a score
        tense: Any = "future" if column.is_named("ahead") else "past"
        for precision in ("day", "month"):
            reader = DateReader(settings._replace(precision=precision, tense=tense))
            found = column.parsed(partial(_bound_and_roles, reader), "ambiguous")
            if found is None:
                continue
            roles = {role for _, own in found for role in own}
            if found and roles <= {"weekday", "label"}:
                return None
            spec = {"type": "datetime" if roles & {"time", "unix_time"} else "date"}
            spec |= {"tense": tense} if tense == "future" else {}
            spec |= {"precision": precision} if precision != "day" else {}
            return Guess(spec | parts_option(bound=any(bound for bound, _ in found)))
        return None


class DateParser(Parser[Date]):
    @cached_property
    def _reader(self) -> DateReader | DatetimeReader:
        return self.type.reader_class(self.settings)

    @cached_property
    def _column(self) -> "DateColumn":
        from deburr.fields.date_column import DateColumn

        return DateColumn(self._reader)

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        try:
            value, bound, vote = self._reader.read(text, now)
        except ParseError as error:
            if error.code == "placeholder":
                return NOTHING
            if error.code in _RANGE_CODES and (parsed := self._parse_range(text, now)):
                return parsed
            raise
        if bound and "bound" not in self.type.parts:
            raise refused_bound(text)
        return Parsed({"value": value, "bound": bound}, {"date_order": vote})

    def _parse_range(self, text: str, now: date | None) -> Parsed | None:
        if (found := read_range(self._reader, text, now)) is None:
            return None
        if "max" not in self.type.parts:
            raise ParseError("range", text, "it is a range", "keep its end with parts: [max]")
        start, end, _ = found
        return Parsed(
            {"value": start.value, "max": end.value}, {"date_order": start.vote or end.vote}
        )

    def parse_bulk(
        self, texts: "pl.Series", is_json: "pl.Series | None", now: Now
    ) -> Parsed | None:
        if (frame := self._column.evaluate(texts, now)) is None:
            return None
        return Parsed({"value": frame["value"]}, {"date_order": frame["vote"]})

    def evidence_of(self, error: ParseError) -> Mapping[str, str]:
        return {"date_order": OPEN} if error.code == "ambiguous" else {}

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        if error.code == "no_day":
            yield from (Fix("Take the first day", ("precision",), one) for one in error.choices)
        yield from _FIXES.get(error.code, ())
        yield from self.type.keeping_fixes(error)
        yield from super().fixes(error)

    def explain(self, text: str) -> list[Explanation]:
        try:
            return self._reader.explain(text)
        except ParseError:
            if (found := read_range(self._reader, text, _ANY_TIME)) is None:
                raise
            return [one for end in found.texts for one in self._reader.explain(end)]


def _may_hold_dates(column: "SampledColumn", settings: Settings) -> bool:
    """False for plain numbers, for prose, and for 02/15 without a locale."""
    from deburr.fields.recognition import HALF

    is_bare = column.matching(r"[\d.]+$") > HALF and column.share(lambda t: t.count(".") < 2) > HALF
    if is_bare and not (column.is_named("time") and len(column.texts[0]) >= _SHORTEST_BARE):
        return False
    is_open = not settings.locale and column.matching(_MONTH_AND_YEAR_OR_DAY) == 1
    return not is_open and not column.is_prose(_LONGEST)


def _bound_and_roles(reader: DateReader, text: str) -> tuple[str | None, set[str]]:
    return reader.read(text, _ANY_TIME).bound, {one.role for one in reader.explain(text)}
