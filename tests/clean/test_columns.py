"""The column evaluators have to give what the string parsers give."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deburr import ParseError, Pipeline
from deburr.dataset import INSTANT
from deburr.series.text import fold_column, repair_column
from deburr.values.text import fold, repair_text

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
SHAPES = {
    "money": [
        f"{before}{n}{after}"
        for n in AMOUNTS
        for before, after in (("€ ", ",-"), ("$", "k"), ("", " p/m"), ("", ""))
    ],
    "number": AMOUNTS,
    "integer": AMOUNTS,
    "quantity": [f"{n} {unit}" for n in AMOUNTS for unit in ("kg", "oz", "kJ", "m2")],
    "date": DATES,
    "datetime": DATES,
    "url": [
        "https://a.example/#?utm_source=#&p=#",
        "/p/#/../#",
        "//A.example/# #",
        "https://a.example/#?gclid=#",
    ],
}


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("locale", [None, "nl_NL", "en_US"])
@settings(max_examples=3)
@given(st.integers())
def test_a_column_reads_as_its_values_do(kind, locale, seed):
    chance = random.Random(seed)
    texts = [
        "".join(chance.choice("0011223456789") if c == "#" else c for c in shape)
        for shape in SHAPES[kind]
        for _ in range(25)
    ]
    times = [
        datetime(2026, 3, 31, tzinfo=UTC) + timedelta(hours=chance.randrange(9000)) for _ in texts
    ]
    times = [time if chance.random() < 0.6 else time.date() for time in times]
    fetches = [(t, None) if isinstance(t, datetime) else (None, t) for t in times]
    now = pl.DataFrame(fetches, {"time": INSTANT, "day": pl.Date}, orient="row").to_struct()
    config = {"locale": locale, "base_url": "https://a.example/x/", "fields": {"value": kind}}
    field = Pipeline(config).schema.source("").fields["value"]
    reader = field.field.reader(field.settings, "")
    frame, errors = reader.evaluate(pl.Series(texts), None, now)
    for at, (text, row) in enumerate(zip(texts, frame.iter_rows(), strict=True)):
        try:
            expected = reader.read(text, False, times[at])
        except ParseError as error:
            assert errors[at].code == error.code, text
        else:
            assert row[: len(expected)] == expected, text


BITS = [*"aB1 .,-+#é\t\xa0\u200b\u200d½²™Ｓﬁ中й", "Ã©", "&amp;", "&#39;", "â‚¬", "e\u0301", "&copy"]


@given(st.lists(st.lists(st.sampled_from(BITS), max_size=8).map("".join), min_size=1, max_size=30))
def test_text_columns_read_as_their_values_do(monkeypatch, texts):
    monkeypatch.setattr("deburr.series.text.FEW", 0)
    assert repair_column(pl.Series(texts)).to_list() == list(map(repair_text, texts))
    assert fold_column(pl.Series(texts)).to_list() == list(map(fold, texts))
