"""Finds a column's type and settings, by asking each field type whether it recognises it."""

from functools import cache

from deburr.fields.base import FieldType
from deburr.fields.recognition import Guess, SampledColumn
from deburr.fields.registry import all_types
from deburr.values.settings import Settings

FALLBACK_TYPE = "text"


@cache
def _recognizers() -> list[tuple[str, type[FieldType]]]:
    return sorted(all_types().items(), key=lambda named: named[1].recognition_order)


def guess_of(column: SampledColumn, locale: str | None) -> Guess:
    """The guess of the first type that recognises the column."""
    if not column.is_graded:
        # A lenient reader tells the type. What is ambiguous stays so in the config.
        settings = Settings(locale, decimal=".", date_order=None)
        for name, field_type in _recognizers():
            if guess := field_type.recognize(column, settings):
                guess.spec = {"type": name} | guess.spec
                guess.spec |= {"list": True} if column.is_list else {}
                return guess
    return Guess({"type": FALLBACK_TYPE})
