"""Joins the rows of a column to a table with one plan for each shape."""

from collections.abc import Callable
from typing import Any

import polars as pl

from deburr.clean.decimals import series_of
from deburr.clean.distinct import distinct
from deburr.values.shape import MASKED_BYTES, MAX_PLANS

Plan = dict[str, Any]


def shapes_of(texts: pl.Series) -> pl.Series:
    """Of repaired texts, which hold no NUL. As one string of bytes this is three times as fast."""
    joined = texts.fill_null("").str.join("\0").cast(pl.Binary)[0].translate(MASKED_BYTES)
    return pl.Series([joined], dtype=pl.Binary).cast(pl.String).str.split("\0").explode()


class PlanTable:
    def __init__(self, plan: Callable[[str], Plan], schema: dict[str, Any]) -> None:
        """`plan` gives an empty dict for a shape that has none."""
        self._plan, self._schema = plan, schema
        self._plans: dict[str, Plan] = {}

    def join(self, shapes: pl.Series) -> tuple[pl.DataFrame, pl.Series] | None:
        """The table, and each row's position in it. None where planning would not pay."""
        found = distinct(shapes)
        if 2 * len(found.values) > len(shapes):
            return None
        plans = [self._known(shape) for shape in found.values.to_list()]
        columns = (
            series_of(name, [plan.get(name) for plan in plans], dtype)
            for name, dtype in self._schema.items()
        )
        assert found.positions is not None
        return (pl.DataFrame(list(columns)), found.positions) if any(plans) else None

    def _known(self, shape: str) -> Plan:
        plan = self._plans.get(shape)
        if plan is None:
            if len(self._plans) >= MAX_PLANS:
                self._plans.clear()
            plan = self._plans[shape] = self._plan(shape)
        return plan
