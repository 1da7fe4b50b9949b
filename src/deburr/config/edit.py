"""Writes settings into the user's config or takes them back, and leaves the other text as it is."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from deburr.config.base import listed
from deburr.config.sources import paired
from deburr.config.yaml_file import parse_yaml
from deburr.config.yaml_splice import spliced
from deburr.errors import ConfigError

_NAME = "the config"
_ABSENT: Any = object()


class Setting(NamedTuple):
    """A value for a place in the config. A list adds to the one that is there."""

    path: tuple[str, ...]
    value: Any
    replaces: bool = False  # even a list


class Change(NamedTuple):
    """A setting that was made, with what it takes to undo it."""

    setting: Setting
    depth: int  # the first so many keys of the path lead to all that changed
    before: tuple[Any, ...]  # what stood there, if anything did


def data_of(text: str) -> Any:
    return parse_yaml(text, _NAME).data or {}


def as_written(value: Any) -> Any:
    """A value as `data_of` would give it back, with every scalar as text."""
    return data_of(json.dumps({"value": value}, default=str))["value"]


def with_setting(text: str, path: Sequence[str], value: Any) -> str:
    """Return the config's text with `value` at `path`. A list adds to the one that is there."""
    return with_data(text, applied(data_of(text), Setting(tuple(path), value))[0], ".".join(path))


def with_data(text: str, wanted: Any, subject: str) -> str:
    """Return the text, edited to hold `wanted`. Raises ConfigError unless it does."""
    try:
        edited = spliced(text, wanted)
        if data_of(edited) == wanted:
            return edited
    except ConfigError:
        pass
    raise ConfigError(f"{subject}: cannot be written into this file; set it by hand")


def applied(data: Any, setting: Setting) -> tuple[Any, Change]:
    """Return a copy of the data with the setting made."""
    path, depth, old = setting.path, 0, data
    while depth < len(path) and isinstance(old, dict):
        old, depth = old.get(path[depth], _ABSENT), depth + 1
    change = Change(setting, depth, () if old is _ABSENT else (old,))
    return _with_value(data, setting, 0), change


def holds(data: Any, change: Change) -> bool:
    """Whether the data still has the setting."""
    return bool(_with_value(data, change.setting, 0) == data)


def reverted(data: Any, change: Change) -> Any:
    """Return a copy of the data without what the change added. What was edited since stays."""
    before = change.before[0] if change.before else _ABSENT
    after = _with_value(None if before is _ABSENT else before, change.setting, change.depth)
    for depth in reversed(range(change.depth)):
        key = change.setting.path[depth]
        before, after = {} if before is _ABSENT else {key: before}, {key: after}
    return _without(data, before, after)


def _without(now: Any, before: Any, after: Any) -> Any:
    """Take the difference between `before` and `after` out of `now`."""
    if before == after:
        return now
    if now == after:
        return before
    if isinstance(now, dict) and isinstance(after, dict):
        old = (
            before if isinstance(before, dict) else {k: v for k, v in after.items() if v == before}
        )
        members = {
            key: _without(one, old.get(key, _ABSENT), after[key]) if key in after else one
            for key, one in now.items()
        }
        return {key: one for key, one in members.items() if one is not _ABSENT}
    if isinstance(now, list) and isinstance(after, list):
        items = listed(before)
        if now and isinstance(now[-1], dict) and isinstance(after[-1], dict):  # a vocabulary
            inline = _without(now[-1], items[-1] if isinstance(items[-1], dict) else {}, after[-1])
            return [*now[:-1], inline] if inline else now[:-1]
        return [item for item in now if item in items or item not in after]
    return now


def _with_value(old: Any, setting: Setting, depth: int) -> Any:
    """Return a copy of `old`, the data at `path[:depth]`, with the setting made."""
    path = setting.path
    if depth == len(path):
        return setting.value if setting.replaces else _combined(old, setting.value)
    if old and not isinstance(old, dict):
        option = path[2:depth] if path[0] == "fields" else path[4:depth]
        if option == ("vocabulary",):
            refs = listed(old)
            inline = refs.pop() if isinstance(refs[-1], dict) else {}
            return [*refs, _with_value(inline, setting, depth)]
        old = paired(old) if option == ("replace",) else {_shorthand_key(path[:depth]): old}
    section, key = old or {}, path[depth]
    return section | {key: _with_value(section.get(key), setting, depth + 1)}


def _shorthand_key(path: tuple[str, ...]) -> str:
    """The key that a bare value stands for, as `price: money` stands for its `type`."""
    if path[2:3] == ("map",):
        return "from"
    return {"fields": "type", "health": "enabled", "dedup": "enabled"}.get(path[0], "path")


def _combined(old: Any, value: Any) -> Any:
    if not isinstance(value, list) or not old:
        return value
    if isinstance(old, dict):  # terms by language
        return old | {"any": _combined(old.get("any"), value)}
    kept = listed(old)
    new = [item for item in value if item not in kept]
    return kept + new if new else old


def lines_of(settings: Sequence[Setting]) -> list[str]:
    """The settings as the lines of a config that has nothing else."""
    data: Any = {}
    for setting in settings:
        data, _ = applied(data, setting)
    return spliced("", data).splitlines() if data else []
