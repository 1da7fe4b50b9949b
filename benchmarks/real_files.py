"""How many of the prices, sizes and dates in real files are read, and how fast.

python benchmarks/real_files.py FOLDER [--show]
"""

import argparse
import tempfile
import time
from pathlib import Path

import yaml
from timing import HERE

from deburr import Pipeline

CONFIG = yaml.safe_load((HERE / "real_files.yaml").read_text("utf-8"))
FIELDS = [name for name in CONFIG["fields"] if name != "name"]


def results(folder):
    """Each source's name, its result, and the CPU-seconds that it took."""
    for name, source in CONFIG["sources"].items():
        with tempfile.TemporaryDirectory() as scratch:
            pipeline = Pipeline(CONFIG, store=f"{scratch}/store", output={"dir": f"{scratch}/out"})
            started = time.process_time()
            result = pipeline.run(folder / source["path"], source=name)
            yield name, result, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="list the refusals")
    arguments = parser.parse_args()
    print(f"{'':14}{'records':>8}{'CPU s':>7}{'read':>8}{'refused':>8}")
    all_read = all_refused = 0
    for name, result, seconds in results(arguments.folder):
        groups = result.report.warnings + result.report.failures
        read = sum(result.clean[field].count() for field in FIELDS)
        refused = sum(group.count for group in groups)
        all_read, all_refused = all_read + read, all_refused + refused
        print(f"{name:14}{result.report.totals.read:8,}{seconds:7.2f}{read:8,}{refused:8,}")
        for group in groups if arguments.show else ():
            print(f"{group.count:12} {group.code}", *(repr(one.value) for one in group.examples))
    print(f"{all_read / (all_read + all_refused):.2%} of {all_read + all_refused:,} cells are read")


if __name__ == "__main__":
    main()
