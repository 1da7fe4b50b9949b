"""Dedup and the ledger over all parts, partitioned by id so that memory stays flat.

Parts are taken in groups. Each group spreads its keys over the partitions, each partition is
resolved by itself, and each group gathers the marks of its parts.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import polars as pl

from deburr.dataset import INSTANT
from deburr.dedup.exact import partition_of, resolve
from deburr.dedup.ledger import LEDGER, updated
from deburr.run.workers import Workers
from deburr.store.record import InputFile, Part
from deburr.store.shelf import MemoryShelf, Shelf
from deburr.store.stored import Stored

GROUP_ROWS = 500_000
MAX_GROUPS = 256  # the files between the steps grow with its square


@dataclass
class Marking:
    shelf: Shelf
    files: list[InputFile]
    ranks: list[str]
    healthy: list[str]  # the sources whose records enter the ledger
    previous: Stored | None
    now: datetime | None

    def run(self, parts: list[Part], workers: Workers) -> tuple[int, Counter[str]]:
        """Sets each part's duplicates. Gives the number of ledgers, and the changes."""
        groups = _groups([part for part in parts if part.valid])
        count = len(groups)
        scratch = MemoryShelf() if count == 1 and not workers.is_remote else self.shelf
        numbers = range(count)
        list(workers.run(partial(self._spread, scratch, groups[n], n, count) for n in numbers))
        changes = workers.run(partial(self._resolve, scratch, n, count) for n in numbers)
        total = sum(changes, Counter[str]())
        gathered = workers.run(partial(self._gather, scratch, groups[n], n, count) for n in numbers)
        for group, counts in zip(groups, gathered, strict=True):
            for part, duplicates in zip(group, counts, strict=True):
                part.duplicates = duplicates
        return count, total

    def _spread(self, scratch: Shelf, group: list[Part], number: int, count: int) -> None:
        frames = []
        for part in group:
            keys = self.shelf.get(f"keys/{part.name}")
            is_first = (keys["file"] == int(part.name.partition("-")[0])).cast(pl.Int64)
            frames.append(keys.with_columns(keys["row"] + is_first * part.row_offset))
        if not frames:
            return
        keys = (
            pl.concat(frames).with_row_index("place").with_columns(group=pl.lit(number, pl.UInt32))
        )
        _scatter(
            scratch, keys, partition_of(pl.col("id"), count), f"shuffle/keys-{{}}-{number}", count
        )

    def _resolve(self, scratch: Shelf, number: int, count: int) -> Counter[str]:
        try:
            keys = pl.concat(
                [scratch.get(f"shuffle/keys-{number}-{n}") for n in range(count)], rechunk=True
            )
        except (KeyError, FileNotFoundError):  # no record is valid
            keys = pl.DataFrame(schema=_NO_KEYS | dict.fromkeys(self.ranks, pl.UInt16))
        sources = pl.Series([file.source for file in self.files], dtype=pl.String)
        failed = ~sources.is_in(self.healthy)
        keys = keys.hstack(
            [sources[keys["file"]].alias("source"), failed[keys["file"]].alias("failed")]
        )
        keys = resolve(keys, ["failed", *self.ranks])
        keys = keys.hstack([(keys["survivor_row"].is_null() & ~keys["failed"]).alias("counts")])
        marks, ledger, gone = updated(keys, self._previous(number, count), self.healthy, self.now)
        self.shelf.put(f"ledger/{number}", ledger)
        self.shelf.put(f"gone/{number}", gone)
        marks = marks.hstack(
            [keys[name] for name in ("group", "place", "id", "survivor_file", "survivor_row")]
        )
        _scatter(scratch, marks, pl.col("group"), f"shuffle/marks-{{}}-{number}", count)
        return Counter(
            {c: int((marks["change"] == c).sum()) for c in ("new", "changed")}
            | {"gone": gone.height}
        )

    def _previous(self, number: int, count: int) -> pl.DataFrame:
        if self.previous is None:
            return pl.DataFrame(schema=LEDGER)
        had = self.previous.manifest.ledgers
        overlapping = range(number * had // count, min(had, (number + 1) * had // count + 1))
        ledger = pl.concat([self.previous.shelf.get(f"ledger/{n}") for n in overlapping])
        return ledger.filter(partition_of(pl.col("id"), count) == number)

    def _gather(self, scratch: Shelf, group: list[Part], number: int, count: int) -> list[int]:
        marks = pl.concat([scratch.get(f"shuffle/marks-{number}-{n}") for n in range(count)])
        marks = marks.sort("place") if count > 1 else marks
        origins = pl.DataFrame(
            [(file.source, file.name) for file in self.files],
            {"_survivor_source": pl.String, "_survivor_file": pl.String},
            orient="row",
        )
        duplicates, start = [], 0
        for part in group:
            own = marks.slice(start, part.valid)
            survivor = origins[own["survivor_file"]].hstack(
                [own["survivor_row"].alias("_survivor_row")]
            )
            self.shelf.put(
                f"marks/{part.name}",
                survivor.hstack(
                    [own["id"].alias("_key"), own["_first_seen"], own["change"].alias("_change")]
                ),
            )
            duplicates.append(own["survivor_row"].count())
            start += part.valid
        return duplicates


_NO_KEYS: dict[str, Any] = {
    **dict.fromkeys(("id", "key", "content"), pl.UInt64),
    **dict.fromkeys(("file", "place", "group"), pl.UInt32),
    "_fetched_at": INSTANT,
    "row": pl.Int64,
}


def _groups(parts: list[Part]) -> list[list[Part]]:
    groups: list[list[Part]] = [[]]
    rows, most = 0, max(GROUP_ROWS, sum(part.valid for part in parts) // MAX_GROUPS)
    for part in parts:
        if rows and rows + part.valid > most:
            groups.append([])
            rows = 0
        groups[-1].append(part)
        rows += part.valid
    return groups


def _scatter(shelf: Shelf, frame: pl.DataFrame, target: pl.Expr, name: str, count: int) -> None:
    if count == 1:
        shelf.put(name.format(0), frame)
        return
    pieces = frame.with_columns(to=target).partition_by("to", as_dict=True, include_key=False)
    for number in range(count):
        shelf.put(name.format(number), pieces.get((number,), frame.clear()))
