"""Decides whether a built-in preset fits the sources, by the `fits` section of its file."""

import re
from functools import cache
from importlib.resources import as_file, files

from pydantic import Field

from deburr.config.base import Section
from deburr.config.fields import FieldSpec
from deburr.config.load import config_from_data
from deburr.config.paths import UP, fold_key
from deburr.config.presets import preset_names
from deburr.config.yaml_file import load_yaml
from deburr.fields.recognition import Member, mentions
from deburr.fields.registry import type_named


class Sign(Section):
    """Evidence that a source is of the preset's kind. All that it gives has to hold."""

    field: str | None = None  # the source has this field
    options: dict[str, str] = Field(default_factory=dict)  # which was recognised with these options
    key_has: str | None = None  # under a key with a word of this role
    key_matches: str = ""  # or with this pattern
    source_has: str | None = None  # the source's name has a word of this role

    def holds(self, source: str, found: dict[str, Member]) -> bool:
        if self.source_has and not mentions(source, self.source_has):
            return False
        if self.field is None:
            return True
        return (
            (member := found.get(self.field)) is not None
            and self.options.items() <= member.guess.spec.items()
            and (not self.key_has or mentions(member.column.key, self.key_has))
            and bool(re.search(self.key_matches, member.column.key, re.IGNORECASE))
        )


class Fit(Section):
    """What every source must show for `init` to choose a preset."""

    fields: list[str]  # it has all of these
    signs: list[Sign]  # and one of these
    typed: list[str] | None = None  # the fields that must have the preset's type; by default all
    without: tuple[str, ...] = ()  # the options and `map` settings that none of those may need

    def holds(self, preset: str, source: str, found: dict[str, Member]) -> bool:
        specs = preset_fields(preset)
        typed = {n: m.guess for n, m in found.items() if self.typed is None or n in self.typed}
        return (
            found.keys() >= set(self.fields)
            and any(sign.holds(source, found) for sign in self.signs)
            and all(
                type_named(specs[name].type).is_like(type_named(guess.spec["type"]))
                and {*guess.spec, *guess.entry}.isdisjoint(self.without)
                for name, guess in typed.items()
            )
        )


@cache
def preset_fields(name: str) -> dict[str, FieldSpec]:
    return config_from_data({"preset": name}).fields


@cache
def concepts_of(key: str) -> frozenset[str]:
    """The preset fields that know this key, by which `prijs` is `price`."""
    return frozenset(
        name
        for preset in preset_names()
        for name, spec in preset_fields(preset).items()
        if fold_key(key) in map(fold_key, (name, *spec.aliases))
    )


def _fit_of(preset: str) -> Fit | None:
    with as_file(files("deburr.config.presets") / f"{preset}.yaml") as path:
        section = load_yaml(path).data.get("fits")
    return Fit.model_validate(section) if section else None


def fitting_preset(sources: dict[str, list[Member]]) -> str | None:
    """The first preset that fits every source."""
    for preset in preset_names():
        if (fit := _fit_of(preset)) and all(
            fit.holds(preset, name, by_alias(members, preset)) for name, members in sources.items()
        ):
            return preset
    return None


def by_alias(members: list[Member], preset: str) -> dict[str, Member]:
    """The member that each field of the preset would read, where there is one."""
    members = [member for member in members if not member.column.path.startswith(UP)]
    by_key = {fold_key(re.sub(r"\s*\(.*\)$", "", member.column.path)): member for member in members}
    found = {}
    for name, spec in preset_fields(preset).items():
        if keys := [key for key in map(fold_key, (name, *spec.aliases)) if key in by_key]:
            found[name] = by_key[keys[0]]
    return found
