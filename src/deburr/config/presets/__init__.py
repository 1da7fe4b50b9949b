"""Presets: configs that another config extends. One is built in, installed, or the user's file."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from deburr.config.base import listed
from deburr.config.fields import spelled_out
from deburr.config.mistakes import Origin, suggestion
from deburr.config.yaml_file import YAML_SUFFIXES, YamlDocument, load_yaml
from deburr.errors import ConfigError

ENTRY_POINT_GROUP = "deburr.presets"
# A preset's field loses these keys when a field that it needs is removed.
_DEPENDENT = ("within", "without", "find", "find_in", "vocabulary")
_FOLDER = Path(__file__).parent


def preset_names() -> list[str]:
    """The names of the built-in presets."""
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


@cache
def key_lists() -> dict[str, list[str]]:
    """The lists of keys.toml: what sites call a key, in all the bundled languages."""
    lists = tomllib.loads((_FOLDER / "keys.toml").read_text("utf-8"))
    return {name: [key.strip() for key in text.split(",")] for name, text in lists.items()}


def _with_key_lists(preset: dict[str, Any]) -> dict[str, Any]:
    """Return a built-in preset with each alias such as `<price>` replaced by that list."""

    def expanded(aliases: list[str]) -> list[str]:
        lists = (key_lists()[one[1:-1]] if one.startswith("<") else [one] for one in aliases)
        return list(dict.fromkeys(key for keys in lists for key in keys))

    fields = {
        name: {key: expanded(spec[key]) for key in ("aliases", "find_in") if key in spec}
        for name, spec in preset["fields"].items()
        if isinstance(spec, dict)
    }
    return merged(preset, {"fields": fields})


def is_file_name(name: Any) -> bool:
    """Whether a preset or a vocabulary is given by its path, and not by a name."""
    return isinstance(name, str | Path) and Path(name).suffix.lower() in YAML_SUFFIXES


def merged(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides on top of the data, section by section."""
    both = dict(data)
    for key, value in overrides.items():
        is_section = isinstance(value, Mapping) and isinstance(both.get(key), Mapping)
        both[key] = merged(both[key], value) if is_section else value
    return both


def with_presets(data: dict[str, Any], origin: Origin) -> tuple[dict[str, Any], Origin]:
    """Return the config on top of its chain of presets, and an origin that knows their files."""
    layers = [data]
    documents: list[YamlDocument] = []
    seen = {origin.path.resolve()} if origin.path else set()
    folder, named_in = Path(), origin  # the folder counts from the config's
    while name := str(layers[-1].get("preset") or "").strip():
        relative = folder / Path(name).expanduser() if is_file_name(name) else None
        layers[-1] = layers[-1] | {"preset": name if relative else name.lower()}
        relative = relative or _named(name.lower(), named_in)
        path = origin.base / relative
        if not path.is_file():
            raise _mistake(named_in, f"the preset file {path} does not exist")
        if path.resolve() in seen:
            raise _mistake(named_in, f"{name} extends itself")
        seen.add(path.resolve())
        document = load_yaml(path)
        folder, named_in = relative.parent, Origin(path.parent, path, document)
        if not isinstance(document.data, dict):
            raise ConfigError(named_in.describe((), "expected keys such as fields and checks"))
        if not isinstance(document.data.get("fields") or {}, dict):
            raise ConfigError(named_in.describe(("fields",), "expected keys and values here"))
        layer = _with_key_lists(document.data) if path.parent == _FOLDER else document.data
        layers.append(_rebased(layer, folder))
        layers[-1].pop("fits", None)  # only `init` reads this
        documents += [document] if path.parent != _FOLDER else []
    if len(layers) == 1:
        return data, origin
    result: dict[str, Any] = {}
    for layer in reversed(layers):
        result = _extended(result, layer)
    return result, replace(origin, presets=tuple(documents), own_data=data if documents else None)


