"""The type `country`: an ISO 3166 alpha-2 code, from a code or a name in any CLDR language."""

import pickle
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from threading import Lock
from typing import Any

import polars as pl
from babel import localedata
from babel.core import get_global

from deburr.errors import ParseError
from deburr.fields.base import FieldType, Fix, ParseContext, Parsed, Parser
from deburr.locales.resolve import resolve_locale
from deburr.values.text import fold

Names = dict[str, set[str]]  # the regions that a folded name can mean

_LONG_CODE = 3  # the length of an alpha-3 or a numeric code
_LOADING = Lock()


class Country(FieldType):
    identifies = True

    def parser(self, context: ParseContext) -> "CountryParser":
        return CountryParser(self, context)


class CountryParser(Parser[Country]):
    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        # A JSON number has lost the zeros of 036.
        if code := _codes().get(text.zfill(_LONG_CODE) if is_json else text.upper()):
            return Parsed({"value": code})
        regions = self._regions_named(fold(text))
        countries = sorted(regions & _countries())
        if not regions:
            raise ParseError("unknown_country", text, "it is no name or code of a country")
        if not countries:
            raise ParseError("not_a_country", text, "it is a region without a country code")
        if len(regions) > 1:
            meanings = countries + (["a wider region"] if len(regions) > len(countries) else [])
            message, hint = f"it can mean {' or '.join(meanings)}", "say which with replace in map"
            raise ParseError("ambiguous_country", text, message, hint, choices=tuple(countries))
        return Parsed({"value": countries[0]})

    def _regions_named(self, name: str) -> set[str]:
        """By the source's language, else by English, else by all languages."""
        for locale in (self.settings.locale or "en", "en"):
            if regions := _names_in(locale).get(name):
                return regions
        with _LOADING:
            return _names_in_any_language().get(name, set())

    def is_missing(self, marker: str) -> bool:
        return marker.upper() not in _countries()

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        for code in error.choices:
            yield Fix(f"It is {code}", ("replace", f"^{pl.escape_regex(error.text)}$"), code, "map")


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((files("deburr.locales") / "countries.toml").read_text("utf-8"))


@cache
def _countries() -> frozenset[str]:
    regions = resolve_locale("en").cldr.territories
    return frozenset(filter(str.isalpha, regions)) - set(_data()["not_countries"])


@cache
def _codes() -> dict[str, str]:
    """The country of each alpha-2, alpha-3 and numeric code."""
    return {code: code for code in _countries()} | {
        code: regions[0]
        for code, regions in get_global("territory_aliases").items()
        if len(code) == _LONG_CODE and code not in _data()["withdrawn"]
        if len(regions) == 1 and regions[0] in _countries()
    }


def _indexed(pairs: Iterable[tuple[str, str]]) -> Names:
    names: Names = {}
    for region, name in set(pairs):
        names.setdefault(fold(name), set()).add(region)
    return names


def _added_names(language: str) -> Iterator[tuple[str, str]]:
    added: Mapping[str, list[str]] = _data()["names"].get(language, {})
    return ((code, name) for code, names in added.items() for name in names)


@cache
def _names_in(locale: str) -> Names:
    resolved = resolve_locale(locale)
    pairs = [*resolved.cldr.territories.items(), *_added_names(resolved.language)]
    if resolved.language == "en":
        pairs += [(code, code) for code in _data()["not_countries"]]
        for short, long in _data()["spellings"].items():
            pairs += [(code, name.replace(short, long)) for code, name in pairs if short in name]
    return _indexed(pairs)


@cache
def _names_in_any_language() -> Names:
    """Reads Babel's files itself, since `localedata.load` would keep all of each in memory."""
    pairs = {pair for language in _data()["names"] for pair in _added_names(language)}
    for locale in localedata.locale_identifiers():
        data = pickle.loads(Path(localedata.resolve_locale_filename(locale)).read_bytes())
        pairs.update(data.get("territories", {}).items())
    return _indexed(pairs)
