"""A process that stays alive sees what others have put on S3 since."""

import json
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient
from s3fs import S3FileSystem

from deburr import Pipeline
from deburr.server.app import create_app


def offers(count):
    return [{"name": f"Item {n}", "price": f"€ {n + 1},50"} for n in range(count)]


@pytest.mark.parametrize("path", ["s3://bucket/raw/", "s3://bucket/raw/*.jsonl"])
def test_a_second_run_reads_new_files(path, s3, write):
    pipeline = Pipeline.from_preset("product", locale="nl", sources={"shop": path})
    write(s3 / "raw/a.jsonl", offers(5))
    assert pipeline.run().report.totals.read == 5
    other_client = S3FileSystem(skip_instance_cache=True)
    other_client.pipe("bucket/raw/b.jsonl", write("b.jsonl", offers(6)).read_bytes())
    assert pipeline.run().report.totals.read == 11


def test_a_server_shows_a_run_of_another_process(s3, write):
    config = {"preset": "product", "sources": {"shop": "shop.jsonl"}, "store": "s3://bucket/store"}
    write("deburr.yaml", json.dumps(config | {"locale": "nl"}))
    client = TestClient(create_app(Pipeline()), base_url="http://127.0.0.1")
    for count in (5, 6):
        write("shop.jsonl", offers(count))
        subprocess.run([sys.executable, "-m", "deburr", "run"], check=True, timeout=120)
        assert client.get("/records").json()["total"] == count