def _mistake(origin: Origin, message: str) -> ConfigError:
    return ConfigError(origin.describe(("preset",), message))


def _named(name: str, named_in: Origin) -> Path:
    """The file of a built-in or installed preset."""
    if name in preset_names():
        return _FOLDER / f"{name}.yaml"
    from importlib.metadata import entry_points  # slow to import and to search

    installed = {entry.name.lower(): entry for entry in entry_points(group=ENTRY_POINT_GROUP)}
    if name not in installed:
        hint = suggestion(name, [*preset_names(), *installed])
        raise _mistake(named_in, f"{name!r} is not a preset or a YAML file{hint}")
    try:
        return Path(installed[name].load()).absolute()
    except Exception as error:
        raise _mistake(named_in, f"{name} cannot be loaded: {error}") from error


def _rebased(preset: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the preset with `folder` in front of the paths of its plugins and vocabularies."""

    def moved(path: Any) -> Any:
        return (folder / Path(path).expanduser()).as_posix() if isinstance(path, str) else path

    def vocabulary(ref: Any) -> Any:
        if isinstance(ref, list):
            return list(map(vocabulary, ref))
        if isinstance(ref, dict) and "extends" in ref:
            return ref | {"extends": vocabulary(ref["extends"])}
        return moved(ref) if is_file_name(ref) else ref

    fields = {
        name: spec | {"vocabulary": vocabulary(spec["vocabulary"])}
        if isinstance(spec, dict) and "vocabulary" in spec
        else spec
        for name, spec in (preset.get("fields") or {}).items()
    }
    plugins = [moved(path) for path in listed(preset.get("plugins") or [])]
    return preset | {"fields": fields} | ({"plugins": plugins} if plugins else {})


def _extended(preset: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Return one config on top of another."""
    own_fields = own.get("fields") or {}
    if not isinstance(own_fields, dict):
        return own  # validation words this
    fields = dict(preset.get("fields", {}))
    removed = [name for name, spec in own_fields.items() if str(spec).lower() == "false"]
    for name, spec in fields.items():
        if isinstance(spec, dict) and any(
            one in removed for one in (spec.get("within"), *listed(spec.get("without") or []))
        ):
            fields[name] = {key: value for key, value in spec.items() if key not in _DEPENDENT}
    for name, spec in own_fields.items():
        if name in removed or _gives_way(fields.get(name), spec):
            fields.pop(name, None)
        if name not in removed:
            fields[name] = _extended_field(fields.get(name, {}), spelled_out(spec or {}))
    if preset.get("id"):
        preset = preset | {"id": [name for name in listed(preset["id"]) if name not in removed]}
    both = merged(preset, own) | {"fields": fields}
    if preset.get("plugins"):  # the preset's hooks still need them
        both["plugins"] = preset["plugins"] + listed(own.get("plugins") or [])
    return both


def _gives_way(preset: Any, own: Any) -> bool:
    """Whether a config's field replaces a preset's optional computed one, as all but `round` do."""
    compute = preset.get("compute") if isinstance(preset, dict) else None
    is_optional = isinstance(compute, dict) and bool(compute.get("optional"))
    return is_optional and not (isinstance(own, dict) and own.keys() == {"round"})


def _extended_field(preset: Any, own: Any) -> Any:
    if not isinstance(own, dict) or not isinstance(preset, dict) or not preset:
        return own
    old_type = preset.get("type", "text")
    if own.get("type", old_type) != old_type:
        preset = {"aliases": preset.get("aliases")}  # the other keys belong to the old type
    field = preset | own
    for key in ("aliases", "find_in"):
        if preset.get(key) and own.get(key):
            field[key] = listed(own[key]) + listed(preset[key])
    if preset.get("vocabulary") and own.get("vocabulary"):
        field["vocabulary"] = listed(preset["vocabulary"]) + listed(own["vocabulary"])
    if str(own.get("required")).lower() in ("true", "yes") and "on_error" not in own:
        field.pop("on_error", None)
    return field
