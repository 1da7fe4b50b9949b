"""Finds the repeats among the records of one bucket, and the record that each gives way to."""

import numpy as np
import polars as pl

from deburr.clean.keys import TRAITS
from deburr.series.rows import Positions, all_differ


def resolve(
    keys: pl.DataFrame, preferences: list[str], *, is_chosen: bool
) -> tuple[Positions, pl.Series]:
    """For each record, the position of the one that stays in its place, and their first fetch time.

    Unless the user has chosen the `preferences`, the newer sighting wins before them. The order of
    the rows plays no part.
    """
    survivors, seen_at = np.arange(keys.height), keys["_fetched_at"]
    if all_differ(keys["id"]):
        return survivors, seen_at
    alike = keys.with_row_index("survivor").filter(
        pl.col("id").is_duplicated(), pl.col("key").is_not_null()
    )
    if alike.is_empty():
        return survivors, seen_at
    fetched, same = pl.col("_fetched_at"), ("id", "key")
    alike = _with_superseded(alike).with_columns(
        is_older=(fetched < fetched.max().over(same)).fill_null(False)
    )
    recency = ["is_stale", "is_older"]
    ranks = [*preferences, *recency] if is_chosen else [*recency, *preferences]
    order = [*same, "is_superseded", *ranks, "content", *TRAITS, "_fetched_at", "file", "row"]
    found = alike.sort(order, nulls_last=True).select(
        at="survivor",
        survivor=pl.col("survivor").first().over(same),
        seen_at=fetched.min().over(same),
    )
    survivors[found["at"].to_numpy()] = found["survivor"].to_numpy()
    return survivors, seen_at.clone().scatter(found["at"], found["seen_at"])


def _with_superseded(alike: pl.DataFrame) -> pl.DataFrame:
    """Mark the sightings of an item that a newer dated file of the same source has too.

    They repeat the newer sighting even where a value has changed since, so they take its key.
    """
    if alike["file_date"].n_unique() < 2:
        return alike.with_columns(is_superseded=False)
    date, key, is_superseded = pl.col("file_date"), pl.col("key"), pl.col("is_superseded")
    alike = alike.with_columns(
        is_superseded=(date < date.max().over("id", "source")).fill_null(False)
    ).sort("is_superseded", "content", *TRAITS)
    is_changed = is_superseded.all().over("id", "key")
    return alike.with_columns(
        key=pl.when(is_changed).then(key.first().over("id", "source")).otherwise(key)
    )
