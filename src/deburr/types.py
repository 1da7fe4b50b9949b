"""Annotated types that put deburr's parsers into a pydantic model of your own.

class Offer(BaseModel):
    price: Annotated[Decimal, Parse("money", locale="nl")]
    posted: Annotated[date | None, Parse("date")]  # None for n/a
"""

from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from types import NoneType
from typing import Annotated, Any, get_args

from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

import deburr
from deburr.values.settings import Settings
from deburr.values.text import is_missing, repair_text


def _reader(kind: str, options: dict[str, Any]) -> Callable[[str], Any]:
    if kind == "url":
        from deburr.values.url import UrlReader

        return UrlReader(Settings(base_url=options.get("base_url"))).read
    if kind == "gtin":
        from deburr.values.gtin import GtinReader

        return GtinReader(Settings()).read
    if kind == "rating":
        from deburr.values.rating import RatingReader

        reader = RatingReader(Settings(), Decimal(options.get("out_of", 5)))
        return lambda text: reader.read(repair_text(text)).value
    names = {"text": "clean_text", "html": "repair_html", "boolean": "parse_bool"}
    function = getattr(deburr, names.get(kind, f"parse_{kind}"), None)
    if function is None or kind == "column":
        raise ValueError(f"{kind!r} is not a type such as money, quantity or date")
    return lambda text: function(text, **options)


class Parse:
    """Reads text as this field type; a value of another type goes to pydantic as it is.

    `options` are those of the type's `parse_` function. Money and Quantity keep all that a value
    says. A plain number takes only the number, and so refuses a range, a multi-buy price,
    and any period but that of the option `per`.
    """

    def __init__(self, type: str, **options: Any) -> None:
        self.type, self.options = type, options

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        options = {name: value for name, value in self.options.items() if name != "per"}
        read, locale = _reader(self.type, options), self.options.get("locale")
        keeps_all = bool({source, *get_args(source)} & {deburr.Money, deburr.Quantity})

        def validate(value: Any) -> Any:
            if not isinstance(value, str):
                return value
            if self.type != "boolean" and is_missing(repair_text(value), locale):
                return None
            parsed = read(value)
            if keeps_all or not isinstance(parsed, tuple):
                return parsed
            says = parsed._asdict()  # type: ignore[attr-defined]
            if says["max"] or says["bound"] == "up_to" or (self.type == "money" and says["count"]):
                raise deburr.ParseError(
                    "range", value, "it is not one number", "annotate it as Money or Quantity"
                )
            if says.get("per") not in (None, "each", self.options.get("per")):
                hint = f"expect that with per={says['per']!r}, or annotate it as Money"
                raise deburr.ParseError(
                    "unexpected_period", value, f"it is per {says['per']}", hint
                )
            return parsed[0]

        def checked(value: Any) -> Any:
            parsed = validate(value)
            if parsed is None and value is not None and NoneType not in get_args(source):
                hint = "to allow that, put | None inside Annotated"
                raise deburr.ParseError("required", value, "it holds no value", hint)
            return parsed

        return core_schema.no_info_before_validator_function(checked, handler(source))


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
