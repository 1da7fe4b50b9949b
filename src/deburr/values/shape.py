"""A shape is a text with its digits masked. Parsers decide once per shape, and return a plan."""

from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")

DIGITS = "0123456789"
MASK = "9"
MASKED_BYTES = bytes.maketrans(DIGITS.encode(), MASK.encode() * len(DIGITS))
NOT_DIGITS = bytes(byte for byte in range(256) if chr(byte) not in DIGITS)
MAX_PLANS = 20_000  # that one reader remembers


class Explanation(NamedTuple):
    """A part of a value, and how it was read."""

    text: str
    role: str  # a stable code for programs, such as "label", "number", "unit" or "weekday"
    wording: str  # for people; it may change, so no rule may depend on it


class PlainPlan(NamedTuple, Generic[Value]):
    """How to read every text of one shape that holds one plain number and no other digit.

    The number is `factor` times the integer that the text's digits spell. All else about the
    value is the same as in `sample`.
    """

    factor: Fraction
    decimals: int  # the decimals to show
    no_leading_zero: bool  # a guard: the plan does not hold where the first digit is 0
    vote: str | None
    sample: Value
