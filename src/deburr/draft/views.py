"""A sampled column with what hides its type taken away: a shared label, or remarks."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal

from deburr.fields.recognition import MOST, SampledColumn

_NEARLY_ALL = 0.9  # the share of the values that have the label
_LONGEST_LABEL = 5  # words
_MAX_REMARKS = 2  # different ones; more are values in their own right, as the sizes S, M and L
_MIN_NUMBERS = 3  # different ones
_DIGITS = re.compile(r"\d+")


def shared_label(column: SampledColumn) -> str:
    """The words that nearly all values start with, as in `Rooms: 3`; empty if there are none."""
    label = ""
    for size in range(1, _LONGEST_LABEL + 1):
        pattern = re.compile(rf"(?:[^\d\s:]+[\s:]+){{{size}}}")
        starts = Counter(found[0] for text in column.texts if (found := pattern.match(text)))
        start, count = max(starts.items(), key=lambda item: item[1], default=("", 0))
        if count < _NEARLY_ALL * len(column.texts):
            break
        label = start
    return label if len(column.values) > 1 else ""


def without_label(column: SampledColumn, label: str) -> SampledColumn:
    """The column with the label cut from its values."""
    values = Counter[str | Decimal]()
    for value, count in column.values.items():
        values[str(value).removeprefix(label)] += count
    return replace(column, values=values)


def without_remarks(column: SampledColumn) -> SampledColumn:
    """The column without the few stock texts, such as `Ask us`, that stand in for a number."""
    numbers = Counter({one: n for one, n in column.values.items() if _DIGITS.search(str(one))})
    remarks = column.values - numbers
    is_stock = sum(n for _, n in remarks.most_common(_MAX_REMARKS)) >= MOST * remarks.total()
    is_price = column.is_named("money")
    has_numbers = len(numbers) >= (1 if is_price else _MIN_NUMBERS)
    is_hidden = remarks and has_numbers and (is_stock or is_price)
    return replace(column, values=numbers) if is_hidden else column


def one_of_each_form(column: SampledColumn) -> SampledColumn:
    """The column with one value for all those that differ only in their digits."""
    forms = {_DIGITS.sub("0", str(value)): value for value in column.values}
    return replace(column, values=Counter(forms.values()))
