"""Plain numbers and counts."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from deburr.errors import ParseError
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import site_words
from deburr.values.amount import AmountReader, ParsedAmount, plain_numeral, vote_of
from deburr.values.lexicon import Tokens
from deburr.values.mentions import (
    EXTRACT,
    Mention,
    mentions_in,
    negate_by_brackets,
    no_candidate,
    several,
)
from deburr.values.numeral import Numeral, as_whole, by_convention, to_decimal
from deburr.values.qualifiers import bound_of, rule_out
from deburr.values.quantity_words import tallies
from deburr.values.ranges import check_order, join_ranges
from deburr.values.settings import DecimalMark, Settings, checked
from deburr.values.zero_words import says_zero, zero_word


class Number(NamedTuple):
    """A plain number, or a range or bound of them."""

    value: Decimal
    max: Decimal | None = None
    bound: str | None = None


class NumberReader(AmountReader[Number]):
    """Reads the one number in a text that has no currency or unit."""

    def interpret(self, text: str, tokens: Tokens) -> ParsedAmount[Number]:
        """Find the one number among the tokens."""
        if says_zero(text, tokens, self.settings):
            return self.read_number(Decimal(0))
        self._label_ordinals(tokens)
        mention = self._only_number(text, tokens)
        _take_sign_words(text, tokens, mention)
        _check_stands_alone(text, tokens, mention, self.settings)
        if self._is_negated(tokens):
            negate_by_brackets(text, tokens, mention)
        low = self._numeral(text, mention)
        high = self._numeral(text, mention.high) if mention.high else None
        exact = mention.total(low)
        exact_max = mention.high.total(high) if mention.high and high else None
        check_order(text, exact, exact_max)
        bound = bound_of(tokens, mention)
        if bound == "from" and tokens.at(mention.last + 1).used_as == "bound":
            bound = "at_least"  # 75+ is no count of 75
        before, after = tokens.at(mention.first - 1), tokens.at(mention.last + 1)
        if before.key == "+" and after.key in tallies():
            before.use_as("bound")
            bound = "at_least"
        decimals = low.decimals if mention.magnitude == 1 else 0
        top = None if exact_max is None else to_decimal(exact_max)
        value = Number(to_decimal(exact, decimals), top, bound)
        return ParsedAmount(
            value, exact, exact_max, vote_of(low, high), plain_numeral(mention, low)
        )

    def read_number(self, number: Decimal) -> ParsedAmount[Number]:
        """Take a number from the input as a number."""
        return ParsedAmount(Number(number), Fraction(number))

    def _numeral(self, text: str, mention: Mention) -> Numeral:
        return by_convention(mention.valid(text), text, self.settings)

    def _label_ordinals(self, tokens: Tokens) -> None:
        """Make a label of the `rd` in `3rd floor`."""
        endings = _date_words(self.settings.locale, "ordinal")
        for at in range(1, len(tokens) - 1):
            ending, noun = tokens[at], tokens[at + 1]
            is_between = ending.glued and "number" in tokens[at - 1] and noun.is_unknown
            if is_between and len(noun.key) > 1 and ending.text in endings:
                ending.meanings = {"label": True}

    def _is_negated(self, tokens: Tokens) -> bool:
        return len(tokens) == 3 and tokens[0].key == "(" and tokens[2].key == ")"

    def _only_number(self, text: str, tokens: Tokens) -> Mention:
        mentions = join_ranges(tokens, mentions_in(text, tokens, self.units, "number"))
        rule_out(tokens, mentions)
        candidates = [
            mention
            for mention in mentions
            if not mention.ruled_out
            and (mention.is_bare or (mention.unit and mention.unit.name == "piece"))
        ]
        if len(candidates) > 1:
            raise several(text, "number")
        if not candidates:
            if marked := next((one for one in mentions if not one.ruled_out), None):
                kind = "money" if marked.is_money else "quantity"
                message = f"the number has a {'currency' if marked.is_money else 'unit'}"
                raise ParseError("unexpected_unit", text, message, f"use type: {kind}", (kind,))
            raise no_candidate(text, mentions, "no_number", "number")
        check_unmarked(text, tokens, candidates[0], allow_noun=True)
        return candidates[0]


class IntegerReader(NumberReader):
    """Reads the one whole number in a text."""

    def interpret(self, text: str, tokens: Tokens) -> ParsedAmount[Number]:
        """Find the one whole number among the tokens."""
        parsed = super().interpret(text, tokens)
        _check_whole(text, parsed.exact, parsed.exact_max or Fraction(0))
        value = parsed.value._replace(value=Decimal(int(parsed.exact)))
        plain = parsed.plain if parsed.plain and not parsed.plain.decimals else None
        return parsed._replace(value=value, plain=plain)

    def read_number(self, number: Decimal) -> ParsedAmount[Number]:
        """Take a number from the input as a whole number."""
        _check_whole(str(number), Fraction(number))
        return super().read_number(number)

    def _numeral(self, text: str, mention: Mention) -> Numeral:
        if mention.magnitude > 1:
            return super()._numeral(text, mention)
        return as_whole(mention.valid(text), text, self.settings)

    def _is_negated(self, tokens: Tokens) -> bool:
        return False  # (4) is a count of reviews


@lru_cache(maxsize=256)
def _date_words(locale: str | None, role: str) -> set[str]:
    """The words with this role in dates, in English and the locale's language."""
    languages = "en", resolve_locale(locale or "en").language
    tables = (site_words(language).get("dates", {}) for language in languages)
    return {word for table in tables for word in table.get(role, ())}


