"""One unit of work: decode and clean some chunks, and store the result as a partition."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from deburr.clean.batch import BatchResult, FileRecords, SourceRecords, clean_batch
from deburr.clean.fetch_time import FileTime
from deburr.clean.items import items_in
from deburr.clean.problems import PROBLEM, PROBLEMS
from deburr.clean.schema import Schema
from deburr.clean.survey import SourceEvidence
from deburr.clean.working import Conventions
from deburr.errors import InputError, ParseError
from deburr.read.batch import Chunk, raw_records
from deburr.read.objects import batch_of_records
from deburr.report.sample import sample_of, sampled_columns
from deburr.series.rows import index, repeated
from deburr.store.frames import FrameStore
from deburr.store.record import InputFile, StoredSegment
from deburr.store.run_data import REJECTS

_STORED_PROBLEMS: dict[str, Any] = {
    "file": pl.String,
    **PROBLEMS,
    "row": pl.Int64,
    "source": pl.String,
}


class InputChunk(NamedTuple):
    number: int  # of the file among the run's inputs
    file: InputFile
    chunk: Chunk


@dataclass
class Summary:
    """All that the coordinator learns of one source in a batch. The records stay in storage."""

    segment: StoredSegment
    conventions: Conventions  # that it was cleaned by
    counts: dict[int, int] = field(default_factory=dict)  # these four are by file number
    unreadable: dict[int, str] = field(default_factory=dict)
    cut_off: dict[int, str] = field(default_factory=dict)
    encodings: dict[int, str] = field(default_factory=dict)
    keys: set[str] = field(default_factory=set)  # of the records that `each` was followed in
    evidence: SourceEvidence = field(default_factory=SourceEvidence)
    unmapped: Counter[str] = field(default_factory=Counter)
    filled: Counter[str] = field(default_factory=Counter)
    sample: pl.DataFrame | None = None


def clean_partition(
    schema: Schema,
    storage: FrameStore,
    name: str,
    chunks: Sequence[InputChunk],
    conventions: Mapping[str, Conventions],
) -> list[Summary]:
    """Gives a summary for each source, whose chunks have to be consecutive."""
    summaries, sources = [], []
    for source, group in groupby(chunks, lambda chunk: chunk.file.source):
        own = list(group)
        summaries.append(
            Summary(StoredSegment(name, source, own[0].file.name, 0, 0, 0, 0), conventions[source])
        )
        files = [_decoded(schema, chunk, summaries[-1]) for chunk in own]
        sources.append(SourceRecords(source, files, conventions[source]))
    result = clean_batch(schema, sources)

    heights = [file.batch.height for source in sources for file in source.files]
    numbers = pl.Series(
        "file", np.repeat(np.array([chunk.number for chunk in chunks], np.uint32), heights)
    )
    rows, has_items = result.rows, "_item" in result.rows.columns
    items = rows["_item"] if has_items else repeated(1, pl.Int64, rows.height)
    keys = result.keys.hstack([numbers, rows["_row"].alias("row"), items.alias("item")])
    sampled = sampled_columns(schema.fields, rows, keys, result.raw, name)
    if result.is_rejected.any():
        valid = index(np.flatnonzero(~result.is_rejected))
        rows, keys, sampled = rows[valid], keys[valid], sampled[valid]
    storage.put(f"rows/{name}", rows)
    storage.put(f"keys/{name}", keys)
    _count(summaries, sources, result)
    for summary in summaries:
        summary.segment.has_items = has_items
        summary.sample = sampled.slice(summary.segment.start, summary.segment.valid)
        summary.filled.update({name: summary.sample[name].count() for name in schema.fields})
        summary.sample = sample_of(summary.sample)
    if any(summary.segment.problems for summary in summaries):
        storage.put_later(f"problems/{name}", lambda: _problems(sources, result))
        storage.put_later(f"rejects/{name}", lambda: _rejects(sources, result))
    return summaries


def _decoded(schema: Schema, chunk: InputChunk, summary: Summary) -> FileRecords:
    """A chunk's records. A file that cannot be read is noted, and fails only its source."""
    file = chunk.file
    try:
        batch = chunk.chunk.decode()
        time = schema.source(file.source).fetch_time.of_file(
            file.name, chunk.chunk.wrapper, file.modified
        )
    except (InputError, ParseError) as error:
        cause = f"the fetch time {error}" if isinstance(error, ParseError) else str(error)
        summary.unreadable[chunk.number] = cause.removeprefix(f"{file.name}: ")
        batch, time = batch_of_records([]), FileTime()
    summary.counts[chunk.number] = batch.count
    if chunk.chunk.encoding:
        summary.encodings[chunk.number] = chunk.chunk.encoding
    if batch.cut_off:
        summary.cut_off[chunk.number] = batch.cut_off
    items = items_in(schema, file.source, batch, chunk.chunk.wrapper)
    summary.keys.update(items.parent_keys)
    return FileRecords(items, file.name, time)


