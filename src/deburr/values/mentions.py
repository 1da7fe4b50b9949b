"""Each number in a text, with the sign, magnitude, currency and unit that cling to it."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from deburr.errors import ParseError
from deburr.locales.currencies import Sign, local_magnitudes, sign_of
from deburr.locales.site_words import notation
from deburr.values.lexicon import DISPUTED, Token, Tokens
from deburr.values.numeral import Numeral, numeral_of
from deburr.values.units import Unit, Units

Wanted = Literal["number", "money", "quantity"]

EXTRACT = "use extract to take the value out of the text"
OPENERS, CLOSERS = ("(", "[", "<"), (")", "]", ">")
_LETTER_APART = re.compile(r"[A-QS-Za-z]\.? \$")  # the S of "S $20"; "R $" is always reais
_TWO_NUMBERS = re.compile(r"[0-9]+ [1-9][0-9]{2}")  # "15 999" may also be 15 and 999
_COUNT = re.compile(r"[0-9]+([^0-9][0-9]{3})*")
_FIRST_UNSPACED = "\u0e00"  # Thai; from here on, scripts glue numbers to any word
_FIRST_CJK = "\u3040"
_MYRIAD = 10_000  # the step between Chinese and Japanese magnitudes


@dataclass(slots=True)
class Mention:
    """A number in a text, with what belongs to it. `first` and `last` are token positions."""

    numeral: Numeral | None  # None for digits that make no number
    first: int
    last: int
    sign: int = 1
    magnitude: int = 1
    tail: Fraction = Fraction(0)  # cents, or the lower digits of 1万2000
    currencies: list[Sign] = field(default_factory=list)
    is_cents: bool = False
    unit: Unit | None = None
    high: "Mention | None" = None  # the other end of a range
    ruled_out: Token | None = None
    is_aside: bool = False  # an old price or a surcharge: it counts only where it stands alone
    is_extra: bool = False  # a surcharge or a one-off sum

    @property
    def is_money(self) -> bool:
        """Whether it has a currency, or counts cents."""
        return bool(self.currencies) or self.is_cents

    @property
    def is_bare(self) -> bool:
        """Whether it has neither a currency nor a unit."""
        return not self.is_money and self.unit is None

    @property
    def whole(self) -> int | None:
        """The number, if it is written as digits alone."""
        is_whole = self.numeral and self.numeral.written.isdecimal() and self.magnitude == 1
        return int(self.numeral.written) if self.numeral and is_whole else None

    def valid(self, text: str) -> Numeral:
        """Its numeral. Raises ParseError where the digits make no number."""
        if self.numeral is None:
            raise ParseError("invalid_number", text, "the digits and marks make no number", EXTRACT)
        return self.numeral

    def total(self, numeral: Numeral) -> Fraction:
        """Its value with sign, magnitude and cents, given how its digits are read."""
        if self.sign == self.magnitude == 1 and not self.tail:
            return numeral.number  # arithmetic on fractions is slow
        return self.sign * (numeral.number * self.magnitude + self.tail)


def mentions_in(text: str, tokens: Tokens, units: Units, wanted: Wanted) -> list[Mention]:
    """Find every number among the tokens. `wanted` decides words with two meanings."""
    mentions: list[Mention] = []
    for at, token in enumerate(tokens):
        free = mentions[-1].last + 1 if mentions else 0
        if "number" not in token.meanings or at < free:
            continue
        if token.glued and tokens[at - 1].is_unknown and tokens[at - 1].text[-1] < _FIRST_UNSPACED:
            token.use_as("word_part", "part of a word")  # A4, RX100
            continue
        mention = Mention(numeral_of(token.meanings["number"]), at, at)
        token.use_as("number")
        _look_left(text, tokens, mention, free, wanted)
        _take_magnitude(text, tokens, mention, wanted)
        _look_right(tokens, mention, units, wanted)
        _check_spaces(text, tokens, mention, at, units)
        mentions.append(mention)
    return mentions


def _check_spaces(text: str, tokens: Tokens, mention: Mention, at: int, units: Units) -> None:
    """Refuse digits with a space that may be two numbers.

    No space groups thousands in `iPhone 15 999 €`, `$15 250 reviews` or `pack of 6 330ml`.
    """
    if not _TWO_NUMBERS.match(tokens[at].text):
        return
    before, after = tokens.at(at - 1), tokens.at(at + 1)
    is_named = mention.is_money and mention.first == at and before.is_unknown
    is_counting = mention.first < at == mention.last and (after.is_unknown or "unit" in after)
    is_packed = "pack" in before or ("of" in before and "pack" in tokens.at(at - 2))
    is_named = is_named and units.groups_by_space is False
    if is_named or is_packed or (is_counting and mention.is_money and not units.groups_by_space):
        raise one_or_two(text)


def _look_left(text: str, tokens: Tokens, mention: Mention, free: int, wanted: Wanted) -> None:
    """Extend the mention over a currency, minus or percent sign before it, back to `free`."""
    while (at := mention.first - 1) >= free:
        token, before = tokens[at], tokens.at(at - 1)
        if "currency" in token and "from" not in token and (wanted == "money" or not token.is_word):
            is_apart = _LETTER_APART.fullmatch(token.text) and (
                before.is_unknown or "label" in before or before.key == "'" or token.key[0] == "a"
            )  # "Size S $20" is not in Singapore dollars
            mention.currencies.append(sign_of("$") if is_apart else token.meanings["currency"])
            token.use_as("currency")
        elif token.key == "-" and mention.sign > 0 and not (free and at == free):
            is_attached = tokens[at + 1].glued
            if wanted == "money" and tokens[at + 1].text[0] in ".,":
                raise ParseError("ambiguous_sign", text, "the dash may be a minus or a 0", EXTRACT)
            if token.glued and before.is_word and "currency" not in before:
                if wanted == "quantity":
                    return
                raise ParseError("ambiguous_sign", text, "the dash may be a minus", EXTRACT)
            if not (is_attached or at == 0 or "currency" in before or token.text == "−"):
                return
            mention.sign = -1
            token.use_as("minus")
        elif "minus" in token and at == 0 and mention.sign > 0:
            mention.sign = -1
            token.use_as("minus")
        elif token.key == "%" and tokens[at + 1].glued and not mention.currencies:
            mention.unit = Unit("%", "percent", Fraction(1))  # Turkish puts it first
        else:
            return
        mention.first = at


def _take_magnitude(text: str, tokens: Tokens, mention: Mention, wanted: Wanted) -> None:
    """Extend the mention over words such as `million` after it."""
    while factor := _magnitude_at(text, tokens, mention, wanted):
        if factor <= mention.magnitude:
            return
        mention.last += 1
        mention.magnitude *= factor
        tokens[mention.last].use_as("magnitude", f"times {factor:,}")
        if len(tokens[mention.last].key) > 2 and "currency" in tokens[mention.last]:  # tkr
            mention.currencies.append(tokens[mention.last].meanings["currency"])
    step = mention.magnitude
    while step >= 1000:  # 1億2000万, 1 tỷ 200 triệu
        digits, size = tokens.at(mention.last + 1), tokens.at(mention.last + 2)
        lower = numeral_of(digits.meanings["number"]) if "number" in digits else None
        factor = size.meanings.get("magnitude", 1)
        if tokens[mention.last].text < _FIRST_CJK:
            is_spelled = len(tokens[mention.last].key) > 1 and factor > 1 and DISPUTED not in size
            is_whole = mention.numeral and mention.numeral.written.isdecimal()
            if not (is_spelled and is_whole and digits.key.isdecimal()):
                return
        if lower is None or lower.decimals or not step // _MYRIAD <= lower.number * factor < step:
            return
        if factor == 1 and len(lower.written) == 1:  # 1万2 is said for 12,000
            raise ParseError("invalid_number", text, "the last digit may be thousands", EXTRACT)
        mention.tail, step = mention.tail + lower.number * factor, factor
        tokens.mark(mention.last + 1, mention.last + 1 + (factor > 1), "number")
        mention.last += 1 + (factor > 1)


def _magnitude_at(text: str, tokens: Tokens, mention: Mention, wanted: Wanted) -> int | None:
    """The factor that the next token stands for, if it is a magnitude here."""
    token, after = tokens.at(mention.last + 1), tokens.at(mention.last + 2)
    factor: int | None = token.meanings.get("magnitude")
    if wanted == "money" and (mention.currencies or "currency" in after):
        factor = factor or token.meanings.get("money_magnitude")
    local = local_magnitudes(mention.currencies[0]).get(token.key) if mention.currencies else None
    if local and factor in (None, local):
        return local
    if local or (DISPUTED in token and (factor or "unit" in token or "currency" in token)):
        message = f"languages disagree on {token.text!r}"
        raise ParseError("ambiguous_word", text, message, "set the locale")
    if factor is None or (wanted == "quantity" and "unit" in token and "unit" not in after):
        return None
    if _is_doubtful(token, after, mention, factor, wanted):
        raise ParseError("ambiguous_word", text, f"{token.text} may be a magnitude", EXTRACT)
    if wanted == "money" and "currency" in token and not mention.currencies and len(token.key) < 3:
        return factor if "currency" in after else None
    is_lone_letter = len(token.key) == 1 and token.key.isascii() and not token.glued
    if is_lone_letter and after.glued and after.is_word and token.text.endswith("."):
        return None  # the start of an abbreviation, such as k.k.
    is_surely = token.text == "k" and mention.whole is None  # 1,2 k avis
    is_surely |= wanted == "number" and factor == 1000 and token.key != "k"  # the locale's own
    if (
        is_lone_letter
        and not is_surely
        and (after.is_unknown or (after.key == "-" and after.glued))
    ):
        if wanted == "quantity":
            return None
        raise ParseError("ambiguous_word", text, f"{token.text} may be a magnitude", EXTRACT)
    return factor


def _is_doubtful(token: Token, after: Token, mention: Mention, factor: int, wanted: Wanted) -> bool:
    """Whether a magnitude may well mean something else.

    221B is a house, 1.0T an engine, 45 T€ are thousands in German, and $12 CR is a credit.
    """
    if "credit" in token:
        currency = notation("prices")["credit_or_magnitude_in"]
        return any(currency not in sign.codes for sign in mention.currencies)
    if token.key == "t" and wanted != "quantity" and not (mention.is_money or "currency" in after):
        return True
    if factor < 10**9 or len(token.key) > 1 or not token.key.isascii() or mention.currencies:
        return False
    if "currency" in after:
        return factor > 10**9
    return wanted == "number" and mention.whole is not None and not after.is_word


def _look_right(tokens: Tokens, mention: Mention, units: Units, wanted: Wanted) -> None:
    """Extend the mention over a currency or a unit after it."""
    at = mention.last + 1
    is_part = mention.magnitude > 1 or (mention.numeral and not mention.numeral.is_plain)
    is_hyphen = tokens.at(at).key == "-" and tokens.at(at).glued and "cent" in tokens.at(at + 1)
    if (is_part and "of" in tokens.at(at)) or is_hyphen:  # 2 millions de dollars
        at += 1
    token = tokens.at(at)
    if wanted == "money" and "cent" in token and not mention.currencies:
        mention.is_cents, mention.last = True, at
        token.use_as("hundredths")
        mention.currencies += filter(None, [token.meanings["cent"]])
        return
    while "currency" in token and (
        wanted == "money" or not ("unit" in token or (len(token.key) == 1 and token.is_word))
    ):
        if _belongs_to_next(tokens, at, mention) or (
            mention.currencies and {"unit", "excluding"} & {*token.meanings}
        ):
            break
        mention.currencies.append(token.meanings["currency"])
        mention.last = at
        token.use_as("currency")
        at, token = at + 1, tokens.at(at + 1)
        if mention.magnitude == 1 and len(token.key) > 2 and "magnitude" in token:
            mention.magnitude, mention.last = token.meanings["magnitude"], at  # 125 USD million
            token.use_as("magnitude", f"times {mention.magnitude:,}")
    if mention.is_money or mention.unit:
        return
    is_wrapped = token.key in OPENERS and tokens.at(at + 2).key in CLOSERS
    unit, last = units.unit_at(tokens, at + (is_wrapped or token.key == "-"))
    if unit and not _is_preposition(tokens, last):
        mention.unit, mention.last = unit, last + is_wrapped
        tokens.mark(at, mention.last, "unit", f"unit {unit.name}")


def _belongs_to_next(tokens: Tokens, at: int, mention: Mention) -> bool:
    """Whether a currency between two numbers is the second one's."""
    number = tokens.at(at + 1)
    if "number" not in number:
        return False
    if mention.currencies:
        return True
    if tokens[at].glued != number.glued:
        return number.glued
    after = tokens.at(at + 2)
    is_claimed = "currency" in after or "unit" in after or "cent" in after
    return not is_claimed and not (len(number.key) == 2 and number.key.isdecimal())


