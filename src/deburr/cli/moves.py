"""Ranks items by how far a number moved in their history."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from deburr.config.mistakes import suggestion
from deburr.dataset import DECIMAL, Column
from deburr.errors import ConfigError

# The parts of a value that must be equal for two amounts to be compared.
_TERMS = ("currency", "unit", "per", "count", "tax")


def largest_moves(
    versions: pl.DataFrame, columns: Sequence[Column], name: str
) -> tuple[pl.DataFrame, list[Column]]:
    """Each item's last value against its first on equal terms, the largest percentage first."""
    numbers = {c.name: c for c in columns if c.kind in ("integer", "decimal") and not c.is_list}
    if name not in numbers:
        hint = suggestion(name, numbers) or f"; there are: {', '.join(numbers) or 'none'}"
        raise ConfigError(f"--moves: {name!r} is not a field with a number{hint}")
    field, value = numbers[name], pl.col(name)
    terms = {field.currency_column, *(f"{name}_{part}" for part in _TERMS)}
    same = ["_id", *(column.name for column in columns if column.name in terms)]
    moved = (
        versions.filter(value.is_not_null())
        .with_columns(_before=value.first().over(same), _after=value)
        .filter(pl.col("_id").is_last_distinct(), pl.col("_before") != value)
    )
    before, after = (pl.col(side).cast(pl.Float64) for side in ("_before", "_after"))
    percent = pl.when(before != 0).then((after - before) / before.abs() * 100)
    moved = moved.sort(percent.abs(), descending=True, nulls_last=True, maintain_order=True)
    return moved.with_columns(
        _percent=percent.round(1).cast(pl.String).cast(DECIMAL, strict=False)
    ), [
        columns[0],
        replace(field, name="_before"),
        replace(field, name="_after"),
        Column("_percent", "decimal"),
        *(column for column in columns[1:] if column is not field),
    ]
