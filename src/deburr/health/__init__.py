"""The health checks: pure functions that compare a source's night with its baseline."""

from deburr.health.baseline import Baseline
from deburr.health.comparison import advance, judge
from deburr.health.night import Night

__all__ = ["Baseline", "Night", "advance", "judge"]
