"""Sizes, weights, durations and rates, converted by exact factors."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from deburr.errors import ParseError
from deburr.locales.site_words import notation
from deburr.values.amount import AmountReader, ParsedAmount, plain_numeral, vote_of
from deburr.values.durations import TIMES, Terms, clock_terms, iso_terms
from deburr.values.lease import has_price
from deburr.values.lexicon import Tokens
from deburr.values.measures import CONTENTS, Measure, has_loose_count, measures_in
from deburr.values.mentions import EXTRACT, Mention, no_candidate, several
from deburr.values.number import check_unmarked
from deburr.values.numeral import Numeral, as_whole, by_convention, to_decimal
from deburr.values.qualifiers import bound_of
from deburr.values.ranges import check_order
from deburr.values.settings import DecimalMark, Settings, checked
from deburr.values.units import Unit
from deburr.values.zero_words import says_zero

_RAISED_UNITS = "|".join(notation("units")["raised_decimal_mark"])
_RAISED_MARK = re.compile(rf"(?i)(?<=[0-9])['’](?=[0-9]{{1,2}} ?(?:{_RAISED_UNITS})\b)")  # 1'5 l
_AFTER_BARE = {"per", "period", "label", "or_more", "or_less", "about", "up_to", "total", "each"}
_SPOONS = ("tbsp", "tsp")  # rough, so that a size beside them wins: 2 tbsp (37 g)
_SAME_SIZE = Fraction(4, 100)  # how far the same size may differ once rounded in another unit


class Quantity(NamedTuple):
    """A size, weight, duration or rate, in one unit."""

    value: Decimal
    unit: str
    dimension: str
    max: Decimal | None = None  # the top of a range
    count: int | None = None  # type: ignore[assignment]  # in a multipack; `value` is the total
    bound: str | None = None  # "from", "up_to" or "about"


class _Size(NamedTuple):
    measure: Measure
    unit: Unit
    low: Fraction  # in the dimension's base
    high: Fraction | None
    numerals: list[Numeral]


class QuantityReader(AmountReader[Quantity]):
    """Reads the one quantity in a text, and converts it to the unit of the settings."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.target = self.units.named(settings.unit) if settings.unit else None
        self._period = self.units.named(settings.assume_per) if settings.assume_per else None
        self._assumed = self.units.named(settings.assume_unit) if settings.assume_unit else None
        if settings.find and self.target is None:
            raise ValueError("find needs a unit, to know what to look for")
        if self._assumed and not self._fits(self._completed(self._assumed)):
            raise ValueError(f"assume_unit {settings.assume_unit} cannot become {settings.unit}")

    def read_number(self, number: Decimal) -> ParsedAmount[Quantity]:
        """Take a number from the input as a quantity."""
        unit = self._unit_for_bare(str(number))
        target = self.target or self.units.base_of(unit)
        exact = Fraction(number) * unit.factor / target.factor
        return ParsedAmount(
            Quantity(to_decimal(exact), target.name, target.public_dimension), exact
        )

    def interpret(self, text: str, tokens: Tokens) -> ParsedAmount[Quantity]:
        """Find the one quantity among the tokens."""
        if self.target and not self.settings.find and says_zero(text, tokens, self.settings):
            zero = Quantity(Decimal(0), self.target.name, self.target.public_dimension)
            return ParsedAmount(zero, Fraction(0))
        if terms := self._duration_terms(text, tokens):
            return self._sum(text, tokens, terms)
        first, *others = self._candidates(text, tokens)
        sizes = [self._size(text, first)]
        sizes += (self._restated(text, measure, sizes[0]) for measure in others)
        size = next((one for one in sizes if one.unit == self.target), sizes[0])
        if not all(_agree(size, other) for other in sizes):
            raise several(text, "quantity")
        target = self.target or self.units.base_of(size.unit)
        exact = size.low / target.factor
        exact_max = None if size.high is None else size.high / target.factor
        check_order(text, exact, exact_max)
        measure = size.measure
        value = Quantity(
            to_decimal(exact),
            target.name,
            target.public_dimension,
            None if exact_max is None else to_decimal(exact_max),
            next((one.measure.count for one in sizes if one.measure.count), None),
            bound_of(tokens, measure.span, reach=2 if self.settings.find else 4),
        )
        # Whether 5G is a weight depends on its digits, so such a shape has no plan.
        is_plain = len(measure.parts) == 1 and not measure.count and not self.settings.find
        is_doubtful = tokens[measure.span.last].text == notation("not_grams")["symbol"]
        is_plain = is_plain and not (len(tokens) > 2 and is_doubtful)
        plain = plain_numeral(measure.parts[0], size.numerals[0]) if is_plain else None
        written = measure.unit.name if measure.unit and not measure.is_unit_assumed else None
        return ParsedAmount(value, exact, exact_max, vote_of(*size.numerals), plain, written)

    def _duration_terms(self, text: str, tokens: Tokens) -> Terms | None:
        if ":" in text and self.target and self.target.dimension == "duration":
            # A field in minutes suits both a flight of 1:30 and a song of 1:30.
            is_open = self.target.name == "minute"
            usual = self._assumed or (None if is_open else self.target)
            if terms := clock_terms(text, tokens, self.units, usual):
                return terms
        return iso_terms(text, self.units)

    def _sum(self, text: str, tokens: Tokens, terms: Terms) -> ParsedAmount[Quantity]:
        """The quantity for a duration in a notation of its own."""
        unit = terms[-1][1]
        target = self.target or self.units.base_of(unit)
        exact = sum(number * own.factor for number, own in terms) / target.factor
        if (exact and not self._fits(unit)) or target.dimension not in TIMES:
            message = f"{unit.name} cannot become {target.name}"
            code = "no_quantity" if self.settings.find else "wrong_dimension"
            raise ParseError(code, text, message, "check the field's unit")
        tokens.mark(0, len(tokens), "duration")
        value = Quantity(to_decimal(exact), target.name, target.public_dimension)
        return ParsedAmount(value, exact, written_unit=unit.name)

    def _candidates(self, text: str, tokens: Tokens) -> list[Measure]:
        """The measures that can be the value. Raises ParseError where there is none."""
        find = self.settings.find
        is_lone = sum("number" in token for token in tokens) == len(tokens) == 1
        everything = measures_in(text, tokens, self.units, self.target, self.settings)
        measures = [one for one in everything if not one.span.ruled_out and not one.span.is_money]
        measures = [one for one in measures if not one.span.is_aside] or measures
        marked = [one for one in measures if one.unit]
        fitting = [one for one in marked if one.unit and self._fits(self._completed(one.unit))]
        if self.target is None:
            fitting = [
                one for one in fitting if one.dimension not in ("count", "percent")
            ] or fitting
        if len(fitting) > 1:
            fitting = [
                one for one in fitting if one.unit and one.unit.name not in _SPOONS
            ] or fitting
        bare = [one for one in measures if not one.unit]
        if fitting:
            for one in fitting:
                if one.is_box:
                    raise several(text, "length")
            if not find and _leaves_number(tokens, fitting, measures):
                raise several(text, "number")
            self._check_whole_size(text, tokens, fitting, measures)
            return fitting
        if find and not is_lone:
            raise ParseError("no_quantity", text, "it holds no quantity of this dimension")
        if marked and self.target:
            message = f"{marked[0].unit and marked[0].unit.name} cannot become {self.target.name}"
            raise ParseError("wrong_dimension", text, message, "check the field's unit")
        if len(bare) > 1:
            raise several(text, "number")
        if not bare:
            raise no_candidate(text, [one.span for one in everything], "no_quantity", "quantity")
        self._assume_unit(text, tokens, bare[0])
        return bare

    def _assume_unit(self, text: str, tokens: Tokens, bare: Measure) -> None:
        """Give a bare number the field's assumed unit, unless a word beside it speaks against."""
        word = tokens.at(bare.span.last + 1)
        if word.is_word and not _AFTER_BARE & {*word.meanings}:
            hint = f"say under units how much one {word.text!r} is"
            raise ParseError("unknown_unit", text, f"{word.text!r} is no known unit", hint)
        check_unmarked(text, tokens, bare.span, allow_noun=False)
        period, count, _ = self.units.per_at(tokens, bare.span.last + 1)
        unit = self._unit_for_bare(text)
        if period:  # "1.000 per month" keeps the assumed distance, but not the assumed period
            unit = self.units[unit.name.partition("/")[0]].per(period, count)
            if not self._fits(unit):
                raise ParseError("wrong_dimension", text, f"it is per {period.name}", EXTRACT)
        elif self._period and any("total" in token for token in tokens):
            raise self._unclear_period(text)
        bare.parts[0].unit, bare.is_unit_assumed = unit, True

    def _check_whole_size(
        self, text: str, tokens: Tokens, fitting: list[Measure], measures: list[Measure]
    ) -> None:
        """Refuse `6 pack 330ml`, and `30.000 km in 3 jaar` where a year is assumed."""
        unit = fitting[0].unit
        if unit and self._completed(unit) is not unit:
            has_term = any(one.dimension == "calendar" for one in measures)
            if has_term or any("total" in token for token in tokens):
                raise self._unclear_period(text)
        is_counted = any(one.count for one in fitting) or len(fitting) > 1
        if is_counted or fitting[0].dimension not in CONTENTS:
            return
        if has_loose_count(tokens, fitting[0], measures, find=self.settings.find):
            message = "it may be the size of one item or of the pack"
            raise ParseError("several_values", text, message, EXTRACT)

    def _unclear_period(self, text: str) -> ParseError:
        message = f"it may be a total, not per {self.settings.assume_per}"
        return ParseError("wrong_period", text, message, EXTRACT)

    def is_offer(self, tokens: Tokens) -> bool:
        """Whether the text has a price, whose term or mileage is sought."""
        return bool(self.target and "calendar" in self.target.dimension) and has_price(tokens)

    def respelled(self, text: str) -> str:
        """Rewrite unusual decimal marks."""
        return _RAISED_MARK.sub("٫", text)

    def _fits(self, unit: Unit) -> bool:
        return self.target is None or unit.dimension == self.target.dimension

    def _completed(self, unit: Unit) -> Unit:
        """The unit with the assumed period added, as for `10.000 km` in a field of km a year."""
        if self._period and self.target and "/" not in unit.dimension:
            rate = unit.per(self._period)
            return rate if rate.dimension == self.target.dimension else unit
        return unit

    def _unit_for_bare(self, text: str) -> Unit:
        if self._assumed is None:
            hint = f"set assume_unit, like assume_unit: {self.settings.unit or 'g'}"
            raise ParseError("no_unit", text, "the number has no unit", hint)
        return self._completed(self._assumed)

    def _size(self, text: str, measure: Measure) -> _Size:
        first = measure.parts[0]
        assert first.unit is not None
        unit = self._completed(first.unit)
        numerals, low = [], Fraction(0)
        for part in measure.parts:
            numeral, amount = self._amount(text, part, unit if part is first else part.unit or unit)
            numerals.append(numeral)
            low += amount * (1 if part is first else first.sign)
        high = None
        if first.high:
            high_unit = self._completed(first.high.unit or unit)
            numeral, high = self._amount(text, first.high, high_unit)
            numerals.append(numeral)
            high *= measure.count or 1
        return _Size(measure, unit, low * (measure.count or 1), high, numerals)

    def _restated(self, text: str, measure: Measure, first: _Size) -> _Size:
        """Read a size that repeats the first in another unit.

        In `883 kW (1.201 PK)` the first size settles the mark of the second.
        """
        mention = measure.parts[0]
        if (numeral := mention.numeral) and numeral.open_mark:
            for candidate in (numeral, numeral.with_decimals()):
                mention.numeral = candidate._replace(vote=None)
                if _agree(first, size := self._size(text, measure)):
                    return size
            mention.numeral = numeral
        return self._size(text, measure)

    def _amount(self, text: str, mention: Mention, unit: Unit) -> tuple[Numeral, Fraction]:
        is_own = self.target is not None and unit.factor == self.target.factor
        is_distance = unit.dimension in notation("units")["whole_dimensions"]
        is_whole = (self.settings.whole and (is_own or is_distance)) or unit.dimension == "count"
        resolve = as_whole if is_whole and mention.magnitude == 1 else by_convention
        numeral = resolve(mention.valid(text), text, self.settings)
        return numeral, mention.total(numeral) * unit.factor