def _take_sign_words(text: str, tokens: Tokens, mention: Mention) -> None:
    """Count a basement down from 0, and refuse a word or letter that may be a sign: `W 74.006`."""
    before, after = tokens.at(mention.first - 1), tokens.at(mention.last + 1)
    for token in tokens:
        is_letter = token.is_word and len(token.key) == 1 and token.key.isascii()
        if "basement" in token and (not is_letter or (token is before and after.is_word)):
            if mention.high:
                raise several(text, "number")
            mention.sign = -1
            token.use_as("minus")
        elif "hemisphere" in token or (is_letter and token is before and "unit" in token):
            raise ParseError("ambiguous_sign", text, f"{token.text!r} may be a minus", EXTRACT)


def _check_stands_alone(text: str, tokens: Tokens, mention: Mention, settings: Settings) -> None:
    """Refuse a number that only goes with a value in words: `Ground of 5`, `G/4`, `before 1990`."""
    before = tokens.at(mention.first - 1)
    if before.key == "/" or (zero_word(tokens, settings) and mention.whole != 0):
        raise several(text, "number")
    is_last = not tokens.at(mention.last + 1).is_word  # `voor 4 personen` is a count
    if is_last and before.text.lower() in _date_words(settings.locale, "changes_meaning"):
        raise ParseError("range", text, "it is a bound, not one number", EXTRACT)
    lead = tokens.at(mention.first - 2) if before.key in ("'", "’") else before
    if "decade" in lead and len(tokens[mention.first].text) in (len("70"), len("1970")):
        raise ParseError("range", text, "it may be a decade, not one year", EXTRACT)


def _check_whole(text: str, *numbers: Fraction) -> None:
    if any(number.denominator != 1 for number in numbers):
        raise ParseError(
            "not_whole", text, "it is no whole number", "use type: number", ("number",)
        )


def check_unmarked(text: str, tokens: Tokens, mention: Mention, *, allow_noun: bool) -> None:
    """Refuse a bare number with words around it that are not understood.

    With `allow_noun`, it may be followed by what it counts.
    """
    before, after = tokens.at(mention.first - 1), tokens.at(mention.last + 1)
    strays = [
        token
        for token in tokens[: mention.first] + tokens[mention.last + 1 :]
        if token.used_as not in ("aside", "payments")
        and (token.is_unknown or "number" in token or not (token.meanings or token.key in _IDLE))
        and token.used_as != "number"
    ]
    if before.meanings.keys() == {"zero"} and "number" in tokens[mention.first]:  # EG 9
        strays.append(before)
        allow_noun = False
    is_labelled = before.key in (":", "(") and mention.last + 2 >= len(tokens) and not after.is_word
    lead = tokens[: mention.first]
    if after.is_unknown:  # a count with its noun may be one item of a list: New | 2 sold
        lead = list(takewhile(lambda token: token.key not in _LIST_MARKS, reversed(lead)))
    is_counted = allow_noun and not any(token.is_unknown for token in lead)
    is_dangling = after.key == "-" and after.glued and not tokens.at(mention.last + 2).is_word
    is_suffixed = after.glued and after.is_word and after.text.isascii() and after in strays
    if is_dangling:
        raise ParseError("ambiguous_sign", text, "the dash may be a minus", EXTRACT)
    for token in strays:
        if is_suffixed or not (token.is_word and (is_labelled or is_counted)):
            hint = f"{EXTRACT}, or call the word a label under words"
            raise ParseError("unknown_word", text, f"{token.text!r} is not understood", hint)


_LIST_MARKS = frozenset("|•·")
_IDLE = frozenset("()[]:;,.!*+=#|•·\"'†‡¹²³")


def parse_number(
    text: str, *, locale: str | None = None, decimal: DecimalMark | None = None
) -> Decimal:
    """The one number in the text."""
    return _single(text, _reader(NumberReader, locale, decimal).read(text))


def parse_integer(
    text: str, *, locale: str | None = None, decimal: DecimalMark | None = None
) -> int:
    """The one whole number in the text. `(4)` and `1,204 reviews` are counts."""
    return int(_single(text, _reader(IntegerReader, locale, decimal).read(text)))


def _single(text: str, number: Number) -> Decimal:
    if number.max is not None or number.bound in ("up_to", "at_least"):
        raise ParseError("range", text, "it is a range or a bound, not one number", EXTRACT)
    return number.value


@lru_cache(maxsize=256)
def _reader(
    kind: type[NumberReader], locale: str | None, decimal: DecimalMark | None
) -> NumberReader:
    return kind(checked(Settings(locale, decimal=decimal)))
