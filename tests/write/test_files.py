import csv
import errno
import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from deburr.dataset import Column, RecordSet
from deburr.errors import InputError, OutputError
from deburr.store.frames import FolderFrames
from deburr.write.files import FORMATS, write_records
from deburr.write.json_text import json_lines

VALUES = {
    "text": st.text() | st.text("=+-@' \t\r\n\",1"),
    "boolean": st.booleans(),
    "integer": st.integers(-(2**63), 2**63 - 1),
    "decimal": st.builds(
        lambda digits, scale: Decimal(f"{digits}e-{scale}"),
        st.integers(-(10**20) + 1, 10**20 - 1),
        st.integers(0, 18),
    ),
    "date": st.dates(),
    "datetime": st.datetimes(timezones=st.just(UTC)),
}
FROM_TEXT = {
    "boolean": json.loads,
    "integer": int,
    "decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
}


@st.composite
def tables(draw):
    names = st.text(min_size=1, max_size=5) | st.sampled_from(["*", "^a.*$", "0", "1", "=a", "v"])
    columns = [
        Column(name, draw(st.sampled_from(list(VALUES))), is_list=draw(st.booleans()))
        for name in draw(st.lists(names, min_size=2, max_size=5, unique=True))
    ]
    cells = [
        st.none() | (st.lists(VALUES[c.kind], max_size=3) if c.is_list else VALUES[c.kind])
        for c in columns
    ]
    return columns, draw(st.lists(st.tuples(*cells), max_size=5))


def written(dataset, format):
    file = io.BytesIO()
    write_records(dataset, format, file)
    return file.getvalue()


def exact(source):
    return json.loads(source, parse_float=Decimal)


def typed(value, column):
    if isinstance(value, list):
        return [typed(item, column) for item in value]
    if isinstance(value, str) and column.kind in ("date", "datetime"):
        return FROM_TEXT[column.kind](value)
    return value


def unescaped(cell):
    return re.sub(r"^'(?=['\s]*[=+\-@＝＋－＠])", "", cell)


def from_csv(cell, column):
    if column.kind == "text" and not column.is_list:
        return unescaped(cell) or None
    if not cell:
        return None
    return typed(exact(cell), column) if column.is_list else FROM_TEXT[column.kind](cell)


@given(tables())
def test_json_reads_back_the_same(make_dataset, table):
    columns, rows = table
    dataset = make_dataset(columns, rows)
    array = written(dataset, "json")
    records = exact(array)
    assert [tuple(typed(record[c.name], c) for c in columns) for record in records] == rows
    assert [exact(line) for line in written(dataset, "jsonl").splitlines()] == records
    assert array.count(b"\n") == len(rows) + 2


@given(tables())
def test_csv_reads_back_the_same(make_dataset, table):
    columns, rows = table
    text = written(make_dataset(columns, rows), "csv").decode()
    header, *lines = csv.reader(io.StringIO(text, newline=""))
    assert [unescaped(name) for name in header] == [column.name for column in columns]
    # Python's reader cannot tell `""` from an empty cell.
    expected = [[None if value == "" else value for value in row] for row in rows]
    assert [list(map(from_csv, line, columns)) for line in lines] == expected


@given(tables())
def test_parquet_reads_back_the_same(make_dataset, table):
    columns, rows = table
    read = pq.ParquetFile(io.BytesIO(written(make_dataset(columns, rows), "parquet"))).read()
    assert [tuple(record.values()) for record in read.to_pylist()] == rows
    assert read.column_names == [column.name for column in columns]


def test_a_json_line_as_written(sample):
    assert written(sample, "jsonl").decode().split("\n")[0] == (
        r'{"make":"Škoda \"RS\",\\\n\t😀","price":19.90,"price_currency":"EUR","used":true,'
        '"km":-5,"built":"2026-04-03","seen at":"2026-04-03T09:30:00+00:00","fuel":"Diesel",'
        '"extra":{"n":1790000000000000123,"p":19.90},"sizes":[1.5,null,100],"_warnings":[]}'
    )


