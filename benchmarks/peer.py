"""The peer stack: price-parser, dateparser, ftfy and pydantic, row by row, with caches.

python benchmarks/peer.py INPUT.jsonl OUTPUT.jsonl

In place of the input it takes a config in JSON, and then reads each source by its locale and map.
"""

import re
import sys
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import ftfy
import orjson
from offers import FUELS, GEARS, IN_STOCK, NOW, STYLES
from price_parser import Price
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

cached = lru_cache(maxsize=100_000)


@cache
def date_parser(style):
    from dateparser.date import DateDataParser

    settings = {
        "RELATIVE_BASE": datetime.fromisoformat(NOW)
        .astimezone(ZoneInfo(style.zone))
        .replace(tzinfo=None),
        "TIMEZONE": style.zone,
        "TO_TIMEZONE": "UTC",
        "RETURN_AS_TIMEZONE_AWARE": True,
        "DATE_ORDER": "DMY",
    }
    return DateDataParser(languages=[style.locale[:2]], settings=settings)


def moment_parser(style=STYLES[0]):
    return lambda value: date_parser(style).get_date_data(value).date_obj


@cached
def text(value):
    return " ".join(ftfy.fix_text(value).split())


@cached
def whole(value):
    return int(re.sub(r"\D", "", value)) * (12 if value.endswith("jaar") else 1)


Text = Annotated[str, BeforeValidator(text), Field(min_length=1)]


@cache
def model_for(style):
    amount = cached(lambda value: Price.fromstring(value, decimal_separator=style.decimal).amount)
    moment = cached(moment_parser(style))

    class Offer(BaseModel):
        id: str
        title: Text
        make: Text
        model: Text
        price: Annotated[Decimal, BeforeValidator(amount), Field(gt=0)]
        duration: Annotated[int, BeforeValidator(whole)]
        mileage: Annotated[int, BeforeValidator(whole)]
        fuel: Annotated[str, BeforeValidator(FUELS.get)]
        transmission: Annotated[str, BeforeValidator(GEARS.get)]
        url: str
        in_stock: Annotated[bool, BeforeValidator(IN_STOCK.__contains__)]
        posted: Annotated[datetime | None, BeforeValidator(moment)] = None

    return Offer


def clean(records, style=STYLES[0]):
    model = model_for(style)
    for record in records:
        try:
            offer = model.model_validate(record).model_dump()
        except ValidationError:
            continue
        if not record.keys() <= offer.keys():
            offer |= {key: text(value) for key, value in record.items() if key.startswith("note")}
        yield offer


def main(source, target):
    sources = [{"path": source, "locale": STYLES[0].locale, "map": {}}]
    if source.endswith(".yaml"):
        sources = orjson.loads(Path(source).read_bytes())["sources"].values()
    with Path(target).open("wb") as output:
        for site in sources:
            style, keys = next(s for s in STYLES if s.locale == site["locale"]), site["map"]
            with Path(site["path"]).open("rb") as lines:
                records = map(orjson.loads, lines)
                if keys:
                    records = ({field: one[key] for field, key in keys.items()} for one in records)
                for offer in clean(records, style):
                    output.write(orjson.dumps(offer, default=str) + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
