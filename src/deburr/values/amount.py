"""What the readers of numbers, prices and quantities share: one decision per shape."""

import re
from abc import ABC, abstractmethod
from decimal import Decimal
from fractions import Fraction
from typing import Any, Generic, NamedTuple, TypeVar

from deburr.errors import ParseError
from deburr.values.lease import has_price
from deburr.values.lexicon import Tokens
from deburr.values.mentions import EXTRACT, Mention
from deburr.values.numeral import EXACT, Numeral, is_finite_decimal, to_decimal, with_ascii_digits
from deburr.values.settings import OPEN, Settings
from deburr.values.shape import MASK, MASKED_BYTES, MAX_PLANS, NOT_DIGITS, Explanation, PlainPlan
from deburr.values.text import repair_text
from deburr.values.units import units_for

Value = TypeVar("Value", bound=tuple[Any, ...])  # a named tuple that starts with its number

MAX_LENGTH = 1000
_ZERO = ord("0")
_PLAN_DIGITS = 18  # so many fit a 64-bit integer
_GROUP = re.compile("[^0-9][0-9]{3}(?![0-9])")  # a mark and exactly three digits


class ParsedAmount(NamedTuple, Generic[Value]):
    """A number, price or quantity, with its exact value and what it shows of its column."""

    value: Value
    exact: Fraction
    exact_max: Fraction | None = None
    vote: str | None = None
    plain: Numeral | None = None  # the one numeral that `exact` is a multiple of
    written_unit: str | None = None  # of a quantity; None where the text names no unit


class AmountReader(ABC, Generic[Value]):
    """The base of the number, money and quantity readers. It remembers a plan for each shape."""

    def __init__(self, settings: Settings) -> None:
        """Raises ValueError for a setting that is not valid."""
        self.settings = settings
        self.units = units_for(settings)
        self._shortcuts: dict[bytes, tuple[Decimal, bool, type[Value], tuple[Any, ...]] | None] = {}

    @abstractmethod
    def interpret(self, text: str, tokens: Tokens) -> ParsedAmount[Value]:
        """Find the value among the tokens of `text`, and mark how each was used."""

    @abstractmethod
    def read_number(self, number: Decimal) -> ParsedAmount[Value]:
        """Take a number that the input already gave as one, such as a JSON number."""

    def read(self, text: str) -> Value:
        """The text's value: `parse(text).value`, but fast for a shape met before."""
        raw = text.encode("utf-8", "replace")
        shape = raw.translate(MASKED_BYTES)
        try:
            shortcut = self._shortcuts[shape]
        except KeyError:
            shortcut = self._learn(shape)
        if shortcut:
            factor, no_leading_zero, kind, rest = shortcut
            digits = raw.translate(None, NOT_DIGITS)
            if not (no_leading_zero and digits[0] == _ZERO):
                return tuple.__new__(kind, (EXACT.multiply(int(digits), factor), *rest))
        return self.parse(text).value

    def parse(self, text: str) -> ParsedAmount[Value]:
        """Read the text by the full grammar. Raises ParseError where it holds no single value."""
        return self.interpret(text, self._cut(text))

    def explain(self, text: str) -> list[Explanation]:
        """How each token of the text was read."""
        tokens = self._cut(text)
        self.interpret(text, tokens)
        return [token.explanation() for token in tokens]

    def plan(self, shape: str) -> PlainPlan[Value] | None:
        """Work out how to read all texts of this shape; None where each must be parsed."""
        count = shape.count(MASK)
        if not 0 < count <= _PLAN_DIGITS or "&#" in shape:
            return None
        try:
            parsed = self.parse(shape)
        except ParseError:
            return None
        numeral = parsed.plain
        if numeral is None or not numeral.is_plain or numeral.written.count(MASK) != count:
            return None
        factor = parsed.exact / int(MASK * count)
        decimals = -int(parsed.value[0].as_tuple().exponent)
        is_guarded = bool(_GROUP.search(numeral.written))  # 0.415 and 0,123.4 are no thousands
        return PlainPlan(factor, decimals, is_guarded, parsed.vote, parsed.value)

    def _cut(self, text: str) -> Tokens:
        """Repair the text and cut it into tokens, refusing a word that changes the meaning."""
        if len(text) > MAX_LENGTH and len(text := text.strip()) > MAX_LENGTH:
            raise ParseError("too_long", text, f"longer than {MAX_LENGTH} characters", EXTRACT)
        respelled = self._prepared(text)
        if self.settings.find and not self.is_offer(
            tokens := self.units.cut(respelled, widely=False)
        ):
            return tokens
        tokens = self.units.cut(respelled)
        for token in tokens:
            if "changes_meaning" in token.meanings:
                message = f"{token.text!r} changes what the number means"
                raise ParseError("unknown_word", text, message, EXTRACT)
        return tokens

    def _prepared(self, text: str) -> str:
        return self.respelled(with_ascii_digits(repair_text(text)))

    def parse_unless_priced(self, text: str) -> ParsedAmount[Value] | None:
        """`parse` under `find`; None for a text with a price, in which any word may count."""
        tokens = self.units.cut(self._prepared(text), widely=False)
        return None if has_price(tokens) else self.interpret(text, tokens)

    def is_offer(self, tokens: Tokens) -> bool:
        """Whether `find` reads the text as a price: in any language, and heeding every word."""
        return has_price(tokens)

    def respelled(self, text: str) -> str:
        """Rewrite notation that only this kind of value uses. The digits keep their order."""
        return text

    def _learn(self, shape: bytes) -> tuple[Decimal, bool, type[Value], tuple[Any, ...]] | None:
        """Remember the plan for a shape, in the form that `read` applies."""
        if len(shape) > MAX_LENGTH or b"?" in shape:  # "?" may stand for a lone surrogate
            return None
        if len(self._shortcuts) >= MAX_PLANS:
            self._shortcuts.clear()
        plan, shortcut = self.plan(shape.decode()), None
        if plan and is_finite_decimal(plan.factor):
            factor = to_decimal(plan.factor, plan.decimals)
            shortcut = factor, plan.no_leading_zero, type(plan.sample), plan.sample[1:]
        self._shortcuts[shape] = shortcut
        return shortcut


def plain_numeral(mention: Mention, numeral: Numeral) -> Numeral | None:
    """The numeral, if it is all of the mention: no range and no separate cents."""
    return None if mention.high or mention.tail else numeral


def vote_of(*numerals: Numeral | None) -> str | None:
    """What the numerals together show of the decimal mark; OPEN if any of them needs it."""
    votes = [numeral.vote for numeral in numerals if numeral and numeral.vote]
    return OPEN if OPEN in votes else next(iter(votes), None)
