"""A dataset as one worksheet. What Excel would round or shift is written as text instead."""

from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from deburr.dataset import Column, RecordSet
from deburr.errors import OutputError
from deburr.write.json_text import json_source

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
_DIGITS = 15
_FIRST_DAY = date(1900, 3, 1)  # spreadsheets disagree about earlier days
_ELSEWHERE = "Write Parquet, CSV or JSON instead."


def write_xlsx(dataset: RecordSet, file: BinaryIO) -> None:
    for count, limit, what in (
        (dataset.height, MAX_ROWS, "records"),
        (len(dataset.columns), MAX_COLUMNS, "columns"),
    ):
        if count > limit:
            raise OutputError(f"XLSX holds {limit:,} {what}, not {count:,}. {_ELSEWHERE}")
    with TemporaryDirectory(prefix="deburr-") as scratch:
        sink = _Sink(file)
        workbook = Workbook(sink, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = _Sheet(workbook, dataset)
        for frame in dataset.batches():
            sheet.append(frame)
        try:
            workbook.close()
        except FileCreateError as error:
            raise OSError(str(error)) from error
    if sink.failure:
        raise sink.failure


class _Sink:
    """Holds back a write's failure, or the abandoned ZipFile prints a traceback when collected."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.failure: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            if not self.failure:
                self._file.write(data)
        except OSError as error:
            self.failure = error
        return len(data)

    def flush(self) -> None:
        """The file's owner flushes it."""


class _Sheet:
    def __init__(self, workbook: Workbook, dataset: RecordSet) -> None:
        self._columns = dataset.columns
        self._sheet = workbook.add_worksheet("clean")
        self._day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self._instant = workbook.add_format({"num_format": 'yyyy-mm-dd hh:mm:ss "UTC"'})
        self._whole = workbook.add_format({"num_format": "0"})  # or a long one shows as 1.2E+12
        self._row = 0
        bold = workbook.add_format({"bold": True})
        for place, column in enumerate(self._columns):
            width = 24 if column.kind == "datetime" else min(max(len(column.name) + 4, 17), 40)
            self._sheet.set_column(place, place, width)
            self._sheet.write_string(0, place, column.name, bold)
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, dataset.height, len(self._columns) - 1)

    def append(self, frame: pl.DataFrame) -> None:
        writers = [self._writer(column) for column in self._columns]
        cells = pl.DataFrame([_cells(frame, column) for column in self._columns])
        for values in cells.iter_rows():
            self._row += 1
            for place, value in enumerate(values):
                if value is not None:
                    writers[place](place, value)

    def _writer(self, column: Column) -> Callable[[int, Any], None]:
        if column.is_list:
            return self._text
        writers: dict[str, Callable[[int, Any], None]] = {
            "boolean": self._boolean,
            "integer": self._integer,
            "decimal": self._decimal,
            "date": self._date,
            "datetime": self._datetime,
        }
        return writers.get(column.kind, self._text)

    def _text(self, place: int, text: str) -> None:
        if self._sheet.write_string(self._row, place, text):
            raise OutputError(
                f"{self._columns[place].name} of record {self._row:,} is longer than the "
                f"{MAX_CHARACTERS:,} characters that an XLSX cell holds. {_ELSEWHERE}"
            )

    def _boolean(self, place: int, value: bool) -> None:
        self._sheet.write_boolean(self._row, place, value)

    def _integer(self, place: int, number: int) -> None:
        if abs(number) < 10**_DIGITS:
            self._sheet.write_number(self._row, place, number, self._whole)
        else:
            self._text(place, str(number))

    def _decimal(self, place: int, digits: str) -> None:
        significant = digits.rstrip("0") if "." in digits else digits
        if len(significant.replace(".", "").lstrip("-0")) <= _DIGITS:
            self._sheet.write_number(self._row, place, Decimal(digits))
        else:
            self._text(place, digits)

    def _date(self, place: int, day: date) -> None:
        if day >= _FIRST_DAY:
            self._sheet.write_datetime(self._row, place, day, self._day)
        else:
            self._text(place, day.isoformat())

    def _datetime(self, place: int, utc: datetime) -> None:
        # A cell counts days in a float, which readers round to the millisecond.
        if utc.date() >= _FIRST_DAY and utc.microsecond % 1000 == 0:
            self._sheet.write_datetime(self._row, place, utc, self._instant)
        else:
            self._text(place, f"{utc.isoformat()}+00:00")


def _cells(frame: pl.DataFrame, column: Column) -> pl.Series:
    if column.is_list or column.kind == "decimal":
        return frame.select(json_source(frame, column).alias(column.name)).to_series()
    values = frame.get_column(column.name)
    return values.dt.replace_time_zone(None) if column.kind == "datetime" else values
