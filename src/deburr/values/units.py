"""Units: what each one measures, by what exact factor, and how a rate of two is written."""

import re
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from deburr.locales.cldr_amounts import groups_by_space
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import data_file, notation
from deburr.values.amount_words import amount_entries, own_entries
from deburr.values.lexicon import Entry, Lexicon, Tokens
from deburr.values.numeral import NUMBER
from deburr.values.settings import Settings

_NOTATION = notation("units")
MAX_COUNT_DIGITS = 6  # of the 100 in `per 100 g`
# The 2 of m2 and ft^2, and the 3 of m3.
_POWER = re.compile(r"(?:(?<=[mм])|(?<=ft|in|yd|mi))\^?([23])(?![0-9]|[.,][0-9]|[^\W\d])", re.I)
_OWN_UNIT = re.compile(r"\s*([0-9][0-9./]*)?\s*(.+?)\s*")
_KEY_GAPS = re.compile(r"[_\-()\[\]:]|(?<=[a-z]{2})(?=[A-Z][a-z])")  # snake_case, camelCase
_SUBSTANCE = re.compile(r"(?<=g) CO[2₂](?= ?/)")  # 120 g CO2/km is in g/km
SPEED = "length/duration"


class Unit(NamedTuple):
    """A unit of measure, or a rate of two."""

    name: str
    dimension: str  # "mass", or for a rate "length/calendar"
    factor: Fraction  # to the dimension's base

    def per(self, other: "Unit", count: int = 1) -> "Unit":
        """The rate of this unit to so many of another."""
        below = other.name if count == 1 else f"{count} {other.name}"
        dimension = f"{self.dimension}/{other.dimension}"
        return Unit(f"{self.name}/{below}", dimension, self.factor / other.factor / count)

    @property
    def public_dimension(self) -> str:
        """The dimension as users see it, in which months are a duration too."""
        return (
            "speed" if self.dimension == SPEED else self.dimension.replace("calendar", "duration")
        )


