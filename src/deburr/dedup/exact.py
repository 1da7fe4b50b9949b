"""Repeats among the records of one partition, and an id of its own for each that stays."""

import polars as pl

_ID_SPAN = 1 << 48  # the bits above choose the partition, so a twin's id keeps them
_ODD = 0x9E3779B97F4B


def partition_of(ids: pl.Expr, count: int) -> pl.Expr:
    return ids // _ID_SPAN * count // (1 << 16)


def resolve(keys: pl.DataFrame, ranks: list[str]) -> pl.DataFrame:
    """Adds the `survivor_file` and `survivor_row` of each repeat. Row order does not matter."""
    keys = keys.with_columns(
        survivor_file=pl.lit(None, pl.UInt32), survivor_row=pl.lit(None, pl.Int64)
    )
    shared = keys["id"].is_duplicated().arg_true()
    if shared.is_empty():
        return keys
    order = ["id", "key", *ranks, "content", "file", "row"]
    alike = keys[shared].with_columns(at=shared).sort(order, nulls_last=True)
    key, identity = pl.col("key"), pl.col("id")
    stays = key.is_null() | identity.ne_missing(identity.shift()) | key.ne_missing(key.shift())
    alike = alike.with_columns(stays=stays)

    # Different records that the id fields cannot tell apart are numbered by their content.
    survivors = alike.with_row_index().filter("stays").sort("id", "content", "file", "row")
    ordinal = pl.int_range(pl.len(), dtype=pl.UInt64) - identity.search_sorted(identity, "left")
    own = identity - identity % _ID_SPAN + (identity + ordinal * _ODD) % _ID_SPAN
    ids = alike["id"].clone().scatter(survivors["index"], survivors.select(own).to_series())

    def of_survivor(column: pl.Expr) -> pl.Expr:
        return pl.when("stays").then(column).forward_fill()

    alike = alike.select(
        "at",
        id=of_survivor(pl.lit(ids)),
        survivor_file=pl.when(~pl.col("stays")).then(of_survivor(pl.col("file"))),
        survivor_row=pl.when(~pl.col("stays")).then(of_survivor(pl.col("row"))),
    )
    return keys.with_columns(keys[c.name].clone().scatter(alike["at"], c) for c in alike.drop("at"))
