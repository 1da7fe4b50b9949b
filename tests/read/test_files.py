import gzip
import io
import json
from datetime import date
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from deburr import InputError
from deburr.read import json_flat
from deburr.read.files import read_chunks
from deburr.read.options import ReadOptions


def read(content, name="site.json", **how):
    """The records as dicts of text, and the broken parts."""
    content = content.encode() if isinstance(content, str) else content
    records, broken = [], []
    for chunk in read_chunks(io.BytesIO(content), name, ReadOptions(**how)):
        batch = chunk.decode()
        broken += batch.broken
        assert sorted([*batch.positions, *(b.position for b in batch.broken)]) == [
            *range(batch.count)
        ]
        assert all(json.loads(raw) is not None for raw in batch.raw(range(batch.height)))
        records += (
            {key: text[at] for key, (text, _) in batch.columns.items() if text[at] is not None}
            for at in range(batch.height)
        )
    return records, broken


A, B = {"sku": "a"}, {"sku": "b"}


@pytest.mark.parametrize(
    ("content", "rejects"),
    [
        ('[{"sku":"a"}][{"sku":"b"}]', 0),
        ('[{"sku":"a"},{"sku":"b"},{"sku":"c', 1),
        ('[{"sku":"a"},{"sku":"c[{"sku":"b"}]', 1),
        ('{"sku":"a"}\nTraceback (most recent call last)\n{"sku":"b"}\n', 1),
        ('[INFO] started\n{"sku":"a"}\n{"sku":"b"}\n', 1),
        ('[,{"sku":"a"},\n,\n\n{"sku":"b"},]', 0),
        ('[{"sku":"a"},"text",7,[1,2],null,{"sku":"b"}]', 4),
        ('["text",{"sku":"a"},{"sku":"b"}]', 1),
        ('{"sku":"a","x":NaN}\r\n\r\n{"sku":"b",}', 0),
        ('{\n "sku": "a"\n}\n{\n "sku": "b"\n}', 0),
        ('{"meta":{"n":2},"data":{"offers":[{"sku":"a"},{"sku":"b"}]},"next":null}', 0),
        ('{"offers":[{"sku":"a"},{"sku":"b"},{"sk', 1),
        ('[{"sku":"a"},{"sku":"x" "seller":{"name":"y"}},{"sku":"b"}]', 1),
        ('{"sku":"a"}\n{"x":' + "[" * 5000 + "]" * 5000 + '}\n{"sku":"b"}', 1),
        ('{"sku":"a"}\n{"x":' + "[" * 150 + "]" * 150 + '}\n{"sku":"b"}', 1),
    ],
    ids=lambda value: str(value)[:40],
)
def test_json_around_faults(content, rejects):
    records, broken = read(content)
    assert (records, len(broken)) == ([A, B], rejects)
    for part in broken:
        assert content.encode()[part.offset :].startswith(part.content)


@pytest.mark.parametrize(
    "content",
    [
        '{"sku":{"0":"a","1":"b"}}',
        '{"0":{"sku":"a"},"1":{"sku":"b"}}',
        '{"columns":["sku"],"index":[0,1],"data":[["a"],["b"]]}',
    ],
)
def test_tables_as_pandas_writes_them(content):
    assert read(content) == ([A | {"_index": "0"}, B | {"_index": "1"}], [])


@pytest.mark.parametrize("filler", [0, 100])
def test_values_stay_as_written(filler):
    rows = [
        '{"id":1790000000000000123,"p":19.90,"g":"0012345678905","s":42}',
        *['{"s":"M"}'] * filler,
    ]
    rows += ['{"s":"X\\u004c\\ud800"}', '{"s":["a"],"late":true}']
    records, _ = read("\n".join(rows), "site.jsonl")
    assert records[0] == {
        "id": "1790000000000000123",
        "p": "19.90",
        "g": "0012345678905",
        "s": "42",
    }
    assert records[-2:] == [{"s": "XL\ufffd"}, {"s": '["a"]', "late": "true"}]


def test_wrappers_need_records_only_where_there_is_a_choice():
    page = '{"ads":[{"x":1}],"offers":[{"sku":"%s"}]}'
    with pytest.raises(InputError, match="set records to one of ads, offers"):
        read(page % "a")
    assert read(page % "a" + "\n" + page % "b", records="offers")[0] == [A, B]


