"""A value reads the same in a batch of any size, and through every interface."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated

import polars as pl
import pytest
from pydantic import TypeAdapter, ValidationError, create_model

from deburr import ConfigError, ParseError, Pipeline, parse_column, types
from deburr.series.rows import FEW
from deburr.types import Parse


@pytest.mark.parametrize("count", [48, 49, FEW - 1, FEW, FEW + 1, 2 * FEW + 1])
def test_a_field_with_a_date_order_votes_at_any_size(count):
    fields = {"start": {"type": "date", "date_order": "DMY"}, "end": "date"}
    starts = (f"{13 + n % 15}/{1 + n // 15 % 12:02}/{2000 + n // 180}" for n in range(count))
    result = Pipeline({"fields": fields, "locale": "en_US"}).clean(
        {"start": s, "end": "03/04/2026"} for s in starts
    )
    # The starts contradict the locale, which therefore cannot settle the ends.
    assert [(g.field, g.count) for g in result.report.failures] == [("end", count)]


def by_pipeline(pipeline, text):
    result = pipeline.clean([{"x": text}])
    return (
        result.clean["x"][0] if result.clean.height else result.rejected["problems"][0][0]["code"]
    )


def by_pydantic(annotation, text):
    try:
        return TypeAdapter(annotation).validate_python(text)
    except ValidationError as error:
        return error.errors()[0]["ctx"]["error"].code


@pytest.mark.parametrize(
    ("name", "options", "python_type", "text", "expected"),
    [
        ("money", {"per": "month"}, Decimal, "£200 pcm", 200),
        ("money", {"per": "month"}, Decimal, "£200 per week", "wrong_period"),
        ("money", {"per": "month"}, Decimal, "Deposit £2,000", None),
        ("money", {"round": 0, "locale": "nl"}, int, "€ 1,50", 2),
        ("number", {}, Decimal, "75+", "bound"),
        ("quantity", {"unit": "g"}, Decimal, "2 kg", 2000),
        ("date", {"date_order": "MDY"}, date, "03/04/2026", date(2026, 3, 4)),
        ("category", {"vocabulary": "fuel"}, str, "DIESEL", "Diesel"),
        ("identifier", {}, str, " 007 ", "007"),
        ("country", {}, str, "NA", "NA"),
    ],
)
def test_python_interfaces_read_as_a_field(name, options, python_type, text, expected):
    field = by_pipeline(Pipeline({"fields": {"x": {"type": name, **options}}}), text)
    assert isinstance(field, str) if expected is None else field == expected  # None: any refusal
    annotation = Annotated[python_type, Parse(name, **options)]
    assert by_pydantic(annotation, text) == field
    assert by_pipeline(Pipeline.from_model(create_model("One", x=annotation)), text) == field
    try:
        value = parse_column(pl.Series([text]), name, **options)[0]
    except ParseError as error:
        value = error.code
    assert (value["amount"] if isinstance(value, dict) else value) == field


@pytest.mark.parametrize(
    ("annotation", "name", "text"),
    [
        (types.Text, "text", " CafÃ© "),
        (types.Price, "money", "€ 1.299,50"),
        (types.Size, "quantity", "2 kg"),
        (types.Number, "number", "1,234.5"),
        (types.Integer, "integer", "1,204 reviews"),
        (types.Boolean, "boolean", "in stock"),
        (types.Date, "date", "3 May 2026"),
        (types.Datetime, "datetime", "2026-05-03T10:00+02:00"),
        (types.Rating, "rating", "9/10"),
        (types.Url, "url", "https://a.example/?utm_source=x"),
        (types.Gtin, "gtin", "4006381333931"),
    ],
)
def test_annotated_types_and_the_command_read_as_a_field(annotation, name, text, command):
    field = Pipeline({"fields": {"x": name}}).clean([{"x": text}]).to_dicts()[0]["x"]
    value = by_pydantic(annotation, text)
    assert (value[0] if isinstance(value, tuple) else value) == field
    assert by_pipeline(Pipeline.from_model(create_model("One", x=annotation)), text) == field
    shown = json.loads(command("parse", name, text, "--json")[1])["value"]
    assert TypeAdapter(type(field)).validate_python(shown) == field


def test_a_boolean_takes_the_missing_value_of_parse_bool():
    annotation = Annotated[bool | None, Parse("boolean", missing=False)]
    texts = ("n/a", "false", "yes", "pre-order")
    assert [by_pydantic(annotation, text) for text in texts] == [False, False, True, None]


def from_model(annotation):
    return Pipeline.from_model(create_model("One", x=annotation))


@pytest.mark.parametrize(
    ("parse", "whole", "fraction"),
    [
        (Parse("number"), "2", "1.5"),
        (Parse("money"), "€2", "€1.50"),
        (Parse("quantity", unit="g"), "2 g", "1 oz"),
        (Parse("rating"), "2/5", "4.5/5"),
    ],
)
def test_an_int_in_a_model_is_not_rounded_unasked(parse, whole, fraction):
    pipeline = from_model(Annotated[int, parse])
    assert [by_pipeline(pipeline, text) for text in (whole, fraction)] == [2, "invalid"]


@pytest.mark.parametrize(
    "now", [date(2020, 1, 5), datetime(2020, 1, 5, 9), datetime(2020, 1, 5, 9, tzinfo=UTC)]
)
def test_a_models_now_is_the_fetch_time(now):
    annotation = Annotated[date, Parse("date", now=now)]
    assert by_pydantic(annotation, "yesterday") == date(2020, 1, 4)
    assert by_pipeline(from_model(annotation), "yesterday") == date(2020, 1, 4)


def test_a_now_that_cannot_be_used_is_refused():
    with pytest.raises(ConfigError, match="not a datetime"):
        Parse("date", now="2020-01-05")
    a, b = (Annotated[date, Parse("date", now=date(2020, 1, day))] for day in (1, 2))
    with pytest.raises(ConfigError, match="differ in now"):
        Pipeline.from_model(create_model("Two", a=a, b=b))


def test_a_model_keeps_the_missing_value_of_a_boolean():
    pipeline = from_model(Annotated[bool | None, Parse("boolean", missing=False)])
    texts = ("n/a", "", "yes", "pre-order")
    assert [by_pipeline(pipeline, text) for text in texts] == [False, False, True, None]


def test_a_model_holds_a_list_of_prices():
    (record,) = from_model(list[types.Price]).clean([{"x": ["€5", "£6"]}]).to_dicts()
    assert (record["x"], record["x_currency"]) == ([5, 6], ["EUR", "GBP"])


def test_a_required_boolean_takes_its_missing_value_only_for_a_marker():
    pipeline = from_model(Annotated[bool, Parse("boolean", missing=False)])
    assert [by_pipeline(pipeline, text) for text in ("n/a", "pre-order")] == [False, "invalid"]
