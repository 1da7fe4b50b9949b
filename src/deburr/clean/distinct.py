"""Scraped columns repeat, so work is done once per distinct value and then spread over the rows."""

from typing import NamedTuple, TypeVar

import polars as pl

from deburr.dataset import as_enum

Rows = TypeVar("Rows", pl.Series, pl.DataFrame)

_SAMPLE = 2000
FEW = 48  # so few values are done faster one by one


class Distinct(NamedTuple):
    values: pl.Series
    positions: pl.Series | None  # of each row in `values`; None where `values` is the column

    def spread(self, per_value: Rows) -> Rows:
        return per_value if self.positions is None else per_value.gather(self.positions)


def distinct(texts: pl.Series, likely: pl.Series | None = None) -> Distinct:
    coded = as_enum(texts, likely)
    assert isinstance(coded.dtype, pl.Enum)
    return Distinct(coded.dtype.categories, coded.to_physical().cast(pl.UInt32))


def distinct_if_repeating(texts: pl.Series) -> Distinct:
    if len(texts) <= FEW:
        return Distinct(texts, None)
    sample = texts.gather_every(len(texts) // _SAMPLE) if len(texts) > 2 * _SAMPLE else texts
    values = sample.unique()
    if len(values) > 0.7 * len(sample):
        return Distinct(texts, None)
    return distinct(texts, values if sample is texts or 20 * len(values) < len(sample) else None)


def patched(frame: pl.DataFrame, positions: pl.Series, patch: pl.DataFrame) -> pl.DataFrame:
    """The frame with its rows at `positions` replaced by those of `patch`."""
    if len(positions) == frame.height:
        return patch
    order = numbered(frame.height).scatter(positions, numbered(patch.height) + frame.height)
    return pl.concat([frame, patch], how="diagonal", rechunk=True).gather(order)


def aligned(values: Rows, rows: pl.Series, height: int) -> Rows:
    """Each value at its row, and null at the other rows."""
    order = pl.repeat(None, height, dtype=pl.UInt32, eager=True)
    return values.gather(order.scatter(rows, numbered(len(rows))))


def numbered(count: int) -> pl.Series:
    return pl.int_range(count, dtype=pl.UInt32, eager=True)


def nulled(values: pl.Series, mask: pl.Series) -> pl.Series:
    """Null where the mask is true."""
    return values.clear(len(values)).zip_with(mask, values) if mask.any() else values
