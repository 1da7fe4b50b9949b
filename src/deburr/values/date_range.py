"""A range of dates: split at its link, with each end completed from the other."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import Any, NamedTuple

from deburr.errors import ParseError
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import site_words
from deburr.values.numeral import with_ascii_digits
from deburr.values.settings import Settings
from deburr.values.temporal import DateReader, DatetimeReader, Moment
from deburr.values.text import repair_text

Reader = DateReader | DatetimeReader

_MAX_LINKS = 8  # two ISO times with offsets have seven dashes
_DIGIT = re.compile("[0-9]")
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th|er)?"
_CLOCK = r"[0-9]{1,2}(?:[:h][0-9]{2}|(?= ?[ap]\.?m\b))"
# An end that leaves out what it shares with the other, and the other with that part marked.
_LONE_DAY = re.compile(rf"(\D*{_DAY})\.?"), re.compile(rf"{_DAY}(\D.*)")  # 3-5 May
_LATER_DAY = re.compile(rf"(\D+){_DAY}"), re.compile(rf"{_DAY}(?:,? [0-9]{{4}})?")  # May 3-5
_LATER_TIME = re.compile(rf"(?i)(.*[ T]){_CLOCK}(\D*)"), re.compile(rf"(?i){_CLOCK}(\D*)")


class DateRange(NamedTuple):
    """The ends of a range, and the text of each once it is complete."""

    start: Moment[Any]
    end: Moment[Any]
    texts: tuple[str, str]


def read_range(reader: Reader, text: str, now: date | None) -> DateRange | None:
    """The range in a text; None unless exactly one way of splitting it gives two dates."""
    found = []
    for texts in _splits(with_ascii_digits(repair_text(text)), reader.settings.locale):
        with suppress(ParseError):
            start, end = _ends(_in_proven_order(reader, texts, now), texts, now)
            if start.value <= end.value and not (start.bound or end.bound):
                found.append(DateRange(start, end, texts))
    return found[0] if len(found) == 1 else None


def _splits(text: str, locale: str | None) -> Iterator[tuple[str, str]]:
    links = list(_links(locale).finditer(text))
    for link in links if len(links) <= _MAX_LINKS else ():
        left, right = text[: link.start()].strip(), text[link.end() :].strip()
        if not (_DIGIT.search(left) and _DIGIT.search(right)):
            continue  # Mon-Fri
        yield left, right
        if (own := _LONE_DAY[0].fullmatch(left)) and (other := _LONE_DAY[1].fullmatch(right)):
            yield own[1] + other[1], right
        if (other := _LATER_DAY[0].fullmatch(left)) and _LATER_DAY[1].fullmatch(right):
            yield left, other[1] + right
        if (other := _LATER_TIME[0].fullmatch(left)) and (own := _LATER_TIME[1].fullmatch(right)):
            if own[1] or not other[2]:  # a `pm` or a zone at the end holds for both
                yield left + ("" if other[2] else own[1]), other[1] + right


@cache
def _links(locale: str | None) -> re.Pattern[str]:
    tables = map(site_words, {"en", resolve_locale(locale or "en").language})
    words = {
        w for t in tables for kind in ("amounts", "dates") for w in t.get(kind, {}).get("to", ())
    }
    spelled = "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
    return re.compile(rf"(?i)[-–—~〜至]|(?<= )(?:{spelled})(?= )")


def _in_proven_order(reader: Reader, texts: tuple[str, str], now: date | None) -> Reader:
    """A reader for the date order that one of the ends proves, so that both are read alike."""
    for text in texts:
        with suppress(ParseError):
            if (vote := reader.read(text, now).vote) in ("DMY", "MDY"):
                return _varied(reader, date_order=vote)
    return reader


def _ends(reader: Reader, texts: tuple[str, str], now: date | None) -> tuple[Moment[Any], ...]:
    """Read both ends. One without a year is the nearest such day to the other."""
    first, last = texts
    lacks_year = [reader.lacks_year(text) for text in texts]
    if lacks_year[0] and (not lacks_year[1] or reader.settings.tense == "future"):
        end = reader.read(last, now)
        return _varied(reader, tense="past").read(first, end.value), end
    start = reader.read(first, now)
    if lacks_year[1]:
        return start, _varied(reader, tense="future").read(last, start.value)
    return start, reader.read(last, now)


def _varied(reader: Reader, **changes: Any) -> Reader:
    return _reader(type(reader), reader.settings._replace(**changes))  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _reader(kind: type[Reader], settings: Settings) -> Reader:
    return kind(settings)
