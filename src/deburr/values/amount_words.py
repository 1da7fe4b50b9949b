"""The words around numbers, prices and quantities, gathered into one lexicon."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Final

from babel import Locale

from deburr.locales import cldr_amounts, currencies
from deburr.locales.site_words import data_file, notation, site_words
from deburr.values.lexicon import Entry

# What a user may call a word in the config.
WORD_MEANINGS: Final = frozenset(
    [
        "label",
        "from",
        "up_to",
        "about",
        "to",
        "rule_out",
        "old",
        "now",
        "per",
        "each",
        "piece",
        "tax_included",
        "tax_excluded",
        "on_request",
        "zero",
        "missing",
        "hour",
        "day",
        "week",
        "month",
        "year",
    ]
)
_PERIODS = ("hour", "day", "week", "month", "year")
_POWERS = str.maketrans("23", "²³")


def own_entries(words: tuple[tuple[str, str], ...]) -> Iterator[Entry]:
    """Lexicon entries for the words that the user gave a meaning."""
    for word, meaning in words:
        if meaning in _PERIODS:
            yield Entry(word, "period", meaning)
        elif meaning == "piece":
            yield Entry(word, "unit", meaning)
        elif meaning in WORD_MEANINGS:
            yield Entry(word, meaning)


def amount_entries(locale: Locale) -> Iterator[Entry]:
    """A locale's lexicon entries for amounts, from its word file and CLDR.

    For one phrase and role, an earlier entry wins.
    """
    yield from _site_entries(locale.language)
    if locale.language == "en":
        yield from _international_entries()
    for word, factor in cldr_amounts.magnitude_words(locale):
        role = "magnitude" if factor else "rule_out"
        yield Entry(word, role, factor or True, cased=len(word.strip(" \xa0.")) == 1)
    labels = site_words(locale.language).get("amounts", {}).get("label", ())
    for name, unit in unit_table().items():
        for word, is_long in cldr_amounts.unit_names(locale, unit.get("cldr", "")):
            # Short names such as "m" for month, or "mW" in any case, would shadow a symbol.
            is_clear = is_long or not (unit.get("cased") or _is_latin_letter(word))
            if is_clear and word.strip() not in labels:  # "quartos" are rooms, not quarts
                yield Entry(word, "unit", name)
    shared = dict(currencies.common_signs())
    for word, sign in currencies.cldr_signs(locale):
        known = shared.get(word.strip("."))
        if known and sign.codes <= known.codes:
            sign = known
        yield Entry(word, "currency", sign, cased=word.isalpha() and len(word) < 4)
    yield from (Entry(w, "currency", sign) for w, sign in currencies.cldr_currency_names(locale))


@cache
def unit_table() -> dict[str, dict[str, str]]:
    """The definitions of all bundled units, by name."""
    return {name: unit for units in data_file("units").values() for name, unit in units.items()}


def _is_latin_letter(word: str) -> bool:
    letters = word.strip(" \xa0\u202f.")
    return len(letters) == 1 and letters.isascii()


def _site_entries(language: str) -> Iterator[Entry]:
    roles = site_words(language).get("amounts", {})
    for role, words in roles.items():
        if isinstance(words, list):
            yield from (Entry(word, role) for word in words)
            continue
        if role == "count_word":
            yield from _counted_entries(words, roles.get("for", ()))
            continue
        for name, spellings in words.items():
            value = int(name) if role.endswith("magnitude") else name
            if role in ("currency", "cent"):
                value = None if name == "any" else currencies.sign_of(name)
            for word in spellings:
                yield Entry(word, role, value, cased=word.isupper() and len(word) < 3)


def _counted_entries(counts: dict[str, list[str]], links: list[str]) -> Iterator[Entry]:
    """`two for` and `for two`. By themselves, number words mean too much in other languages."""
    for count, words in counts.items():
        for word, link in product(words, links):
            yield Entry(f"{word} {link}", "count_before", int(count))
            yield Entry(f"{link} {word}", "count_after", int(count))


def _international_entries() -> Iterator[Entry]:
    """Signs, unit symbols and currency codes, which every locale reads."""
    yield from (Entry(sign, role) for role, signs in notation("signs").items() for sign in signs)
    for name, unit in unit_table().items():
        if "/" not in name:
            yield Entry(name.translate(_POWERS), "unit", name, bool(unit.get("cased")))
        yield from (Entry(sign, "unit", name) for sign in unit.get("signs", ()))
    yield from (Entry(word, "currency", sign) for word, sign in currencies.common_signs())
    yield from (Entry(word, "currency", sign, True) for word, sign in currencies.cased_signs())
    for code in currencies.current_codes():
        cased = code in currencies.wordlike_codes("only_in_capitals")
        yield Entry(code, "currency", currencies.sign_of(code), cased)
