"""The type `quantity`: a size, weight, duration or other number with a unit."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from deburr.config.base import OneOrMore, Section, Upper
from deburr.errors import ParseError
from deburr.fields.amount import AmountParser, RoundedAmountType, as_cells, from_cells
from deburr.fields.base import NOTHING, NUMBERS, Fix, LinkRole, Now, ParseContext, Parsed
from deburr.fields.objects import ValueObject
from deburr.kinds import Kind
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import key_names
from deburr.values import quantity
from deburr.values.amount import MAX_LENGTH
from deburr.values.number import NumberReader
from deburr.values.quantity import QuantityReader
from deburr.values.settings import Settings
from deburr.values.units import units_for

if TYPE_CHECKING:
    import polars as pl

    from deburr.fields.plans import Plan, PlanTable
    from deburr.fields.recognition import Guess, Member, SampledColumn

# For `init`.
_MAX_LABELS = 2  # words beside a quantity; more is prose
_MIN_SAME_DIMENSION = 0.95  # the share of the values, for the field to get one unit
_SHORTEST_KEY = 3  # characters; a shorter key is no unit's name
_YEAR = r"(19|20)\d\d$"

_SIZES = ("mass", "volume", "length", "area", "count", "data", "energy", "power", "charge")
_MAX_TITLES = 100_000  # shortened ones, that a parser remembers
_RIVAL_UNITS = {"km": "mile"}  # what a site may mean by a bare number, beside the field's own unit


class RegionalUnit(Section):
    """A unit to assume only for sources whose region is known and not among these."""

    unit: str
    except_regions: OneOrMore[Upper[str]]


class Quantity(RoundedAmountType):
    python_types = (quantity.Quantity,)
    map_options = ("assume_unit", "find")
    possible_parts: ClassVar[dict[str, Kind]] = {
        "max": "decimal",
        "bound": "text",
        "count": "integer",
        "unit": "text",
    }
    identifies = True
    is_measured = True
    sharing_codes = ("wrong_dimension",)
    recognition_order = 80
    bare_family = NUMBERS
    breadth = 3

    unit: str | None = None
    assume_unit: str | RegionalUnit | None = None
    find: bool = False

    @property
    def scale(self) -> str:
        return self.unit or ""

    def link_role(self, name: str) -> LinkRole | None:
        """A size is in one unit and belongs to the item, unlike a term or a yearly allowance."""
        try:
            dimension = units_for(Settings()).named(self.unit or "").dimension
        except ValueError:  # no unit, or one of the user's own
            return None
        return "size" if dimension in _SIZES else None

    def parser(self, context: ParseContext) -> "QuantityParser":
        return QuantityParser(self, context)

    def narrowed(self, context: ParseContext) -> ParseContext:
        narrowed = super().narrowed(context)
        settings = narrowed.settings._replace(unit=self.unit)
        assumed = None if context.is_final else self._assumed_unit(settings.locale)
        if context.key is None:
            return narrowed._replace(settings=settings._replace(assume_unit=assumed or self.unit))
        settings = settings._replace(assume_unit=assumed, find=self.find)
        return narrowed._replace(settings=self._with_unit_of(context.key, settings))

    def _assumed_unit(self, locale: str | None) -> str | None:
        if not isinstance(assumed := self.assume_unit, RegionalUnit):
            return assumed
        region = resolve_locale(locale).region if locale else None
        return assumed.unit if region and region not in assumed.except_regions else None

    def _with_unit_of(self, key: str, settings: Settings) -> Settings:
        """Let a bare number take the unit that its key names, as `miles_per_annum` does."""
        units = units_for(settings)
        named = units.in_key(key, widely=self.unit is not None)
        if self.unit is None:
            sized = [unit for unit in named if not unit.dimension.startswith("count")]
            return settings._replace(assume_unit=sized[0].name) if len(sized) == 1 else settings
        dimension = units.named(self.unit).dimension
        top, _, below = dimension.partition("/")
        fitting = [unit for unit in named if unit.dimension in (top, dimension)]
        if len({unit.name for unit in fitting if unit.dimension == fitting[0].dimension}) > 1:
            return settings  # `sqft_m2` does not say which it is
        own = next(iter(fitting), None)
        if below != "calendar":
            return (
                settings._replace(assume_unit=own.name)
                if own and own.dimension == dimension
                else settings
            )
        # In a rate such as km/year, the period may come from elsewhere than the unit above it.
        usual = self.assume_unit.unit if isinstance(self.assume_unit, RegionalUnit) else None
        rates = (unit.name for unit in named if unit.dimension.endswith("/calendar"))
        rate = next((n for n in (*rates, settings.assume_unit, usual) if n and "/" in n), None)
        if rate is None:
            return settings
        assumed = own.name if own else settings.assume_unit
        return settings._replace(
            assume_unit=assumed and assumed.partition("/")[0], assume_per=rate.partition("/")[2]
        )

    @classmethod
    def options_for(cls, annotation: Any) -> dict[str, Any] | None:
        return cls.keeping_all() if annotation is quantity.Quantity else None

    @property
    def extra_columns(self) -> dict[str, Kind]:
        # Without a unit of the field's own, a number means nothing alone.
        return super().extra_columns | ({} if self.unit else {"unit": "text"})

    @property
    def has_format(self) -> bool:
        return not self.find

    @property
    def comparable_within(self) -> tuple[str, ...]:
        return () if self.unit else ("unit",)

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Numbers with a unit, in the values or else in the key."""
        from deburr.fields.recognition import Guess, hints, parts_option

        reader, units = QuantityReader(settings), units_for(settings)
        found = column.parsed(lambda text: _size_and_unit(reader, text))
        if not found:
            guess = _guess_by_key(column, settings)
            if not guess or (
                guess.spec["unit"] in hints("rare_key_units") and "(" not in column.key
            ):
                return None
            guess.spec |= parts_option(column.parsed(NumberReader(settings).read) or ())
            return guess
        sizes, written = zip(*found, strict=True)
        dimension, count = Counter(units.named(one).dimension for one in written).most_common(1)[0]
        if dimension == "count" and count == len(sizes) and not any(size.count for size in sizes):
            return None
        if count < _MIN_SAME_DIMENSION * len(sizes):
            return Guess(parts_option(sizes), {}, dimension)
        unit = Counter(written).most_common(1)[0][0]
        entry = column.decimal_setting(is_whole=unit.partition("/")[0] in hints("whole_units"))
        return Guess({"unit": unit, **parts_option(sizes)}, entry, dimension)

    @classmethod
    def can_line_up(cls, one: "Guess", other: "Guess") -> bool:
        return one.dimension == other.dimension or not ("unit" in one.spec and "unit" in other.spec)

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        return one.guess.dimension == other.guess.dimension

    @classmethod
    def merged_options(cls, specs: list[dict[str, Any]]) -> dict[str, Any]:
        options = super().merged_options(specs)
        if any("unit" not in own for own in specs if own["type"] == "quantity"):
            options.pop("unit", None)
        return options


