"""The SQL of `compute` and `checks`."""

from datetime import date
from decimal import Decimal

import pytest

from deburr import Pipeline
from deburr.errors import ConfigError

FIELDS = {"n": "number", "i": "integer", "t": "text", "b": "boolean", "d": "date", "s": "datetime"}
RECORDS = [
    {"n": 2.5, "i": 4, "t": "Tea.pot", "b": True, "d": "2024-02-28", "s": "2024-03-01T12:00:00Z"},
    {"n": -1.25, "i": 0, "t": "Café", "b": False, "d": "2023-12-31", "s": "2023-12-31T00:00:00Z"},
    {"key": "all are null"},
]
T, F, N = True, False, None
CASES = {
    "boolean": {
        "n > 0 AND b": [T, F, N],
        "n > 0 AND FALSE": [F, F, F],
        "n < 0 OR b": [T, T, N],
        "b OR TRUE": [T, T, T],
        "NOT b": [F, T, N],
        "n IS NULL": [F, F, T],
        "n IS NOT NULL": [T, T, F],
        "b IS TRUE": [T, F, F],
        "b IS NOT FALSE": [T, F, T],
        "i IN (4, 5)": [T, F, N],
        "i NOT IN (4, 5)": [F, T, N],
        "i IN (4, NULL)": [T, N, N],
        "t IN ('Café')": [F, T, N],
        "n BETWEEN -1.25 AND 2": [F, T, N],
        "n NOT BETWEEN 0 AND i": [F, T, N],
        "n BETWEEN SYMMETRIC 3 AND 0": [T, F, N],
        "t LIKE 'Tea.%'": [T, F, N],
        "t LIKE 'Caf.'": [F, F, N],
        "t LIKE 'Caf_'": [F, T, N],
        "t NOT LIKE 'tea%'": [T, T, N],
        "t ILIKE '%FÉ'": [F, T, N],
        "d >= '2024-01-01'": [T, F, N],
        "d < '2024-02-28T12:00:00'": [T, T, N],
        "d BETWEEN '2023-01-01' AND '2023-12-31'": [F, T, N],
        "s = '2024-03-01T13:00:00+01:00'": [T, F, N],
        "s > d": [T, F, N],
        "i = 0 OR n / i > 0": [T, T, N],
        "i <> 0 AND n / i > 0": [T, F, N],
    },
    "number": {
        "n * i + 1 - 0.5": ["10.5", "0.5", N],
        "n / NULLIF(i, 0)": ["0.625", N, N],
        " + ".join("i" * 30): [120, 0, N],
        " * ".join("i" * 20) + " / 2": [2**39, 0, N],
        "n + NULL": [N, N, N],
        "ROUND(n)": [3, -1, N],
        "ROUND(n, 1)": ["2.5", "-1.3", N],
        "ROUND(n, 30)": ["2.5", "-1.25", N],
        "FLOOR(n)": [2, -2, N],
        "CEIL(n)": [3, -1, N],
        "ABS(-n)": ["2.5", "1.25", N],
        "COALESCE(n, i, 7)": ["2.5", "-1.25", 7],
        "COALESCE(i, 1 / i)": [4, 0, N],
        "LEAST(n, i, 1)": [1, "-1.25", 1],
        "GREATEST(n, i)": [4, 0, N],
        "CASE WHEN i = 0 THEN 0 ELSE n / i END": ["0.625", 0, N],
        "CASE i WHEN 4 THEN 1 WHEN 0 THEN 2 END": [1, 2, N],
        "LENGTH(t)": [7, 4, N],
        "YEAR(d) * 10000 + MONTH(d) * 100 + DAY(s)": [20240201, 20231231, N],
        "d - '2023-12-30'": [60, 1, N],
        "s - d": [2, 0, N],
    },
    "text": {
        "UPPER(t) || '!'": ["TEA.POT!", "CAFÉ!", N],
        "CONCAT(LOWER(t), '!')": ["tea.pot!", "café!", "!"],
        "COALESCE(t, 'nothing')": ["Tea.pot", "Café", "nothing"],
    },
    "date": {
        "GREATEST(d, '2024-01-01')": [date(2024, 2, 28), date(2024, 1, 1), date(2024, 1, 1)],
    },
}


def computed(kind, sql):
    fields = FIELDS | {"key": "text", "out": {"type": kind, "compute": sql}}
    return Pipeline({"fields": fields}).clean(RECORDS)


@pytest.mark.parametrize(("kind", "sql"), [(kind, sql) for kind in CASES for sql in CASES[kind]])
def test_an_expression_gives_what_sql_gives(kind, sql):
    expected = CASES[kind][sql]
    if kind == "number":
        expected = [None if value is None else Decimal(value) for value in expected]
    assert computed(kind, sql).clean["out"].to_list() == expected


def test_dividing_by_zero_rejects_only_that_record():
    result = computed("number", "n / i")
    assert result.clean["out"].to_list() == [Decimal("0.625"), None]
    assert result.rejected.height == 1


def test_a_check_rejects_when_false_and_passes_when_null():
    config = {"fields": FIELDS | {"key": "text"}, "checks": {"sane": "n > 0 AND i BETWEEN 1 AND 9"}}
    assert Pipeline(config).clean(RECORDS).clean["i"].to_list() == [4, None]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SUM(n) > 0", "is not allowed"),
        ("n AND b", "where boolean is needed"),
        ("t IN (1)", "cannot be mixed"),
        ("t IS TRUE", "cannot be mixed"),
        ("t LIKE t", "quoted pattern"),
        ("ROUND(n, i) > 0", "whole number"),
        ("ROUND(n, 1, 1) > 0", "an argument too many"),
        ("d + 1 > d", "cannot be mixed"),
        ("d > 'soon'", "'soon' is not a date"),
        ("b; b", "not a valid SQL"),
    ],
)
def test_sql_that_cannot_work_is_a_mistake_in_the_config(sql, message):
    with pytest.raises(ConfigError, match=message):
        computed("boolean", sql)
