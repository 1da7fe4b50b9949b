"""The type `number`: a plain number without a unit."""

from decimal import Decimal

from deburr.fields.amount import AmountParser, RoundedAmountType
from deburr.fields.base import ParseContext
from deburr.values.number import NumberReader


class Number(RoundedAmountType):
    python_types = (float, Decimal)

    def parser(self, context: ParseContext) -> "NumberParser":
        return NumberParser(self, context)


class NumberParser(AmountParser[Number]):
    reader_class = NumberReader
