"""A run over records that are already in memory. It touches no file."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from deburr.clean.schema import Schema
from deburr.clean.working import Conventions
from deburr.errors import InputError
from deburr.read.batch import Chunk
from deburr.read.objects import batch_of_frame, batch_of_records
from deburr.report.model import Report
from deburr.report.problems import log_problems
from deburr.result import Result
from deburr.run import reporting
from deburr.run.clean_stage import CleanStage
from deburr.run.finalize import finalize
from deburr.run.task import InputChunk
from deburr.run.workers import Workers
from deburr.store.frames import MemoryFrames
from deburr.store.record import InputFile

_ROWS = 25_000


def clean_in_memory(
    schema: Schema,
    records: Any,
    source: str,
    conventions: Conventions | None = None,
    *,
    dedup: bool = True,
) -> Result:
    """Clean records by these `conventions`, or else by those that a survey of them finds."""
    file, storage = InputFile(None, source), MemoryFrames()
    chunks = [InputChunk(0, file, chunk) for chunk in _chunks(records)]
    stage = CleanStage(schema, storage, Workers())
    outcomes = stage.run(lambda _: chunks, {source: conventions or {}}, surveys=conventions is None)
    if unreadable := outcomes[source].by_file("unreadable"):
        raise InputError(f"the input: {unreadable[0]}")
    segments = outcomes[source].segments()
    for segment in () if dedup else segments:
        keys = storage.get(f"keys/{segment.name}")
        storage.put(f"keys/{segment.name}", keys.with_columns(keys["key"].clear(keys.height)))
    stored, _, links = finalize(schema, storage, [file], segments, Workers())
    log_problems(stored)

    def report() -> Report:
        conventions = reporting.conventions_of(source, outcomes[source])
        report = reporting.report_of(
            reporting.source_reports(schema, outcomes), conventions, stored
        )
        report.links = links
        return report

    return Result(stored, report)


def _chunks(records: Any) -> Iterator[Chunk]:
    if isinstance(records, pl.LazyFrame):
        records = records.collect()
    if isinstance(records, pl.DataFrame):
        yield from (
            Chunk(partial(batch_of_frame, frame), 0) for frame in records.iter_slices(_ROWS)
        )
        return
    if type(records).__module__.startswith("pandas") and hasattr(records, "columns"):
        records = _pandas_records(records)
    elif isinstance(records, Mapping):
        records = [records]
    if isinstance(records, str | bytes) or not isinstance(records, Iterable):
        raise InputError("clean takes dicts or a data frame; for files, use run")
    remaining = iter(records)
    while batch := list(islice(remaining, _ROWS)):
        yield Chunk(partial(batch_of_records, batch), 0)


def _pandas_records(frame: Any) -> Iterator[dict[str, Any]]:
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for _, column in frame.items():
        values = column.tolist()
        if column.dtype.kind == "f" and column.dtype.itemsize < 8:  # 19.99, not 19.989999771
            values = list(
                map(float, column.to_numpy(na_value=float("nan"), dtype="float32").astype(str))
            )
        if column.dtype.kind == "f":  # pandas makes floats of integers with gaps
            values = [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
        columns.append(values)
    names = list(map(str, frame.columns))
    return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
