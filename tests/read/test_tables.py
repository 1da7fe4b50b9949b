import csv
import gzip
import io
import json
import random

import pytest
import xlsxwriter

from deburr import InputError, Pipeline
from deburr.read.files import read_chunks
from deburr.read.options import ReadOptions
from deburr.read.table import MissingHeader


def read(content, **how):
    """The records without their nulls, and None for each broken part."""
    content = content.encode() if isinstance(content, str) else content
    found = []
    for chunk in read_chunks(io.BytesIO(content), "a.csv", ReadOptions(**how)):
        batch = chunk.decode()
        records = map(json.loads, batch.raw(range(batch.height)))
        found += [{k: v for k, v in r.items() if v is not None} for r in records]
        found += [None] * len(batch.broken)
    return found


def workbook(rows, code="General", change=lambda book, sheet: None):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": code})
        for at, row in enumerate(rows):
            sheet.write_row(at + 1, 1, row, style)
        change(book, sheet)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(150))
def test_any_dialect_gives_the_same_records_at_any_chunk_size(seed):
    pick = random.Random(seed)
    escapes, has_header = pick.random() < 0.5, pick.random() < 0.5
    writer = csv.writer(
        text := io.StringIO(),
        delimiter=pick.choice(",;\t|"),
        lineterminator=pick.choice(["\n", "\r\n"]),
        quoting=pick.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        doublequote=not escapes,
        escapechar="\\" if escapes else None,
    )
    names, records = ["id", "name", "note", "price"], []
    for run in range(pick.randint(1, 3)):
        order = pick.sample(names, pick.randint(3, 4)) if run else names
        order = order if {"id", "price"} <= {*order} else names[::-1]
        writer.writerows([order] if run or has_header else [])
        for at in range(pick.randint(3, 8)):
            name, note = ("x" + "".join(pick.choices('ab1 é,;|"\\\n', k=6)) for _ in "ab")
            row = {"id": str(at + 7), "name": name, "note": note, "price": f"{at}.50"}
            row |= {} if records else {"name": 'x,;|\t"y" z', "note": "x"}
            records.append({key: row[key] for key in order})
            writer.writerow(records[-1].values())
    for size in (pick.randint(10, 90), 1 << 20):
        columns = () if has_header else tuple(names)
        assert read(text.getvalue(), chunk_bytes=size, columns=columns) == records


@pytest.mark.parametrize(
    ("content", "width"),
    [
        ("Lamp,Acme,red,new,12.50\nDesk,Acme,blue,used,80\n", 5),
        ("Lamp,12 EUR\nDesk,80 EUR\n", 2),
        ("Lamp;12,50\nDesk;80,00\n", 2),
        ("Golf,2019\nPolo,2021\n", 2),
        (workbook([["Lamp", 3], ["Desk", 4]]), 2),
    ],
    ids=range(5),
)
def test_a_record_is_never_the_header(content, width):
    with pytest.raises(MissingHeader, match="set columns") as error:
        read(content)
    assert error.value.width == width
    assert len(read(content, columns=tuple("abcde"[:width]))) == 2
    with pytest.raises(InputError, match="columns names 6"):
        read(content, columns=tuple("abcdef"))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("land,2023,2024\nNL,1990,2010\n", [{"land": "NL", "2023": "1990", "2024": "2010"}]),
        ("a,b\rx,1\ra,b\ny,2\nz,3\n", [{"a": a, "b": b} for a, b in ("x1", "y2", "z3")]),
        ("a\r,b\nx\r,1\n", [{"a": "x ", "b": "1"}]),
        (",name\na,Lamp\n", [{"column 1": "a", "name": "Lamp"}]),
        ("a,a,a (2)\n1,2,3\n", [{"a": "1", "a (3)": "2", "a (2)": "3"}]),
        ("a\tb\n\\N\tx\\ty\\\\\n", [{"b": "x\ty\\"}]),
        ('a,b\n"C:\\new\\",1\n', [{"a": "C:\\new\\", "b": "1"}]),
        ('a,b\n"27\\", x",1\n', [{"a": '27", x', "b": "1"}]),
        ("a,b\n1,2\nB,A,c\n3,4,5\n", [{"a": "1", "b": "2"}, {"b": "3", "a": "4", "c": "5"}]),
        ('a,b,c\nx,"Elm, 2\nRye, 105",5\n', [{"a": "x", "b": "Elm, 2\nRye, 105", "c": "5"}]),
        (gzip.compress(b"a,b\nx,1\ny,1019.95\n", 0)[:-14], [{"a": "x", "b": "1"}, None, None]),
    ],
)
def test_csv(content, expected):
    assert read(content) == expected


