"""Digits and the marks between them: which mark is the decimal one, and what the number is."""

import re
import unicodedata
from decimal import Context, Decimal
from fractions import Fraction
from math import gcd
from typing import NamedTuple

from deburr.errors import ParseError
from deburr.locales.cldr_amounts import decimal_mark
from deburr.locales.resolve import resolve_locale
from deburr.values.lexicon import FRACTIONS
from deburr.values.settings import CONFLICT, OPEN, UNSETTLED, Settings

MAX_DIGITS = 60
EXACT = Context(prec=200)
_MAX_DENOMINATOR = 10**150  # so many decimals still fit the precision of EXACT
_DENOMINATORS = (2, 3, 4, 8, 16, 32, 64)  # of fractions in use; 5/7 is a date or a score
OTHER_MARK = {".": ",", ",": "."}

# One number: a fraction (1 1/2), a fraction sign (1½), or digits with marks between them, which
# may end in a dash for the decimals (12,-) or in an exponent.
NUMBER = re.compile(
    rf"""(?:(?P<whole>[0-9]{{1,4}})[ -])?(?P<over>[0-9]{{1,2}})
        [/⁄](?P<under>[0-9]{{1,2}})(?![.,/]?[0-9])
      | (?:(?P<units>[0-9]{{1,6}})[ ]?)?(?P<part>[{FRACTIONS}])
      | (?P<digits>(?:[0-9]{{1,3}}(?:[ ][0-9]{{3}}(?![0-9]))+|[0-9]+|(?<![\w.,)])(?=[.,٫][0-9]))
                   (?:[.,٫٬][0-9]+|['’][0-9]{{3}}(?![0-9]))*)
        (?:(?P<dash>[ ]?[.,:][ ]?[-–—=]{{1,2}}|/-)(?:[0-9](?![0-9.,]))?(?![0-9])
          |[eE](?P<exponent>[-+−]?[0-9]{{1,2}})(?![0-9\w]))?
    """,
    re.VERBOSE,
)
_MARK = re.compile("([^0-9])")
# Digit groups, joined by _: by threes, or the Indian way (12_34_567).
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:_[0-9]{3})+|[1-9][0-9]?(?:_[0-9]{2})+_[0-9]{3}")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


class Numeral(NamedTuple):
    """A number as written, and its value."""

    written: str
    number: Fraction  # where `vote` is OPEN, with the mark read as a thousands mark
    decimals: int = 0
    vote: str | None = None
    is_plain: bool = False  # the number is its digits in a row, times a power of ten

    @property
    def open_mark(self) -> str | None:
        """The mark that may group thousands or start decimals, as in 1.299; else None."""
        return self.written[-4] if self.vote == OPEN else None

    def with_decimals(self) -> "Numeral":
        """The numeral with its open mark read as the decimal mark."""
        return self._replace(number=self.number / 1000, decimals=3)

    def ambiguity(self, text: str, cause: str = "") -> ParseError:
        """The error for an open mark that nothing decides."""
        candidates = f"{to_decimal(self.number)} or {to_decimal(self.number / 1000, 3)}"
        message = f"{self.written} may be {candidates}" + (f": {cause}" if cause else "")
        return ParseError(
            "ambiguous", text, message, 'set decimal: "." or decimal: ","', (".", ",")
        )


def with_ascii_digits(text: str) -> str:
    """The text with the digits of every script written as 0 to 9."""
    if text.isascii():
        return text
    return _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)


