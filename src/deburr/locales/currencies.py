"""Currencies: which one a region uses, its decimals, and the signs that stand for it."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel import Locale, localedata
from babel.core import get_global

from deburr.locales.site_words import data_file


class Sign(NamedTuple):
    """The currencies that a sign can mean, and the one that it usually does."""

    codes: frozenset[str]
    usual: str | None


@cache
def sign_of(name: str) -> Sign:
    """What an ISO code, or a sign that several currencies share, can mean."""
    if shared := data_file("currencies")["shared"].get(name):
        return Sign(frozenset(shared["codes"].split()), shared.get("usual"))
    return Sign(frozenset({name}), name)


@cache
def region_currency(region: str | None) -> str | None:
    """A region's currency: the one in use in CLDR's data, so that the clock plays no part."""
    entries = get_global("territory_currencies").get(region or "", ())
    codes = [code for code, _, end, is_tender in entries if is_tender and end is None]
    own = [code for code in codes if code[:2] == region]
    return next(iter(own or codes), None)


@cache
def current_codes() -> frozenset[str]:
    """The ISO codes of the currencies that are in use, or were after 2020."""
    entries = (entry for region in get_global("territory_currencies").values() for entry in region)
    return frozenset(
        code for code, _, end, is_tender in entries if is_tender and (not end or end[0] > 2020)
    )


@cache
def wordlike_codes(rule: str) -> frozenset[str]:
    """The codes that are also words, and so count "only_in_capitals" or "only_beside_number"."""
    return frozenset(data_file("currencies")["wordlike"][rule].split())


def minor_digits(code: str | None) -> int:
    """How many decimals the currency has in everyday use."""
    fractions = get_global("currency_fractions")
    return int(fractions.get(code or "", fractions["DEFAULT"])[0])


def iso_digits(code: str | None) -> int:
    """The decimals of the currency's minor unit in ISO 4217, even where no coin of it is left."""
    listed = data_file("currencies")["iso_digits"]
    own = (int(digits) for digits, codes in listed.items() if code in codes.split())
    return next(own, 2 if code in current_codes() else minor_digits(code))


@cache
def local_magnitudes(sign: Sign) -> dict[str, int]:
    """The factors of the words that multiply only beside this sign, such as the L of ₹5L."""
    tables = data_file("currencies")["magnitudes"]
    return {word: n for code in sorted(sign.codes) for word, n in tables.get(code, {}).items()}


@cache
def units_per_euro(code: str | None) -> int:
    """How many of the currency make a euro, to the nearest power of ten."""
    sizes = data_file("currencies")["per_euro"]
    return next((int(size) for size, codes in sizes.items() if code in codes.split()), 1)


def common_signs() -> Iterator[tuple[str, Sign]]:
    """The currency signs that every locale reads, with their meanings."""
    data = data_file("currencies")
    yield from ((sign, sign_of(sign)) for sign in data["shared"])
    yield from ((sign, sign_of(name)) for name, signs in data["signs"].items() for sign in signs)


def cased_signs() -> Iterator[tuple[str, Sign]]:
    """The signs that every locale reads, but only in this letter case."""
    yield from ((sign, sign_of(code)) for sign, code in data_file("currencies")["cased"].items())


def cldr_signs(locale: Locale) -> Iterator[tuple[str, Sign]]:
    """The locale's own currency signs, with their meanings."""
    current = current_codes()
    for code, symbol in localedata.load(str(locale))["currency_symbols"].items():
        if code in current:
            yield symbol, sign_of(code)


def cldr_currency_names(locale: Locale) -> Iterator[tuple[str, Sign]]:
    """The locale's names for currencies, singular and plural, with their meanings."""
    data, current = localedata.load(str(locale)), current_codes()  # `Locale` gives one at a time
    for code, name in data["currency_names"].items():
        if code in current or " " in name:  # a bare "real" or "sucre" is another word
            sign = sign_of(code)
            for form in {name, *data["currency_names_plural"].get(code, {}).values()}:
                yield form, sign