def test_what_comes_after_the_sample_is_read_too():
    content = "a,b\n" + f"{'x' * 200},1\n" * 3000 + '"27\\"",2\nb,a\n3,y\n'
    assert read(content)[-2:] == [{"a": '27"', "b": "2"}, {"a": "y", "b": "3"}]


def test_an_ambiguous_backslash_needs_the_setting():
    content = 'a,b\n27\\",1\n'
    with pytest.raises(InputError, match="set escapes"):
        read(content)
    assert [read(content, escapes=on)[0]["a"] for on in (True, False)] == ['27"', '27\\"']


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("[$$-409]#,##0.00", 100, "$100"),
        ('#,##0.00\\ "€";[Red]-#,##0.00', -1.234, "-1.2340 €"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', 5.5, "$5.5"),
        ("0%", 0.0725, "7.25%"),
        ('0"%"', 25, "25%"),
        ("00000", 501, "00501"),
        ("000\\-000", 1234, "001-234"),
        ("#,##0.00", 1.234, 1.234),
        ("General", 1234567890123457, 1234567890123457),
    ],
)
def test_a_number_is_read_as_shown(code, value, shown):
    assert read(workbook([["a", "b"], ["x", value]], code)) == [{"a": "x", "b": shown}]


@pytest.mark.parametrize("locale", ["en_US", "de_DE"])
@pytest.mark.parametrize(
    ("kind", "code", "value", "expected"),
    [
        ("money", "[$£-809]0.00", 1.234, 1.234),
        ("money", "[$£-809]0.00", -1234.5, -1234.5),
    ],
)
def test_shown_numbers_are_parsed_right(tmp_path, locale, kind, code, value, expected):
    (file := tmp_path / "a.xlsx").write_bytes(workbook([["a", "b"], ["x", value]], code))
    config = {"fields": {"b": kind}, "locale": locale, "store": str(tmp_path / "store")}
    result = Pipeline(config | {"health": False}).run(str(file))
    assert [float(row["b"]) for row in result.to_dicts()] == [expected]


@pytest.mark.parametrize("number", [1234567890123450, 1790000000000000123])
def test_a_number_that_lost_digits_keeps_its_exponent(number):
    content = workbook([["a", "b"], ["x", number]])
    batch = next(read_chunks(io.BytesIO(content), "a.xlsx")).decode()
    assert batch.columns["b"].text[0] in ("1.23456789012345E+15", "1.79000000000000E+18")


def test_hidden_sheets_and_merged_cells():
    def change(book, sheet):
        sheet.merge_range("C3:C4", "Acme")
        old = book.add_worksheet("old")
        old.write_column(0, 0, ["a", "z"])
        old.hide()

    content = workbook([["a", "b"], ["x"], ["y"]], change=change)
    assert read(content) == [{"a": "x", "b": "Acme"}, {"a": "y", "b": "Acme"}]
    assert read(content, records="old") == [{"a": "z"}]


@pytest.mark.parametrize("last", ["", "\r", "\n", "\r\n"])
@pytest.mark.parametrize("cell", ["x", "x\ny"])
def test_rows_that_end_in_cr_may_have_a_lf_elsewhere(cell, last):
    found = read(f'name,price\r"{cell}",1\rz,2{last}')
    assert found == [{"name": cell, "price": "1"}, {"name": "z", "price": "2"}]
