"""A dataset as one worksheet.

XlsxWriter makes the workbook with its header. It takes a call for each cell, so the records' rows
are built by column instead, and streamed into that workbook's sheet.
"""

import io
import re
import shutil
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range

from deburr.dataset import RecordSet
from deburr.errors import OutputError
from deburr.write.xlsx_rows import ELSEWHERE, rows_xml

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
_SHEET = "xl/worksheets/sheet1.xml"
_NUMBER_FORMATS = {
    "date": "yyyy-mm-dd",
    "datetime": 'yyyy-mm-dd hh:mm:ss "UTC"',
    "integer": "0",  # or a long one shows as 1.2E+12
}
_CELLS_AT_ONCE = 200_000
_ZIP64_BYTES = 2 * 10**9


def write_xlsx(dataset: RecordSet, file: BinaryIO) -> None:
    for count, limit, what in (
        (dataset.height, MAX_ROWS, "records"),
        (len(dataset.columns), MAX_COLUMNS, "columns"),
    ):
        if count > limit:
            raise OutputError(f"XLSX holds {limit:,} {what}, not {count:,}. {ELSEWHERE}")
    template, styles = _empty_workbook(dataset)
    # Older spreadsheets cannot open ZIP64, so the sheet's size has to be known before it is packed.
    with TemporaryFile() as sheet, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        sheet.writelines(_sheet(template.read(_SHEET), dataset, styles))
        is_large = sheet.tell() > _ZIP64_BYTES
        sheet.seek(0)
        for name in template.namelist():
            with archive.open(name, "w", force_zip64=is_large and name == _SHEET) as part:
                shutil.copyfileobj(sheet if name == _SHEET else template.open(name), part)


def _empty_workbook(dataset: RecordSet) -> tuple[ZipFile, dict[str, int]]:
    """The workbook without its records, and the number of the cell style for each kind."""
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet("clean"), workbook.add_format({"bold": True})
        formats = {k: workbook.add_format({"num_format": f}) for k, f in _NUMBER_FORMATS.items()}
        for place, column in enumerate(dataset.columns):
            width = 24 if column.kind == "datetime" else min(max(len(column.name) + 4, 17), 40)
            sheet.set_column(place, place, width, formats.get(column.kind))
            sheet.write_string(0, place, column.name, bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, dataset.height, len(dataset.columns) - 1)
    return ZipFile(content), {kind: own.xf_index for kind, own in formats.items()}


def _sheet(empty: bytes, dataset: RecordSet, styles: dict[str, int]) -> Iterator[bytes]:
    """The sheet's XML, with the records below the header."""
    area = xl_range(0, 0, dataset.height, len(dataset.columns) - 1)
    empty = re.sub(rb'(?<=<dimension ref=")[^"]*', area.encode(), empty)
    header, *end = empty.partition(b"</sheetData>")
    yield header
    done = 0
    for frame in dataset.batches():
        for part in frame.iter_slices(_CELLS_AT_ONCE // len(dataset.columns)):
            yield rows_xml(part, dataset.columns, styles, done)
            done += part.height
    yield from end
