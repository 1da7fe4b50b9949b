"""Number words and the names of containers, which quantities and ratings need."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import bundled_languages, site_words
from deburr.values.text import fold_repaired


@cache
def number_words(locale: str | None) -> Mapping[str, str]:
    """The digits for each folded number word of the locale's language."""
    language = resolve_locale(locale).language if locale else "en"
    table = site_words(language).get("quantities", {}).get("number", {})
    return {fold_repaired(word): digits for digits, words in table.items() for word in words}


@cache
def other_number_words(locale: str | None) -> frozenset[str]:
    """The folded words, such as `hundred`, that state a number and are not read."""
    language = resolve_locale(locale).language if locale else "en"
    words = site_words(language).get("quantities", {}).get("other_number", ())
    return frozenset(map(fold_repaired, words))


@cache
def containers() -> frozenset[str]:
    """The folded plurals, such as `cans`, whose count multiplies a size; in every language."""
    return _words("container")


@cache
def tallies() -> frozenset[str]:
    """The folded words, such as `sold`, whose count a plus before it bounds; in every language."""
    return _words("tally")


@cache
def lease_words(role: str) -> frozenset[str]:
    """The folded words of the role `lease` or `other_period`; in every language."""
    return _words(role)


@cache
def duals() -> Mapping[str, str]:
    """The unit for each folded word that means two of it; in every language."""
    forms = (pair for one in _tables() for pair in one.get("dual", {}).items())
    return {fold_repaired(word): unit for unit, words in forms for word in words}


def _words(role: str) -> frozenset[str]:
    return frozenset(fold_repaired(word) for one in _tables() for word in one.get(role, ()))


def _tables() -> list[dict[str, Any]]:
    return [site_words(language).get("quantities", {}) for language in bundled_languages()]
