"""A real scheduler, worker processes and an S3 server, all on 127.0.0.1."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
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
def start(write, monkeypatch):
    write("watch/sitecustomize.py", WATCH)
    monkeypatch.setenv("PYTHONPATH", str(Path("watch").absolute()))
    monkeypatch.setenv("ADDRESSES", str(Path("addresses").absolute()))
    processes = []

    def start(*arguments, port=None, **environment):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(
            subprocess.Popen(list(map(str, arguments)), env=os.environ | environment, **quiet)
        )
        deadline = time.monotonic() + 60
        while port:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return
            assert time.monotonic() < deadline, f"{arguments} did not start"
            time.sleep(0.1)

    yield start
    for process in processes:
        process.kill()
        process.wait()
    assert set(Path("addresses").read_text().split()) <= {"127.0.0.1", "::1"}


def test_a_cluster_on_s3_gives_the_local_records_though_a_worker_dies(
    start, write, needs, free_port, monkeypatch
):
    rclone = needs("rclone, as an S3 server,", shutil.which("rclone"))
    s3, scheduler = free_port(), free_port()
    Path("s3/bucket").mkdir(parents=True)
    for number in range(4):
        offers = [
            {"name": f"Offer {n}", "price": f"€ {n % 700},50"}
            for n in range(number * 500, number * 500 + 600)
        ]
        write(f"s3/bucket/raw/shop{number}.jsonl", [*offers, {"price": "x"}])
    start(
        rclone,
        "serve",
        "s3",
        "s3",
        "--addr",
        f"127.0.0.1:{s3}",
        "--auth-key",
        "key,secret",
        "--config",
        "",
        port=s3,
    )
    credentials = {
        "ENDPOINT_URL": f"http://127.0.0.1:{s3}",
        "ACCESS_KEY_ID": "key",
        "SECRET_ACCESS_KEY": "secret",
    }
    for name, value in (
        credentials | {"DEFAULT_REGION": "us-east-1", "EC2_METADATA_DISABLED": "true"}
    ).items():
        monkeypatch.setenv(f"AWS_{name}", value)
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

    folder = Path("s3/bucket/out", Path("s3/bucket/out/latest").read_text())
    parts = [
        Path("s3/bucket/out", name)
        for name in json.loads((folder / "clean.parts.json").read_text())
    ]
    assert Path("died").exists() and len(parts) == 4
    assert pl.read_parquet(parts).equals(pl.read_parquet("out/clean.parquet"))
    assert json.loads((folder / "report.json").read_text())["totals"] == {
        "read": 2404,
        "clean": 2100,
        "rejected": 4,
        "duplicates": 300,
    }
