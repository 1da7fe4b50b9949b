"""`deburr init` finds the records in nested files, databases and tables without a header."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from deburr.draft.nesting import likely_each

PRICED = [{"title": title, "price": "€2.50"} for title in ("Loose", "Bags", "Tin")]
GRAPH = [{"@type": "WebSite", "name": "Shop"}, {"@type": "Offer", "price": 3}]
MAKES = {"Kia": {"Rio": "€300", "Niro": "€400"}, "Fiat": {"Panda": "€200", "Tipo": "€250"}}


@pytest.mark.parametrize(
    ("record", "each"),
    [
        ({"title": "Tea", "price": 1, "variants": PRICED}, "variants"),
        ({"title": "Tea", "related_products": PRICED, "images": [{"src": "a"}] * 9}, None),
        ({"title": "Tea", "price": 1, "others": PRICED}, None),
        ({"title": "Tea", "prices": {"old": "€3", "new": "€2", "member": "€1"}}, None),
        ({"title": "Tea", "variants": dict(zip("123", PRICED, strict=True))}, "variants.{key}"),
        ({"lease": MAKES}, "lease.{key}.{key_2}"),
        ({"page": {"data": {"@graph": GRAPH}}}, "page.data.@graph[@type=Offer]"),
        ({"about": {"text": "long " * 50}, "help": {"results": [{"q": "Why?"}]}}, None),
    ],
)
def test_each_leads_to_items_and_never_to_decoys(record, each):
    assert likely_each([record]) == each


@pytest.fixture
def drafted(command, published):
    def first_record(name):
        assert command("init", name)[0] == command("run")[0] == 0
        return published()[0]

    return first_record


def test_a_variant_keeps_its_parents_title_and_labelled_values(write, drafted):
    specs = [{"label": "Origin", "value": "Assam"}]
    write("a.jsonl", [{"title": name, "specs": specs, "variants": PRICED} for name in ("A", "B")])
    record = drafted("a.jsonl")
    assert [record[key] for key in ("title", "parent_title", "origin")] == ["Loose", "A", "Assam"]


def test_an_offer_is_a_price(write, drafted):
    offer = {"@type": "Offer", "price": "2.50", "priceCurrency": "CHF"}
    write("a.jsonl", [{"@type": "Product", "name": name, "offers": offer} for name in "AB"])
    assert drafted("a.jsonl")["price_currency"] == "CHF"


def test_an_unclear_wrapper_gets_its_likeliest_list_and_a_question(write, drafted):
    write("a.json", json.dumps({"menu": [{"title": "Home"}] * 20, "teas": PRICED}))
    assert drafted("a.json")["title"] == "Loose"
    assert "# Question: are the records at 'teas'?" in Path("deburr.yaml").read_text()


def test_columns_without_a_header_are_named_by_type(write, drafted):
    write(
        "a.csv", "".join(f"Tea {'x' * n},€{n}.50,https://example.com/{n}\n" for n in range(1, 30))
    )
    assert drafted("a.csv").keys() >= {"text", "price", "url"}


def test_a_database_gives_its_main_table(write, drafted):
    with closing(sqlite3.connect("a.db")) as database:
        database.executescript(
            "CREATE TABLE log (line); CREATE TABLE tea (title, price);"
            "INSERT INTO tea VALUES ('Assam', '€2.50')"
        )
    assert drafted("a.db")["title"] == "Assam"


def test_a_list_whose_name_holds_a_comma_is_one_choice(write, command):
    offers = [{"name": name, "price": "€ 5"} for name in ("Lamp", "Desk", "Mug")]
    write("s.json", json.dumps({"a, b": offers, "c": [{"y": 2}]}))
    code, printed = command("init", "s.json")
    assert code == 0, printed
    assert "records: 'a, b'" in Path("deburr.yaml").read_text("utf-8")


def test_an_object_with_free_keys_gives_only_its_common_ones(write, command):
    homes = [{"name": f"H{n}", "near": {"Station": "2 km", f"Inn {n}": "1 km"}} for n in range(80)]
    command("init", write("homes.jsonl", homes))
    draft = Path("deburr.yaml").read_text()
    assert "near.Station" in draft and "Inn" not in draft
