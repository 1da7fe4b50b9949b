"""Dedup and ids over all partitions, in buckets by identity.

Partitions are taken in groups. Each group spreads its keys over the buckets, each bucket is
resolved by itself, and each group gathers the marks of its partitions.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.clean.keys import TRAITS
from deburr.clean.schema import Schema
from deburr.dedup.exact import resolve
from deburr.dedup.ledger import (
    NO_RECORDS,
    bucket_of,
    entries_of,
    entry_bucket,
    reidentified,
    unrecorded_marks,
    updated,
)
from deburr.read.file_dates import stamp_in
from deburr.run.shuffle import Shuffled, Shuffler, grouped
from deburr.run.workers import Workers
from deburr.series.rows import index, nulled, nulls, numbered, repeated
from deburr.store.frames import FrameStore
from deburr.store.partition import Partition, partitions_of
from deburr.store.record import InputFile, StoredSegment
from deburr.store.run_data import RunData

Entries = Callable[[int], pl.DataFrame | None]  # the ledger by bucket, if there is one


class Previous(NamedTuple):
    """The published run that tonight's ids come from."""

    stored: RunData
    reread: list[StoredSegment]  # its input by today's config, where that may read differently


def keys_of(storage: FrameStore, partitions: Sequence[Partition]) -> pl.DataFrame:
    """The dedup keys of the partitions' records, with each row's number in its file."""
    frames = []
    for partition in partitions:
        keys, first = partition.own_keys(storage.get(f"keys/{partition.name}")), partition.first
        keys = keys.with_columns(keys["row"] + first.row_offset) if first.row_offset else keys
        frames.append(
            keys.hstack([repeated(first.is_stale, pl.Boolean, keys.height).alias("is_stale")])
        )
    return pl.concat(frames) if len(frames) > 1 else frames[0]


