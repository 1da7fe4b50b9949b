"""Decides which built-in presets fit the sources, by the `fits` section of their files."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import as_file, files

from pydantic import Field

from deburr.config.base import Section, listed
from deburr.config.fields import FieldSpec
from deburr.config.load import config_from_data
from deburr.config.paths import fold_key, levels_up
from deburr.config.presets import key_lists, preset_names
from deburr.config.yaml_file import load_yaml
from deburr.fields.recognition import Member, mentions, words_of
from deburr.fields.registry import type_named

_UNIT_AFTER = re.compile(r"\s*\(.*\)$")


class Sign(Section):
    """Evidence that a source is of the preset's kind. All that it gives has to hold."""

    field: str | None = None  # the source has this field
    options: dict[str, str] = Field(default_factory=dict)  # which was recognised with these options
    dimension: str | None = None  # as measuring this
    key_has: str | None = None  # under a key with a word of this role
    key_matches: str = ""  # or with this pattern
    source_has: str | None = None  # the source's name has a word of this role
    has: tuple[str, ...] = ()  # the source has a key of one of these lists in keys.toml
    lacks: tuple[str, ...] = ()  # and none of these

    def holds(self, source: str, members: list[Member], found: dict[str, Member]) -> bool:
        if self.source_has and not mentions(source, self.source_has):
            return False
        if (self.has and not _has_key(members, self.has)) or _has_key(members, self.lacks):
            return False
        if self.field is None:
            return True
        return (
            (member := found.get(self.field)) is not None
            and self.options.items() <= member.guess.spec.items()
            and self.dimension in (None, member.guess.dimension)
            and (not self.key_has or mentions(member.column.key, self.key_has))
            and bool(re.search(self.key_matches, member.column.key, re.IGNORECASE))
        )


class Fit(Section):
    """What every source must show for `init` to choose a preset."""

    fields: list[str]  # it has all of these, or a text to find them in
    signs: list[Sign]  # and some of these
    signs_needed: int = 1
    never: tuple[str, ...] = ()  # but no key of these lists in keys.toml
    typed: list[str] | None = None  # the fields that must have the preset's type; by default all
    without: tuple[str, ...] = ()  # the options and `map` settings that no field may need
    from_parent: tuple[str, ...] = ()  # the fields for which a parent's key beats the item's
    is_general: bool = False  # it is tried after the others

    def holds(self, preset: str, source: str, members: list[Member]) -> bool:
        specs, found = preset_fields(preset), by_alias(members, preset)
        typed = found.keys() if self.typed is None else found.keys() & self.typed
        return (
            found.keys() | by_find_in(members, preset).keys() >= set(self.fields)
            and not _has_key(members, self.never)
            and sum(sign.holds(source, members, found) for sign in self.signs) >= self.signs_needed
            and all(has_type_of(found[name], specs[name]) for name in typed)
            and all(
                {*m.guess.spec, *m.guess.entry}.isdisjoint(self.without) for m in found.values()
            )
        )


def has_type_of(member: Member, spec: FieldSpec) -> bool:
    """Whether the column was recognised as the field's type, or one like it."""
    return type_named(spec.type).is_like(type_named(member.guess.spec["type"]))


@cache
def preset_fields(name: str) -> dict[str, FieldSpec]:
    return config_from_data({"preset": name}).fields


@cache
def keys_of(preset: str, field: str) -> tuple[str, ...]:
    """The folded keys that a preset's field reads, the best first."""
    return tuple(map(fold_key, (field, *preset_fields(preset)[field].aliases)))


@cache
def concepts_of(key: str) -> frozenset[str]:
    """The preset fields that know this key, by which `prijs` is `price`."""
    return frozenset(
        name
        for preset in preset_names()
        for name in preset_fields(preset)
        if fold_key(key) in keys_of(preset, name)
    )


@cache
def _fits() -> dict[str, Fit]:
    fits = {}
    for preset in preset_names():
        with as_file(files("deburr.config.presets") / f"{preset}.yaml") as path:
            if section := load_yaml(path).data.get("fits"):
                fits[preset] = Fit.model_validate(section)
    return dict(sorted(fits.items(), key=lambda named: named[1].is_general))


def fitting_presets(sources: dict[str, list[Member]]) -> Iterator[str]:
    """The presets that fit every source, the most specific first."""
    for preset, fit in _fits().items():
        if all(fit.holds(preset, name, members) for name, members in sources.items()):
            yield preset


def folded_path(member: Member) -> str:
    """The name by which a run finds the column without a `map`."""
    return fold_key(_UNIT_AFTER.sub("", levels_up(member.column.path)[1]))


def _loose_keys(path: str) -> list[str]:
    """What `ad_price` and `Product names` come down to. A nested key may be another thing's."""
    if "." in path:
        return []
    words = words_of(path)
    bare = "".join(word for word in words if word not in key_lists()["fillers"])
    keys = [bare] if len(words) > 1 and not re.search("[%#]", path) else []
    plurals = [key for key in (*keys, fold_key(path)) if key.endswith(("names", "prices"))]
    return [fold_key(key) for key in keys] + [key[:-1] for key in plurals]


def _by_key(members: list[Member], *, parents_first: bool = False) -> dict[str, Member]:
    """The members by their keys and labels. Of two with one key, the nearer level wins."""
    ordered = sorted(members, key=lambda m: levels_up(m.column.path)[0], reverse=not parents_first)
    labelled = {fold_key(_UNIT_AFTER.sub("", member.column.key)): member for member in ordered}
    loose = {key: member for member in ordered for key in _loose_keys(member.column.path)}
    return loose | labelled | {folded_path(member): member for member in ordered}


def _has_key(members: list[Member], lists: Iterable[str]) -> bool:
    keys = _by_key(members)
    return any(fold_key(key) in keys for name in lists for key in key_lists()[name])


def by_alias(members: list[Member], preset: str) -> dict[str, Member]:
    """The member that each field of the preset would read, where there is one."""
    from_parent = fit.from_parent if (fit := _fits().get(preset)) else ()
    found = {}
    for name, spec in preset_fields(preset).items():
        by_key = _by_key(members, parents_first=name in from_parent)
        known = [by_key[key] for key in keys_of(preset, name) if key in by_key]
        if name in from_parent:
            known.sort(key=lambda member: not levels_up(member.column.path)[0])
        elif not type_named(spec.type).is_inherited:
            known = [member for member in known if not levels_up(member.column.path)[0]]
        if known:
            found[name] = known[0]
    return _by_vocabulary([m for m in members if m not in found.values()], preset) | found


def _by_vocabulary(members: list[Member], preset: str) -> dict[str, Member]:
    """For each field with a vocabulary, the only member that was recognised by its terms."""
    found = {}
    for name, spec in preset_fields(preset).items():
        own = listed(getattr(spec, "vocabulary", None) or [])
        alike = [member for member in members if member.guess.spec.get("vocabulary") in own]
        if len(alike) == 1:
            found[name] = alike[0]
    return found


def by_find_in(members: list[Member], preset: str) -> dict[str, Member]:
    """The member in whose text each field of the preset would look for its value."""
    by_key = _by_key(members)
    return {
        name: by_key[key]
        for name, spec in preset_fields(preset).items()
        for key in map(fold_key, reversed(getattr(spec, "find_in", ())))
        if key in by_key
    }
