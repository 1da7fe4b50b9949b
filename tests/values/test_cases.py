"""The rules as examples. All of them are model-labelled."""

import json
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import deburr

HERE = Path(__file__).parent


def design_cases():
    return map(json.loads, (HERE / "design_cases.jsonl").read_text("utf-8").splitlines())


def own_cases():
    """`text | options | expected`, under a heading that names the call and its usual options."""
    for line in (HERE / "cases.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            call, *usual = line[3:].split()
        elif line:
            text, options, expected = (part.strip() for part in line.rsplit("|", 2))
            if "=" in expected:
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
    call = getattr(deburr, case["call"])
    if expected == "refuse":
        with pytest.raises(deburr.ParseError):
            pytest.fail(f"read as {call(case['text'], **options)}")
        return
    value = call(case["text"], **options)
    if isinstance(expected, dict):
        assert all(matches(getattr(value, key), one) for key, one in expected.items()), value
    else:
        assert matches(value[0] if isinstance(value, tuple) else value, expected), value
