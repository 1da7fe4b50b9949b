"""Lines the columns of several sources up as fields, on a preset where one truly fits."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from statistics import median_low
from typing import Any

from deburr.draft.infer import FALLBACK_TYPE, guess_of
from deburr.draft.likeness import mark_siblings, same_by_content, same_by_name, type_of
from deburr.draft.locale import prices_in
from deburr.draft.presets import preset_fields
from deburr.draft.sample import Sample
from deburr.fields.base import FieldType
from deburr.fields.recognition import Member, words_of
from deburr.fields.registry import type_named
from deburr.locales.currencies import units_per_euro
from deburr.locales.site_words import key_names

_LONGEST_NAME = 40  # characters


@dataclass
class DraftField:
    """A field of the draft, with the column that fills it in each source."""

    name: str
    members: dict[str, Member] = field(default_factory=dict)  # by source
    is_preset: bool = False

    def takes(self, member: Member, test: Callable[[Member, Member], bool]) -> bool:
        """Whether the test finds the member to hold the same as the field's first column."""
        return test(next(iter(self.members.values())), member)

    @property
    def type_name(self) -> str:
        """The members' one type, or else one that holds the values of them all."""
        names = {member.guess.spec["type"] for member in self.members.values()}
        broadest: str = max(sorted(names), key=lambda name: type_named(name).breadth)
        return broadest if len(names) == 1 or type_named(broadest).breadth else FALLBACK_TYPE

    @property
    def field_type(self) -> type[FieldType]:
        return type_named(self.type_name)

    @property
    def spec(self) -> dict[str, Any]:
        specs = [member.guess.spec for member in self.members.values()]
        return {"type": self.type_name} | self.field_type.merged_options(specs)


def members_of(sample: Sample, locale: str | None) -> list[Member]:
    """Guess each column's type, and join a column of cents to its price."""
    members = [Member(column, guess_of(column, locale)) for column in sample.columns]
    for cents in [m for m in members if m.column.is_named("cents")]:
        stem = [word for word in words_of(cents.column.key) if word not in key_names("cents")]
        wholes = (
            m
            for m in members
            if type_of(m).is_price and stem in (words_of(m.column.key), words_of(m.column.key)[:-1])
        )
        whole = next(wholes, None)
        if whole and all(len(text) == 2 for text in cents.column.texts):
            mark = "." if any("," in text for text in whole.column.texts) else ","
            whole.guess.entry |= {"join": [whole.column.path, cents.column.path], "with": mark}
            whole.column.key = " ".join(stem)
            members.remove(cents)
    for member in members:
        member.usual_price = _usual_price(member, locale) if type_of(member).is_price else None
    mark_siblings(members)
    return members


def _usual_price(member: Member, locale: str | None) -> Decimal | None:
    prices = [one.amount / units_per_euro(one.currency) for one in prices_in(member.column, locale)]
    return median_low(prices) if prices else None


def lined_up(
    sources: dict[str, list[Member]],
    preset: str | None,
    taken_by_source: dict[str, dict[str, Member]],
) -> list[DraftField]:
    """Put each column in a field: the preset's that takes it, another source's, or a new one."""
    fields = {
        name: DraftField(name, is_preset=True) for name in (preset_fields(preset) if preset else ())
    }
    for source, members in sources.items():
        taken = taken_by_source.get(source, {})
        for name, member in taken.items():
            fields[name].members[source] = member
        rest = [member for member in members if member not in taken.values()]
        for test in (same_by_name, same_by_content):
            for member in list(rest):
                matches = [
                    f
                    for f in fields.values()
                    if not f.is_preset and source not in f.members and f.takes(member, test)
                ]
                if len(matches) == 1 and sum(matches[0].takes(other, test) for other in rest) == 1:
                    matches[0].members[source] = member
                    rest.remove(member)
        for member in rest:
            name = _free_name(member.column.key, fields)
            fields[name] = DraftField(name, {source: member})
    return list(fields.values())


def _free_name(key: str, fields: dict[str, DraftField]) -> str:
    stem = "_".join(words_of(re.sub(r"[^\w ]", " ", key)))[:_LONGEST_NAME] or "field"
    names = (stem, *(f"{stem}_{number}" for number in range(2, len(fields) + 3)))
    suffixes = ("raw", "currency", "tax", "max", "per", "bound", "count", "unit")
    taken = {*fields, *(f"{field}_{suffix}" for field in fields for suffix in suffixes)}
    taken |= {field.removesuffix(f"_{suffix}") for field in fields for suffix in suffixes}
    return next(name for name in names if name not in taken)
