"""Arithmetic on columns of decimals, at the dataset's one scale."""

from decimal import Decimal
from itertools import repeat
from operator import is_not
from typing import Any

import polars as pl

from deburr.dataset import DECIMAL
from deburr.kinds import SCALE
from deburr.series.rows import nulls
from deburr.values.decimals import unpadded


def rounded(number: pl.Expr, places: int) -> pl.Expr:
    return number.round(places, mode="half_away_from_zero")


def literal(number: Decimal) -> pl.Expr:
    return pl.lit(f"{number:f}").cast(DECIMAL)


def series_of(values: list[Any], dtype: Any) -> pl.Series:
    """Decimals go through text, which is several times faster than handing them over."""
    if not any(map(is_not, values, repeat(None))):
        return nulls(dtype, len(values))
    if dtype is not DECIMAL:
        return pl.Series(values, dtype=dtype)
    texts = [None if value is None else f"{value:f}" for value in values]
    return pl.Series(texts, dtype=pl.String).cast(DECIMAL)


def as_integer(number: pl.Expr) -> pl.Expr:
    """Of a whole decimal; null where it does not fit 64 bits."""
    whole: pl.Expr = number.to_physical() // 10**SCALE
    return whole.cast(pl.Int64, strict=False)


def plain_values(values: pl.Series) -> list[Any]:
    return list(map(unpadded, values.to_list()))
