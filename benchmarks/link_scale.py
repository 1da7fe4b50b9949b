"""The time and memory of linking, for two shops with invented products, at two sizes.

python benchmarks/link_scale.py [--records 1000000]
"""

import argparse
import json
import random
import tempfile
from itertools import accumulate
from pathlib import Path

import offers
from timing import measure

CONFIG = {"sources": {"a": "a.jsonl", "b": "b.jsonl"}, "fields": {"name": "text"}}


def words(chance, count):
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(count)]


def write_shops(folder, records):
    """Half of the products are in both shops. Words are as unevenly used as in real names."""
    chance = random.Random(1)
    brands, terms = words(chance, 3000), words(chance, 50_000)
    weights = list(accumulate(1 / rank for rank in range(1, len(terms) + 1)))

    def product():
        described = chance.choices(terms, cum_weights=weights, k=chance.randint(2, 5))
        return [chance.choice(brands), *described, f"{chance.randrange(1, 40) * 50} g"]

    def reworded(name):
        return [
            name[0].upper(),
            *chance.sample(name[1:-1], len(name) - 2),
            name[-1].replace(" ", ""),
        ]

    ours = [product() for _ in range(records // 2)]
    theirs = [reworded(name) if at % 2 else product() for at, name in enumerate(ours)]
    for shop, names in (("a", ours), ("b", theirs)):
        offers.write_lines(folder / f"{shop}.jsonl", ({"name": " ".join(n)} for n in names))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    most = parser.parse_args().records
    for records in (most // 10, most):
        with tempfile.TemporaryDirectory() as path:
            folder = Path(path)
            write_shops(folder, records)
            (folder / "deburr.yaml").write_text(json.dumps(CONFIG | {"link": {"by": "name"}}))
            cost = measure("-m", "deburr", "run", cwd=folder)
            groups = json.loads((folder / "out/report.json").read_bytes())["links"]["groups"]
        print(
            f"{records:,} records: {groups:,} groups for {records // 4:,} true pairs, "
            f"{cost.cpu:.1f} CPU s, {cost.wall:.1f} s, {cost.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
