"""The whole command on many small sites, beside the peer stack on the same files.

python benchmarks/sites.py [--sites 100] [--records 300]
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import offers
from timing import HERE, measure

ROUNDS = 3  # of which the median counts


def write_sites(folder, sites, records, *, varied):
    """Write each site's file, and give the config's sources."""
    sources = {}
    for number in range(sites):
        name, style = f"site{number:03}", offers.STYLES[number % len(offers.STYLES) * varied]
        keys = {field: f"{field}_{number}" for field in offers.CONFIG["fields"]} if varied else {}
        own = offers.offers(records, seed=name, style=style)
        renamed = ({keys.get(key, key): value for key, value in one.items()} for one in own)
        offers.write_lines(folder / f"{name}.jsonl", renamed)
        sources[name] = {"path": f"{name}.jsonl", "locale": style.locale, "map": keys}
    return sources


def first_night(folder):
    for name in (".deburr", "out"):
        shutil.rmtree(folder / name, ignore_errors=True)
    return measure("-m", "deburr", "run", "--format", "jsonl", cwd=folder)


def compare(folder, sites, records, *, varied):
    sources = write_sites(folder, sites, records, varied=varied)
    (folder / "deburr.yaml").write_text(json.dumps(offers.config() | {"sources": sources}))
    peer = measure(HERE / "peer.py", "deburr.yaml", "peer.jsonl", cwd=folder)
    ours = sorted(first_night(folder) for _ in range(ROUNDS))[ROUNDS // 2]
    counts = [
        len((folder / name).read_bytes().splitlines()) for name in ("out/clean.jsonl", "peer.jsonl")
    ]
    assert counts[0] == counts[1], f"they reject different records: {counts}"
    label = f"keys and {len(offers.STYLES)} locales differ" if varied else "alike"
    print(
        f"{sites} sites of {records}, {label}: {ours.cpu:.2f} CPU s and {ours.megabytes:.0f} MB, "
        f"the peer {peer.cpu:.2f} s and {peer.megabytes:.0f} MB: {peer.cpu / ours.cpu:.1f} times"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=100)
    parser.add_argument("--records", type=int, default=300)
    arguments = parser.parse_args()
    for varied in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), arguments.sites, arguments.records, varied=varied)


if __name__ == "__main__":
    main()
