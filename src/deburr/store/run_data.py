"""A run's records, as they are stored in partitions."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import polars as pl
import polars_hash  # noqa: F401  # registers .bytes
from msgspec.structs import replace

from deburr.clean.problems import PROBLEM
from deburr.dataset import Column, RecordSet, unpacked
from deburr.series.rows import FEW, repeated
from deburr.store.frames import FrameStore
from deburr.store.partition import Partition, partitions_of
from deburr.store.record import Manifest, StoredSegment

SURVIVOR = (
    Column("_survivor_id", "text"),
    Column("_survivor_source", "text"),
    Column("_survivor_file", "text"),
    Column("_survivor_row", "integer"),
)
REJECT = (
    Column("source", "text"),
    Column("file", "text"),
    Column("row", "integer"),
    Column("item", "integer"),
    Column("offset", "integer"),
    Column("raw", "json"),
    Column("problems", "json"),
)
REJECTS = {column.name: column.dtype for column in REJECT}
REJECTS["problems"] = pl.List(pl.Struct(dict.fromkeys(PROBLEM, pl.String)))


def hex_ids(ids: pl.Series) -> pl.Series:
    """Ids as they are published: 16 hexadecimal digits."""
    if len(ids) <= FEW:
        return pl.Series("_id", [f"{one:016x}" for one in ids.to_list()], pl.String)
    return ids.to_frame("_id").select(pl.first().bytes.to_be().bin.encode("hex")).to_series()  # type: ignore[attr-defined]


class RunData(NamedTuple):
    """Each partition has its `rows`, and beside them the `marks` that dedup and links gave them."""

    storage: FrameStore
    manifest: Manifest

    @property
    def partitions(self) -> list[Partition]:
        """Those with the records that are published."""
        return partitions_of(one for one in self.manifest.segments if one.is_published)

    def for_task(self) -> "RunData":
        """Without the list of segments, which a task on one partition need not carry."""
        return self._replace(manifest=replace(self.manifest, segments=[]))

    def marks(self, partition: Partition, names: list[str] | None = None) -> pl.DataFrame:
        return self.storage.get(f"marks/{partition.marks_name}", names)

    def put_marks(self, partition: Partition, marks: pl.DataFrame) -> None:
        self.storage.put(f"marks/{partition.marks_name}", marks)

    def rows(self, partition: Partition, names: list[str] | None = None) -> pl.DataFrame:
        """The valid records with their marks, duplicates included."""
        columns = self._packed_rows(partition, names)
        return unpacked(pl.DataFrame([column.alias(name) for name, column in columns.items()]))

    def _packed_rows(self, partition: Partition, names: list[str] | None) -> dict[str, pl.Series]:
        marks, first = self.marks(partition), partition.first
        absent: dict[str, tuple[Any, Any]] = (
            {"_by_config": (False, pl.Boolean)} if "_by_config" not in marks else {}
        )  # format 1
        absent |= {} if first.has_items else {"_item": (1, pl.Int64)}
        wanted = names and list(
            {*names, "_file", "_row", "_warnings"} - {*marks.columns, "_id", "_stale", *absent}
        )
        rows = partition.own_rows(self.storage.packed(f"rows/{partition.name}", wanted))
        columns = {column.name: column for column in (*rows.get_columns(), *marks.get_columns())}
        if "_outliers" in columns:
            columns["_warnings"] = columns["_warnings"].list.concat(columns["_outliers"])
        for name in absent.keys() & set(names or ()):
            columns[name] = repeated(*absent[name], rows.height).alias(name)
        return columns | {
            "_id": hex_ids(marks["_key"]),
            "_row": row_numbers(first, columns["_file"], columns["_row"]),
            "_stale": repeated(first.is_stale, pl.Boolean, rows.height).alias("_stale"),
        }

    def clean(self, partition: Partition, names: list[str] | None = None) -> pl.DataFrame:
        return unpacked(self.packed_clean(partition, names))

    def packed_clean(self, partition: Partition, names: list[str] | None = None) -> pl.DataFrame:
        columns = self._packed_rows(partition, names)
        frame = pl.DataFrame([columns[n] for n in names or [c.name for c in self.manifest.columns]])
        return frame.filter(columns["_survivor_row"].is_null()) if partition.duplicates else frame

    @property
    def fields(self) -> list[Column]:
        """The columns that say something of the item: no `_raw` ones, and none of deburr's own."""
        names = {column.name for column in self.manifest.columns}
        return [
            column
            for column in self.manifest.columns
            if not column.name.startswith("_")
            and not (column.name.endswith("_raw") and column.name.removesuffix("_raw") in names)
        ]

    def duplicates(self, partition: Partition) -> pl.DataFrame:
        rows = self.rows(partition).drop_nulls("_survivor_row")
        survivor = rows.select(pl.coalesce(*{"_survivor"} & {*rows.columns}, "_key")).to_series()
        rows = rows.with_columns(_survivor_id=hex_ids(survivor))
        return rows.select(column.name for column in (*self.manifest.columns, *SURVIVOR))

    def rejects(self) -> Iterator[pl.DataFrame]:
        """The rejected records, a partition at a time."""
        return (load() for load in self._loads("rejects", "rejected"))

    def problems(self) -> Iterator[pl.DataFrame]:
        yield from (load() for load in self._loads("problems", "problems"))
        if self.manifest.has_outliers:
            yield self.storage.get("outliers")

    def _loads(self, kind: str, count: str) -> list[Callable[[], pl.DataFrame]]:
        """In the order of the input, also where an earlier run stored it in another."""
        groups: list[list[StoredSegment]] = []
        for segment in (one for one in self.manifest.segments if getattr(one, count)):
            last = groups[-1][-1] if groups else None
            if last and last.name == segment.name and last.start < segment.start:
                groups[-1].append(segment)
            else:
                groups.append([segment])
        return [partial(self._listed, kind, count, own) for own in groups]

    def _listed(self, kind: str, count: str, segments: list[StoredSegment]) -> pl.DataFrame:
        first = segments[0]
        frame = self.storage.get(f"{kind}/{first.name}")
        if "source" not in frame.columns:  # store format 1
            frame = frame.with_columns(fixes=pl.lit(None, pl.String), source=pl.lit(first.source))
        if kind == "rejects":
            frame = frame.with_columns(item=frame.get_column("item", default=None)).select(*REJECTS)
            frame = frame.cast({"item": pl.Int64})
        if frame.height != sum(getattr(segment, count) for segment in segments):
            frame = frame.filter(pl.col("source").is_in([segment.source for segment in segments]))
        return (
            frame.with_columns(row_numbers(first, frame["file"], frame["row"]))
            if first.row_offset
            else frame
        )

    def clean_records(self) -> RecordSet:
        partitions = self.partitions
        height = sum(one.valid - one.duplicates for one in partitions)
        return RecordSet(tuple(self.manifest.columns), height, _each(self.packed_clean, partitions))

    def duplicate_records(self) -> RecordSet:
        partitions = [one for one in self.partitions if one.duplicates and not one.first.is_stale]
        height = sum(one.duplicates for one in partitions)
        return RecordSet(
            (*self.manifest.columns, *SURVIVOR), height, _each(self.duplicates, partitions)
        )

    @property
    def reject_columns(self) -> tuple[Column, ...]:
        """`item` is among them only with `each`."""
        has_each = any(column.name == "_item" for column in self.manifest.columns)
        return tuple(column for column in REJECT if has_each or column.name != "item")

    def rejected_records(self) -> RecordSet:
        def encoded(load: Callable[[], pl.DataFrame]) -> pl.DataFrame:
            each = pl.col("problems").list.eval(pl.element().struct.json_encode())
            frame = load().select(column.name for column in self.reject_columns)
            return frame.with_columns(problems="[" + each.list.join(",") + "]")

        height = sum(segment.rejected for segment in self.manifest.segments)
        return RecordSet(
            self.reject_columns, height, _each(encoded, self._loads("rejects", "rejected"))
        )


def whole(records: RecordSet) -> pl.DataFrame:
    frames = list(records.batches())
    if not frames:
        return pl.DataFrame(schema={column.name: column.dtype for column in records.columns})
    return pl.concat(frames, rechunk=True) if len(frames) > 1 else frames[0]


def _each(
    load: Callable[[Any], pl.DataFrame], items: Iterable[Any]
) -> list[Callable[[], pl.DataFrame]]:
    return [partial(load, item) for item in items]


def row_numbers(segment: StoredSegment, files: pl.Series, rows: pl.Series) -> pl.Series:
    """Each record's number in its file. A worker numbers from 1, not knowing what came before."""
    if not segment.row_offset:
        return rows
    return rows + segment.row_offset * files.cast(pl.String).eq_missing(segment.first_file).cast(
        pl.Int64
    )
