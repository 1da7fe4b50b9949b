"""The type `gtin`: a barcode with a valid check digit."""

from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from deburr.fields.base import FieldType, LinkRole, ParseContext, Parsed, Parser
from deburr.values.gtin import GtinReader
from deburr.values.settings import Settings
from deburr.values.shape import Explanation

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, Member, SampledColumn

_MIN_CODES = 3  # fewer may have a valid check digit by chance
_LONGEST = 14  # digits; a shorter code is the same one with zeros in front


class Gtin(FieldType):
    identifies = True
    is_inherited = False
    is_varied = True
    recognition_order = 20
    id_preference = 2

    def parser(self, context: ParseContext) -> "GtinParser":
        return GtinParser(self, context)

    @property
    def is_verbatim(self) -> bool:
        return True

    def link_role(self, name: str) -> LinkRole:
        return "gtin"

    def identity(self, values: pl.Series, *, is_key: bool) -> pl.Series:
        return values.str.zfill(_LONGEST)

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Codes with a valid check digit: several, or under the name of a barcode."""
        from deburr.fields.recognition import Guess, mentions

        is_sure = len(column.values) >= _MIN_CODES or mentions(column.key, "barcode")
        codes = column.parsed(GtinReader(settings).read) if is_sure else None
        # A shop's ids are often barcodes, but those that are not must stay.
        is_id = column.is_named("identifier") and not mentions(column.key, "barcode")
        return Guess() if codes and not (is_id and len(codes) < len(column.texts)) else None

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        return True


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
