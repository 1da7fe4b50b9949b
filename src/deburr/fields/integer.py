"""The type `integer`: a whole number, such as a count of reviews."""

from deburr.fields.amount import AmountParser, AmountType
from deburr.fields.base import CODES, NUMBERS, ParseContext
from deburr.values.number import IntegerReader


class Integer(AmountType):
    python_types = (int,)
    rounds = False
    families = (NUMBERS, CODES)

    @property
    def decimals(self) -> int:
        return 0

    def parser(self, context: ParseContext) -> "IntegerParser":
        return IntegerParser(self, context)


class IntegerParser(AmountParser[Integer]):
    reader_class = IntegerReader