class QuantityParser(AmountParser[Quantity]):
    reader_class = QuantityReader
    converts = True

    def parse_unplanned(self, text: str, is_json: bool) -> Parsed:
        try:
            return super().parse_unplanned(text, is_json)
        except ParseError as error:
            if error.code == "no_quantity" and self.settings.find:
                return NOTHING
            raise

    def parse_bulk(
        self, texts: "pl.Series", is_json: "pl.Series | None", now: Now
    ) -> Parsed | None:
        """With `find`, read each shortened title once. A refusal is left to the whole title."""
        from deburr.fields.titles import shortened
        from deburr.series.rows import nulled
        from deburr.values.title_words import title_words

        if not self.settings.find:
            return super().parse_bulk(texts, is_json, now)
        is_left = texts.is_null() | (texts.str.len_chars() > MAX_LENGTH)
        is_left = is_left if is_json is None else is_left | is_json.fill_null(False)
        titles = shortened(nulled(texts, is_left).fill_null(""), title_words(self.reader.units))
        cells = self._findings.join(titles)
        return None if cells is None else from_cells(cells)

    @cached_property
    def _findings(self) -> "PlanTable":
        from deburr.dataset import DTYPES
        from deburr.fields.plans import PlanTable

        return PlanTable(self._finding, self._schema | {"is_read": DTYPES["boolean"]}, _MAX_TITLES)

    def _finding(self, title: str) -> "Plan":
        try:
            amount = self.reader.parse_unless_priced(title) if title else None
            return as_cells(self.accepted(title, amount)) | {"is_read": True} if amount else {}
        except ParseError as error:
            return {"is_read": True} if error.code == "no_quantity" else {}

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        if error.code == "no_unit" and (unit := self.type.unit):
            top, per, period = unit.partition("/")
            rivals = [_RIVAL_UNITS[top] + per + period] if top in _RIVAL_UNITS else []
            for name in (unit, *rivals):
                yield Fix(f"A bare number is in {name}", ("assume_unit",), name, "map")
        if error.code == "ambiguous_duration":
            yield Fix("1:30 is an hour and a half", ("assume_unit",), "hour", "map")
            yield Fix("1:30 is a minute and a half", ("assume_unit",), "minute", "map")
        yield from super().fixes(error)

    def whole_value(self, values: Mapping[str, Any], wanted: type) -> Any:
        if wanted is not quantity.Quantity:
            return values["value"]
        unit, dimension, *beside = (values.get(name) for name in quantity.Quantity._fields[1:])
        return quantity.Quantity(values["value"], unit or "", dimension or "", *beside)

    def text_of(self, members: ValueObject) -> str | None:
        is_known = members.has_only("amount", "low", "high", "unit", "unit_code")
        amount = members.amount() if is_known else None
        return amount and f"{amount} {members.unit() or ''}".strip()

    def names_unit(self, text: str) -> bool:
        return bool(units_for(self.settings).in_key(f"({text})"))

    @property
    def may_find_nothing(self) -> bool:
        return self.settings.find


def _size_and_unit(reader: QuantityReader, text: str) -> tuple[quantity.Quantity, str]:
    labels = [one for one in reader.explain(text) if one.role == "label" and one.text[0].isalpha()]
    if len(labels) > _MAX_LABELS:
        raise ParseError("prose", text, "")
    parsed = reader.parse(text)
    return parsed.value, parsed.written_unit or "piece"


def _guess_by_key(column: "SampledColumn", settings: Settings) -> "Guess | None":
    """A guess for bare numbers whose key names one unit, and no part of a date such as `year`."""
    from deburr.fields.recognition import MOST, Guess

    named = units_for(settings).in_key(column.key)
    sized = [unit for unit in named if not unit.dimension.startswith("count")]
    built, calendar = ("|".join(map(re.escape, key_names(role))) for role in ("built", "calendar"))
    if (
        len(sized) != 1
        or len(column.key) < _SHORTEST_KEY
        or re.fullmatch(f"(?i)({built})?.?({calendar})", column.key)
        or not column.parsed(NumberReader(settings).read)
        or column.matching(_YEAR) > MOST
    ):
        return None
    return Guess({"unit": sized[0].name}, column.decimal_setting(is_whole=True), sized[0].dimension)
