"""The type `boolean`: yes or no, and availability."""

from datetime import date
from functools import cached_property

from deburr.fields.base import FieldType, ParseContext, Parsed, Parser
from deburr.values.boolean import BooleanReader
from deburr.values.shape import Explanation


class Boolean(FieldType):
    kind = "boolean"
    python_types = (bool,)

    def parser(self, context: ParseContext) -> "BooleanParser":
        return BooleanParser(self, context)


class BooleanParser(Parser[Boolean]):
    @cached_property
    def _reader(self) -> BooleanReader:
        return BooleanReader(self.settings)

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed({"value": self._reader.read(text)})

    def is_missing(self, marker: str) -> bool:
        return self._reader.is_missing(marker)

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)
