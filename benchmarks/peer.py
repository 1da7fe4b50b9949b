"""The peer stack: price-parser, dateparser, ftfy and pydantic, row by row, with caches.

python benchmarks/peer.py INPUT.jsonl OUTPUT.jsonl
"""

import re
import sys
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Annotated

import ftfy
import orjson
from offers import FUELS, GEARS
from price_parser import Price
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

cached = lru_cache(maxsize=100_000)


@cache
def date_parser():
    from dateparser.date import DateDataParser

    settings = {
        "RELATIVE_BASE": datetime(2026, 8, 1, 14),
        "TIMEZONE": "Europe/Amsterdam",
        "TO_TIMEZONE": "UTC",
        "RETURN_AS_TIMEZONE_AWARE": True,
    }
    return DateDataParser(languages=["nl"], settings=settings)


@cached
def text(value):
    return " ".join(ftfy.fix_text(value).split())


@cached
def price(value):
    return Price.fromstring(value, decimal_separator=",").amount


@cached
def whole(value):
    return int(re.sub(r"\D", "", value)) * (12 if value.endswith("jaar") else 1)


@cached
def moment(value):
    return date_parser().get_date_data(value).date_obj


Text = Annotated[str, BeforeValidator(text), Field(min_length=1)]


class Offer(BaseModel):
    id: str
    title: Text
    make: Text
    model: Text
    price: Annotated[Decimal, BeforeValidator(price), Field(gt=0)]
    duration: Annotated[int, BeforeValidator(whole)]
    mileage: Annotated[int, BeforeValidator(whole)]
    fuel: Annotated[str, BeforeValidator(FUELS.get)]
    transmission: Annotated[str, BeforeValidator(GEARS.get)]
    url: str
    in_stock: Annotated[bool, BeforeValidator("Op voorraad".__eq__)]
    posted: Annotated[datetime | None, BeforeValidator(moment)] = None


def clean(records):
    for record in records:
        try:
            offer = Offer.model_validate(record).model_dump()
        except ValidationError:
            continue
        if len(record) > len(offer):
            offer |= {key: text(value) for key, value in record.items() if key.startswith("note")}
        yield offer


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as source, open(sys.argv[2], "wb") as target:  # noqa: PTH123
        for offer in clean(map(orjson.loads, source)):
            target.write(orjson.dumps(offer, default=str) + b"\n")
