"""One unit of work: clean some chunks of one source, and put the result on the shelf."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from deburr.clean.cleaner import CleanBatch, Cleaner, Conventions
from deburr.clean.problems import PROBLEM
from deburr.clean.survey import Tally
from deburr.errors import InputError, ParseError
from deburr.read.batch import Chunk, RawBatch, joined
from deburr.read.objects import batch_of_records
from deburr.report.sample import sample_of
from deburr.store.record import InputFile
from deburr.store.shelf import Shelf
from deburr.store.stored import REJECTS

_ORIGIN = {"file": pl.String, "row": pl.Int64}
_PROBLEMS = _ORIGIN | dict.fromkeys((*PROBLEM, "effect"), pl.String)


class Piece(NamedTuple):
    number: int  # of the file among the run's inputs
    file: InputFile
    chunk: Chunk


@dataclass
class Summary:
    """All that the coordinator learns of a part. The records stay on the shelf."""

    name: str
    source: str
    conventions: Conventions
    counts: list[tuple[int, int]]  # each file's number, and the records read from it
    valid: int
    rejected: int
    problems: int
    tallies: dict[str, Tally] = field(default_factory=dict)
    unmapped: Counter[str] = field(default_factory=Counter)
    filled: Counter[str] = field(default_factory=Counter)
    sample: pl.DataFrame | None = None
    unreadable: dict[int, str] = field(default_factory=dict)  # the cause, by file number
    cut_off: dict[int, str] = field(default_factory=dict)


def clean_part(
    cleaner: Cleaner, shelf: Shelf, name: str, pieces: Sequence[Piece], conventions: Conventions
) -> Summary:
    source = pieces[0].file.source
    unreadable: dict[int, str] = {}
    batches, origins = [], []
    for piece in pieces:
        try:
            origins.append(_origin(cleaner, piece, own := piece.chunk.decode()))
        except InputError as error:
            unreadable[piece.number] = str(error).removeprefix(f"{piece.file.name}: ")
            piece = piece._replace(chunk=Chunk(piece.chunk.decode, 0))
            origins.append(_origin(cleaner, piece, own := batch_of_records([])))
        batches.append(own)
    origin = pl.concat(origins, rechunk=True)
    batch = joined(batches)
    cleaned = cleaner.source(source).clean(batch, origin.drop("file"), conventions)
    failing = cleaned.problems.filter(cleaned.problems["effect"] == "reject")["row"].unique().sort()
    rows, keys = cleaned.rows, cleaned.keys.hstack([origin["file"], origin["_row"].alias("row")])
    is_valid = pl.Series([True]).new_from_index(0, batch.height).scatter(failing, False)
    if len(failing):
        rows, keys = rows.filter(is_valid), keys.filter(is_valid)
    shelf.put(f"rows/{name}", rows)
    shelf.put(f"keys/{name}", keys)
    rejected = len(failing) + len(batch.broken)
    problems = cleaned.problems.height + len(batch.broken)
    if problems:
        _shelve_problems(shelf, name, pieces, batches, cleaned, failing, batch)
    counts = [(piece.number, one.count) for piece, one in zip(pieces, batches, strict=True)]
    cut_off = {p.number: one.cut_off for p, one in zip(pieces, batches, strict=True) if one.cut_off}
    filled = Counter({name: rows[name].count() for name in cleaner.fields})
    return Summary(
        name, source, conventions, counts, rows.height, rejected, problems,
        cleaned.tallies, cleaned.unmapped, filled, sample_of(cleaner, cleaned, is_valid, name),
        unreadable, cut_off,
    )  # fmt: skip


def _origin(cleaner: Cleaner, piece: Piece, batch: RawBatch) -> pl.DataFrame:
    def same(value: str | int | None, dtype: Any) -> pl.Series:
        return pl.Series([value], dtype=dtype).new_from_index(0, batch.height)

    try:
        fetched = cleaner.source(piece.file.source).fetch_time.of_file(
            piece.file.name, piece.chunk.wrapper, piece.file.modified
        )
    except ParseError as error:
        raise InputError(f"{piece.file.name}: the fetch time {error}") from None
    return pl.DataFrame(
        {
            "_source": same(piece.file.source, pl.String),
            "_file": same(piece.file.name, pl.String),
            "_row": batch.positions.cast(pl.Int64) + 1,
            **{name: one.new_from_index(0, batch.height) for name, one in fetched.items()},
            "file": same(piece.number, pl.UInt32),
        }
    )


def _shelve_problems(
    shelf: Shelf,
    name: str,
    pieces: Sequence[Piece],
    batches: list[RawBatch],
    cleaned: CleanBatch,
    failing: pl.Series,
    batch: RawBatch,
) -> None:
    at = cleaned.problems["row"]
    where = [cleaned.rows["_file"][at].alias("file"), cleaned.rows["_row"][at].alias("row")]
    problems = pl.DataFrame(where).hstack(cleaned.problems.drop("row"))
    of_rejects = cleaned.problems.filter(at.is_in(failing.implode()))
    listed = (
        of_rejects.sort("row", pl.col("effect") != "reject", maintain_order=True)
        .group_by("row", maintain_order=True)
        .agg(problems=pl.struct(PROBLEM))
    )
    rejects = cleaned.rows[failing].select(
        source="_source",
        file="_file",
        row="_row",
        offset=pl.lit(None, pl.Int64),
        raw=pl.Series(batch.raw(failing.to_list()), dtype=pl.String),
        problems=listed["problems"],
    )
    if batch.broken:
        broken, causes = [], []
        for piece, own in zip(pieces, batches, strict=True):
            for part in own.broken:
                cause = (None, None, None, part.code, part.message, part.hint)
                raw = json.dumps(part.content.decode(errors="backslashreplace"), ensure_ascii=False)
                place = (piece.file.name, part.position + 1)
                broken.append(
                    (
                        piece.file.source,
                        *place,
                        part.offset,
                        raw,
                        [dict(zip(PROBLEM, cause, strict=True))],
                    )
                )
                causes.append((*place, *cause, "reject"))
        rejects = pl.concat([rejects, pl.DataFrame(broken, REJECTS, orient="row")]).sort(
            "file", "row"
        )
        problems = pl.concat([problems, pl.DataFrame(causes, _PROBLEMS, orient="row")])
    shelf.put(f"problems/{name}", problems)
    shelf.put(f"rejects/{name}", rejects)