class Units:
    """The units and words of one locale, with the user's additions."""

    def __init__(
        self,
        locale: str | None,
        words: tuple[tuple[str, str], ...],
        units: tuple[tuple[str, str], ...],
    ) -> None:
        region = resolve_locale(locale).region if locale else None
        is_imperial = region in _NOTATION["imperial_regions"]
        self.groups_by_space = groups_by_space(resolve_locale(locale).cldr) if locale else None
        self._by_name = dict(_bundled(region, is_imperial))
        own = [*own_entries(words), *(Entry(name, "unit", name) for name, _ in units)]
        if is_imperial:
            own += (Entry(s, "unit", name) for s, name in _NOTATION["imperial_signs"].items())
        self.lexicon = Lexicon(amount_entries, locale, own)
        for name, definition in units:
            self._by_name[name] = self._defined(name, definition)

    def __getitem__(self, name: str) -> Unit:
        return self._by_name[name]

    def cut(self, text: str, *, widely: bool = True) -> Tokens:
        """Cut text into tokens with the meanings that they have around amounts."""
        text = _POWER.sub(lambda power: "²" if power[1] == "2" else "³", _SUBSTANCE.sub("", text))
        return Tokens(self.lexicon.cut(text, NUMBER, widely=widely))

    def base_of(self, unit: Unit) -> Unit:
        """The unit in which a dimension is given when none is asked for."""
        if unit.dimension == SPEED:
            return self["km/hour"]
        top, *below = (self[next(iter(data_file("units")[d]))] for d in unit.dimension.split("/"))
        return top.per(below[0]) if below else top

    def named(self, text: str) -> Unit:
        """The unit that a config names. Raises ValueError for an unknown one."""
        if text in self._by_name:
            return self[text]
        tokens = self.cut(" ".join(text.split()))
        unit, last = self.unit_at(tokens, 0)
        if unit is None or last != len(tokens) - 1:
            raise ValueError(f"{text!r} is not a unit such as g, ml, kWh, month or km/year")
        return unit

    def unit_at(self, tokens: Tokens, at: int) -> tuple[Unit | None, int]:
        """The unit or rate that starts here, and the position of its last token."""
        unit = self._by_name.get(tokens.at(at).meanings.get("unit", ""))
        if unit is None or "/" in unit.dimension:
            return unit, at
        below, count, last = self.per_at(tokens, at + 1)
        is_pair = below and count != 1 and below.dimension == unit.dimension  # 12 oz / 340 g
        is_pair = is_pair or (count != 1 and unit.dimension == "count")  # 6 stuks à 33 cl
        if below is None or is_pair or below.dimension == "count" or "/" in below.dimension:
            return unit, at
        return unit.per(below, count), last

    def per_at(self, tokens: Tokens, at: int) -> tuple[Unit | None, int, int]:
        """Read `/month`, `monthly` or `per 100 g` as its unit, count and last position."""
        first, second = tokens.at(at), tokens.at(at + 1)
        if "period" in first:
            return self[first.meanings["period"]], 1, at
        if "per" not in first:
            return None, 1, at
        count = 1
        if second.key.isdecimal() and len(second.key) <= MAX_COUNT_DIGITS and int(second.key):
            count, at = int(second.key), at + 1
            if first.key == "/" and count not in (1, 10, 100, 1000):
                return None, 1, at
        meanings = tokens.at(at + 1).meanings
        name = meanings.get("per_unit") or meanings.get("unit") or meanings.get("period", "")
        return self._by_name.get(name), count, at + 1

    def in_key(self, key: str, *, widely: bool = False) -> list[Unit]:
        """The units that an input key names, as `miles_per_annum` and `Weight (kg)` do.

        Only `widely`, where the dimension is known, is the `h` of `size_h` an hour.
        """
        tokens, found, at = self.cut(" ".join(_KEY_GAPS.sub(" ", key).split()), widely=False), [], 0
        while at < len(tokens):
            unit, last = self.unit_at(tokens, at)
            below = self._by_name.get(tokens.at(last + 1).meanings.get("unit", ""))
            if unit and below and below.dimension == "calendar" != unit.dimension:  # km_year
                unit, last = unit.per(below), last + 1
            is_word = tokens[at].key in _NOTATION["words_in_keys"] and last < len(tokens) - 1
            is_initial = tokens[at].key in _NOTATION["initials_in_keys"] and not widely
            is_initial = (is_initial and "(" not in key) or len(key) == 1
            if unit is None and (per := self.per_at(tokens, at))[0]:
                unit, last = self["piece"].per(per[0], per[1]), per[2]
            if unit and not (is_word or is_initial):
                found.append(unit)
            at = last + 1
        return found

    def _defined(self, name: str, definition: str) -> Unit:
        parts = _OWN_UNIT.fullmatch(definition)
        try:
            unit, factor = (
                self.named(parts[2] if parts else ""),
                Fraction((parts and parts[1]) or 1),
            )
            if factor:
                return Unit(name, unit.dimension, unit.factor * factor)
        except (ValueError, ZeroDivisionError):
            pass
        raise ValueError(f"define the unit {name!r} as a number and a known unit, like 24 piece")


def units_for(settings: Settings) -> Units:
    """The units and words for these settings, shared by all with the same locale and additions."""
    return _units(settings.locale, settings.words, settings.units)


_units = cache(Units)


@cache
def _bundled(region: str | None, is_imperial: bool) -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for dimension, table in data_file("units").items():
        for name, unit in table.items():
            if dimension == "rates":
                top, _, below = name.partition("/")
                units[name] = units[top].per(units[below])
            else:
                factor = unit.get("imperial", unit["is"]) if is_imperial else unit["is"]
                factor = unit.get("regions", {}).get(region, factor)
                units[name] = Unit(name, dimension, Fraction(factor))
    return units
