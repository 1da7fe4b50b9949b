import json
import random
from decimal import Decimal

import pytest

from deburr import InputError, Pipeline

FIELDS = {"title": "text", "sku": "identifier", "price": "money", "vendor": "text"}
LAMP = {
    "title": "Lamp",
    "sku": "P1",
    "vendor": "Lux",
    "price": "€ 9",
    "variants": [
        {"title": "Red", "sku": "V1", "price": "€ 10"},
        {"title": "Blue"},
        {"price": "n/a"},
    ],
}


def cleaned(records, fields=FIELDS, **source):
    return Pipeline({"fields": fields, "sources": {"s": source}}).clean(records)


def rows(result, *names):
    return [tuple(record[name] for name in names) for record in result.to_dicts()]


def test_an_item_sees_its_ancestors_keys_but_not_their_identifiers():
    result = cleaned([LAMP, {"title": "Desk", "sku": "P2", "variants": []}], each="variants")
    assert rows(result, "_row", "_item", *FIELDS) == [
        (1, 1, "Red", "V1", 10, "Lux"),
        (1, 2, "Blue", None, 9, "Lux"),
        (1, 3, "Lamp", None, None, "Lux"),
        (2, 1, "Desk", "P2", None, None),
    ]
    assert result.report.totals.read == 4


def test_dots_name_an_ancestors_key():
    result = cleaned([LAMP], each="variants", map={"title": "../title", "sku": ["sku", "../sku"]})
    assert rows(result, "title", "sku") == [("Lamp", "V1"), ("Lamp", "P1"), ("Lamp", "P1")]


def test_keys_of_objects_become_values():
    record = {
        "currency": "GBP",
        "prices": {"Kia": {"Niro": 300, "EV6": None}, "MG": {}, "VW": {"Up": "200"}},
    }
    fields = {"make": "text", "model": "text", "price": "money"}
    result = cleaned([record], fields, each="prices.{make}.{model}", map={"price": "value"})
    assert rows(result, "make", "model", "price", "price_currency") == [
        ("Kia", "Niro", 300, "GBP"),
        ("Kia", "EV6", None, None),
        ("MG", None, None, None),
        ("VW", "Up", 200, "GBP"),
    ]


def test_a_reject_names_its_item_and_shows_the_parent():
    result = cleaned(
        [LAMP | {"variants": [{}, {"title": "Red", "price": "1 or 2"}]}], each="variants"
    )
    (reject,) = result.rejected.to_dicts()
    assert (reject["row"], reject["item"]) == (1, 2)
    assert json.loads(reject["raw"]).items() >= {"title": "Red", "../title": "Lamp"}.items()


def test_equal_items_of_different_parents_are_no_repeats():
    records = [{"text": letter * 2000, "variants": [{"title": "Red"}]} for letter in "aab"]
    totals = cleaned(records, each="variants").report.totals
    assert (totals.clean, totals.duplicates) == (2, 1)


@pytest.mark.parametrize("seed", range(8))
def test_random_trees_give_the_items_of_a_plain_walk(seed):
    chance = random.Random(seed)

    def tree(depth):
        own = {"title": f"t{chance.random()}"} if chance.random() < 0.6 else {}
        children = [tree(depth - 1) for _ in range(chance.randrange(4))] if depth else []
        return own | {"n": chance.randrange(10**9)} | ({"in": children} if children else {})

    def walk(node, title):
        title = node.get("title", title)
        return [leaf for one in node.get("in", ()) for leaf in walk(one, title)] or [
            (node["n"], title)
        ]

    records = [tree(3) for _ in range(40)]
    result = cleaned(records, {"n": "integer", "title": "text"}, each="in.in.in")
    assert rows(result, "n", "title") == [leaf for one in records for leaf in walk(one, None)]


def test_a_hook_may_give_several_records():
    def split(record):
        return [{"title": title} for title in record["titles"]]

    records = [{"titles": ["a", "b"]}, {"titles": []}, {}, {"titles": ["c"]}]
    result = Pipeline({"fields": FIELDS, "before": [split]}).clean(records)
    assert rows(result, "_row", "title") == [(1, "a"), (1, "b"), (4, "c")]
    assert result.rejected.select("row", "raw").rows() == [(2, '{"titles":[]}'), (3, "{}")]
    assert "_item" not in result.clean.columns


