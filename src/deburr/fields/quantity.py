"""The type `quantity`: a size, weight, duration or other number with a unit."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from deburr.config.base import OneOrMore, Section, Upper
from deburr.dataset import Kind
from deburr.errors import ParseError
from deburr.fields.amount import AmountParser, RoundedAmountType
from deburr.fields.base import NOTHING, Fix, ParseContext, Parsed
from deburr.locales.resolve import resolve_locale
from deburr.values import quantity
from deburr.values.quantity import QuantityReader
from deburr.values.settings import Settings
from deburr.values.units import units_for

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

    unit: str | None = None
    assume_unit: str | RegionalUnit | None = None
    find: bool = False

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
        own = next((unit for unit in named if unit.dimension in (top, dimension)), None)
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

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        if error.code == "no_unit" and (unit := self.type.unit):
            top, per, period = unit.partition("/")
            rivals = [_RIVAL_UNITS[top] + per + period] if top in _RIVAL_UNITS else []
            for name in (unit, *rivals):
                yield Fix(f"A bare number is in {name}", ("assume_unit",), name, "map")
        yield from super().fixes(error)

    def whole_value(self, values: Mapping[str, Any], wanted: type) -> Any:
        if wanted is not quantity.Quantity:
            return values["value"]
        unit, dimension, *beside = (values.get(name) for name in quantity.Quantity._fields[1:])
        return quantity.Quantity(values["value"], unit or "", dimension or "", *beside)

    def names_unit(self, text: str) -> bool:
        return bool(units_for(self.settings).in_key(f"({text})"))

    @property
    def may_find_nothing(self) -> bool:
        return self.settings.find