ROWS = [{"sku": "a", "price": "1,50"}, {"sku": "b", "price": "2"}]


@pytest.mark.parametrize(
    "content",
    [
        'sku,price\na,"1,50"\nb,2',
        "\ufeffsku;price\r\na;1,50\r\n\r\n;\r\nb;2\r\n",
        "sep=|\nsku|price\na|1,50\nb|2\n",
        "sku\tprice\ra\t1,50\rb\t2\r",
        'Offers of 3 April\n\nsku,price\na,"1,50"\nsku,price\nb,2\n',
        'Offers,\n,\nsku,price\na, "1,50"\nb,2\n',
        "sku;price\na;1,50;\nb;2;\n",
        "sku;price\na;1,50\nb;2\n".encode("utf-16"),
        gzip.compress(b"sku;price\na;1,50\nb;2\n"),
        zstandard.compress(b"sku;price\na;1,50\n") + zstandard.compress(b"b;2\n"),
    ],
)
def test_csv_as_people_save_it(content):
    assert read(content, "site.csv") == (ROWS, [])


@pytest.mark.parametrize("row", ["x,1,50", 'x,"never closed', '"x'])
def test_a_faulty_csv_row_swallows_no_others(row):
    records, broken = read(f'sku,price\n{row}\na,"1,50"\nb,2\n', "site.csv")
    assert (records, [part.content.decode() for part in broken]) == (ROWS, [row])


def test_csv_cells_keep_quotes_and_line_breaks():
    records, _ = read('name,size\n"two\nlines ""here""",5" disk\nshort\n', "site.csv")
    assert records == [{"name": 'two\nlines "here"', "size": '5" disk'}, {"name": "short"}]


def test_one_column_keeps_its_commas():
    assert read("price\n1,50\n2,75\n", "site.csv")[0] == [{"price": "1,50"}, {"price": "2,75"}]


@pytest.mark.parametrize(
    ("name", "page", "locale"), [("£ Citroën", "cp1252", None), ("Łódź", "cp1250", "pl")]
)
def test_the_code_page_follows_the_locale(name, page, locale):
    content = ("n,m\n" + "plain,x\n" * 300 + f"{name},x\n").encode(page)
    assert read(content, "site.csv", locale=locale, chunk_bytes=1024)[0][-1]["n"] == name


def test_xlsx_and_parquet():
    book = openpyxl.Workbook()
    for row in (["Offers"], [], ["sku", "price", "day"], ["007", 0.1 + 0.2, date(2026, 4, 3)]):
        book.active.append(row)
    book.save(workbook := io.BytesIO())
    frame = pl.DataFrame({"sku": ["007"], "price": [Decimal("0.3")], "day": [date(2026, 4, 3)]})
    frame.write_parquet(parquet := io.BytesIO())
    expected = [{"sku": "007", "price": "0.3", "day": "2026-04-03"}]
    assert read(workbook.getvalue())[0] == read(parquet.getvalue())[0] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE html><title>403 Forbidden</title>", "HTML or XML page .'403 Forbidden"),
        ("Too many requests", "not JSON"),
        (b"PAR1 cut", "Parquet"),
        (b"PK\x03\x04 cut", "workbook"),
        (zstandard.compress(b'{"a":"%s"}\n' % (b"x" * 9000) * 9000), "unpacks to over"),
        (b'[{"a":"' + b"x" * (70 << 20), "longer than 32 MB"),
    ],
    ids=lambda value: str(value[:12]),
)
def test_a_file_that_holds_no_records_is_named_with_the_cause(content, cause):
    with pytest.raises(InputError, match=f"site.json: .*{cause}"):
        read(content)


@pytest.mark.parametrize("pack", [gzip.compress, zstandard.compress])
def test_a_cut_off_compressed_file_gives_what_it_has(pack):
    content = pack(b"".join(b'{"n":"%d"}\n' % (n * n) for n in range(40_000)))
    records, broken = read(content[:-200], "site.jsonl.gz")
    assert len(records) > 30_000
    assert broken[-1].code == "cut_off"


def dump(records, style):
    if style == "lines":
        return "".join(json.dumps(record) + "\n" for record in records)
    if style == "scrapy":
        return "[\n" + ",\n".join(map(json.dumps, records)) + "\n]"
    return json.dumps(records, indent=style)


def offers(names, first):
    return [
        {"sku": f"s{n}", "name": name, "seller": {"id": n}, "tags": [{"t": name}, {"t": "}"}]}
        for n, name in enumerate(names, first)
    ]


