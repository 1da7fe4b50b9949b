"""The `fields` section: what the dataset holds."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, field_validator, model_validator

from deburr.config.base import HookName, Lower, OneOrMore, Pattern, Section, Shorthand, Text
from deburr.config.parsing import ValueParsing
from deburr.config.prices import UnitPrice


class Checks(Section):
    required: bool = False
    gt: Text | None = None
    ge: Text | None = None
    lt: Text | None = None
    le: Text | None = None
    min_length: NonNegativeInt | None = None
    max_length: NonNegativeInt | None = None
    pattern: Pattern | None = None
    one_of: OneOrMore[Text] = ()


class Unless(Section):
    """Aliases that mean something else in a record that has one of the keys `beside`."""

    aliases: OneOrMore[str]
    beside: OneOrMore[str]
    pattern: str | None = None  # they also mean something else where their value matches this

    @field_validator("pattern")
    @classmethod
    def _is_usable(cls, pattern: str | None) -> str | None:
        import polars as pl

        try:
            pl.Series([""]).str.contains(pattern or "")
        except pl.exceptions.ComputeError:
            raise ValueError("it is not a valid regular expression") from None
        return pattern


class FieldSpec(ValueParsing, Checks):
    """The keys that every field has, whatever its type."""

    model_config = ValueParsing.model_config

    type: Lower[str] = "text"
    description: str = ""
    aliases: OneOrMore[str] = ()
    find_in: OneOrMore[str] = ()
    unless: Unless | None = None
    is_list: bool = Field(False, alias="list")
    on_error: Lower[Literal["reject", "blank"]] = "reject"
    default: Text | None = None
    keep_raw: bool | None = None
    warn: Checks = Checks.model_construct()
    compute: str | UnitPrice | None = None
    before: OneOrMore[HookName] = ()
    after: OneOrMore[HookName] = ()

    @model_validator(mode="after")
    def _blank_needs_optional(self) -> "FieldSpec":
        if self.required and self.on_error == "blank":
            raise ValueError("a required field cannot have on_error: blank; set on_error: reject")
        return self


def spelled_out(field: Any) -> Any:
    """`price: money` is short for `price: {type: money}`."""
    return {"type": field} if isinstance(field, str) else field


FieldEntry = Annotated[FieldSpec, BeforeValidator(spelled_out), Shorthand({"type": "string"})]
