"""Sources that share a batch give just what each gives in a batch of its own."""

import random

import polars as pl
import pytest

from deburr import Pipeline
from deburr.run import task

PRICES = [
    "€ 1.299,50",
    "1,299",
    "1.299",
    "$12.50",
    "12,50",
    "£7",
    "n/a",
    "POA",
    "1-2",
    5,
    7.25,
    None,
]
VALUES = {
    "name": ["Tea", "tea", "CafÃ©", "Milk | fresh", "boom", " Jam ", "geen", "Rice", 7, None],
    "price": PRICES,
    "weight": ["2 kg", "1,5 kg", "500", 250, "1.250 g", "heavy", None],
    "day": ["03/04/2026", "27/05/2026", "05/27/2026", "yesterday", "3 hours ago", "3 mei", None],
    "tags": [["a", "b"], "a;b", [], ["n/a", None], "c", None],
    "url": ["/p/1", "https://a.example/2?utm_source=x", "nowhere", None],
    "note": ["new", "used", "-", None],
}
KEYS = {"price": ["price", "Price (€)", "cost"], "weight": ["weight", "Weight (kg)"]}
SITE_SETTINGS = {
    "locale": [None, "nl_NL", "en_US", "en_GB", "de_CH"],
    "extra": [None, "keep", "keep", "ignore", "reject"],
    "fetched_at": [None, "seen", "2026-06-01T10:00:00Z"],
    "base_url": [None, "https://a.example", "https://b.example"],
    "currency": [None, None, "CAD"],
    "missing": [[], ["geen", "used"]],
}


def split_note(text):
    if text == "boom":
        raise ValueError("no such name")
    name, _, note = text.partition(" | ")
    return {"name": name, "note": note} if note else text


def without_jam(record):
    if record.get("name") == " Jam ":
        raise ValueError("no jam")


def noted(record):
    return {"note": "dear"} if (record["price"] or 0) > 1000 else None


def config_of(chance):
    lenient = {"on_error": "blank"}
    fields = {
        "name": {"required": True, "before": chance.choice([[], [split_note]])},
        "price": {"type": "money", "aliases": ["cost"], "warn": {"lt": 1000}, **lenient},
        "weight": {"type": "quantity", "unit": "g", "default": "1 kg", **lenient},
        "day": {"type": "date", "on_error": chance.choice(["blank", "reject"])},
        "tags": {"list": True},
        "url": {"type": "url", **lenient},
        "note": {"default": "none given"},
        "double": {"type": "money", "compute": "price * 2"},
    }
    hooks = {"before": chance.choice([[], [without_jam]]), "after": chance.choice([[], [noted]])}
    return {"fields": fields, "dedup": chance.choice([True, {"key": ["_source", "name"]}]), **hooks}


def source_of(name, chance, write):
    """Write a source's files, with keys and habits of its own, and give its settings."""
    spec = {key: chance.choice(values) for key, values in SITE_SETTINGS.items()}
    spec["map"] = {"tags": {"separator": ";"}} if chance.random() < 0.5 else {}
    pools = {
        chance.choice(KEYS.get(field, [field])): chance.sample(values, 4)
        for field, values in VALUES.items()
        if field == "name" or chance.random() < 0.8
    }
    others = {
        "currency": ["EUR", "usd", "kr", None],
        "seen": ["2026-05-01T10:00:00Z", "2026-05-09", "never", None],
        "colour": ["red", {"r": 1}, None, None],
    }
    pools |= {key: values for key, values in others.items() if chance.random() < 0.5}
    if chance.random() < 0.4:
        pools["offers"] = [[{"amount": price, "currency": "GBP"}] for price in PRICES]
        spec["map"]["price"] = ["offers[0].amount", "price"]
    for file in chance.sample(["", "_2026-05-02", "_b"], chance.randint(1, 2)):
        count = chance.choice([1, 8, 30, 220])
        records = [{key: chance.choice(pool) for key, pool in pools.items()} for _ in range(count)]
        write(f"{name}/items{file}.jsonl", [{"name": f"Only {name}"}, *records])
    return {"path": f"{name}/*.jsonl"} | {key: value for key, value in spec.items() if value}


def run(config, folder):
    return Pipeline(config, store=f"{folder}/store", output={"dir": f"{folder}/out"}).run(workers=1)


def share_of(result, source):
    """All that a result says of one source."""
    report, frames = result.report, (result.clean, result.rejected, result.duplicates)
    rows = [
        frame.filter(pl.col("^_?source$") == source).drop("_first_seen", strict=False).to_dicts()
        for frame in frames
    ]
    listed = report.failures, report.warnings, report.conventions, report.health
    notes = [sorted(repr(one) for one in own if one.source == source) for own in listed]
    return [*rows, *notes, report.sources[source].model_dump()]


@pytest.fixture
def batch_sizes(monkeypatch):
    """The number of sources in each batch."""
    sizes, clean = [], task.clean_batch
    monkeypatch.setattr(task, "clean_batch", lambda s, own: sizes.append(len(own)) or clean(s, own))
    return sizes


@pytest.mark.parametrize("seed", range(6))
def test_each_source_gives_what_it_gives_alone(seed, write, batch_sizes):
    chance = random.Random(seed)
    sources = {name: source_of(name, chance, write) for name in "abcd"}
    config = config_of(chance) | {"sources": sources, "health": False}
    together = run(config, "all")
    assert batch_sizes[0] == len(sources)
    for name in sources:
        own = config | {"store": f"{name}-store", "output": {"dir": f"{name}-out"}}
        assert share_of(together, name) == share_of(Pipeline(own).run(source=name), name)


@pytest.mark.parametrize("seed", range(3))
def test_keep_last_links_and_outliers_ignore_batching(seed, write, batch_sizes, monkeypatch):
    def two_nights(folder):
        chance = random.Random(seed)
        sources = {name: source_of(name, chance, write) for name in "abcd"}
        config = config_of(chance) | {
            "sources": sources,
            "health": {"on_failure": "keep_last"},
            "link": {"by": ["name"]},
            "outliers": {"price": {"by": ["name"]}},
        }
        for name in sources:  # the random records may all differ in weight, which forbids a link
            write(f"{name}/items9.jsonl", [{"name": "Sold everywhere"}])
        first = run(config, folder)
        for path in first.report.sources["b"].files:
            write(path, '{"name": "cut o')
        second = run(config, folder)
        assert set(second.clean.filter("_stale")["_source"]) == {"b"}
        assert first.report.links.groups
        return [share_of(night, name) for night in (first, second) for name in sources]

    together = two_nights("together")
    assert max(batch_sizes) == 4
    batch_sizes.clear()
    monkeypatch.setattr("deburr.run.clean_stage._MAX_FILES", 1)
    assert two_nights("apart") == together
    assert max(batch_sizes) == 1
