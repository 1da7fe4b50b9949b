"""What a record gets from its file: the date in the name, and its index."""

import json

import polars as pl
import pytest

from deburr.read import files


@pytest.fixture
def run(write, command, published):
    def run(config, *names):
        write("deburr.yaml", json.dumps(config))
        code, printed = command("run", *names)
        assert code == 0, printed
        return published()

    return run


def dates(kind, **config):
    return {"fields": {"at": {"type": kind, "on_error": "blank"}}, "dedup": False, **config}


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "America/Los_Angeles", None])
@pytest.mark.parametrize("own_time", [False, True])
def test_relative_dates_count_from_the_day_in_the_name(write, run, zone, own_time):
    days = {
        "yesterday": "2026-04-02",
        "today": "2026-04-03",
        "3 days ago": "2026-03-31",
        "1 month ago": "2026-03-03",
        "3 April": "2026-04-03",
        "4 April": "2025-04-04",
        "yesterday 23:30": "2026-04-02",
        "3 hours ago": None,
    }
    other = [{"at": "3 hours ago", "scraped_at": "2026-01-09T09:00:00-08:00"}] * own_time
    write("a_2026-04-03.jsonl", [{"at": text} for text in days] + other)
    records = run(dates("date", timezone=zone), "a_2026-04-03.jsonl")
    assert [record["at"] for record in records[: len(days)]] == list(days.values())
    assert records[0]["_fetched_at"].startswith("2026-04-03T00:00:00")
    assert "only the day is known" in records[len(days) - 1]["_warnings"][0]
    assert not own_time or records[-1]["at"].startswith("2026-01")


@pytest.mark.parametrize(
    ("name", "config", "fetched", "yesterday"),
    [
        ("a_20260403_013000", {"locale": "en_GB"}, "2026-04-03T00:30", "2026-04-02T00:30"),
        ("a_20260403_013000", {}, "2026-04-03T00:00", ""),
        ("a_2026-04-03T01-30-00+02-00", {}, "2026-04-02T23:30", "2026-04-01T23:30"),
        ("a_20260403", {"fetched_at": "2026-05-05T10:00Z"}, "2026-05-05T10:00", "2026-05-04T10:00"),
        ("a_03-04-2026", {}, "", ""),
    ],
)
def test_a_time_in_the_name_needs_a_zone(write, run, name, config, fetched, yesterday):
    write(f"{name}.jsonl", [{"at": "yesterday"}, {"at": "2026-01-01T00:00Z"}])
    record, _ = run(dates("datetime", **config), f"{name}.jsonl")
    assert [(record[key] or "")[:16] for key in ("_fetched_at", "at")] == [fetched, yesterday]


def test_a_wrapper_knows_better_than_the_name(write, run):
    write("a_20260403.json", '{"scraped_at": "2026-05-05T10:00Z", "items": [{"at": "today"}]}')
    assert run(dates("date"), "a_20260403.json")[0]["at"] == "2026-05-05"


def test_a_missing_fetch_key_is_still_told(write, run):
    write("a_20260403.jsonl", [{"at": "today"}])
    [record] = run(dates("date", fetched_at="seen"), "a_20260403.jsonl")
    assert record["at"] == "2026-04-03"
    assert "no key 'seen'" in record["_warnings"][0]


NAME = {"fields": {"name": "text", "size": "text"}}


def shirts(layout, index):
    if layout == "parquet":
        pl.DataFrame({"name": "Shirt", "__index_level_0__": index}).write_parquet("a.parquet")
        return "a.parquet", None
    documents = {
        "by key": {key: {"name": "Shirt"} for key in index},
        "by column": {"name": dict.fromkeys(index, "Shirt")},
        "split": {"columns": ["name"], "index": index, "data": [["Shirt"]] * len(index)},
    }
    if layout in documents:
        return "a.json", json.dumps(documents[layout])
    return "a.csv", f"{layout},name,size\n" + "".join(f"{key},Shirt,M\n" for key in index)


@pytest.mark.parametrize(
    ("layout", "key"),
    [
        ("", "column 1"),
        ("Unnamed: 0", "Unnamed: 0"),
        ("index", "index"),
        *((layout, "_index") for layout in ("by key", "by column", "split", "parquet")),
    ],
)
def test_an_index_that_holds_ids_is_a_value(write, run, layout, key):
    name, content = shirts(layout, [100234, 100987])
    if content:
        write(name, content)
    assert len(run(NAME, name)) == 2
    mapped = {"fields": {"name": "text", "sku": {"type": "identifier", "aliases": [key]}}}
    assert [record["sku"] for record in run(mapped, name)] == ["100234", "100987"]


@pytest.mark.parametrize("layout", ["", "index", "by key", "by column", "split", "parquet"])
def test_a_row_counter_is_no_value(write, run, layout):
    name, content = shirts(layout, [0, 1, 2])
    if content:
        write(name, content)
    assert len(run(NAME | {"extra": "reject"}, name)) == 1


@pytest.mark.parametrize("size", [60, 1 << 20])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("index", "kept"),
    [
        ([*range(30)], 1),
        ([*range(3, 90, 3)], 1),
        ([*range(15)] * 2, 1),
        ([*range(1001, 1031)], 30),
        ([*range(29), 100234], 30),
        ([*range(29), "A-17"], 30),
        ([f"{n:03}" for n in range(30)], 30),
    ],
)
def test_the_whole_column_tells_a_counter_from_ids(
    write, run, monkeypatch, index, kept, step, size
):
    chunks = files.text_chunks
    monkeypatch.setattr(
        files, "text_chunks", lambda window, how: chunks(window, how._replace(chunk_bytes=size))
    )
    write(*shirts("", index[::step]))
    assert len(run(NAME, "a.csv")) == kept
