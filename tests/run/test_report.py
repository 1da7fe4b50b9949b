"""The report says what the files hold, and the output's page what became of the latest run."""

import json
import sqlite3
import tempfile
from collections import Counter
from contextlib import chdir, closing
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from deburr import ConfigError, DeburrError, Pipeline
from deburr.report.figures import MAX_DISTINCT
from deburr.run.failure import latest_failure

FIELDS = {
    "sku": {"type": "identifier", "required": True},
    "name": "text",
    "price": {"type": "money", "required": True},
    "seats": "number",
    "listed": "date",
    "tags": {"type": "text", "list": True},
}
NAMES = ["Acme kettle K200", "Bolt drill X15", "Crux lamp L7", "Dyna fan F90", None]
RECORD = st.fixed_dictionaries(
    {
        "sku": st.sampled_from([f"s{n}" for n in range(8)]),
        "name": st.sampled_from(NAMES),
        "price": st.sampled_from(["€ 19,99", "€ 0,10", "€ 20", "£ 21,35", "€ 174", "€ 1 2 3"]),
        "seats": st.sampled_from([None, 2, 5]),
        "listed": st.sampled_from([None, "2026-01-05", "2026-03-17"]),
        "tags": st.lists(st.sampled_from(["red", "big"]), max_size=2),
    }
)
SCRAPE = st.lists(RECORD, min_size=1, max_size=12)
NIGHT = st.tuples(SCRAPE, SCRAPE | st.none(), st.sampled_from(["number", "integer", "text"]))


def read(name):
    return json.loads(Path(f"out/{name}.json").read_bytes())


def check_field(stats, name, records):
    values = [record[name] for record in records if record[name] is not None]
    assert stats["filled"] == len(values)
    values = [item for value in values for item in value] if name == "tags" else values
    if name == "listed":
        values = [datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() for day in values]
    counts = Counter(values)
    if values and isinstance(values[0], str):
        is_few = len(counts) <= MAX_DISTINCT
        top = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:5]
        assert stats["distinct"] == (len(counts) if is_few else None)
        assert list(stats["commonest"].items()) == (top if is_few else [])
    elif values:
        assert (stats["least"], stats["greatest"]) == (min(values), max(values))
        assert (stats["median"], stats["distinct"]) == (round(median(values), 6), len(counts))
        low, high, bins, below, above = stats["histogram"].values()
        assert (below, above) == (sum(v < low for v in values), sum(v > high for v in values))
        places = (round((v - low) / (high - low or 1) * 16, 9) for v in values if low <= v <= high)
        expected = Counter(min(int(place), 15) for place in places)
        assert bins == [expected[at] for at in range(16)]
    else:
        assert (stats["median"], stats["commonest"]) == (None, {})


def check_report():
    report, clean = read("report"), read("clean")
    totals = report["totals"]
    assert totals["read"] == totals["clean"] + totals["rejected"] + totals["duplicates"]
    assert report["records"] == totals["clean"] - report["withheld"] + report["stale"] == len(clean)
    assert report["stale"] == sum(record.get("_stale", False) for record in clean)
    assert totals["rejected"] == len(read(f"rejected_{report['run']}"))
    assert totals["duplicates"] == len(read("duplicates"))
    assert +Counter(report["changes"]) == Counter(one["change"] for one in read("changes"))
    for group in report["links"]["least_certain"] if report["links"] else ():
        assert len(group["ids"]) == len(group["members"]) <= group["size"]
        assert group["size"] > len(group["ids"]) or {*group["ids"]} & {r["_id"] for r in clean}
    for source, own in report["sources"].items():
        records = [record for record in clean if record["_source"] == source]
        assert own["records"] == len(records)
        for name, stats in own["fields"].items():
            check_field(stats, name, records)
        assert own["fields"]["price"]["currencies"] == Counter(r["price_currency"] for r in records)


@settings(max_examples=25, phases=[Phase.generate])
@given(nights=st.lists(NIGHT, min_size=2, max_size=3), drops=st.booleans())
def test_the_figures_equal_the_files(write, nights, drops):
    with chdir(tempfile.mkdtemp(dir=".")):
        for a, b, seats in nights:
            write("a.jsonl", a)
            write("b.jsonl", b) if b else Path("b.jsonl").unlink(missing_ok=True)
            pipeline = Pipeline(
                {"locale": "nl_NL", "sources": {"a": "a.jsonl", "b": "b.jsonl"}},
                fields=FIELDS | {"seats": seats},
                dedup={"key": ["sku"]},
                health={"on_failure": "keep_last"},
                **({"link": {"by": ["name"], "drop": True}} if drops else {}),
            )
            if pipeline.run(workers=1).report.status == "published":
                check_report()


def offers(count=60, factor=1):
    return [{"sku": f"s{n}", "name": f"Item {n}", "price": (10 + n) * factor} for n in range(count)]


