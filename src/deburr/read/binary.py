"""Parquet and XLSX, which can only be read from a whole file."""

import io
import tempfile
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from deburr.errors import InputError
from deburr.read.batch import Chunk
from deburr.read.limits import MAX_WHOLE_BYTES, MB
from deburr.read.objects import batch_of_frame, batch_of_records
from deburr.read.options import ReadOptions
from deburr.read.table import INDEX_KEY, SAMPLE_ROWS, column_names, header_at

_ROWS = 25_000
_MAX_CELLS = 50_000_000


def parquet_chunks(blocks: Iterator[bytes], name: str) -> Iterator[Chunk]:
    """Read a Parquet file in chunks, through a temporary copy."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "input.parquet")
        with copy.open("wb") as file:  # closed before Polars opens it, as Windows demands
            file.writelines(blocks)
        try:
            table = pl.scan_parquet(copy, glob=False)
            if INDEX_KEY not in table.collect_schema():
                table = table.rename({"__index_level_0__": INDEX_KEY}, strict=False)
            for frame in table.collect_batches(chunk_size=_ROWS):
                yield Chunk(partial(batch_of_frame, frame), int(frame.estimated_size()))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(f"{name}: not a whole Parquet file: {error}") from None


def xlsx_chunks(content: bytes, name: str, options: ReadOptions) -> Iterator[Chunk]:
    """Read one sheet of a workbook in chunks, or all its sheets where their columns agree."""
    tables = {
        title: rows[header_at(_texts(rows[:SAMPLE_ROWS])) :]
        for title, rows in _sheets(content, name, options.records).items()
    }
    # A sheet of notes beside the table is no table.
    tables = {t: rows for t, rows in tables.items() if len(rows) > 1 and len(rows[0]) > 1} or tables
    headers = {
        title: column_names(_texts(rows[:SAMPLE_ROWS]), name) for title, rows in tables.items()
    }
    if len({frozenset(names) for names in headers.values()}) > 1:
        raise InputError(f"{name}: its sheets differ; set records to one of {', '.join(tables)}")
    for title, (header, *rows) in tables.items():
        records = [
            {key: _value(cell) for key, cell in zip(headers[title], row, strict=True)}
            for row in rows
            if row != header and any(str(cell).strip() for cell in row)
        ]
        for at in range(0, len(records), _ROWS):
            part = records[at : at + _ROWS]
            yield Chunk(partial(batch_of_records, part), 20 * len(part) * len(header))


def _sheets(content: bytes, name: str, wanted: str | None) -> dict[str, list[list[Any]]]:
    """The rows of each sheet that is wanted and not empty, by title."""
    import python_calamine as calamine

    try:
        if content.startswith(b"PK"):
            size = sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(content)).infolist())
            if size > MAX_WHOLE_BYTES:
                raise InputError(f"{name}: unpacks to over {MAX_WHOLE_BYTES // MB:,} MB")
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [title for title in book.sheet_names if (wanted or title).lower() == title.lower()]
        if not titles:
            raise InputError(f"{name}: no sheet {wanted!r}; it has {', '.join(book.sheet_names)}")
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        if any(sheet.height * sheet.width > _MAX_CELLS for sheet in sheets.values()):
            raise InputError(f"{name}: a sheet spans more than {_MAX_CELLS:,} cells")
        return {title: rows for title, sheet in sheets.items() if (rows := sheet.to_python())}
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name}: not a whole workbook ({error}); unpack a zip file first"
        ) from None


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    return [["" if (v := _value(cell)) is None else str(v) for cell in row] for row in rows]


def _value(cell: Any) -> Any:
    """A cell's value as the spreadsheet shows it."""
    if isinstance(cell, float):  # a spreadsheet shows 15 digits; the rest is binary noise
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else float(f"{cell:.15g}")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    return None if cell == "" else cell
