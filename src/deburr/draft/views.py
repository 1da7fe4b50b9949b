"""A sampled column with what hides its type taken away: a shared label, or remarks."""

import re
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from typing import Any

from deburr.clean.labels import AFTER, BEFORE, Label, decide_label, may_drop, tally_refused
from deburr.fields.base import Parser
from deburr.fields.recognition import HALF, MOST, SampledColumn
from deburr.fields.survey import Tallies

_MAX_STEPS = 5  # different values of a scale
_MIN_NUMBER_SHARE = 0.2  # fewer numbers are strays among words
_MAX_REMARKS = 2  # different ones; more are values in their own right, as the sizes S, M and L
_MIN_NUMBERS = 3  # different ones
_DIGITS = re.compile(r"\d+")


def without_label(column: SampledColumn, parser: Parser[Any] | None = None) -> SampledColumn:
    """The column without the label that a run would find, as in `Rooms: 3`.

    With a parser, the words that change a value's meaning for its type stay, as they do in a run.
    """
    tallies: Tallies = {}
    tally_refused(tallies, Counter(column.texts))
    found = decide_label(tallies).conventions
    if not found:
        return column
    label = Label(found.get(BEFORE, ""), found.get(AFTER, ""))
    values = Counter[str | Decimal]()
    for value, count in column.values.items():
        cuts = (cut for cut in label.cuts(str(value)) if not parser or may_drop(*cut, parser))
        values[min((bare for _, bare, _ in cuts), key=len, default=value)] += count
    return replace(column, values=values)


def is_scale(column: SampledColumn) -> bool:
    """Whether it has a few steps, of which a common one is a word: 1, 2, 3 and `luxury`."""
    is_short = len(column.values) <= _MAX_STEPS and not column.is_named("money", "count")
    return is_short and column.matching(r"\d$") > HALF and column.containing(r"\d") < MOST


def without_remarks(column: SampledColumn) -> SampledColumn:
    """The column without the few stock texts, such as `Ask us`, that stand in for a number."""
    numbers = Counter({one: n for one, n in column.values.items() if _DIGITS.search(str(one))})
    remarks = column.values - numbers
    is_stock = sum(n for _, n in remarks.most_common(_MAX_REMARKS)) >= MOST * remarks.total()
    is_price = column.is_named("money")
    has_numbers = len(numbers) >= (1 if is_price else _MIN_NUMBERS)
    is_stray = numbers.total() < _MIN_NUMBER_SHARE * column.values.total()
    is_hidden = remarks and has_numbers and (is_price or (is_stock and not is_stray))
    return replace(column, values=numbers) if is_hidden else column


def one_of_each_form(column: SampledColumn) -> SampledColumn:
    """The column with one value for all those that differ only in their digits."""
    forms = {_DIGITS.sub("0", str(value)): value for value in column.values}
    return replace(column, values=Counter(forms.values()))
