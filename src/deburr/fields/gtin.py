"""The type `gtin`: a barcode with a valid check digit."""

from datetime import date
from functools import cached_property
from typing import Any

import polars as pl

from deburr.fields.base import FieldType, ParseContext, Parsed, Parser
from deburr.values.gtin import GtinReader
from deburr.values.shape import Explanation

_LONGEST = 14  # digits; a shorter code is the same one with zeros in front


class Gtin(FieldType):
    identifies = True
    is_varied = True

    def parser(self, context: ParseContext) -> "GtinParser":
        return GtinParser(self, context)

    @property
    def is_verbatim(self) -> bool:
        return True

    def identity(self, values: pl.Series, *, is_key: bool) -> pl.Series:
        return values.str.zfill(_LONGEST)


class GtinParser(Parser[Gtin]):
    @cached_property
    def _reader(self) -> GtinReader:
        return GtinReader(self.settings)

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed({"value": self._reader.read(text)})

    def constant(self, text: str) -> Any:
        return text

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)
