"""A few columns of all records that stay, held in one process, and marks added from there."""

from collections.abc import Iterator

import polars as pl

from deburr.store.partition import Partition
from deburr.store.run_data import RunData


def survivors(stored: RunData, names: list[str]) -> pl.DataFrame | None:
    """The records that are no repeats, each with its position `_at` among all valid ones."""
    names = list(dict.fromkeys([*names, "_survivor_row"]))
    frames = [stored.rows(partition, names).select(names) for partition in stored.partitions]
    if not frames:
        return None
    return pl.concat(frames).with_row_index("_at").filter(pl.col("_survivor_row").is_null())


def by_partition(
    stored: RunData, marks: pl.DataFrame
) -> Iterator[tuple[Partition, pl.DataFrame, pl.DataFrame]]:
    """Each partition with its stored marks, and new ones, given by `_at`, in the same order."""
    partitions, start = stored.partitions, 0
    positions = pl.select(_at=pl.int_range(sum(one.valid for one in partitions), dtype=pl.UInt32))
    aligned = positions.join(marks, "_at", "left", maintain_order="left").drop("_at")
    for partition in partitions:
        yield partition, stored.marks(partition), aligned.slice(start, partition.valid)
        start += partition.valid
