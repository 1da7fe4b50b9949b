"""Shapes of a whole column."""

import polars as pl

from deburr.values.shape import DIGITS, MASK

_OTHER_DIGITS = [digit for digit in DIGITS if digit != MASK]


def shapes_of(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many(_OTHER_DIGITS, [MASK] * len(_OTHER_DIGITS))
