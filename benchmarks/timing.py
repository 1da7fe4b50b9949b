"""Whole commands, timed with their start-up."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
# An installed program finds its byte code, so the first round may write it.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def measure(*arguments, cwd):
    os.sync()  # or this one pays for what the last one wrote
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], cwd=cwd, env=ENVIRONMENT, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return Cost(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024
    )


def run_deburr(folder, config, source, *options):
    """A first run, so that the input is archived too."""
    for name in (".deburr", "out"):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "deburr.yaml").write_text(json.dumps(config | {"sources": {"lease": str(source)}}))
    return measure("-m", "deburr", "run", *options, cwd=folder)


def cpu_seconds(work):
    """Of all threads of this process."""
    started = time.process_time()
    work()
    return time.process_time() - started
