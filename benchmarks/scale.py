"""Memory and speed at ten times the records, on one core and on two, and each stage's share.

python benchmarks/scale.py [--records 1000000]
"""

import argparse
import os
import shutil
import tempfile
import time
from collections import Counter
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import offers
from timing import cpu_seconds, run_deburr

from deburr import Pipeline

# What each stage calls. None of these calls another.
STAGES = {
    "archive": ["deburr.run.job:archive_inputs"],
    "read": ["deburr.run.task:_decoded", "deburr.read.stream:Window.fill"],
    "clean": ["deburr.run.task:clean_batch"],
    "store": ["deburr.store.frames:FolderFrames.put", "deburr.store.frames:FolderFrames.packed"],
    "dedup": ["deburr.run.deduplicate:resolve", "deburr.run.deduplicate:updated"],
    "encode": ["deburr.write.files:json_blocks"],
    "report": [
        "deburr.run.task:sample_of",
        "deburr.run.reporting:source_reports",
        "deburr.run.page:report_page",
    ],
}


def show(name, records, cost):
    per_million = cost.cpu / records * 1e6
    print(f"{name:34}{per_million:16.1f}{cost.wall:8.1f}{cost.megabytes:9.0f}", flush=True)


def tenfold(source, target, *, as_array):
    """The same offers under ten sets of ids. An array has no line break at all."""
    with target.open("wb") as file:
        file.write(b"[" * as_array)
        for digit in range(10):
            with source.open("rb") as lines:
                for line in lines:
                    own = line.replace(b'"L0', b'"L%d' % digit, 1)
                    file.write(own[:-1] + b"," if as_array else own)
        if as_array:
            file.seek(-1, os.SEEK_CUR)
            file.write(b"]")


def stage_shares(folder):
    seconds = Counter()

    def timed(stage, function):
        def call(*arguments, **options):
            started = time.process_time()
            try:
                return function(*arguments, **options)
            finally:
                seconds[stage] += time.process_time() - started

        return call

    for stage, targets in STAGES.items():
        for target in targets:
            module, _, path = target.partition(":")
            owner, _, name = path.rpartition(".")
            holder = getattr(import_module(module), owner) if owner else import_module(module)
            patch.object(holder, name, timed(stage, getattr(holder, name))).start()
    shutil.rmtree(folder / ".deburr")
    pipeline = Pipeline(folder / "deburr.yaml", output={"formats": "jsonl"})
    total = cpu_seconds(lambda: pipeline.run(folder / "offers.jsonl", workers=1))
    seconds["the rest"] = total - seconds.total()
    print("  ".join(f"{stage} {part / total:.0%}" for stage, part in seconds.most_common()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    records, cores = parser.parse_args().records, sorted(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        source, large = folder / "offers.jsonl", folder / "large"
        offers.write_lines(source, offers.offers(records))
        print(f"{'':34}{'CPU s a million':>16}{'wall s':>8}{'peak MB':>9}")
        for count in (1, 2):
            os.sched_setaffinity(0, cores[:count])
            costs = (
                run_deburr(folder, offers.config(), source, "--format", "jsonl") for _ in range(3)
            )
            show(f"{records:,} on {count} of the cores", records, min(costs))
        for name, as_array in (("as JSON Lines", False), ("as one array", True)):
            tenfold(source, large, as_array=as_array)
            cost = run_deburr(folder, offers.config(), large, "--format", "jsonl")
            show(f"{10 * records:,} {name}", 10 * records, cost)
        stage_shares(folder)


if __name__ == "__main__":
    main()
