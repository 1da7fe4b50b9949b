"""Prices."""

import re
from datetime import date
from functools import cached_property
from typing import Any, ClassVar

import polars as pl

from deburr.clean.fields.amounts import AmountType
from deburr.clean.fields.base import Row
from deburr.config.fields import FieldSpec
from deburr.dataset import Kind
from deburr.errors import ParseError
from deburr.values.amount import ParsedAmount
from deburr.values.lexicon import Tokens
from deburr.values.money import Money, MoneyReader
from deburr.values.price_terms import EACH
from deburr.values.settings import Settings
from deburr.values.units import units_for


def _words(key: str, settings: Settings) -> Tokens:
    words = re.sub(r"[_\s]+|(?<=[a-z])(?=[A-Z])", " ", key).strip()
    return units_for(settings).cut(words, widely=False)


def _scale_named(key: str, settings: Settings) -> int:
    """`Price (k€)` holds thousands, and `price_cents` hundredths, but `grand_total` neither."""
    pieces = _words(key, settings)
    words = [at for at, piece in enumerate(pieces) if piece.is_word and "currency" not in piece]
    if not words:
        return 0
    before, last, after = (pieces.at(words[-1] + step) for step in (-1, 0, 1))
    is_spelled = len(last.key) > 3 and before.key != "per"
    if "cent" in last and is_spelled:
        return -2
    factor = last.meanings.get("magnitude", 1)
    is_by_sign = "currency" in before or "currency" in after
    is_initial = len(last.key) == 1 and factor > 10**6  # B is a variant as often as a billion
    return len(str(factor)) - 1 if is_spelled or (is_by_sign and not is_initial) else 0


def currency_named(text: str, settings: Settings) -> str | None:
    """The one currency that a key or a cell names, as `Price (₹)` and `price_eur` do."""
    reader = MoneyReader(settings._replace(currency=None))
    signs = [
        piece.meanings["currency"]
        for piece in _words(text, settings)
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
        if not key:
            return settings
        currency = settings.currency or currency_named(key, settings)
        return settings._replace(currency=currency, scale=_scale_named(key, settings))

    @cached_property
    def schema(self) -> dict[str, pl.DataType]:
        return super().schema | {"assumed": pl.Boolean()}

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        try:
            return super().read(text, is_json, now)
        except ParseError as error:
            if error.code == "on_request":
                return ()
            raise

    def cells(self, text: str, reading: ParsedAmount[Money]) -> dict[str, Any]:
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
