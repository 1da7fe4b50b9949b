"""What belongs to a dataset, and what counts as its input."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from deburr import Pipeline

PRESET = ("--preset", "product")
ONE = "preset: product\nsources: {shop: shop.jsonl}\n"


def items(count=60, start=0, factor=1, **more):
    return [
        {"sku": f"s{n}", "name": f"Item {n}", "price": f"€ {(10 + n) * factor}", **more}
        for n in range(start, start + count)
    ]


def table_size():
    with closing(sqlite3.connect("shop.db")) as connection:
        return connection.execute("SELECT count(*) FROM clean").fetchone()[0]


def test_a_trial_touches_neither_the_table_nor_the_history(write, command, published):
    write("deburr.yaml", ONE + "output: {database: 'sqlite:///shop.db'}")
    write("shop.jsonl", items())
    assert command("run")[0] == command("run", write("s.jsonl", items(30)), "-o", "try")[0] == 0
    code, text = command("run", write("s.jsonl", items(30, factor=100)), "-o", "try")
    assert code == 3 and "deburr runs accept -o try" in text
    trial = json.loads(command("runs", "--json")[1])[0]["run"]
    assert command("runs", "accept")[0] == 2
    assert "add -o try" in command("replay", trial)[1]
    assert command("replay")[0] == command("runs", "accept", "-o", "try")[0] == 0
    assert command("replay", "-o", "other")[0] == command("run", "-o", "./out/")[0] == 0
    sizes = [len(published(f"{folder}/clean.json")) for folder in ("out", "try", "other")]
    assert (sizes, table_size()) == ([60, 30, 60], 60)


def test_without_a_config_the_history_commands_stay_with_out(write, command, published):
    command("run", write("a.jsonl", items()), *PRESET)
    command("run", write("b.jsonl", items(3)), *PRESET, "-o", "try")
    assert "Published out/clean.json" in command("replay")[1]
    assert "Published try/clean.json" in command("replay", "-o", "try")[1]
    assert (len(published()), len(published("try/clean.json"))) == (60, 3)


def test_a_table_refuses_another_dataset(write, command):
    write("shop.jsonl", items())
    for folder, code in (("out", 0), ("other", 1)):
        write("deburr.yaml", ONE + f"output: {{dir: {folder}, database: 'sqlite:///shop.db'}}")
        assert command("run")[0] == code
    assert [path.name for path in Path("other").iterdir()] == ["report.html"]


def test_a_moved_project_keeps_its_history_and_a_shared_store_keeps_two_apart(write, command):
    for name, count in (("one", 60), ("two", 5)):
        write(f"{name}/deburr.yaml", ONE + f"store: {Path('shared').absolute()}")
        write(f"{name}/shop.jsonl", items(count))
        assert command("run", "-c", f"{name}/deburr.yaml")[0] == 0
    shutil.move("one", "moved")
    write("moved/shop.jsonl", items(5))
    assert command("run", "-c", "moved/deburr.yaml")[0] == 3


def test_only_its_own_files_are_removed_and_the_rejects_are_private(write, command):
    command("run", write("a.jsonl", items()), *PRESET, "--format", "json,parquet")
    mine = [write(f"out/{name}", "mine") for name in ("changes.json.bak", "clean.csv")]
    command("run", "a.jsonl", *PRESET)
    assert all(map(Path.exists, mine)) and not Path("out/clean.parquet").exists()
    assert {path.stat().st_mode & 0o077 for path in Path("out").glob("rejected_*")} == {0}


def test_neither_time_nor_pruning_nor_an_edit_releases_a_broken_night(write, command, published):
    write("deburr.yaml", ONE)
    write("shop.jsonl", items())
    command("run")
    write("shop.jsonl", items(factor=100))
    assert {Pipeline().run().report.status for _ in range(32)} == {"held"}
    command("runs", "prune", "--keep", 1)
    for edit in ("", "fields: {price: {description: Gross}}", "fields: {price: {round: 1}}"):
        write("deburr.yaml", ONE + edit)
        assert command("run")[0] == command("replay")[0] == 3
    write("deburr.yaml", ONE.replace("shop.jsonl", "{map: {price: {replace: ['00$', '']}}}"))
    assert command("replay")[0] == 0
    assert (published()[1]["price"], published("out/changes.json")) == (11, [])


@pytest.mark.parametrize("arguments", [["raw"], ["raw/*.jsonl"], ["raw/a.jsonl"]])
def test_a_site_that_is_absent_from_the_folder_fails(write, command, published, arguments):
    write("raw/a.jsonl", items())
    absent = write("raw/b.jsonl", items())
    command("run", "raw", *PRESET)
    absent.unlink()
    code, text = command("run", *arguments, *PRESET)
    assert (code, len(published())) == (3, 120) and "raw/b.jsonl was there last time" in text
    assert command("runs", "accept")[0] == 0
    assert [change["change"] for change in published("out/changes.json")] == ["gone"] * 60
    assert command("run", *arguments, *PRESET)[0] == 0


def test_a_file_that_is_left_out_on_purpose_is_gone(write, command, published):
    command("run", write("a.jsonl", items()), write("b.jsonl", items(5)), *PRESET)
    assert command("run", "a.jsonl", *PRESET)[0] == 0
    assert [change["change"] for change in published("out/changes.json")] == ["gone"] * 5


@pytest.mark.parametrize(("moved", "code"), [(0, 3), (5, 0)])
def test_an_absent_page_fails_if_its_records_went_with_it(write, command, moved, code):
    write("deburr.yaml", "preset: product\nsources: {shop: 'raw/page*.jsonl'}")
    write("raw/page1.jsonl", items(200))
    last = write("raw/page2.jsonl", items(5, start=200))
    command("run")
    last.unlink()
    write("raw/page1.jsonl", items(200 + moved))
    assert command("run")[0] == code


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_ends_early_fails_only_where_records_would_go(write, command, pack):
    def cut(count):
        content = pack(json.dumps(items(count)).encode())
        Path("shop.json").write_bytes(content[: -30 if pack is bytes else -12])
        return command("run", "shop.json", *PRESET)

    assert [cut(count)[0] for count in (100, 100, 104)] == [0, 0, 0]
    code, text = cut(100)
    assert code == 3 and "published records are not in it" in text


@pytest.mark.parametrize(
    "dedup", ["", "dedup: {key: [sku]}", "dedup: {key: sku, prefer: cheapest}"]
)
def test_of_dated_files_the_newest_sighting_wins(write, command, published, dedup):
    write("deburr.yaml", "preset: product\nsources: {shop: 'raw/shop*'}\n" + dedup)
    write("raw/shop_2026-04-01.jsonl", items(3, brand="Acme"))
    write("raw/shop_2026-04-02.jsonl", items(2, factor=2))
    assert command("run")[0] == 0
    assert sorted((r["sku"], r["price"], r["_first_seen"][:10]) for r in published()) == [
        ("s0", 20, "2026-04-01"),
        ("s1", 22, "2026-04-01"),
        ("s2", 12, "2026-04-01"),
    ]


def test_snapshots_read_only_the_newest_date(write, command, published):
    write("deburr.yaml", "preset: product\nsources: {shop: {path: raw, snapshots: true}}")
    write("raw/2026-04-01/shop.jsonl", items(60))
    command("run")
    newest = write("raw/2026-04-02/shop.jsonl", items(59))
    assert command("run")[0] == 0
    assert [change["change"] for change in published("out/changes.json")] == ["gone"]
    newest.unlink()
    assert "its newest file is of 2026-04-01" in command("run")[1]


def test_kept_records_are_read_by_todays_config_and_deduplicated(write, command, published):
    def config(unit):
        fields = {"sku": "identifier", "size": {"type": "quantity", "unit": unit}}
        sources = {"a": "a.jsonl", "b": "b.jsonl"}
        rules = {"dedup": {"key": "sku"}, "health": {"on_failure": "keep_last"}}
        write("deburr.yaml", json.dumps({"sources": sources, "fields": fields, **rules}))

    config("g")
    write("a.jsonl", items(30, size="500 g"))
    absent = write("b.jsonl", items(30, start=30, size="500 g"))
    command("run")
    absent.unlink()
    write("a.jsonl", items(31, size="500 g"))
    config("kg")
    assert command("run")[0] == 0
    assert len({record["_id"] for record in published()}) == len(published()) == 60
    assert {str(record["size"]) for record in published()} == {"0.5"}
    assert sum(record["_stale"] for record in published()) == 29


def test_a_night_is_held_where_todays_config_cannot_read_the_kept_input(write, command):
    config = "preset: product\nhealth: {on_failure: keep_last}\nsources: {a: a.jsonl, b: %s}"
    write("deburr.yaml", config % "b.jsonl")
    write("a.jsonl", items())
    write("b.jsonl", items())
    command("run")
    write("deburr.yaml", config % "{path: new.jsonl, map: {price: cost}}")
    code, text = command("run")
    assert code == 3 and "cannot stand in" in text


@pytest.fixture
def pile(write, command):
    write("deburr.yaml", "preset: product\nsources: {shop: 'raw/shop*'}")
    days = [
        write(f"raw/shop_2026-04-0{day}.jsonl", items(rating=f"4.{day}")) for day in range(1, 6)
    ]
    assert command("run")[0] == 0
    return days


def test_a_broken_date_does_not_hide_among_the_earlier_ones(pile, write, command, published):
    write("raw/shop_2026-04-06.jsonl", items(factor=100, rating="4.5"))
    code, text = command("run")
    assert (code, "2026-04-06" in text) == (3, True)
    assert max(record["price"] for record in published()) == 69
    assert command("runs", "accept")[0] == 0
    write("raw/shop_2026-04-07.jsonl", items(factor=100, rating="4.5"))
    assert command("run")[0] == 0


def test_a_date_may_hold_only_a_few_new_items(pile, write, command, published):
    write("raw/shop_2026-04-06.jsonl", items(8, start=60, rating="4.5"))
    assert (command("run")[0], len(published())) == (0, 68)


def test_old_dates_may_be_cleared_away_but_not_the_newest(pile, command):
    newest = pile[-1].rename("aside")
    assert command("run")[0] == 3
    newest.rename(pile[-1])
    for path in pile[:-1]:
        path.unlink()
    assert command("run")[0] == 0


def test_an_accepted_absent_file_leaves_the_health_checks_on(write, command):
    write("deburr.yaml", "preset: product\nsources: {shop: [a.jsonl, b.jsonl]}")
    write("a.jsonl", items())
    second = write("b.jsonl", items(start=60))
    command("run")
    second.unlink()
    assert (command("run")[0], command("runs", "accept")[0]) == (3, 0)
    write("a.jsonl", items(61))
    assert command("run")[0] == 0
    write("a.jsonl", items(61, factor=100))
    assert command("run")[0] == 3


@pytest.mark.parametrize("count", [0, 20])
def test_one_empty_night_excuses_no_later_loss(write, command, count):
    write("deburr.yaml", "preset: product\nsources: {a: a.jsonl, b: b.jsonl}")
    write("a.jsonl", items())
    for records, code in (([], 0), (items(), 0), (items(count), 3)):
        write("b.jsonl", records)
        assert command("run")[0] == code


@pytest.mark.parametrize(("factor", "code"), [(1, 0), (100, 3)])
@pytest.mark.parametrize("edits", [["c: b.jsonl"], ["", "b: b.jsonl"]], ids=["renamed", "left out"])
def test_a_source_keeps_its_baseline(write, command, edits, factor, code):
    config = "preset: product\nsources: {a: a.jsonl, %s}"
    write("deburr.yaml", config % "b: b.jsonl")
    write("a.jsonl", items())
    write("b.jsonl", items())
    command("run")
    write("b.jsonl", items(61, factor=factor))
    for edit in edits:
        write("deburr.yaml", config % edit)
        outcome = command("run")
    assert outcome[0] == code


def test_changes_follow_the_survivor_of_a_link(write, published):
    config = "preset: product\nsources: {a: a.jsonl, b: b.jsonl}\ndedup: {prefer: cheapest}\n"
    link = "link: {by: [name], drop: true}"
    write("a.jsonl", items(20))
    before = set()
    for more, factor, sources in ((link, 1.25, "a"), (link, 0.875, "b"), ("", 0.875, "ab")):
        write("deburr.yaml", config + more)
        write(
            "b.jsonl",
            [one | {"price": f"€ {(10 + n) * factor:.2f}"} for n, one in enumerate(items(20))],
        )
        report = Pipeline(health=False, locale="en_IE").run().report
        assert {record["_source"] for record in published()} == set(sources)
        now = {record["_id"] for record in published()}
        changes = {one["_id"]: one["change"] for one in published("out/changes.json")}
        assert changes == dict.fromkeys(now - before, "new") | dict.fromkeys(before - now, "gone")
        assert report.changes == {"new": len(now - before), "changed": 0, "gone": len(before - now)}
        before = now


def test_a_replay_follows_a_renamed_or_removed_source(write):
    for name in "abc":
        write(f"{name}.jsonl", [{"price": "5"}])
    config = {"fields": {"price": "money"}, "currency": "EUR"}
    Pipeline(config, sources={name: f"{name}.jsonl" for name in "abc"}).run()
    sources = {"uk": {"path": "a.jsonl", "currency": "GBP"}, "b": "b.jsonl"}
    clean = Pipeline(config, sources=sources).replay().clean
    assert clean.select("_source", "price_currency").rows() == [("uk", "GBP"), ("b", "EUR")]
