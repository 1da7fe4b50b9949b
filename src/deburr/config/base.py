"""What every section of the config is built from."""

import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator
from pydantic.json_schema import JsonSchemaValue, SkipJsonSchema

Item = TypeVar("Item")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_keys(cls, data: Any) -> Any:
        """A key with nothing behind it means the same as no key."""
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return {} if data is None else data


class Shorthand:
    """Marks a type that also takes a shorter spelling, so that editors accept both."""

    def __init__(self, *spellings: JsonSchemaValue) -> None:
        self.spellings = spellings

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> JsonSchemaValue:
        return {"anyOf": [handler(schema), *self.spellings]}


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, dict | list | tuple) else str(value)


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _uppered(value: Any) -> Any:
    return value.strip().upper() if isinstance(value, str) else value


def _switched(section: Any) -> Any:
    """`dedup: false` is short for `dedup: {enabled: false}`."""
    return {"enabled": section} if isinstance(section, bool | str) else section


def _checked_pattern(pattern: str) -> str:
    import polars as pl

    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError as error:
        cause = re.search(r"^error: (.*)", str(error), re.MULTILINE)
        raise ValueError(f"not a usable pattern: {cause[1] if cause else error}") from None
    return pattern


_SCALAR = {"type": ["string", "number", "boolean"]}

OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(listed), Shorthand(_SCALAR)]
Text = Annotated[str, BeforeValidator(_as_text), Shorthand(_SCALAR)]
HookName = str | SkipJsonSchema[Callable[[Any], Any]]  # a config in Python may give the function
Lower = Annotated[Item, BeforeValidator(_lowered)]
Upper = Annotated[Item, BeforeValidator(_uppered)]
Pattern = Annotated[str, AfterValidator(_checked_pattern)]
Switchable = Annotated[Item, BeforeValidator(_switched), Shorthand({"type": "boolean"})]
