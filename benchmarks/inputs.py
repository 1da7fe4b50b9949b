"""Whole runs on each format and on hard inputs, beside the peer stack, start-up aside.

python benchmarks/inputs.py [--records 100000] [--no-dates] [NAME ...]

The ratio without dates shows more, since the peers' date parser hides all their other costs.
"""

import argparse
import gzip
import json
import random
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from xml.sax.saxutils import escape

import offers
import orjson
import peer
import polars as pl
import xlsxwriter
from timing import cpu_seconds

from deburr import Pipeline

WORDS = [
    "ruime",
    "zuinige",
    "auto",
    "met",
    "trekhaak,",
    "navigatie",
    "en",
    "stoelverwarming",
    "voor",
    "elke",
    "dag",
]


def each(change):
    return lambda chance, count: (offer | change(chance, offer) for offer in plain(chance, count))


def plain(chance, count, **options):
    return offers.offers(count, seed=chance.random(), **options)


def distinct(chance, offer):
    serial = chance.randrange(10**9)
    return {
        "make": f"Merk {serial}",
        "model": f"Model {serial}",
        "price": f"€ {offers.grouped(serial)},{serial % 100:02} p/m",
        "duration": f"{serial} maanden",
        "mileage": f"{offers.grouped(serial)} km/jr",
    }


def many_shapes(chance, offer):
    label = " ".join(chance.choices(["Onze", "prijs", "deal", "lease", "actie"], k=4))
    return {"price": f"{label} {offer['price']}"}


