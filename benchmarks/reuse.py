"""What a preview and a rerun cost when one of 20 sources is touched, beside a full run.

python benchmarks/reuse.py [--records 5000]
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import offers
from timing import cpu_seconds

from deburr import Pipeline
from deburr.decisions import Desk
from deburr.report.questions import Choice

SOURCES = 20


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=5000, help="in each source")
    records = parser.parse_args().records
    with tempfile.TemporaryDirectory() as path:
        folder, sources = Path(path), {f"s{n}": {"path": f"s{n}.jsonl"} for n in range(SOURCES)}
        for seed, source in enumerate(sources.values()):
            offers.write_lines(folder / source["path"], offers.offers(records, seed=seed))
        changed = folder / "s7.jsonl"
        changed.write_text(changed.read_text("utf-8").replace("Diesel", "Stoom", 9), "utf-8")
        config = offers.config() | {"sources": sources, "output": {"formats": ["jsonl"]}}
        (file := folder / "deburr.yaml").write_text(json.dumps(config))
        pipeline, store = Pipeline(file), folder / ".deburr"
        pipeline.run()  # so that nothing is left to import
        for name in (store, folder / "out"):
            shutil.rmtree(name)
        full, stored = cpu_seconds(pipeline.run), size(store)
        print(f"a full run: {full:.2f} CPU s, {stored:.1f} MB in the store")

        desk = Desk(pipeline)
        (asked,) = (one for one in desk.questions(0) if one.subject == "Stoom")
        choice = Choice(question=desk.question(asked.id).id, option="new")
        preview = cpu_seconds(lambda: desk.preview([choice]))
        print(f"a preview of a new term: {preview:.2f} CPU s, {preview / full:.0%} of that")

        changed.write_text(changed.read_text("utf-8").replace(",95", ",99"), "utf-8")
        rerun, added = cpu_seconds(pipeline.run), size(store) - stored
        print(f"a rerun: {rerun:.2f} CPU s, {rerun / full:.0%}; {added:.1f} MB more")


if __name__ == "__main__":
    main()