def _count(summaries: list[Summary], sources: list[SourceRecords], result: BatchResult) -> None:
    bounds = list(accumulate((sum(f.batch.height for f in s.files) for s in sources), initial=0))
    problem_rows = np.zeros(0) if result.problems is None else result.problems["row"].to_numpy()
    problems, start = np.diff(np.searchsorted(problem_rows, bounds)).tolist(), 0
    for at, (summary, source) in enumerate(zip(summaries, sources, strict=True)):
        segment, broken = summary.segment, sum(len(file.batch.broken) for file in source.files)
        rejected = int(np.count_nonzero(result.is_rejected[bounds[at] : bounds[at + 1]]))
        segment.start, segment.valid = start, bounds[at + 1] - bounds[at] - rejected
        segment.rejected, segment.problems = rejected + broken, problems[at] + broken
        summary.evidence, summary.unmapped = result.evidence[at], result.unmapped[at]
        start += segment.valid


def _broken_parts(sources: list[SourceRecords]) -> list[dict[str, Any]]:
    """Each part of a file that is no record, as a reject and as its one problem."""
    return [
        {
            "source": source.source,
            "file": file.name,
            "row": part.position + 1,
            "offset": part.offset,
            "raw": json.dumps(part.content.decode(errors="backslashreplace"), ensure_ascii=False),
            "effect": "reject",
            **(cause := {"code": part.code, "message": part.message, "hint": part.hint}),
            "problems": [dict.fromkeys(PROBLEM) | cause],
        }
        for source in sources
        for file in source.files
        for part in file.batch.broken
    ]


def _problems(sources: list[SourceRecords], result: BatchResult) -> pl.DataFrame:
    frames = [pl.DataFrame(broken, _STORED_PROBLEMS)] if (broken := _broken_parts(sources)) else []
    if result.problems is not None:
        frames.insert(0, located_problems(result.problems, result.rows))
    return pl.concat(frames)


def located_problems(problems: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Problems as they are stored: with the source, file and row of their records."""
    origin = {name: rows[f"_{name}"][problems["row"]] for name in ("source", "file", "row")}
    return problems.with_columns(**origin).select(list(_STORED_PROBLEMS))


def _rejects(sources: list[SourceRecords], result: BatchResult) -> pl.DataFrame:
    rejects, failing = pl.DataFrame(schema=REJECTS), np.flatnonzero(result.is_rejected)
    if result.problems is not None and len(failing):
        own = result.problems.filter(result.is_rejected[result.problems["row"].to_numpy()])
        listed = (
            own.sort("row", pl.col("effect") != "reject", maintain_order=True)
            .group_by("row", maintain_order=True)
            .agg(problems=pl.struct(PROBLEM))
        )
        raw = raw_records(
            [file.batch for source in sources for file in source.files], failing.tolist()
        )
        rejects = result.rows[index(failing)].select(
            source="_source",
            file="_file",
            row="_row",
            item="_item" if "_item" in result.rows.columns else pl.lit(None, pl.Int64),
            offset=pl.lit(None, pl.Int64),
            raw=pl.Series(raw, dtype=pl.String),
            problems=listed["problems"],
        )
    if broken := _broken_parts(sources):
        order = pl.col("source").cast(pl.Enum([source.source for source in sources]))
        rejects = pl.concat([rejects, pl.DataFrame(broken, REJECTS)]).sort(order, "file", "row")
    return rejects
