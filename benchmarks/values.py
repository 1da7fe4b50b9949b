"""Each type beside its peer: one call at a time, and as a column. Almost every value is new.

python benchmarks/values.py [--sizes 100 10000 1000000]
"""

import argparse
import random
from datetime import datetime
from functools import partial

import dateutil.parser
import ftfy
import lxml.html
import offers
import peer
import pint
import polars as pl
from price_parser import Price
from pydantic import HttpUrl, TypeAdapter
from stdnum import ean
from timing import HERE, cpu_seconds, measure

import deburr

chance = random.Random(1)
units = pint.UnitRegistry()
NOW = datetime.fromisoformat(offers.NOW)
PEER_VALUES = 3000


def number(top):
    return chance.randrange(1, top)


def price():
    return chance.choice(["€ {},{:02}", "€ {},{:02} p/m", "vanaf {},{:02} €"]).format(
        offers.grouped(number(90_000)), number(100)
    )


def weight():
    return chance.choice(
        [f"{number(9000)} g", f"{number(900)}.{number(99)} kg", f"{number(900)} oz"]
    )


def instant():
    return f"20{number(27):02}-{number(13):02}-{number(29):02}T{number(24):02}:{number(60):02}:00Z"


def gtin():
    return (digits := f"{number(10**12):012}") + ean.calc_check_digit(digits)


def sentence():
    return f"Ruime  coupé met {number(10**7)} km op de teller"


def title():
    cars = ["BMW 320d Touring", "VW Golf", "Mercedes Clase A", "Peugeot e-208", "Škoda Octavia"]
    return f"{chance.choice(cars)} 1.{number(9)} Business {number(300)} kW, nr. {number(10**7)}"


def product_title():
    """A product's name that is all but surely new, with a size as shops have them."""
    words = ["".join(chance.choices("bdklmnrst", k=3)) + "ola" for _ in range(2 + number(4))]
    words.insert(number(3), chance.choice(["met", "Extra", "&", "Bio", "voor", "Naturel"]))
    size = chance.choice([f"{5 * number(200)} g", f"{number(13)} x {5 * number(50)}g", "1,5L", ""])
    return f"{' '.join(words)} {size}".strip()


parse_time = partial(deburr.parse_datetime, locale="nl_NL", now=NOW)
CALLS = {
    "price-parser": (price, partial(deburr.parse_money, locale="nl_NL"), Price.fromstring),
    "Pint": (
        weight,
        partial(deburr.parse_quantity, unit="g"),
        lambda text: units.Quantity(text).to("g"),
    ),
    "dateutil": (instant, deburr.parse_datetime, dateutil.parser.parse),
    "dateparser": (partial(offers.moment, chance), parse_time, peer.moment_parser()),
    "ftfy": (sentence, deburr.clean_text, ftfy.fix_text),
}
# Each value passes ftfy first, as in the peer stack.
COLUMNS = {
    "text": (sentence, {}, str.strip),
    "identifier": (lambda: f" A-{number(10**9)}", {}, str.strip),
    "html": (
        lambda: f"<p>{sentence()}<b>!",
        {},
        lambda t: lxml.html.tostring(lxml.html.fromstring(t)),
    ),
    "gtin": (gtin, {}, ean.validate),
    "url": (
        lambda: f"https://a.example/{number(10**9)}?utm_source=x",
        {},
        TypeAdapter(HttpUrl).validate_python,
    ),
    "category": (lambda: chance.choice([*offers.FUELS]), {"vocabulary": "fuel"}, offers.FUELS.get),
    "boolean": (lambda: chance.choice(["Op voorraad", "nee"]), {}, "Op voorraad".__eq__),
    "rating": (lambda: f"{number(5)},{number(10)} van 5 sterren", {}, Price.fromstring),
    "integer": (lambda: f"({offers.grouped(number(10**7))})", {}, Price.fromstring),
    "number": (lambda: f"{number(10**6)},{number(99):02}", {}, Price.fromstring),
    "money": (price, {"per": "month"}, Price.fromstring),
    "quantity": (weight, {"unit": "g"}, CALLS["Pint"][2]),
    "quantity, find": (
        product_title,
        {"type": "quantity", "unit": "g", "find": True},
        Price.fromstring,
    ),
    "date": (partial(offers.moment, chance), {}, peer.moment_parser()),
    "datetime": (partial(offers.moment, chance), {}, peer.moment_parser()),
}


def each(read, texts):
    return cpu_seconds(lambda: [read(text) for text in texts]) / len(texts)


def calls():
    print(f"{'one call beside':16}{'µs':>7}{'peer':>8}{'ratio':>7}")
    for name, (make, ours, theirs) in CALLS.items():
        warm, new = ([make() for _ in range(PEER_VALUES)] for _ in range(2))
        each(ours, warm), each(theirs, warm[:100])
        own, other = each(ours, new), each(theirs, new)
        print(f"{name:16}{own * 1e6:7.1f}{other * 1e6:8.1f}{other / own:7.1f}")
    code = "import deburr; deburr.parse_money('€ 1.299,00')"
    bare, first = (min(measure("-c", c, cwd=HERE).wall for _ in range(5)) for c in ("", code))
    print(f"import and a first parse_money: {(first - bare) * 1e3:.0f} ms")


def columns(sizes):
    print(f"\n{'ratio, a column of':18}" + "".join(f"{size:11,}" for size in sizes))
    for kind, (make, options, theirs) in COLUMNS.items():
        config = {"fields": {"value": {"type": kind, **options}}, "dedup": False}
        pipeline = deburr.Pipeline(config, locale="nl_NL", fetched_at=offers.NOW)
        pipeline.clean({"value": make()} for _ in range(1000))
        other = each(
            lambda text, read=theirs: read(ftfy.fix_text(text)),
            [make() for _ in range(PEER_VALUES)],
        )
        ratios = []
        for size in sizes:
            frame = pl.DataFrame({"value": [make() for _ in range(size)]})
            ratios.append(other * size / cpu_seconds(lambda p=pipeline, f=frame: p.clean(f).clean))
        print(f"{kind:18}" + "".join(f"{ratio:11.1f}" for ratio in ratios), flush=True)


def per_text(name, fields, make, size):
    pipeline = deburr.Pipeline({"fields": fields, "dedup": False}, locale="nl_NL")
    frame = pl.DataFrame({"title": [make() for _ in range(size)]})
    pipeline.clean(frame.head(10_000))
    print(f"{name:18}{cpu_seconds(lambda: pipeline.clean(frame).clean) / size * 1e6:11.1f}")


def finding(size):
    print(f"\nµs for each of {size:,} different titles")
    found = {"type": "category", "find_in": "title"}
    car = {
        "make": found | {"vocabulary": "make"},
        "family": found | {"vocabulary": "model_family", "within": "make"},
    }
    per_text("make and model", car, title, size)
    per_text(
        "quantity", {"power": {"type": "quantity", "unit": "kW", "find_in": "title"}}, title, size
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 1_000_000])
    sizes = parser.parse_args().sizes
    calls()
    columns(sizes)
    finding(max(sizes))
