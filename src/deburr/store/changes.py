"""What a run changed in its dataset, with the values before and after."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import polars as pl

from deburr.dataset import INSTANT, Column, ObjectColumn, RecordSet, unpacked
from deburr.store.partition import Partition
from deburr.store.run_data import RunData, hex_ids
from deburr.write.json_text import json_lines, json_source

CHANGE = (
    Column("change", "text"),
    Column("_id", "text"),
    Column("_source", "text"),
    Column("cause", "text"),
    Column("before", "json"),
)
_CAUSES = pl.Enum(["input", "config"])
_NO_CHANGES = pl.DataFrame(schema={"change": pl.String})
_NO_OBJECT = pl.lit(None, pl.String)

# Each loads a frame with `_key`, `_source`, `_fetched_at`, `_change`, `_by_config` and any fields.
Changes = Iterable[Callable[[], pl.DataFrame]]


def marked_changes(stored: RunData, *, with_unchanged: bool = False) -> Changes:
    """The changes that the run found itself. An unchanged record can count as a correction."""
    light = stored.for_task()
    rows = partial(changed_rows, light, names=["_fetched_at"], with_unchanged=with_unchanged)
    loads = [
        partial(rows, partition)
        for partition in stored.partitions
        if with_unchanged or _marked(stored, partition).count()
    ]
    losing = (n for n in range(stored.manifest.ledgers) if gone_rows(stored, n).height)
    return loads + [partial(_gone_changes, light, number) for number in losing]


def _marked(stored: RunData, partition: Partition) -> pl.Series:
    return stored.marks(partition, ["_change"]).to_series()


def _gone_changes(stored: RunData, number: int) -> pl.DataFrame:
    return _as_gone(gone_rows(stored, number))


def compared_changes(
    stored: RunData, previous: RunData | None, same_input: Sequence[str]
) -> Iterator[pl.DataFrame]:
    """The changes from any earlier run's records to this one's."""
    empty = pl.DataFrame(schema={"_key": pl.UInt64, "_source": pl.String, "_hash": pl.UInt64})
    earlier = _hashed(previous) if previous else ()
    old = pl.concat([empty, *(unpacked(rows.select(empty.columns)) for rows in earlier)])
    hashes, present = old.select("_key", _was="_hash"), [empty["_key"]]
    for rows in _hashed(stored):
        present.append(rows["_key"])
        differing = rows.join(hashes, "_key", "left").filter(
            pl.col("_hash").ne_missing(pl.col("_was"))
        )
        yield differing.with_columns(
            _change=pl.when(pl.col("_was").is_null())
            .then(pl.lit("new"))
            .otherwise(pl.lit("changed")),
            _by_config=pl.col("_source").cast(pl.String).is_in(same_input),
        ).drop("_hash", "_was")
    gone = old.join(pl.concat(present).to_frame(), "_key", "anti")
    yield _as_gone(gone.select("_key", "_source", _by_config=False))


def _hashed(stored: RunData) -> Iterator[pl.DataFrame]:
    """The published records, each with a hash of its fields that holds within this process."""
    fields = sorted(stored.fields, key=lambda column: column.name)
    for partition in stored.partitions:
        names = ["_key", "_source", "_fetched_at", *(column.name for column in fields)]
        rows = stored.packed_clean(partition, names)
        yield rows.with_columns(_hash=_whole_objects(rows, fields).hash())


def _whole_objects(rows: pl.DataFrame, fields: Sequence[Column]) -> pl.Series:
    lines = pl.Series([json_lines(rows, fields)]).cast(pl.String).str.split("\n")
    return lines.explode().head(rows.height)


def _as_gone(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(_change=pl.lit("gone"), _fetched_at=pl.lit(None, INSTANT))


def changed_rows(
    stored: RunData,
    partition: Partition,
    names: Sequence[str] = (),
    *,
    with_unchanged: bool = False,
) -> pl.DataFrame:
    """The new and changed records' fields, with `_key`, `_source`, `_change` and `_by_config`."""
    wanted = [
        "_key",
        "_change",
        "_by_config",
        "_source",
        *names,
        *(column.name for column in stored.fields),
    ]
    rows = stored.packed_clean(partition, wanted)
    rows = rows.with_columns(_by_config=_has_same_input(stored) | pl.col("_by_config"))
    if with_unchanged:
        is_same = pl.col("_change").is_null()
        return rows.with_columns(
            pl.col("_change").fill_null("changed"), _by_config=is_same | pl.col("_by_config")
        )
    return rows.drop_nulls("_change")


def gone_rows(stored: RunData, number: int) -> pl.DataFrame:
    """The ids that one of the run's ledgers lost."""
    gone = stored.storage.get(f"gone/{number}").select(_key="id", _source="source")
    return gone.with_columns(_by_config=_has_same_input(stored))


