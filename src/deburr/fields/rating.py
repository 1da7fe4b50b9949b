"""The type `rating`: a score, brought to one scale."""

from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import PositiveInt

from deburr.fields.amount import Decimals, json_number
from deburr.fields.base import FieldType, ParseContext, Parsed, Parser
from deburr.fields.objects import ValueObject
from deburr.values.decimals import fitted
from deburr.values.rating import RatingReader
from deburr.values.settings import Settings
from deburr.values.shape import Explanation

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, Member, SampledColumn

_MIN_ON_SCALE = 0.98  # the share of the values, for `init` to choose a scale


class Rating(FieldType):
    kind = "decimal"
    site_settings = ("locale", "decimal")
    recognition_order = 60

    out_of: PositiveInt = 5
    round: Decimals | None = None

    @property
    def scale(self) -> str:
        return str(self.out_of)

    def parser(self, context: ParseContext) -> "RatingParser":
        return RatingParser(self, context)

    @property
    def decimals(self) -> int | None:
        return self.round

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Scores under the name of a rating, on the smallest usual scale that holds them."""
        from deburr.fields.recognition import HALF, Guess, hints

        is_count = column.is_named("count") and not column.matching(r"\d[.,]\d$")
        is_scored = column.is_named("scored") and column.matching(r"\d[.,][1-9]$") > HALF
        if is_count or not (is_scored or column.is_named("rating")):
            return None
        for scale in hints("rating_scales"):
            ratings = column.parsed(RatingReader(settings, Decimal(scale)).read)
            if ratings and len(ratings) >= _MIN_ON_SCALE * column.containing(r"\d") * len(
                column.texts
            ):
                return Guess({} if scale == cls().out_of else {"out_of": scale})
        return None

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        return True


class RatingParser(Parser[Rating]):
    @cached_property
    def _reader(self) -> RatingReader:
        return RatingReader(self.settings, Decimal(self.type.out_of))

    def text_of(self, members: ValueObject) -> str | None:
        value = members.number("amount") if members.has_only("amount", "best") else None
        return f"{value}/{best}" if value and (best := members.number("best")) else value

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        rating = self._reader.read_number(json_number(text)) if is_json else self._reader.read(text)
        return Parsed({"value": fitted(rating.value, text, will_round=self.type.round is not None)})

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)