def shop(**settings):
    config = {"locale": "nl_NL", "sources": {"shop": "shop.jsonl"}, "fields": FIELDS}
    return Pipeline(config | settings)


def test_the_figures_of_many_batches_add_up(write, monkeypatch):
    monkeypatch.setattr("deburr.run.chunks.CHUNK_BYTES", 8_000)
    monkeypatch.setattr("deburr.run.clean_stage.CHUNK_BYTES", 8_000)
    records = [
        {"sku": f"s{n % 1400}", "name": f"Item {n % 7}", "price": n * 37 % 997 / 100}
        for n in range(1500)
    ]
    write("shop.jsonl", records)
    assert len(shop(dedup={"key": ["sku"]}).run().stored.partitions) > 5
    check_report()


def test_a_failed_source_is_counted_by_its_stale_records(write):
    pipeline = shop(health={"on_failure": "keep_last"})
    write("shop.jsonl", offers())
    pipeline.run()
    write("shop.jsonl", offers(55, factor=100))
    verdict = pipeline.run().report.verdict
    assert verdict.startswith("Published 60 records: 55 clean, less 55 of failed sources, plus 60")
    check_report()


@pytest.fixture
def held(write):
    """The ids of a published run and of a held one after it."""
    write("shop.jsonl", offers())
    first = shop().run().report.run
    write("shop.jsonl", offers(factor=100))
    return first, shop().run().report.run


def page(folder="out"):
    return Path(folder, "report.html").read_text("utf-8")


def test_the_page_shows_a_held_night_and_the_json_the_published_one(held):
    assert page() == page(f".deburr/runs/{held[1]}")
    assert read("report")["run"] == held[0]
    report = json.loads(Path(f".deburr/runs/{held[1]}/report.json").read_bytes())
    assert report["published_run"] == held[0]
    assert report["sources"]["shop"]["fields"]["price"]["least"] == 1000
    accepted = shop().accept().report
    assert (accepted.accepted, accepted.run, accepted.published_run) == (True, held[1], held[1])
    assert shop().replay().report.replay_of == held[1]


def test_the_page_shows_a_night_whose_table_failed(write):
    pipeline = shop(output={"database": "sqlite:///offers.db"})
    write("shop.jsonl", offers())
    first = pipeline.run().report.run
    with closing(sqlite3.connect("offers.db")) as connection:
        connection.execute(
            "CREATE TRIGGER no BEFORE INSERT ON clean BEGIN SELECT RAISE(ABORT, 'closed'); END"
        )
    write("shop.jsonl", offers(61))
    with pytest.raises(DeburrError, match="closed"):
        pipeline.run()
    failure = latest_failure(pipeline.dataset)
    assert (failure.status, failure.published_run, read("report")["run"]) == (
        "failed",
        first,
        first,
    )
    assert failure.run in page()
    with closing(sqlite3.connect("offers.db")) as connection:
        connection.execute("DROP TRIGGER no")
    assert pipeline.run().report.run in page()
    assert latest_failure(pipeline.dataset) is None


def test_the_page_shows_a_first_night_without_input():
    with pytest.raises(DeburrError):
        shop().run()
    failure = latest_failure(shop().dataset)
    assert failure.verdict.endswith("Nothing is published yet.")
    assert failure.run in page()
    assert [path.name for path in Path("out").iterdir()] == ["report.html"]


def test_the_page_on_s3_is_that_of_the_latest_run(s3, write):
    pipeline = shop(output={"dir": "s3://bucket/out"})
    runs = []
    for factor in (1, 100):
        write("shop.jsonl", offers(factor=factor))
        runs.append(pipeline.run().report.run)
        assert page(s3 / "out") == page(f".deburr/runs/{runs[-1]}")
    assert (s3 / "out/latest").read_text() == runs[0]


def test_a_refused_run_is_not_published_by_accident(held, command, write):
    write("deburr.yaml", json.dumps({"sources": {"shop": "shop.jsonl"}, "fields": FIELDS}))
    assert command("runs", "refuse")[0] == 0
    assert "refused" in command("runs")[1]
    assert page() == page(f".deburr/runs/{held[1]}")
    for publish in (shop().accept, shop(health=False).replay):
        with pytest.raises(ConfigError, match="was refused"):
            publish()
    with pytest.raises(ConfigError, match="not held"):
        shop().refuse(held[0])
    assert read("report")["run"] == held[0]
    shop().refuse(undo=True)
    assert shop().accept().report.run == held[1]


def test_accept_after_an_edit_cleans_by_the_new_config(held):
    rewrite = {"path": "shop.jsonl", "map": {"name": {"replace": {"Item": "Thing"}}}}
    report = shop(sources={"shop": rewrite}).accept().report
    assert (report.status, report.accepted, report.replay_of) == ("published", True, held[1])
    assert {record["name"].split()[0] for record in read("clean")} == {"Thing"}