def _has_same_input(stored: RunData) -> pl.Expr:
    return pl.col("_source").cast(pl.String).is_in(stored.manifest.same_input)


def keep_earlier_values(stored: RunData, previous: RunData | None) -> None:
    """Store what the changed and gone records were, as JSON, since their types may have changed."""
    frames = [pl.DataFrame(schema={"_key": pl.UInt64})]
    if previous is not None:
        marks = (stored.marks(partition) for partition in stored.partitions)
        changed = (own.filter(own["_change"] == "changed")["_key"] for own in marks)
        gone = (gone_rows(stored, n)["_key"] for n in range(stored.manifest.ledgers))
        ids = pl.concat([frames[0]["_key"], *changed, *gone]).implode()
        for partition in previous.partitions:
            if previous.marks(partition)["_key"].is_in(ids).any():
                rows = previous.packed_clean(
                    partition, ["_key", *(c.name for c in previous.fields)]
                )
                frames.append(_as_json(rows.filter(rows["_key"].is_in(ids)), previous.fields))
    stored.storage.put("before", pl.concat(frames, how="diagonal"))


def _as_json(rows: pl.DataFrame, fields: Sequence[Column]) -> pl.DataFrame:
    rows = unpacked(rows)
    return rows.select("_key", *(json_source(rows, one).alias(one.name) for one in fields))


def change_records(stored: RunData) -> RecordSet:
    after = ObjectColumn("after", "json", members=tuple(stored.fields))
    before = stored.storage.get("before")
    loads = [partial(_present, stored, before, partition) for partition in stored.partitions]
    loads += [partial(_gone, stored, before, number) for number in range(stored.manifest.ledgers)]
    return RecordSet((*CHANGE, after), 0, loads)


def _present(stored: RunData, before: pl.DataFrame, partition: Partition) -> pl.DataFrame:
    if not _marked(stored, partition).count():
        return _NO_CHANGES
    rows = changed_rows(stored, partition)
    listed, is_new = _listed(rows, pl.col("_change")), rows["_change"] == "new"
    if is_new.all():
        after = pl.DataFrame([rows[column.name] for column in stored.fields]).to_struct()
        return listed.with_columns(before=_NO_OBJECT, after=after)
    new = pl.DataFrame({"after": _whole_objects(rows.filter(is_new), stored.fields)})
    changed = _differences(before, _as_json(rows.filter(~is_new), stored.fields))
    order = pl.concat([(~is_new).arg_true(), is_new.arg_true()]).arg_sort()
    listed = listed.hstack(pl.concat([changed, new], how="diagonal")[order])
    # A field's new type may leave its JSON as it was.
    return listed.filter(pl.col("before").ne_missing(pl.col("after")))


def _differences(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """For each row of `after`, two objects with the fields that differ."""
    old = after.select("_key").join(before, "_key", "left", maintain_order="left")
    names = [name for name in dict.fromkeys([*after.columns, *old.columns]) if name != "_key"]
    nothing = pl.repeat(None, after.height, dtype=pl.String, eager=True)
    sides = [{n: one.get_column(n, default=nothing) for n in names} for one in (old, after)]
    differs = {name: sides[0][name].ne_missing(sides[1][name]) for name in names}
    was, now = (_objects(side, after.height, differs) for side in sides)
    return pl.DataFrame({"before": was, "after": now})


def _objects(
    values: dict[str, pl.Series], height: int, shown: dict[str, pl.Series] | None = None
) -> pl.Series:
    """An object for each row, from each field's JSON."""
    members = [pl.repeat(None, height, dtype=pl.String)]
    for name, column in values.items():
        member = pl.lit(json.dumps(name, ensure_ascii=False) + ":") + pl.lit(column).fill_null(
            "null"
        )
        members.append(member if shown is None else pl.when(shown[name]).then(member))
    inside = pl.concat_str(members, separator=",", ignore_nulls=True)
    return pl.select(pl.lit("{") + inside + pl.lit("}")).to_series()


def _gone(stored: RunData, before: pl.DataFrame, number: int) -> pl.DataFrame:
    rows = gone_rows(stored, number)
    old = rows.select("_key").join(before, "_key", "left", maintain_order="left").drop("_key")
    was = _objects(old.to_dict(), rows.height)
    return _listed(rows, pl.lit("gone")).with_columns(before=was, after=_NO_OBJECT)


def _listed(rows: pl.DataFrame, change: pl.Expr) -> pl.DataFrame:
    cause = (
        pl.when("_by_config").then(pl.lit("config", _CAUSES)).otherwise(pl.lit("input", _CAUSES))
    )
    listed = rows.with_columns(_kind=change, _cause=cause)
    return listed.select(
        change="_kind", _id=hex_ids(rows["_key"]), _source="_source", cause="_cause"
    )
