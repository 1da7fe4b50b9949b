import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deburr import Pipeline
from deburr.dedup.link import Evidence, find_links

FIELDS = {
    "name": "text",
    "price": {"type": "money", "round": 0, "on_error": "blank"},
    "note": "text",
}


def rows_kept(records, **config):
    return Pipeline({"fields": FIELDS, **config}).clean(records).clean["_row"].to_list()


def test_without_a_key_only_repeats_go():
    records = [
        {"name": "Tea", "other": 1, "scraped_at": "2026-01-01"},
        {"other": 1, "name": " Tea\u200b", "scraped_at": "2026-01-02", "x": None},
        {"name": "Tea", "other": 2},
        {"name": "tea", "other": 1},
    ]
    assert len(rows_kept(records)) == 3
    assert len(rows_kept(records, dedup=False)) == 4


def test_keys_are_normalised_in_any_script():
    names = ["Café Pro", "CAFE-PRO", "Cafe Pro+", "绿茶", "红茶", None, None]
    assert (
        len(rows_kept([{"name": name} for name in names], dedup={"key": ["_source", "name"]})) == 6
    )


def test_keys_compare_before_rounding_and_a_blanked_value_by_its_text():
    prices = ["€ 5,20", "€ 5,40", "5.2 EUR", "abc", "xyz", "abc", None]
    records = [{"name": "a", "price": price} for price in prices]
    assert rows_kept(records, dedup={"key": ["name", "price"]}) == [1, 2, 4, 5, 7]


@pytest.mark.parametrize(("prefer", "row"), [("complete", 2), ("newest", 3), ("cheapest", 1)])
def test_prefer_chooses_the_survivor(prefer, row):
    records = [
        {"name": "a", "price": "€ 1", "scraped_at": "2026-01-01"},
        {"name": "a", "price": "€ 2", "note": "x", "scraped_at": "2026-01-02"},
        {"name": "a", "price": "€ 3", "scraped_at": "2026-01-03"},
    ]
    result = Pipeline({"fields": FIELDS, "dedup": {"key": "name", "prefer": prefer}}).clean(records)
    assert result.clean["_row"].to_list() == [row]
    assert (
        result.duplicates.select("_survivor_row", "_survivor_id").rows()
        == [(row, result.clean["_id"][0])] * 2
    )


def test_a_source_can_be_preferred(write, published):
    sources = {name: str(write(f"{name}.jsonl", [{"name": "a"}])) for name in ("x", "y")}
    result = Pipeline(
        {"sources": sources, "fields": FIELDS, "dedup": {"key": "name", "prefer": "y"}}
    ).run()
    assert result.clean["_source"].to_list() == ["y"]
    assert published("out/duplicates.json")[0]["_survivor_file"] == "y.jsonl"


def test_ids_do_not_change_between_releases():
    result = Pipeline({"fields": FIELDS}).clean([{"name": "Tea", "price": "€ 1"}], "shop")
    assert result.clean["_id"][0] == "2c83c1eda7eef6d4"


VALUES = st.sampled_from(
    [
        "€ 1.299",
        "1.5",
        "2.25",
        "0.5",
        "1,5",
        "x",
        "",
        None,
        3,
        1.299,
        ["€ 5"],
        [],
        {"a": 1},
        [1, 2],
        "Tea",
    ]
)
RECORDS = st.lists(
    st.dictionaries(st.sampled_from(["name", "price", "size", "other"]), VALUES) | VALUES,
    max_size=40,
)


@settings(max_examples=25)
@given(RECORDS, st.randoms())
def test_no_record_is_lost_and_order_changes_nothing(records, chance):
    pipeline = Pipeline(
        {"locale": "nl", "fields": {"name": {"required": True}, "price": "money", "size": "number"}}
    )
    result, shuffled = pipeline.clean(records), pipeline.clean(chance.sample(records, len(records)))
    rows = [*result.clean["_row"], *result.duplicates["_row"], *result.rejected["row"]]
    totals = result.report.totals
    assert sorted(rows) == list(range(1, len(records) + 1))
    assert totals.read == len(records) == totals.clean + totals.rejected + totals.duplicates
    assert result.clean["_id"].is_unique().all()
    values = pl.exclude("_row", "^.*_raw$")
    assert result.clean.select(values).sort("_id").equals(shuffled.clean.select(values).sort("_id"))