def test_amounts_are_padded_to_minor_units_and_never_cut(make_dataset):
    cases = [
        ("19.9", "EUR", "19.90"),
        ("400", "EUR", "400.00"),
        ("1.799", "EUR", "1.799"),
        ("1990", "JPY", "1990"),
        ("0.5", "JPY", "0.5"),
        ("1.5", "KWD", "1.500"),
        ("0", "USD", "0.00"),
        ("-0.1", "USD", "-0.10"),
        ("100", None, "100"),
        ("0", None, "0"),
        ("1e-18", None, "0.000000000000000001"),
    ]
    columns = [Column("c", "text"), Column("p", "decimal", currency_column="c")]
    for batch in (1, len(cases)):
        dataset = make_dataset(columns, [(code, Decimal(n)) for n, code, _ in cases], batch)
        amounts = re.findall(r'"p":(.*)}', written(dataset, "jsonl").decode())
        assert amounts == [text for _, _, text in cases]


def test_embedded_json_stays_on_its_line_and_other_columns_stay_out():
    frame = pl.DataFrame({"private": [1], "raw": ['{\r\n"a": "b\\n"\n}']})
    assert json_lines(frame, [Column("raw", "json")]) == b'{"raw":{  "a": "b\\n" }}\n'


def test_csv_keeps_formulas_as_text_and_negative_numbers_as_numbers(make_dataset):
    columns = [Column("=t", "text"), Column("n", "integer"), Column("d", "decimal")]
    texts = ["=1+1", "+31 6", "-x", "@a", " =1", "'=1", "'t Hoekje", "a=1", "", None]
    dataset = make_dataset(columns, [(text, -5, Decimal("-0.5")) for text in texts])
    cells = ["'=1+1", "'+31 6", "'-x", "'@a", "' =1", "''=1", "'t Hoekje", "a=1", '""', ""]
    lines = written(dataset, "csv").decode().splitlines()
    assert lines == ["'=t,n,d"] + [f"{cell},-5,-0.5" for cell in cells]


def test_parquet_has_real_types(sample):
    schema = pq.read_schema(io.BytesIO(written(sample, "parquet")))
    assert schema.field("price").type == pa.decimal128(38, 18)
    assert schema.field("built").type == pa.date32()
    assert schema.field("seen at").type == pa.timestamp("us", "UTC")


def sheet_rows(dataset):
    file = io.BytesIO(written(dataset, "xlsx"))
    book = CalamineWorkbook.from_filelike(file)
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


def test_xlsx_has_real_types_and_text_where_excel_would_round(sample):
    header, ordinary, _, extreme = sheet_rows(sample)
    assert header == [column.name for column in sample.columns]
    assert ordinary[1:7] == [19.9, "EUR", True, -5, date(2026, 4, 3), datetime(2026, 4, 3, 9, 30)]
    assert ordinary[9:] == ["[1.5,null,100]", "[]"]
    assert extreme[1] == "-12345678901234567890.123456789012345678"
    assert extreme[4:7] == [str(2**63 - 1), "0001-01-01", "9999-12-31T23:59:59.999999+00:00"]


def test_xlsx_text_stays_text(make_dataset):
    texts = ["=1+1", "{=A1}", "-5", "007", "https://a.example", " a\r\n", "<r>b</r>", "\0_x0041_"]
    dataset = make_dataset([Column("t", "text")], [(text,) for text in texts])
    assert [row[0] for row in sheet_rows(dataset)[1:]] == texts
    sheet = openpyxl.load_workbook(io.BytesIO(written(dataset, "xlsx"))).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_xlsx_keeps_every_character_and_each_cell_in_its_place(make_dataset):
    texts = [
        "a&amp;<b>]]>",
        "_x0041_x0042_",
        "_x0041\x01",
        "a_x1200.jpg",
        "\x1f\uffff",
        None,
        "é\t",
    ]
    rows = [(text, None, None if at % 2 else at) for at, text in enumerate(texts)]
    columns = [Column("t", "text"), Column("none", "date"), Column("n", "integer")]
    dataset = make_dataset(columns, [*rows, ("", None, 10**15)], 3)
    expected = [["" if cell is None else cell for cell in row] for row in rows]
    assert sheet_rows(dataset)[1:] == [*expected, ["", "", str(10**15)]]


