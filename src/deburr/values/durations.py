"""Durations in a notation of their own: `PT1H30M`, `1:20:00` and `1h 20m`."""

import re
from fractions import Fraction
from itertools import pairwise

from deburr.errors import ParseError
from deburr.values.lexicon import Tokens
from deburr.values.mentions import EXTRACT, Mention
from deburr.values.units import Unit, Units

Terms = list[tuple[Fraction, Unit]]  # to be added up, the largest unit first

_AMOUNT = r"[0-9]{1,12}(?:[.,][0-9]{1,9})?"
_LABEL = r"(?:[^\d:]+: ?)?"
_ISO = re.compile(
    rf"{_LABEL}P(?:(?P<year>{_AMOUNT})Y)?(?:(?P<month>{_AMOUNT})M)?(?:(?P<week>{_AMOUNT})W)?"
    rf"(?:(?P<day>{_AMOUNT})D)?"
    rf"(?:T(?:(?P<hour>{_AMOUNT})H)?(?:(?P<minute>{_AMOUNT})M)?(?:(?P<s>{_AMOUNT})S)?)?",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    rf"{_LABEL}([0-9]{{1,4}}(?::[0-5][0-9]){{1,2}}(?:[.,][0-9]{{1,9}})?)(?P<word> ?[^\W\d]+\.?)?"
)
_CLOCK_UNITS: tuple[str, ...] = ("hour", "minute", "s")
# By dimension, the letters that name a unit only where a time is meant.
_INITIALS = {
    "duration": {"w": "week", "d": "day", "m": "minute"},
    "calendar": {"y": "year", "m": "month"},
}
TIMES = tuple(_INITIALS)


def iso_terms(text: str, units: Units) -> Terms | None:
    """The terms of an ISO 8601 duration; None for any other text."""
    if not (match := _ISO.fullmatch(text.strip())):
        return None
    terms = [(_number(one), units[name]) for name, one in match.groupdict().items() if one]
    terms = [term for term in terms if term[0]] or terms[-1:]
    if len({unit.dimension for _, unit in terms}) > 1:
        raise ParseError("wrong_dimension", text, "months have no fixed number of days", EXTRACT)
    return terms or None


def clock_terms(text: str, tokens: Tokens, units: Units, usual: Unit | None) -> Terms | None:
    """The terms of `1:20:00` or `8:39`; None for any other text.

    Two numbers are in the unit after them and the next smaller, or else start at `usual`.
    """
    if not (match := _CLOCK.fullmatch(text.strip())):
        return None
    numbers = match[1].split(":")
    first = tokens[-1].meanings.get("unit") if match["word"] else usual and usual.name
    if match["word"] and first not in _CLOCK_UNITS:
        return None  # 8:30 pm
    if len(numbers) == len(_CLOCK_UNITS) or first == "hour":
        names = _CLOCK_UNITS
    elif first in _CLOCK_UNITS:
        names = _CLOCK_UNITS[1:]
    else:
        message = "it may be hours and minutes, or minutes and seconds"
        raise ParseError("ambiguous_duration", text, message, "set assume_unit: hour or minute")
    return [(_number(one), units[name]) for one, name in zip(numbers, names, strict=False)]


def read_initials(
    tokens: Tokens, mentions: list[Mention], units: Units, expected: str | None
) -> None:
    """Read the `m` of `1h 20m` as minutes: beside another time, or in a field of times."""
    for left, right in pairwise(mentions):
        is_glued = tokens[left.last + 1].glued and not left.unit  # the d of 2d 3h
        if right.first - left.last <= 1 + is_glued:
            for one, other in ((left, right), (right, left)):
                _read_initial(tokens, one, units, _dimension(tokens, other))
    for mention in mentions if expected in TIMES else ():
        is_in_code = tokens.at(mention.first - 1).key == "-" and mention is mentions[0]
        is_glued = tokens.at(mention.last + (mention.unit is None)).glued  # 500 m is a distance
        if is_glued and not is_in_code:
            _read_initial(tokens, mention, units, expected)


def _dimension(tokens: Tokens, mention: Mention) -> str | None:
    if mention.unit:
        return mention.unit.dimension
    letter = tokens.at(mention.last + 1).key
    return next((name for name, letters in _INITIALS.items() if letter in letters), None)


def _read_initial(tokens: Tokens, mention: Mention, units: Units, dimension: str | None) -> None:
    at = mention.last + (mention.unit is None)
    name = _INITIALS.get(dimension or "", {}).get(tokens.at(at).key)
    if not name or mention.is_money or (mention.unit and mention.unit.dimension in TIMES):
        return
    if mention.unit is None or "/" not in mention.unit.dimension:
        mention.unit, mention.last = units[name], at
        tokens[at].use_as("unit", f"unit {name}")


def _number(written: str) -> Fraction:
    return Fraction(written.replace(",", "."))
