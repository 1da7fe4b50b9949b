"""Decimal arithmetic at the dataset's one scale. What does not fit is refused, never rounded."""

from decimal import Context, Decimal
from fractions import Fraction
from itertools import repeat
from operator import is_not
from typing import Any

import polars as pl

from deburr.dataset import DECIMAL, SCALE
from deburr.errors import ParseError
from deburr.series.rows import nulls

WHOLE_DIGITS = 38 - SCALE - 1  # one to spare, for rounding up and for sums
LIMIT = 10**WHOLE_DIGITS
INTEGER_LIMIT = 2**63 - 1
_UNIT = 10**SCALE
_WIDE = Context(prec=80)


def fitted(number: Decimal | Fraction, text: str, *, will_round: bool) -> Decimal:
    """A written number has to fit. A converted one (a Fraction) is rounded at the last place."""
    if not -LIMIT < number < LIMIT:
        raise ParseError("too_large", text, f"has more than {WHOLE_DIGITS} digits", _AS_TEXT)
    if isinstance(number, Decimal):
        cut = number.quantize(Decimal(1).scaleb(-SCALE), "ROUND_DOWN", _WIDE)
        if cut != number and not will_round:
            raise ParseError("too_precise", text, f"has more than {SCALE} decimals", _ROUND)
        return number if int(number.as_tuple().exponent) >= -SCALE else cut
    # Cutting off first and rounding later gives the same as rounding once.
    scaled = abs(number) * _UNIT + (0 if will_round else Fraction(1, 2))
    return Decimal(int(scaled) if number >= 0 else -int(scaled)).scaleb(-SCALE, _WIDE)


_AS_TEXT = "use type: identifier for a long id"
_ROUND = "set round on the field"


def multiplies_exactly(factor: Fraction, digits: int) -> bool:
    """Whether the factor's product with any integer of so many digits is exact, and fits."""
    fits: bool = 10**digits * max(abs(factor), 1) <= LIMIT // 10
    return fits and (factor * _UNIT).denominator == 1


def rounded(number: pl.Expr, places: int) -> pl.Expr:
    return number.round(places, mode="half_away_from_zero")


def literal(number: Decimal) -> pl.Expr:
    return pl.lit(f"{number:f}").cast(DECIMAL)


def series_of(values: list[Any], dtype: Any) -> pl.Series:
    """Decimals go through text, which is several times faster than handing them over."""
    if not any(map(is_not, values, repeat(None))):
        return nulls(dtype, len(values))
    if dtype is not DECIMAL:
        return pl.Series(values, dtype=dtype)
    texts = [None if value is None else f"{value:f}" for value in values]
    return pl.Series(texts, dtype=pl.String).cast(DECIMAL)


def as_integer(number: pl.Expr) -> pl.Expr:
    """Of a whole decimal; null where it does not fit 64 bits."""
    whole: pl.Expr = number.to_physical() // _UNIT
    return whole.cast(pl.Int64, strict=False)


def unpadded(value: Any) -> Any:
    """A value from a frame as a person would write it: 19.9, not 19.900000000000000000."""
    if isinstance(value, Decimal):
        return Decimal(int(value)) if value == int(value) else value.normalize(_WIDE)
    return [unpadded(item) for item in value] if isinstance(value, list) else value


def plain_values(values: pl.Series) -> list[Any]:
    return list(map(unpadded, values.to_list()))
