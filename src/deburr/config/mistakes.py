"""A config mistake in words: its file, its line and the nearest valid key."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from deburr.config.base import listed
from deburr.config.yaml_file import YamlDocument

ConfigPath = tuple[str | int, ...]

_EXPECTED = {
    "model_type": "expected keys and values here",
    "dict_type": "expected keys and values here",
    "string_type": "expected one piece of text here; quote it if it holds [ ] { } or a colon",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "int_parsing": "expected a whole number",
}


@dataclass(frozen=True)
class Origin:
    """Where a config came from."""

    base: Path = field(default_factory=Path)
    path: Path | None = None
    document: YamlDocument | None = None
    own_output: str | None = None  # the config's output folder, where a caller chose another
    presets: tuple[YamlDocument, ...] = ()  # those that are not built in, the nearest first
    own_data: Any = None  # the config without its presets, where it has such

    @property
    def files(self) -> tuple[Path, ...]:
        """The preset files that the config extends, except the built-in ones."""
        return tuple(Path(preset.name) for preset in self.presets)

    def describe(self, location: ConfigPath, message: str) -> str:
        """Word a mistake, with the file and line that hold the setting."""
        document, location = self._holder(location)
        parts = [".".join(map(str, location)), message] if location else [message]
        if document:
            parts.insert(0, f"{document.name}, line {document.line_of(location)}")
        return ": ".join(parts)

    def _holder(self, location: ConfigPath) -> tuple[YamlDocument | None, ConfigPath]:
        """The document that gives a setting, and the setting's location in it."""
        layers = [(self.document, self.own_data), *((one, one.data) for one in self.presets)]
        if self.presets and location[:1] == ("plugins",) and isinstance(at := location[-1], int):
            for document, data in reversed(layers):  # the lists were joined in this order
                if at < (count := len(listed(data.get("plugins") or []))):
                    return document, ("plugins", at)
                at -= count
        return max(layers, key=lambda layer: _depth_in(layer[1], location))[0], location


def _depth_in(data: Any, location: ConfigPath) -> int:
    """How many steps of a location the data gives. A list or a bare value gives all the rest."""
    for depth, step in enumerate(location):
        if not isinstance(data, dict):
            break
        if (data := data.get(step)) is None:
            return depth
    return len(location)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a sentence that says that `word` is unknown."""
    known = list(choices)
    if nearest := get_close_matches(word.lower(), known, n=1, cutoff=0.5):
        return f"; did you mean {nearest[0]!r}?"
    return f"; choose from {', '.join(known)}" if known else ""


def describe_all(
    error: ValidationError, root: type[BaseModel], origin: Origin, above: ConfigPath = ()
) -> str:
    """Word every mistake that validation found in a model, which stands at `above`."""
    by_location: dict[ConfigPath, str] = {}
    for details in error.errors(include_url=False):
        location, sections = _followed(details["loc"], root)
        by_location.setdefault((*above, *location), _worded(details, sections))
    return "\n".join(origin.describe(*mistake) for mistake in by_location.items())


def _worded(details: ErrorDetails, sections: list[type[BaseModel]]) -> str:
    if details["type"] == "extra_forbidden":
        return "unknown key" + suggestion(str(details["loc"][-1]), _keys(sections[-1]))
    if details["type"] == "literal_error":
        choices = details["ctx"]["expected"].replace(" or ", ", ").split(", ")
        wrong = str(details["input"])
        return f"{wrong!r} is not valid here" + suggestion(wrong, (c[1:-1] for c in choices))
    return _EXPECTED.get(details["type"], details["msg"].removeprefix("Value error, "))


def _followed(steps: ConfigPath, root: type[BaseModel]) -> tuple[ConfigPath, list[type[BaseModel]]]:
    """The steps without pydantic's labels for union members, and the sections on the way."""
    sections = [root]
    location: list[str | int] = []
    for step in steps:
        inner = _keys(sections[-1]).get(str(step))
        if inner and step is not steps[-1]:
            sections.extend(list(_sections_in(inner))[:1])
        is_label = isinstance(step, str) and (
            "[" in step or step in ("str", "callable", sections[-1].__name__)
        )
        if not is_label:
            location.append(step)
    return tuple(location), sections


def _keys(section: type[BaseModel]) -> dict[str, Any]:
    return {info.alias or name: info.annotation for name, info in section.model_fields.items()}


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)
