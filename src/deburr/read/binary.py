"""Parquet and XLSX, which can only be read from a whole file."""

import io
import math
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars as pl

from deburr.errors import InputError
from deburr.read.batch import Chunk, RawBatch
from deburr.read.limits import CHUNK_BYTES, MAX_WHOLE_BYTES, MB, chunk_rows, chunk_size
from deburr.read.objects import batch_of_columns, batch_of_frame
from deburr.read.options import ReadOptions, UnclearRecords
from deburr.read.table import (
    INDEX_KEY,
    SAMPLE_ROWS,
    column_names,
    column_shapes,
    find_header,
    header_at,
    is_header,
    respelled,
)
from deburr.read.xlsx_formats import LONG, SHOWN_DIGITS, cell_formats, show_numbers

_SIZED_ROWS = 1000  # the first ones, which show how long a record is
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
            first = table.head(_SIZED_ROWS).collect()
            fitting = int(CHUNK_BYTES * first.height / (first.estimated_size() + 1)) + 1
            rows = min(fitting, chunk_rows(first.width))
            # By slices, since `collect_batches` unpacks several whole row groups ahead.
            for start in range(0, table.select(pl.len()).collect().item(), rows):
                frame = table.slice(start, rows).collect()
                size = chunk_size(int(frame.estimated_size()), *frame.shape)
                yield Chunk(partial(batch_of_frame, frame), size)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise InputError(f"{name}: not a whole Parquet file: {error}") from None


def xlsx_chunks(content: bytes, name: str, options: ReadOptions) -> Iterator[Chunk]:
    """Read one sheet of a workbook in chunks, or all its sheets where their columns agree."""
    sheets = _sheets(content, name, options.records)
    samples = {title: _texts(rows[:SAMPLE_ROWS]) for title, rows in sheets.items()}
    # A sheet of notes beside the table is no table.
    tables = {
        title: rows
        for title, rows in samples.items()
        if len(rows[0]) > 1 and (options.columns or len(rows) > header_at(rows) + 1)
    } or samples
    headers = {title: find_header(rows, options.columns, name) for title, rows in tables.items()}
    if len({frozenset(column_names(header)) for header, _ in headers.values()}) > 1:
        message = f"{name}: its sheets differ; set records to one of {', '.join(tables)}"
        raise UnclearRecords(message, tables)
    for title, (header, start) in headers.items():
        has_values = bool(column_shapes(samples[title][start:]))
        for names, rows in _tables(sheets.pop(title)[start:], header, has_values):
            for at in range(0, len(rows), most := chunk_rows(len(names))):
                part = rows[at : at + most]
                yield Chunk(partial(_batch, names, part), chunk_size(0, len(part), len(names)))


def _tables(
    rows: list[list[Any]], header: list[str], has_values: bool
) -> Iterator[tuple[list[str], list[list[Any]]]]:
    """The columns' names, and the filled rows below them. A later header starts another table."""
    header = header + [""] * (len(rows[0]) - len(header) if rows else 0)
    known, filled = {*header} - {""}, list[list[Any]]()
    for row in rows:
        if not known.isdisjoint(row):
            cells = _texts([row])[0]
            if is_header(_trimmed(cells), _trimmed(header), has_values=has_values):
                if (later := respelled(cells, header)) != header:
                    yield column_names(header), filled
                    header, known, filled = later, {*later} - {""}, []
                continue
        if any(map(str.strip, map(str, row))):
            filled.append(row)
    yield column_names(header), filled


def _batch(names: list[str], rows: list[list[Any]]) -> RawBatch:
    columns = (
        [cell or None if type(cell) is str else _value(cell) for cell in map(itemgetter(at), rows)]
        for at in range(len(rows[0]))
    )
    return batch_of_columns(dict(zip(names, columns, strict=True)))


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]


def _sheets(content: bytes, name: str, wanted: str | None) -> dict[str, list[list[Any]]]:
    """The rows of the wanted sheet, or of each visible one, by title. Empty sheets are left out."""
    import python_calamine as calamine

    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive and sum(item.file_size for item in archive.infolist()) > MAX_WHOLE_BYTES:
            raise InputError(f"{name}: unpacks to over {MAX_WHOLE_BYTES // MB:,} MB")
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        visible = calamine.SheetVisibleEnum.Visible
        titles = [
            sheet.name
            for sheet in book.sheets_metadata
            if (sheet.name.lower() == wanted.lower() if wanted else sheet.visible == visible)
        ]
        if not titles:
            what = f"sheet {wanted!r}" if wanted else "visible sheet"
            raise InputError(f"{name}: no {what}; it has {', '.join(book.sheet_names)}")
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=True) for title in titles}
        if any(sheet.height * sheet.width > _MAX_CELLS for sheet in sheets.values()):
            raise InputError(f"{name}: a sheet spans more than {_MAX_CELLS:,} cells")
        xlsx = archive if archive and "xl/workbook.xml" in archive.namelist() else None
        return {title: rows for title, sheet in sheets.items() if (rows := _shown(sheet, xlsx))}
    # lxml raises a SyntaxError, and zipfile a KeyError for a missing part.
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        SyntaxError,
        KeyError,
        ValueError,
    ) as error:
        raise InputError(
            f"{name}: not a whole workbook ({error}); unpack a zip file first"
        ) from None


def _shown(sheet: Any, xlsx: zipfile.ZipFile | None) -> list[list[Any]]:
    """A sheet's rows as a person sees them."""
    import python_calamine as calamine

    rows: list[list[Any]] = sheet.to_python()
    if not rows:
        return rows
    if xlsx:
        formats = cell_formats(xlsx)
        numbers = (cell for row in rows for cell in row if type(cell) is float)
        if formats or any(abs(number) >= LONG for number in numbers):
            show_numbers(xlsx, sheet.name, rows, sheet.start, formats)
    top, left = sheet.start
    with suppress(calamine.MergedCellsNotSupported):
        body = header_at(_texts(rows[:SAMPLE_ROWS]))
        for (first, column), (last, _) in sheet.merged_cell_ranges:
            # Only downwards: a cell merged across columns is one value, such as a title.
            if body <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
                for row in rows[first - top + 1 : last - top + 1]:
                    if any(cell != "" for cell in row):  # else the record is just tall
                        row[column - left] = rows[first - top][column - left]
    return rows


def _texts(rows: list[list[Any]]) -> list[list[str]]:
    return [["" if (v := _value(cell)) is None else str(v) for cell in row] for row in rows]


def _value(cell: Any) -> Any:
    """A cell's value as the spreadsheet shows it."""
    if isinstance(cell, float):  # a spreadsheet shows 15 digits; the rest is binary noise
        return int(cell) if cell.is_integer() and abs(cell) < LONG else _rounded(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date()
    return None if cell == "" else cell


def _rounded(number: float) -> Any:
    """A long number keeps its exponent, which shows that its last digits are lost."""
    if math.isfinite(number) and abs(number) >= LONG:
        return Decimal(f"{number:.{SHOWN_DIGITS - 1}e}")
    return float(f"{number:.{SHOWN_DIGITS}g}")
