"""How CLDR says that a locale writes dates, and which time zone a region keeps."""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale
from babel.core import get_global

from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import data_file
from deburr.locales.stored import stored

TIME_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_LITERAL = re.compile(r"'([^']+)'|([^\x00-\x7f]+)")


@stored
def _short_pattern(locale: Locale) -> str:
    return str(locale.date_formats["short"].pattern)


@stored
def _yearless_pattern(locale: Locale) -> str:
    return str(locale.datetime_skeletons["Md"].pattern)


@cache
def date_order_of(locale: str) -> str | None:
    """The locale's order of day, month and year, such as "DMY"; None where it is unknown."""
    resolved = resolve_locale(locale)
    if resolved.region is None:
        return None
    cldr = resolved.cldr
    if cldr.territory is None and resolved.language == "en":
        return "MDY" if resolved.region == "US" else None  # a pairing that CLDR lacks
    pattern = re.sub("'[^']*'", "", _short_pattern(cldr))
    order = "".join(dict.fromkeys(re.findall("[dMy]", pattern))).upper()
    return order if order in ("DMY", "MDY", "YMD") else None


@cache
def date_separators(locale: str) -> frozenset[str]:
    """The marks between the parts of the locale's numeric dates."""
    return frozenset(re.findall("[-/.]", _short_pattern(resolve_locale(locale).cldr)))


@cache
def yearless_order(locale: str | None) -> str:
    """The order of day and month in a date without a year.

    Where the year comes first: Sweden writes 3/8 for the day that Japan writes as 8/3.
    """
    pattern = _yearless_pattern(resolve_locale(locale or "en").cldr)
    return "DMY" if pattern.find("d") < pattern.find("M") else "MDY"


@cache
def main_zone(region: str | None) -> str | None:
    """The time zone of a region; None where it keeps several times."""
    zones = get_global("territory_zones").get(region or "", ())
    return data_file("zones")["main"].get(region) or (zones[0] if len(zones) == 1 else None)


def month_names(locale: Locale) -> Iterator[tuple[str, int]]:
    """Each full or short name of a month, with its number."""
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            yield from ((name, month) for month, name in locale.months[context][width].items())


def weekday_names(locale: Locale) -> Iterator[tuple[str, int]]:
    """Each full or short name of a weekday, with its number from Monday as 0."""
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            yield from ((name, day) for day, name in locale.days[context][width].items())


def day_periods(locale: Locale) -> Iterator[tuple[str, str]]:
    """Each name of a part of the day, with `am`, `pm` or `night`."""
    halves = {"am": "am", "morning": "am", "pm": "pm", "afternoon": "pm", "evening": "pm"}
    for width in ("wide", "abbreviated"):
        for period, name in locale.day_periods["format"][width].items():
            if (kind := period.rstrip("12")) in halves or kind == "night":
                yield name, halves.get(kind, kind)


def format_words(locale: Locale) -> Iterator[str]:
    """The fixed words of the date formats, such as `de` and `г.`."""
    patterns = [format.pattern for format in locale.date_formats.values()]
    for pattern in (*patterns, *locale.datetime_formats.values()):
        yield from (quoted or other for quoted, other in _LITERAL.findall(pattern))


def relative_patterns(locale: Locale) -> Iterator[tuple[str, str, int, str]]:
    """Each pattern such as `{0} days ago`, with its unit, its direction and its plural form."""
    patterns = list(_relative_patterns(locale))
    directions = {(pattern, direction) for pattern, _, direction, _ in patterns}
    # A few locales word the past as they do the future.
    return (one for one in patterns if (one[0], -one[2]) not in directions)


def _relative_patterns(locale: Locale) -> Iterator[tuple[str, str, int, str]]:
    fields = locale._data["date_fields"]  # Babel can only format with these
    for width in ("", "-short", "-narrow"):
        for unit in TIME_UNITS:
            for tense, direction in (("past", -1), ("future", 1)):
                for form, pattern in fields.get(unit + width, {}).get(tense, {}).items():
                    yield pattern, unit, direction, form