def test_items_keep_their_ids_and_a_replay_pairs_them(tmp_path):
    (tmp_path / "s.json").write_text(json.dumps([LAMP]))
    source = {"path": str(tmp_path / "s.json"), "each": "variants"}
    config = {"fields": FIELDS, "sources": {"s": source}, "store": str(tmp_path / "store")}
    config["output"] = {"dir": str(tmp_path / "out")}
    first = Pipeline(config).run()
    edited = Pipeline(config | {"fields": FIELDS | {"title": {"case": "name", "keep_raw": True}}})
    second = edited.replay()
    assert second.clean["_id"].to_list() == first.clean["_id"].to_list()
    diff = edited.diff(first.report.run, second.report.run)
    assert (diff.added, diff.gone, diff.changed) == (0, 0, 0)


@pytest.mark.parametrize(("each", "vendor"), [(None, None), ("variants", "Shop")])
def test_what_a_wrapper_gives(tmp_path, each, vendor):
    content = {"currency": "USD", "vendor": "Shop", "items": [{"title": "A", "price": 5}] * 2}
    (tmp_path / "s.json").write_text(json.dumps(content))
    source = {"path": str(tmp_path / "s.json"), "each": each, "records": "items", "extra": "reject"}
    config = {"fields": FIELDS, "locale": "nl_NL", "sources": {"s": source}}
    result = Pipeline(
        config | {"store": str(tmp_path / "st"), "output": {"dir": str(tmp_path / "o")}}
    ).run()
    assert rows(result, "price_currency", "vendor") == [("USD", vendor)]


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("money", {"amount": 300, "currency": "usd"}, 300),
        ("money", {"value": 1.299, "currencyCode": "EUR"}, Decimal("1.299")),
        ("money", {"amount": 1999, "divisor": 100}, None),
        ("money", {"amount": 5, "price": 6}, None),
        ("money", {"amount": 5, "period": "week"}, None),
        ("number", {"value": 5, "unit": "kg"}, None),
        ({"type": "quantity", "unit": "g"}, {"value": "2", "unitCode": "KGM"}, 2000),
        ({"type": "rating", "out_of": 5}, {"ratingValue": 8, "bestRating": 10}, 4),
        ("text", {"@type": "Brand", "name": "Lux"}, "Lux"),
        ("text", {"name": "Colour", "other": "Red"}, None),
    ],
)
def test_an_object_stands_for_a_value_or_is_refused(field, value, expected):
    result = cleaned([{"x": value}], {"x": field}, locale="de_DE")
    assert rows(result, "x") == ([] if expected is None else [(expected,)])


def test_lists_from_one_list_of_objects_stay_in_line():
    offers = [{"shop": "a", "price": "n/a"}, {"shop": ["b"], "price": "€ 2"}, {"price": "€ 3"}]
    fields = {"shop": {"list": True}, "price": {"type": "money", "list": True, "gt": 0}}
    result = cleaned([{"offers": offers}], fields, map={name: f"offers.{name}" for name in fields})
    assert rows(result, "shop", "price") == [(["a", "b", None], [None, 2, 3])]


@pytest.mark.parametrize(
    ("key", "price"), [("Price €", 5), ("Price %", None), ("Price #", None), ("Price (€/kg)", None)]
)
def test_a_sign_in_a_key_counts(key, price):
    assert rows(cleaned([{key: "5"}]), "price") == [(price,)]


def product(name, offers):
    return {
        "@type": "Product",
        "name": name,
        "brand": {"@type": "Brand", "name": "Lux"},
        "offers": offers,
    }


def offer(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "CHF", **more}


def microdata(thing):
    if isinstance(thing, list):
        return list(map(microdata, thing))
    if not isinstance(thing, dict):
        return thing
    own = {key: microdata(value) for key, value in thing.items() if key != "@type"}
    return {"type": f"https://schema.org/{thing['@type']}", "properties": own}


PAIR = [product("Lamp", offer("10.50")), product("Desk", [offer(99)])]
SITE = {"@type": "WebSite", "name": "The shop"}
LISTED = {
    "@type": "ItemList",
    "itemListElement": [{"@type": "ListItem", "item": one} for one in PAIR],
}


