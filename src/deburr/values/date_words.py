"""The words in and around dates, gathered into one lexicon."""

from collections.abc import Iterator
from typing import Final

from babel import Locale

from deburr.locales import cldr_amounts, cldr_dates
from deburr.locales.site_words import data_file, notation, site_words
from deburr.values.date_calendars import calendar_entries
from deburr.values.lexicon import DISPUTED, Entry
from deburr.values.quantity_words import number_words

WORD_MEANINGS: Final = frozenset({"label", "now", "today", "yesterday", "tomorrow", "ago"})
_DAYS = {"today": 0, "yesterday": -1, "tomorrow": 1}
_IMPLIED_COUNTS = {"one": 1, "two": 2}


def own_entries(words: tuple[tuple[str, str], ...]) -> Iterator[Entry]:
    """Lexicon entries for the words that the user gave a meaning."""
    for word, meaning in words:
        if meaning in _DAYS:
            yield Entry(word, "shift", (_DAYS[meaning], "day"))
        elif meaning in WORD_MEANINGS:
            yield Entry(word, meaning)


def date_entries(locale: Locale) -> Iterator[Entry]:
    """A locale's lexicon entries for dates, from its word file and CLDR."""
    yield from _site_entries(locale.language)
    yield from calendar_entries(locale.language)
    yield from (Entry(word, "one", int(n)) for word, n in number_words(locale.language).items())
    yield from (Entry(word, "one", count) for word, count in _larger_counts(locale.language))
    if locale.language == "en":
        yield from (
            Entry(sign, role) for role, signs in notation("date_markers").items() for sign in signs
        )
        yield Entry("T", "iso_mark", cased=True)  # or each ISO time would load every language
        for name, meaning in data_file("zones")["names"].items():
            yield Entry(name, "zone", meaning, cased=name not in ("UTC", "GMT"))
    for name, month in cldr_dates.month_names(locale):
        if not any(map(str.isdigit, name)):
            yield Entry(name, "month", month)
        elif name[0].isalpha() and name.endswith(f" {month}"):  # Vietnamese: tháng 8
            yield Entry(name.rpartition(" ")[0], "month_lead")
    yield from (Entry(name, "weekday", day) for name, day in cldr_dates.weekday_names(locale))
    yield from (Entry(name, "half", half) for name, half in cldr_dates.day_periods(locale))
    yield from (Entry(word, "filler") for word in cldr_dates.format_words(locale))
    for unit in cldr_dates.TIME_UNITS:
        for name, is_long in cldr_amounts.unit_names(locale, f"duration-{unit}"):
            if is_long or len(name.strip(" \xa0.")) > 1:
                yield Entry(name, "unit", unit)
    yield from _relative_entries(locale)


def _relative_entries(locale: Locale) -> Iterator[Entry]:
    """Entries for CLDR's phrases such as `3 days ago`.

    The words after the number have a role that names the words before it.
    """
    for pattern, unit, direction, form in cldr_dates.relative_patterns(locale):
        before, number, after = (part.strip() for part in pattern.partition("{0}"))
        if unit == "month" and after.strip(".") == "m":  # sites write that for minutes
            yield Entry(after, DISPUTED)
        elif not number:
            if form in _IMPLIED_COUNTS:
                yield Entry(before, "shift", (direction * _IMPLIED_COUNTS[form], unit))
        elif not after.strip("."):
            yield Entry(before, "opens_shift", (direction, unit))
        elif not before or any(map(str.isalpha, before)):
            yield Entry(before, "lead", before)
            yield Entry(after, f"after {before}", (direction, unit))


def _site_entries(language: str) -> Iterator[Entry]:
    words = site_words(language)
    for role, entries in words.get("dates", {}).items():
        if role == "to":  # a range is split before its ends are read
            continue
        if isinstance(entries, list):
            yield from (Entry(word, role) for word in entries)
            continue
        for name, spellings in entries.items():
            count, _, unit = name.partition(" ")
            value = (
                (int(count), unit) if role == "shift" else int(name) if name.isdecimal() else name
            )
            yield from (Entry(word, role, value) for word in spellings)


def _larger_counts(language: str) -> Iterator[tuple[str, int]]:
    """The spelled counts from 13 to 59, as in `twenty one days ago`."""
    dates = site_words(language).get("dates", {})
    yield from ((word, count) for count, word in enumerate(dates.get("teens", ()), 13))
    ones = [(word, int(n)) for word, n in number_words(language).items() if int(n) < 10]
    for tens, word in enumerate(dates.get("tens", ()), 2):
        yield word, 10 * tens
        yield from ((f"{word}{gap}{one}", 10 * tens + n) for one, n in ones for gap in " -")
