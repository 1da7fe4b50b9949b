import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

from deburr import Pipeline
from deburr.config.edit import with_setting
from deburr.server.app import create_app

CONFIG = """\
    # Our shop.
    sources:
      shop: shop.json  # every night
    fields:
      name: {type: text, required: true}
      price: money
      posted: date
      fuel: {type: category, vocabulary: fuel}
"""
RECORDS = [
    {"name": f"CafÃ© {n}", "price": f"€ 1.29{n},50", "posted": f"2{n}/05/2026"} for n in range(8)
]
RECORDS += [
    {"name": "Late", "price": "€ 5", "posted": "04/05/2026"},
    {"name": "", "price": "€ 1", "posted": None},
]


@pytest.fixture
def shop(write):
    write("shop.json", json.dumps(RECORDS))
    return Pipeline.from_file(write("deburr.yaml", CONFIG))


@pytest.fixture
def client(shop):
    shop.run()
    return TestClient(create_app(shop), base_url="http://127.0.0.1")


def test_a_request_is_never_surveyed(shop):
    answer = (
        TestClient(create_app(shop), base_url="http://127.0.0.1")
        .post("/clean", json=RECORDS)
        .json()
    )
    assert [one["problems"][0]["code"] for one in answer["rejected"]] == ["ambiguous", "required"]


def test_paging_holds_while_a_new_run_is_published(client, shop, write):
    first = client.get("/records?price__gt=1291&name__contains=CAFÉ&sort=-price&limit=4").json()
    write("shop.json", json.dumps(RECORDS[2:]))
    shop.run()
    second = client.get(first["next"]).json()
    assert [record["name"][-1] for record in first["records"] + second["records"]] == list(
        "7654321"
    )
    assert (second["next"], client.get("/records").json()["total"]) == (None, 7)


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ({"url": "/records?prise=1"}, 422, "did you mean 'price'"),
        ({"url": "/records?price__lt=cheap"}, 422, "price__lt"),
        ({"url": "/runs/..%2F..%2Fetc/report"}, 404, ""),
        ({"url": "/records", "headers": {"Host": "evil.example"}}, 403, "localhost"),
        ({"url": "/records", "headers": {"Sec-Fetch-Site": "cross-site"}}, 403, "other sites"),
        (
            {
                "method": "POST",
                "url": "/review/choices",
                "headers": {"Origin": "http://127.0.0.1:9"},
            },
            403,
            "other sites",
        ),
        ({"method": "POST", "url": "/clean?source=shp", "json": []}, 422, "source"),
        ({"method": "POST", "url": "/clean", "content": b"[" * 100_000}, 422, "body"),
        ({"method": "POST", "url": "/clean", "json": [{}] * 10_001}, 413, "10,000"),
        ({"method": "POST", "url": "/clean", "content": iter([b" " * (17 << 20)])}, 413, "16 MB"),
        ({"url": "/metrics"}, 200, 'deburr_last_run_records{outcome="clean",source="shop"} 9'),
        ({"url": "/runs/latest/rejects"}, 200, "required"),
    ],
)
def test_answers(client, request_, status, message):
    response = client.request(**{"method": "GET"} | request_)
    assert (response.status_code, message in response.text) == (status, True), response.text


def test_a_token_is_needed_where_one_is_set(shop):
    client, token = TestClient(create_app(shop, "0123456789abcdef")), "0123456789abcdef"
    assert (
        client.get("/runs").status_code
        == client.get("/runs", auth=("", "wrong")).status_code
        == 401
    )
    assert (
        client.get("/runs", headers={"Authorization": f"Bearer {token}"}).json()
        == client.get("/runs", auth=("", token)).json()
        == []
    )


def test_schemathesis_finds_no_server_error(client, serving):
    schemathesis = Path(sys.executable).with_name("schemathesis")
    options = [
        "--checks",
        "not_a_server_error",
        "--max-examples",
        "15",
        "--seed",
        "1",
        "--phases",
        "coverage,fuzzing",
    ]
    run = subprocess.run(
        [schemathesis, "run", f"{serving()}/openapi.json", *options], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout


def test_fifty_clients_during_a_reload_and_a_publish(client, shop, serving, write):
    address, done = serving(), threading.Event()

    def ask(number):
        seen = set()
        while not (done.is_set() and seen):
            answer = http.post("/clean", json=RECORDS) if number % 2 else http.get("/records")
            records = answer.raise_for_status().json()["clean" if number % 2 else "records"]
            assert len(records) == 9
            (is_rounded,) = {isinstance(record["price"], int) for record in records}
            seen.add(is_rounded)
        return seen

    with (
        httpx.Client(base_url=address, timeout=60, trust_env=False) as http,
        ThreadPoolExecutor(50) as pool,
    ):
        http.get("/health")
        clients = [pool.submit(ask, number) for number in range(50)]
        write("deburr.yaml", CONFIG.replace("price: money", "price: {type: money, round: 0}"))
        shop.run()
        done.set()
        assert all(client.result() for client in clients)
        assert ask(0) == ask(1) == {True}


def test_an_edit_changes_nothing_else():
    text = (
        "fetched_at: 2026-04-03T10:00:00Z  # why\nfields:\n    a:\n        missing: [007, no, "
        "1.50]\n"
    )
    assert with_setting(text, ["fields", "a", "missing"], ["null"]) == text.replace(
        "]", ', "null"]'
    )
