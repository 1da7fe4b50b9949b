"""One class for each field type. A new type is a module here and a line in TYPES."""

from deburr.clean.fields.amounts import IntegerType, NumberType, QuantityType
from deburr.clean.fields.base import FieldType
from deburr.clean.fields.dates import DatetimeType, DateType
from deburr.clean.fields.money import MoneyType
from deburr.clean.fields.scales import BooleanType, RatingType
from deburr.clean.fields.texts import (
    CategoryType,
    GtinType,
    HtmlType,
    IdentifierType,
    StrippedTextType,
    TextType,
    UrlType,
)
from deburr.config.fields import FieldSpec

TYPES: dict[str, type[FieldType]] = {
    "text": TextType,
    "html": HtmlType,
    "identifier": IdentifierType,
    "gtin": GtinType,
    "url": UrlType,
    "category": CategoryType,
    "boolean": BooleanType,
    "rating": RatingType,
    "integer": IntegerType,
    "number": NumberType,
    "quantity": QuantityType,
    "money": MoneyType,
    "date": DateType,
    "datetime": DatetimeType,
}


def type_of(spec: FieldSpec) -> type[FieldType]:
    return StrippedTextType if spec.type == "text" and spec.strip_html else TYPES[spec.type]