def _leaves_number(tokens: Tokens, sizes: list[Measure], measures: list[Measure]) -> bool:
    """Whether a number beside the sizes is not explained by its word, as in `3 rooms, 85 m²`.

    What stands right beside a time is more likely a part of it, in a unit that is not known.
    """
    if len(tokens) == sizes[0].span.last - sizes[0].span.first + 1:
        return False
    size, others = sizes[0].span, [one for one in measures if one not in sizes]
    if any(not one.unit and not tokens.at(one.span.last + 1).is_unknown for one in others):
        return True
    if sizes[0].dimension not in TIMES:
        return False
    after = tokens[size.last + 1 : size.last + 4]
    if after and "and" in after[0] and "unit" in after[-1] and not after[-1].used_as:
        return True  # an hour and a quarter
    return any(
        one.span.first == size.last + 1 or one.span.last + (1 if one.unit else 2) == size.first
        for one in others
        if not (one.dimension and "/" in one.dimension)
    )


def _agree(one: _Size, other: _Size) -> bool:
    """Whether two sizes are the same, allowing for rounding between systems of units."""
    if one.unit.dimension != other.unit.dimension or (one.high is None) != (other.high is None):
        return False
    smaller, larger = sorted((one.unit.factor, other.unit.factor))
    if str(larger / smaller).rstrip("0") == "1":  # one system, so nothing was rounded
        return one.low == other.low
    return abs(one.low - other.low) <= max(_SAME_SIZE * abs(one.low), smaller / 2)


def parse_quantity(
    text: str,
    *,
    unit: str | None = None,
    locale: str | None = None,
    decimal: DecimalMark | None = None,
    find: bool = False,
) -> Quantity:
    """The one quantity in the text, in `unit` or in the base unit of its dimension.

    With `find`, the text may be a title that holds the quantity among other things.
    """
    return _reader(unit, locale, decimal, find).read(text)


@lru_cache(maxsize=256)
def _reader(
    unit: str | None, locale: str | None, decimal: DecimalMark | None, find: bool
) -> QuantityReader:
    return QuantityReader(checked(Settings(locale, decimal=decimal, unit=unit, find=find)))
