"""Yes or no, and ratings."""

from datetime import date
from decimal import Decimal
from functools import cached_property

from deburr.clean.decimals import fitted
from deburr.clean.fields.amounts import json_number
from deburr.clean.fields.base import FieldType, Row
from deburr.values.boolean import BooleanReader
from deburr.values.rating import RatingReader
from deburr.values.shape import Explanation


class BooleanType(FieldType):
    kind = "boolean"

    @cached_property
    def _reader(self) -> BooleanReader:
        return BooleanReader(self.settings)

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        return (self._reader.read(text),)

    def is_missing(self, marker: str) -> bool:
        return self._reader.is_missing(marker)

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)


class RatingType(FieldType):
    kind = "decimal"
    options = frozenset({"out_of", "round"})

    @cached_property
    def _reader(self) -> RatingReader:
        return RatingReader(self.settings, Decimal(self.spec.out_of or 5))

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        rating = self._reader.read_number(json_number(text)) if is_json else self._reader.read(text)
        return (fitted(rating.value, text, will_round=self.spec.round is not None),)

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)
