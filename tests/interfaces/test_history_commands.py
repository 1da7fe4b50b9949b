import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from deburr import Pipeline
from deburr.server.app import create_app

CONFIG = """\
    locale: en_GB
    sources: {shop: shop.json, mart: mart.json}
    fields: {name: text, price: money}
    id: [name]
"""


def records(**prices):
    usual = {f"item{n}": f"€{n + 10}.90" for n in range(20)}
    return json.dumps([{"name": n, "price": p} for n, p in (usual | prices).items() if p])


def statuses(nights):
    return [night.status for night in nights]


@pytest.fixture
def shop(write):
    pipeline = Pipeline(write("deburr.yaml", CONFIG))
    Path("old").mkdir()
    write("old/shop_2026-01-01.json", records())
    write("old/mart_2026-01-01.json", json.dumps([{"name": "lamp", "price": "€5"}]))
    write("old/shop_2026-01-02.json", "<html>")
    write("old/shop_2026-01-03.json", records(item0="€12.00", item1="£99", item2=None))
    write("old/notes.json", "[]")
    return pipeline


def test_backfill_skips_broken_nights_and_keeps_absent_sources(shop):
    nights = shop.backfill("old")
    assert statuses(nights) == ["published", "skipped", "published", "skipped"]
    assert nights[1].reason
    assert nights[3].files == ["old/notes.json"]
    history = shop.history()
    assert [t.day for t in history.filter(name="item0")["_valid_from"]] == [1, 3]
    assert history.filter(name="lamp")["_valid_to"].to_list() == [None]


def test_backfill_goes_on_after_an_interruption_and_doubles_nothing(shop, write):
    def interrupt(night):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shop.backfill("old", on_night=interrupt)
    assert statuses(shop.backfill("old"))[:3] == ["already published", "skipped", "published"]
    history = shop.history()
    write("old/shop_2025-12-31.json", records(item0="€1"))
    assert "published" not in statuses(shop.backfill("old"))
    assert shop.history().equals(history)
    write("old/mart_2026-01-03.json", json.dumps([{"name": "lamp", "price": "€6"}]))
    assert statuses(shop.backfill("old")).count("published") == 1
    assert shop.history().height == history.height + 1


def test_backfill_never_goes_over_a_newer_run(shop, write, command):
    write("shop.json", records())
    run = shop.run("shop.json").report.run
    code, output = command("backfill", "old")
    assert code == 3
    assert "history is newer" in output
    assert shop.latest().id == run


def test_history_by_id_field_and_move(shop, command):
    shop.backfill("old")
    item = shop.history().filter(name="item0")["_id"][0]
    listed = json.loads(command("history", item, "--json")[1], parse_float=str)
    assert [one["price"] for one in listed] == ["10.90", "12.00"]
    assert "2026-01-03" in command("history", "name=item2", "_source=shop")[1]
    moves = ("history", "--moves", "price", "--since")
    (move,) = json.loads(command(*moves, "2026-01-03", "--json")[1], parse_float=str)
    assert (move["_before"], move["_after"], move["_percent"]) == ("10.90", "12.00", "10.1")
    assert "10.1" in command(*moves, "2026-01-01")[1]
    assert "No moves" in command(*moves, "2026-01-04")[1]
    for wrong in (["beef"], ["nmae=x"], ["--moves", "name"], []):
        assert command("history", *wrong)[0] == 2

    client = TestClient(create_app(shop), base_url="http://127.0.0.1")
    assert client.get(f"/records/{item}/history").json(parse_float=str) == {"versions": listed}
    assert client.get("/records/beef/history").status_code == 404
    assert "/records/{id}/history" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize("folder", [".", "old/out"])
def test_backfill_leaves_out_its_own_output_and_nothing_else(write, folder):
    Path("old").mkdir()
    write("old/shop_2026-01-01.json", records())
    output = {"dir": folder, "database": "sqlite:///old/clean.db"}
    pipeline = Pipeline({"fields": {"name": "text", "price": "money"}, "output": output})
    assert statuses(pipeline.backfill("old")) == ["published"]
    assert statuses(pipeline.backfill("old")) == ["already published"]
