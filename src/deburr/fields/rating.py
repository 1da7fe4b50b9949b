"""The type `rating`: a score, brought to one scale."""

from datetime import date
from decimal import Decimal
from functools import cached_property

from pydantic import PositiveInt

from deburr.fields.amount import Decimals, json_number
from deburr.fields.base import FieldType, ParseContext, Parsed, Parser
from deburr.series.decimals import fitted
from deburr.values.rating import RatingReader
from deburr.values.shape import Explanation


class Rating(FieldType):
    kind = "decimal"
    site_settings = ("locale", "decimal")

    out_of: PositiveInt = 5
    round: Decimals | None = None

    def parser(self, context: ParseContext) -> "RatingParser":
        return RatingParser(self, context)

    @property
    def decimals(self) -> int | None:
        return self.round


class RatingParser(Parser[Rating]):
    @cached_property
    def _reader(self) -> RatingReader:
        return RatingReader(self.settings, Decimal(self.type.out_of))

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        rating = self._reader.read_number(json_number(text)) if is_json else self._reader.read(text)
        return Parsed({"value": fitted(rating.value, text, will_round=self.type.round is not None)})

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)
