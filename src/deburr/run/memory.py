"""A run over records that are already in memory. It touches no file."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from deburr.clean.cleaner import Cleaner, Conventions
from deburr.errors import InputError
from deburr.read.batch import Chunk
from deburr.read.objects import batch_of_frame, batch_of_records
from deburr.report.model import Report
from deburr.report.problems import log_problems
from deburr.result import Result
from deburr.run import reporting
from deburr.run.cleaning import Cleaning
from deburr.run.settling import settled
from deburr.run.task import Piece
from deburr.run.workers import Workers
from deburr.store.record import InputFile
from deburr.store.shelf import MemoryShelf

_ROWS = 25_000


def clean_in_memory(
    cleaner: Cleaner,
    records: Any,
    source: str,
    conventions: Conventions | None = None,
    *,
    dedup: bool = True,
) -> Result:
    """With `conventions`, the records are not surveyed."""
    file, shelf = InputFile(None, source), MemoryShelf()
    pieces = [Piece(0, file, chunk) for chunk in _chunks(records)]
    cleaning = Cleaning(cleaner, shelf, Workers())
    cleaning.run(lambda _: pieces, {source: conventions or {}}, surveys=conventions is None)
    outcome = cleaning.sources[source]
    if unreadable := outcome.by_file("unreadable"):
        raise InputError(f"the input: {unreadable[0]}")
    parts = outcome.parts([file])
    for part in () if dedup else parts:
        keys = shelf.get(f"keys/{part.name}")
        shelf.put(f"keys/{part.name}", keys.with_columns(keys["key"].clear(keys.height)))
    stored, _, links = settled(cleaner, shelf, [file], parts, Workers())
    log_problems(stored)

    def report() -> Report:
        sources = {source: reporting.source_report(cleaner, outcome, [file], parts)}
        report = reporting.report_of(sources, reporting.conventions_of(source, outcome), stored)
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
