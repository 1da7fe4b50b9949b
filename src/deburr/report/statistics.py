"""Each field's statistics in each source's sample, for the health checks.

A column is prepared once for all sources, and only the counting is done for each.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import nsmallest
from itertools import accumulate, pairwise
from math import sqrt
from typing import Any

import numpy as np
import polars as pl

from deburr.clean.field import Field
from deburr.report.model import FieldStats
from deburr.report.sample import RAW
from deburr.series.distinct import distinct_if_repeating
from deburr.series.rows import Positions
from deburr.values.decimals import unpadded
from deburr.values.shape import DIGITS, MASK

MAX_SHAPES = 40
COMMONEST = 5
QUANTILES = np.linspace(0, 1, 21)
_SHOWN = 80  # characters
_LOOKED_AT = 200  # characters of a text, for its shape
_NUMBER, _WORD = re.compile(r"\d+(?:[.,' ]\d+)*"), re.compile(r"[^\W\d]+")
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=20_000)
def coarse_shape(text: str, *, is_date: bool = False) -> str:
    """Each number as 9, and in a date each word as a, so that only a new format is a new shape."""
    text = " ".join(text[:_LOOKED_AT].lower().split())
    return (_WORD.sub("a", _DIGITS.sub("9", text)) if is_date else _NUMBER.sub("9", text))[:_SHOWN]


def field_stats(
    field: Field, samples: pl.DataFrame, heights: Sequence[int], filled: Sequence[int]
) -> list[FieldStats]:
    """`samples` has those of all sources in a row. `filled` counts each one's whole input."""
    stats = [FieldStats(filled=count) for count in filled]
    if not any(filled) or samples.is_empty():
        return stats
    is_filled = samples[field.name].is_not_null()
    owners = np.repeat(np.arange(len(heights)), heights)[is_filled.to_numpy()]
    values = samples[field.name].filter(is_filled)
    raw = samples[RAW + field.name].filter(is_filled) if RAW + field.name in samples else None
    for one, rows in _by_source(stats, owners):
        one.sampled = rows.stop - rows.start
        if raw is not None and (text := raw[rows.start]) is not None:
            one.example = (
                text[:_SHOWN],
                str(unpadded(values.slice(rows.start, 1).to_list()[0]))[:_SHOWN],
            )
    if "currency" in field.columns and not field.spec.is_list:
        currencies = samples[f"{field.name}_currency"].filter(is_filled).to_list()
        for one, rows in _by_source(stats, owners):
            one.currencies = _top(currencies[rows], COMMONEST)
    if raw is not None and field.type.has_format:
        shapes = _shapes(raw, is_date=field.type.kind in ("date", "datetime"))
        for one, rows in _by_source(stats, owners):
            one.shapes = _top(shapes[rows], MAX_SHAPES)
    if field.spec.is_list:
        items = pl.DataFrame({"owner": owners, "item": values}).explode("item").drop_nulls()
        owners, values = items["owner"].to_numpy(), items["item"]
    _add_distributions(stats, owners, values, field.type.kind)
    return stats


def _by_source(stats: list[FieldStats], owners: Positions) -> Iterator[tuple[FieldStats, slice]]:
    bounds = accumulate(np.bincount(owners, minlength=len(stats)).tolist(), initial=0)
    pairs = zip(stats, pairwise(bounds), strict=True)
    return ((one, slice(start, stop)) for one, (start, stop) in pairs if stop > start)


def _shapes(raw: pl.Series, *, is_date: bool) -> list[str | None]:
    texts = distinct_if_repeating(raw)
    heads = texts.values.str.head(_LOOKED_AT)
    masked = texts.spread(heads.str.replace_many(list(DIGITS), [MASK] * len(DIGITS))).to_list()
    shapes = {text: text and coarse_shape(text, is_date=is_date) for text in set(masked)}
    return list(map(shapes.get, masked))


def _add_distributions(
    stats: list[FieldStats], owners: Positions, values: pl.Series, kind: str
) -> None:
    if kind in ("text", "boolean"):
        texts = values.str.head(_SHOWN).to_list() if kind == "text" else list(map(str, values))
        for one, rows in _by_source(stats, owners):
            one.commonest = _top(texts[rows], COMMONEST)
        return
    numbers = (
        (values if values.dtype.is_numeric() else values.dt.epoch("s")).cast(pl.Float64).to_numpy()
    )
    for one, rows in _by_source(stats, owners):
        own = np.sort(numbers[rows])
        doubt = 1.5 / sqrt(len(own))  # three standard errors of the median's rank
        shares = np.append(QUANTILES, (max(0.5 - doubt, 0), min(0.5 + doubt, 1)))
        *one.quantiles, low, high = own[(shares * (len(own) - 1)).round().astype(int)].tolist()
        one.median_range = low, high


def _top(values: list[Any], size: int) -> dict[str, int]:
    counts = Counter(values)
    counts.pop(None, None)
    return {
        value: -count
        for count, value in nsmallest(
            size, zip(map(int.__neg__, counts.values()), counts, strict=True)
        )
    }
