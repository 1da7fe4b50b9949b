"""An alarm names its likely cause, and its fix publishes the right values."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from deburr import Pipeline
from deburr.config.edit import with_setting


def renamed(records, **names):
    return [{names.get(key, key): value for key, value in one.items()} for one in records]


def priced(records, write):
    return [one | {"price": write(one["price"])} for one in records]


def published():
    lines = Path("out/clean.jsonl").read_text("utf-8").splitlines()
    records = [json.loads(line, parse_float=Decimal) for line in lines]
    return sorted((r["_id"], r["sku"], r["make"], r["price"], r["weight"]) for r in records)


def with_fix(config, fix):
    text = with_setting(json.dumps(config, indent=2), fix.path, fix.value)
    Path("deburr.yaml").write_text(text, "utf-8")
    return Pipeline()


def euros(cents):
    return f"€ {cents // 100},{cents % 100:02}"


FAULTS = {
    "id": (lambda r: renamed(priced(r, euros), sku="artnr"), "'sku' was renamed to 'artnr'"),
    "optional": (lambda r: renamed(priced(r, euros), weight="w"), "'weight' was renamed to 'w'"),
    "two keys": (lambda r: renamed(priced(r, euros), sku="nr", price="p"), "'price' was renamed"),
    "cents": (lambda r: r, "in cents"),
    "cents as text": (lambda r: priced(r, "€ {}".format), "in cents"),
    "mark": (lambda r: priced(r, lambda c: euros(c).replace(",", ".")), "a comma to a dot"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_fix_of_an_alarm_publishes_the_same_records(new_shop, fault):
    shop, (spoil, cause) = new_shop, FAULTS[fault]
    offers = shop.offers()
    offers[0]["price"], offers[1]["price"] = 5, 95
    assert not shop.night(priced(offers, euros))
    good = published()
    assert shop.night(spoil(offers))
    alarm = shop.report.health[0]
    assert cause in alarm.cause
    assert alarm.items
    assert all(item.before and item.label.startswith("s") for item in alarm.items)
    assert with_fix(shop.config, alarm.fix).replay().report.status == "published"
    assert published() == good


def test_the_fix_for_a_source_that_is_not_listed_leaves_the_others(new_shop, write):
    config = {key: value for key, value in new_shop.config.items() if key != "sources"}
    files = [
        write("a.jsonl", new_shop.offers(range(200, 320))),
        write("b.jsonl", new_shop.offers()),
    ]
    Pipeline(config).run(files)
    good = published()
    write("b.jsonl", new_shop.offers(factor=100))
    report = Pipeline(config).run(files).report
    assert report.worst_first() == ["b", "a"]
    assert report.verdict.startswith("Held back. b failed: price: ")
    assert with_fix(config, report.health[0].fix).run(files).report.status == "published"
    assert published() == good


def test_an_alarm_shows_the_same_items_before_and_after(shop):
    offers = shop.offers()
    shop.night([one | {"price": one["price"] * 100} for one in offers[:20]] + offers[20:])
    (alarm,) = shop.report.health
    assert alarm.fix is None  # a setting for all prices would spoil the others
    assert len(alarm.items) == 5
    for item in alarm.items:
        price = offers[int(item.label.split()[0][1:])]["price"]
        assert (item.before, item.after) == (f"{price} EUR", f"{price * 100} EUR")


def test_a_new_key_with_other_values_is_named_but_not_proposed(shop):
    shop.night(renamed(priced(shop.offers(), lambda price: price + 0.5), price="deposit"))
    alarm = shop.report.health[0]
    assert (alarm.cause, alarm.fix) == (
        "The key 'price' is gone, or empty. New keys: deposit.",
        None,
    )


def test_another_currency_has_a_cause_and_no_fix(shop):
    shop.night(priced(shop.offers(), "£ {}".format))
    alarm = next(alarm for alarm in shop.report.health if alarm.check == "currency")
    assert ("another country" in alarm.cause, alarm.fix) == (True, None)
    assert alarm.items[0].after == alarm.items[0].before.replace("EUR", "GBP")


def test_a_group_that_is_gone_shows_its_own_items(shop):
    shop.night([one for one in shop.offers(range(2, 120)) if one["make"] != "make 3"])
    assert {item.before for item in shop.report.health[0].items} == {"make 3"}
