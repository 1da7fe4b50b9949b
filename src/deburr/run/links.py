"""Links the records of one item across sources, and can drop the near-certain repeats."""

from collections import Counter

import polars as pl

from deburr.clean.schema import Schema
from deburr.dataset import DECIMAL
from deburr.dedup.ledger import CHANGES
from deburr.report.model import LinkedGroup, Links
from deburr.run.deduplicate import keys_of
from deburr.run.group_ids import group_ids, published_groups
from deburr.run.survivors import by_partition, survivors
from deburr.store.run_data import RunData

_LEAST_CERTAIN = 20
_MEMBERS = 6  # that are listed of a group


def link(stored: RunData, schema: Schema, previous: RunData | None) -> Links:
    """Mark each record with its group and score, and with `drop` the repeats among them."""
    from deburr.run.matches import compared_columns, matches

    spec = schema.config.link
    assert spec is not None
    records = survivors(stored, [*compared_columns(schema), "_file", "_row", "_id", "_key"])
    if records is None:
        return Links(groups=0, records=0, least_certain=[])
    found = matches(records, schema, stored.storage, previous.storage if previous else None)
    records = records.hstack(found.rename(lambda name: f"_link_{name}"))
    marks = records.select(
        "_at",
        _group=group_ids(records, published_groups(previous)),
        _match_score=(pl.col("_link_score") * 1000).round().cast(pl.Int64).cast(DECIMAL) / 1000,
    )
    if spec.drop:
        marks = marks.hstack(_best_of_repeats(stored, schema, records))
    for partition, old, new in by_partition(stored, marks):
        if spec.drop:
            kept = pl.when(pl.lit(new["_survivor"]).is_null()).then("_change")
            origins = [
                pl.coalesce(name, new[name]) for name in old.columns if name.startswith("_survivor")
            ]
            old, new = (
                old.with_columns(kept, *origins),
                new.select("_group", "_match_score", "_survivor"),
            )
            partition.count_duplicates(old["_survivor_row"])
        stored.put_marks(partition, old.hstack(new))
    return _summary(records.drop_nulls("_link_score"), spec.by)


def _best_of_repeats(stored: RunData, schema: Schema, records: pl.DataFrame) -> pl.DataFrame:
    order = [*schema.keys.ranks, "content"]
    ranks = keys_of(stored.storage, stored.partitions).select(order)
    ranked = records.select("_link_repeats", "_source", "_file", "_row", "_key").hstack(
        ranks[records["_at"]]
    )

    def of_best(name: str) -> pl.Expr:
        return pl.col(name).sort_by([*order, "_key"], nulls_last=True).first().over("_link_repeats")

    is_dropped = of_best("_key") != pl.col("_key")
    names = {
        "_survivor": "_key",
        "_survivor_source": "_source",
        "_survivor_file": "_file",
        "_survivor_row": "_row",
    }
    return ranked.select(
        pl.when(is_dropped).then(of_best(old)).alias(new) for new, old in names.items()
    )


def drops_linked(stored: RunData) -> bool:
    """Whether the run dropped the repeats that its links found."""
    marks = (stored.marks(partition) for partition in stored.partitions[:1])
    return any("_survivor" in frame.columns for frame in marks)


def restate_changes(stored: RunData, previous: RunData | None) -> Counter[str]:
    """Make the changes those of the published records, and count them.

    The ledger also follows the records that a link drops, so it misses a change of survivor.
    """
    before, changes = _published_ids(previous), Counter[str]()
    ids = before["id"].implode()
    for partition in stored.partitions:
        marks = stored.marks(partition)
        is_new = pl.col("_survivor_row").is_null() & ~pl.col("_key").is_in(ids)
        change = pl.when(is_new).then(pl.lit("new", CHANGES)).otherwise("_change")
        marks = marks.with_columns(_change=change)
        stored.put_marks(partition, marks)
        changes.update(marks["_change"].drop_nulls())
    gone = before.join(_published_ids(stored), "id", "anti").sort("id")
    for number in range(stored.manifest.ledgers):
        stored.storage.put(f"gone/{number}", gone.clear() if number else gone)
    return changes + Counter(gone=gone.height)


def _published_ids(stored: RunData | None) -> pl.DataFrame:
    records = survivors(stored, ["_key", "_source"]) if stored else None
    if records is None:
        return pl.DataFrame(schema={"id": pl.UInt64, "source": pl.String})
    return records.select(id="_key", source="_source")


def _summary(linked: pl.DataFrame, by: tuple[str, ...]) -> Links:
    texts = [pl.col(name).cast(pl.String) for name in by if linked[name].dtype != pl.List]
    label = pl.concat_str(
        pl.col("_source") + ":", *texts, separator=" ", ignore_nulls=True
    ).str.slice(0, 200)
    weakest = linked.sort("_link_score", "_key").group_by("_link_group", maintain_order=True)
    groups = weakest.agg(
        score=pl.col("_link_score").first().round(3),
        why=pl.col("_link_why").first(),
        members=label.head(_MEMBERS),
        ids=pl.col("_id").head(_MEMBERS),
        size=pl.len(),
    )
    least = [LinkedGroup(**row) for row in groups.head(_LEAST_CERTAIN).iter_rows(named=True)]
    return Links(groups=groups.height, records=linked.height, least_certain=least)
