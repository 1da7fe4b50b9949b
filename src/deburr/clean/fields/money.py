"""Prices."""

import re
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar

import polars as pl

from deburr.clean.fields.amounts import AmountType
from deburr.clean.fields.base import Row
from deburr.config.fields import FieldSpec
from deburr.dataset import Kind
from deburr.errors import ParseError
from deburr.values.amount import Reading
from deburr.values.money import Money, MoneyReader
from deburr.values.price_terms import EACH
from deburr.values.settings import Settings


def currency_named(text: str, settings: Settings) -> str | None:
    """The one currency that a key or a cell names, as `Price (₹)` and `price_eur` do."""
    reader = MoneyReader(settings._replace(currency=None))
    words = re.sub(r"[_\s]+|(?<=[a-z])(?=[A-Z])", " ", text).strip()
    signs = [
        piece.meanings["currency"]
        for piece in reader.units.cut(words, widely=False)
        if "currency" in piece and "unit" not in piece and (len(piece.key) > 1 or not piece.is_word)
    ]
    return reader.currency_of(signs)[0] if signs else None


class MoneyType(AmountType):
    options = AmountType.options | {"per", "limits_in"}
    always: ClassVar[dict[str, Kind]] = {"currency": "text", "tax": "text"}
    parts: ClassVar[dict[str, Kind]] = AmountType.parts | {"per": "text", "count": "integer"}
    reader_type = MoneyReader
    reader: MoneyReader

    @classmethod
    def for_key(cls, key: str | None, spec: FieldSpec, settings: Settings) -> Settings:
        if settings.currency or not key:
            return settings
        return settings._replace(currency=currency_named(key, settings))

    @cached_property
    def schema(self) -> dict[str, pl.DataType]:
        return super().schema | {"assumed": pl.Boolean()}

    def read(self, text: str, is_json: bool, now: datetime | None) -> Row:
        try:
            return super().read(text, is_json, now)
        except ParseError as error:
            if error.code == "on_request":
                return ()
            raise

    def cells(self, text: str, reading: Reading[Money]) -> dict[str, Any]:
        money, kept, expected = reading.value, self.spec.parts, self.reader.expected
        if money.count not in (None, 1) and "count" not in kept:
            message = f"it is the price of {money.count}"
            raise ParseError("multi_buy", text, message, "keep that with parts: [count]")
        if expected and money.per not in (None, EACH, expected.name):
            message = f"it is per {money.per}, not per {expected.name}"
            raise ParseError(
                "wrong_period",
                text,
                message,
                "to keep every period, set per: null and parts: [per]",
            )
        if not expected and money.per not in (None, EACH) and "per" not in kept:
            hint = f"expect that with per: {money.per}, or keep it with parts: [per]"
            raise ParseError("unexpected_period", text, f"it is per {money.per}", hint)
        return super().cells(text, reading)
