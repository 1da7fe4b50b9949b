"""What is wrong with the records of a batch."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from deburr.fields.base import Fix
from deburr.fields.evaluate import Refusal
from deburr.series.rows import Mask, Positions, index, repeated

# A rejected record leaves the dataset. A blanked field is null, and a warning changes nothing.
Effect = Literal["reject", "blank", "warn"]

NO_VALUE = "no_value"  # the code for a text without a number, in an optional field

PROBLEM = ("field", "path", "value", "code", "message", "hint")  # as users get it
# As it is stored. `fixes` is JSON: the settings that would help.
PROBLEMS = pl.Schema({"row": pl.UInt32} | dict.fromkeys((*PROBLEM, "effect", "fixes"), pl.String))


class Problems(NamedTuple):
    """A problem with one field for each of some records."""

    rows: Positions
    field: str | None
    effect: Effect
    refusals: Sequence[Refusal]
    which: Positions | None = None  # each row's position in `refusals`; None for the first
    path: str | pl.Series | None = None  # a series has one for each row
    value: pl.Series | None = None

    def only(self, mask: Mask) -> "Problems":
        """Those where a mask over these problems is true."""
        kept = pl.Series(mask)
        return self._replace(
            rows=self.rows[mask],
            which=None if self.which is None else self.which[mask],
            path=self.path.filter(kept) if isinstance(self.path, pl.Series) else self.path,
            value=None if self.value is None else self.value.filter(kept),
        )


def problem_frame(blocks: Sequence[Problems]) -> pl.DataFrame:
    """All problems in the order of their rows, with the columns of PROBLEMS."""
    if not blocks:
        return pl.DataFrame(schema=PROBLEMS)
    rows = np.concatenate([block.rows for block in blocks])
    order = np.argsort(rows, kind="stable")
    causes, which = list[tuple[str | None, ...]](), list[Positions]()
    for block in blocks:
        own = np.zeros(len(block.rows), np.int64) if block.which is None else block.which
        which.append(own + len(causes))
        causes += (
            (block.field, *one[:3], block.effect, _as_json(one.fixes)) for one in block.refusals
        )
    at, by_row = index(np.concatenate(which)[order]), index(order)
    names = ("field", "code", "message", "hint", "effect", "fixes")
    columns = {
        name: pl.Series(cells, dtype=pl.String)[at]
        for name, cells in zip(names, zip(*causes, strict=True), strict=True)
    }
    for name in ("path", "value"):
        columns[name] = pl.concat([_column(getattr(b, name), len(b.rows)) for b in blocks])[by_row]
    columns["row"] = index(rows[order])
    return pl.DataFrame([columns[name].alias(name) for name in PROBLEMS])


def _column(cell: str | pl.Series | None, height: int) -> pl.Series:
    return cell if isinstance(cell, pl.Series) else repeated(cell, pl.String, height)


def _as_json(fixes: tuple[Fix, ...]) -> str | None:
    return json.dumps(fixes) if fixes else None


@lru_cache(maxsize=1024)
def fixes_from(stored: str | None) -> list[Fix]:
    return [Fix(label, tuple(keys), *rest) for label, keys, *rest in json.loads(stored or "[]")]
