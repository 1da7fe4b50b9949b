"""Dedup and ids over all parts, in partitions by identity.

Parts are taken in groups. Each group spreads its keys over the partitions, each partition is
resolved by itself, and each group gathers the marks of its parts.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import NamedTuple

import polars as pl

from deburr.clean.cleaner import Cleaner
from deburr.clean.keys import TRAITS
from deburr.dedup.exact import resolve
from deburr.dedup.ledger import (
    LEDGER,
    entries_of,
    entry_partition,
    partition_of,
    reidentified,
    updated,
)
from deburr.read.file_dates import stamp_in
from deburr.run.shuffle import Shuffled, Shuffler, grouped_parts
from deburr.run.workers import Workers
from deburr.store.record import InputFile, Part
from deburr.store.shelf import Shelf
from deburr.store.stored import Stored

Entries = Callable[[int], pl.DataFrame]  # the ledger, by partition


class Previous(NamedTuple):
    """The published run that tonight's ids come from."""

    stored: Stored
    reread: list[Part]  # its input by today's config, for the sources that this reads differently


def keys_of(shelf: Shelf, parts: Sequence[Part]) -> pl.DataFrame:
    """The dedup keys of the parts' valid records, with each row's number in its file."""
    frames = []
    for part in parts:
        keys = shelf.get(f"keys/{part.name}")
        is_first = (keys["file"] == part.first_file_number).cast(pl.Int64)
        frames.append(
            keys.with_columns(keys["row"] + is_first * part.row_offset, is_stale=part.is_stale)
        )
    return pl.concat(frames)


