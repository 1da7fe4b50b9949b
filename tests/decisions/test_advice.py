"""Questions, and the fixes that are offered for them."""

import json
from pathlib import Path

import pytest

from deburr import Pipeline
from deburr.decisions import Desk
from deburr.errors import ConfigError
from deburr.report.questions import Choice, questions

FUEL = "{type: category, vocabulary: fuel}"


def ask(write, field, values, entry="{}", more=""):
    """A desk for one source, whose key `x` has these values."""
    sources = f"sources:\n  shop: {{path: shop.jsonl, map: {{x: {entry}}}}}\n"
    write("deburr.yaml", f"{sources}fields:\n  name: text\n  x: {field}\nhealth: false\n{more}")
    write("shop.jsonl", [{"name": f"item {n}", "x": x} for n, x in enumerate(values)])
    Pipeline().run()
    return Desk(Pipeline())


def options(question):
    return {one.id: one for one in question.options}


def column(published, name="x"):
    return [None if one[name] is None else str(one[name]) for one in published()]


@pytest.mark.parametrize(
    ("field", "values", "kind", "option", "value", "last"),
    [
        (FUEL, ["Diesel", "Elektries"], "term", "means-Electric", None, "Electric"),
        (FUEL, ["Electric", "Zonkracht"], "term", "means", "electric", "Electric"),
        (FUEL, ["Diesel", "Houtgas"], "term", "new", None, "Houtgas"),
        ("{type: quantity, unit: g}", ["5 g", "12 zakken"], "unit", "unit", "25 g", "300"),
        ("{type: quantity, unit: month}", ["6 months", "4 jrn"], "unit", "unit", "1 year", "48"),
        ("{type: quantity, unit: km}", ["5 km", "7"], "unit", "assume_unit-km", None, "7"),
        ("{type: money, per: month}", ["€9", "€100 a week"], "period", "convert", None, "433.33"),
        ("{type: money, per: month}", ["€9", "€30 per hour"], "period", "convert", "40", "5200.00"),
        ("money", ["€9", "€120 per year"], "period", "convert", "month", "10.00"),
        ("money", ["9 Dhs", "12 Dhs"], "currency", "currency-MAD", None, "12.00"),
        ("url", ["/a", "/b"], "base_url", "base_url", "https://a.example", "https://a.example/b"),
        (
            "datetime",
            ["2026-01-05 10:00"],
            "zone",
            "timezone",
            "Europe/Oslo",
            "2026-01-05T09:00:00+00:00",
        ),
        ("date", ["03/04/2026"], "date_order", "date_order-DMY", None, "2026-04-03"),
        ("number", ["1,799"], "decimal", "decimal-,", None, "1.799"),
        ("money", ["€5", "Cadeautje"], "no_value", "zero", None, "0"),
        ("money", ["€5", "Vraag maar"], "no_value", "missing", None, None),
        ("money", ["€5", "€6", "€7 zoiets"], "unread_word", "word", "about", "7.00"),
        ("gtin", ["4006381333931", "4006381333932"], "other", "blank", None, None),
    ],
)
def test_each_cause_has_a_control(write, published, field, values, kind, option, value, last):
    desk = ask(write, field, values)
    before = Path("deburr.yaml").read_bytes()
    [question] = [one for one in desk.questions() if one.kind != "alarm"]
    assert question.kind == kind
    assert options(question)[option].trial.mended
    choice = Choice(question=question.id, option=option, value=value)
    preview = desk.preview([choice])
    assert preview.would_publish
    assert Path("deburr.yaml").read_bytes() == before
    [decision] = desk.apply([choice], preview.version).decisions
    assert len(published()) == len(values)
    assert column(published)[-1] == last
    assert desk.questions() == []
    desk.undo(decision.id)
    assert Path("deburr.yaml").read_bytes() == before
    assert question.id in [one.id for one in desk.questions()]


