"""Numbers at the dataset's one scale. What does not fit is refused, never rounded."""

from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from deburr.errors import ParseError
from deburr.kinds import SCALE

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


def unpadded(value: Any) -> Any:
    """A value from a frame as a person would write it: 19.9, not 19.900000000000000000."""
    if isinstance(value, Decimal):
        return Decimal(int(value)) if value == int(value) else value.normalize(_WIDE)
    return [unpadded(item) for item in value] if isinstance(value, list) else value
