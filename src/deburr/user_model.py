"""A user's pydantic model as a config."""

from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import AnyUrl, BaseModel
from pydantic.fields import FieldInfo

from deburr.errors import ConfigError
from deburr.fields.registry import all_types, type_named
from deburr.fields.single import ValueReader
from deburr.types import Parse


def config_of(model: type[BaseModel]) -> dict[str, Any]:
    fields = {name: _field(name, info) for name, info in model.model_fields.items()}
    return {"fields": fields, "after": [_validator(model)]}


def _layers(annotation: Any) -> Iterator[Any]:
    """The types and markers that an annotation is built from, outermost first."""
    origin = get_origin(annotation)
    if origin in (Annotated, Union, UnionType, list, set, tuple):
        yield list if origin in (list, set, tuple) else origin
        for argument in get_args(annotation):
            yield from _layers(argument)
    else:
        yield annotation


def _field(name: str, info: FieldInfo) -> dict[str, Any]:
    layers = [*info.metadata, *_layers(info.annotation)]
    field: dict[str, Any] = {"list": list in layers, "description": info.description}
    field["required"] = info.is_required() and NoneType not in layers
    field["aliases"] = [a for a in (info.alias, info.validation_alias) if isinstance(a, str)]
    if parse := next((layer for layer in layers if isinstance(layer, Parse)), None):
        field_type = type_named(parse.type)
        implied = next(filter(None, map(field_type.options_for, layers)), {})
        whole = {"round": 0} if int in layers and "round" in field_type.model_fields else {}
        return field | {"type": parse.type} | implied | whole | parse.options
    types = all_types()
    for layer in layers:
        for base in layer.__mro__ if isinstance(layer, type) else [layer]:  # the nearest first
            for type_name, field_type in types.items():
                if (options := field_type.options_for(base)) is not None:
                    return field | {"type": type_name} | options
    raise ConfigError(f"{name}: {info.annotation} is no type that a flat column can hold")


def _whole_values(model: type[BaseModel]) -> dict[str, Callable[..., Any]]:
    """For the fields whose annotation holds several columns: what builds it from those."""
    builders: dict[str, Callable[..., Any]] = {}
    for name, info in model.model_fields.items():
        for layer in _layers(info.annotation):
            if isinstance(layer, type) and issubclass(layer, tuple):
                parser = ValueReader(_field(name, info)["type"], {}).parser
                builders[name] = partial(parser.whole_value, wanted=layer)
    return builders


def _validator(model: type[BaseModel]) -> Callable[[dict[str, Any]], dict[str, Any]]:
    builders = _whole_values(model)

    def validate(record: dict[str, Any]) -> dict[str, Any]:
        given = {
            name: record[name]
            for name, info in model.model_fields.items()
            if record[name] is not None or info.is_required()
        }
        for name, build in builders.items():
            if given.get(name) is not None:
                own = (key for key in record if key.startswith(f"{name}_"))
                parts = {key.removeprefix(f"{name}_"): record[key] for key in own}
                given[name] = build(parts | {"value": given[name]})
        values = dict(model.model_validate(given, by_name=True, by_alias=False))
        return {name: _plain(values[name], name in builders) for name in model.model_fields}

    validate.__name__ = model.__name__
    return validate


def _plain(value: Any, is_whole: bool = False) -> Any:
    """A validated value as a hook has to give it."""
    if isinstance(value, list | set | tuple):
        return value[0] if is_whole and isinstance(value, tuple) else list(map(_plain, value))
    if isinstance(value, Enum):
        return value.value
    return str(value) if isinstance(value, AnyUrl) else value
