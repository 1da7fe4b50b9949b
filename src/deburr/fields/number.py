"""The type `number`: a plain number without a unit."""

import re
from decimal import Decimal
from typing import TYPE_CHECKING

from deburr.fields.amount import AmountParser, RoundedAmountType
from deburr.fields.base import NUMBERS, ParseContext
from deburr.values.number import NumberReader
from deburr.values.settings import Settings

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, SampledColumn

# For `init`.
_MAX_NOUNS, _STEM = 3, 4  # different words beside the numbers, told apart by so many letters
_DECIMALS = r"[.,](?:\d{1,2}|\d{4,})(?!\d)|\b0[.,]"
_WHOLE_FLOAT = r"\d+\.0"  # as pandas writes an integer column that has gaps
_DECIMALS_OR_GROUP = r"\d[.,]\d{3}"


class Number(RoundedAmountType):
    python_types = (float, Decimal)
    recognition_order = 90
    families = (NUMBERS,)
    breadth = 2

    def parser(self, context: ParseContext) -> "NumberParser":
        return NumberParser(self, context)

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Plain numbers. A column that is sure to have no decimals gets the type `integer`."""
        from deburr.fields.recognition import MOST, Guess, parts_option

        numbers = column.parsed(NumberReader(settings).read)
        nouns = {re.sub(r"[\d\W]", "", text)[:_STEM] for text in column.texts}
        if not numbers or (len(nouns) > _MAX_NOUNS and column.matching(r"[\d\W]+$") < MOST):
            return None
        if all(re.fullmatch(_WHOLE_FLOAT, str(value)) for value in column.values):
            return Guess({"type": "integer"})
        entry = column.decimal_setting(is_whole=column.is_named("count"))
        if column.containing(_DECIMALS) or (column.containing(_DECIMALS_OR_GROUP) and not entry):
            return Guess(parts_option(numbers), entry)
        return Guess({"type": "integer", **parts_option(numbers)})


class NumberParser(AmountParser[Number]):
    reader_class = NumberReader
