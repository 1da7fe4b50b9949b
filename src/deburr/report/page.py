"""report.html: one file without scripts, whose charts are inline SVG."""

import itertools
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from deburr.report.model import FieldStats, Report
from deburr.series.decimals import unpadded
from deburr.store.run_data import RunData

if TYPE_CHECKING:
    from jinja2 import Environment

MAX_SOURCES = 30  # that get charts
_BINS = 16


class Histogram(NamedTuple):
    heights: list[float]  # up to 1
    low: str
    middle: str
    high: str


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("deburr.report"),
        autoescape=True,
        undefined=StrictUndefined,
        optimized=False,  # each template is used once
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"count": "{:,}".format, "share": _share, "line": _line}
    environment.globals["histogram"] = _histogram
    return environment


def report_page(report: Report, earlier: Sequence[Report], stored: RunData) -> str:
    """`earlier` has the oldest first."""
    kinds = {column.name: column.kind for column in stored.manifest.columns}
    troubled = {alarm.source for alarm in report.health}
    charted = sorted(report.sources, key=lambda name: name not in troubled)[:MAX_SOURCES]
    nights = {
        name: [r.sources[name] for r in (*earlier, report) if name in r.sources] for name in charted
    }
    return templates().get_template("report.html").render(report=report, nights=nights, kinds=kinds)


def notebook_view(report: Report, first: pl.DataFrame) -> str:
    names = [name for name in first.columns if first[name].count() and not name.startswith("_")]
    rows = [[unpadded(row[name]) for name in names] for row in first.iter_rows(named=True)]
    return templates().get_template("notebook.html").render(report=report, names=names, rows=rows)


def _share(part: float, whole: float) -> str:
    share = 100 * part / whole if whole else 0
    if 0 < share < 1 or 99 < share < 100:  # so that a few are never shown as none
        return "<1%" if share < 1 else ">99%"
    return f"{share:.0f}%"


def _line(values: Sequence[float]) -> str:
    """The points of a polyline in a box of 100 by 24, from zero."""
    top, step = max(values) or 1, 100 / max(len(values) - 1, 1)
    return " ".join(
        f"{at * step:.1f},{22 - 20 * value / top:.1f}" for at, value in enumerate(values)
    )


def _histogram(stats: FieldStats, kind: str) -> Histogram:
    """From the quantiles. The bins span the middle 90%, and the outer ones hold the tails."""
    points = stats.quantiles
    low, high = points[1], points[-2]
    heights = [0.0] * _BINS
    for start, stop in itertools.pairwise(points):
        for step in range(10):
            value = start + (stop - start) * (step + 0.5) / 10
            at = int((value - low) / (high - low) * _BINS) if high > low else _BINS // 2
            heights[min(max(at, 0), _BINS - 1)] += 1

    def shown(value: float) -> str:
        if kind in ("date", "datetime"):
            return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=value)).date().isoformat()
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    return Histogram([height / max(heights) for height in heights], *map(shown, points[::10]))