def numeral_of(match: re.Match[str]) -> Numeral | None:
    """The numeral for a match of NUMBER; None for digits that make no number, such as 1.2.3."""
    if match["part"]:
        part = Fraction(unicodedata.numeric(match["part"])).limit_denominator(10)
        return Numeral(match[0], int(match["units"] or 0) + part)
    if match["over"]:
        over, under = int(match["over"]), int(match["under"])
        if not 0 < over < under or under not in _DENOMINATORS or gcd(over, under) > 1:
            return None
        return Numeral(match[0], int(match["whole"] or 0) + Fraction(over, under))
    numeral = _marked(match["digits"]) if len(match["digits"]) <= MAX_DIGITS else None
    if numeral and match["exponent"]:
        numeral = numeral.with_decimals() if numeral.open_mark else numeral
        power = Fraction(10) ** int(match["exponent"].replace("−", "-"))
        return Numeral(match[0], numeral.number * power)
    if numeral and match["dash"] and not numeral.decimals:  # the dash stands for the decimals
        mark = match["dash"].strip()[0]
        vote = mark if mark in OTHER_MARK and mark not in numeral.written else None
        return numeral._replace(vote=vote)
    return numeral


def _marked(written: str) -> Numeral | None:
    """Read digits with grouping and decimal marks; None where the marks fit no convention."""
    parts = _MARK.split(written)
    groups, marks = parts[::2], parts[1::2]
    number = Fraction(int("".join(groups)))
    if not marks:
        return Numeral(written, number, is_plain=True)
    last = marks[-1]
    is_grouped = len(set(marks)) == 1 and _GROUPED.fullmatch("_".join(groups))
    if is_grouped and last != "٫":
        vote = OPEN if len(marks) == 1 and last in OTHER_MARK else OTHER_MARK.get(last)
        return Numeral(written, number, 0, vote, True)
    is_whole = len(marks) == 1 or (
        len(set(marks)) == 2 and _GROUPED.fullmatch("_".join(groups[:-1]))
    )
    if last not in ".,٫" or marks.count(last) > 1 or not is_whole:
        return None
    decimals = len(groups[-1])
    return Numeral(written, number / 10**decimals, decimals, last if last != "٫" else None, True)


def conventional_mark(settings: Settings) -> str | None:
    """The decimal mark by the setting, else the survey, else the locale."""
    if mark := settings.decimal or settings.surveyed_decimal:
        return None if mark in (CONFLICT, UNSETTLED) else mark
    return usual_decimal(settings)


def usual_decimal(settings: Settings) -> str | None:
    """The decimal mark of the locale, if there is one."""
    return decimal_mark(resolve_locale(settings.locale).cldr) if settings.locale else None


def by_convention(numeral: Numeral, text: str, settings: Settings) -> Numeral:
    """Decide an open mark by the settings. Raises ParseError where they do not tell."""
    if not numeral.open_mark:
        return numeral
    if mark := conventional_mark(settings):
        return numeral.with_decimals() if mark == numeral.open_mark else numeral
    causes = {CONFLICT: "the column uses both marks", UNSETTLED: "the source ignores its locale"}
    raise numeral.ambiguity(text, causes.get(settings.surveyed_decimal or "", ""))


def as_whole(numeral: Numeral, text: str, settings: Settings) -> Numeral:
    """Read an open mark as grouping thousands, where only a whole number makes sense."""
    if not numeral.open_mark:
        return numeral
    if numeral.open_mark == settings.decimal:
        raise numeral.ambiguity(text, "decimal is set to this mark, but the field is whole")
    return numeral._replace(vote=None)


def is_finite_decimal(fraction: Fraction) -> bool:
    """Whether the fraction can be written exactly with decimals, as 1/8 can and 1/3 cannot."""
    return _MAX_DENOMINATOR % fraction.denominator == 0


def to_decimal(number: Fraction, decimals: int = 0) -> Decimal:
    """The fraction as a Decimal with at least so many decimals.

    It is exact, or has 28 digits if it never ends.
    """
    if number.denominator == 1 and not decimals:
        return Decimal(number.numerator)
    exact = EXACT.divide(number.numerator, number.denominator)
    if not is_finite_decimal(number):
        return Context(prec=28).plus(exact)
    if decimals > -int(exact.as_tuple().exponent):
        return exact.quantize(Decimal(1).scaleb(-decimals), context=EXACT)
    return exact
