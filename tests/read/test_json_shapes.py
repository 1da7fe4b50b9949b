import io
import json
import pprint
import random

import polars as pl
import pytest

from deburr import InputError
from deburr.read import json_records
from deburr.read.files import read_chunks
from deburr.read.json_columns import elements_of, members_of
from deburr.read.options import ReadOptions
from deburr.read.python_literals import as_json


def batches_of(content, name="a.json", **how):
    text = content if isinstance(content, str) else json.dumps(content)
    return [c.decode() for c in read_chunks(io.BytesIO(text.encode()), name, ReadOptions(**how))]


def read(content, name="a.json", **how):
    """The records, the number of broken parts, and whether the file ends early."""
    batches = batches_of(content, name, **how)
    records = [json.loads(raw) for batch in batches for raw in batch.raw(range(batch.height))]
    return records, sum(len(b.broken) for b in batches), any(b.cut_off for b in batches)


ITEMS = [{"name": "Filter", "price": 5}, {"name": "Jug", "price": 7}]


@pytest.mark.parametrize(
    ("record", "how"),
    [
        ({"name": "Mill", "price": 9, "accessories": ITEMS}, {}),
        ({"Prijs": {"bedrag": 9}, "images": [{"url": "a"}], "reviews": [{"n": 5}]}, {}),
        ({"price": {"value": 1, "unit": "EUR"}, "weight": {"value": 2, "unit": "kg"}}, {}),
        ({"@type": "ItemList", "items": ITEMS}, {}),
        ({"microdata": [], "json-ld": ITEMS}, {}),
        ({"products": ITEMS}, {"records": "."}),
        ({"Variants": ITEMS}, {"each": "variants.sizes"}),
        ({"a": ITEMS[0], "b": ITEMS[1]}, {"each": "{make}"}),
    ],
)
def test_an_object_that_is_one_record(record, how):
    assert read(record, **how) == ([record], 0, False)


@pytest.mark.parametrize("each", [None, "variants"])
@pytest.mark.parametrize(
    "wrapper",
    [{"name": "Shop", "products": ITEMS, "total": 90}, {"store": "x", "page": 1, "wijnen": ITEMS}],
)
def test_a_wrapper_needs_no_setting(wrapper, each):
    assert read(wrapper, each=each) == (ITEMS, 0, False)


def test_a_page_without_results_has_no_records():
    assert read({"products": [], "total": 0}) == ([], 0, False)


@pytest.mark.parametrize(
    "content",
    [
        {"title": "Mill", "variants": ITEMS},
        {"product": {"name": "Mill", "price": 9}, "reviews": [{"stars": 5}]},
        {"price": 9, "items": ITEMS},
        {"nimi": "Mylly", "hinta": "9 €", "väri": "musta", "kuvat": [{"url": "a"}]},
    ],
)
def test_an_unclear_object_is_refused(content):
    with pytest.raises(InputError, match=r"set records to .*'\.'"):
        read(content)


@pytest.mark.parametrize("ids", [("A1", "B2", "C3"), ("1", "2", "3")])
def test_an_object_keyed_by_ids_is_a_table_even_when_cut(ids):
    content = json.dumps(dict.fromkeys(ids, ITEMS[0]), indent=1)
    rows = [{"_index": key} | ITEMS[0] for key in ids]
    assert read(content) == (rows, 0, False)
    assert read(content[:-12]) == (rows[:2], 1, True)
    assert read(content[:-1]) == (rows, 0, True)


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("fault", ['{"error": 429}', "Bad gateway {0}", '{"items": [{"name": "F'])
def test_a_faulty_page_costs_no_other(fault, at):
    pages = [json.dumps({"page": 1, "items": ITEMS})] * 2
    pages.insert(at, fault)
    assert read("\n".join(pages), "a.jsonl", records="items")[:2] == (ITEMS * 2, 1)


@pytest.mark.parametrize("end", ["", "1" + "}" * 20_000], ids=["open", "closed"])
def test_a_deep_record_is_one_reject(end):
    content = '{"a":1}\n' + '{"a":' * 20_000 + end + '\n{"a":2}\n'
    assert read(content, "a.jsonl")[:2] == ([{"a": 1}, {"a": 2}], 1)


