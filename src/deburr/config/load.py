"""A file or a dict to a Config, on top of its preset."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from deburr.config.base import listed
from deburr.config.fields import NUMERIC_TYPES, spelled_out
from deburr.config.mistakes import Location, Origin, describe_all, suggestion
from deburr.config.model import Config
from deburr.config.output import DEFAULT_FOLDER, absolute_folder
from deburr.config.yaml_file import load_yaml, parse_yaml
from deburr.errors import ConfigError
from deburr.values import amount_words, boolean, date_words
from deburr.values.settings import Settings
from deburr.values.units import units_for

DEFAULT_FILE = Path("deburr.yaml")
_MEANINGS = amount_words.WORD_MEANINGS | date_words.WORD_MEANINGS | boolean.WORD_MEANINGS
_PRESETS = Path(__file__).with_name("presets")


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.yaml"))


def config_from_file(
    path: Path, overrides: Mapping[str, Any] = {}, text: str | None = None
) -> Config:
    """With `text`, as if the file held that."""
    document = load_yaml(path) if text is None else parse_yaml(text, str(path))
    origin = Origin(path.parent, path, document)
    if not isinstance(document.data, dict):
        raise ConfigError(origin.describe((), "expected keys such as preset, sources and fields"))
    return config_from_data(document.data, overrides, origin)


def merged(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The overrides on top of the data, section by section."""
    both = dict(data)
    for key, value in overrides.items():
        is_section = isinstance(value, Mapping) and isinstance(both.get(key), Mapping)
        both[key] = merged(both[key], value) if is_section else value
    return both


def _overridden(
    data: Mapping[str, Any], overrides: Mapping[str, Any], origin: Origin
) -> tuple[dict[str, Any], Origin]:
    """Apply the overrides. Another output folder is another dataset, without the config's table."""
    both = merged(data, overrides)
    own, chosen = (
        one if isinstance(one := settings.get("output"), Mapping) else {}
        for settings in (data, overrides)
    )
    folder = str(own.get("dir") or DEFAULT_FOLDER)
    other = str(chosen.get("dir") or folder)
    if absolute_folder(other, origin.base) == absolute_folder(folder, origin.base):
        return both, origin
    both["output"] = {**both["output"], "database": chosen.get("database")}
    return both, replace(origin, own_output=folder)


def config_from_data(
    data: Mapping[str, Any], overrides: Mapping[str, Any] = {}, origin: Origin | None = None
) -> Config:
    data, origin = _overridden(data, overrides, origin or Origin())
    try:
        config = Config.model_validate(_on_preset(dict(data), origin), context=origin)
    except ValidationError as error:
        raise ConfigError(describe_all(error, Config, origin)) from None
    if not config.fields:
        raise config.mistake((), f"give fields, or a preset: {', '.join(preset_names())}")
    for name, source in config.sources.items():
        for field in source.map.keys() - config.fields.keys():
            message = "not a field" + suggestion(field, config.fields)
            raise config.mistake(("sources", name, "map", field), message)
    _check_references(config)
    return config


def _check_references(config: Config) -> None:
    link = config.link
    references: dict[Location, tuple[str, ...]] = {
        ("id",): config.id,
        ("dedup", "key"): config.dedup.key,
        ("link", "by"): link.by if link else (),
        ("link", "same"): link.same if link else (),
        ("outliers",): tuple(config.outliers),
        **{("outliers", name, "by"): spec.by for name, spec in config.outliers.items()},
    }
    known = [*config.fields, "_source", "_file"]
    for location, names in references.items():
        for name in names:
            if name not in known:
                raise config.mistake(location, f"{name!r} is not a field" + suggestion(name, known))
    for name, field in config.fields.items():
        if name.startswith(("_", "^")) or name in ("", "*"):
            raise config.mistake(("fields", name), "a field's name cannot start with _ ^ or *")
        if name in config.outliers and (field.is_list or field.type not in NUMERIC_TYPES):
            raise config.mistake(("outliers", name), "only a number can be an outlier")
    for word, meaning in config.words.items():
        if meaning not in _MEANINGS:
            message = f"{meaning!r} is not a meaning" + suggestion(meaning, sorted(_MEANINGS))
            raise config.mistake(("words", word), message)
    try:
        units_for(Settings(units=tuple(config.units.items()))) if config.units else None
    except ValueError as error:
        raise config.mistake(("units",), str(error)) from None


def _on_preset(data: dict[str, Any], origin: Origin) -> dict[str, Any]:
    if not data.get("preset"):
        return data
    name = str(data["preset"]).strip().lower()
    if name not in preset_names():
        message = f"{name!r} is not a preset" + suggestion(name, preset_names())
        raise ConfigError(origin.describe(("preset",), message))
    preset = load_yaml(_PRESETS / f"{name}.yaml").data
    own_fields = data.get("fields") or {}
    if not isinstance(own_fields, dict):
        return data  # validation words this
    fields = preset["fields"]
    for field, own in own_fields.items():
        if str(own).lower() == "false":
            fields.pop(field, None)
        else:
            fields[field] = _extended(fields.get(field, {}), spelled_out(own or {}))
    preset["id"] = [name for name in preset["id"] if name in fields or name == "_source"]
    return merged(preset, {key: one for key, one in data.items() if key != "fields"})


def _extended(preset: dict[str, Any], own: Any) -> Any:
    if not isinstance(own, dict):
        return own
    if own.get("type", preset.get("type")) != preset.get("type"):
        preset = {"aliases": preset.get("aliases")}  # the other keys belong to the old type
    field = preset | own
    if preset.get("aliases") and own.get("aliases"):
        field["aliases"] = listed(own["aliases"]) + preset["aliases"]
    if preset.get("vocabulary") and own.get("vocabulary"):
        field["vocabulary"] = listed(preset["vocabulary"]) + listed(own["vocabulary"])
    if str(own.get("required")).lower() in ("true", "yes") and "on_error" not in own:
        field.pop("on_error", None)
    return field
