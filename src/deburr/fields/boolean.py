"""The type `boolean`: yes or no, and availability."""

from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from deburr.fields.base import FieldType, ParseContext, Parsed, Parser
from deburr.values.boolean import BooleanReader
from deburr.values.settings import Settings
from deburr.values.shape import Explanation

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, SampledColumn

_MAX_ANSWERS = 30  # different ones, in a column that `init` takes for booleans


class Boolean(FieldType):
    kind = "boolean"
    python_types = (bool,)
    recognition_order = 30

    def parser(self, context: ParseContext) -> "BooleanParser":
        return BooleanParser(self, context)

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """A few different answers in words. Single letters and numbers may mean anything."""
        from deburr.fields.recognition import HALF, Guess

        if len(column.values) > _MAX_ANSWERS:
            return None
        if column.share(lambda text: len(text) == 1 or text[0].isdecimal()) > HALF:
            return None
        return Guess() if column.parsed(BooleanReader(settings).read) else None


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
