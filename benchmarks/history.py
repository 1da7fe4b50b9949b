"""What the history costs: a second night against the first, and many nights in a row.

python benchmarks/history.py OFFERS.jsonl CONFIG.yaml [--records N] [--nights N] [--nightly N]

Each offer has a `price`, and each night changes that of 2% of them.
"""

import argparse
import json
import shutil
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median

from timing import measure

ONE_IN = 50
TRIES = 3


def nights(folder, arguments, records, count):
    """Each night's cost, and the bytes that it added to the history."""
    shutil.copy(arguments.config, folder / "deburr.yaml")
    with arguments.offers.open("rb") as file:
        lines = list(islice(file, records))
    size = 0
    for night in range(count):
        for at in range(night % ONE_IN, len(lines), ONE_IN) if night else ():
            offer = json.loads(lines[at]) | {"price": f"€ {200 + (at + night) % 1999},01 p/m"}
            lines[at] = json.dumps(offer).encode() + b"\n"
        (folder / "offers.jsonl").write_bytes(b"".join(lines))
        cost = measure("-m", "deburr", "run", "offers.jsonl", cwd=folder)
        before = size
        size = sum(path.stat().st_size for path in folder.glob(".deburr/history/**/*.parquet"))
        yield cost, size - before


def two_nights(folder, arguments):
    (first, _), (second, _) = nights(folder, arguments, arguments.records, 2)
    print(f"{arguments.records:,} records\n  first: {first}\n  second: {second}")
    print(f"  ratio: {second.wall / first.wall:.2f} wall, {second.cpu / first.cpu:.2f} CPU")


def many_nights(folder, arguments):
    _, *later = nights(folder, arguments, arguments.nightly, arguments.nights)
    print(f"{arguments.nights} nights of {arguments.nightly:,} records")
    quarter = max(len(later) // 4, 1)
    for name, own in {"first": later[:quarter], "last": later[-quarter:]}.items():
        cpu, added = median(cost.cpu for cost, _ in own), median(size for _, size in own)
        print(f"  a night of the {name} quarter: {cpu:.2f} s of CPU, adds {added:,.0f} bytes")
    item = json.loads((folder / "out/changes.json").read_bytes())[0]["_id"]
    lookup = f"import deburr; assert deburr.Pipeline('deburr.yaml').history('{item}').height"
    for name, command in {"one item": ("-c", lookup), "runs": ("-m", "deburr", "runs")}.items():
        print(f"  {name}: {min(measure(*command, cwd=folder) for _ in range(TRIES))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offers", type=Path)
    parser.add_argument("config", type=Path)
    parser.add_argument("--records", type=int, default=1_000_000, help="in the two nights")
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--nightly", type=int, default=50_000, help="records in each of those")
    arguments = parser.parse_args()
    for benchmark in (two_nights, many_nights):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch), arguments)


if __name__ == "__main__":
    main()