NAMES = st.lists(st.text('ab "\\,{}[]é\n', max_size=6), min_size=2, max_size=25)
STYLES = st.sampled_from(["lines", "scrapy", None, 2])


@given(NAMES, NAMES, STYLES, st.floats(0, 1), st.sampled_from([200, 1 << 20]))
def test_json_cut_anywhere_and_appended_to_loses_no_whole_record(old, new, style, share, size):
    first, second = offers(old, 0), offers(new, 100)
    content = dump(first, style)
    cut = content[: int(share * len(content))]
    ends = (len(dump(first[: n + 1], style).rstrip("\n]")) for n in range(len(first)))
    whole = [record for record, end in zip(first, ends, strict=True) if end <= len(cut)]
    records, broken = read(cut + dump(second, style), "site.jsonl", chunk_bytes=size)
    assert [record.get("sku") for record in records] == [record["sku"] for record in whole + second]
    assert len(broken) <= 1


@given(NAMES, st.floats(0.2, 1), st.sampled_from([50, 1 << 20]))
def test_csv_cut_anywhere_loses_no_whole_row(names, share, size):
    rows = ['%d,"x%s",end\n' % (n, name.replace('"', '""')) for n, name in enumerate(names)]  # noqa: UP031
    body = "".join(rows)
    cut = body[: int(share * len(body))]
    whole = sum(len("".join(rows[: n + 1])) <= len(cut) for n in range(len(rows)))
    records, _ = read("n,name,last\n" + cut, "site.csv", chunk_bytes=size)
    assert [record["name"] for record in records[:whole]] == [f"x{name}" for name in names[:whole]]


CELLS = [
    '"a"',
    '""',
    '"é \\u20ac\\n"',
    '"q\\"\\\\"',
    '"\\": null"',
    '"\\ud83d\\ude00"',
    "null",
]
FAULTY_CELLS = [
    '"}, {"',
    '":null"',
    '"\\ud83d"',
    '"\\x"',
    '"\t"',
    "7",
    "[]",
    '"a" ',
    '"a","z":"b"',
    '"a',
    "nullx",
    "01",
]


@pytest.mark.parametrize("end", ["\n", "\r\n", ",\n", ",\r\n", ", "])
@given(
    st.lists(
        st.tuples(st.sampled_from(CELLS), st.sampled_from(["19.90", "-1e3", "true"])),
        min_size=2,
        max_size=6,
    ),
    st.none() | st.sampled_from(FAULTY_CELLS),
    st.sampled_from([":", ": "]),
)
def test_regular_lines_are_read_as_any_others(monkeypatch, end, rows, fault, colon):
    rows = [*rows, *([(fault, "1"), ('"a"', fault)][len(rows) % 2 :] if fault else [])]
    line = '{"ä b":%s,"n":%s,"t":%s}'.replace(":", colon)
    data = "".join(line % (text, number, text) + end for text, number in rows).encode()
    monkeypatch.setattr(json_flat, "_MIN_BYTES", len(data) + 1)
    expected = read(data)
    monkeypatch.setattr(json_flat, "_MIN_BYTES", 0)
    assert read(data) == expected
    assert fault or json_flat.flat_batch(data.rstrip(b" "))


def test_a_key_is_never_taken_for_a_pattern(write, command, published):
    write("a.csv", "^a$,*\n" + "".join(f"{number},x\n" for number in range(100)))
    write("deburr.yaml", "{fields: {n: {type: integer, aliases: ['^a$']}}, extra: keep}")
    assert command("run", "a.csv")[0] == 0
    assert (published()[7]["n"], published()[7]["_extra"]) == (7, {"*": "x"})


def test_an_inch_mark_closes_no_quote_of_an_earlier_row():
    records, broken = read('name,price\n"Tea,10\nMilk,1\nTV 65",20\n"A\nB 1",3\n', "site.csv")
    assert [record["name"] for record in records] == ["Milk", 'TV 65"', "A\nB 1"]
    assert [part.content for part in broken] == [b'"Tea,10']


@pytest.mark.parametrize("each", ["products", "products.variants"])
def test_a_page_without_results_is_no_parent_for_each(each):
    assert read('{"page": 3, "products": []}', each=each) == ([], [])
    assert len(read('{"title": "Gift set", "products": []}', each=each)[0]) == 1
