"""What the types that hold one amount share: number, integer, money and quantity.

A text is read by the plan for its shape where there is one: a factor for the integer that its
digits spell. `parse` applies a plan to one text, and `parse_bulk` to a column.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, TypeVar

from pydantic import Field

from deburr.errors import ParseError
from deburr.fields.base import Fix, Now, ParseContext, Parsed, Parser
from deburr.fields.parts import WithParts, refused_bound
from deburr.fields.survey import Decision, Quorum, Survey, decide_by_vote
from deburr.kinds import SCALE, Kind
from deburr.values.amount import AmountReader, ParsedAmount
from deburr.values.decimals import INTEGER_LIMIT, fitted, multiplies_exactly
from deburr.values.numeral import EXACT, is_finite_decimal, to_decimal, usual_decimal
from deburr.values.settings import OPEN, Settings
from deburr.values.shape import MASK, MASKED_BYTES, MAX_PLANS, NOT_DIGITS, Explanation
from deburr.values.zero_words import subjects_of

if TYPE_CHECKING:
    import polars as pl

    from deburr.fields.plans import Plan, PlanTable
    from deburr.series.rows import Columns

Decimals = Annotated[int, Field(ge=0, le=SCALE - 1)]

_QUORUM = Quorum(voters=3, agreement=0.95, share_of_waiting=0.2, agreement_of_others=0.5)
_JSON = "\x01"  # before the shape of a JSON number
_PLAIN_JSON = re.compile(r"-?9+(?:\.9+)?")
_MARKS = [".", ",", " ", "'", "’", "٫", "٬"]  # all that can stand between a plain number's digits
_MAX_JSON_DIGITS = 100
_EVIDENCE = "evidence of "  # before a question, among the cells of a plan


def json_number(text: str) -> Decimal:
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise ParseError("wrong_structure", text, f"{text} is no number") from None
    if abs(number.adjusted()) > _MAX_JSON_DIGITS or len(text) > _MAX_JSON_DIGITS:
        raise ParseError("too_large", text, "the number is out of range")
    return number


def as_cells(parsed: Parsed) -> "Plan":
    """A value and its evidence as one row of a table of plans."""
    return {**parsed.values, **{_EVIDENCE + name: vote for name, vote in parsed.evidence.items()}}


def from_cells(cells: "Columns") -> Parsed:
    """The values and the evidence among the columns of a table of plans."""
    evidence = {name.removeprefix(_EVIDENCE): cells[name] for name in cells if _EVIDENCE in name}
    return Parsed(cells, evidence)


class AmountType(WithParts):
    kind = "decimal"
    site_settings: ClassVar[tuple[str, ...]] = ("locale", "decimal")
    questions: ClassVar[tuple[str, ...]] = ("decimal",)
    possible_parts: ClassVar[dict[str, Kind]] = {"max": "decimal", "bound": "text"}

    def narrowed(self, context: ParseContext) -> ParseContext:
        narrowed = super().narrowed(context)
        surveyed = dict(context.conventions).get("decimal")
        subjects = subjects_of(context.key, context.settings.locale) if context.key else ()
        settings = narrowed.settings._replace(surveyed_decimal=surveyed, subjects=subjects)
        return narrowed._replace(settings=settings)

    def decide(self, survey: Survey, settings: Settings) -> Decision:
        return decide_by_vote("decimal", survey, settings.decimal, usual_decimal(settings), _QUORUM)


class RoundedAmountType(AmountType):
    round: Decimals | None = None

    @property
    def decimals(self) -> int | None:
        return self.round

    def narrowed(self, context: ParseContext) -> ParseContext:
        narrowed = super().narrowed(context)
        is_whole = self.round == 0 and not context.is_final
        return narrowed._replace(settings=narrowed.settings._replace(whole=is_whole))


class _ShapePlan(NamedTuple):
    factor: Decimal
    no_leading_zero: bool  # the plan does not hold where the first digit is 0
    parsed: Parsed  # all but its value holds for every text of the shape


Type = TypeVar("Type", bound=AmountType)


class AmountParser(Parser[Type]):
    reader_class: ClassVar[type[AmountReader[Any]]]
    converts: ClassVar[bool] = False  # its numbers are computed, so they may have endless decimals

    def __init__(self, type: Type, context: ParseContext) -> None:
        super().__init__(type, context)
        self.reader = self.reader_class(self.settings)
        self._plan = lru_cache(MAX_PLANS)(self._plan_of)

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        raw = text.encode("utf-8", "replace")
        if plan := self._plan(raw.translate(MASKED_BYTES), is_json):
            digits = raw.translate(None, NOT_DIGITS)
            if not (plan.no_leading_zero and digits.startswith(b"0")):
                value = EXACT.multiply(int(digits), plan.factor)
                return Parsed({**plan.parsed.values, "value": value}, plan.parsed.evidence)
        return self.parse_unplanned(text, is_json)

    def parse_unplanned(self, text: str, is_json: bool) -> Parsed:
        reader = self.reader
        amount = reader.read_number(json_number(text)) if is_json else reader.parse(text)
        return self.accepted(text, amount)

    def accepted(self, text: str, amount: ParsedAmount[Any]) -> Parsed:
        """The amount as columns. Refuses what it says and the field neither keeps nor expects."""
        value, kept = amount.value, self.type.parts
        if value.max is not None and "max" not in kept:
            raise ParseError("range", text, "it is a range", "keep its top with parts: [max]")
        if value.bound in ("up_to", "at_least") and "bound" not in kept:
            raise refused_bound(text)
        values = value._asdict() | {"value": self._fitted(amount.exact, value[0], text)}
        if amount.exact_max is not None:
            values["max"] = self._fitted(amount.exact_max, value.max, text)
        return Parsed(values, {"decimal": amount.vote})

    def _fitted(self, exact: Fraction, written: Decimal, text: str) -> Decimal:
        decimals = self.type.decimals
        if decimals == 0 and abs(exact) >= INTEGER_LIMIT:
            raise ParseError("too_large", text, "too large for an integer", "use type: identifier")
        is_too_long = 10**SCALE % exact.denominator != 0
        if is_too_long and decimals is None and is_finite_decimal(exact) and not self.converts:
            raise ParseError(
                "too_precise", text, f"over {SCALE} decimals", "set round on the field"
            )
        number = written if not is_too_long and written == exact else exact
        return fitted(number, text, will_round=decimals is not None)

    def _plan_of(self, masked: bytes, is_json: bool) -> _ShapePlan | None:
        shape = masked.decode()
        digits, no_leading_zero = shape.count(MASK), False
        try:
            if is_json and _PLAIN_JSON.fullmatch(shape):
                amount = self.reader.read_number(json_number(shape))
            elif not is_json and (plan := self.reader.plan(shape)):
                amount = ParsedAmount(plan.sample, plan.factor * int(MASK * digits), vote=plan.vote)
                no_leading_zero = plan.no_leading_zero
            else:
                return None
            parsed = self.accepted(shape, amount)
        except ParseError:
            return None
        factor = amount.exact / int(MASK * digits)
        if not multiplies_exactly(factor, digits):
            return None
        shown = min(-int(amount.value[0].as_tuple().exponent), SCALE)
        return _ShapePlan(to_decimal(factor, shown), no_leading_zero, parsed)

    @cached_property
    def _schema(self) -> dict[str, Any]:
        from deburr.dataset import DTYPES

        kinds = self.type.parsed_columns
        schema: dict[str, Any] = {name: DTYPES[kind] for name, kind in kinds.items()}
        return schema | {_EVIDENCE + question: DTYPES["text"] for question in self.type.questions}

    @cached_property
    def _plans(self) -> "PlanTable":
        import polars as pl

        from deburr.fields.plans import PlanTable

        digits_at = {"start": pl.Int32, "length": pl.UInt32, "no_leading_zero": pl.Boolean}
        return PlanTable(self._cells, self._schema | digits_at)

    def _cells(self, tagged: str) -> "Plan":
        """A shape's plan as a row of the table, with the factor in the place of the value."""
        shape = tagged.removeprefix(_JSON)
        if (plan := self._plan(shape.encode(), shape != tagged)) is None:
            return {}
        start = shape.index(MASK)
        return {
            **as_cells(plan.parsed),
            "value": plan.factor,
            "start": start,
            "length": shape.rindex(MASK) + 1 - start,
            "no_leading_zero": plan.no_leading_zero,
        }

    def parse_bulk(
        self, texts: "pl.Series", is_json: "pl.Series | None", now: Now
    ) -> Parsed | None:
        import polars as pl

        from deburr.fields.plans import shapes_of
        from deburr.series.rows import nulled

        shapes = shapes_of(texts)
        tagged = shapes if is_json is None else (_JSON + shapes).zip_with(is_json, shapes)
        if (plans := self._plans.join(tagged)) is None:
            return None
        written = texts.str.slice(pl.lit(plans["start"]), pl.lit(plans["length"]))
        digits = written.str.replace_many(_MARKS, [""] * len(_MARKS)).cast(pl.Int64, strict=False)
        is_unplanned = plans["no_leading_zero"] & written.str.starts_with("0")
        digits = nulled(digits, is_unplanned.fill_null(False)).cast(pl.Decimal(38, 0))
        return from_cells(plans | {"value": plans["value"] * digits})

    def constant(self, text: str) -> Any:
        is_number = text.lstrip("-").replace(".", "", 1).isdecimal()
        return self.parse(text, is_number, None).values.get("value")

    def evidence_of(self, error: ParseError) -> Mapping[str, str]:
        return {"decimal": OPEN} if error.code == "ambiguous" else {}

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        if error.code == "ambiguous":
            yield Fix("1,234 has decimals, and 1.234 is a thousand", ("decimal",), ",", "map")
            yield Fix("1.234 has decimals, and 1,234 is a thousand", ("decimal",), ".", "map")
        yield from self.type.keeping_fixes(error)
        yield from super().fixes(error)

    def explain(self, text: str) -> list[Explanation]:
        return self.reader.explain(text)
