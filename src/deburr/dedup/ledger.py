"""Every id that a job has seen: when first, with what content, and since when it is gone."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

import polars as pl

from deburr.dataset import INSTANT

CHANGES = pl.Enum(["new", "changed"])
LEDGER: dict[str, Any] = {
    "id": pl.UInt64,
    "source": pl.String,
    "content": pl.UInt64,
    "first_seen": INSTANT,
    "gone_at": INSTANT,
}
REMEMBERED = timedelta(days=400)  # a record that returns within this time keeps its first sighting


class Update(NamedTuple):
    marks: pl.DataFrame  # `_first_seen` and `change` for each record
    ledger: pl.DataFrame
    gone: pl.DataFrame


def updated(
    records: pl.DataFrame, previous: pl.DataFrame, sources: list[str], now: datetime | None
) -> Update:
    """Only the records that `count` enter the ledger, and only `sources` can lose any."""
    if now is None:  # no history is kept
        marks = records.select(change=pl.lit(None, CHANGES), _first_seen="_fetched_at")
        return Update(marks, previous, previous)
    seen = pl.coalesce("_fetched_at", pl.lit(now, INSTANT))
    known = previous.select("id", was="content", since="first_seen", gone_at="gone_at")
    joined = records.join(known, "id", "left", maintain_order="left")
    is_new = pl.col("was").is_null() | pl.col("gone_at").is_not_null()
    change = (
        pl.when(~pl.col("counts")).then(None)
        .when(is_new).then(pl.lit("new", CHANGES))
        .when(pl.col("was") != pl.col("content")).then(pl.lit("changed", CHANGES))
    )  # fmt: skip
    joined = joined.with_columns(first_seen=pl.coalesce("since", seen), change=change)
    present = (
        joined.filter("counts").with_columns(gone_at=pl.lit(None, INSTANT)).select(list(LEDGER))
    )
    absent = previous.join(present.select("id"), "id", "anti")
    goes = pl.col("gone_at").is_null() & pl.col("source").is_in(sources)
    gone = absent.filter(goes).select("id", "source").sort("id")
    absent = absent.with_columns(
        gone_at=pl.when(goes).then(pl.lit(now, INSTANT)).otherwise("gone_at")
    )
    absent = absent.filter(pl.col("gone_at").is_null() | (pl.col("gone_at") > now - REMEMBERED))
    return Update(
        joined.select("change", _first_seen="first_seen"), pl.concat([present, absent]), gone
    )
