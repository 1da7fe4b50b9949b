"""Score the make and model family that deburr finds in labelled car titles.

python benchmarks/score_titles.py FILE [--show]

Each line of FILE is a JSON object with `title`, `make`, `model` and `also`, a list of other names
of the model that will do.
"""

import argparse
import json
import unicodedata
from collections import Counter
from pathlib import Path

from deburr import Pipeline

FIELDS = {
    "number": "integer",
    "make": {"vocabulary": "make", "find_in": "title", "on_error": "blank"},
    "model_family": {
        "type": "category",
        "vocabulary": "model_family",
        "within": "make",
        "find_in": "title",
        "on_error": "blank",
    },
}


def find_cars(titles):
    """The make and family of each title."""
    records = [{"number": number, "title": title} for number, title in enumerate(titles)]
    clean = Pipeline({"fields": FIELDS}).clean(records).clean
    return clean.sort("number").select("make", "model_family").rows()


def plain(name):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name or "").lower()))


def verdict(label, make, family):
    """Wrong if either value differs from its label, and missed if one is only absent."""
    makes = {plain(label["make"])}
    families = {plain(name) for name in [label["model"], *label["also"]]}
    misfits = [
        found for found, wanted in ((make, makes), (family, families)) if plain(found) not in wanted
    ]
    if not misfits:
        return "right"
    return "wrong" if any(misfits) else "missed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="list the titles that are not right")
    arguments = parser.parse_args()
    labels = [json.loads(line) for line in arguments.file.read_text("utf-8").split("\n") if line]
    counts = Counter()
    for label, car in zip(labels, find_cars([label["title"] for label in labels]), strict=True):
        outcome = verdict(label, *car)
        counts[outcome] += 1
        if arguments.show and outcome != "right":
            print(outcome, repr(label["title"]), car, "for", label["make"], label["model"])
    for outcome in ("right", "missed", "wrong"):
        print(f"{outcome:8}{counts[outcome]:6}{counts[outcome] / len(labels):8.1%}")


if __name__ == "__main__":
    main()
