"""Tells what a JSON object is: a wrapper around records, a table keyed by ids, or one record."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from deburr.config.paths import Key, fold_key, steps_of
from deburr.read.json_spans import KEY, repair_json, value_end
from deburr.read.options import UnclearRecords

ITSELF = "."  # as `records`: the object is the record
LIST_OF_OBJECTS = re.compile(rb"\[\s*\{")
_EMPTY_LIST = re.compile(rb"\[\s*\]")
_LINKED_DATA = {"@type", "@graph", "json-ld", "microdata", "opengraph", "microformat", "rdfa"}
_SAMPLE = 200  # entries that tell whether an object is a table
_MAX_CHOICES = 10
_FEW_VALUES = 2  # that any wrapper may have beside its records


class Member(NamedTuple):
    """A value in an object: the keys that lead to it, and its range of bytes."""

    path: tuple[str, ...]
    start: int
    stop: int | None  # None where the value is cut off or broken


@cache
def _keys(role: str) -> frozenset[str]:
    table = tomllib.loads(files(__package__).joinpath("json_keys.toml").read_text("utf-8"))
    return frozenset(map(fold_key, table[role]))


def _is(role: str, key: str) -> bool:
    return fold_key(key) in _keys(role)


def is_opened_later(members: Sequence[Member], each: str | None) -> bool:
    """Whether the object is one record that holds others: linked data, or where `each` starts."""
    keys = {member.path[0] for member in members}
    if keys & _LINKED_DATA or (each and each.startswith("{")):
        return True
    first = steps_of(each)[0] if each else None
    return isinstance(first, Key) and fold_key(first.name) in map(fold_key, keys)


def empty_results(data: bytes, members: Sequence[Member], each: str | None) -> Member | None:
    """The empty list at which `each` starts, if the object is only a page without results."""
    if not each or any(_is(role, one.path[0]) for one in members for role in ("item", "name")):
        return None
    first = steps_of(each)[0] if not each.startswith("{") else None
    if not isinstance(first, Key) or not _is("collection", first.name):
        return None
    own = (one for one in members if fold_key(one.path[0]) == fold_key(first.name))
    return next((one for one in own if _EMPTY_LIST.match(data, one.start)), None)


def lists_of_objects(data: bytes, members: Sequence[Member]) -> list[Member]:
    return [member for member in members if LIST_OF_OBJECTS.match(data, member.start)]


def paths_of(members: Sequence[Member]) -> str:
    return ", ".join(_paths(members))


def _paths(members: Sequence[Member]) -> list[str]:
    return [".".join(member.path) for member in members[:_MAX_CHOICES]]


def wrapped_list(data: bytes, members: Sequence[Member], file: str) -> Member | None:
    """The list that the object wraps, or None if it is a record. Raises InputError if unclear."""
    lists = lists_of_objects(data, members)
    is_item = any(_is("item", member.path[0]) for member in members)
    if is_item and not any(_is("collection", member.path[-1]) for member in lists):
        return None
    if not lists:  # a page without results, or a record
        if any(_is("name", member.path[0]) for member in members):
            return None
        empty = (member for member in members if _EMPTY_LIST.match(data, member.start))
        return next((member for member in empty if _is("collection", member.path[-1])), None)
    itself = f"or to '{ITSELF}' if the object itself is the record"
    if len(lists) > 1:
        raise UnclearRecords(
            f"{file}: it has several lists of objects; "
            f"set records to one of {paths_of(lists)}, {itself}",
            [*_paths(lists), ITSELF],
        )
    if is_item or not _only_wraps(data, members, lists[0]):
        raise UnclearRecords(
            f"{file}: it may be one record or a list of them; "
            f"set records to {paths_of(lists)}, {itself}",
            [*_paths(lists), ITSELF],
        )
    return lists[0]


def _only_wraps(data: bytes, members: Sequence[Member], found: Member) -> bool:
    """Whether the values beside the list say too little to be a record of their own."""
    if _is("collection", found.path[-1]):
        return True
    if any(_is("item", key) or _is("name", key) for member in members for key in member.path):
        return False
    first = data.index(b"{", found.start)
    end = value_end(data, first) or -1
    texts = sum(data[member.start] in b'"' for member in members)  # counts describe a page
    return end < 0 or texts <= max(_FEW_VALUES, len(KEY.findall(data, first, end)))


def is_keyed_table(data: bytes, entries: Sequence[Member]) -> bool:
    """Whether an object's whole entries are records under their ids: objects with like keys."""
    if not entries or any(data[entry.start] not in b"{n" for entry in entries):
        return False
    if all(entry.path[-1].isdecimal() for entry in entries):
        return True
    keys: Counter[str] = Counter()
    rows = [entry for entry in entries[:_SAMPLE] if data[entry.start] in b"{"]
    for entry in rows:
        if any(_is(role, entry.path[-1]) for role in ("item", "name", "collection")):
            return False
        try:
            row = repair_json(data[entry.start : entry.stop])[1]
        except ValueError:
            continue
        if any(_is("collection", key) and LIST_OF_OBJECTS.match(row[key]) for key in row):
            return False
        keys.update(row.keys())
    if len(rows) < 2 or all(key.isdecimal() for key in keys):  # or else a table by column
        return False
    return 2 * sum(count for count in keys.values() if 2 * count > len(rows)) >= keys.total()
