import os
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
import polars as pl
import pytest
from pydantic import BaseModel, Field, TypeAdapter, field_validator

from deburr import ParseError, Pipeline, parse_column
from deburr.types import Parse, Price

RECORDS = [
    {"name": "<b>Tea", "price": 19.9, "sku": 17},
    {"name": "Coffee", "price": 2.5, "sku": None},
]


@pytest.mark.parametrize("shaped", [list, iter, pl.DataFrame, pl.LazyFrame, pd.DataFrame])
def test_every_kind_of_input_gives_the_same_and_touches_no_file(shaped):
    result = Pipeline.from_preset("product", currency="EUR").clean(shaped(RECORDS))
    assert result.clean.select("price", "sku").rows() == [
        (Decimal("19.9"), "17"),
        (Decimal("2.5"), None),
    ]
    assert str(result.to_pandas()["price"][0]) == "19.9"
    assert "&lt;b&gt;Tea" in result._repr_html_()
    assert not list(Path().iterdir())


def test_one_column():
    assert parse_column(pl.Series("d", ["04/05/2026", None, "27/05/2026"]), "date").to_list() == [
        date(2026, 5, 4),
        None,
        date(2026, 5, 27),
    ]
    assert parse_column(pl.Series(["€ 5", "x"]), "money", on_error="null").struct[
        "amount"
    ].to_list() == [5, None]
    with pytest.raises(ParseError, match="states no value"):
        parse_column(pl.Series(["x"]), "money")


def test_a_pydantic_model_as_the_schema():
    class Offer(BaseModel):
        name: str = Field(alias="title")
        price: Price
        weight: Annotated[int | None, Parse("quantity", unit="g")] = None
        state: Literal["New", "Used"] = "New"

        @field_validator("name")
        @classmethod
        def shout(cls, name):
            if name == "Spam":
                raise ValueError("no spam")
            return name.upper()

    records = [
        {"title": " Tea ", "price": "€ 1.299,-", "weight": "1,5 kg"},
        {"title": "Spam", "price": "€ 1"},
        {"title": "x"},
    ]
    result = Pipeline.from_model(Offer).clean(records)
    assert result.clean.select("name", "price", "weight", "state").rows() == [
        ("TEA", 1299, 1500, "New")
    ]
    assert [problems[0]["message"] for problems in result.rejected["problems"].to_list()] == [
        "Value error, no spam",
        "it is absent",
    ]


def test_the_example_plugin(lease_example):
    pipeline = Pipeline.from_file(lease_example.parent / "plugin/deburr.yaml")
    result = pipeline.clean(
        [{"merk": "Kia", "model": "EV6", "prijs": "€ 599", "uitvoering": "GT-Line 325 pk AWD"}]
    )
    assert result.clean.select("variant", "trim", "power_kw", "drive").rows() == [
        ("GT-Line 325 pk AWD", "GT-Line", 239, "AWD")
    ]


def test_hooks_of_every_kind_and_their_failures():
    def halve(amount):
        return 1 / amount if not amount else amount / 2

    def unwrap(record):
        return record["offer"]

    def label(record):
        record["note"] = f"{record['price']} {record['price_currency']}"

    fields = {
        "price": {
            "type": "money",
            "before": lambda text: text.replace("O", "0"),
            "after": halve,
            "on_error": "blank",
        },
        "note": "text",
    }
    result = Pipeline({"fields": fields, "before": unwrap, "after": label}).clean(
        [{"offer": {"price": "€ 1O1"}}, {"offer": {"price": "€ 0"}}, {}]
    )
    assert result.clean.select("price", "note").rows() == [(Decimal("50.5"), "50.5 EUR")]
    messages = [problems[0]["message"] for problems in result.rejected["problems"].to_list()]
    assert [message.split()[2] for message in messages] == ["halve", "unwrap"]


def test_a_hook_from_an_entry_point(write, monkeypatch):
    write("loud-1.dist-info/METADATA", "Name: loud\nVersion: 1\n")
    write("loud-1.dist-info/entry_points.txt", "[deburr.hooks]\nloud = string:capwords\n")
    monkeypatch.syspath_prepend(os.curdir)
    assert (
        Pipeline({"fields": {"a": {"after": "loud"}}}).clean([{"a": "x y"}]).clean["a"][0] == "X Y"
    )


def test_an_edit_is_picked_up_and_a_broken_one_is_not(write, caplog):
    write("colours.yaml", "Red: [rood]")
    pipeline = Pipeline.from_file(
        write("deburr.yaml", "fields: {c: {type: category, vocabulary: colours.yaml}}")
    )
    for text, expected in (
        ("Red: [rood, rouge]", ["Red"]),
        ("Red: [", ["Red"]),
        ("Rot: [rouge]", ["Rot"]),
    ):
        write("colours.yaml", text)
        assert pipeline.clean([{"c": "rouge"}]).clean["c"].to_list() == expected
    assert caplog.text.count("last good config stays") == 1


def test_pandas_keeps_its_index_and_its_short_floats():
    frame = pd.DataFrame({"sku": ["a"], "price": pd.Series([19.99], dtype="float32")})
    result = Pipeline({"fields": {"sku": "text", "price": "number"}}).clean(frame.set_index("sku"))
    assert result.clean.select("sku", "price").row(0) == ("a", Decimal("19.99"))


def test_a_plain_number_drops_no_period():
    once, monthly = (
        TypeAdapter(Annotated[Decimal, Parse("money", **o)]) for o in ({}, {"per": "month"})
    )
    assert monthly.validate_python("€ 5 per month") == 5
    with pytest.raises(ValueError, match="per month"):
        once.validate_python("€ 5 per month")
