"""deburr beside the peer stack, hand-written SQL and a plain copy, on the same seeded input.

python benchmarks/run.py [--records 500000] [--peer-records 20000]
"""

import argparse
import json
import tempfile
from datetime import datetime
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path

import offers
from timing import HERE, measure, run_deburr

ROUNDS = 3  # of which the median counts


def values(path, fields, count):
    with path.open(encoding="utf-8") as file:
        records = [json.loads(line, parse_float=Decimal) for line in islice(file, count)]
    kinds = {"price": Decimal} | dict.fromkeys(offers.DATE_FIELDS, datetime.fromisoformat)
    return {
        record["id"]: [record[name] and kinds.get(name, str)(record[name]) for name in fields]
        for record in records
    }


def check_agreement(folder, fields, count):
    ours, peer, sql = (
        values(folder / name, fields, count)
        for name in ("out/clean.jsonl", "peer.jsonl", "sql.jsonl")
    )
    for key, expected in peer.items():
        assert ours[key] == expected == sql[key], (ours[key], expected, sql[key])
    last = max(peer)
    assert peer.keys() == {key for key in ours if key <= last}, "they reject different records"
    return len(peer)


def compare(folder, records, peer_records, *, dates):
    source, sample, config = (
        folder / "offers.jsonl",
        folder / "sample.jsonl",
        offers.config(dates=dates),
    )
    offers.write_lines(source, offers.offers(records, dates=dates))
    offers.write_lines(sample, offers.offers(peer_records, dates=dates))
    script = partial(measure, cwd=folder)
    commands = {
        "peer stack": partial(script, HERE / "peer.py", sample, "peer.jsonl"),
        "deburr": partial(run_deburr, folder, config, source, "--format", "jsonl"),
        "hand-written SQL": partial(script, HERE / "sql.py", "clean", source, "sql.jsonl"),
        "the floor": partial(script, HERE / "sql.py", "copy", source, "copy.jsonl"),
    }
    # In turns, so that a slow spell of the machine hits them alike.
    rounds = [{name: command() for name, command in commands.items()} for _ in range(ROUNDS)]
    costs = {
        name: (
            peer_records if name == "peer stack" else records,
            sorted(one[name] for one in rounds)[ROUNDS // 2],
        )
        for name in commands
    }
    agreed = check_agreement(folder, list(config["fields"]), peer_records)
    print(
        f"\n{records:,} records {'with' if dates else 'without'} dates; the values of "
        f"{agreed:,} agree"
    )
    print(f"{'':18}{'records/CPU-s':>14}{'ratio':>8}{'CPU s':>8}{'wall s':>8}{'peak MB':>9}")
    base = peer_records / costs["peer stack"][1].cpu
    for name, (count, cost) in costs.items():
        rate = count / cost.cpu
        print(
            f"{name:18}{rate:14,.0f}{rate / base:8.1f}{cost.cpu:8.2f}{cost.wall:8.2f}"
            f"{cost.megabytes:9.0f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=500_000)
    parser.add_argument(
        "--peer-records", type=int, default=20_000, help="the peer takes the first so many"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for dates in (True, False):
            peer_records = min(arguments.records, arguments.peer_records * (1 if dates else 5))
            compare(Path(folder), arguments.records, peer_records, dates=dates)


if __name__ == "__main__":
    main()
