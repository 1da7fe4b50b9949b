"""A seeded simulation of the health checks: twenty sources drawn from real files, night by night.

python benchmarks/nights.py FOLDER [--nights 200] [--seed 1]
"""

import argparse
import os
import random
import re
import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import offers
import real_files

from deburr import Pipeline

SIZES = [30, 60, 120, 250, 500]
FIELDS = {
    "name": {"type": "text", "required": True},
    "price": {"type": "money", "parts": ["max", "per", "bound"], "required": True},
    "size": {"type": "quantity", "parts": ["max", "bound"], "on_error": "blank"},
}


def rewritten(key, change):
    return lambda chance, records: [r | {key: change(r)} for r in records]


CHANGES = {
    "cents for euros": rewritten("price", lambda r: f"{r['amount'] * 100:.0f} {r['currency']}"),
    "another currency": rewritten("price", lambda r: f"{r['amount']:.2f} CHF"),
    "another wording": rewritten("price", lambda r: f"from {r['currency']} {r['amount']:.2f}"),
    "the price is gone": rewritten("price", lambda r: None),
    "the size is gone": rewritten("size", lambda r: None),
    "a fifth is unreadable": lambda chance, records: [
        r | {"price": "loading"} if chance.random() < 0.2 else r for r in records
    ],
    "the crawl stops early": lambda chance, records: records[
        : int(len(records) * chance.uniform(0, 0.5))
    ],
}


def pools(folder):
    names = {
        "price": "price_raw",
        "size": "size_raw",
        "amount": "price",
        "currency": "price_currency",
    }
    for name, result, _ in real_files.results(folder):
        frame = result.clean.select("name", **names).drop_nulls(["name", "amount"])
        if frame.height and name != "jumbo":  # whose sizes and prices need settings of their own
            yield real_files.CONFIG["sources"][name]["locale"], frame.to_dicts()


class Site:
    """Each night a twentieth of its offers is replaced, and the crawl misses up to a seventh."""

    def __init__(self, chance, pool, size):
        self._chance, self._pool = chance, pool
        self._offers = chance.choices(pool, k=size)
        self.has_sizes = (
            sum(bool(re.search("[a-z]", r["size"] or "")) for r in pool) > len(pool) / 2
        )

    def crawl(self):
        chance = self._chance
        self._offers = [
            chance.choice(self._pool) if chance.random() < 0.05 else r for r in self._offers
        ]
        seen, faulty = chance.uniform(6 / 7, 1), chance.uniform(0, 0.02)
        return [
            r | {"price": None} if chance.random() < faulty else r
            for r in self._offers
            if chance.random() < seen
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nights", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance, sites, sources = random.Random(arguments.seed), {}, {}
    for number, (locale, pool) in enumerate(islice(cycle(pools(arguments.folder.absolute())), 20)):
        sites[f"s{number}"] = Site(chance, pool, SIZES[number % len(SIZES)])
        sources[f"s{number}"] = {"path": f"s{number}.jsonl", "locale": locale}
    nights, held = Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        pipeline = Pipeline({"sources": sources, "fields": FIELDS})
        for night in range(arguments.nights):
            kind = (
                chance.choice(list(CHANGES)) if night > 5 and chance.random() < 0.4 else "ordinary"
            )
            changed = chance.choice(
                [n for n, s in sites.items() if s.has_sizes or "size" not in kind]
            )
            for name, site in sites.items():
                records = site.crawl()
                if name == changed and kind in CHANGES:
                    records = CHANGES[kind](chance, records)
                offers.write_lines(
                    Path(f"{name}.jsonl"), ({k: r[k] for k in FIELDS} for r in records)
                )
            alarms = pipeline.run().report.health
            nights[kind] += 1
            held[kind] += any(kind == "ordinary" or alarm.source == changed for alarm in alarms)
    for kind in ("ordinary", *CHANGES):
        print(f"{kind:24}{held[kind]:4} of {nights[kind]:3} held back")
    print(
        f"{'all changes':24}{held.total() - held['ordinary']:4} of "
        f"{nights.total() - nights['ordinary']:3}"
    )


if __name__ == "__main__":
    main()
