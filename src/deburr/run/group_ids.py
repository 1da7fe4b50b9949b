"""Gives each linked group its `_group`, which it keeps while its members come and go."""

from hashlib import sha256

import polars as pl

from deburr.store.run_data import RunData


def published_groups(stored: RunData | None) -> pl.DataFrame:
    """The `_key` and `_group` of a run's records, with those that a link dropped."""
    frames = [pl.DataFrame(schema={"_key": pl.UInt64, "_group": pl.String})]
    if stored and any(column.name == "_group" for column in stored.manifest.columns):
        frames += (stored.marks(one).select("_key", "_group") for one in stored.partitions)
    return pl.concat(frames).drop_nulls()


def group_ids(records: pl.DataFrame, before: pl.DataFrame) -> pl.Series:
    """Each record's `_group`, from its `_key`, `_id` and `_link_group`, and the earlier groups."""
    members = records.select("_key", "_id", "_link_group")
    heirs = _heirs(members.join(before, "_key"))
    taken = before["_group"].unique()
    is_free = ~pl.col("_id").is_in(taken.implode())
    new = (
        members.join(heirs, "_link_group", "anti")
        .with_columns(_group=pl.when(is_free).then("_id"))
        .group_by("_link_group")
        .agg(pl.col("_group", "_id").min())
    )
    # A record that leaves the group that is named after it needs another name.
    if not (leavers := new.filter(pl.col("_group").is_null())).is_empty():
        used = set(taken)
        leavers = leavers.with_columns(_group=pl.Series([_unused(n, used) for n in leavers["_id"]]))
    named = pl.concat([heirs, new.drop_nulls("_group").drop("_id"), leavers.drop("_id")])
    return members.join(named, "_link_group", "left", maintain_order="left")["_group"]


def _heirs(members: pl.DataFrame) -> pl.DataFrame:
    """Pair new groups with old ones, one to one, those that share most members first."""
    claims = (
        members.with_columns(is_namesake=pl.col("_id") == pl.col("_group"))
        .group_by("_link_group", "_group")
        .agg(pl.len(), pl.col("is_namesake").any(), pl.col("_key").min())
        .sort("len", "is_namesake", "_key", descending=[True, True, False])
        .select("_link_group", "_group")
    )
    heirs = [claims.clear()]
    while not claims.is_empty():
        heirs.append(won := claims.filter(pl.all_horizontal(pl.all().is_first_distinct())))
        for name in claims.columns:
            claims = claims.join(won, name, "anti", maintain_order="left")
    return pl.concat(heirs)


def _unused(name: str, used: set[str]) -> str:
    while name in used:
        name = sha256(name.encode()).hexdigest()[: len(name)]
    return name
