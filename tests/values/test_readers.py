"""What the readers promise to the code that calls them."""

import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deburr
from deburr import ParseError
from deburr.values.money import MoneyReader
from deburr.values.number import IntegerReader, NumberReader
from deburr.values.quantity import QuantityReader
from deburr.values.settings import Settings
from deburr.values.temporal import DatetimeReader

NUMBERS = ["#", "###", "#.##", "#,#", "#.###", "##,###", "# ###", "#.###,##", "#,###.#", "#/#"]
AROUND = {
    MoneyReader: ["€ {}", "-${}k", "{} p/m", "{}p", "from £{} incl. VAT", "{} KWD", "{} € / l"],
    NumberReader: ["{}", "({})", "{} million", "about -{}"],
    IntegerReader: ["{}", "{} reviews", "{}k"],
    QuantityReader: ["{} kg", "{} lb", "{}G", "phone {}G", "{} km/year", "2 x {} ml", "{} mph"],
}


def outcome(read, text):
    try:
        return read(text)
    except ParseError as error:
        return error.code


@pytest.mark.parametrize("kind", AROUND)
@pytest.mark.parametrize("options", [{}, {"locale": "nl"}, {"decimal": ".", "whole": True}])
@given(st.lists(st.text("0123456789", min_size=6, max_size=6), min_size=1, max_size=2))
def test_read_equals_parse(kind, options, fillings):
    reader = kind(Settings(**options))
    shapes = [around.format(number) for around in AROUND[kind] for number in NUMBERS]
    assert any(reader.plan(shape.replace("#", "9")) for shape in shapes)
    for shape in shapes:
        for digits in fillings:
            text = shape.replace("#", "{}").format(*digits)
            assert outcome(reader.read, text) == outcome(lambda t: reader.parse(t).value, text)


@pytest.mark.parametrize(
    ("text", "unit"), [("2 lbs", "lb"), ("6 x 2 oz", "oz"), ("per kilo", "kg"), ("500", None)]
)
def test_a_quantity_names_the_unit_it_was_written_in(text, unit):
    assert QuantityReader(Settings(unit="g", assume_unit="g")).parse(text).written_unit == unit


@pytest.mark.parametrize(
    ("kind", "text", "roles"),
    [
        (MoneyReader, "price € 5 monthly", ["label", "currency", "number", "per"]),
        (QuantityReader, "5 kg", ["number", "unit"]),
        (DatetimeReader, "Monday 10:00", ["weekday", "time"]),
        (DatetimeReader, "1714730400", ["unix_time"]),
    ],
)
def test_explanations_have_stable_roles(kind, text, roles):
    assert [one.role for one in kind(Settings()).explain(text)] == roles


@pytest.mark.parametrize(
    ("parse", "text", "choices"),
    [
        (deburr.parse_money, "12 kr", ("DKK", "ISK", "NOK", "SEK")),
        (deburr.parse_date, "May 2024", ("month",)),
        (deburr.parse_date, "03/04/2024", ("DMY", "MDY")),
        (deburr.parse_number, "1.234", (".", ",")),
    ],
)
def test_an_error_carries_its_choices_through_pickling(parse, text, choices):
    with pytest.raises(ParseError) as refusal:
        parse(text)
    assert pickle.loads(pickle.dumps(refusal.value)).choices == choices


def test_clean_text_never_loads_ftfy():
    texts = ["Café & bar", "größer\u200b", "Цена 5 ₽", "価格", "€\xa05"]
    code = f"import deburr, sys; [*map(deburr.clean_text, {texts!a})]; print('ftfy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
