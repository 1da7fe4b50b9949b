"""Joins the rows of a column to a table with one plan for each shape."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import polars as pl

from deburr.series.decimals import series_of
from deburr.series.distinct import distinct
from deburr.series.rows import Columns
from deburr.values.shape import MASKED_BYTES, MAX_PLANS

Plan = dict[str, Any]


def shapes_of(texts: pl.Series) -> pl.Series:
    """Mask the digits of repaired texts, which hold no NUL. As one string of bytes it is fast."""
    joined = texts.fill_null("").str.join("\0").cast(pl.Binary)[0].translate(MASKED_BYTES)
    return pl.Series([joined], dtype=pl.Binary).cast(pl.String).str.split("\0").explode()


class PlanTable:
    """Makes the plans of a column's shapes into columns, so that Polars can apply them."""

    def __init__(
        self, plan: Callable[[str], Plan], schema: dict[str, Any], size: int = MAX_PLANS
    ) -> None:
        """`plan` gives an empty dict for a shape that has none. `size` plans are remembered."""
        self._plan, self._schema = lru_cache(size)(plan), schema

    def join(self, shapes: pl.Series) -> Columns | None:
        """Each row's plan, less the cells that no plan has. None where planning would not pay."""
        found = distinct(shapes)
        if 2 * len(found.values) > len(shapes):
            return None
        plans = list(map(self._plan, found.values.to_list()))
        used = {name for plan in plans for name, cell in plan.items() if cell is not None}
        return {
            name: found.spread(series_of([plan.get(name) for plan in plans], dtype))
            for name, dtype in self._schema.items()
            if name in used
        } or None
