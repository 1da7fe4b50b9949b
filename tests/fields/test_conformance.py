"""Every type reads a column just as it reads each value, under every option and site setting."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from deburr.dataset import INSTANT
from deburr.fields import ParseContext, Parser
from deburr.fields.amount import AmountParser
from deburr.fields.evaluate import Evaluator, joined, select_rows
from deburr.fields.registry import built_in_names, type_named
from deburr.fields.single import ValueReader

BUILT_IN = built_in_names()

# In a shape, each # becomes a random digit.
AMOUNTS = [
    "#",
    "#.###",
    "#,###",
    "##,##",
    "#.###,##",
    "#,##,###.#",
    "-#.#",
    "(##)",
    "# ###",
    ",##",
    "#.#e#",
]
DATES = [
    "20##-0#-##",
    "##/0#/20##",
    "0#-1#-20## ##:##",
    "# March 202# #:## pm",
    "Mon, ## Oct 202# 0#:##:## +0#00",
    "202#-03-2#T0#:##:##.###Z",
    "202#-10-2#T02:##",
    "17########",
    "17###########",
    "# days ago",
    "## hours ago",
    "## months ago",
    "in # weeks",
    "yesterday ##:##",
    "##/##/##",
    "## May",
    "##+ days ago",
    "202#0#1#",
    "### years ago",
]
DATES += ["1#/0#/202#", "0#/1#/202#", "0#.0#.202#", "0#/0#/202# 1#:0#", "0#/202#", "202#"]
PRICES = [form.format(n) for n in AMOUNTS for form in ("€ {},-", "${}k", "{} p/m", "{}")]
PRICES += ["€ ## - € 1##", "up to £##", "2 for $#", "Deposit £#,###", "## kr excl. VAT", "POA"]
PRICES += ["£## per week", "€ #.### brutto pro Monat (14x jährlich)"]
SIZES = [f"{n} {unit}".strip() for n in AMOUNTS for unit in ("kg", "oz", "m2", "")]
SIZES += ["# x ### g", "Tea ### g", "Fine green tea # x ## g loose leaf", "Tea for two", "1#-2# kg"]
NUMBERS = [*AMOUNTS, "1#-2#", "##+"]
WORDS = ["diesel", "BMW i#", "<b>a#</b>", "00#"]
URLS = ["https://a.example/#?utm_source=#&p=#", "/p/#/../#", "/p/##", "//A.example/# #"]
JSON = ["#", "1#.###", "-#.#", "1e#", "17########", "true"]

# test_terms.py checks the column path of `find`, also within another field.
FOUND = [{"vocabulary": "fuel", "find": True, "within": None}]
ROUNDED = [{"round": 0}, {"round": 2}]
DATE_OPTIONS = [{"parts": "bound"}, {"precision": "year"}, {"tense": "future"}]
# By type: the shapes of its texts, and the options to try.
CASES = {
    "text": (
        WORDS,
        [{"case": "name"}, {"strip_html": True}, {"vocabulary": "fuel", "without": []}, *FOUND],
    ),
    "identifier": (WORDS, []),
    "category": (WORDS, [{"vocabulary": "fuel"}, *FOUND]),
    "country": (["NL", "Germany", "528", "EU"], []),
    "html": (WORDS, [{"pretty_print": True}]),
    "url": (URLS, []),
    "gtin": (
        ["4006381333931", "0" * 8, "+4006381333931", *("#" * size for size in range(7, 16))] * 3,
        [],
    ),
    "boolean": (["yes", "nee", "#"], []),
    "integer": (NUMBERS, [{"parts": ["max", "bound"]}]),
    "number": (NUMBERS, [{"parts": ["max", "bound"]}, *ROUNDED]),
    "rating": (["#/10", "#,# van 5", "#.#"], [{"out_of": 10}, *ROUNDED]),
    "money": (
        PRICES,
        [
            {"parts": ["max", "bound", "per", "count"]},
            {"per": "month"},
            {"limits_in": "EUR"},
            {"convert": {"currency": "EUR", "per": "year"}, "per": "month"},
            {"find": True},
            *ROUNDED,
        ],
    ),
    "quantity": (
        SIZES,
        [
            {"parts": ["max", "bound", "count", "unit"]},
            {"unit": "lb", "assume_unit": "kg"},
            {"unit": "g", "find": True},
            *ROUNDED,
        ],
    ),
    "date": (DATES, DATE_OPTIONS),
    "datetime": (DATES, DATE_OPTIONS),
}
SITE_SETTINGS = {
    "locale": ["nl_NL", "en_US"],
    "decimal": [",", "."],
    "date_order": ["DMY", "MDY", "YMD"],
    "timezone": ["America/New_York"],
    "currency": ["CAD"],
    "tax": ["included"],
    "base_url": ["https://a.example/x/"],
}
# What the survey can decide, by question.
ANSWERS = {
    "decimal": [",", "."],
    "date_order": ["DMY", "MDY"],
    "currency": ["GBP"],
    "assumed currency": [],
    "marks": [],
}


def variants(name):
    """Each option, setting and convention alone, and then some mixtures of them."""
    model, chance = type_named(name), random.Random(name)
    options = CASES[name][1]
    site = [{key: value} for key in model.site_settings for value in SITE_SETTINGS[key]]
    answers = [((key, value),) for key in model.questions for value in ANSWERS[key]]
    yield from ((keys, ()) for keys in [{}, *options, *site])
    yield from (({}, answer) for answer in answers)
    for answer in answers:
        yield chance.choice(options) | chance.choice(site) | chance.choice(site), answer


def column_of(name, chance):
    """Texts, which of them are JSON, and fetch times that differ by record."""
    cells = [(shape, False) for shape in CASES[name][0]] + [(shape, True) for shape in JSON]
    cells = chance.sample(cells * 4, len(cells) * 4)
    texts = [
        "".join(chance.choice("0011223456789") if c == "#" else c for c in shape)
        for shape, _ in cells
    ]
    start = datetime(2026, 3, 31, tzinfo=UTC)
    times = [start + timedelta(hours=chance.randrange(9000)) for _ in texts]
    fetches = [chance.choice([(t, None), (t, None), (None, t.date()), (None, None)]) for t in times]
    now = pl.DataFrame([*fetches, (None, None)], {"time": INSTANT, "day": pl.Date}, orient="row")
    return pl.Series([*texts, None]), pl.Series([*(f for _, f in cells), False]), now.to_struct()


def rows_of(texts, evaluated):
    columns = [*evaluated.values.values(), *evaluated.evidence.values()]
    rows = zip(texts, *(column.to_list() for column in columns), strict=True)
    return [(*row, evaluated.refusals.get(at)) for at, row in enumerate(rows)]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_option_has_a_case(name):
    assert {key for keys in CASES[name][1] for key in keys} == set(type_named(name).model_fields)


@pytest.mark.parametrize(
    ("name", "keys", "conventions"), [(n, *one) for n in CASES for one in variants(n)], ids=str
)
def test_a_column_reads_as_its_values_do(name, keys, conventions, monkeypatch):
    monkeypatch.setattr("deburr.fields.evaluate.FEW", 0)
    chance, reader = random.Random(f"{name} {keys} {conventions}"), ValueReader(name, keys)
    context = reader.type.narrowed(ParseContext(reader.parser.settings, conventions=conventions))
    parser = reader.type.parser(context)
    texts, is_json, now = column_of(name, chance)
    if keys.get("find"):  # the column path needs titles that repeat
        texts, is_json, now = (pl.concat([column] * 2) for column in (texts, is_json, now))
    now = chance.choice([now, now, datetime(2026, 3, 31, 23, 30, tzinfo=UTC)])
    evaluator, height = Evaluator(parser), len(texts)
    expected = rows_of(texts, evaluator.one_by_one(texts, is_json, now))
    assert any(row[1] is not None for row in expected)

    assert rows_of(texts, evaluator.evaluate(texts, is_json, now)) == expected
    batches = [np.arange(*ends) for ends in pairwise([0, 1, chance.randrange(2, height), height])]
    parts = [
        (rows, evaluator.evaluate(*select_rows(texts, is_json, now, rows))) for rows in batches
    ]
    assert rows_of(texts, joined(parts, height)) == expected

    # Text that is rewritten is always read one by one.
    is_exempt = name in ("text", "category") and reader.type.keeps_raw
    if type(parser).parse_bulk is not Parser.parse_bulk and not is_exempt:
        slow, one_by_one = [], evaluator.one_by_one
        evaluator.one_by_one = lambda left, *rest: slow.extend(left) or one_by_one(left, *rest)
        evaluator.evaluate(texts, is_json, now)
        assert len(slow) < texts.count(), "the column path read nothing"
    if isinstance(parser, AmountParser):
        parser.parse = lambda text, is_json, now: parser.parse_unplanned(text, is_json)
        assert rows_of(texts, Evaluator(parser).one_by_one(texts, is_json, now)) == expected
