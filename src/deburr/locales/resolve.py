"""A locale as users spell it ("nl", "nl_NL", "nl-NL"), resolved to a language and a region."""

from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.core import get_global, parse_locale


class ResolvedLocale(NamedTuple):
    """A locale's language and region, and its data in CLDR."""

    cldr: Locale  # the nearest locale that CLDR has data for
    language: str
    region: str | None  # as given, else the language's likeliest; none for bare "en"


@cache
def resolve_locale(locale: str) -> ResolvedLocale:
    """Resolve a locale's name. Raises ValueError where it names no known language or region."""
    try:
        language, region, script = parse_locale(locale.strip().replace("-", "_"))[:3]
        language = {"no": "nb"}.get(language, language)
        region = {"UK": "GB"}.get(region or "", region)
        cldr = _nearest(language, region, script)
        if region and not region.isdigit() and region not in get_global("territory_currencies"):
            raise ValueError(region)
    except (ValueError, UnknownLocaleError):
        raise ValueError(f"unknown locale {locale!r}; write it like nl, nl_NL or en-GB") from None
    if region is None and cldr.language != "en":
        likely = get_global("likely_subtags")
        tag = likely.get(f"{cldr.language}_{script}") or likely.get(cldr.language)
        region = parse_locale(tag)[1] if tag else None
    return ResolvedLocale(cldr, cldr.language, region)


def _nearest(language: str, region: str | None, script: str | None) -> Locale:
    try:
        return Locale.parse("_".join(filter(None, (language, script, region))))
    except UnknownLocaleError:  # a real pairing that CLDR has no file for, such as en_BR
        return Locale.parse("_".join(filter(None, (language, script))))