@dataclass
class Marking:
    cleaner: Cleaner
    shelf: Shelf
    files: list[InputFile]
    now: datetime | None

    def run(
        self, parts: list[Part], previous: Previous | None, workers: Workers
    ) -> tuple[int, Counter[str]]:
        """Set each part's duplicates. Gives the number of ledgers, and the changes."""
        groups = grouped_parts(parts)
        shuffler = Shuffler(self.shelf, workers, count := len(groups) or 1)
        entries = self._entries(previous, shuffler)
        if not groups:
            return count, self._all_gone(entries(0))
        loads = [partial(self._numbered_keys, group, n) for n, group in enumerate(groups)]
        keys = shuffler.shuffle("keys", loads, partition_of(pl.col("id"), count))
        marks = shuffler.empty("marks", count)
        resolving = (partial(self._resolve, keys, entries, marks, n) for n in range(count))
        changes = sum(workers.run(resolving), Counter[str]())
        gathered = workers.run(partial(self._gather, marks, groups[n], n) for n in range(count))
        for group, counts in zip(groups, gathered, strict=True):
            for part, duplicates in zip(group, counts, strict=True):
                part.duplicates = duplicates
        return count, changes

    def _origins(self) -> pl.DataFrame:
        """What is known of each file, by its number."""
        rows = [(file.source, file.name, _file_date(file)) for file in self.files]
        schema = {"source": pl.String, "name": pl.String, "file_date": pl.String}
        return pl.DataFrame(rows, schema, orient="row")

    def _numbered_keys(self, group: list[Part], number: int) -> pl.DataFrame:
        keys = keys_of(self.shelf, group).with_row_index("place")
        return keys.with_columns(group=pl.lit(number, pl.UInt32))

    def _resolve(self, keys: Shuffled, entries: Entries, marks: Shuffled, n: int) -> Counter[str]:
        records = keys.get(n)
        records = records.hstack(self._origins().drop("name")[records["file"]])
        is_chosen = bool(self.cleaner.config.dedup.prefer)
        records = resolve(records, self.cleaner.keys.ranks, is_chosen=is_chosen)
        survivor = records["survivor"]
        stays = survivor == pl.int_range(records.height, eager=True)
        own, ledger, gone = updated(records.filter(stays), entries(n), self.now)
        self.shelf.put(f"ledger/{n}", ledger)
        self.shelf.put(f"gone/{n}", gone)
        own = own[(stays.cum_sum() - 1)[survivor]].hstack(records.select("group", "place"))
        own = own.with_columns(
            change=pl.when(stays).then("change"),
            survivor_file=pl.when(~stays).then(records["file"][survivor]),
            survivor_row=pl.when(~stays).then(records["row"][survivor]),
        )
        marks.put(n, own, pl.col("group"))
        changes = {name: int((own["change"] == name).sum()) for name in ("new", "changed")}
        return Counter(changes | {"gone": gone.height})

    def _all_gone(self, entries: pl.DataFrame) -> Counter[str]:
        nothing = entries.clear().select(
            "source", "content", "price", *TRAITS, id="identity", seen_at="first_seen"
        )
        _, ledger, gone = updated(nothing, entries, self.now)
        self.shelf.put("ledger/0", ledger)
        self.shelf.put("gone/0", gone)
        return Counter(gone=gone.height)

    def _gather(self, shuffled: Shuffled, group: list[Part], number: int) -> list[int]:
        marks = shuffled.get(number)
        marks = marks.sort("place") if shuffled.partitions > 1 else marks
        origins = self._origins().select(_survivor_source="source", _survivor_file="name")
        marks = origins[marks["survivor_file"]].hstack(
            marks.select("_first_seen", _survivor_row="survivor_row", _key="id", _change="change")
        )
        duplicates, start = [], 0
        for part in group:
            own = marks.slice(start, part.valid)
            self.shelf.put(f"marks/{part.name}", own)
            duplicates.append(own["_survivor_row"].count())
            start += part.valid
        return duplicates

    def _entries(self, previous: Previous | None, shuffler: Shuffler) -> Entries:
        """The published ledger, with the identities that today's config gives its items."""
        if previous is None:
            return lambda number: entries_of(pl.DataFrame(schema=LEDGER))
        stored, count = previous.stored, shuffler.count
        reread = grouped_parts(previous.reread)
        sources = {part.source for part in previous.reread}
        published = grouped_parts([p for p in stored.published_parts if p.source in sources])
        if not reread or not published:
            return partial(_stored_entries, stored, count)
        by_row, by_id = pl.col("row") % count, partition_of(pl.col("id"), count)
        old = shuffler.shuffle("old", [partial(_given_ids, stored, g) for g in published], by_row)
        new = shuffler.shuffle("new", [partial(self._described, g) for g in reread], by_row)
        joins = [partial(_paired, old, new, n) for n in range(count)]
        pairs = shuffler.shuffle("pairs", joins, by_id)
        ledgers = [partial(_ledger, stored, n) for n in range(stored.manifest.ledgers)]
        entries = shuffler.shuffle("entries", ledgers, by_id)
        updates = [partial(_reidentified, entries, pairs, n) for n in range(count)]
        return shuffler.shuffle("ledger", updates, entry_partition(count)).get

    def _described(self, group: list[Part]) -> pl.DataFrame:
        keys = keys_of(self.shelf, group)
        described = keys.select("row", "price", *TRAITS, identity="id", values="content")
        return described.hstack(self._origins().select("source", "name")[keys["file"]])


def _file_date(file: InputFile) -> str | None:
    stamp = stamp_in(file.name or "")
    return stamp.isoformat() if stamp else None


def _ledger(stored: Stored, number: int) -> pl.DataFrame:
    return entries_of(stored.shelf.get(f"ledger/{number}"))


def _stored_entries(stored: Stored, count: int, number: int) -> pl.DataFrame:
    had = stored.manifest.ledgers
    overlapping = range(number * had // count, min(had, (number + 1) * had // count + 1))
    entries = pl.concat([_ledger(stored, n) for n in overlapping])
    return entries.filter(entry_partition(count) == number)


def _given_ids(stored: Stored, group: list[Part]) -> pl.DataFrame:
    """Where each record that has an id of its own came from."""
    frames = []
    for part in group:
        rows = stored.rows(part, ["_source"])
        is_own = rows["_survivor_row"].is_null()
        if "_survivor" in rows.columns:  # dropped by a link, not as a repeat
            is_own |= rows["_survivor"].is_not_null()
        frames.append(
            rows.filter(is_own).select(source="_source", name="_file", row="_row", id="_key")
        )
    return pl.concat(frames)


def _paired(old: Shuffled, new: Shuffled, number: int) -> pl.DataFrame:
    place = ["source", "name", "row"]
    return old.get(number).join(new.get(number), place).drop(place)


def _reidentified(entries: Shuffled, pairs: Shuffled, number: int) -> pl.DataFrame:
    return reidentified(entries.get(number), pairs.get(number))
