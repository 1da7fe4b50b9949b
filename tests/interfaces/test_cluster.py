"""A real scheduler, worker processes and an S3 server, all on 127.0.0.1."""

import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

# Every Python process that a test starts notes each address it turns to, and stays on loopback.
WATCH = """\
import os, sys
def note(event, arguments):
    is_contact = event in ("socket.connect", "socket.bind", "socket.sendto")
    if is_contact and isinstance(arguments[1], tuple):
        with open(os.environ["ADDRESSES"], "a") as file:
            print(arguments[1][0], file=file)
        if arguments[1][0] not in ("127.0.0.1", "::1"):
            raise OSError("only loopback")
sys.addaudithook(note)
"""
DIE_ONCE = """\
import os
def die_once(text):
    if text == "Offer 1500" and os.environ.get("IS_WORKER") and not os.path.exists("died"):
        open("died", "w").close()
        os.kill(os.getpid(), 9)
    return text
"""


@pytest.fixture
def loopback_only(write, monkeypatch):
    watch, addresses = write("watch/sitecustomize.py", WATCH).parent, write("addresses", "")
    monkeypatch.setenv("PYTHONPATH", str(watch.absolute()), prepend=os.pathsep)
    monkeypatch.setenv("ADDRESSES", str(addresses.absolute()))
    yield
    assert set(addresses.read_text().split()) <= {"127.0.0.1", "::1"}


def test_a_cluster_on_s3_gives_the_local_records_though_a_worker_dies(
    loopback_only, s3, start, write, free_port
):
    scheduler = free_port()
    for number in range(4):
        offers = [
            {"name": f"Offer {n}", "price": f"€ {n % 700},50"}
            for n in range(number * 500, number * 500 + 600)
        ]
        write(s3 / f"raw/shop{number}.jsonl", [*offers, {"price": "1 or 2"}])
    dask = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    start(*dask, "scheduler", *local, "--port", scheduler, port=scheduler)
    for _ in range(2):
        start(
            *dask,
            "worker",
            f"tcp://127.0.0.1:{scheduler}",
            *local,
            "--nthreads",
            1,
            "--no-nanny",
            IS_WORKER="1",
        )

    write("hooks.py", DIE_ONCE)
    config = {
        "sources": {f"shop{n}": f"s3://bucket/raw/shop{n}.jsonl" for n in range(4)},
        "fields": {"name": {"before": "die_once"}, "price": "money"},
        "fetched_at": "2026-01-01",
        "dedup": {"key": "name"},
        "plugins": "hooks.py",
    }
    write("local.yaml", json.dumps(config | {"output": {"formats": "parquet"}}))
    write(
        "deburr.yaml",
        json.dumps(
            config
            | {
                "store": "s3://bucket/store",
                "output": {"dir": "s3://bucket/out", "formats": "parquet"},
            }
        ),
    )
    for options in (["-c", "local.yaml"], ["--cluster", f"tcp://127.0.0.1:{scheduler}"]):
        subprocess.run([sys.executable, "-m", "deburr", "run", *options], check=True, timeout=180)

    out = s3 / "out"
    folder = out / (out / "latest").read_text()
    parts = [out / name for name in json.loads((folder / "clean.parts.json").read_text())]
    assert Path("died").exists() and len(parts) == 4
    assert pl.read_parquet(parts).equals(pl.read_parquet("out/clean.parquet"))
    assert json.loads((folder / "report.json").read_text())["totals"] == {
        "read": 2404,
        "clean": 2100,
        "rejected": 4,
        "duplicates": 300,
    }
