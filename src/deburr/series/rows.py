"""Positions, masks and nulls.

Most Series methods start a query, which costs more than the work on a small batch. So masks and
positions are NumPy arrays, and these helpers keep to the methods that Polars runs directly.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

FEW = 200  # so few values are done faster one by one in Python than by Polars

Mask = NDArray[np.bool_]
Positions = NDArray[np.integer[Any]]
Columns = dict[str, pl.Series]  # all of one length


def numbered(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


def index(positions: Positions) -> pl.Series:
    """The positions as a series that can gather rows."""
    return pl.Series(positions.astype(np.uint32, copy=False))


def repeated(value: Any, dtype: Any, height: int) -> pl.Series:
    return _single(value, dtype).new_from_index(0, height)


def nulls(dtype: Any, height: int) -> pl.Series:
    return _single(None, dtype).new_from_index(0, height)


@lru_cache(maxsize=256, typed=True)
def _single(value: Any, dtype: Any) -> pl.Series:
    return pl.Series([value], dtype=dtype)


def is_null(values: pl.Series) -> Mask:
    if (count := values.null_count()) in (0, len(values)):
        return np.full(len(values), count > 0)
    if len(values) <= FEW and not values.dtype.is_nested():
        return np.array([value is None for value in values.to_physical().to_list()])
    return values.is_null().to_numpy(writable=True)


def is_true(flags: pl.Series) -> Mask:
    """A mask from a boolean series, in which null counts as false."""
    return (flags.fill_null(False) if flags.null_count() else flags).to_numpy()


def all_differ(values: pl.Series) -> bool:
    return (len(set(values.to_list())) if len(values) <= FEW else values.n_unique()) == len(values)


def nulled(values: pl.Series, mask: pl.Series | Mask) -> pl.Series:
    """The values, with null where the mask is true."""
    if not mask.any():
        return values
    flags = mask if isinstance(mask, pl.Series) else pl.Series(mask)
    return nulls(values.dtype, len(values)).zip_with(flags, values).alias(values.name)


def coalesced(first: pl.Series, second: pl.Series) -> pl.Series:
    if not first.null_count() or not second.count():
        return first
    return first.zip_with(first.is_not_null(), second) if first.count() else second


def overlaid(
    pieces: Sequence[tuple[Positions, Mapping[str, pl.Series]]],
    dtypes: Mapping[str, Any],
    height: int,
) -> Columns:
    """Columns that have each piece's values at its positions, and else null. A later piece wins."""
    if not pieces or not dtypes:
        return {name: nulls(dtype, height) for name, dtype in dtypes.items()}
    order, start = np.zeros(height, np.uint32), 1
    for positions, _ in pieces:
        order[positions] = np.arange(start, start + len(positions), dtype=np.uint32)
        start += len(positions)
    rows = pl.Series(order)
    return {
        name: pl.concat([nulls(dtype, 1), *(own[name] for _, own in pieces)], rechunk=True)[rows]
        for name, dtype in dtypes.items()
    }


def dtypes_of(columns: Mapping[str, pl.Series]) -> dict[str, pl.DataType]:
    return {name: column.dtype for name, column in columns.items()}


def aligned(values: pl.Series, rows: pl.Series, height: int) -> pl.Series:
    """Each value at its row, and null at the other rows."""
    return values[nulls(pl.UInt32, height).scatter(rows, numbered(len(rows)))]
