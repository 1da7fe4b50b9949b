"""YAML (and so JSON) with every scalar kept as text, and the line of every value.

YAML's own typing would turn `no` into False and `007` into 7. The models that take this data know
which type each value should have.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from deburr.errors import ConfigError

KeyPath = tuple[str | int, ...]

YAML_SUFFIXES = (".yaml", ".yml", ".json")
MAX_DEPTH = 50
MAX_REPEATED_VALUES = 100_000  # what aliases may add to a file
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NULLS = ("", "~", "null", "Null", "NULL")
# An escaped backslash is matched too, so that its second half never seems to start an escape.
_SURROGATES = re.compile(r"(?i)\\\\|(\\(?-i:u)d[89ab][0-9a-f]{2}\\(?-i:u)d[c-f][0-9a-f]{2})")


@dataclass(frozen=True)
class YamlDocument:
    """A parsed file: its data, and the line of each value in it."""

    name: str
    data: Any  # dicts with str keys, lists, str and None
    lines: dict[KeyPath, int] = field(repr=False)

    def line_of(self, path: KeyPath) -> int:
        """The line of a key or list item, or of its nearest ancestor that the file has."""
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path, 1)


def load_yaml(path: str | Path) -> YamlDocument:
    """Read a YAML or JSON file. Raises ConfigError, with the line."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read: {error.strerror}") from None
    try:
        text = content.decode(json.detect_encoding(content))  # UTF-8, -16 or -32, as YAML allows
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: this is not UTF-8; save it as UTF-8") from None
    return parse_yaml(text, str(path))


def without_surrogates(text: str, spell: Callable[[str], str] = str) -> str:
    """JSON escapes an emoji in two halves, which YAML refuses. Write each as `spell` gives it."""
    if not text.lstrip().startswith("{"):
        return text
    return _SURROGATES.sub(lambda m: spell(json.loads(f'"{m[1]}"')) if m[1] else m[0], text)


def parse_yaml(text: str, name: str) -> YamlDocument:
    """Parse YAML or JSON text, which errors call `name`. Raises ConfigError."""
    text = text.removeprefix("\ufeff")
    text = without_surrogates(text)
    builder = DataBuilder(name, yaml.parse(text, Loader=LOADER))
    try:
        return YamlDocument(name, builder.document(), builder.lines)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, name) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        problem = f"remove the control character U+{error.character:04X}"
        raise ConfigError(f"{name}, line {line}: {problem}") from None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, name: str) -> ConfigError:
    lines = text.split("\n")
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    problem = str(error.problem)
    if "\t" in lines[index][: len(lines[index]) - len(lines[index].lstrip())]:
        problem = "a tab indents this line; YAML needs spaces"
    elif lines[index].startswith("```"):
        problem = "remove the ``` lines around the config"
    elif any(line.lstrip().startswith("//") for line in lines[: index + 1]):
        problem = "a comment starts with #, not //"
    elif any(":\N{NO-BREAK SPACE}" in line for line in lines[: index + 1]):
        problem = "a no-break space follows a colon, here or above; type a plain space"
    elif "escape" in problem or "hexdecimal" in problem:
        problem = "a backslash in double quotes starts an escape; use 'single quotes'"
    elif "mapping values are not allowed" in problem:
        problem = "check the indentation, and put a value that holds ': ' in quotes"
    elif "cannot start any token" in problem or "alias" in str(error.context):
        problem = "put a value that starts with a sign such as * % or @ in quotes"
    elif error.context and error.context_mark:
        problem += f" {error.context} that starts on line {error.context_mark.line + 1}"
    return ConfigError(f"{name}, line {index + 1}: not valid YAML: {problem}")


class DataBuilder:
    """Builds dicts, lists and text from the parser's events.

    libyaml's own composer is not used, since it crashes on deep nesting.
    """

    def __init__(self, name: str, events: Iterator[Any]) -> None:
        self.lines: dict[KeyPath, int] = {}
        self._name = name
        self._events = events
        self._anchors: dict[str, Any] = {}
        self._repeated = 0

    def document(self) -> Any:
        data = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, ())
                if data is not None and value is not None:
                    raise self._error(event, "a second document starts here; remove the ---")
                data = data if value is None else value
        return data

    def _value(self, event: Any, path: KeyPath) -> Any:
        self._check_depth(event, len(path))
        self.lines.setdefault(path, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                problem = f"no anchor &{event.anchor} above; if *{event.anchor} is text, quote it"
                raise self._error(event, problem)
            return self._copy(self._anchors[event.anchor], event, len(path))
        if event.tag and not event.tag.endswith(":str"):
            raise self._error(event, f"tags such as {event.tag} are not read; quote the value")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            is_null = event.value in _NULLS and not event.style and not event.tag
            value = None if is_null else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*path, i)) for i, item in enumerate(self._children())]
        else:
            value = self._mapping(path)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _children(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be text; put it in quotes")
            key, key_path = event.value, (*path, event.value)
            if key in own:
                raise self._error(event, f"{key!r} is already given on line {self.lines[key_path]}")
            self.lines[key_path] = event.start_mark.line + 1  # type: ignore[union-attr]
            value = self._value(next(self._events), key_path)
            if key != "<<" or event.style:
                own[key] = value
                continue
            for part in value if isinstance(value, list) else [value]:
                if not isinstance(part, dict):
                    raise self._error(event, "<< merges only keys with values")
                merged |= {name: item for name, item in part.items() if name not in merged}
        return merged | own

    def _copy(self, value: Any, alias: Any, depth: int) -> Any:
        """Copy an anchor's value for an alias, within the limits on depth and size."""
        self._check_depth(alias, depth)
        self._repeated += 1
        if self._repeated > MAX_REPEATED_VALUES:
            raise self._error(alias, f"aliases repeat more than {MAX_REPEATED_VALUES:,} values")
        if isinstance(value, dict):
            return {key: self._copy(item, alias, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self._copy(item, alias, depth + 1) for item in value]
        return value

    def _check_depth(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._error(event, f"nested more than {MAX_DEPTH} levels deep")

    def _error(self, event: Any, problem: str) -> ConfigError:
        return ConfigError(f"{self._name}, line {event.start_mark.line + 1}: {problem}")
