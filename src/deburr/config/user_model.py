"""A user's pydantic model as a config."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AnyUrl, AwareDatetime, BaseModel
from pydantic.fields import FieldInfo

from deburr.errors import ConfigError
from deburr.types import Parse
from deburr.values.money import Money
from deburr.values.quantity import Quantity

_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "number",
    datetime: "datetime",
    AwareDatetime: "datetime",
    date: "date",
    Money: "money",
    Quantity: "quantity",
    AnyUrl: "url",
    str: "text",
}
_WHOLE_VALUES = {
    Money: ["max", "per", "bound", "count"],
    Quantity: ["max", "count", "bound", "unit"],
}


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


def _whole_value(info: FieldInfo) -> Any:
    return next((layer for layer in _layers(info.annotation) if layer in (Money, Quantity)), None)


def _field(name: str, info: FieldInfo) -> dict[str, Any]:
    layers = [*info.metadata, *_layers(info.annotation)]
    field: dict[str, Any] = {"list": list in layers, "description": info.description}
    field["required"] = info.is_required() and NoneType not in layers
    field["aliases"] = [a for a in (info.alias, info.validation_alias) if isinstance(a, str)]
    if whole := _whole_value(info):
        field["parts"] = _WHOLE_VALUES[whole]
    for layer in layers:
        if isinstance(layer, Parse):
            is_whole = int in layers and layer.type in ("money", "quantity", "number")
            return field | {"type": layer.type, "round": 0 if is_whole else None} | layer.options
    for layer in layers:
        is_enum = isinstance(layer, type) and issubclass(layer, Enum)
        terms = (
            [member.value for member in layer]
            if is_enum
            else get_args(layer)
            if get_origin(layer) is Literal
            else ()
        )
        if terms and all(isinstance(term, str) for term in terms):
            return field | {"type": "category", "vocabulary": dict.fromkeys(terms)}
        for known, kind in _TYPES.items():
            if isinstance(layer, type) and layer is not list and issubclass(layer, known):
                return field | {"type": kind}
    raise ConfigError(f"{name}: {info.annotation} is no type that a flat column can hold")


def _validator(model: type[BaseModel]) -> Callable[[dict[str, Any]], dict[str, Any]]:
    wholes = {
        name: whole for name, info in model.model_fields.items() if (whole := _whole_value(info))
    }

    def validate(record: dict[str, Any]) -> dict[str, Any]:
        given = {
            name: record[name]
            for name, info in model.model_fields.items()
            if record[name] is not None or info.is_required()
        }
        for name, whole in wholes.items():
            if given.get(name) is not None:
                rest = (
                    record.get(f"{name}_{part}", whole._field_defaults.get(part, ""))
                    for part in whole._fields[1:]
                )
                given[name] = whole(given[name], *rest)
        values = dict(model.model_validate(given, by_name=True, by_alias=False))
        return {name: _plain(values[name]) for name in model.model_fields}

    validate.__name__ = model.__name__
    return validate


def _plain(value: Any) -> Any:
    if isinstance(value, Money | Quantity):
        return value[0]
    if isinstance(value, list | set | tuple):
        return list(map(_plain, value))
    return (
        value.value
        if isinstance(value, Enum)
        else str(value)
        if isinstance(value, AnyUrl)
        else value
    )
