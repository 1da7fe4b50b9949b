"""The statistics of one field, from its source's sample."""

import re
from collections import Counter
from math import sqrt

import polars as pl

from deburr.clean.decimals import unpadded
from deburr.clean.field import Field
from deburr.report.model import FieldStats
from deburr.report.sample import RAW

MAX_SHAPES = 40
_COMMONEST = 5
_SHOWN = 80  # characters
_NUMBER, _WORD = re.compile(r"\d+(?:[.,' ]\d+)*"), re.compile(r"[^\W\d]+")
_DIGITS = re.compile(r"\d+")


def coarse_shape(text: str, *, is_date: bool = False) -> str:
    """Each number as 9, and in a date each word as a, so that only a new format is a new shape."""
    text = " ".join(text[:200].lower().split())
    return (_WORD.sub("a", _DIGITS.sub("9", text)) if is_date else _NUMBER.sub("9", text))[:_SHOWN]


def field_stats(field: Field, sample: pl.DataFrame | None, filled: int) -> FieldStats:
    if sample is None or not filled:
        return FieldStats(filled=filled)
    rows = sample[field.name].is_not_null().arg_true()
    values = sample[field.name][rows]
    stats = FieldStats(filled=filled, sampled=len(rows))
    raw = sample[RAW + field.name][rows] if RAW + field.name in sample.columns else None
    if len(rows) and raw is not None and raw[0] is not None:
        stats.example = raw[0][:_SHOWN], str(unpadded(values[:1].to_list()[0]))[:_SHOWN]
    if field.spec.is_list:
        values = values.explode().drop_nulls()
    kind = field.type.kind
    if kind in ("text", "boolean"):
        stats.commonest = _top(
            Counter(str(value)[:_SHOWN] for value in values.to_list()), _COMMONEST
        )
    elif len(values):
        numbers = values.cast(pl.Float64) if kind == "decimal" else values.dt.epoch("s")
        _add_quantiles(stats, sorted(numbers.to_list()))
    if "currency" in field.columns and not field.spec.is_list:
        stats.currencies = _top(Counter(sample[f"{field.name}_currency"].drop_nulls().to_list()), 5)
    if (
        raw is not None
        and (kind != "text" or field.spec.type == "category")
        and not field.spec.find
    ):
        shapes: Counter[str] = Counter()
        for text, count in Counter(raw.drop_nulls().to_list()).items():
            shapes[coarse_shape(text, is_date=kind in ("date", "datetime"))] += count
        stats.shapes = _top(shapes, MAX_SHAPES)
    return stats


def _add_quantiles(stats: FieldStats, numbers: list[float]) -> None:
    def at(share: float) -> float:
        return numbers[round(min(max(share, 0), 1) * (len(numbers) - 1))]

    doubt = 1.5 / sqrt(len(numbers))  # three standard errors of the median's rank
    stats.quantiles = [at(step / 20) for step in range(21)]
    stats.median_range = at(0.5 - doubt), at(0.5 + doubt)


def _top(counts: Counter[str], size: int) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:size])
