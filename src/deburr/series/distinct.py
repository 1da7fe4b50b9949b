"""Scraped columns repeat, so work is done once per distinct value and then spread over the rows."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from deburr.dataset import as_enum
from deburr.series.rows import FEW, Positions

_SAMPLE = 2000
_MOSTLY_DISTINCT = 0.7  # of a sample; above it, finding the distinct values does not pay
_SURELY_ALL = 20  # a sample with so many rows for each value probably has every value


class Distinct(NamedTuple):
    values: pl.Series
    positions: pl.Series | None  # of each row in `values`; None where `values` is the column

    def spread(self, per_value: pl.Series) -> pl.Series:
        """One value for each row, from one for each distinct value."""
        return per_value if self.positions is None else per_value[self.positions]

    def spread_array(self, per_value: NDArray[Any], for_null: int) -> NDArray[Any]:
        if self.positions is None:
            return per_value
        positions = self.positions
        if positions.null_count():
            positions = positions.fill_null(len(per_value))
            per_value = np.append(per_value, np.array(for_null, per_value.dtype))
        return per_value.take(positions.to_numpy())


def distinct(texts: pl.Series, likely: pl.Series | None = None) -> Distinct:
    coded = as_enum(texts, likely)
    assert isinstance(coded.dtype, pl.Enum)
    return Distinct(coded.dtype.categories, coded.to_physical().cast(pl.UInt32))


def distinct_if_repeating(texts: pl.Series) -> Distinct:
    if len(texts) <= FEW:
        return Distinct(texts, None)
    sample = texts.gather_every(len(texts) // _SAMPLE) if len(texts) > 2 * _SAMPLE else texts
    values = sample.unique()
    if len(values) > _MOSTLY_DISTINCT * len(sample):
        return Distinct(texts, None)
    has_all = sample is texts or _SURELY_ALL * len(values) < len(sample)
    return distinct(texts, values if has_all else None)


def coded(texts: pl.Series) -> tuple[list[str], Positions]:
    """The distinct texts, and each row's position among them, which is -1 for a null."""
    if len(texts) <= FEW:
        codes: dict[str | None, int] = {None: -1}
        positions = [codes.setdefault(text, len(codes) - 1) for text in texts.to_list()]
        return [text for text in codes if text is not None], np.array(positions, np.int64)
    found = distinct(texts, texts.gather_every(len(texts) // FEW).unique())
    return found.values.to_list(), found.spread_array(np.arange(len(found.values)), -1)


def first_in_order(texts: pl.Series, count: int) -> list[str]:
    """The first few of the distinct texts, in sort order."""
    if len(texts) > 2 * FEW:
        first = texts.bottom_k(FEW)
        texts = first if first.drop_nulls().n_unique() >= count else texts.unique().bottom_k(count)
    return sorted(set(texts.to_list()) - {None})[:count]
