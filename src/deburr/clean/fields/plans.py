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
        self._known: tuple[dict[str, int], pl.DataFrame] = {}, pl.DataFrame(schema=schema)

    def join(self, shapes: pl.Series) -> tuple[pl.DataFrame, pl.Series] | None:
        """The table, and each row's position in it. None where planning would not pay."""
        found = distinct(shapes)
        if 2 * len(found.values) > len(shapes):
            return None
        names = found.values.to_list()
        places, table = self._known = self._widened(names)
        own = table[pl.Series([places[name] for name in names], dtype=pl.UInt32)]
        assert found.positions is not None
        return (own, found.positions) if any(column.count() for column in own) else None

    def _widened(self, shapes: list[str]) -> tuple[dict[str, int], pl.DataFrame]:
        """A new pair, since other threads may be using the old."""
        places, table = self._known
        if len(places) >= MAX_PLANS:
            places, table = {}, table.clear()
        new = [shape for shape in shapes if shape not in places]
        if not new:
            return places, table
        plans = list(map(self._plan, new))
        columns = [
            series_of(name, [plan.get(name) for plan in plans], dtype)
            for name, dtype in self._schema.items()
        ]
        places = places | {shape: at for at, shape in enumerate(new, len(places))}
        return places, pl.concat([table, pl.DataFrame(columns)], rechunk=True)
