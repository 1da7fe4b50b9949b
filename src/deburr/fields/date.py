"""The type `date`: a day of the calendar. The type `datetime` builds on it."""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property
from typing import ClassVar, Literal

import polars as pl

from deburr.config.base import Lower
from deburr.dataset import Kind
from deburr.errors import ParseError
from deburr.fields.base import Fix, Now, ParseContext, Parsed, Parser
from deburr.fields.date_column import DateColumn
from deburr.fields.parts import WithParts, refused_bound
from deburr.fields.survey import Decision, Quorum, Survey, decide_by_vote
from deburr.locales.cldr_dates import date_order_of
from deburr.values.settings import OPEN, Settings
from deburr.values.shape import Explanation
from deburr.values.temporal import DateReader, DatetimeReader

# One impossible month is proof.
_QUORUM = Quorum(voters=1, agreement=1, share_of_waiting=0, agreement_of_others=1)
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
    possible_parts: ClassVar[dict[str, Kind]] = {"bound": "text"}
    uses_fetch_time = True
    reader_class: ClassVar[type[DateReader | DatetimeReader]] = DateReader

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


class DateParser(Parser[Date]):
    @cached_property
    def _reader(self) -> DateReader | DatetimeReader:
        return self.type.reader_class(self.settings)

    @cached_property
    def _column(self) -> DateColumn:
        return DateColumn(self._reader)

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        value, bound, vote = self._reader.read(text, now)
        if bound and "bound" not in self.type.parts:
            raise refused_bound(text)
        return Parsed({"value": value, "bound": bound}, {"date_order": vote})

    def parse_column(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed | None:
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
        return self._reader.explain(text)