def test_records_with_many_rare_keys_come_in_small_batches(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_CELLS", 50_000)
    records = [{"n": n, f"k{n % 500}": "v"} for n in range(1000)]
    batches = batches_of(records)
    assert max(batch.height * len(batch.columns) for batch in batches) <= 50_000
    assert batches[0].columns["k3"].text.head(5).to_list() == [None, None, None, "v", None]
    assert read(records)[0] == records


@pytest.mark.parametrize(
    ("literal", "source"),
    [
        ("{'p': 12.50, 'a': None, 'b': 'None'}", '{"p": 12.50, "a": null, "b": "None"}'),
        ("[u'a', (1,), {'x'}, Decimal('1.50'), nan]", '["a", [1], ["x"], 1.50, null]'),
        ("[\"it's\", '5\"\\xa0', b'\\xc3\\xa9']", '["it\'s", "5\\"\xa0", "é"]'),
        ("{1: datetime.date(2026, 4, 3)}", '{"1": "2026-04-03"}'),
    ],
)
def test_python_literals_become_json(literal, source):
    assert as_json([literal]) == [source]


@pytest.mark.parametrize(
    "text", ["[New] Lamp", "[None] x", "(5)", "[1,000]", "[f('x')]", "{'a': 1, 2}", "[(" * 999]
)
def test_what_only_looks_like_a_literal_stays_text(text):
    assert as_json([text]) == [text]


@pytest.mark.parametrize("others", [0, 100])
def test_cells_open_python_literals(others):
    cells = members_of(pl.Series(['{"p": 1}'] * others + ["{x}", "{'p': 1.50}"]))
    assert cells["p"].text.to_list()[-2:] == [None, "1.50"]
    parents, cells = elements_of(pl.Series(["[]"] * others + ["[New] Lamp", "['a', 'b']"]))
    assert (parents.to_list(), cells.text.to_list()) == ([others + 1] * 2, ["a", "b"])


def random_value(rng, depth):
    kind = rng.randrange(5 if depth else 2)
    if kind == 0:
        return "".join(rng.choices([*"a '\"\\,:{}[]é\n\xa0😀", "None"], k=rng.randrange(6)))
    if kind == 1:
        return rng.choice([None, True, False, -3, 12.5, 10**20])
    if kind == 2:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if kind == 3:
        return [random_record(rng, depth - 1) for _ in range(rng.randrange(5))]
    return random_record(rng, depth - 1)


def random_record(rng, depth):
    return {"sku": "s"} | {key: random_value(rng, depth) for key in rng.sample("abcd", 2)}


def parts_on_lines(record):
    """A record whose nested objects each start a line."""
    parts = ",\n".join(map(json.dumps, record["parts"]))
    return json.dumps(record | {"parts": 0})[:-2] + (f"[\n{parts}\n]}}" if parts else "[]}")


WRITERS = {
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "array": json.dumps,
    "indented": lambda records: json.dumps(records, indent=2),
    "unindented": lambda records: json.dumps(records, indent=0),
    "nested lines": lambda records: "[\n" + ",\n".join(map(parts_on_lines, records)) + "\n]",
    "concatenated": lambda records: "\n".join(map(parts_on_lines, records)),
    "wrapped": lambda records: json.dumps({"page": 1, "data": {"items": records}}),
    "printed": lambda records: "\n".join(map(repr, records)),
    "printed list": repr,
    "pprint": lambda records: pprint.pformat(records, width=30),
}


@pytest.mark.parametrize("style", WRITERS)
def test_random_records_are_the_same_at_any_chunk_size(style):
    for seed in range(25):
        rng = random.Random(seed)
        records = [
            random_record(rng, 2) | {"parts": [random_record(rng, 0)] * rng.randrange(6)}
            for _ in range(rng.randrange(2, 9))
        ]
        content, size = WRITERS[style](records), rng.choice([rng.randrange(8, 900), 1 << 20])
        assert read(content, chunk_bytes=size) == (records, 0, False), seed
        if content.startswith("["):
            assert read(content[:-1], chunk_bytes=size) == (records, 0, True), seed
