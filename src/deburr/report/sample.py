"""The records with the lowest ids: a fair sample that is the same however a source is cut up.

It holds the same items from night to night. Every id up to its `_limit` is in it.
"""

import polars as pl

from deburr.clean.cleaner import CleanBatch, Cleaner

SIZE = 1000
RAW = "_raw "  # before a field's name
MAX_ID = 2**64 - 1
_ORDER = ["_id", "_content"]


def sample_of(cleaner: Cleaner, batch: CleanBatch, is_valid: pl.Series, part: str) -> pl.DataFrame:
    names = [
        c.name
        for f in cleaner.fields.values()
        for p, c in f.columns.items()
        if p in ("value", "currency")
    ]
    columns = [batch.keys[name].alias(f"_{name}") for name in ("id", "content", "key")]
    columns += (batch.rows[name] for name in names)
    columns += (raw.alias(RAW + name) for name, raw in batch.raw.items())
    frame, rows = pl.DataFrame(columns), is_valid.arg_true()
    if len(rows) <= SIZE:
        sample, limit = frame[rows], MAX_ID
    else:
        rows = frame[_ORDER].with_row_index()[rows].bottom_k(SIZE, by=_ORDER)["index"]
        # Through bytes, or the few strings would keep the whole batch's buffers alive.
        sample = pl.read_ipc(frame[rows].write_ipc(None).getvalue())
        limit = max(sample["_id"].to_list())
    marks = pl.Series("_part", [part]), pl.Series("_limit", [limit], pl.UInt64)
    return sample.hstack([mark.new_from_index(0, sample.height) for mark in marks])


def limit_of(sample: pl.DataFrame) -> int:
    return int(sample["_limit"][0]) if sample.height else MAX_ID


def merged_samples(newer: pl.DataFrame | None, older: pl.DataFrame | None) -> pl.DataFrame | None:
    """A part that was cleaned again replaces its earlier rows."""
    if newer is None or older is None or newer.is_empty():
        return newer if older is None else older
    limit = pl.lit(min(limit_of(newer), limit_of(older)), pl.UInt64)
    both = pl.concat([newer, older.filter(older["_part"] != newer["_part"][0])])
    both = both.filter(pl.col("_id") <= limit)
    if both.height > SIZE:
        both, limit = both.bottom_k(SIZE, by=_ORDER), pl.col("_id").max()
    return both.with_columns(_limit=limit)
