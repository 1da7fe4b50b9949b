"""Whole runs on real scraper files, each with the config that `init` drafts, beside the peer stack.

    python benchmarks/real_speed.py FOLDER [--configs DIR] [NAME ...]

Start-up is set aside: both sides first clean a few records, and build their models untimed.
The peer gets the fields that the file has, already found and as JSON Lines. Where the stack has no
library, as for units and for terms in titles, it uses a regular expression.
"""

import argparse
import gc
import re
import tempfile
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import orjson
import peer
from dateparser.date import DateDataParser
from price_parser import Price
from price_parser.parser import extract_price_text, parse_number
from pydantic import BeforeValidator, ValidationError, create_model
from timing import cpu_seconds

from deburr import Pipeline
from deburr.clean.locate import locations_of, longer_texts
from deburr.clean.nodes import Members, Node
from deburr.draft.config_text import draft_config
from deburr.read.batch import joined, raw_records
from deburr.read.files import read_chunks

LOCALES = {
    "cars/anwb-lease.csv": "nl_NL",
    "cars/autoscout-it.json": "it_IT",
    "cars/autoscout-nl.csv": "nl_NL",
    "cars/cazoo-uk.csv": "en_GB",
    "cars/lease-de.json": "de_DE",
    "cars/otomoto-pl.csv": "pl_PL",
    "cars/quikr-in.csv": "en_IN",
    "cars/renting-es.csv": "es_ES",
    "cars/selectleasing-uk.csv": "en_GB",
    "cars/selectleasing-uk.json": "en_GB",
    "jobs/indeed-us.csv": "en_US",
    "realestate/funda-nl.json": "nl_NL",
    "shop/ah-nl-nested.json": "nl_NL",
    "shop/ah-nl.json": "nl_NL",
    "shop/amazon-in.json": "en_IN",
    "shop/flipkart-in.json": "en_IN",
    "shop/hoogvliet-nl.json": "nl_NL",
    "shop/jumbo-nl.csv": "nl_NL",
    "shop/jumia-ma.json": "fr_MA",
    "shop/mercadolivre-br.jsonl": "pt_BR",
    "shop/shein-us.csv": "en_US",
}
WARM_UP = 10  # records
MEASURE = re.compile(r"(\d[\d.,]*) ?([^\W\d]+)")
YES = {"true", "yes", "ja", "sí", "sì", "1"}


def number(text):
    return parse_number(extract_price_text(text) or "")


def measure_in(text):
    found = MEASURE.search(text)
    return found and parse_number(found[1])


def term_reader(kind, finds, fields):
    """Looks a text up among a vocabulary's terms, or searches it for the longest of them."""
    owners = fields[kind.within].field.type.known.values if kind.within else ()
    parts = map(kind.known.part, owners)
    terms = {t.lower(): value for one in (kind.known, *parts) for t, value in one.spellings()}
    if not finds:
        return lambda text: terms.get((text := peer.text(text)).lower(), text)
    choices = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    pattern = re.compile(rf"\b(?:{choices})\b")
    return lambda text: (found := pattern.search(peer.text(text).lower())) and terms[found[0]]


def peer_type(field, finds, fields, locale):
    """The pydantic type with which the peer reads a field."""
    name, finds = field.spec.type, finds or getattr(field.type, "find", False)
    if name in ("url", "identifier", "gtin"):
        return str
    if name in ("date", "datetime"):
        parser = DateDataParser(languages=[locale[:2]])
        kind, read = datetime, lambda text: parser.get_date_data(text).date_obj
    elif name == "money":
        kind, read = Decimal, lambda text: Price.fromstring(text).amount
    elif name in ("quantity", "number", "integer", "rating"):
        kind, read = Decimal, measure_in if finds else number
    elif name == "boolean":
        kind, read = bool, lambda text: text.lower() in YES
    elif getattr(field.type, "known", None):
        kind, read = str, term_reader(field.type, finds, fields)
    else:
        kind, read = str, lambda text: peer.text(text)
    return Annotated[kind | None, BeforeValidator(peer.cached(read))]


def peer_job(pipeline, batch, locale):
    """The peer's model, and its records: the text or texts that deburr finds for each field."""
    record = Members({key: Node(cells) for key, cells in batch.columns.items()})
    fields = pipeline.schema.source(pipeline.source_name(None)).fields
    direct = {name: locations_of(own, record, batch.height) for name, own in fields.items()}
    types, records = {}, [{} for _ in range(batch.height)]
    for name, own in fields.items():
        places = direct[name] + longer_texts(name, fields, record, direct)
        if not (places := [one for one in places if one.path]):
            continue
        is_list, kind = (
            own.field.spec.is_list,
            peer_type(own.field, places[0].finds, fields, locale),
        )
        types[name] = (list[kind] if is_list else kind, None)
        node = places[0].node.opened if is_list else places[0].node.leaves
        rows = range(batch.height) if node.rows is None else node.rows
        for row, text in zip(rows, node.text, strict=True):
            if text and is_list:
                records[row].setdefault(name, []).append(text)
            elif text:
                records[row][name] = text
    return create_model("Record", **types), records


def work_seconds(work):
    gc.freeze()  # or the collector would walk through all that both sides have imported
    return cpu_seconds(work)


def peer_seconds(model, records, folder):
    def run():
        with (folder / "in").open("rb") as lines, (folder / "peer").open("wb") as output:
            for line in lines:
                try:
                    cleaned = model.model_validate(orjson.loads(line)).model_dump()
                except ValidationError:
                    continue
                output.write(orjson.dumps(cleaned, default=str) + b"\n")

    (folder / "in").write_bytes(b"\n".join(map(orjson.dumps, records)))
    peer.text.cache_clear()
    return work_seconds(run)


def costs(file, locale, config, folder):
    """The file's number of records, deburr's CPU-seconds and the peer's."""

    def pipeline(name):
        output = {"dir": f"{folder}/{name}/out", "formats": "jsonl"}
        return Pipeline(config, store=f"{folder}/{name}/store", output=output)

    with file.open("rb") as stream:
        batches = [chunk.decode() for chunk in read_chunks(stream, file.name)]
    (folder / "first.jsonl").write_text("\n".join(raw_records(batches, range(WARM_UP))), "utf-8")
    pipeline("first").run(folder / "first.jsonl")
    whole = pipeline("whole")
    ours = work_seconds(whole.run)
    assert whole.latest().status == "published"
    model, records = peer_job(whole, joined(batches), locale)
    peer_seconds(model, records[:WARM_UP], folder)
    return len(records), ours, peer_seconds(model, records, folder)


def show(name, records, ours, theirs):
    print(f"{name:28}{records:8,}{ours:8.2f}{theirs:8.2f}{theirs / ours:7.1f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only the files that hold one of these words")
    parser.add_argument("--configs", type=Path, help="keep the drafts here, and use them again")
    arguments = parser.parse_intermixed_args()
    print(f"{'CPU-seconds':28}{'records':>8}{'deburr':>8}{'peer':>8}{'ratio':>7}")
    rows = []
    for name, locale in LOCALES.items():
        if arguments.names and not any(word in name for word in arguments.names):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            file = (arguments.folder / name).resolve()
            config = (arguments.configs or Path(scratch)) / f"{file.name}.yaml"
            if not config.exists():
                config.parent.mkdir(parents=True, exist_ok=True)
                config.write_text(draft_config([str(file)], config.parent, locale, None), "utf-8")
            rows.append(costs(file, locale, config, Path(scratch)))
        show(name, *rows[-1])
    show("together", *map(sum, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
