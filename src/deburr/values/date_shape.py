"""The shape of a date with each token spelled as one letter, and the plan to fill from it."""

import re
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from deburr.errors import ParseError
from deburr.values.lexicon import DISPUTED, Lexicon, Tokens
from deburr.values.mentions import EXTRACT
from deburr.values.settings import Settings

Slot = slice | int  # where the digits stand, or the value that a word gave
Parts = tuple[Slot | None, Slot, Slot]  # year, month, day

_NUMBER = re.compile(
    r"(?P<hour>99?)(?::|h(?=99))(?P<minute>99)(?!9)(?::(?P<second>99)(?:[.,](?P<fraction>9+))?)?"
    r"|9+"
)
_ZONE_NAME = re.compile(r"[\[(]?\b[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+){1,2}[\])]?")

# Each token is spelled as one letter, so that patterns can say what goes together:
#   n 1-2 digits   Y 4 digits   N other digits   t a time      M month    W weekday   o ordinal
#   y m d markers  h o'clock    a am or pm       @ at          z zone     f filler    l label
#   u time unit    r pattern    < ago            > in          1 one      D yesterday b bound
#   e era        E the first year of an era
#   v stands before the number of a month
#   w unknown      ! a word that changes the meaning            _ already read
_LETTERS = {"era": "e", "first_year": "E"}
_LETTERS |= {"now": "D", "shift": "D", "month": "M", "weekday": "W", "zone": "z", "bound": "b"}
_LETTERS |= {
    "changes_meaning": "!",
    "unit": "u",
    "ago": "<",
    "one": "1",
    "at": "@",
    "in": ">",
}
_LETTERS |= {
    "last": "L",
    "filler": "f",
    "label": "l",
    "lead": "l",
    "opens_shift": "l",
    "ahead": "l",
    "half": "a",
}
_AFTER_NUMBER = {"ordinal": "o", "year_mark": "y", "month_mark": "m", "day_mark": "d"}
_SIGNS = {sign: sign for sign in "/-.,+'"} | {"@": "@", "‘": "'", ">": "b"}


@dataclass
class DatePlan:
    """Where each part of a date or time stands in the texts of one shape."""

    candidates: dict[str, Parts] = field(default_factory=dict)  # by order; "" where there is one
    year_zero: int | None = None  # of the era that the year counts in
    calendar: str | None = None  # that the name of the month shows
    weekday: int | None = None
    skips_today: bool = False  # "last Monday"
    shifts: list[tuple[Slot, int, str]] = field(default_factory=list)  # count, direction, unit
    clock: dict[str, slice] = field(default_factory=dict)  # hour, minute, second, fraction
    half: str | None = None
    zone: Any = None  # hours from UTC, a zone's name, or a table of those by region
    offset: tuple[int, slice, slice | None] | None = None  # sign, hours, minutes
    unix: slice | None = None
    bound: str | None = None
    separator: str = ""  # between the parts of a numeric date
    may_be_month: bool = False  # 03/19
    explanations: list[tuple[slice, str, str]] = field(default_factory=list)  # role and wording


class SpelledShape:
    """A date's tokens, each spelled as one letter for patterns to match."""

    def __init__(self, shape: str, lexicon: Lexicon, settings: Settings) -> None:
        self._shape, self._settings, self._plan = shape, settings, DatePlan()
        if named := _ZONE_NAME.search(shape):
            self._plan.zone = named[0].strip("[]()")
            shape = shape[: named.start()] + shape[named.end() :].rjust(len(shape) - named.start())
        self._tokens = Tokens(lexicon.cut(" ".join(shape.split()), _NUMBER))
        self._starts = self._find_starts(shape)
        self._letters = "".join(self._letter(at) for at in range(len(self._tokens)))

    def _find_starts(self, shape: str) -> list[int]:
        """Where each token starts in the shape.

        By counting what is no space, since the lexicon may have split glued words.
        """
        solid = [at for at, character in enumerate(shape) if character != " "]
        sizes = (len(token.text.replace(" ", "")) for token in self._tokens)
        return [solid[count] for count in list(accumulate(sizes, initial=0))[:-1]]

    def _letter(self, at: int) -> str:
        token, before, after = (self._tokens.at(at + step) for step in (0, -1, 1))
        if number := token.meanings.get("number"):
            if "month_lead" in before and len(token.text) <= 2:
                return "M"
            return "t" if number["hour"] else {1: "n", 2: "n", 4: "Y"}.get(len(token.text), "N")
        if "number" in after and {"unit", "month_lead"} & {*token.meanings}:
            if any("month_lead" in other for other in self._tokens):
                return "f"  # ngày 14 tháng 8 năm 2025
        if DISPUTED in token and {"month", "unit", "shift"} & {*token.meanings}:
            raise self._refusal("ambiguous_word", f"{token.text!r} has several meanings")
        if token.text == "T" and token.glued and "number" in after:
            return "@"
        if "number" in before:
            for role, letter in _AFTER_NUMBER.items():
                if role in token and (token.glued or role != "ordinal"):
                    return letter
        if "before_month" in token and "number" in after:
            return "v"
        is_late = "number" in before or "clock" in before
        if "clock" in token and "number" in before:
            return "h"
        is_link = "filler" in token and ("month" in before or "month" in after)
        if "half" in token and is_link:
            return "f"  # Spanish "de" is "am" in Hungarian
        if "half" in token and (is_late or "label" not in token) and "month" not in token:
            return "a"
        others = (other for other in self._tokens[at + 1 : at + 6] if "month" in other)
        if "weekday" in token and "month" in token and any(others):
            return "W"  # Spanish "mar" is Tuesday and March
        if "filler" in token and not {"month", "weekday", "shift", "at"} & {*token.meanings}:
            return "f"
        if "at" in token and "number" in after:
            return "@"
        known = next((letter for role, letter in _LETTERS.items() if role in token), None)
        return known or ("w" if token.is_word else _SIGNS.get(token.key, " "))

    def _slice(self, at: int, group: str | None = None) -> slice:
        start, token = self._starts[at], self._tokens[at]
        if group is None:
            return slice(start, start + len(token.text))
        number = token.meanings["number"]
        return slice(*(start + edge - number.start() for edge in number.span(group)))

    def _take(self, start: int, stop: int, role: str, wording: str = "") -> None:
        """Mark these tokens as read, so that no later pattern matches them."""
        self._letters = self._letters[:start] + "_" * (stop - start) + self._letters[stop:]
        for token in self._tokens[start:stop]:
            if not token.used_as:
                token.use_as(role, wording)

    def _slot(self, at: int, role: str) -> Slot:
        """Use a token as a part of the date: its month's number, or where its digits stand."""
        token = self._tokens[at]
        token.use_as(role)
        self._plan.calendar = token.meanings.get("calendar", self._plan.calendar)
        return int(token.meanings["month"]) if "month" in token else self._slice(at)

    def _refusal(self, code: str, message: str) -> ParseError:
        if code == "no_date" and re.fullmatch(r"\d{5}(?:[.,]\d+)?", self._shape):
            hint = "if it is a spreadsheet's day number, format that column as dates"
            return ParseError(code, self._shape, "it is a plain number", hint)
        hint = "set the locale" if code == "ambiguous_word" else EXTRACT
        return ParseError(code, self._shape, message, hint)
