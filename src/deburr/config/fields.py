"""The `fields` section: what the dataset holds."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from deburr.config.base import HookName, Lower, OneOrMore, Pattern, Section, Shorthand, Text
from deburr.config.parsing import Currency, ValueParsing

TypeName = Literal[
    "text",
    "html",
    "identifier",
    "gtin",
    "url",
    "boolean",
    "integer",
    "number",
    "rating",
    "money",
    "quantity",
    "date",
    "datetime",
    "category",
]
NUMERIC_TYPES = ("integer", "number", "rating", "money", "quantity")
Part = Literal["max", "per", "bound", "count", "unit"]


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


class FieldSpec(ValueParsing, Checks):
    type: Lower[TypeName] = "text"
    description: str = ""
    aliases: OneOrMore[str] = ()
    is_list: bool = Field(False, alias="list")
    on_error: Lower[Literal["reject", "blank"]] = "reject"
    default: Text | None = None
    keep_raw: bool | None = None
    warn: Checks = Checks.model_construct()
    compute: str | None = None
    before: OneOrMore[HookName] = ()
    after: OneOrMore[HookName] = ()

    # Each of these belongs to some types only.
    round: Annotated[int, Field(ge=0, le=17)] | None = None
    per: str | None = None
    unit: str | None = None
    parts: OneOrMore[Lower[Part]] = ()
    limits_in: Currency | None = None
    out_of: Annotated[int, Field(gt=0)] | None = None
    vocabulary: Annotated[OneOrMore[str | dict[str, Any]], Shorthand({"type": "object"})] = ()
    case: Lower[Literal["name"]] | None = None
    strip_html: bool = False
    pretty_print: bool = False

    @model_validator(mode="after")
    def _blank_needs_optional(self) -> "FieldSpec":
        if self.required and self.on_error == "blank":
            raise ValueError("a required field cannot have on_error: blank; set on_error: reject")
        return self


def spelled_out(field: Any) -> Any:
    """`price: money` is short for `price: {type: money}`."""
    return {"type": field} if isinstance(field, str) else field


FieldEntry = Annotated[FieldSpec, BeforeValidator(spelled_out), Shorthand({"type": "string"})]