def test_xlsx_shows_numbers_and_times_in_their_formats(make_dataset):
    columns = [Column("n", "integer"), Column("day", "date"), Column("at", "datetime")]
    at = datetime(2026, 4, 3, 9, 30, 1, 5000)
    early = datetime(1899, 1, 1, tzinfo=UTC)
    rows = [(7, date(1900, 3, 1), at.replace(tzinfo=UTC)), (None, date(1900, 2, 28), early)]
    file = io.BytesIO(written(make_dataset(columns, rows), "xlsx"))
    _, first, second = openpyxl.load_workbook(file, read_only=True).active.rows
    assert [(cell.value, cell.number_format) for cell in first] == [
        (7, "0"),
        (datetime(1900, 3, 1), "yyyy-mm-dd"),
        (at, 'yyyy-mm-dd hh:mm:ss "UTC"'),
    ]
    assert [cell.value for cell in second] == [None, "1900-02-28", "1899-01-01T00:00:00+00:00"]


@given(st.lists(VALUES["decimal"] | st.decimals(-999, 999, places=2), min_size=1))
def test_xlsx_numbers_are_exact_at_the_15_digits_that_excel_keeps(make_dataset, numbers):
    rows = sheet_rows(make_dataset([Column("n", "decimal")], [(n,) for n in numbers], 100))[1:]
    assert [Decimal(n if isinstance(n, str) else f"{n:.15g}") for (n,) in rows] == numbers


def test_xlsx_refuses_what_it_cannot_hold(make_dataset, sample):
    with pytest.raises(OutputError, match="1,048,575 records, not 1,048,576"):
        written(replace(sample, height=1_048_576), "xlsx")
    long = make_dataset([Column("body", "text")], [("a" * 32_767,), ("😀" * 16_384,)])
    with pytest.raises(OutputError, match="body of record 2 is longer"):
        written(long, "xlsx")


@pytest.mark.parametrize("format", ["json", "jsonl", "csv", "parquet"])
def test_a_real_file_gets_the_same_bytes(sample, format, tmp_path):
    with (tmp_path / "out").open("wb") as file:
        write_records(sample, format, file)
    assert (tmp_path / "out").read_bytes() == written(sample, format)


class FullDisk(io.BytesIO):
    def write(self, data):
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_an_output_error(sample, format):
    with pytest.raises(OutputError, match="No space left"):
        write_records(sample, format, FullDisk())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("format", FORMATS)
def test_so_it_is_where_polars_writes_to_the_descriptor(sample, format):
    with Path("/dev/full").open("wb", buffering=0) as file, pytest.raises(OutputError):
        write_records(sample, format, file)


@pytest.mark.parametrize("format", FORMATS)
def test_an_error_from_the_batches_keeps_its_type(sample, format):
    def failing():
        raise InputError("gone")

    with pytest.raises(InputError, match=r"^gone$"):
        written(replace(sample, parts=[*sample.parts, failing]), format)


def test_standard_output_whose_reader_leaves_is_a_broken_pipe():
    script = """
import os, sys, polars as pl
from deburr.dataset import Column, RecordSet
from deburr.write.files import write_records
frames = [pl.DataFrame({"n": range(100_000)})] * 3
dataset = RecordSet((Column("n", "integer"),), 300_000, [frame.clone for frame in frames])
try:
    write_records(dataset, "jsonl", sys.stdout.buffer)
except BrokenPipeError:
    os._exit(7)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b'{"n":0}\n'
        process.stdout.close()
        assert process.wait() == 7


def test_text_that_repeats_is_written_alike_from_the_store(tmp_path):
    texts = ['say "hi"', "=1", None, "é\n"]
    frame = pl.DataFrame({"a": texts * 800, "b": [*texts[::-1] * 799, *"wxyz"], "c": "same"})
    frame = frame.with_columns(d=pl.col("a") == "=1")
    columns = (*(Column(name, "text") for name in "abc"), Column("d", "boolean"))
    FolderFrames(tmp_path).put("rows", frame)
    packed = FolderFrames(tmp_path).packed("rows")
    assert packed["a"].dtype == pl.Enum
    assert list(map(json.loads, json_lines(packed, columns).splitlines())) == frame.to_dicts()
    for format in ("csv", "parquet"):
        plain, stored = (RecordSet(columns, frame.height, [one.clone]) for one in (frame, packed))
        assert written(plain, format) == written(stored, format)