class Deduplicate:
    """Writes the marks of a run. With `now`, it also keeps the ledger."""

    def __init__(
        self, schema: Schema, storage: FrameStore, files: list[InputFile], now: datetime | None
    ) -> None:
        self._ranks, self._is_chosen = schema.keys.ranks, bool(schema.config.dedup.prefer)
        self._storage, self._now = storage, now
        # These are by file number.
        self._sources = pl.Series("source", [file.source for file in files], pl.String)
        self._names = pl.Series("name", [file.name for file in files], pl.String)
        self._dates = pl.Series("file_date", list(map(_file_date, files)), pl.String)

    def run(
        self, partitions: list[Partition], previous: Previous | None, workers: Workers
    ) -> tuple[int, Counter[str]]:
        """Set each segment's duplicates. Gives the number of ledgers, and the changes."""
        groups = grouped(partitions)
        shuffler = Shuffler(self._storage, workers, count := len(groups) or 1)
        entries = self._entries(previous, shuffler)
        if not groups:
            return count, self._update_ledger(NO_RECORDS, entries, 0)[1]
        loads = [partial(self._numbered_keys, group, n) for n, group in enumerate(groups)]
        keys = shuffler.shuffle("keys", loads, bucket_of(pl.col("id"), count))
        marks = shuffler.empty("marks", count)
        resolving = (partial(self._resolve, keys, entries, marks, n) for n in range(count))
        changes = sum(workers.run(resolving), Counter[str]())
        gathered = workers.run(partial(self._gather, marks, groups[n], n) for n in range(count))
        segments = (segment for partition in partitions for segment in partition.segments)
        for segment, duplicates in zip(segments, chain.from_iterable(gathered), strict=True):
            segment.duplicates = duplicates
        return count, changes

    def _numbered_keys(self, group: list[Partition], number: int) -> pl.DataFrame:
        keys = keys_of(self._storage, group)
        return keys.hstack(
            [
                numbered(keys.height).alias("position"),
                repeated(number, pl.UInt32, keys.height).alias("group"),
            ]
        )

    def _resolve(self, keys: Shuffled, entries: Entries, marks: Shuffled, n: int) -> Counter[str]:
        records = keys.get(n)
        records = records.hstack([self._sources[records["file"]], self._dates[records["file"]]])
        survivors, seen_at = resolve(records, self._ranks, is_chosen=self._is_chosen)
        records = records.hstack([seen_at.alias("seen_at")])
        is_repeat = survivors != np.arange(records.height)
        staying = records.filter(~is_repeat) if is_repeat.any() else records
        own, changes = self._update_ledger(staying, entries, n)
        of_survivor = [nulls(records[name].dtype, records.height) for name in ("file", "row")]
        if is_repeat.any():
            own = own[index((np.cumsum(~is_repeat) - 1)[survivors])]
            own = own.with_columns(nulled(own["_change"], is_repeat))
            of_survivor = [
                nulled(records[name][index(survivors)], ~is_repeat) for name in ("file", "row")
            ]
        file, row = of_survivor
        place = [
            records["group"],
            records["position"],
            file.alias("file"),
            row.alias("_survivor_row"),
        ]
        marks.put(n, own.hstack(place), pl.col("group"))
        return changes

    def _update_ledger(
        self, records: pl.DataFrame, entries: Entries, number: int
    ) -> tuple[pl.DataFrame, Counter[str]]:
        if self._now is None:
            return unrecorded_marks(records), Counter()
        marks, ledger, gone = updated(records, entries(number), self._now)
        self._storage.put(f"ledger/{number}", ledger)
        self._storage.put(f"gone/{number}", gone)
        changes = {name: int((marks["_change"] == name).sum()) for name in ("new", "changed")}
        return marks, Counter(changes | {"gone": gone.height})

    def _gather(self, shuffled: Shuffled, group: list[Partition], number: int) -> list[int]:
        """Store the marks of a group's partitions, and count each segment's duplicates."""
        found = shuffled.get(number)
        found = found.sort("position") if shuffled.buckets > 1 else found
        marks = pl.DataFrame(
            [
                *(
                    found[name]
                    for name in ("_key", "_first_seen", "_change", "_by_config", "_survivor_row")
                ),
                self._sources[found["file"]].alias("_survivor_source"),
                self._names[found["file"]].alias("_survivor_file"),
            ]
        )
        start = 0
        for partition in group:
            own = marks.slice(start, partition.valid)
            self._storage.put(f"marks/{partition.marks_name}", own)
            partition.count_duplicates(own["_survivor_row"])
            start += partition.valid
        return [segment.duplicates for partition in group for segment in partition.segments]

    def _entries(self, previous: Previous | None, shuffler: Shuffler) -> Entries:
        """The published ledger, with the identities that today's config gives its items."""
        if previous is None:
            return lambda number: None
        stored, count = previous.stored, shuffler.count
        reread = grouped(partitions_of(previous.reread))
        sources = {segment.source for segment in previous.reread}
        published = grouped(
            [p for p in stored.partitions if any(s.source in sources for s in p.segments)]
        )
        if not reread or not published:
            return partial(_stored_entries, stored, count)
        by_row, by_id = pl.col("row") % count, bucket_of(pl.col("id"), count)
        old = shuffler.shuffle("old", [partial(_given_ids, stored, g) for g in published], by_row)
        new = shuffler.shuffle("new", [partial(self._described, g) for g in reread], by_row)
        joins = [partial(_paired, old, new, n) for n in range(count)]
        pairs = shuffler.shuffle("pairs", joins, by_id)
        ledgers = [partial(_ledger, stored, n) for n in range(stored.manifest.ledgers)]
        entries = shuffler.shuffle("entries", ledgers, by_id)
        updates = [partial(_reidentified, entries, pairs, n) for n in range(count)]
        return shuffler.shuffle("ledger", updates, entry_bucket(count)).get

    def _described(self, group: list[Partition]) -> pl.DataFrame:
        keys = keys_of(self._storage, group)
        described = keys.select("row", "item", "price", *TRAITS, identity="id", values="content")
        return described.hstack([self._sources[keys["file"]], self._names[keys["file"]]])


def _file_date(file: InputFile) -> str | None:
    stamp = stamp_in(file.name) if file.name else None
    return stamp.isoformat() if stamp else None


def _ledger(stored: RunData, number: int) -> pl.DataFrame:
    return entries_of(stored.storage.get(f"ledger/{number}"))


def _stored_entries(stored: RunData, count: int, number: int) -> pl.DataFrame:
    had = stored.manifest.ledgers
    overlapping = range(number * had // count, min(had, (number + 1) * had // count + 1))
    entries = pl.concat([_ledger(stored, n) for n in overlapping])
    return entries.filter(entry_bucket(count) == number)


def _given_ids(stored: RunData, group: list[Partition]) -> pl.DataFrame:
    """Where each record that has an id of its own came from."""
    frames = []
    for partition in group:
        rows = stored.rows(partition, ["_source", "_item"])
        is_own = rows["_survivor_row"].is_null()
        if "_survivor" in rows.columns:  # dropped by a link, not as a repeat
            is_own |= rows["_survivor"].is_not_null()
        frames.append(
            rows.filter(is_own).select(
                source="_source", name="_file", row="_row", item="_item", id="_key"
            )
        )
    return pl.concat(frames)


def _paired(old: Shuffled, new: Shuffled, number: int) -> pl.DataFrame:
    place = ["source", "name", "row", "item"]
    return old.get(number).join(new.get(number), place).drop(place)


def _reidentified(entries: Shuffled, pairs: Shuffled, number: int) -> pl.DataFrame:
    return reidentified(entries.get(number), pairs.get(number))
