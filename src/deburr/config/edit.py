"""Writes one setting into the user's config, and leaves the rest of the text as it is."""

from collections.abc import Sequence
from typing import Any

from deburr.config.base import listed
from deburr.config.yaml_file import parse_yaml
from deburr.config.yaml_splice import spliced
from deburr.errors import ConfigError

_NAME = "the config"


def with_setting(text: str, path: Sequence[str], value: Any) -> str:
    """Return the config's text with `value` at `path`. A list adds to the one that is there.

    Raises ConfigError unless the result parses to the old settings plus this one.
    """
    wanted = _with_value(parse_yaml(text, _NAME).data or {}, tuple(path), 0, value)
    try:
        edited = spliced(text, wanted)
        if parse_yaml(edited, _NAME).data == wanted:
            return edited
    except ConfigError:
        pass
    raise ConfigError(f"{'.'.join(path)}: cannot be written into this file; set it by hand")


def _with_value(old: Any, path: tuple[str, ...], depth: int, value: Any) -> Any:
    """Return a copy of `old`, the data at `path[:depth]`, with the setting made."""
    if depth == len(path):
        return _combined(old, value)
    if old and not isinstance(old, dict):
        if path[0] == "fields" and path[2:depth] == ("vocabulary",):
            refs = listed(old)
            inline = refs.pop() if isinstance(refs[-1], dict) else {}
            return [*refs, _with_value(inline, path, depth, value)]
        old = {_shorthand_key(path[:depth]): old}
    section, key = old or {}, path[depth]
    return section | {key: _with_value(section.get(key), path, depth + 1, value)}


def _shorthand_key(path: tuple[str, ...]) -> str:
    """The key that a bare value stands for, as `price: money` stands for its `type`."""
    if path[2:3] == ("map",):
        return "from"
    return "type" if path[0] == "fields" else "path"


def _combined(old: Any, value: Any) -> Any:
    if not isinstance(value, list) or not old:
        return value
    if isinstance(old, dict):  # terms by language
        return old | {"any": _combined(old.get("any"), value)}
    kept = listed(old)
    return kept + [item for item in value if item not in kept]