@pytest.mark.parametrize(("unit", "text"), [("g", "12 zakken"), ("month", "4 jrn")])
def test_no_size_is_proposed_for_an_unknown_unit(write, command, unit, text):
    [question] = ask(write, f"{{type: quantity, unit: {unit}}}", [f"5 {unit}", text]).questions()
    option = options(question)["unit"]
    assert option.needs.free_text and not option.trial.examples
    assert f": 1 {unit}" not in command("run")[1] + "".join(option.lines)
    assert option.lines[-1] in command("rejects")[1]


def test_weekly_prices_are_not_kept_among_monthly_ones(write):
    [question] = ask(write, "{type: money, per: month}", ["€9", "€100 a week"]).questions()
    assert list(options(question)) == ["convert", "missing", "blank", "leave"]
    assert question.options[0].trial.examples == [("€100 a week", "433.33 EUR per month")]


def test_missing_is_not_offered_where_it_recovers_nothing(write):
    [question] = ask(write, "{type: money, required: true}", ["€9", "Vraag maar"]).questions()
    assert list(options(question)) == ["leave"]


def test_a_label_that_leaves_a_stray_number_is_not_offered(write):
    [question] = ask(write, "money", ["$50000", "$70000", "Full-time +1"]).questions()
    assert "word" not in options(question)


def test_one_question_for_each_cause(write):
    prices = ["9 Dhs", "19.50 Dhs", "1,299.00 Dhs", "Dhs 5"]
    desk = ask(write, "money", ["€1", *prices])
    assert [(one.kind, one.count) for one in desk.questions()] == [("currency", 4)]
    desk = ask(write, "{type: category, vocabulary: {A: []}}", ["A", "MHEV", "PHEV", "mhev"])
    assert [(one.subject, one.count) for one in desk.questions()] == [("MHEV", 2), ("PHEV", 1)]


def test_a_term_that_extract_took(write, published):
    desk = ask(write, FUEL, ["Kia (Diesel)", "Kia (Zon)", "Fiat (Zon)"], r"{extract: '\((.+)\)'}")
    [question] = desk.questions()
    assert (question.subject, options(question)["missing"].trial.mended) == ("Zon", 2)
    desk.apply([Choice(question=question.id, option="means", value="Electric")])
    assert column(published) == ["Diesel", "Electric", "Electric"]


def test_a_sign_does_not_change_the_prices_without_one(write, published):
    desk = ask(write, "{type: money, locale: nl_NL}", ["5", "6", "70 Dhs"])
    desk.apply([Choice(question=desk.questions()[0].id, option="currency-MAD")])
    assert column(published, "x_currency") == ["EUR", "EUR", "MAD"]


def test_blanking_one_cause_leaves_the_others(write):
    desk = ask(write, "money", ["€5", "€5 - €9", "7 Dhs"])
    ranges = next(one for one in desk.questions() if one.code == "range")
    totals = desk.apply([Choice(question=ranges.id, option="blank")]).totals
    assert (totals.clean, totals.rejected) == (2, 1)
    assert [one.kind for one in desk.questions()] == ["currency"]


def test_a_wrong_value_is_refused(write):
    desk = ask(write, "{type: quantity, unit: g}", ["5 g", "12 zakken"])
    for value in ("1 year", "nonsense", " "):
        with pytest.raises(ConfigError, match="zakken"):
            desk.preview([Choice(question=desk.questions()[0].id, option="unit", value=value)])


