"""What a draft adds to its preset: the `map` entries and options that the sources need."""

from typing import Any

from deburr.config.paths import UP, fold_key, levels_up
from deburr.draft.fields import DraftField
from deburr.draft.likeness import type_of
from deburr.draft.presets import (
    by_alias,
    by_find_in,
    folded_path,
    has_type_of,
    keys_of,
    preset_fields,
)
from deburr.draft.sample import Sample
from deburr.fields.base import WORDS
from deburr.fields.recognition import HALF, Member
from deburr.result import Result


def own_members(members: list[Member], sample: Sample) -> list[Member]:
    """The members that describe a record, and not the file's wrapper."""
    return [one for one in members if sample.options.each or not one.column.path.startswith(UP)]


def preset_entries(
    preset: str, members: list[Member], taken: dict[str, Member]
) -> dict[str, dict[str, Any]]:
    """The `map` entries for what the preset's fields would not find, or should not, by name."""
    entries: dict[str, dict[str, Any]] = {}
    known, texts = by_alias(members, preset), by_find_in(members, preset)
    for name in preset_fields(preset):
        if member := taken.get(name):
            is_found = _is_plain(member) and folded_path(member) in keys_of(preset, name)
            is_found = is_found or "join" in member.guess.entry
            entries[name] = ({} if is_found else {"from": member.column.path}) | member.guess.entry
        elif name in known:
            entries[name] = {"value": ""}  # the key of that name holds something else
        elif (text := texts.get(name)) and not _is_plain(text):
            entries[name] = {"from": text.column.path, "find": True}
    return {name: entry for name, entry in entries.items() if entry}


def _is_plain(member: Member) -> bool:
    """Whether the column stands in the record itself, under the key that it is known by."""
    path, key = member.column.path, member.column.key
    return not levels_up(path)[0] and fold_key(path) == fold_key(key) and "." not in path[:-1]


def well_read(
    preset: str, taken: dict[str, Member], result: Result, sample: Sample, asked: set[str]
) -> dict[str, Member]:
    """The members less those of another type that the preset's optional fields mostly blank.

    A field in `asked` only waits for the answer to a question, and keeps its member.
    """
    specs, kept_share = preset_fields(preset), result.clean.height / max(len(sample.records), 1)

    def is_read(member: Member) -> bool:
        names = [name for name, other in taken.items() if other is member]
        if not asked.isdisjoint(names) and WORDS not in type_of(member).families:
            return True
        filled = sum(result.clean[name].count() for name in names)
        return filled >= HALF * kept_share * member.column.values.total() or any(
            specs[name].required or has_type_of(member, specs[name]) for name in names
        )

    return {name: member for name, member in taken.items() if is_read(member)}


def added_parts(preset: str, field: DraftField) -> dict[str, list[str]]:
    """The option `parts` for a preset's price, where the sources have ranges or `from` prices."""
    spec = preset_fields(preset)[field.name]
    own = list(getattr(spec, "parts", ()))
    seen = [
        part
        for member in field.members.values()
        if type_of(member).is_price and has_type_of(member, spec)
        for part in member.guess.spec.get("parts", ())
        if part != "per"  # a price for another period is not the preset's
    ]
    parts = list(dict.fromkeys(own + seen))
    return {"parts": parts} if parts != own else {}
