"""Replays the files that real scrapers committed night after night, and counts the held nights.

python benchmarks/nights.py NIGHTS.jsonl CLONES [--accept | --backfill NIGHTS]

Each line of NIGHTS.jsonl has a `repo`, the `path` of its file, a `locale`, the `key`, `name` and
`price` of a record, and `nights`: each a `commit` and a `date`, perhaps `broken` or `doubtful`.
CLONES holds a clone of each repository, in a folder called `owner+name`.
--backfill compares the history's price changes with those that plain Python finds in the files.
"""

import argparse
import json
import logging
import re
import subprocess
import tempfile
from collections import Counter
from contextlib import chdir
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from deburr import Pipeline

LABELS = ("broken", "doubtful", "good")
PRICE = {"type": "money", "parts": ["per", "bound"], "required": True}


def is_nested(scraper):
    """A file such as {"prijzen": {make: {model: price}}} has its key in angle brackets."""
    return scraper["key"][0].startswith("<")


def price_key(scraper):
    return "price" if is_nested(scraper) else scraper["price"]


def config_of(scraper):
    key = [name.strip("<>") for name in scraper["key"]]
    fields = dict.fromkeys([*key, scraper["name"].strip("<>")], "text")
    price = price_key(scraper)
    return {
        "locale": scraper["locale"],
        "sources": {"site": f"night{Path(scraper['path']).suffix}"},
        "fields": fields | ({price: PRICE} if price else {}),
        "id": key,
    }


def content_of(scraper, night, clones):
    clone = clones / scraper["repo"].replace("/", "+")
    clone = clone / "repo" if (clone / "repo").is_dir() else clone
    command = ["git", "-C", clone, "show", f"{night['commit']}:{scraper['path']}"]
    content = subprocess.run(command, capture_output=True, check=True).stdout
    if not is_nested(scraper):
        return content
    makes = json.loads(content)["prijzen"]
    offers = [
        {"make": make, "model": model, "price": price}
        for make, models in makes.items()
        for model, price in models.items()
    ]
    return json.dumps(offers).encode()


def replay(scraper, clones, accepts):
    """Each night's label, and whether it was held."""
    config = config_of(scraper)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        pipeline = Pipeline(config)
        for night in scraper["nights"]:
            Path(config["sources"]["site"]).write_bytes(content_of(scraper, night, clones))
            report = pipeline.run().report
            label = next((name for name in LABELS if night.get(name)), "good")
            is_held = report.status == "held"
            if is_held != (label == "broken") and label != "doubtful":
                alarms = "; ".join(map(str, report.health)) or "published"
                print(f"  {night['date'][:10]} {label}: {alarms}")
            if is_held and accepts and label == "good":
                pipeline.accept()
            yield label, is_held


def plain_prices(scraper, path):
    """Each key's prices in a file, read without deburr."""
    config, prices = config_of(scraper), {}
    for record in json.loads(path.read_bytes(), parse_float=Decimal):
        price = record.get(price_key(scraper))
        if isinstance(price, str):
            group, mark = ".," if scraper["locale"] == "nl_NL" else ",."
            amount = re.search(r"[€$]\s*(\d+(?:[.,]\d+)*)", price)
            price = amount and amount[1].replace(group, "").replace(mark, ".")
        if price is not None:
            key = tuple(" ".join((record.get(name) or "").split()) for name in config["id"])
            prices.setdefault(key, set()).add(Decimal(price))
    return prices


def compare_backfill(scraper, clones, count):
    """Commits get a day each, since some scrapers commit several times a day."""
    config, first = config_of(scraper), date.fromisoformat(scraper["nights"][0]["date"][:10])
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        Path("old").mkdir()
        for number, night in enumerate(scraper["nights"][:count]):
            path = Path("old", f"{first + timedelta(number)}.json")
            path.write_bytes(content_of(scraper, night, clones))
        pipeline = Pipeline(config)
        nights = pipeline.backfill("old")
        published = [night for night in nights if night.status == "published"]
        prices = [(one.day, plain_prices(scraper, Path(one.files[0]))) for one in published]
        versions = pipeline.history().to_dicts()
    # A key with several prices in one file has no one change to compare.
    unclear = {key for _, own in prices for key in own if len(own[key]) > 1}
    expected = {
        (day, key, *old[key], *new[key])
        for (_, old), (day, new) in pairwise(prices)
        for key in (old.keys() & new.keys()) - unclear
        if old[key] != new[key]
    }
    price = price_key(scraper)
    found = {
        (new["_valid_from"].date(), key, old[price], new[price])
        for old, new in pairwise(versions)
        if (old["_id"], old["_valid_to"]) == (new["_id"], new["_valid_from"])
        and old[price] != new[price]
        and (key := tuple(new[name] or "" for name in config["id"])) not in unclear
    }
    return (
        f"{len(published)} of {len(nights)} nights published, {len(expected)} price changes, "
        f"{len(expected - found)} missed, {len(found - expected)} false, "
        f"{len(unclear)} keys with several prices left out"
    )


def summary(outcomes):
    return ", ".join(
        f"{outcomes[label, True]} of {total} {label} held"
        for label in LABELS
        if (total := outcomes[label, True] + outcomes[label, False])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nights", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--accept", action="store_true", help="accept each good night that is held")
    parser.add_argument("--backfill", type=int, metavar="NIGHTS", help="of each scraper")
    arguments = parser.parse_args()
    logging.getLogger("deburr").setLevel(logging.CRITICAL)
    total = Counter()
    for scraper in map(json.loads, arguments.nights.read_text(encoding="utf-8").splitlines()):
        if arguments.backfill:
            outcome = compare_backfill(scraper, arguments.clones.absolute(), arguments.backfill)
            print(f"{scraper['repo']}: {outcome}", flush=True)
            continue
        outcomes = Counter(replay(scraper, arguments.clones.absolute(), arguments.accept))
        print(f"{scraper['repo']}: {summary(outcomes)}")
        total += outcomes
    if total:
        print(f"All: {summary(total)}")


if __name__ == "__main__":
    main()
