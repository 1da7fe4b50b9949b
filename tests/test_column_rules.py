"""The rules that take a whole column as evidence."""

from decimal import Decimal

import pytest

from deburr import Pipeline
from deburr.health.field_checks import field_findings
from deburr.health.night import summaries_of
from deburr.run import memory
from deburr.values.names import tidy_name
from deburr.values.text import repair_text


def clean(field, texts, locale=None, dedup=False):
    config = {"fields": {"v": field}, "dedup": dedup} | ({"locale": locale} if locale else {})
    return Pipeline(config).clean([{"v": text} for text in texts])


def values(*args, **options):
    return [row["v"] for row in clean(*args, **options).to_dicts()]


@pytest.mark.parametrize("rows", [1, 3, 100])
@pytest.mark.parametrize("step", [1, -1])
def test_label_at_any_batch_size_and_order(monkeypatch, rows, step):
    monkeypatch.setattr(memory, "_ROWS", rows)
    result = clean("boolean", (["Lift\nyes", "Lift no", "Lift n/a"] * 3)[::step])
    assert [row["v"] for row in result.to_dicts()] == ([True, False, None] * 3)[::step]
    assert [(c.setting, c.value) for c in result.report.conventions] == [("label_before", "Lift")]


def test_marker_after_a_label_is_silent():
    result = clean("integer", ["Built 2008", "Built 1990", "Built unknown"] * 2)
    assert [row["v"] for row in result.to_dicts()] == [2008, 1990, None] * 2
    assert not result.report.warnings


def test_shared_words_keep_their_meaning():
    assert values({"type": "quantity", "unit": "m"}, [f"{n} blorps" for n in range(9)]) == []
    assert values("number", [f"up to {n}" for n in range(9)]) == []
    assert values("number", [f"{n} kg" for n in range(9)]) == []
    assert values("text", ["Lift a", "Lift b"] * 4) == ["Lift a", "Lift b"] * 4
    fuel = {"type": "category", "vocabulary": {"gas": [], "oil": []}}
    assert values(fuel, ["not gas", "not oil"] * 4) == []
    assert values(fuel, ["Heating gas", "Heating oil"] * 4) == ["gas", "oil"] * 4


@pytest.mark.parametrize("type", ["number", "integer", "money", "rating", "date"])
def test_text_without_a_number(type):
    result = clean(type, ["Ask the seller", "n/a", "twelve"])
    assert [len(row["_warnings"]) for row in result.to_dicts()] == [1, 0]
    assert values({"type": type, "required": True}, ["Ask the seller"]) == []


def test_date_word_is_refused():
    assert values("date", ["late March"]) == []


def test_health_counts_texts_without_a_value():
    def night(count):
        report = clean("number", ["Ask us"] * count + ["5"] * (200 - count)).report
        return summaries_of(next(iter(report.sources.values())), [])["v"]

    assert [check for check, _ in field_findings(night(50), [night(2)])] == ["reject_rate"]
    assert field_findings(night(50), [night(48)]) == []


def test_unread_words():
    result = clean("money", ["100 ₽ зюзя", "200 ₽", "300 ₽ зюзя"], "ru_RU")
    assert result.to_dicts()[0]["v"] == Decimal(100)
    assert next(iter(result.report.sources.values())).fields["v"].unread_words == {"зюзя": 2}


def test_folding_respects_the_language():
    texts, key = ["Hår", "Här", "HÅR"], {"key": ["v"]}
    assert values("text", texts, "sv_SE", key) == ["Hår", "Här"]
    assert values("text", texts, "en_GB", key) == ["Hår"]
    both = {"type": "category", "vocabulary": {"Hår": [], "Här": []}}
    assert values(both, texts, "sv_SE") == ["Hår", "Här", "Hår"]
    one = {"type": "category", "vocabulary": {"Hår": []}}
    assert values(one, ["Här", "har"], "sv_SE") == ["Hår"]


def test_names_and_escapes():
    assert values("text", ["Na", "Nan", "Null", "NaN", "null"]) == ["Na", "Nan", "Null", None, None]
    assert tidy_name("JAN DE VRIES") == "Jan de Vries"
    assert repair_text(r"Salt \u0026 Pine \ud83d\ude00") == "Salt & Pine 😀"
    assert repair_text(r"C:\docs\u2024") == r"C:\docs\u2024"


@pytest.mark.parametrize(
    ("key", "field", "locale", "text", "expected"),
    [
        ("price", "money", "pt_BR", "R$ 795.000Cond. R$ 528 | IPTU R$ 0", 795000),
        ("price", {"type": "money", "parts": ["max"]}, "de", "495,000 - 1,190,000 €", 495000),
        ("experience", {"type": "quantity", "unit": "year"}, "ru", "Нет опыта", 0),
        ("term", {"type": "quantity", "unit": "year"}, "ru", "три года", 3),
        ("term", {"type": "quantity", "unit": "day"}, "ar", "2 يومين", 2),
        ("built", "integer", "pl", "Rok budowy 2010", 2010),
        ("views", "integer", "ko", "조회수 3.7만회", 37000),
        ("sold", "integer", "es", "Nuevo | 2 vendidos", 2),
    ],
)
def test_value_among_words(key, field, locale, text, expected):
    rows = Pipeline({"fields": {key: field}, "locale": locale}).clean([{key: text}]).to_dicts()
    assert [row[key] for row in rows] == [expected]


@pytest.mark.parametrize("text", ["двадцать два года", "два с половиной года"])
def test_part_of_a_spelled_number_is_not_read(text):
    assert not any(values("quantity", [text], "ru"))


def test_plus_before_a_tally_is_a_bound():
    [row] = clean({"type": "integer", "parts": ["bound"]}, ["+100 vendidos"], "es").to_dicts()
    assert (row["v"], row["v_bound"]) == (100, "at_least")


def test_three_decimals_are_not_taken_for_thousands():
    texts = ["0.886", *(f"{whole}.530" for whole in range(8, 60))]
    assert values("money", texts, "fr_FR") == [Decimal("0.886")]


@pytest.mark.parametrize("type", ["text", "category", "boolean", "date", "url", "country", "money"])
def test_own_missing_word_in_every_type(type):
    config = {"fields": {"v": type, "n": "integer"}, "words": {"Zilch": "missing"}}
    [row] = Pipeline(config).clean([{"v": "zilch", "n": 1}]).to_dicts()
    assert row["v"] is None
    assert not row["_warnings"]


def test_a_key_with_two_units_names_none():
    config = {"fields": {"sqft_m2": {"type": "quantity", "unit": "m2"}}}
    assert Pipeline(config).clean([{"sqft_m2": "106"}]).report.totals.rejected == 1


@pytest.mark.parametrize(
    ("locale", "text", "floor"),
    [
        ("en", "Ground of 5", None),
        ("en", "G/4", None),
        ("pl", "parter/4", None),
        ("de", "EG von 4", None),
        ("de", "1. UG", -1),
        ("pl", "parter", 0),
    ],
)
def test_the_height_of_a_building_is_not_the_floor(locale, text, floor):
    homes = Pipeline.from_preset("property", locale=locale)
    assert homes.clean([{"floor": text}]).clean["floor"].to_list() == [floor]
