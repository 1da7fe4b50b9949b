"""The records with the lowest ids: a fair sample that is the same however a source is cut up.

It holds the same items from night to night. Every id up to its `_limit` is in it.
"""

from collections.abc import Mapping

import polars as pl

from deburr.clean.field import Field
from deburr.series.rows import Columns, repeated

SIZE = 1000
RAW = "_raw "  # before a field's name
MAX_ID = 2**64 - 1
_ORDER = ["_id", "_content"]


def sampled_columns(
    fields: Mapping[str, Field],
    rows: pl.DataFrame,
    keys: pl.DataFrame,
    raw: Columns,
    partition: str,
) -> pl.DataFrame:
    """What a sample holds of each record."""
    columns = [keys[name].alias(f"_{name}") for name in ("id", "content", "key")]
    for field in fields.values():
        columns += (
            rows[c.name] for part, c in field.columns.items() if part in ("value", "currency")
        )
    columns += (texts.alias(RAW + name) for name, texts in raw.items())
    columns.append(repeated(partition, pl.String, rows.height).alias("_part"))
    return pl.DataFrame([*columns, repeated(MAX_ID, pl.UInt64, rows.height).alias("_limit")])


def sample_of(records: pl.DataFrame) -> pl.DataFrame:
    """The sample of one segment, from the `sampled_columns` of its valid records."""
    if records.height <= SIZE:
        return records
    rows = records[_ORDER].with_row_index().bottom_k(SIZE, by=_ORDER)["index"]
    # Through bytes, or the few strings would keep the whole batch's buffers alive.
    sample = pl.read_ipc(records[rows].write_ipc(None).getvalue())
    return sample.with_columns(_limit=pl.col("_id").max())


def limit_of(sample: pl.DataFrame) -> int:
    return int(sample["_limit"][0]) if sample.height else MAX_ID


def merged_samples(newer: pl.DataFrame | None, older: pl.DataFrame | None) -> pl.DataFrame | None:
    """A part that was cleaned again replaces its earlier rows."""
    if newer is None or older is None or newer.is_empty():
        return newer if older is None else older
    limit = pl.lit(min(limit_of(newer), limit_of(older)), pl.UInt64)
    both = pl.concat([newer, older.filter(older["_part"] != newer["_part"][0])])
    both = both.filter(pl.col("_id") <= limit).sort("_part", maintain_order=True)
    if both.height > SIZE:
        both, limit = both.bottom_k(SIZE, by=_ORDER), pl.col("_id").max()
    return both.with_columns(_limit=limit)
