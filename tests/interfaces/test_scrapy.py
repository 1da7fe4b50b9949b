"""Real crawls, each in its own process."""

import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
import scrapy
from fastapi.testclient import TestClient

from deburr import Pipeline
from deburr.server.app import create_app

CONFIG = """\
fields:
  name: {type: text, required: true}
  price: money
  posted: date
"""
RECORDS = [
    {"name": f"CafÃ© {n}", "price": f"€ 1.29{n},50", "posted": f"2{n}/05/2026"} for n in range(8)
]
RECORDS += [
    {"name": "Late", "price": "€ 5", "posted": "04/05/2026"},
    {"name": "", "price": "€ 1", "posted": None},
]
PAGES = [RECORDS[start : start + 2] for start in range(0, 8, 2)]
LOOPS = {
    "asyncio reactor": {},
    "other reactor": {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"},
    "no reactor": {"TWISTED_REACTOR_ENABLED": False},
}


@pytest.fixture
def crawl(write):
    """Gives deburr's stats as Scrapy dumps them, or None if the crawl was killed."""
    write("deburr.yaml", CONFIG)

    def crawl(pages=PAGES, **settings):
        write("pages.json", json.dumps(pages))
        arguments = [sys.executable, Path(__file__).with_name("spider.py"), json.dumps(settings)]
        done = subprocess.run(arguments, stdout=subprocess.PIPE, timeout=120)
        return json.loads(done.stdout or "null")

    return crawl


def values(records):
    return [
        (r["name"], Decimal(r["price"]), r["price_currency"], str(r["posted"]), r["_id"])
        for r in records
    ]


def feed():
    return list(map(json.loads, Path("feed.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("loop", LOOPS)
def test_every_door_gives_the_same_values(loop, crawl, write, command, published):
    if loop == "no reactor" and scrapy.version_info < (2, 15):
        pytest.skip("this Scrapy needs a reactor")
    write("shop.json", json.dumps(RECORDS))
    shop = Pipeline(write("deburr.yaml", CONFIG + "sources: {shop: shop.json}"))
    stats = crawl([RECORDS], **LOOPS[loop])
    by_scrapy = values(published())
    # On the first night the ambiguous date waits for the end of the crawl.
    keys = ("items/clean", "items/waiting", "items/rejected", "clean", "status")
    assert [stats[key] for key in keys] == [8, 1, 1, 9, "published"]
    assert values(feed()) == by_scrapy[:8]
    assert by_scrapy[-1][3] == "2026-05-04"
    assert not list(Path(".deburr/incoming").iterdir())

    assert command("run")[0] == 0
    client = TestClient(create_app(shop), base_url="http://127.0.0.1")
    by_http = client.post("/clean?source=shop", json=RECORDS).json(parse_float=Decimal)
    assert (
        by_scrapy
        == values(published())
        == values(shop.clean(RECORDS).to_dicts())
        == values(by_http["clean"])
    )
    assert by_http["rejected"][0]["row"] == 10


@pytest.mark.parametrize(
    ("stop", "reason"), [("SIGTERM", "shutdown"), ("close", "banned"), ("start", "start_error")]
)
def test_a_stopped_crawl_makes_nothing_gone(stop, reason, crawl, write, published):
    Pipeline().run(write("shop.jsonl", RECORDS[:8]))
    assert crawl(STOP=stop)["status"] == "held"
    assert len(published()) == 8
    shop = Pipeline()
    report = (shop.store.run_folder(shop.latest().id) / "report.html").read_text("utf-8")
    assert f"the crawl was stopped ({reason})" in report


def test_a_resumed_crawl_has_all_its_parts_and_the_next_crawl_none(crawl, published):
    assert crawl(JOBDIR="job", STOP="SIGTERM")["status"] == "paused"
    assert not Path("out").exists()
    stats = crawl(JOBDIR="job")
    assert (stats["status"], stats["read"], len(published())) == ("published", 8, 8)
    assert [item["_row"] for item in feed()] == list(range(1, 9))
    assert crawl([*PAGES, RECORDS[:3]], JOBDIR="job", FIRST_PAGE=4)["read"] == 3


def test_a_killed_job_keeps_its_whole_lines(crawl, published):
    assert crawl(JOBDIR="job", STOP="SIGTERM")["status"] == "paused"
    with Path("job/deburr-items.jsonl").open("ab") as items:
        items.write(b'{"name": "Cut o')
    stats = crawl(JOBDIR="job")
    assert (stats["read"], stats["rejected"], len(published())) == (8, 0, 8)


def test_a_job_that_lost_its_queue_in_a_kill_makes_nothing_gone(crawl, write, published):
    Pipeline().run(write("shop.jsonl", RECORDS[:8]))
    assert crawl(JOBDIR="job", STOP="SIGKILL") is None
    assert crawl(JOBDIR="job", FIRST_PAGE=2)["status"] == "held"
    assert len(published()) == 8


def test_a_crawl_with_its_store_on_s3(s3, crawl, write, published):
    write("deburr.yaml", CONFIG + "store: s3://bucket/store")
    assert crawl()["status"] == "published"
    assert len(published()) == 8
    assert len(list(s3.glob("store/archive/*/*"))) == 1
