"""Lines the columns of several sources up as fields, on a preset where one truly fits."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from deburr.config.paths import fold_key
from deburr.config.presets import preset_names
from deburr.draft.infer import FALLBACK_TYPE, guess_of
from deburr.draft.presets import by_alias, preset_fields
from deburr.draft.sample import Sample
from deburr.fields.base import WORDS, FieldType
from deburr.fields.recognition import Member, words_of
from deburr.fields.registry import type_named
from deburr.locales.site_words import key_names

_LONGEST_NAME = 40  # characters


def _type_of(member: Member) -> type[FieldType]:
    return type_named(member.guess.spec["type"])


@dataclass
class DraftField:
    """A field of the draft, with the column that fills it in each source."""

    name: str
    members: dict[str, Member] = field(default_factory=dict)  # by source
    is_preset: bool = False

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
            if _type_of(m).is_price
            and stem in (words_of(m.column.key), words_of(m.column.key)[:-1])
        )
        whole = next(wholes, None)
        if whole and all(len(text) == 2 for text in cents.column.texts):
            mark = "." if any("," in text for text in whole.column.texts) else ","
            whole.guess.entry |= {"join": [whole.column.path, cents.column.path], "with": mark}
            whole.column.key = " ".join(stem)
            members.remove(cents)
    return members


def lined_up(sources: dict[str, list[Member]], preset: str | None) -> list[DraftField]:
    """Put each column in a field: the preset's, another source's, or a new one."""
    fields = {
        name: DraftField(name, is_preset=True) for name in (preset_fields(preset) if preset else ())
    }
    for source, members in sources.items():
        taken = by_alias(members, preset) if preset else {}
        for name, member in taken.items():
            fields[name].members[source] = member
        rest = [member for member in members if member not in taken.values()]
        for test in (_same_name, _same_content):
            for member in list(rest):
                matches = [
                    f
                    for f in fields.values()
                    if not f.is_preset and source not in f.members and test(f, member)
                ]
                if len(matches) == 1 and sum(test(matches[0], other) for other in rest) == 1:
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


@cache
def _concepts(key: str) -> frozenset[str]:
    """The preset fields that know this key, by which `prijs` is `price`."""
    fields = {name: spec for one in preset_names() for name, spec in preset_fields(one).items()}
    known = (
        name
        for name, spec in fields.items()
        if fold_key(key) in map(fold_key, (name, *spec.aliases))
    )
    return frozenset({fold_key(key), *known})


def _same_name(field: DraftField, member: Member) -> bool:
    first = next(iter(field.members.values()))
    one, other = _type_of(first), _type_of(member)
    is_bare = one.bare_family in other.families or other.bare_family in one.families
    return (
        (is_bare or one.is_like(other))
        and first.guess.spec.get("list") == member.guess.spec.get("list")
        and one.can_line_up(first.guess, member.guess)
        and bool(_concepts(first.column.key) & _concepts(member.column.key))
    )


def _same_content(field: DraftField, member: Member) -> bool:
    first = next(iter(field.members.values()))
    one, other = _type_of(first), _type_of(member)
    return (
        (one is other or (WORDS in one.families and WORDS in other.families))
        and first.column.is_list == member.column.is_list
        and one.has_same_content(first, member)
    )
