"""The steps that need the records of all parts: dedup, links, outliers and last good records."""

from datetime import datetime

import polars as pl

from deburr.clean.cleaner import Cleaner
from deburr.dataset import Column
from deburr.report.model import Links
from deburr.run.across import flag_outliers, link
from deburr.run.marking import Marking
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
    healthy: list[str],
    previous: Stored | None = None,
    now: datetime | None = None,
) -> tuple[Stored, dict[str, int], Links | None]:
    ledgers, changes = Marking(shelf, files, cleaner.keys.ranks, healthy, previous, now).run(
        parts, workers
    )
    for part in parts:
        part.is_published = part.source in healthy
    stored = Stored(shelf, Manifest(columns_of(cleaner), parts, ledgers))
    links = link(stored, cleaner) if cleaner.config.link else None
    if cleaner.config.outliers:
        flag_outliers(stored, cleaner)
    return stored, {name: changes[name] for name in ("new", "changed", "gone")}, links


def carry_over(stored: Stored, previous: Stored, sources: set[str]) -> None:
    """Add the records that were last published of these sources, fitted to today's columns."""
    for number, part in enumerate(p for p in previous.published_parts if p.source in sources):
        rows, name = previous.rows(part), f"stale-{number:05}"
        rows = rows.filter(rows["_survivor_row"].is_null())
        marks = rows.select("_key", "_change", "^_survivor_.*$")
        fitted = (
            (pl.col(column.name) if column.name in rows.columns else pl.lit(None))
            .cast(column.dtype, strict=False)
            .alias(column.name)
            for column in stored.manifest.columns
            if column.name not in ("_id", "_stale")
        )
        stored.shelf.put(f"rows/{name}", rows.select(fitted))
        stored.shelf.put(f"marks/{name}", marks)
        stored.manifest.parts.append(
            Part(name, part.source, None, 0, rows.height, 0, 0, is_stale=True)
        )
