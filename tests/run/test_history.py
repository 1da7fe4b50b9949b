import json
from pathlib import Path

from deburr import Pipeline

FIELDS = {"sku": "identifier", "price": "money", "size": {"type": "quantity", "unit": "g"}}


def pipeline(**fields):
    return Pipeline({"id": ["sku"], "fields": FIELDS | fields, "currency": "EUR"})


def night(day, prices, **fields):
    records = [{"sku": sku, "price": price, "size": "500 g"} for sku, price in prices.items()]
    Path(name := f"shop_2026-01-0{day}.json").write_text(json.dumps(records))
    assert pipeline(**fields).run(name).report.status == "published"


def changes():
    lines = json.loads(Path("out/changes.json").read_bytes())
    return [(one["change"], one["cause"], one["before"], one["after"]) for one in lines]


def versions(name="price", **fields):
    frame = pipeline(**fields).history().sort("sku", maintain_order=True)
    rows = frame.select("sku", name, "_valid_from", "_valid_to").rows()
    return [(sku, value, start.day, stop and stop.day) for sku, value, start, stop in rows]


def test_changes_have_the_values_that_differ():
    night(1, {"a": "19", "b": "5"})
    night(2, {"a": "21", "c": "7"})
    whole = {"price_currency": "EUR", "price_tax": None, "size": 500}
    assert changes() == [
        ("changed", "input", {"price": 19}, {"price": 21}),
        ("new", "input", None, {"sku": "c", "price": 7} | whole),
        ("gone", "input", {"sku": "b", "price": 5} | whole, None),
    ]


def test_history_has_each_version_and_survives_a_prune():
    for day, prices in enumerate([{"a": 19, "b": 5}, {"a": 19}, {"a": 21, "b": 5}], 1):
        night(day, prices)
    pipeline().store.prune(1)
    assert versions() == [("a", 19, 1, 3), ("a", 21, 3, None), ("b", 5, 1, 2), ("b", 5, 3, None)]
    one = pipeline().history()["_id"][0]
    assert pipeline().history(one)["_id"].to_list() == [one, one]
    assert pipeline().history("no id").is_empty()


def test_a_config_edit_corrects_and_adds_no_version():
    kilograms = {"size": {"type": "quantity", "unit": "kg"}}
    night(1, {"a": 19})
    night(2, {"a": 19, "b": 5}, **kilograms)
    assert changes()[0] == ("changed", "config", {"size": 500}, {"size": 0.5})
    assert versions("size", **kilograms) == [("a", 0.5, 1, None), ("b", 0.5, 2, None)]


def test_a_replay_takes_back_a_false_gone():
    night(1, {"a": "19", "b": "5"})
    night(2, {"a": "19", "b": "5"}, price={"type": "money", "lt": 10})
    assert versions()[0] == ("a", 19, 1, 2)
    pipeline().replay()
    assert versions() == [("a", 19, 1, None), ("b", 5, 1, None)]
    assert [change[:2] for change in changes()] == [("new", "config")]


def test_a_number_in_an_earlier_unit_is_not_shown_in_todays():
    kilograms = {"size": {"type": "quantity", "unit": "kg"}}
    night(1, {"a": 19})
    night(2, {"a": 21})
    pipeline(**kilograms).replay()
    assert versions("size", **kilograms) == [("a", None, 1, 2), ("a", 0.5, 2, None)]


def test_a_number_that_a_new_period_leaves_alone_stays():
    monthly = {"price": {"type": "money", "per": "month"}}
    night(1, {"a": 19}, price={"type": "money", "per": "week"})
    night(2, {"a": 19}, **monthly)
    assert versions(**monthly) == [("a", 19, 1, None)]
