"""The records with the lowest ids: a fair sample that is the same however a source is cut up."""

import polars as pl

from deburr.clean.cleaner import CleanBatch, Cleaner

SIZE = 1000
RAW = "_raw "  # before a field's name


def sample_of(cleaner: Cleaner, batch: CleanBatch, is_valid: pl.Series) -> pl.DataFrame:
    order = pl.DataFrame([batch.keys["id"].alias("_id"), batch.keys["content"].alias("_content")])
    names = [
        c.name
        for f in cleaner.fields.values()
        for p, c in f.columns.items()
        if p in ("value", "currency")
    ]
    columns = [batch.rows[name] for name in names]
    columns += (raw.alias(RAW + name) for name, raw in batch.raw.items())
    rows = is_valid.arg_true()
    if len(rows) <= SIZE:
        return order.hstack(columns)[rows]
    rows = order.with_row_index()[rows].bottom_k(SIZE, by=order.columns)["index"]
    # Through bytes, or the few strings would keep the whole batch's buffers alive.
    return pl.read_ipc(order.hstack(columns)[rows].write_ipc(None).getvalue())


def merged_samples(newer: pl.DataFrame | None, older: pl.DataFrame | None) -> pl.DataFrame | None:
    if newer is None or older is None:
        return older if newer is None else newer
    both = pl.concat([newer, older.filter(~older["_id"].is_in(newer["_id"].implode()))])
    return both.bottom_k(SIZE, by=["_id", "_content"])
