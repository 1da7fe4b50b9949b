"""From a field's config to its type, and from a site's settings to a parser's."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from deburr.config.fields import FieldSpec
from deburr.config.mistakes import ConfigPath, Origin, describe_all, suggestion
from deburr.config.model import Config
from deburr.config.parsing import Parsing
from deburr.config.sources import MapSpec
from deburr.errors import ConfigError
from deburr.fields.base import FieldType
from deburr.fields.registry import all_types, type_named
from deburr.values.settings import Settings

_SITE_SETTINGS = [name for name in Parsing.model_fields if name in Settings._fields]


def configured_type(
    name: str,
    options: Mapping[str, Any],
    origin: Origin,
    location: ConfigPath,
    other_keys: Iterable[str] = (),
) -> FieldType:
    """The type of this name with its options, which stand at `location`. Raises ConfigError.

    `other_keys` are valid there too, so a misspelt key may have meant one of them.
    """
    try:
        model = type_named(name)
    except ValueError as error:
        raise ConfigError(origin.describe((*location, "type"), str(error))) from None
    for key in options:
        if key not in model.model_fields:
            message = "unknown key" + suggestion(key, [*model.model_fields, *other_keys])
            if any(key in other.model_fields for other in all_types().values()):
                message = f"a field of type {name} takes no {key}"
            raise ConfigError(origin.describe((*location, key), message))
    try:
        return model.model_validate(options)
    except ValidationError as error:
        raise ConfigError(describe_all(error, model, origin, location)) from None


def settings_of(parsing: Parsing, **others: Any) -> Settings:
    return Settings(**{name: getattr(parsing, name) for name in _SITE_SETTINGS}, **others)


def config_schema() -> dict[str, Any]:
    """The JSON Schema of deburr.yaml, with the options of every installed type."""
    schema, types = Config.model_json_schema(), all_types()
    definitions = schema["$defs"]
    field, entry = definitions[FieldSpec.__name__], definitions[MapSpec.__name__]
    field["properties"]["type"]["enum"] = list(types)
    for model in types.values():
        own = model.model_json_schema()
        definitions |= own.get("$defs", {})
        field["properties"] |= own["properties"]
        entry["properties"] |= {key: own["properties"][key] for key in model.map_options}
    field["additionalProperties"] = entry["additionalProperties"] = False
    return schema
