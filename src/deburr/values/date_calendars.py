"""Years of other calendars: converted where the calendar is certain, and else refused."""

from collections.abc import Iterator
from datetime import date

from deburr.errors import ParseError
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import data_file
from deburr.values.lexicon import Entry

_DATA = data_file("calendars")
YEAR_ZERO: dict[str, int] = _DATA["year_zero"]
# Years that a site far more often means in these calendars than in the Gregorian one.
BUDDHIST_YEARS = range(2400, 2700)
ISLAMIC_YEARS = range(1300, 1500)  # Persian or Hijri
GREGORIAN_YEARS = range(ISLAMIC_YEARS.stop, BUDDHIST_YEARS.start)  # under every locale
_NEAR_YEARS = range(-25, 11)  # from the fetch, in which two digits choose between calendars


def calendar_of(locale: str | None) -> str | None:
    """The calendar that a locale uses beside the Gregorian one."""
    if locale is None:
        return None
    resolved = resolve_locale(locale)
    name = _DATA["by_region"].get(resolved.region) or _DATA["by_language"].get(resolved.language)
    return str(name) if name else None


def calendar_entries(language: str) -> Iterator[Entry]:
    """Lexicon entries for eras and Persian months. Those under English hold in every locale."""
    for initial, zero in _DATA["era_initials"].get(language, {}).items():
        yield Entry(initial, "era", zero, cased=True)
    if language != "en":
        return
    words = _DATA["words"]
    for name, zero in _DATA["eras"].items():
        yield Entry(name, "era", zero)
        yield Entry(name + words["first_year"], "first_year", zero)
    yield from (Entry(word, "filler") for word in words["year_labels"])
    for month, name in enumerate(words["persian_months"], 1):
        yield Entry(name, "month", month)
        yield Entry(name, "calendar", "persian")


def nearest_year(text: str, digits: int, calendar: str, this_year: int) -> int:
    """The Gregorian year for two digits, where just one calendar puts it near this year."""
    zeros = (0, YEAR_ZERO[calendar]) if calendar in YEAR_ZERO else (0,)
    near = [
        this_year + step
        for zero in zeros
        for step in _NEAR_YEARS
        if (this_year + step - zero) % 100 == digits
    ]
    if len(near) != 1:
        raise other_calendar(text, calendar)
    return near[0]


def from_persian(year: int, month: int, day: int) -> date | None:
    """The Gregorian day for a Persian one; None where there is no such day."""
    from persiantools.jdatetime import JalaliDate  # few sources need it

    try:
        converted: date = JalaliDate(year, month, day).to_gregorian()  # type: ignore[no-untyped-call]
    except ValueError:
        return None
    return converted


def other_calendar(text: str, calendar: str | None) -> ParseError:
    """The error for a date whose calendar is unclear, or cannot be converted exactly."""
    if calendar is None:
        message = "the year seems to be of another calendar"
        return ParseError("other_calendar", text, message, "set the locale")
    message = f"it may be in the {calendar.title()} calendar, and has no certain Gregorian day"
    return ParseError("other_calendar", text, message, "convert it in a hook")
