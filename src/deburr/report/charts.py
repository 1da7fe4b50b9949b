"""The geometry of the pages' charts, which are inline SVG."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

_HEIGHT = 24  # of a trend's and a histogram's box
_MARGIN = 10  # of a step chart's 100, above and below
_ALL_LABELLED = 5  # up to this many points all have their value beside them


class Step(NamedTuple):
    """A value that held from `start` until `end`."""

    start: datetime
    end: datetime
    value: Decimal


class Point(NamedTuple):
    x: float
    y: float
    time: datetime
    value: Decimal
    is_labelled: bool


class StepChart(NamedTuple):
    """A value over time, in a box of 100 by 100."""

    path: str
    points: list[Point]
    low: Decimal
    high: Decimal
    start: datetime
    end: datetime


def line(values: Sequence[float]) -> str:
    """The path of a trend, from zero, in a box that is 100 wide."""
    top, step = max(values) or 1, 100 / max(len(values) - 1, 1)
    return "M" + " ".join(
        f"{at * step:.0f},{_HEIGHT * (1 - value / top):.0f}" for at, value in enumerate(values)
    )


def bars(counts: Sequence[int]) -> str:
    """The path of a histogram, one unit for each bin. A bin that holds anything is visible."""
    top = max(counts)
    return "".join(
        f"M{at} {_HEIGHT}v-{_HEIGHT * count // top or 1}"
        for at, count in enumerate(counts)
        if count
    )


def step_chart(steps: Sequence[Step]) -> StepChart:
    """Draw steps, oldest first. The line breaks where one ends before the next starts."""
    values = [step.value for step in steps]
    low, high, start, end = min(values), max(values), steps[0].start, steps[-1].end
    labelled = {values.index(low), values.index(high), len(values) - 1}

    def x(time: datetime) -> float:
        return round(100 * ((time - start) / (end - start)), 2) if end > start else 50

    path, points = [], []
    for at, step in enumerate(steps):
        share = float((step.value - low) / (high - low)) if high > low else 0.5
        y = round(100 - _MARGIN - share * (100 - 2 * _MARGIN), 2)
        is_joined = at and steps[at - 1].end == step.start
        path.append(f"{'L' if is_joined else 'M'}{x(step.start)} {y}H{x(step.end)}")
        is_labelled = at in labelled or len(steps) <= _ALL_LABELLED
        points.append(Point(x(step.start), y, step.start, step.value, is_labelled))
    return StepChart("".join(path), points, low, high, start, end)
