"""A dataset to one file, batch by batch."""

import io
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import BinaryIO

import polars as pl

from deburr.dataset import Column, RecordSet, unpacked
from deburr.errors import OutputError
from deburr.write.json_text import INSTANT_FORMAT, json_blocks, json_source, values_of
from deburr.write.parquet import write_parquet

# A spreadsheet may trim space before it looks for a formula. Apostrophes count too, so that the
# one put in front can always be told from the text's own.
_FORMULA = r"^['\s]*[=+\-@＝＋－＠]"
_CACHED_BYTES = 32 << 20


def write_records(
    dataset: RecordSet, format: str, file: BinaryIO, escape_formulas: bool = True
) -> None:
    """Write all rows to `file`, which need not be seekable and is left open.

    `escape_formulas` puts an apostrophe before CSV text that a spreadsheet would run.
    A reader that closed its end of a pipe stays a `BrokenPipeError`.
    """
    try:
        if format == "csv":
            _write_csv(dataset, file, escape_formulas)
        else:
            _WRITERS[format](dataset, file)
        file.flush()
    except OSError as error:
        if "Broken pipe" in str(error):  # Polars gives its errors no errno
            raise BrokenPipeError(str(error)) from error
        raise OutputError(f"Cannot write the {format} output: {error}") from error


def _write_blocks(blocks: Iterable[bytes | memoryview], file: BinaryIO) -> None:
    for block in blocks:
        file.write(block)
    # A large file starts for the disk now, not at its fsync, and gives its cached pages back.
    with suppress(AttributeError, OSError):  # not every system or file takes this advice
        if file.tell() > _CACHED_BYTES:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _write_jsonl(dataset: RecordSet, file: BinaryIO) -> None:
    for blocks in dataset.map(partial(json_blocks, columns=dataset.columns)):
        _write_blocks(blocks, file)


def _write_json(dataset: RecordSet, file: BinaryIO) -> None:
    before, encode = b"[\n", partial(json_blocks, columns=dataset.columns, end=",\n")
    for *blocks, last in filter(None, dataset.map(encode)):
        _write_blocks((before, *blocks, memoryview(last)[:-2]), file)
        before = b",\n"
    file.write(b"\n]\n" if before == b",\n" else b"[\n]\n")


def _write_csv(dataset: RecordSet, file: BinaryIO, escape: bool = True) -> None:
    header = pl.DataFrame([[column.name for column in dataset.columns]], orient="row")
    header.select(_inert(pl.all()) if escape else pl.all()).write_csv(file, include_header=False)
    for rows in dataset.map(partial(_csv_rows, columns=dataset.columns, escape=escape)):
        _write_blocks([rows], file)


def _csv_rows(frame: pl.DataFrame, columns: tuple[Column, ...], escape: bool) -> bytes:
    frame = unpacked(frame)
    cells = (_csv_cells(frame, one, escape).alias(str(place)) for place, one in enumerate(columns))
    buffer = io.BytesIO()
    frame.select(cells).write_csv(buffer, include_header=False, datetime_format=INSTANT_FORMAT)
    return buffer.getvalue()


def _csv_cells(frame: pl.DataFrame, column: Column, escape: bool) -> pl.Expr:
    if column.is_list or column.kind in ("decimal", "json"):
        return json_source(frame, column)
    values = values_of(frame, column.name)
    return _inert(values) if escape and column.kind == "text" else values


def _inert(texts: pl.Expr) -> pl.Expr:
    return texts.str.replace(_FORMULA, "'$0")


def _write_xlsx(dataset: RecordSet, file: BinaryIO) -> None:
    from deburr.write.xlsx import write_xlsx

    write_xlsx(dataset, file)


_WRITERS: dict[str, Callable[[RecordSet, BinaryIO], None]] = {
    "json": _write_json,
    "jsonl": _write_jsonl,
    "csv": _write_csv,
    "parquet": write_parquet,
    "xlsx": _write_xlsx,
}
FORMATS = tuple(_WRITERS)  # each is also its file's extension
