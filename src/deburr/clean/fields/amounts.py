"""The types that hold one number, and their thin evaluator for a whole column."""

import re
from datetime import date
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import polars as pl

from deburr.clean.decimals import INTEGER_LIMIT, exact_factor, fitted
from deburr.clean.distinct import nulled
from deburr.clean.fields.base import FieldType, Now, Row
from deburr.clean.fields.plans import Plan, PlanTable, shapes_of
from deburr.config.fields import FieldSpec
from deburr.config.parsing import RegionalUnit
from deburr.config.vocabulary import Vocabulary
from deburr.dataset import Kind
from deburr.errors import ParseError
from deburr.values.amount import AmountReader, ParsedAmount
from deburr.values.number import IntegerReader, NumberReader
from deburr.values.quantity import QuantityReader
from deburr.values.settings import Settings
from deburr.values.shape import MASK, Explanation
from deburr.values.units import units_for

_JSON = "\x01"  # before the shape of a JSON number
_PLAIN_JSON = re.compile(r"-?9+(?:\.9+)?")
_MARKS = [".", ",", " ", "'", "’", "٫", "٬"]


def json_number(text: str) -> Decimal:
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise ParseError("wrong_structure", text, f"{text} is no number") from None
    if abs(number.adjusted()) > 100 or len(text) > 100:
        raise ParseError("too_large", text, "the number is out of range")
    return number


class AmountType(FieldType):
    kind: ClassVar[Kind] = "decimal"
    options = frozenset({"round", "parts"})
    parts: ClassVar[dict[str, Kind]] = {"max": "decimal", "bound": "text"}
    convention = "decimal"
    reader_type: ClassVar[type[AmountReader[Any]]]

    def __init__(self, spec: FieldSpec, settings: Settings, vocabulary: Vocabulary | None) -> None:
        super().__init__(spec, settings, vocabulary)
        self.reader = self.reader_type(settings)

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        reader = self.reader
        reading = reader.read_number(json_number(text)) if is_json else reader.parse(text)
        return tuple(map(self.cells(text, reading).get, self.schema))

    def explain(self, text: str) -> list[Explanation]:
        return self.reader.explain(text)

    def cells(self, text: str, reading: ParsedAmount[Any]) -> dict[str, Any]:
        """Refuses what the value says and the field neither keeps nor expects."""
        value, kept = reading.value, self.spec.parts
        if value.max is not None and "max" not in kept:
            raise ParseError("range", text, "it is a range", "keep its top with parts: [max]")
        if value.bound in ("up_to", "at_least") and "bound" not in kept:
            raise ParseError("bound", text, "it is only a bound", "keep that with parts: [bound]")
        top = None if reading.exact_max is None else self._fitted(reading.exact_max, text)
        cells = {"value": self._fitted(reading.exact, text), "max": top, "vote": reading.vote}
        return value._asdict() | cells  # type: ignore[no-any-return]

    def _fitted(self, number: Fraction, text: str) -> Decimal:
        if (self.spec.round == 0 or self.spec.type == "integer") and abs(number) >= INTEGER_LIMIT:
            raise ParseError("too_large", text, "too large for an integer", "use type: identifier")
        is_written = self.spec.type != "quantity" and 10**150 % number.denominator == 0
        if is_written and self.spec.round is None and 10**18 % number.denominator:
            raise ParseError("too_precise", text, "over 18 decimals", "set round on the field")
        return fitted(number, text, will_round=self.spec.round is not None)

    @cached_property
    def _plans(self) -> PlanTable:
        return PlanTable(
            self._plan, self.schema | {"start": pl.Int32, "length": pl.UInt32, "guard": pl.Boolean}
        )

    def _plan(self, shape: str) -> Plan:
        """As the cells of a row, with the factor in the place of the value."""
        is_json, shape = shape.startswith(_JSON), shape.removeprefix(_JSON)
        digits, guard = shape.count(MASK), False
        try:
            if is_json and _PLAIN_JSON.fullmatch(shape):
                reading = self.reader.read_number(json_number(shape))
            elif not is_json and (plan := self.reader.plan(shape)):
                reading = ParsedAmount(
                    plan.sample, plan.factor * int(MASK * digits), vote=plan.vote
                )
                guard = plan.no_leading_zero
            else:
                return {}
            cells = self.cells(shape, reading)
        except ParseError:
            return {}
        start, factor = shape.index(MASK), exact_factor(reading.exact / int(MASK * digits), digits)
        where = {"start": start, "length": shape.rindex(MASK) + 1 - start, "guard": guard}
        return {} if factor is None else cells | where | {"value": factor}

    def shortcut(
        self, texts: pl.Series, is_json: pl.Series | None, now: Now
    ) -> pl.DataFrame | None:
        shapes = shapes_of(texts)
        joined = self._plans.join(
            shapes if is_json is None else (_JSON + shapes).zip_with(is_json, shapes)
        )
        if joined is None:
            return None
        plans = joined[0][joined[1]]
        written = texts.str.slice(pl.lit(plans["start"]), pl.lit(plans["length"]))
        digits = written.str.replace_many(_MARKS, [""] * len(_MARKS)).cast(pl.Int64, strict=False)
        digits = nulled(digits, (plans["guard"] & written.str.starts_with("0")).fill_null(False))
        value = plans["value"] * digits.cast(pl.Decimal(38, 0))
        return plans.drop("start", "length", "guard").replace_column(0, value)


class NumberType(AmountType):
    reader_type = NumberReader


class IntegerType(AmountType):
    options = frozenset({"parts"})
    reader_type = IntegerReader


class QuantityType(AmountType):
    options = AmountType.options | {"unit", "assume_unit", "find"}
    parts: ClassVar[dict[str, Kind]] = AmountType.parts | {"count": "integer", "unit": "text"}
    reader_type = QuantityReader

    @classmethod
    def beside(cls, spec: FieldSpec) -> dict[str, Kind]:
        # Without a unit of the field's own, a number means nothing alone.
        return super().beside(spec) | ({} if spec.unit else {"unit": "text"})

    @classmethod
    def for_key(cls, key: str | None, spec: FieldSpec, settings: Settings) -> Settings:
        units = units_for(settings)
        if key is None:
            return settings._replace(assume_unit=settings.assume_unit or spec.unit, find=False)
        named = units.in_key(key, widely=spec.unit is not None)
        if spec.unit is None:
            sized = [unit for unit in named if not unit.dimension.startswith("count")]
            return settings._replace(assume_unit=sized[0].name) if len(sized) == 1 else settings
        top, _, below = units.named(spec.unit).dimension.partition("/")
        own = next((u.name for u in named if u.dimension in (top, f"{top}/{below}")), None)
        assumed = own or settings.assume_unit
        if below != "calendar":
            is_usable = own and units.named(own).dimension == units.named(spec.unit).dimension
            return settings._replace(assume_unit=own) if is_usable else settings
        usual = spec.assume_unit.unit if isinstance(spec.assume_unit, RegionalUnit) else None
        rates = (unit.name for unit in named if unit.dimension.endswith("/calendar"))
        rate = next(
            filter(lambda name: "/" in (name or ""), [*rates, settings.assume_unit, usual]), None
        )
        if rate is None:
            return settings
        period = rate.partition("/")[2]
        return settings._replace(
            assume_unit=assumed and assumed.partition("/")[0], assume_per=period
        )

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        try:
            return super().read(text, is_json, now)
        except ParseError as error:
            if error.code == "no_quantity" and self.settings.find:
                return ()
            raise
