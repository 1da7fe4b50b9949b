"""A store of format 1 opens whole.

The archive beside this file holds a project as commit e8bc39c left it, with invented offers. Each
two share their id fields. It has three runs: a good one, one where south's prices are 100
times too high and its last good records stand in, and the same input held back.
"""

import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from deburr import Pipeline
from deburr.store.runs import RunStore


@pytest.fixture(autouse=True)
def project(own_folder):
    with tarfile.open(Path(__file__).with_name("store-format-1.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall()


def identities(records):
    return {(r["_source"], r["model"], r["power"]): (r["_id"], r["_first_seen"]) for r in records}


def test_every_run_can_be_looked_at(command):
    runs = json.loads(command("runs", "--json")[1])
    assert [run["status"] for run in runs] == ["held", "published", "published"]
    assert Path(".deburr/format").read_text() == "3\n"
    for run in runs:
        assert command("rejects", run["run"])[0] == command("diff", run["run"])[0] == 0
    assert command("runs", "verify")[0] == command("runs", "restore", runs[-1]["run"])[0] == 0


def test_ids_first_sightings_and_the_baseline_outlive_a_prune(write, command, published):
    before = identities(published())
    assert command("runs", "prune", "--keep", 1)[0] == 0
    north = [json.loads(line) for line in Path("north.jsonl").read_text().splitlines()]
    write("north.jsonl", [r | {"price": f"€ {int(r['price'][2:]) + 5}"} for r in north[::-1]])
    assert command("run", "--format", "json")[0] == 0
    assert identities(published()) == before
    assert [r["price"] < 500 for r in published() if r["_stale"]] == [True] * 20
    assert published("out/report.json")["changes"] == {"new": 0, "changed": 20, "gone": 0}
    assert not Path("out/clean.csv").exists()
    with closing(sqlite3.connect("offers.db")) as connection:
        assert connection.execute("SELECT count(*), max(price) FROM clean").fetchone() == (40, 401)


def test_a_held_run_can_be_accepted(command, published):
    assert command("runs", "accept")[0] == 0
    accepted = published()
    assert command("run")[0] == 0
    assert identities(published()) == identities(accepted)
    assert not any(record["_stale"] for record in published())


def test_an_older_run_can_be_replayed(command, published):
    before = identities(published())
    assert command("replay", json.loads(command("runs", "--json")[1])[-1]["run"])[0] == 0
    assert identities(published()) == before


def assert_history_is_the_dataset(records, ended):
    versions = Pipeline("deburr.yaml").history()
    assert versions.drop_nulls("_valid_to")["_source"].to_list() == ["north"] * ended
    versions = versions.filter(versions["_valid_to"].is_null())
    expected = sorted((r["_id"], r["price"]) for r in records)
    assert sorted(versions.select("_id", "price").rows()) == expected


@pytest.mark.parametrize(("pruned", "ended"), [(0, 20), (1, 0)])
def test_the_runs_that_are_left_become_history(published, pruned, ended):
    for run in sorted(Path(".deburr/runs").iterdir())[:pruned]:
        shutil.rmtree(run)
    assert_history_is_the_dataset(published(), ended)


def test_a_migration_that_was_cut_short_starts_again(monkeypatch, published):
    with monkeypatch.context() as patch:
        patch.setattr(RunStore, "mark_format", lambda store: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            Pipeline("deburr.yaml").history()
    assert_history_is_the_dataset(published(), ended=20)
    assert len(list(Path(".deburr/history").glob("*/*/*"))) == 3  # both sources, then north alone
