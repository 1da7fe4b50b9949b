"""Whether nested files give the records that FOLDER/index.json describes: by config, and by init.

python benchmarks/shapes.py FOLDER

A file passes if the count is right, and each described value of the first and last record stands in
one column. Names are free. A price needs a money column, and its currency if the file names one.
Exact repeats, which a run sets aside, count as records.
"""

import argparse
import json
import tempfile
from datetime import datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path

import yaml
from timing import HERE

from deburr import Pipeline
from deburr.draft.config_text import draft_config
from deburr.errors import ConfigError, InputError

CONFIGS = yaml.safe_load((HERE / "shapes.yaml").read_text("utf-8"))


def is_same(found, wanted):
    if isinstance(found, datetime) and isinstance(wanted, str):
        return wanted[:1].isdigit() and wanted.startswith(f"{found:%Y-%m-%dT%H:%M:%S}")
    if type(found) in (int, Decimal):
        try:
            return found == Decimal(str(wanted))
        except InvalidOperation:
            return False
    if isinstance(found, str) and isinstance(wanted, str):
        return found.casefold() == wanted.casefold()  # a vocabulary has its own capitals
    return found == wanted


def holds(record, column, wanted):
    if not isinstance(wanted, dict):
        return is_same(record[column], wanted)
    field = column.removesuffix("_max")
    amount = record[field] if record[column] is None and field in record else record[column]
    return (
        f"{field}_currency" in record
        and is_same(amount, wanted.get("amount") or wanted["min"])
        and wanted["currency"] in (None, record[f"{field}_currency"])
        and ("max" not in wanted or is_same(record.get(f"{field}_max"), wanted["max"]))
        and record.get(f"{field}_per", wanted.get("per")) == wanted.get("per")
    )


def faults(config, entry):
    """What the config gets wrong: the count, or the names of values."""
    with tempfile.TemporaryDirectory() as scratch:
        pipeline = Pipeline(config, store=f"{scratch}/store", output={"dir": f"{scratch}/out"})
        result = pipeline.run()
        records, repeats = result.to_dicts(), result.duplicates.height
    if len(records) + repeats != entry["count"]:
        return [f"{len(records)} of {entry['count']} records"]
    ends = (records[0], entry["first"]), (records[-1], entry["last"])
    columns = [name for name in records[0] if not name.endswith("_raw") and name[0] != "_"]
    return [
        key
        for key in entry["first"]
        if not any(all(holds(got, name, want[key]) for got, want in ends) for name in columns)
    ]


def config_for(way, path, locale):
    if way != "config":
        return yaml.safe_load(draft_config([str(path)], Path(), None if way == "init" else locale))
    given = CONFIGS[path.name]
    source = given.get("source", {}) | {"path": str(path)}
    return {"locale": locale, "sources": {"file": source}, "fields": given["fields"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder.resolve()
    entries = json.loads((folder / "index.json").read_text("utf-8"))
    for way in ("config", "init", "init --locale"):
        passed = 0
        for entry in entries:
            try:
                wrong = faults(config_for(way, folder / entry["name"], entry["locale"]), entry)
            except (ConfigError, InputError) as error:
                wrong = [str(error)]
            passed += not wrong
            if wrong:
                print(f"  {entry['name']}: {', '.join(wrong)}")
        print(f"{way}: {passed} of {len(entries)}")


if __name__ == "__main__":
    main()