def _is_preposition(tokens: Tokens, at: int) -> bool:
    """Whether a unit is really a word, as in `2 in 1` and `3 in stock`."""
    token, after = tokens[at], tokens.at(at + 1)
    is_word = "preposition" in token and token.text.isalpha() and not token.glued
    return is_word and ("number" in after or after.is_unknown)


def negate_by_brackets(text: str, tokens: Tokens, mention: Mention) -> None:
    """Read the brackets around the whole text as a minus. `(12)` may also count reviews."""
    if mention.is_bare and mention.numeral and _COUNT.fullmatch(mention.numeral.written):
        raise ParseError("ambiguous_sign", text, "the brackets may be a minus", EXTRACT)
    mention.sign = -1
    tokens[0].use_as("minus")
    tokens[-1].use_as("minus")


def no_candidate(text: str, mentions: list[Mention], code: str, noun: str) -> ParseError:
    """The error for a text in which no number can be the value."""
    for mention in mentions:
        if mention.ruled_out:
            message = f"{mention.ruled_out.text!r} makes the number something other than a {noun}"
            return ParseError("ruled_out", text, message, EXTRACT)
    hint = EXTRACT if mentions else "list it under missing if it stands for no value"
    return ParseError(code, text, f"it holds no {noun}", hint)


def several(text: str, noun: str) -> ParseError:
    """The error for a text with more than one value."""
    return ParseError("several_values", text, f"it holds more than one {noun}", EXTRACT)


def one_or_two(text: str) -> ParseError:
    """The error for digits that may be one number or two."""
    return ParseError("ambiguous_number", text, "the digits may be one number or two", EXTRACT)
