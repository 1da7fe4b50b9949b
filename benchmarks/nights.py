"""Replays the files that real scrapers committed night after night, and counts the held nights.

python benchmarks/nights.py NIGHTS.jsonl CLONES [--accept]

Each line of NIGHTS.jsonl has a `repo`, the `path` of its file, a `locale`, the `key`, `name` and
`price` of a record, and `nights`: each a `commit` and a `date`, perhaps `broken` or `doubtful`.
CLONES holds a clone of each repository, in a folder called `owner+name`.
"""

import argparse
import json
import logging
import subprocess
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

from deburr import Pipeline

LABELS = ("broken", "doubtful", "good")
PRICE = {"type": "money", "parts": ["per", "bound"], "required": True}


def is_nested(scraper):
    """A file such as {"prijzen": {make: {model: price}}} has its key in angle brackets."""
    return scraper["key"][0].startswith("<")


def config_of(scraper):
    key = [name.strip("<>") for name in scraper["key"]]
    fields = dict.fromkeys([*key, scraper["name"].strip("<>")], "text")
    price = "price" if is_nested(scraper) else scraper["price"]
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
    arguments = parser.parse_args()
    logging.getLogger("deburr").setLevel(logging.CRITICAL)
    total = Counter()
    for scraper in map(json.loads, arguments.nights.read_text(encoding="utf-8").splitlines()):
        outcomes = Counter(replay(scraper, arguments.clones.absolute(), arguments.accept))
        print(f"{scraper['repo']}: {summary(outcomes)}")
        total += outcomes
    print(f"All: {summary(total)}")


if __name__ == "__main__":
    main()
