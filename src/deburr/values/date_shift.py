"""Relative dates in a shape, such as `3 days ago`: their counts, units and direction."""

import re
from typing import Any

from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import site_words
from deburr.values.date_shape import Slot, SpelledShape
from deburr.values.lexicon import Token

_LEADS = {"ago", "lead", "opens_shift"}


class ShiftPlanner(SpelledShape):
    """The part of the date planner that takes a relative date from a shape."""

    def _read_shifts(self) -> None:
        at = 0
        while at < len(self._tokens):
            stop = self._read_shift(at)
            if stop > at and self._plan.shifts:
                return self._read_bound(at, stop)
            at += 1
        if (at := self._letters.find("D")) >= 0:
            token = self._tokens[at]
            if "now" in token and "w" in self._letters:
                raise self._refusal("no_date", f"{token.text!r} is no date here")
            count, unit = token.meanings.get("shift", (0, "second"))
            self._plan.shifts.append((abs(count), 1 if count > 0 else -1, unit))
            self._take(at, at + 1, "relative", f"{count:+} {unit} from the fetch time")
        return None

    def _read_shift(self, start: int) -> int:
        """Counts with units from here on, and the word for their direction. Returns their end."""
        tokens, at = self._tokens, start
        lead, direction = tokens.at(start - 1), 0
        if "bound" in lead or lead.key == "~" or ("label" in lead and "lead" not in lead):
            lead = (
                tokens.at(start - 2)
                if start > 1 and _LEADS & {*tokens[start - 2].meanings}
                else lead
            )
        counts: list[tuple[Slot, str]] = []
        while not direction and self._is_count(at):
            count = int(tokens[at].meanings.get("one", 0)) or self._slice(at)
            unit = tokens.at(at := at + 1 + (tokens.at(at + 1).key == "+"))
            found = unit.meanings.get(f"after {lead.meanings.get('lead', '')}")
            found = found or unit.meanings.get("after ") or lead.meanings.get("opens_shift")
            found = found or _without_lead(unit)
            if not found and "unit" not in unit:
                break
            direction, name = found or (0, unit.meanings["unit"])
            counts.append((count, name))
            at += bool(unit.meanings) and "number" not in unit
            if direction and "unit" in unit and self._is_count(at + ("and" in tokens.at(at))):
                lead, direction = Token("", "", False, {"ago" if direction < 0 else "in": 1}), 0
            at += not direction and self._is_count(at + 1) and _is_link(tokens.at(at))
        direction = direction or self._direction(lead, start, at, counts)
        if not counts or not direction:
            return start
        self._plan.shifts = [(count, direction, unit) for count, unit in counts]
        at += bool({"ago", "hence"} & {*tokens.at(at).meanings}) or tokens.at(at).key == "+"
        first = start - bool({"in", *_LEADS} & {*tokens.at(start - 1).meanings})
        if "bound" in tokens.at(start - 1) and _LEADS & {*tokens.at(start - 2).meanings}:
            first = start - 2
        self._take(
            first, at, "relative", f"{'before' if direction < 0 else 'after'} the fetch time"
        )
        return at

    def _is_count(self, at: int) -> bool:
        token = self._tokens.at(at)
        if "one" in token:  # but not in "half an hour" or "twenty one"
            return not self._tokens.at(at - 1).is_unknown
        return token.text.isdecimal() and len(token.text) < 5

    def _direction(self, lead: Token, start: int, stop: int, counts: list[Any]) -> int:
        """-1 for a count back from the fetch time, 1 for one ahead, and 0 for neither."""
        after = self._tokens.at(stop)
        if "ago" in after or "ago" in lead or "since" in lead:
            return -1
        if "hence" in after or "in" in lead:
            return 1
        unit = self._tokens.at(start + 1)
        locale = self._settings.locale
        words = site_words(resolve_locale(locale).language).get("dates", {}) if locale else {}
        is_local = unit.key in words.get("local_age_unit", ())
        is_terse = unit.glued and (is_local or "age_unit" in unit) and len(counts) == 1
        if is_terse and not re.search("[ntYMDW@]", self._letters[:start] + self._letters[stop:]):
            is_ahead = any("ahead" in token for token in self._tokens)
            return (
                -1 if self._settings.tense == "past" and not is_ahead else 1
            )  # a job board's "3d"
        return 0

    def _read_bound(self, start: int, stop: int) -> None:
        for at in range(max(start - 2, 0), stop):
            token = self._tokens[at]
            if ("bound" in token and "in" not in token) or token.key in ("+", ">"):
                self._plan.bound = token.meanings.get("bound", "at_least")
                self._take(at, at + 1, "bound")


def _without_lead(unit: Token) -> tuple[int, str] | None:
    """The direction and unit of a past phrase that lacks its opening word.

    Sites drop the first word of `för 3 dagar sedan`.
    """
    shifts = (one for role, one in unit.meanings.items() if role.startswith("after "))
    return next((one for one in shifts if one[0] < 0 and " " in unit.text), None)


def _is_link(token: Token) -> bool:
    return "and" in token or token.key == ","
