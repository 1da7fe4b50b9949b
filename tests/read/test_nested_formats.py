"""Nested records give the same items in every format and at any chunk size."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp
from xml.sax.saxutils import escape

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deburr import Pipeline

TEXT = st.text("ab ,;\"'\\[]{}<>&:é中", max_size=8).map(lambda text: " ".join(f"x{text}y".split()))


def objects(**members):
    return st.fixed_dictionaries({"label": st.none() | TEXT, **members})


def distinct(items, key, min_size=0):
    """A run would set repeats aside."""
    return st.lists(items, min_size=min_size, max_size=4, unique_by=lambda item: item[key])


OFFERS = objects(stock=st.integers(0, 10**15))
VARIANTS = objects(size=TEXT, offers=distinct(OFFERS, "stock"))
PRODUCTS = objects(title=TEXT, variants=distinct(VARIANTS, "size"))
FIELDS = {"title": "text", "size": "text", "label": "text", "stock": "integer"}


def expected(products):
    for row, product in enumerate(products, 1):
        pairs = (
            (variant, offer)
            for variant in product["variants"] or [{}]
            for offer in variant.get("offers") or [{}]
        )
        for item, (variant, offer) in enumerate(pairs, 1):
            label = offer.get("label") or variant.get("label") or product["label"]
            yield row, item, product["title"], variant.get("size"), label, offer.get("stock")


def flat(products, as_text):
    return [(p["title"], p["label"], as_text(p["variants"])) for p in products]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("title", "label", "variants"), *rows])


def write_sqlite(path, products):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE products (title, label, variants)")
        connection.executemany("INSERT INTO products VALUES (?, ?, ?)", flat(products, json.dumps))


def element(name, value):
    if isinstance(value, list):
        return "".join(element(name, one) for one in value)
    if isinstance(value, dict):
        return f"<{name}>{''.join(element(*member) for member in value.items())}</{name}>"
    return "" if value is None else f"<{name}>{escape(str(value))}</{name}>"


WRITERS = {
    "lines.jsonl": lambda path, ps: path.write_text("".join(json.dumps(p) + "\n" for p in ps)),
    "array.json": lambda path, ps: path.write_text(json.dumps(ps, indent=1)),
    "json.csv": lambda path, ps: write_csv(path, flat(ps, json.dumps)),
    "python.csv": lambda path, ps: write_csv(path, flat(ps, repr)),
    "feed.xml": lambda path, ps: path.write_text(element("shop", {"product": ps}), "utf-8"),
    "shop.sqlite": write_sqlite,
    "shop.parquet": lambda path, ps: pl.DataFrame(ps, infer_schema_length=None).write_parquet(path),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15)
@given(distinct(PRODUCTS, "title", min_size=1), st.integers(1, 300) | st.just(10**6))
def test_every_format_gives_the_same_items(name, monkeypatch, products, chunk_bytes):
    monkeypatch.setattr("deburr.run.chunks.CHUNK_BYTES", chunk_bytes)
    folder = Path(mkdtemp(dir=Path.cwd()))
    WRITERS[name](folder / name, products)
    result = Pipeline(
        {"fields": FIELDS},
        sources={"shop": {"path": str(folder / name), "each": "variants.offers"}},
        store=str(folder / "store"),
        output={"dir": str(folder / "out")},
    ).run(workers=1)
    assert result.clean.select("_row", "_item", *FIELDS).rows() == list(expected(products))
