"""An id stays with its item from night to night."""

import pytest

from deburr import Pipeline

FIELDS = {"model": "text", "power": {"type": "quantity", "unit": "kW"}, "price": "money"}


@pytest.fixture
def night(write):
    def night(records, **config):
        write("site.jsonl", records)
        usual = {"fields": FIELDS, "id": ["model"], "health": False}
        result = Pipeline({"sources": {"site": "site.jsonl"}, **usual, **config}).run()
        assert result.clean["_id"].is_unique().all()
        return result.clean["_id"].to_list(), result.report.changes

    return night


def offers(*prices, **others):
    return [
        {"model": "Ibiza", "price": f"€ {price}", **{k: v[at] for k, v in others.items()}}
        for at, price in enumerate(prices)
    ]


@pytest.mark.parametrize("key", ["power", "unmapped"])
def test_twins_follow_their_other_values_through_a_price_rise(night, key):
    powers = [f"{n} kW" for n in range(60, 100, 5)]
    ids, _ = night(offers(*range(300, 340, 5), **{key: powers}))
    again, changes = night(offers(*range(305, 345, 5), **{key: powers})[::-1])
    assert (again[::-1], changes) == (ids, {"new": 0, "changed": 8, "gone": 0})


@pytest.mark.parametrize("key", ["power", "unmapped"])
def test_a_twin_that_comes_or_goes_takes_no_other_id(night, key):
    (first,), _ = night(offers(300, **{key: ["60 kW"]}))
    (second, same), _ = night(offers(300, 310, **{key: ["70 kW", "60 kW"]}))
    (third, kept), _ = night(offers(310, 300, **{key: ["80 kW", "70 kW"]}))
    assert (same, kept) == (first, second) and third not in (first, second)
    assert night(offers(300, **{key: ["60 kW"]}))[0] == [first]


def test_a_value_that_changes_everywhere_is_not_held_against_a_twin(night):
    def site(views):
        others = [{"model": f"M{n}", "price": "€ 9", "views": views + n} for n in range(12)]
        return offers(views, views + 5, trim=["FR", "Style"], views=[views, views + 1]) + others

    assert night(site(300))[0] == night(site(301))[0]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ((300, 305, 400), [0, 1, 2]),
        ((300, 305, 390), [0, 1, 2]),
        ((305, 400), [1, 2]),
        ((290, 300, 305, 400), [None, 0, 1, 2]),
        ((305, 310, 405), [None, None, None]),
        ((301, 306, 401), [None, None, None]),
    ],
)
def test_twins_that_differ_only_in_price_keep_an_id_only_beyond_doubt(night, after, expected):
    ids, _ = night(offers(300, 305, 400))
    assert [ids.index(one) if one in ids else None for one in night(offers(*after))[0]] == expected


def test_exact_copies_keep_their_ids(night):
    assert night(offers(5, 5), dedup=False)[0] == night(offers(5, 5), dedup=False)[0]


@pytest.mark.parametrize("partitions", [1, 4])
def test_an_item_that_is_read_better_keeps_its_id(night, monkeypatch, published, partitions):
    def config(*terms):
        fuel = {"type": "category", "on_error": "blank", "vocabulary": {"Petrol": ["gas", *terms]}}
        return {"fields": FIELDS | {"fuel": fuel}, "id": ["model", "fuel"]}

    def site(day, fuel="nafta"):
        return [
            {"model": f"M{n}", "fuel": fuel, "scraped_at": f"2026-04-0{day}"} for n in range(200)
        ]

    monkeypatch.setattr("deburr.run.chunks.CHUNK_BYTES", 1500)
    monkeypatch.setattr("deburr.run.shuffle.GROUP_ROWS", 220 // partitions)
    ids, _ = night(site(1), **config())
    assert night(site(2)[::-1], **config("nafta")) == (
        ids[::-1],
        {"new": 0, "changed": 200, "gone": 0},
    )
    assert {record["_first_seen"][:10] for record in published()} == {"2026-04-01"}
    # These have the identity that the others had at first.
    both, changes = night(site(3) + site(3, None), **config("nafta"))
    assert (both[:200], changes) == (ids, {"new": 200, "changed": 0, "gone": 0})


def test_ids_outlive_a_change_of_the_id_fields(night):
    records = offers(300, 310, power=["60 kW", "70 kW"])
    assert night(records)[0] == night(records, id=["model", "power"])[0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_repeat_was_first_seen_at_its_earliest_sighting(night, published, order):
    night(offers(5, 5, scraped_at=["2026-04-01T10:00Z", "2026-04-09T10:00Z"])[::order])
    (record,) = published()
    assert (record["_first_seen"][:10], record["_fetched_at"][:10]) == ("2026-04-01", "2026-04-09")


@pytest.mark.parametrize("tonight", [(400, 300), (310, 410)])
def test_twins_of_two_sources_stay_with_their_source(write, tonight):
    def ids(*prices):
        for shop, price in zip("ab", prices, strict=True):
            write(f"{shop}.jsonl", offers(price))
        config = {"fields": FIELDS, "id": ["model"], "health": False}
        return Pipeline(config).run(["a.jsonl", "b.jsonl"]).clean["_id"].to_list()

    assert ids(300, 400) == ids(*tonight)


def test_a_blanked_text_tells_twins_apart(night):
    fields = FIELDS | {"power": FIELDS["power"] | {"on_error": "blank"}}
    twins = offers(300, 300, power=["1 2", "3 4"])
    assert night(twins, fields=fields)[0] == night(twins[::-1], fields=fields)[0][::-1]


def test_other_records_of_the_same_file_take_no_ids(write):
    write("site.json", [{"new": [{"model": "Ibiza"}], "used": [{"model": "Leon"}]}])
    config = {"fields": FIELDS, "health": False}
    new, used = (Pipeline(config, records=key).run("site.json").clean for key in ("new", "used"))
    assert new["_id"].item() != used["_id"].item()
