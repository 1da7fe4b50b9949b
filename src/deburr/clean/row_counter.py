"""Tells an index column that only counts rows from one that holds ids.

The answer is a convention of the source, decided by the survey, so that it is the same for every
batch. Until it is decided, the values count as ids.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from deburr.clean.nodes import Node
from deburr.config.paths import fold_key
from deburr.read.table import INDEX_KEY, UNNAMED_FIRST

# By their names, these never say anything of the item.
ORDER_KEYS = frozenset(map(fold_key, ("row number", "web-scraper-order")))
# These may count rows or hold ids.
INDEX_KEYS = frozenset(map(fold_key, (INDEX_KEY, "", "Unnamed: 0", "Unnamed: 0.1", "level_0")))

COUNTERS = "_index"  # in a source's conventions, in the place of a field's name
_ROW_NUMBER = "^(?:0|[1-9][0-9]{0,8})$"
_MAX_START = 100  # a filter may have dropped the first rows
_MAX_SPREAD = 10  # or up to nine rows in ten


@dataclass(frozen=True)
class IndexRange:
    """How many values an index column has in each file, and their range."""

    by_file: Counter[str]
    lowest: float = math.inf
    highest: float = math.inf

    def __add__(self, other: "IndexRange") -> "IndexRange":
        lowest, highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        return IndexRange(self.by_file + other.by_file, lowest, highest)

    @property
    def is_counter(self) -> bool:
        """Whether it starts near zero, and stays near the length of the longest file."""
        length = max(self.by_file.values())
        return self.lowest <= min(length, _MAX_START) and self.highest < _MAX_SPREAD * length


def index_ranges(record: Mapping[str, Node], files: pl.Series) -> dict[str, IndexRange]:
    """By key. `files` has the name of each record's file."""
    return {
        key: range_of(node.text, files)
        for key, node in record.items()
        if (key == UNNAMED_FIRST or fold_key(key) in INDEX_KEYS) and node.text.count()
    }


def range_of(texts: pl.Series, files: pl.Series) -> IndexRange:
    by_file = Counter(dict(files.filter(texts.is_not_null()).value_counts().iter_rows()))
    if not texts.str.contains(_ROW_NUMBER).all():
        return IndexRange(by_file)
    numbers = texts.drop_nulls().cast(pl.Int64).to_numpy()
    return IndexRange(by_file, int(numbers.min()), int(numbers.max()))


def counts_rows(key: str, conventions: Mapping[str, Mapping[str, str]]) -> bool:
    return fold_key(key) in ORDER_KEYS or key in conventions.get(COUNTERS, ())
