"""The steps that need the records of all parts: dedup, ids, links and outliers."""

from datetime import datetime

from deburr.clean.cleaner import Cleaner
from deburr.dataset import Column
from deburr.report.model import Links
from deburr.run.across import drops_linked, flag_outliers, link, restate_changes
from deburr.run.marking import Marking, Previous
from deburr.run.workers import Workers
from deburr.store.record import InputFile, Manifest, Part
from deburr.store.shelf import Shelf
from deburr.store.stored import Stored


def columns_of(cleaner: Cleaner) -> list[Column]:
    """The dataset's columns, which follow from the config alone."""
    config = cleaner.config
    columns = [
        *cleaner.columns.values(),
        Column("_id", "text", required=True, description="The same from night to night"),
        Column("_first_seen", "datetime"),
    ]
    if config.link:
        columns.append(
            Column(
                "_group", "text", required=True, description="The _id of one of the item's records"
            )
        )
        columns.append(Column("_match_score", "decimal"))
    if config.health.on_failure == "keep_last":
        columns.append(
            Column("_stale", "boolean", required=True, description="From an earlier run")
        )
    return columns


def settled(
    cleaner: Cleaner,
    shelf: Shelf,
    files: list[InputFile],
    parts: list[Part],
    workers: Workers,
    previous: Previous | None = None,
    now: datetime | None = None,
) -> tuple[Stored, dict[str, int], Links | None]:
    published = [part for part in parts if part.is_published]
    ledgers, changes = Marking(cleaner, shelf, files, now).run(published, previous, workers)
    stored = Stored(shelf, Manifest(columns_of(cleaner), parts, ledgers))
    links = link(stored, cleaner) if cleaner.config.link else None
    before = previous.stored if previous else None
    if drops_linked(stored) or (before and drops_linked(before)):
        changes = restate_changes(stored, before)
    if cleaner.config.outliers:
        flag_outliers(stored, cleaner)
    return stored, {name: changes[name] for name in ("new", "changed", "gone")}, links