def test_unmapped_keys_show_no_values_and_can_be_mapped_or_added(write, published, command):
    write("deburr.yaml", "fields: {name: text, price: money, sku: identifier}\n")
    hidden = {"phone": "secret-1", "artnr": "secret-2", "seller": {"name": "secret-3"}}
    prices = ["€1", "€2", "€3", "4 Dhs"]
    write("shop.jsonl", [{"name": f"n{n}", "price": p, **hidden} for n, p in enumerate(prices)])
    pipeline = Pipeline()
    result, desk = pipeline.run("shop.jsonl"), Desk(pipeline)
    untried = questions(result.stored, pipeline.schema, result.report)
    assert {option.id for one in untried for option in one.options} == {"leave"}
    assert untried[0].records[0].values == {"name": "n3", "price": "4 Dhs"}
    shown = json.dumps([one.model_dump() for one in desk.questions()]) + command("rejects")[1]
    assert "artnr" in shown and "secret" not in shown
    ids = {one.subject if one.kind == "unmapped_key" else "": one.id for one in desk.questions()}
    desk.apply(
        [
            Choice(question=ids["artnr"], option="map", value="sku"),
            Choice(question=ids["phone"], option="add", value="text"),
            Choice(question=ids["seller"], option="leave"),
            Choice(question=ids[""], option="leave"),
        ]
    )
    assert (published()[0]["sku"], published()[0]["phone"]) == ("secret-2", "secret-1")
    pipeline.run("shop.jsonl")
    assert command("rejects")[1] == "No open questions.\n"


def test_a_blanked_value_shows_its_whole_record(write):
    [question] = ask(write, "{type: money, on_error: blank}", ["€1", "4 Dhs"]).questions()
    assert question.records[0].values == {"name": "item 1", "x": "4 Dhs"}


def test_very_many_terms_are_all_counted(write):
    terms = [f"term {n}" for n in range(300)]
    found = ask(write, FUEL, ["Diesel", *terms]).questions(tried=0)
    assert (len(found), sum(one.count for one in found)) == (51, 300)


def test_leaving_a_question_tries_no_fix(write):
    desk = ask(write, FUEL, ["Diesel", "Houtgas"])
    [question] = desk.questions(0)
    desk.preview([Choice(question=question.id, option="leave")])
    assert not desk.questions(0)[0].is_tried


def test_prices_without_a_currency_are_asked_about(write, published):
    desk = ask(write, "money", ["9.50", "12"])
    [question] = desk.questions()
    desk.apply([Choice(question=question.id, option="currency", value="GBP")])
    assert column(published, "x_currency") == ["GBP", "GBP"]
    assert desk.questions() == []


def test_two_faults_in_one_value_are_mended_one_after_the_other(write, published):
    desk = ask(write, "{type: money, per: month}", ["€9", "120 Dhs per year"])
    wanted = {"currency-MAD", "convert"}
    for remaining in (True, False):
        [question] = desk.questions()
        option = next(one for one in question.options if one.id in wanted)
        assert bool(option.trial.next_problems) == remaining
        desk.apply([Choice(question=question.id, option=option.id)])
    assert column(published) == ["9.00", "10.00"]


def test_a_bare_number_that_two_fields_read_may_be_neither(write, published):
    other = "{type: quantity, unit: kWh, aliases: [x], on_error: blank}"
    desk = ask(write, f"{{type: quantity, unit: kW, on_error: blank}}\n  y: {other}", ["1.2"])
    assert ["also read" in one.note for one in desk.questions(0)] == [True] * 2
    asked = desk.questions()
    assert [one.options[0].id for one in asked] == ["unread"] * 2
    desk.apply([Choice(question=one.id, option="unread") for one in asked])
    assert [one.kind for one in desk.questions()] == ["unmapped_key"]
    assert column(published) == column(published, "y") == [None]


def test_web_addresses_are_not_offered_to_a_text_field(write):
    write("deburr.yaml", "fields: {name: text, variant: text, url: url}\n")
    write("a.jsonl", [{"name": "Kettle", "pagination": "https://shop.example/?page=2"}])
    Pipeline().run(["a.jsonl"])
    [question] = Desk(Pipeline()).questions()
    assert options(question)["map"].needs.choices == ["url"]


def test_an_outlier_is_shown_with_its_record(write):
    prices = [9000, *range(10, 29)]
    write("a.jsonl", [{"name": f"Tea {price}", "price": f"€ {price}"} for price in prices])
    fields = {"name": "text", "price": "money"}
    pipeline = Pipeline({"sources": {"a": "a.jsonl"}, "fields": fields, "outliers": {"price": {}}})
    pipeline.run()
    (question,) = Desk(pipeline).questions()
    assert [record.values["name"] for record in question.records] == ["Tea 9000"]
