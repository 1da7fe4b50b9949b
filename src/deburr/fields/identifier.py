"""The type `identifier`: a code that is only trimmed and rid of mojibake, so leading zeros stay."""

import re
from datetime import date
from typing import TYPE_CHECKING

import polars as pl

from deburr.errors import ParseError
from deburr.fields.base import CODES, WORDS, FieldType, Now, ParseContext, Parsed, Parser
from deburr.locales.site_words import key_names
from deburr.series.rows import nulled
from deburr.series.text import fix_mojibake_column
from deburr.values.mojibake import fix_mojibake
from deburr.values.settings import Settings

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, SampledColumn

# For `init`.
_NO_NUMBER = r"0\d+$|\d{13,}$"  # a leading zero, or too long for an amount
_STRAY = 0.01  # a share of such values that proves nothing
_FEW = 10  # different values
_ROUNDED = re.compile(r"^[0-9][.,][0-9]+[Ee]\+[0-9]{2}$")


class Identifier(FieldType):
    identifies = True
    is_inherited = False
    is_varied = True
    recognition_order = 70
    families = (WORDS, CODES)
    id_preference = 3
    reads_anything = True

    def parser(self, context: ParseContext) -> "IdentifierParser":
        return IdentifierParser(self, context)

    @property
    def is_verbatim(self) -> bool:
        return True

    @property
    def keeps_raw(self) -> bool:
        return False

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Digits that a number would spoil, or varied codes under the name of an id."""
        from deburr.fields.recognition import MOST, Guess

        if column.share(lambda text: " " not in text) <= MOST:
            return None
        spaced = column.key.lower().replace("_", " ")
        is_count = column.is_named("count") or any(f" {of} " in spaced for of in key_names("of"))
        is_varied = len(column.values) > _FEW or len(column.values) == column.values.total()
        is_named = column.is_named("identifier", "shared") and not is_count
        is_named = is_named and (is_varied or column.is_named("shared"))
        # Zeros mean nothing in `000`, or in `06` beside `6`.
        known = {"", *column.texts}
        spoiled = column.share(
            lambda text: (
                re.match(_NO_NUMBER, text) and (text[0] != "0" or text.lstrip("0") not in known)
            )
        )
        return Guess() if is_named or spoiled > _STRAY else None


class IdentifierParser(Parser[Identifier]):
    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        if _ROUNDED.match(text):
            message = "a spreadsheet has rounded this id"
            raise ParseError("rounded_id", text, message, "export the column as text")
        return Parsed({"value": fix_mojibake(text)})

    def parse_bulk(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed:
        is_rounded = texts.str.contains(_ROUNDED.pattern).fill_null(False)
        return Parsed({"value": fix_mojibake_column(nulled(texts, is_rounded))})