def wide(chance, count):
    for offer in plain(chance, count // 20):
        yield offer | {
            f"note {n}": f"{chance.choice(WORDS)} {chance.randrange(50)}" for n in range(388)
        }


def described(chance, count):
    for offer in plain(chance, count // 5):
        yield offer | {"note": " ".join(chance.choices(WORDS, k=300)) + "\n"}


RECORDS = {
    "plain": plain,
    "nested and with gaps": each(
        lambda chance, offer: (
            {"seller": {"id": chance.randrange(99)}} if chance.random() < 0.5 else {}
        )
    ),
    "every value distinct": each(distinct),
    "thousands of shapes": each(many_shapes),
    "half rejected": lambda chance, count: plain(chance, count, bad=0.5),
    "400 columns": wide,
    "long descriptions": described,
    "accents in every row": each(lambda chance, offer: {"title": f"{offer['title']} coupé"}),
    "mojibake in every row": lambda chance, count: plain(chance, count, mojibake=1),
}


def broken_line(path, records):
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    lines.insert(len(lines) // 2, "Traceback (most recent call last):")
    path.write_text("\n".join(lines), "utf-8")


def small_files(path, records):
    path.mkdir()
    for number in range(1000):
        offers.write_lines(path / f"{number}.jsonl", records[number::1000])


def workbook(path, records):
    with xlsxwriter.Workbook(path, {"constant_memory": True, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([records[0], *(record.values() for record in records)]):
            sheet.write_row(number, 0, row)


def feed(path, records, attributes=""):
    with path.open("w", encoding="utf-8") as file:
        file.write("<items>\n")
        for record in records:
            children = (f"<{key}>{escape(str(value))}</{key}>" for key, value in record.items())
            file.write(f"<item{attributes}>{''.join(children)}</item>\n")
        file.write("</items>")


def database(path, records):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE offers ({', '.join(records[0])})")
        places = ", ".join(f":{key}" for key in records[0])
        connection.executemany(f"INSERT INTO offers VALUES ({places})", records)


def products(records):
    """The records as the variants of products, five to each."""
    return [{"variants": records[at : at + 5]} for at in range(0, len(records), 5)]


def printed_cells(path, records):
    cells = [repr(product["variants"]) for product in products(records)]
    pl.DataFrame({"product": range(len(cells)), "variants": cells}).write_csv(path)


NESTED_READERS = {
    "each in JSON Lines": lambda path, records: offers.write_lines(path, products(records)),
    "each in one object": lambda path, records: path.write_bytes(
        orjson.dumps({"variants": records})
    ),
    "each in Python cells": printed_cells,
}
READERS = {
    "read a JSON array": lambda path, records: path.write_bytes(orjson.dumps(records)),
    "read indented JSON": lambda path, records: path.write_text(json.dumps(records, indent=2)),
    "read CSV": lambda path, records: pl.DataFrame(records).write_csv(path),
    "read Parquet": lambda path, records: pl.DataFrame(records).write_parquet(path),
    "read XLSX": workbook,
    "read flat XML": feed,
    "read XML, attributes": lambda path, records: feed(path, records, ' available="true"'),
    "read SQLite": database,
    "read gzip": lambda path, records: path.write_bytes(
        gzip.compress(b"\n".join(map(orjson.dumps, records)), 1)
    ),
    "read one broken line": broken_line,
    "read 1,000 small files": small_files,
    "read Python dicts": lambda path, records: path.write_text(
        "\n".join(map(repr, records)), "utf-8"
    ),
    **NESTED_READERS,
}
WRITERS = {f"write {name}": {"formats": name} for name in ("json", "csv", "parquet", "xlsx")}
WRITERS["write SQLite"] = {"formats": "jsonl", "database": "sqlite:///{folder}/offers.db"}


def peer_run(source, target):
    with source.open("rb") as lines, target.open("wb") as file:
        for offer in peer.clean(map(orjson.loads, lines)):
            file.write(orjson.dumps(offer, default=str) + b"\n")


def costs(name, count, seed, *, dates):
    """CPU-seconds a record: deburr's, and the peers' on the same records as JSON Lines."""
    records = list(RECORDS.get(name, plain)(random.Random(seed), count))
    for record in () if dates else records:
        del record["posted"]
    config = offers.config(dates=dates)
    config["fields"] |= {key: "text" for key in records[0] if key.startswith("note")}
    with tempfile.TemporaryDirectory() as path:
        folder, sample = Path(path), records[: 2000 if dates else 20_000]
        READERS.get(name, offers.write_lines)(folder / "offers", records)
        offers.write_lines(folder / "sample", sample)
        output = {
            k: v.format(folder=folder) for k, v in WRITERS.get(name, {"formats": "jsonl"}).items()
        }
        pipeline = Pipeline(
            config,
            sources={
                "lease": {
                    "path": f"{folder}/offers",
                    "each": "variants" if name in NESTED_READERS else None,
                }
            },
            store=f"{folder}/store",
            output=output | {"dir": f"{folder}/out"},
        )
        ours = cpu_seconds(pipeline.run)
        assert pipeline.latest().status == "published"
        theirs = cpu_seconds(lambda: peer_run(folder / "sample", folder / "peer"))
    return ours / len(records), theirs / len(sample)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--no-dates", action="store_true", help="only the runs without dates")
    parser.add_argument("names", nargs="*", help="only the cases that hold one of these words")
    arguments = parser.parse_args()
    halves = [False] if arguments.no_dates else [True, False]
    costs("plain", 2000, 0, dates=halves[0])  # loads all that either needs
    titles = (
        f"{'µs with dates' if d else 'µs without':>15}{'peer':>8}{'ratio':>7}" for d in halves
    )
    print(" " * 24 + "".join(titles))
    for seed, name in enumerate([*RECORDS, *READERS, *WRITERS], 1):
        if not arguments.names or any(word in name for word in arguments.names):
            line = f"{name:24}"
            for dates in halves:
                own_seed = seed if dates else -seed - 100
                ours, theirs = costs(name, arguments.records, own_seed, dates=dates)
                line += f"{ours * 1e6:15.1f}{theirs * 1e6:8.0f}{theirs / ours:7.1f}"
            print(line, flush=True)


if __name__ == "__main__":
    main()
