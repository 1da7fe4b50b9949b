"""A clean record as a pydantic model and as JSON Schema."""

from datetime import date
from decimal import Decimal
from functools import lru_cache
from types import GenericAlias
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, WithJsonSchema, create_model

from deburr.dataset import Column

DIALECT: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
_TYPES: dict[str, Any] = {
    "text": str,
    "boolean": bool,
    "integer": int,
    "decimal": Annotated[Decimal, WithJsonSchema({"type": "number"})],
    "date": date,
    "datetime": AwareDatetime,
    "json": Any,
}


@lru_cache(maxsize=16)
def record_model(columns: tuple[Column, ...]) -> type[BaseModel]:
    """`_source` becomes the attribute `source_`, since pydantic keeps a leading _ to itself."""
    fields: dict[str, Any] = {}
    for column in columns:
        kind = Literal[column.one_of] if column.one_of else _TYPES[column.kind]
        if column.is_list:
            kind = GenericAlias(list, kind if column.name == "_warnings" else kind | None)
        name = column.name
        if name.startswith("_") or hasattr(BaseModel, name):
            name = name.lstrip("_") + "_"
        info = Field(alias=column.name, title=column.name, description=column.description or None)
        fields[name] = (kind if column.required else kind | None, info)
    config = ConfigDict(extra="forbid", protected_namespaces=(), serialize_by_alias=True)
    return create_model("Record", __config__=config, **fields)


def json_schema(model: type[BaseModel]) -> dict[str, Any]:
    return DIALECT | model.model_json_schema()
