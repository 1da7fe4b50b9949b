"""A file or a dict to a Config, on top of its preset."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from deburr.config.mistakes import ConfigPath, Origin, describe_all, suggestion
from deburr.config.model import Config
from deburr.config.output import DEFAULT_FOLDER, absolute_folder
from deburr.config.presets import merged, preset_names, with_presets
from deburr.config.sources import MapSpec
from deburr.config.yaml_file import load_yaml, parse_yaml
from deburr.errors import ConfigError
from deburr.values import amount_words, boolean, date_words
from deburr.values.settings import Settings
from deburr.values.units import units_for

DEFAULT_FILE = Path("deburr.yaml")
_MEANINGS = amount_words.WORD_MEANINGS | date_words.WORD_MEANINGS | boolean.WORD_MEANINGS


def config_from_file(
    path: Path, overrides: Mapping[str, Any] = {}, text: str | None = None
) -> Config:
    """Load and validate a config file. With `text`, as if the file held that."""
    document = load_yaml(path) if text is None else parse_yaml(text, str(path))
    origin = Origin(path.parent, path, document)
    if not isinstance(document.data, dict):
        raise ConfigError(origin.describe((), "expected keys such as preset, sources and fields"))
    return config_from_data(document.data, overrides, origin)


def _overridden(
    data: Mapping[str, Any], overrides: Mapping[str, Any], origin: Origin
) -> tuple[dict[str, Any], Origin]:
    """Apply overrides and presets. Another output folder is another dataset, without the table."""
    both, origin = with_presets(merged(data, overrides), origin)
    if origin.presets and "output" in overrides:  # a preset may give the config's own folder
        data, _ = with_presets({**data, "preset": both["preset"]}, origin)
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
    """Validate a config, with the overrides on top of it and its presets beneath it."""
    data, origin = _overridden(data, overrides, origin or Origin())
    try:
        config = Config.model_validate(data, context=origin)
    except ValidationError as error:
        raise ConfigError(describe_all(error, Config, origin)) from None
    if not config.fields:
        raise config.mistake((), f"give fields, or a preset: {', '.join(preset_names())}")
    _check_sources(config)
    _check_references(config)
    _check_words(config, config, ())
    return config


def _check_sources(config: Config) -> None:
    if config.per_source and (config.sources or any(s.path for s in config.per_source.values())):
        message = "it is for a config without sources or paths; move these settings to sources"
        raise config.mistake(("per_source",), message)
    for name, source in config.source_specs.items():
        for field, entry in source.map.items():
            location = (*config.source_path(name), "map", field)
            if field not in config.fields:
                raise config.mistake(location, "not a field" + suggestion(field, config.fields))
            if entry.blank and config.fields[field].required:
                raise config.mistake((*location, "blank"), "a required field cannot be blanked")
            _check_words(config, entry, location)


def _check_references(config: Config) -> None:
    """Raise ConfigError where the config names a field that does not exist."""
    link = config.link
    references: dict[ConfigPath, tuple[str, ...]] = {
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
    for name in config.fields:
        if name.startswith(("_", "^")) or name in ("", "*"):
            raise config.mistake(("fields", name), "a field's name cannot start with _ ^ or *")


def _check_words(config: Config, own: Config | MapSpec, location: ConfigPath) -> None:
    """Raise ConfigError for a meaning or a unit that does not exist."""
    for word, meaning in own.words.items():
        if meaning not in _MEANINGS:
            message = f"{meaning!r} is not a meaning" + suggestion(meaning, sorted(_MEANINGS))
            raise config.mistake((*location, "words", word), message)
    try:
        if own.units:
            units_for(Settings(units=tuple((config.units | own.units).items())))
    except ValueError as error:
        raise config.mistake((*location, "units"), str(error)) from None
