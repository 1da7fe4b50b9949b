"""Small batches through Python and HTTP, beside the peer stack through the same interface.

python benchmarks/small_batches.py
"""

import os
import tempfile
import time
from statistics import median

import offers
import orjson
import peer
from fastapi import FastAPI, Request, Response
from fastapi.testclient import TestClient

from deburr import Pipeline
from deburr.server.app import create_app

ROUNDS = {1: 100, 100: 30, 1000: 12, 10_000: 3}
peer_app = FastAPI()


@peer_app.post("/clean")
async def clean(request: Request):
    return Response(orjson.dumps(list(peer.clean(orjson.loads(await request.body()))), default=str))


def posting(app):
    client = TestClient(app, "http://127.0.0.1").__enter__()
    headers = {"content-type": "application/json"}
    return lambda records: client.post(
        "/clean", content=orjson.dumps(records), headers=headers
    ).raise_for_status()


def milliseconds(call, batches):
    times = []
    for batch in batches:
        started = time.perf_counter()
        call(batch)
        times.append(time.perf_counter() - started)
    return median(times) * 1e3


def main():
    pipeline = Pipeline(offers.config())
    interfaces = {
        "Python": (
            lambda records: pipeline.clean(records).clean,
            lambda records: list(peer.clean(records)),
        ),
        "HTTP": (posting(create_app(pipeline)), posting(peer_app)),
    }
    print(f"{'':8}{'records':>8}{'ms':>8}{'peer':>8}{'ratio':>7}")
    for name, pair in interfaces.items():
        for call in pair:
            call(list(offers.offers(1000, seed=name)))
        for size, rounds in ROUNDS.items():
            batches = [list(offers.offers(size, seed=f"{name} {size} {n}")) for n in range(rounds)]
            ours, theirs = (milliseconds(call, batches) for call in pair)
            print(f"{name:8}{size:8,}{ours:8.1f}{theirs:8.1f}{theirs / ours:7.1f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
