"""The clean dataset as the writers see it: typed columns, and the rows in batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import polars as pl

# Polars rounds in silence where scales differ, so every decimal has this one from its creation.
SCALE = 18
DECIMAL = pl.Decimal(38, SCALE)
INSTANT = pl.Datetime("us", "UTC")

Kind = Literal["text", "boolean", "integer", "decimal", "date", "datetime", "json"]

DTYPES: dict[Kind, pl.DataType] = {
    "text": pl.String(),
    "boolean": pl.Boolean(),
    "integer": pl.Int64(),
    "decimal": DECIMAL,
    "date": pl.Date(),
    "datetime": INSTANT,
    "json": pl.String(),  # valid JSON source, which JSON formats embed as it is
}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    is_list: bool = False
    required: bool = False  # never null
    currency_column: str | None = None  # on an amount of money: where its currency stands
    one_of: tuple[str, ...] | None = None  # the only texts that it can hold, where that is known
    description: str = ""

    @property
    def dtype(self) -> pl.DataType:
        return pl.List(DTYPES[self.kind]) if self.is_list else DTYPES[self.kind]


@dataclass(frozen=True)
class Dataset:
    columns: tuple[Column, ...]
    height: int
    batches: Callable[[], Iterator[pl.DataFrame]]  # each call starts again at the first row