def test_batch_size_partitions_and_workers_change_nothing(write, monkeypatch):
    # Only the last records show that this Dutch site writes a decimal point.
    sizes = (
        [f"{n % 90 + 1}.500" for n in range(300)] + [f"{n % 150}.25" for n in range(300)] + ["x"]
    )
    write("site.jsonl", [{"size": size} for size in sizes])
    config = {
        "locale": "nl",
        "fetched_at": "2026-01-01",
        "sources": {"site": "site.jsonl"},
        "fields": {"size": "number"},
    }
    whole = Pipeline(config, store="one").run(workers=1)
    monkeypatch.setattr("deburr.run.chunks.CHUNK_BYTES", 1500)
    monkeypatch.setattr("deburr.run.shuffle.GROUP_ROWS", 150)
    cut = Pipeline(config, store="two").run(workers=3)
    assert len(cut.stored.manifest.segments) > 3 < cut.stored.manifest.ledgers
    assert str(whole.clean["size"][0]).startswith("1.5")
    for name in ("clean", "duplicates", "rejected"):
        assert getattr(whole, name).equals(getattr(cut, name))
    assert Pipeline(config, store="one").run().report.changes == {"new": 0, "changed": 0, "gone": 0}


def groups_of(sources, write, **link):
    paths = {
        name: str(write(f"{name}.jsonl", [{"name": n} if isinstance(n, str) else n for n in names]))
        for name, names in sources.items()
    }
    fields = {"name": "text", "size": {"type": "quantity", "unit": "ml"}}
    result = Pipeline({"sources": paths, "fields": fields, "link": {"by": "name", **link}}).run()
    groups = result.clean.group_by("_group", maintain_order=True).agg("name")["name"].to_list()
    return [group for group in groups if len(group) > 1], result


def test_links_across_sources(write):
    ours = [
        "Netgear Nighthawk Router AX3200",
        "Phone 15 128 GB blue",
        "Crisps paprika",
        "Sony DSC-W150 camera",
        {"name": "Cola", "size": "1 l"},
    ]
    theirs = [
        "Netgear Nighthawk Router AX3600",
        "Phone 15 256 GB blue",
        "Crisps naturel",
        "Cyber-shot DSCW150 by Sony",
        {"name": "Cola", "size": "33 cl"},
        {"name": "COLA", "size": "1000 ml"},
    ]
    groups, result = groups_of({"a": ours, "b": theirs}, write, same="size")
    assert groups == [["Sony DSC-W150 camera", "Cyber-shot DSCW150 by Sony"], ["Cola", "COLA"]]
    assert result.clean.height == 11
    assert "dscw150" in result.report.links.least_certain[0].why


def test_links_within_a_source_can_drop_records(write):
    names = [
        "Data Analyst",
        "Data Analyst Fraud Prevention",
        "Senior Python Developer",
        "Python developer (senior)",
        "Senior Pyhton Developer",
    ]
    assert groups_of({"a": names}, write, across="all")[0] == [names[2:]]
    _, result = groups_of({"a": [*names, "Data-Analyst"]}, write, across="all", drop=True)
    assert dict(result.report.totals) == {"read": 6, "clean": 5, "rejected": 0, "duplicates": 1}
    assert set(result.duplicates["_survivor_id"]) < set(result.clean["_id"])


def test_a_chain_makes_no_group(write):
    sources = {
        "a": ["Acme Phone Max blue 128 GB"],
        "b": ["Acme Phone Max blue"],
        "c": ["Acme Phone Max blue 256 GB"],
    }
    assert list(map(len, groups_of(sources, write)[0])) == [2]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Sony WH-1000XM5 Black", "Case for Sony WH-1000XM5 Black"),
        ("Tesla Model 3", "Tesla Model Y"),
        ("Halfvolle melk", "Volle melk"),
        ("Citroën ë-C5 Aircross", "Citroën C5 Aircross"),
        ("Lurpak Salted Butter 250g", "Lurpak Unsalted Butter 250g"),
        ("Grand Theft Auto IV PS3", "Grand Theft Auto V PS3"),
        ("Apple iPhone 15 Pro 128GB Black", "Apple iPhone 15 Pro Max 128GB Black"),
        ("Canon PG-545 ink cartridge", "Canon PG-545XL ink cartridge"),
        ("Intel Core i5-13600K", "Intel Core i5-13600KF"),
        ("Samsung Galaxy S24 128 GB Blue", "Samsung Galaxy S24 128 GB Yellow"),
        ("HDMI to VGA adapter", "VGA to HDMI adapter"),
        ("Lillydoo Luiers maat 5 11-16 kg", "Pampers Premium maat 5, 11-16kg, Luiers"),
        ("Samsung Galaxy S24 256GB", "Samsung Galaxy S24+ 256GB"),
    ],
)
def test_an_edition_or_an_accessory_is_another_item(one, other):
    records = pl.DataFrame({"name": [one, other, one.lower()], "_source": ["a", "b", "c"]})
    groups = find_links(records, ["name"], [], within=False)["group"]
    assert groups[0] != groups[1]
    assert groups[0] == groups[2]


def linked(rows, same=(), **options):
    """The groups of (source, name, extra) rows, as lists of row numbers."""
    records = pl.DataFrame(rows, ["_source", "name", "extra"], orient="row")
    found = find_links(records, ["name"], same, within=False, **options).with_row_index()
    return sorted(found.drop_nulls("score").group_by("group").agg("index")["index"].to_list())


