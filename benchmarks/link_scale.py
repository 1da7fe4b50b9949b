"""The time and memory of linking, for 300 shops with invented products, at two sizes.

python benchmarks/link_scale.py [--records 1000000]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

import polars as pl

from deburr.dedup.link import find_links

SHOPS = 300


def words(chance, count):
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(count)]


def catalogue(records):
    """Offers of products that are in 1 to 6 shops. Words are as unevenly used as in real names."""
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

    rows = []
    while len(rows) < records:
        name, number = product(), len(rows)
        for shop in chance.sample(range(SHOPS), chance.choice([1, 1, 2, 3, 4, 6])):
            rows.append((" ".join(reworded(name)), str(shop), number))
    return pl.DataFrame(rows[:records], ["name", "_source", "product"], orient="row")


def link(path):
    """Links all records, and then as if one in a hundred had changed."""
    records, earlier = pl.read_parquet(path), None
    for label in ("all", "1% changed"):
        start = time.process_time()
        found = find_links(records, ["name"], [], within=False, earlier=earlier)
        print(f"{records.height:,} records, {label}: {time.process_time() - start:.1f} CPU s")
        if earlier is None:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            groups, products = found["group"].n_unique(), records["product"].n_unique()
            print(f"  {groups:,} groups for {products:,} products, {peak} MB")
        is_changed = (pl.col("index") % 100 == 0).any().over("group")
        earlier = found.with_row_index().select(pl.when(~is_changed).then("group")).to_series()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--link", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.link:
        link(options.link)
        return
    for records in (options.records // 10, options.records):
        with tempfile.TemporaryDirectory() as folder:
            catalogue(records).write_parquet(path := Path(folder, "offers.parquet"))
            subprocess.run([sys.executable, __file__, "--link", path], check=True)


if __name__ == "__main__":
    main()
