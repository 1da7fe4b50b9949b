"""Score deburr and its peers on labelled values: right, refused, or silently wrong.

python benchmarks/score_values.py FOLDER [--show]
"""

import argparse
import json
from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import dateparser
import ftfy
import pint
from price_parser import Price

import deburr
from deburr.values.rating import RatingReader
from deburr.values.settings import Settings

UNITS = pint.UnitRegistry()
PINT_NAMES = {"m2": "m**2", "piece": "dimensionless", "%": "percent"}
PINT_NAMES["acre"] = "43560 foot**2"  # Pint's own is the US survey acre


def same_size(value, unit, expect):
    size = float(value) * UNITS(PINT_NAMES.get(unit, unit))
    wanted = float(expect["amount"]) * UNITS(PINT_NAMES.get(expect["unit"], expect["unit"]))
    return size.check(wanted) and abs(size.to(wanted.units) / wanted - 1).m < 1e-6


def same_time(value, expect):
    if "datetime" in expect:
        return value.replace(tzinfo=None) == datetime.fromisoformat(expect["datetime"])
    return value.date() == date.fromisoformat(expect["date"])


def our_money(text, hints, expect):
    money = deburr.parse_money(text, locale=hints.get("language"))
    # The labels count "12 cents" as 12, in the unit cent.
    is_cents = expect["currency_name"].lower().startswith(("cent", "cént", "penc", "penn", "peni"))
    amount = money.amount * (100 if is_cents else 1)
    is_same_currency = expect.get("currency", money.currency) == money.currency
    return amount == Decimal(expect["amount"]) and is_same_currency


def peer_money(text, hints, expect):
    return Price.fromstring(text).amount - Decimal(expect["amount"]) == 0


def our_quantity(text, hints, expect):
    quantity = deburr.parse_quantity(text, locale=hints.get("language"))
    return same_size(quantity.value, quantity.unit, expect)


def peer_quantity(text, hints, expect):
    quantity = UNITS.Quantity(text)
    return same_size(quantity.m, str(quantity.units), expect)


def our_time(text, hints, expect):
    now = datetime.fromisoformat(hints["now"])
    value = deburr.parse_datetime(text, locale=hints["language"], timezone="UTC", now=now)
    return same_time(value, expect)


def peer_time(text, hints, expect):
    settings = {"RELATIVE_BASE": datetime.fromisoformat(hints["now"])}
    return same_time(
        dateparser.parse(text, languages=[hints["language"]], settings=settings), expect
    )


def our_text(text, hints, expect):
    # The labels keep spacing and compatibility forms, which deburr folds on purpose.
    return deburr.clean_text(text) == deburr.clean_text(expect["text"])


def peer_text(text, hints, expect):
    return ftfy.fix_text(text) in (expect["text"], ftfy.fix_text(expect["text"]))


def our_rating(text, hints, expect):
    return RatingReader(Settings()).read(deburr.clean_text(text) or "").value == Decimal(
        str(expect["value"])
    )


JUDGES = {
    "money": {"deburr": our_money, "price-parser": peer_money},
    "quantity": {"deburr": our_quantity, "Pint": peer_quantity},
    "datetime": {"deburr": our_time, "dateparser": peer_time},
    "text": {"deburr": our_text, "ftfy": peer_text},
    "rating": {"deburr": our_rating},
}


def verdict(name, judge, row):
    try:
        return "right" if judge(row["text"], row["hints"], row["expect"]) else "wrong"
    except Exception as error:  # peers fail in many ways
        if name == "deburr" and not isinstance(error, deburr.ParseError):
            raise
        return "refused"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="list what deburr does not get right")
    arguments = parser.parse_args()
    print(f"{'':10}{'':14}{'values':>7}{'right':>7}{'refused':>9}{'wrong':>7}")
    for kind, judges in JUDGES.items():
        lines = (arguments.folder / f"{kind}.jsonl").read_text("utf-8").split("\n")
        rows = [row for row in map(json.loads, filter(None, lines)) if row.get("group") != "words"]
        for name, judge in judges.items():
            verdicts = [verdict(name, judge, row) for row in rows]
            counts = Counter(verdicts)
            print(
                f"{kind:10}{name:14}{len(rows):7}"
                f"{counts['right']:7}{counts['refused']:9}{counts['wrong']:7}"
            )
            for row, outcome in zip(rows, verdicts, strict=True):
                if arguments.show and name == "deburr" and outcome != "right":
                    print(
                        "   ",
                        outcome,
                        repr(row["text"]),
                        row["hints"].get("language"),
                        row["expect"],
                    )


if __name__ == "__main__":
    main()
