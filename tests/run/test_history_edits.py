"""After any edit of the config, the changes rebuild the dataset and the history ends in it."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from deburr import Pipeline

FIELDS = {"sku": "identifier", "name": "text", "price": "money", "size": "number"}
HELPERS = ("change", "cause", "before", "after", "id", "source", "literal", "night")
EDITS = {
    "added": {"fields": FIELDS | {"colour": "text"}},
    "added and empty": {"fields": FIELDS | {"nothing": "text"}},
    "removed": {"fields": {k: v for k, v in FIELDS.items() if k != "size"}},
    "renamed": {"fields": {k.replace("size", "sizes"): v for k, v in FIELDS.items()}},
    "to text": {"fields": FIELDS | {"size": "text"}},
    "to integer": {"fields": FIELDS | {"size": "integer"}},
    "to a list": {"fields": FIELDS | {"name": {"type": "text", "list": True}}},
    "helpers": {"fields": FIELDS | dict.fromkeys(HELPERS, "text")},
    "link": {"link": {"by": ["name"], "drop": True}},
}


def read(name):
    return json.loads(Path(f"out/{name}.json").read_bytes(), parse_float=Decimal)


def values(record):
    own = {k: v for k, v in record.items() if k[0] != "_" and not k.endswith("_raw")}
    return {k: v for k, v in own.items() if v is not None}


def night(day, copy, **edit):
    for source in "ab":
        records = [
            {"sku": f"{source}{n}", "name": name, "price": f"€ {10 + n + day * (n == 3)}"}
            | {"size": n, "sizes": n, "colour": 'a "red"\none'}
            | dict.fromkeys(HELPERS, f"x{day * (n == 3)}")
            for n, name in enumerate(["Kettle", "Toaster", "Blender", "Iron"])
            if (n, source) != (day % 3, "a")
        ]
        Path(f"{source}.jsonl").write_text("\n".join(map(json.dumps, records)))
    config = {"sources": {"a": "a.jsonl", "b": "b.jsonl"}, "id": ["sku"], "health": False}
    pipeline = Pipeline(config | {"fields": FIELDS} | edit)
    assert pipeline.run().report.status == "published"
    for change in read("changes"):
        old = copy.pop(change["_id"], {})
        assert change["before"] != change["after"]
        assert values(change["before"] or {}).items() <= old.items()
        if change["change"] != "gone":
            copy[change["_id"]] = values(old | change["after"])
    assert copy == {record["_id"]: values(record) for record in read("clean")}
    versions = pipeline.history().to_dicts()
    assert copy == {one["_id"]: values(one) for one in versions if not one["_valid_to"]}
    return versions


@pytest.mark.parametrize(
    ("edit", "is_cut"), [*((edit, False) for edit in EDITS), ("renamed", True), ("link", True)]
)
def test_an_edit_and_its_undoing(edit, is_cut, monkeypatch):
    if is_cut:  # into many partitions and ledgers
        monkeypatch.setattr("deburr.run.chunks.CHUNK_BYTES", 400)
        monkeypatch.setattr("deburr.run.shuffle.GROUP_ROWS", 2)
    copy = {}
    for day, own in enumerate([{}, EDITS[edit], EDITS[edit], {}]):
        versions = night(day, copy, **own)
    if edit != "link":
        assert [one["sku"] for one in versions].count("b0") == 1


def test_an_old_value_is_not_rounded_to_fit_a_new_type():
    for size, kind in ((1.5, "number"), (3, "number"), (3, "integer")):
        Path("a.json").write_text(json.dumps([{"sku": "a", "size": size}]))
        fields = {"sku": "identifier", "size": kind}
        pipeline = Pipeline({"id": ["sku"], "health": False, "fields": fields})
        pipeline.run("a.json")
    assert pipeline.history()["size"].to_list() == [None, 3]
