"""A user's pydantic model as a config."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from enum import Enum
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin
from zoneinfo import ZoneInfo

from pydantic import AnyUrl, BaseModel
from pydantic.fields import FieldInfo

from deburr.config.parsing import Parsing
from deburr.errors import ConfigError
from deburr.fields.registry import all_types, type_named
from deburr.fields.single import ValueReader
from deburr.types import Parse


def config_of(model: type[BaseModel]) -> dict[str, Any]:
    fields = {name: _field(name, info) for name, info in model.model_fields.items()}
    return {"fields": fields, "after": [_validator(model)], **_fetch_time(model)}


def _fetch_time(model: type[BaseModel]) -> dict[str, str]:
    """The setting that the model's `now` stands for. A record has only one fetch time."""
    markers = filter(None, map(_marker, model.model_fields.values()))
    times = {_zoned(parse.now, parse.options.get("timezone")) for parse in markers if parse.now}
    if len(times) > 1:
        raise ConfigError(f"{model.__name__}: its fields differ in now; give all the same one")
    return {"fetched_at": times.pop().isoformat()} if times else {}


def _zoned(now: date, zone: str | None) -> date:
    """A time without a zone is in the field's, or else in UTC, as it is outside a pipeline."""
    if isinstance(now, datetime) and now.tzinfo is None:
        return now.replace(tzinfo=ZoneInfo(Parsing(timezone=zone).timezone or "UTC"))
    return now


def _marker(info: FieldInfo) -> Parse | None:
    layers = (*info.metadata, *_layers(info.annotation))
    return next((layer for layer in layers if isinstance(layer, Parse)), None)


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
    if parse := _marker(info):
        field_type = type_named(parse.type)
        implied = next(filter(None, map(field_type.options_for, layers)), {})
        if parse.if_missing is not None:  # see `_stand_ins`
            field |= {"required": False, "keep_raw": True}
        return field | {"type": parse.type} | implied | parse.options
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


def _stand_ins(model: type[BaseModel]) -> dict[str, tuple[ValueReader, bool]]:
    """For the single values with `missing=False` or `True`: what knows a marker, and its value.

    A field's `default` would not do, since it also fills a third state such as a pre-order.
    """
    return {
        name: (ValueReader(parse.type, parse.options), parse.if_missing)
        for name, info in model.model_fields.items()
        if (parse := _marker(info)) and parse.if_missing is not None
        if not _field(name, info)["list"]
    }


def _built(build: Callable[..., Any], parts: dict[str, Any]) -> Any:
    """A whole value from its columns. In a list field, each column is a list."""
    if not isinstance(parts["value"], list):
        return build(parts)
    lists = {name: items for name, items in parts.items() if isinstance(items, list)}
    return [
        build({name: items[index] for name, items in lists.items() if index < len(items)})
        for index in range(len(parts["value"]))
    ]


def _validator(model: type[BaseModel]) -> Callable[[dict[str, Any]], dict[str, Any]]:
    builders, stand_ins = _whole_values(model), _stand_ins(model)

    def validate(record: dict[str, Any]) -> dict[str, Any]:
        for name, (reader, value) in stand_ins.items():
            raw = record[f"{name}_raw"]
            if record[name] is None and raw is not None and reader.is_marker(raw):
                record = record | {name: value}
        given = {
            name: record[name]
            for name, info in model.model_fields.items()
            if record[name] is not None or info.is_required()
        }
        for name, build in builders.items():
            if given.get(name) is not None:
                own = (key for key in record if key.startswith(f"{name}_"))
                parts = {key.removeprefix(f"{name}_"): record[key] for key in own}
                given[name] = _built(build, parts | {"value": given[name]})
        values = dict(model.model_validate(given, by_name=True, by_alias=False))
        return {name: _plain(values[name], name in builders) for name in model.model_fields}

    validate.__name__ = model.__name__
    return validate


def _plain(value: Any, is_whole: bool = False) -> Any:
    """A validated value as a hook has to give it."""
    if isinstance(value, list | set | tuple):
        if is_whole and isinstance(value, tuple) and hasattr(value, "_fields"):  # such as Money
            return value[0]
        return [_plain(item, is_whole) for item in value]
    if isinstance(value, Enum):
        return value.value
    return str(value) if isinstance(value, AnyUrl) else value
