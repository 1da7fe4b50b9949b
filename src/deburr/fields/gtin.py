"""The type `gtin`: a barcode with a valid check digit."""

from datetime import date
from typing import TYPE_CHECKING, Any

import polars as pl

from deburr.fields.base import FieldType, LinkRole, Now, ParseContext, Parsed, Parser
from deburr.series.rows import is_true, nulled
from deburr.values.gtin import LENGTHS, GtinReader, is_checked
from deburr.values.settings import Settings
from deburr.values.shape import Explanation

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, Member, SampledColumn

_MIN_CODES = 3  # fewer may have a valid check digit by chance
_LONGEST = max(LENGTHS)  # a shorter code is the same one with zeros in front
_ONLY_DIGITS = "|".join(f"^[0-9]{{{length}}}$" for length in LENGTHS)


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
        codes = column.parsed(GtinReader().read) if is_sure else None
        # A shop's ids are often barcodes, but those that are not must stay.
        is_id = column.is_named("identifier") and not mentions(column.key, "barcode")
        return Guess() if codes and not (is_id and len(codes) < len(column.texts)) else None

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        return True


class GtinParser(Parser[Gtin]):
    _reader = GtinReader()

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed({"value": self._reader.read(text)})

    def parse_bulk(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed:
        codes = texts.cast(pl.UInt64, strict=False).fill_null(0).to_numpy()
        is_valid = is_true(texts.str.contains(_ONLY_DIGITS)) & (codes > 0) & is_checked(codes)
        return Parsed({"value": nulled(texts, ~is_valid)})

    def constant(self, text: str) -> Any:
        return text

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)
