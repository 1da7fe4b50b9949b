"""Links and outliers. Both hold a few columns of all records in one process."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from deburr.clean.cleaner import Cleaner
from deburr.clean.decimals import plain_values
from deburr.clean.problems import problems_at
from deburr.dataset import DECIMAL
from deburr.dedup.ledger import CHANGES
from deburr.report.model import LinkedGroup, Links
from deburr.store.record import Part
from deburr.store.stored import Stored

_LEAST_CERTAIN = 20
_MIN_PEERS = 5


def _records(stored: Stored, names: list[str]) -> pl.DataFrame | None:
    """The survivors, each with its position `at` among all valid records."""
    names = list(dict.fromkeys([*names, "_survivor_row"]))
    frames = [stored.rows(part, names).select(names) for part in stored.published_parts]
    if not frames:
        return None
    return pl.concat(frames).with_row_index("_at").filter(pl.col("_survivor_row").is_null())


def _by_part(
    stored: Stored, marks: pl.DataFrame
) -> Iterator[tuple[Part, pl.DataFrame, pl.DataFrame]]:
    """Each part with its stored marks, and the new ones in the same order."""
    total = sum(part.valid for part in stored.published_parts)
    aligned = pl.select(_at=pl.int_range(total, dtype=pl.UInt32)).join(
        marks, "_at", "left", maintain_order="left"
    )
    start = 0
    for part in stored.published_parts:
        own = aligned.slice(start, part.valid)
        yield part, stored.shelf.get(f"marks/{part.name}"), own.drop("_at")
        start += part.valid


def link(stored: Stored, cleaner: Cleaner) -> Links:
    from deburr.dedup.link import find_links

    spec = cleaner.config.link
    assert spec is not None
    records = _records(stored, [*spec.by, *spec.same, "_source", "_file", "_row", "_id", "_key"])
    if records is None:
        return Links(groups=0, records=0, least_certain=[])
    found = find_links(
        records, spec.by, spec.same, within=spec.across == "all", threshold=spec.threshold
    )
    records = records.hstack(found.rename(lambda name: f"_link_{name}"))
    marks = records.select(
        "_at",
        _group=pl.col("_id").get(pl.col("_key").arg_min()).over("_link_group"),
        _match_score=(pl.col("_link_score") * 1000).round().cast(pl.Int64).cast(DECIMAL) / 1000,
    )
    if spec.drop:
        marks = marks.hstack(_survivors(stored, cleaner, records))
    for part, old, new in _by_part(stored, marks):
        if spec.drop:
            kept = pl.when(pl.lit(new["_survivor"]).is_null()).then("_change")
            origins = [
                pl.coalesce(name, new[name]) for name in old.columns if name.startswith("_survivor")
            ]
            old, new = (
                old.with_columns(kept, *origins),
                new.select("_group", "_match_score", "_survivor"),
            )
            part.duplicates = old["_survivor_row"].count()
        stored.shelf.put(f"marks/{part.name}", old.hstack(new))
    return _summary(records.drop_nulls("_link_score"), spec.by)


def _survivors(stored: Stored, cleaner: Cleaner, records: pl.DataFrame) -> pl.DataFrame:
    order = [*cleaner.keys.ranks, "content"]
    ranks = pl.concat(
        [stored.shelf.get(f"keys/{part.name}", order) for part in stored.published_parts]
    )
    ranked = records.select("_link_group", "_source", "_file", "_row", "_key").hstack(
        ranks[records["_at"]]
    )

    def of_best(name: str) -> pl.Expr:
        return pl.col(name).sort_by([*order, "_key"], nulls_last=True).first().over("_link_group")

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


def drops_linked(stored: Stored) -> bool:
    """Whether the run kept only one record of each linked group."""
    marks = (stored.shelf.get(f"marks/{part.name}") for part in stored.published_parts[:1])
    return any("_survivor" in frame.columns for frame in marks)


def restate_changes(stored: Stored, previous: Stored | None) -> Counter[str]:
    """Make the changes those of the published records, and count them.

    The ledger also follows the records that a link drops, so it misses a change of survivor.
    """
    before, changes = _published_ids(previous), Counter[str]()
    ids = before["id"].implode()
    for part in stored.published_parts:
        marks = stored.shelf.get(f"marks/{part.name}")
        is_new = pl.col("_survivor_row").is_null() & ~pl.col("_key").is_in(ids)
        change = pl.when(is_new).then(pl.lit("new", CHANGES)).otherwise("_change")
        marks = marks.with_columns(_change=change)
        stored.shelf.put(f"marks/{part.name}", marks)
        changes.update(marks["_change"].drop_nulls())
    gone = before.join(_published_ids(stored), "id", "anti").sort("id")
    for number in range(stored.manifest.ledgers):
        stored.shelf.put(f"gone/{number}", gone.clear() if number else gone)
    return changes + Counter(gone=gone.height)


def _published_ids(stored: Stored | None) -> pl.DataFrame:
    records = _records(stored, ["_key", "_source"]) if stored else None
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
        members=label.head(6),
    )
    least = [LinkedGroup(**row) for row in groups.head(_LEAST_CERTAIN).iter_rows(named=True)]
    return Links(groups=groups.height, records=linked.height, least_certain=least)


def flag_outliers(stored: Stored, cleaner: Cleaner) -> None:
    specs = cleaner.config.outliers
    beside = {
        name: [
            f"{name}_{p}" for p in ("currency", "unit", "per") if p in cleaner.fields[name].columns
        ]
        for name in specs
    }
    groups = {name: [*spec.by, *beside[name]] for name, spec in specs.items()}
    records = _records(stored, [*specs, *(name for names in groups.values() for name in names)])
    if records is None:
        return
    messages = []
    for name, spec in specs.items():
        value, group = pl.col(name).cast(pl.Float64), groups[name] or pl.lit(0)
        usual = value.median().over(group)
        is_far = (value > usual * spec.factor) | (value < usual / spec.factor)
        is_telling = (value.count().over(group) >= _MIN_PEERS) & (usual > 0)
        message = pl.format("{} times the median of its group", (value / usual).round_sig_figs(2))
        messages.append(pl.when(is_far & is_telling).then(message).alias(name))
    for part, old, new in _by_part(stored, records.select("_at", *messages)):
        lines = pl.concat_list(f"{name}: " + pl.col(name) for name in specs).list.drop_nulls()
        stored.shelf.put(f"marks/{part.name}", old.hstack(new.select(_outliers=lines)))
        _list_as_problems(stored, part, new)


def _list_as_problems(stored: Stored, part: Part, messages: pl.DataFrame) -> None:
    frames = [stored.shelf.get(f"problems/{part.name}")] if part.problems else []
    for message in messages:
        if len(at := message.is_not_null().arg_true()):
            rows = stored.shelf.get(f"rows/{part.name}", ["_file", "_row", message.name])[at]
            shown = pl.Series(list(map(str, plain_values(rows[message.name]))))
            problems = problems_at(
                at,
                field=message.name,
                value=shown,
                code="outlier",
                message=message[at],
                effect="warn",
            )
            frames.append(rows.select(file="_file", row="_row").hstack(problems.drop("row")))
            part.problems += len(at)
    if frames:
        stored.shelf.put(f"problems/{part.name}", pl.concat(frames))