@pytest.mark.parametrize(
    "records",
    [
        PAIR,
        microdata(PAIR),
        [LISTED],
        [{"@graph": [SITE, LISTED, {"@type": "BreadcrumbList", "itemListElement": [SITE]}]}],
        [{"@graph": [product("Lamp", {"@id": "#o"}), offer("10.50", **{"@id": "#o"}), PAIR[1]]}],
        [{"json-ld": [SITE], "microdata": microdata(PAIR)}],
    ],
)
def test_schema_org_needs_no_paths(records):
    result = Pipeline({"preset": "product"}).clean(records)
    assert rows(result, "name", "brand", "price", "price_currency") == [
        ("Lamp", "Lux", Decimal("10.5"), "CHF"),
        ("Desk", "Lux", 99, "CHF"),
    ]
    assert result.report.totals.read == 2


def test_an_aggregate_offer_beside_offers_is_no_item():
    offers = [{"@type": "AggregateOffer", "lowPrice": 5, "highPrice": 6}, offer(5), offer(6)]
    result = Pipeline({"preset": "product", "each": "offers"}).clean([product("Lamp", offers)])
    assert rows(result, "name", "price") == [("Lamp", 5), ("Lamp", 6)]


def test_a_job_postings_salary():
    value = {"@type": "QuantitativeValue", "minValue": 40, "maxValue": 50, "unitText": "HOUR"}
    job = {
        "@type": "JobPosting",
        "baseSalary": {"@type": "MonetaryAmount", "currency": "USD", "value": value},
    }
    result = cleaned([job], {"salary": {"type": "money", "parts": ["max", "per"]}})
    assert rows(result, "salary", "salary_max", "salary_per") == [(40, 50, "hour")]


@pytest.mark.parametrize(
    ("field", "text", "expected"),
    [
        ("text", "['Lamp']", "Lamp"),
        ("text", "[]", None),
        ("text", r"b'Caf\xc3\xa9 mug'", "Café mug"),
        ("text", "[2024]", "[2024]"),
        ("text", "{Lamp}", "{Lamp}"),
        ("money", "{'amount': 12.5, 'currency': 'EUR'}", Decimal("12.5")),
    ],
)
def test_a_printed_python_value_is_that_value(field, text, expected):
    assert rows(cleaned([{"x": text}], {"x": field}), "x") == [(expected,)]


def test_an_id_that_a_spreadsheet_rounded_is_refused():
    result = cleaned([{"sku": "1.23457E+15"}, {"sku": "1E5"}])
    assert rows(result, "sku") == [("1E5",)]
    assert result.rejected["problems"][0][0]["code"] == "rounded_id"


@pytest.mark.parametrize("each", ["variants", "variants.offers", "variants.{key}"])
@pytest.mark.parametrize(
    "cell", ["[{'sku': 'a'}, {'sku': 'b", "[{'a': <Selector>}]", '{"a": {}, "b']
)
def test_a_list_that_cannot_be_read_is_no_parent_without_items(each, cell):
    result = cleaned([{"title": "[new] Desk"}, LAMP | {"variants": cell}], each=each)
    assert rows(result, "title") == [("[new] Desk",)]
    (reject,) = result.rejected.to_dicts()
    assert (reject["row"], reject["problems"][0]["value"]) == (2, cell)


def test_dicts_as_numpy_prints_them_are_items():
    result = cleaned([{"variants": "[{'sku': 'a'}\n {'sku': 'b'} {'sku': 'c'}]"}], each="variants")
    assert rows(result, "sku") == [("a",), ("b",), ("c",)]


@pytest.mark.parametrize(
    ("amount", "shown", "prices"),
    [
        (1999, "€19.99", []),
        (129900, "1.299 €", []),
        (99, "€0,99", []),
        (1999, "€1,999.00", [(1999,)]),
        (20, "€20", [(20,)]),
    ],
)
def test_an_amount_that_its_own_text_shows_as_cents_is_refused(amount, shown, prices):
    result = cleaned([{"price": {"amount": amount, "currency": "EUR", "formatted": shown}}])
    assert rows(result, "price") == prices


def test_an_objects_symbol_is_its_currency_unless_it_has_a_code():
    prices = [{"symbol": "£"}, {"symbol": "zł"}, {"symbol": "$", "currency": "CAD"}, {}]
    result = cleaned([{"price": {"amount": 5} | price, "currency": "EUR"} for price in prices])
    assert rows(result, "price_currency") == [("GBP",), ("PLN",), ("CAD",), ("EUR",)]


def test_a_misspelt_each_fails_the_source():
    with pytest.raises(InputError, match=r"no record has 'variant'.*variants"):
        cleaned([LAMP], each="variant")
    assert rows(cleaned([{"title": "Desk", "vendor": "Lux"}], each="variants"), "title") == [
        ("Desk",)
    ]
