"""The settings whose value only a person knows, by the code of the problem that they settle."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple
from zoneinfo import available_timezones

PERIODS = ("hour", "day", "week", "month", "year")
_LOCALES = (
    "en_US",
    "en_GB",
    "en_IE",
    "en_IN",
    "en_AU",
    "de_DE",
    "fr_FR",
    "es_ES",
    "nl_NL",
    "zh_CN",
)


class Prompt(NamedTuple):
    """A setting whose value only a person knows."""

    label: str
    level: str
    key: str
    prompt: str
    stand_in: str | None
    choices: Callable[[], Sequence[str]] = tuple


@cache
def _zones() -> list[str]:
    return ["UTC", *sorted(zone for zone in available_timezones() if "/" in zone)]


CURRENCY = Prompt("Name the currency", "map", "currency", "A code such as EUR", "EUR")
LOCALE = Prompt("Name the locale", "map", "locale", "A locale", None, lambda: _LOCALES)
HOURS = Prompt("Give the working week", "top", "hours_per_week", "Hours in a week", "40")
DAYS = Prompt("Give the working days", "top", "days_per_week", "Working days in a week", "5")
PROMPTS = {
    "relative_url": [
        Prompt("Give the site's address", "map", "base_url", "https://…", "https://example.com")
    ],
    "no_timezone": [Prompt("Name the zone", "map", "timezone", "A time zone", "UTC", _zones)],
    "ambiguous_zone": [LOCALE],
    "ambiguous_word": [LOCALE],
    "ambiguous_number": [LOCALE],
    "ambiguous_term": [LOCALE],
    "no_currency": [CURRENCY],
    "no_working_week": [HOURS, DAYS],
    "no_vat_rate": [Prompt("Give the VAT rate", "source", "vat_rate", "Percent", "21")],
    "no_tax_status": [
        Prompt(
            "Say if tax is in it", "map", "tax", "Tax is", None, lambda: ("included", "excluded")
        )
    ],
    "no_period": [Prompt("Name their period", "field", "per", "Per", None, lambda: PERIODS)],
}
