"""The rules as examples. All of them are model-labelled."""

import json
import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import deburr
from deburr.values.rating import RatingReader
from deburr.values.settings import Settings
from deburr.values.url import UrlReader

HERE = Path(__file__).parent


def read_rating(text, out_of=None):
    return RatingReader(Settings(), out_of and Decimal(out_of)).read(text)


def read_url(text, base_url=None):
    return UrlReader(Settings(base_url=base_url)).read(text)


CALLS = {"rating": read_rating, "url": read_url}


def design_cases():
    return map(json.loads, (HERE / "design_cases.jsonl").read_text("utf-8").splitlines())


def own_cases():
    """`text | options | expected`, under a heading that names the call and its usual options.

    Expected is a value, `name=value` pairs, or `refuse` and the error's code.
    """
    for line in (HERE / "cases.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            call, *usual = line[3:].split()
        elif line:
            text, options, expected = (part.strip() for part in line.rsplit("|", 2))
            if re.match(r"\w+=", expected):
                expected = dict(pair.split("=") for pair in expected.split(", "))
            options = dict(pair.split("=") for pair in [*usual, *options.split()])
            yield {"call": call, "text": text, "options": options, "expect": expected}


def matches(value, expected):
    if isinstance(value, Decimal):
        return value == Decimal(expected)
    if isinstance(value, date):
        return value.isoformat() in (expected, f"{expected}:00+00:00")
    return value == expected or str(value) == expected


@pytest.mark.parametrize(
    "case", [*design_cases(), *own_cases()], ids=lambda case: f"{case['call']}-{case['text']}"
)
def test_case(case):
    options, expected = dict(case.get("options") or {}), case["expect"]
    if "now" in options:
        options["now"] = datetime.fromisoformat(options["now"])
    call = CALLS.get(case["call"]) or getattr(deburr, case["call"])
    if str(expected).startswith("refuse"):
        with pytest.raises(deburr.ParseError) as refusal:
            pytest.fail(f"read as {call(case['text'], **options)}")
        assert f"refuse {refusal.value.code}" == expected
        return
    value = call(case["text"], **options)
    if isinstance(expected, dict):
        assert all(matches(getattr(value, key), one) for key, one in expected.items()), value
    else:
        assert matches(value[0] if isinstance(value, tuple) else value, expected), value
