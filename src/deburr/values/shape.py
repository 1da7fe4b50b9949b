"""A shape is a text with its digits masked. Parsers decide once per shape, and return a plan."""

from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

Value = TypeVar("Value")

DIGITS = "0123456789"
MASK = "9"
_MASKED = str.maketrans(DIGITS, MASK * len(DIGITS))


def shape_of(text: str) -> str:
    return text.translate(_MASKED)


class Token(NamedTuple):
    """A piece of a value and how it was read, in words for a person."""

    text: str
    reading: str


class PlainPlan(NamedTuple, Generic[Value]):
    """How to read every text of one shape that holds one plain number.

    The number is `factor` times the integer that the digits of `text[start:stop]` spell, once
    marks and spaces are dropped. All else about the value is the same as in `sample`.
    """

    start: int
    stop: int
    factor: Fraction
    no_leading_zero: bool  # a guard: the plan does not hold where text[start] is "0"
    vote: str | None
    sample: Value
