"""The figures that a person reads in report.html are those of the files beside it."""

import json
from collections import Counter
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from deburr import Pipeline

RECORDS = st.fixed_dictionaries(
    {
        "name": st.integers(0, 9).map("Car {}".format),
        "price": st.integers(1, 10**8).map(lambda cents: f"£{Decimal(cents) / 100:.2f}")
        | st.sampled_from([None, "£1 or £2"]),
        "fuel": st.sampled_from(["Diesel", "Petrol", "Sparky", None]),
    }
)
SOURCES = st.dictionaries(st.sampled_from("abc"), st.lists(RECORDS, max_size=12), min_size=1)
FIELDS = {"name": "text", "price": "money", "fuel": {"type": "category", "vocabulary": "fuel"}}


def number(text):
    return Decimal(text.replace(",", ""))


@given(SOURCES)
@settings(max_examples=15)
def test_the_page_agrees_with_the_files(tmp_path, write, monkeypatch, sources):
    monkeypatch.chdir(mkdtemp(dir=tmp_path))
    paths = {
        name: str(write(f"{name}.jsonl", [{"name": name}, *own])) for name, own in sources.items()
    }
    config = {"locale": "en_GB", "sources": paths, "fields": FIELDS, "dedup": {"key": ["name"]}}
    Pipeline(config).run()
    page = html.fromstring(Path("out/report.html").read_text("utf-8"))
    clean, rejected, duplicates = (
        json.loads(next(Path("out").glob(f"{name}*.json")).read_bytes(), parse_float=Decimal)
        for name in ("clean", "rejected", "duplicates")
    )
    assert {
        one.get("data-figure"): number(one.text) for one in page.xpath("//*[@data-figure]")
    } == {
        "read": len(clean + rejected + duplicates),
        "clean": len(clean),
        "rejected": len(rejected),
        "duplicates": len(duplicates),
        "new": len(clean),
        "changed": 0,
        "gone": 0,
    }
    for source in sources:
        rows = page.xpath("//*[@data-source=$name]//*[@data-field]", name=source)
        shown = {row.get("data-field"): row for row in rows}
        for field in FIELDS:
            values = [r[field] for r in clean if r["_source"] == source and r[field] is not None]
            assert (field in shown) == bool(values)
            if not values:
                continue
            assert number(shown[field][1].text.strip()) == len(values)
            if field == "price":
                least, _, greatest, _, middle = shown[field].find(".//p").text.split()
                figures = min(values), max(values), median(map(Decimal, values))
                assert (number(least), number(greatest), number(middle)) == figures
            elif field == "fuel":
                terms = shown[field].find_class("term")
                assert {one[0].text: int(one[0].tail) for one in terms} == Counter(values)
