"""What is wrong with the records of a batch."""

from collections.abc import Mapping
from typing import Literal

import polars as pl

from deburr.errors import ParseError

# A rejected record leaves the dataset. A blanked field is null, and a warning changes nothing.
Effect = Literal["reject", "blank", "warn"]

PROBLEM = ("field", "path", "value", "code", "message", "hint")
PROBLEMS = pl.Schema({"row": pl.UInt32} | dict.fromkeys((*PROBLEM, "effect"), pl.String))
NO_PROBLEMS = pl.DataFrame(schema=PROBLEMS)

Cell = str | pl.Series | None


def problems_at(rows: pl.Series, **cells: Cell) -> pl.DataFrame:
    """One problem for each row. A cell is a series as long as `rows`, or the same for all."""
    columns = [rows.alias("row").cast(pl.UInt32)]
    for name in (*PROBLEM, "effect"):
        cell = cells.get(name)
        if not isinstance(cell, pl.Series):
            cell = pl.Series([cell], dtype=pl.String).new_from_index(0, len(rows))
        columns.append(cell.alias(name))
    return pl.DataFrame(columns)


def worded(errors: Mapping[int, ParseError], positions: pl.Series) -> dict[str, Cell]:
    """The code, message and hint of the error at each position."""
    order = positions.replace_strict(list(errors), list(range(len(errors))), return_dtype=pl.UInt32)
    return {
        name: pl.Series([getattr(error, name) for error in errors.values()], dtype=pl.String)[order]
        for name in ("code", "message", "hint")
    }
