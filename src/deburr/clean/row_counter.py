"""Tells an index column that only counts rows from one that holds ids.

The answer is a convention of the source, settled by the survey, so that it is the same for every
batch. Until it is settled, the values count as ids.
"""

import math
from collections import Counter
from collections.abc import Mapping

import polars as pl

from deburr.clean.nodes import Node
from deburr.clean.survey import Settled, Tally
from deburr.config.paths import fold_key
from deburr.read.table import INDEX_KEY, UNNAMED_FIRST
from deburr.values.settings import OPEN

# By their names, these never say anything of the item.
ORDER_KEYS = frozenset(map(fold_key, ("row number", "web-scraper-order")))
# These may count rows or hold ids.
INDEX_KEYS = frozenset(map(fold_key, (INDEX_KEY, "", "Unnamed: 0", "Unnamed: 0.1", "level_0")))

_COUNTER = Settled("counter")
_INDEX = "_index "  # before a key, to keep its tally apart from those of the fields
_ROW_NUMBER = "^(?:0|[1-9][0-9]{0,8})$"
_MAX_START = 100  # a filter may have dropped the first rows
_MAX_SPREAD = 10  # or up to nine rows in ten


def index_tallies(record: Mapping[str, Node], files: pl.Series) -> dict[str, Tally]:
    """`files` has the name of each record's file."""
    return {
        _INDEX + key: _tally(node.text, files)
        for key, node in record.items()
        if (key == UNNAMED_FIRST or fold_key(key) in INDEX_KEYS) and node.text.count()
    }


def _tally(texts: pl.Series, files: pl.Series) -> Tally:
    tally = Tally(Counter({OPEN: texts.count()}), highest=math.inf)
    tally.by_file.update(dict(files.filter(texts.is_not_null()).value_counts().iter_rows()))
    if texts.str.contains(_ROW_NUMBER).all():
        numbers = texts.drop_nulls().cast(pl.Int64).to_numpy()
        tally.lowest, tally.highest = int(numbers.min()), int(numbers.max())
    return tally


def settle_indexes(tallies: Mapping[str, Tally]) -> dict[str, Settled]:
    return {
        name: _COUNTER if _is_counter(tally) else Settled()
        for name, tally in tallies.items()
        if name.startswith(_INDEX)
    }


def _is_counter(tally: Tally) -> bool:
    """A counter starts near zero, and does not go far beyond the length of the longest file."""
    length = max(tally.by_file.values())
    return tally.lowest <= min(length, _MAX_START) and tally.highest < _MAX_SPREAD * length


def counts_rows(key: str, conventions: Mapping[str, Settled]) -> bool:
    return fold_key(key) in ORDER_KEYS or conventions.get(_INDEX + key) == _COUNTER
