"""The type `identifier`: a code that is only trimmed, so that leading zeros stay."""

from datetime import date

import polars as pl

from deburr.fields.base import FieldType, Now, ParseContext, Parsed, Parser


class Identifier(FieldType):
    identifies = True
    is_varied = True

    def parser(self, context: ParseContext) -> "IdentifierParser":
        return IdentifierParser(self, context)

    @property
    def is_verbatim(self) -> bool:
        return True

    @property
    def keeps_raw(self) -> bool:
        return False


class IdentifierParser(Parser[Identifier]):
    is_trivial = True

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed({"value": text})

    def parse_column(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed:
        return Parsed({"value": texts})
