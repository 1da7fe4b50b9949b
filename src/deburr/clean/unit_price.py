"""A price for one unit, from a price and a size."""

from collections.abc import Mapping

import polars as pl

from deburr.clean.field import Field
from deburr.config.prices import UnitPrice
from deburr.dataset import DECIMAL
from deburr.series.decimals import literal
from deburr.values.decimals import INTEGER_LIMIT
from deburr.values.price_terms import EACH
from deburr.values.quantity import parse_quantity


class UnitPriceExpression:
    """A computed unit price, with the members of an `Expression`. Raises ValueError.

    It is null for a range or a bound, and for a price that is per something else.
    With `optional`, so it is where the fields are gone or have another type.
    """

    kind = "decimal"

    def __init__(self, spec: UnitPrice, fields: Mapping[str, Field]) -> None:
        self.expr = pl.lit(None, DECIMAL)
        self.reads: list[str] = []
        self.faults: list[tuple[pl.Expr, str]] = []
        try:
            self._build(spec, fields.get(spec.price), fields.get(spec.size))
        except ValueError:
            if not spec.optional:
                raise

    def _build(self, spec: UnitPrice, price: Field | None, size: Field | None) -> None:
        if not price or not price.type.is_price or price.spec.is_list:
            raise ValueError(f"{spec.price} is not a field with one price")
        if not size or not (unit := dict(size.type).get("unit")) or size.spec.is_list:
            raise ValueError(f"{spec.size} is not a field with one quantity and a unit")
        in_one = literal(round(parse_quantity(f"1 {spec.per}", unit=unit)[0], 18))
        amount, units = pl.col(price.name).cast(DECIMAL), pl.col(size.name).cast(DECIMAL)
        if "count" in price.columns:
            units *= pl.col(price.columns["count"].name).fill_null(1).cast(DECIMAL)
        # Polars would fail the whole batch on a result that does not fit.
        scaled = amount.cast(pl.Float64).abs() * in_one.cast(pl.Float64)
        fits = (
            (units > 0)
            & (scaled < INTEGER_LIMIT)
            & (scaled / units.cast(pl.Float64) < INTEGER_LIMIT)
        )
        divided = (pl.when(fits).then(amount) * in_one / pl.when(fits).then(units)).cast(DECIMAL)
        stated = pl.col(price.columns["per"].name) if "per" in price.columns else None
        converted = price.type.conversion.per if price.type.conversion else None
        per = pl.coalesce(stated, pl.lit(converted or dict(price.type).get("per") or EACH))
        open_ends = [
            pl.col(field.columns[part].name).is_null()
            for field in (price, size)
            for part in ("max", "bound")
            if part in field.columns
        ]
        value = pl.when(per == EACH).then(divided).when(per == spec.per).then(amount)
        self.expr = pl.when(pl.all_horizontal(True, *open_ends)).then(value)
        self.reads = [price.name, size.name]
