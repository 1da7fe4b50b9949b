"""Every id that a dataset has given out: to which item, since when, and whether it is gone.

`identity` is the hash of an item's id fields as the current config reads them, and `id` is what
is published. They start out equal, except among twins: records that the id fields cannot tell
apart. An entry without an identity only keeps its id from being given out again.
"""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

import polars as pl

from deburr.clean.keys import TRAITS
from deburr.dataset import INSTANT
from deburr.dedup.matching import matched_entries
from deburr.series.rows import all_differ, nulls

CHANGES = pl.Enum(["new", "changed"])
LEDGER: dict[str, Any] = {
    "id": pl.UInt64,
    "identity": pl.UInt64,
    "source": pl.String,
    "content": pl.UInt64,  # a hash of the values that were published
    "price": pl.Float32,
    **dict.fromkeys(TRAITS, pl.UInt64),
    "first_seen": INSTANT,
    "gone_at": INSTANT,
}
REMEMBERED = timedelta(days=400)  # a record that returns within this time keeps its first sighting

_ID_SPAN = 1 << 48  # the bits above choose the bucket, so a twin's id keeps them
_TWIN_STEP = 0x9E3779B97F4B  # odd, so that its multiples reach every id in the span


def bucket_of(hashes: pl.Expr, count: int) -> pl.Expr:
    return hashes // _ID_SPAN * count // (1 << 16)


def entry_bucket(count: int) -> pl.Expr:
    return bucket_of(pl.coalesce("identity", "id"), count)


def entries_of(stored: pl.DataFrame) -> pl.DataFrame:
    """A stored ledger with `values`, which is `content` until another config reads the items."""
    if "identity" not in stored.columns:  # store format 1
        unknown = dict.fromkeys(TRAITS, pl.lit(0, pl.UInt64))
        stored = stored.with_columns(identity="id", price=pl.lit(None, pl.Float32), **unknown)
    return stored.select(*LEDGER, values="content")


def reidentified(entries: pl.DataFrame, reread: pl.DataFrame) -> pl.DataFrame:
    """The entries as a new config describes them. `reread` has those columns, by `id`."""
    is_reserved = entries["identity"].is_null()
    items = entries.filter(~is_reserved).update(reread.unique("id"), on="id", include_nulls=False)
    moved = items.filter(pl.col("identity") // _ID_SPAN != pl.col("id") // _ID_SPAN)
    reserved = pl.concat([entries.filter(is_reserved)["id"], moved["id"]]).unique()
    return pl.concat([items, reserved.to_frame()], how="diagonal")


class Update(NamedTuple):
    marks: pl.DataFrame  # `_key`, which is the id, `_first_seen`, `_change` and `_by_config`
    ledger: pl.DataFrame
    gone: pl.DataFrame


NO_RECORDS = (
    pl.DataFrame(schema=LEDGER).drop("identity", "gone_at").rename({"first_seen": "seen_at"})
)
_NO_ENTRIES = entries_of(pl.DataFrame(schema=LEDGER))


def unrecorded_marks(records: pl.DataFrame) -> pl.DataFrame:
    """The marks of records that have no history, and will leave none."""
    ids, change = _new_ids(records, _NO_ENTRIES), nulls(CHANGES, records.height)
    return pl.DataFrame(
        [
            ids.alias("_key"),
            records["seen_at"].alias("_first_seen"),
            change.alias("_change"),
            nulls(pl.Boolean, records.height).alias("_by_config"),
        ]
    )


def updated(records: pl.DataFrame, entries: pl.DataFrame | None, now: datetime) -> Update:
    """Give each of tonight's records its id, and bring the ledger up to date.

    A record's `id` is its identity, and its `seen_at` its first fetch time.
    """
    entries = _NO_ENTRIES if entries is None else entries
    described = records.rename({"id": "identity"}).with_columns(values="content")
    at = (
        nulls(pl.UInt32, records.height)
        if entries.is_empty()
        else matched_entries(described, entries)
    )
    known = entries.select(
        "id", was="content", reread="values", since="first_seen", gone_at="gone_at"
    )[at]
    ids, is_new = known["id"], at.is_null()
    if is_new.any():
        ids = ids.scatter(is_new.arg_true(), _new_ids(records.filter(is_new), entries))
    change = (
        pl.when(pl.col("was").is_null() | pl.col("gone_at").is_not_null())
        .then(pl.lit("new", CHANGES))
        .when(pl.col("was") != pl.col("content"))
        .then(pl.lit("changed", CHANGES))
    )
    # Today's config makes the same of the item's earlier input as of tonight's.
    by_config = (
        (pl.col("change") == "changed") & (pl.col("reread") == pl.col("content"))
    ).fill_null(False)
    present = described.hstack([ids, *known.drop("id")]).with_columns(
        first_seen=pl.coalesce("since", "seen_at", pl.lit(now, INSTANT)),
        change=change,
        gone_at=pl.lit(None, INSTANT),
    )
    marks = present.select(
        _key="id", _first_seen="first_seen", _change="change", _by_config=by_config
    )
    if entries.is_empty():
        return Update(marks, present.select(list(LEDGER)), entries.clear().select("id", "source"))
    is_absent = pl.repeat(True, entries.height, eager=True).scatter(at.drop_nulls(), False)
    absent = entries.filter(is_absent).select(list(LEDGER))
    goes = pl.col("gone_at").is_null() & pl.col("identity").is_not_null()
    gone = absent.filter(goes).select("id", "source").sort("id")
    absent = absent.with_columns(
        gone_at=pl.when(goes).then(pl.lit(now, INSTANT)).otherwise("gone_at")
    ).filter(pl.col("gone_at").is_null() | (pl.col("gone_at") > now - REMEMBERED))
    return Update(marks, pl.concat([present.select(list(LEDGER)), absent]), gone)


def _new_ids(records: pl.DataFrame, entries: pl.DataFrame) -> pl.Series:
    """An item's identity if that is free, else the next free one of a series that starts there."""
    ids = records["id"]
    if entries.is_empty() and all_differ(ids):
        return ids
    taken = entries["id"].implode()
    needy = (ids.is_duplicated() | ids.is_in(taken)).arg_true()
    if needy.is_empty():
        return ids
    identity, ordinal = pl.col("identity"), pl.col("ordinal")
    used = entries.group_by("identity").agg(used=pl.len().cast(pl.UInt64))
    twins = (
        records[needy]
        .with_columns(at=needy, identity="id")
        .join(used, "identity", "left")
        .sort("identity", "content", *TRAITS, "file", "row")
        .with_columns(
            ordinal=pl.col("used").fill_null(0)
            + pl.int_range(pl.len(), dtype=pl.UInt64).over("identity")
        )
    )
    own = identity - identity % _ID_SPAN + (identity + ordinal * _TWIN_STEP) % _ID_SPAN
    clashes = own.is_in(taken).any().over("identity")
    while twins.select(clashes.any()).item():
        twins = twins.with_columns(ordinal + clashes * pl.len().over("identity").cast(pl.UInt64))
    return ids.clone().scatter(twins["at"], twins.select(own).to_series())
