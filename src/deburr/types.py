"""Annotated types that put deburr's parsers into a pydantic model of your own.

class Offer(BaseModel):
    price: Annotated[Decimal, Parse("money", locale="nl")]
    posted: Annotated[date | None, Parse("date")]  # None for n/a
"""

from datetime import date, datetime
from decimal import Decimal
from types import NoneType
from typing import Annotated, Any, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

import deburr
from deburr.fields.registry import type_named
from deburr.fields.single import ValueReader


class Parse:
    """Reads text as a field of this type would. A value of another type goes to pydantic as it is.

    `options` are the field's keys, and `now` for the fetch time. An annotation of Money or Quantity
    keeps all that a value says; a plain number refuses a range, a period and the like.
    """

    def __init__(self, type: str, **options: Any) -> None:
        self.type, self.now, self.options = type, options.pop("now", None), options
        # As in `parse_bool`, `missing=False` is no marker but the value of one.
        is_value = isinstance(options.get("missing"), bool)
        self.if_missing = options.pop("missing") if is_value else None
        if not isinstance(self.now, date | None):
            raise deburr.ConfigError(f"now: {self.now!r} is not a datetime or a date")

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        allowed, field_type = (source, *get_args(source)), type_named(self.type)
        wanted = next((one for one in allowed if one in field_type.python_types), source)
        reader = ValueReader(self.type, (field_type.options_for(wanted) or {}) | self.options)

        def validate(value: Any) -> Any:
            if not isinstance(value, str):
                return value
            if (values := reader.read(value, self.now)) is not None:
                return reader.parser.whole_value(values, wanted)
            if self.if_missing is not None and reader.is_marker(value):
                return self.if_missing
            if NoneType not in allowed:
                hint = "to allow that, put | None inside Annotated"
                raise deburr.ParseError("required", value, "it holds no value", hint)
            return None

        return core_schema.no_info_before_validator_function(validate, handler(source))


Text = Annotated[str, Parse("text")]
Price = Annotated[deburr.Money, Parse("money")]
Size = Annotated[deburr.Quantity, Parse("quantity")]
Number = Annotated[Decimal, Parse("number")]
Integer = Annotated[int, Parse("integer")]
Boolean = Annotated[bool, Parse("boolean")]
Date = Annotated[date, Parse("date")]
Datetime = Annotated[datetime, Parse("datetime")]
Rating = Annotated[Decimal, Parse("rating")]
Url = Annotated[str, Parse("url")]
Gtin = Annotated[str, Parse("gtin")]