def test_an_equal_gtin_links_and_a_different_one_forbids():
    rows = [("a", "Green tea", "1"), ("b", "Green tea", "2"), ("b", "Sencha", "1")]
    assert linked(rows) == [[0, 1]]
    assert linked(rows, evidence=Evidence(gtin="extra")) == [[0, 2]]


def test_verdicts_beat_names_gtins_and_same():
    rows = [("a", "Green tea", "1"), ("b", "Green tea", "1"), ("b", "Sencha", "2")]
    verdicts = [(0, 1, False), (0, 2, True)]
    assert linked(rows, ["extra"], evidence=Evidence(gtin="extra"), verdicts=verdicts) == [[0, 2]]


def test_same_only_splits_groups():
    rows = [("a", "C5 Aircross", "x"), ("b", "C5 Aircross", "y"), ("b", "ë-C5 Aircross", "x")]
    assert linked(rows) == [[0, 1]]
    assert linked(rows, ["extra"]) == []


def test_a_size_in_a_name_meets_a_size_in_a_field():
    sizes = Evidence(sizes=(("extra", "g"),))
    rows = [("a", "Katja Zure Matjes 275g", None), ("b", "Katja zure matjes", 250.0)]
    assert linked(rows, evidence=sizes) == []
    assert linked([*rows, ("b", "Katja zure matjes", 275.0)], evidence=sizes) == [[0, 2]]


def test_an_offer_without_a_size_joins_one_size_of_a_shop():
    rows = [("a", "Apple sauce", 400.0), ("a", "Apple sauce", 800.0), ("b", "Apple sauce", None)]
    assert list(map(len, linked(rows, evidence=Evidence(sizes=(("extra", "g"),))))) == [2]


def test_a_verdict_leaves_other_groups_alone():
    rows = [("a", "Alpha", 0), ("b", "Alfa", 0)]
    rows += [(shop, name, 0) for name in ("Kettle", "Toaster") for shop in "abc"]
    assert linked(rows, verdicts=[(0, 1, True)]) == [[0, 1], [2, 3, 4], [5, 6, 7]]


def test_same_pairs_the_bearers_of_a_frequent_name():
    rows = [(shop, "Pizza Hut", town) for town in range(50) for shop in "ab"]
    assert linked(rows, ["extra"]) == [[at, at + 1] for at in range(0, 100, 2)]


@pytest.mark.parametrize(
    ("offers", "kept"),
    [
        ("a:Sony DSC-W150 1 kg|b:SONY DSCW150, 1000g", 1),
        ("a:Sony WH-1000XM5 Black|b:Sony WH-1000XM5 Silver", 2),
        ("a:Yoghurt 1.5% fat|b:Yoghurt 15% fat", 2),
        ("a:Milk Chocolate|b:Chocolate Milk", 2),
        ("a:Gift card €25|b:Gift card $25", 2),
        ("a:Lenses +2.00|b:Lenses -2.00", 2),
        ("a:Whey 1000g|b:Whey 1020g", 2),
        ("a:T-shirt|a:T-shirt|b:T-shirt", 2),
    ],
)
def test_what_counts_as_a_repeat(offers, kept):
    rows = [offer.split(":") for offer in offers.split("|")]
    records = pl.DataFrame(rows, ["_source", "name"], orient="row")
    found = find_links(records, ["name"], [], within=False, repeats=True)
    assert found["repeats"].n_unique() == kept


def test_a_shop_may_list_a_product_twice_at_two_prices():
    rows = [("a", "Green tea", 2.0), ("b", "Green tea", 2.1), ("b", "Green tea", 2.2)]
    assert linked(rows, evidence=Evidence(price="extra")) == [[0, 1, 2]]


@pytest.mark.parametrize("names", [(None, None), ("", "-"), ("Tea", None), ("1 kg", "2 kg")])
def test_records_without_a_name_stay_apart(names):
    assert linked([("a", names[0], None), ("b", names[1], None)]) == []


def test_links_do_not_depend_on_order():
    names = ["Acme tea 1 l", "ACME Tea 1000ml", "Acme green tea", "Acme X100 kettle", "Acme X100"]
    records = pl.DataFrame({"name": names * 2, "_source": list("abcabcabca")})
    found = find_links(records, ["name"], [], within=False)
    back = find_links(records.reverse(), ["name"], [], within=False).reverse()
    assert found["score"].count() > 3
    assert found.drop_nulls().equals(back.drop_nulls())


def test_within_a_source_a_size_more_means_another_item():
    records = pl.DataFrame({"name": ["Cola", "Cola 1 l", "COLA 1000 ml"], "_source": "a"})
    groups = find_links(records, ["name"], [], within=True)["group"]
    assert groups[0] != groups[1] == groups[2]
