"""An object in the place of a value, such as `{"amount": 300, "currency": "EUR"}`."""

import re
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

from deburr.config.paths import fold_key
from deburr.locales.site_words import data_file

if TYPE_CHECKING:
    from deburr.fields.base import Parser

_GROUP = 3  # digits after a dot that could be thousands
_CENTS = 100
_WHOLE_PART = re.compile(r"\d{1,20}(?:[\s.,']\d{3}){0,6}")
_decode = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal).decode


class Unclear(Exception):
    """An object has several values for one role, or values that disagree."""


@cache
def _roles() -> dict[str, str]:
    return {fold_key(key): role for role, keys in data_file("objects").items() for key in keys}


class ValueObject:
    """An object's members by their role in objects.toml."""

    def __init__(self, members: dict[str, Any]) -> None:
        self.is_schema_org = "@type" in members
        self._by_role: dict[str | None, list[Any]] = {}
        for key, value in members.items():
            role = _roles().get(fold_key(key))
            if role == "amount" and isinstance(value, dict):  # a salary's value is one more object
                for inner_role, values in ValueObject(value)._by_role.items():
                    self._by_role.setdefault(inner_role, []).extend(values)
            elif value not in (None, ""):
                self._by_role.setdefault(role, []).append(value)

    def has_only(self, *roles: str) -> bool:
        """Whether no other key could change what it means. schema.org says what its keys mean."""
        return self.is_schema_org or self._by_role.keys() <= {*roles, "symbol", "shown", "ignored"}

    def text(self, role: str) -> str | None:
        """The one value in this role. Raises Unclear."""
        if role == "currency" and role not in self._by_role:
            role = "symbol"
        values = self._by_role.get(role, [])
        if any(isinstance(value, dict | list) for value in values):
            raise Unclear
        texts = list(dict.fromkeys(map(_written, values)))
        if len(texts) > 1:
            raise Unclear
        return texts[0] if texts else None

    def number(self, role: str) -> str | None:
        """As `text`, with a JSON number written so that its dot cannot group thousands."""
        text, values = self.text(role), self._by_role.get(role, [])
        is_padded = values and isinstance(values[0], Decimal)
        return f"{text}0" if is_padded and values[0].as_tuple().exponent == -_GROUP else text

    def amount(self) -> str | None:
        """The number, range or bound that it states."""
        amount, low, high = (self.number(role) for role in ("amount", "low", "high"))
        if any(map(self._is_shown_as_cents, filter(None, (amount, low, high)))):
            raise Unclear
        if amount or low == high:
            return amount or low
        return f"{low} - {high}" if low and high else f"from {low}" if low else f"up to {high}"

    def _is_shown_as_cents(self, number: str) -> bool:
        """Whether the object's own text shows a hundredth of the number: 1999 as `€19.99`."""
        if not re.fullmatch(r"[1-9]\d{0,20}", number):
            return False
        wholes = (_WHOLE_PART.search(str(text)) for text in self._by_role.get("shown", []))
        return any(
            int(re.sub(r"\D", "", whole[0])) == int(number) // _CENTS for whole in wholes if whole
        )

    def unit(self) -> str | None:
        code = self.text("unit_code")
        return self.text("unit") or (code and data_file("schema_org")["units"].get(code, code))


def _written(value: Any) -> str:
    if isinstance(value, Decimal) and abs(value.adjusted()) < 100:
        return f"{value:f}"
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def text_of_object(source: str, parser: "Parser[Any]") -> str | None:
    """The text that a JSON object stands for in the parser's field, or None if that is unclear."""
    try:
        return parser.text_of(ValueObject(_decode(source)))
    except (Unclear, msgspec.DecodeError, RecursionError):
        return None
