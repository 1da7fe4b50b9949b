"""A run's records as they lie on a shelf, in parts."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from deburr.clean.problems import PROBLEM
from deburr.dataset import Column, Dataset, unpacked
from deburr.store.record import Manifest, Part
from deburr.store.shelf import Shelf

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
    Column("offset", "integer"),
    Column("raw", "json"),
    Column("problems", "json"),
)
REJECTS = {column.name: column.dtype for column in REJECT}
REJECTS["problems"] = pl.List(pl.Struct(dict.fromkeys(PROBLEM, pl.String)))
CHANGE = (Column("change", "text"), Column("_id", "text"), Column("_source", "text"))


def hex_id(ids: pl.Expr) -> pl.Expr:
    import polars_hash  # noqa: F401  # registers .bytes

    return ids.bytes.to_be().bin.encode("hex")  # type: ignore[attr-defined,no-any-return]


class Stored(NamedTuple):
    shelf: Shelf
    manifest: Manifest

    def rows(self, part: Part, names: list[str] | None = None) -> pl.DataFrame:
        """The valid records with their marks, duplicates included."""
        return unpacked(self._packed_rows(part, names))

    def _packed_rows(self, part: Part, names: list[str] | None) -> pl.DataFrame:
        marks = self.shelf.get(f"marks/{part.name}")
        wanted = names and list(
            {*names, "_file", "_row", "_warnings"} - {*marks.columns, "_id", "_stale"}
        )
        rows = self.shelf.packed(f"rows/{part.name}", wanted).hstack(marks)
        changed = [hex_id(pl.col("_key")).alias("_id"), _numbered(part, "_file", "_row")]
        if "_outliers" in marks.columns:
            changed.append(pl.col("_warnings").list.concat("_outliers"))
        return rows.with_columns(*changed, _stale=pl.lit(part.is_stale))

    def clean(self, part: Part, names: list[str] | None = None) -> pl.DataFrame:
        return unpacked(self._packed_clean(part, names))

    def _packed_clean(self, part: Part, names: list[str] | None = None) -> pl.DataFrame:
        rows = self._packed_rows(part, names)
        rows = rows.filter(rows["_survivor_row"].is_null()) if part.duplicates else rows
        return pl.DataFrame([rows[n] for n in names or [c.name for c in self.manifest.columns]])

    def duplicates(self, part: Part) -> pl.DataFrame:
        rows = self.rows(part)
        rows = rows.filter(rows["_survivor_row"].is_not_null())
        rows = rows.with_columns(
            _survivor_id=hex_id(pl.coalesce(*{"_survivor"} & {*rows.columns}, "_key"))
        )
        return rows.select(column.name for column in (*self.manifest.columns, *SURVIVOR))

    def rejects(self, part: Part) -> pl.DataFrame:
        return self.shelf.get(f"rejects/{part.name}").with_columns(_numbered(part, "file", "row"))

    def problems(self, part: Part) -> pl.DataFrame:
        return self.shelf.get(f"problems/{part.name}").with_columns(_numbered(part, "file", "row"))

    @property
    def published_parts(self) -> list[Part]:
        return [part for part in self.manifest.parts if part.is_published and part.valid]

    def clean_dataset(self) -> Dataset:
        parts = self.published_parts
        height = sum(part.valid - part.duplicates for part in parts)
        return Dataset(tuple(self.manifest.columns), height, _each(self._packed_clean, parts))

    def duplicates_dataset(self) -> Dataset:
        parts = [part for part in self.manifest.parts if part.duplicates and not part.is_stale]
        columns, height = (*self.manifest.columns, *SURVIVOR), sum(p.duplicates for p in parts)
        return Dataset(columns, height, _each(self.duplicates, parts))

    def rejects_dataset(self) -> Dataset:
        def encoded(part: Part) -> pl.DataFrame:
            problems = (
                pl.col("problems").list.eval(pl.element().struct.json_encode()).list.join(",")
            )
            return self.rejects(part).with_columns(problems="[" + problems + "]")

        parts = [part for part in self.manifest.parts if part.rejected]
        return Dataset(REJECT, sum(part.rejected for part in parts), _each(encoded, parts))

    def changes_dataset(self) -> Dataset:
        def of_part(part: Part) -> pl.DataFrame:
            marks = self.shelf.packed(f"marks/{part.name}", ["_change", "_key"]).drop_nulls(
                "_change"
            )
            source = pl.lit(part.source, pl.Enum([part.source]))
            return marks.select(change="_change", _id=hex_id(pl.col("_key")), _source=source)

        def gone(number: int) -> pl.DataFrame:
            ids = self.shelf.get(f"gone/{number}")
            return ids.select(change=pl.lit("gone"), _id=hex_id(pl.col("id")), _source="source")

        loads = _each(of_part, self.published_parts) + _each(gone, range(self.manifest.ledgers))
        return Dataset(CHANGE, 0, loads)


def whole(dataset: Dataset) -> pl.DataFrame:
    frames = list(dataset.batches())
    schema = {column.name: column.dtype for column in dataset.columns}
    return pl.concat(frames, rechunk=True) if frames else pl.DataFrame(schema=schema)


def _each(
    load: Callable[[Any], pl.DataFrame], parts: Iterable[Any]
) -> list[Callable[[], pl.DataFrame]]:
    return [partial(load, part) for part in parts]


def _numbered(part: Part, file: str, row: str) -> pl.Expr:
    """A worker numbers rows from 1, since it cannot know how many came before its batch."""
    is_first = pl.col(file).cast(pl.String).eq_missing(part.first_file)
    return pl.col(row) + part.row_offset * is_first.cast(pl.Int64)
