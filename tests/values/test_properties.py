import random
import re
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Annotated

import pint
import pytest
from babel import Locale, localedata
from babel.dates import format_date, format_timedelta
from babel.numbers import format_compact_decimal, format_currency, format_decimal
from babel.units import format_unit
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, ValidationError

import deburr
from deburr import ParseError, types
from deburr.locales.site_words import bundled_languages, data_file

NOW = datetime(2026, 8, 1, 12, tzinfo=UTC)
EVERY_LOCALE = sorted(localedata.locale_identifiers())
# A seeded share keeps this quick; pytest --every-locale takes them all.
SOME_LOCALES = [*bundled_languages(), *random.Random(1).sample(EVERY_LOCALE, 25)]


# What CLDR writes for a locale that it has no words for.
PLACEHOLDER = re.compile(r"^[-+]\d d$|\bM\d\d")
# In China the sign is the yuan, and two digits after a space are cents.
READ_OTHERWISE = {("yue", "¥1,200"), ("tok", "JP¥12\xa000")}
# In Thailand a year of two digits may be of either era, so it is refused.
READ_OTHERWISE |= {("th", "3/4/26"), ("th", "27/11/21")}


def formatted(locale):
    """Each text that Babel writes, a call that reads it, and what it has to give."""
    for number in map(Decimal, ("7", "-12.5", "1234", "1234567.89", "0.415")):
        yield format_decimal(number, locale=locale), deburr.parse_number, number
    for number in (1_200, 3_400_000):
        for kind in ("short", "long"):
            text = format_compact_decimal(
                number, format_type=kind, locale=locale, fraction_digits=3
            )
            yield text, deburr.parse_number, number
    for amount, code in (("1299.5", "EUR"), ("-18.4", "USD"), ("1200", "JPY"), ("45", "CHF")):
        text = format_currency(Decimal(amount), code, locale=locale)
        yield text, lambda *a, **k: deburr.parse_money(*a, **k)[:2], (Decimal(amount), code)
    for unit, size in (
        ("mass-kilogram", (2500, "g")),
        ("volume-liter", (2500, "ml")),
        ("length-centimeter", (25, "mm")),
    ):
        for length in ("long", "short"):
            text = format_unit(Decimal("2.5"), unit, length, locale=locale)
            yield text, lambda *a, **k: deburr.parse_quantity(*a, **k)[:2], size
    for day in (date(2026, 4, 3), date(2021, 11, 27)):
        for length in ("short", "medium", "long", "full"):
            yield (
                format_date(day, length, locale),
                lambda *a, **k: deburr.parse_date(*a, now=NOW, **k),
                day,
            )
    for days in (-3, 5):
        text = format_timedelta(timedelta(days), add_direction=True, locale=locale)
        yield (
            text,
            lambda *a, **k: deburr.parse_date(*a, now=NOW, timezone="UTC", **k),
            NOW.date() + timedelta(days),
        )


def test_what_babel_formats_reads_back_or_is_refused(request):
    wrong, refused, total = [], [], 0
    for locale in EVERY_LOCALE if request.config.getoption("--every-locale") else SOME_LOCALES:
        for text, read, expected in formatted(Locale.parse(locale)):
            if PLACEHOLDER.search(text) or (locale.partition("_")[0], text) in READ_OTHERWISE:
                continue
            total += 1
            try:
                if (value := read(text, locale=locale)) != expected:
                    wrong.append((locale, text, value))
            except ParseError as error:
                if not error.code.startswith("ambiguous"):
                    refused.append((locale, text, error.code))
    print(f"{total} texts, {len(refused)} refused though not ambiguous", *refused, *wrong, sep="\n")
    assert not wrong
    assert not [one for one in refused if one[0] in bundled_languages()]
    assert len(refused) < 0.03 * total


PIECES = [
    *"0123456789",
    *".,-/:%()+x' ",
    "000",
    "€",
    "$",
    "kg",
    "k",
    " per ",
    "ago",
    "May",
    "½",
    "²",
    "万",
    "T",
    "Z",
    "\ud800",
    "٣",
    " days ",
]
PARSERS = [
    getattr(deburr, f"parse_{n}")
    for n in ("money", "number", "integer", "quantity", "date", "datetime", "bool")
]


@given(
    st.lists(
        st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join),
        max_size=20,
    )
)
def test_any_text_gives_a_value_or_a_parse_error(texts):
    for text in texts:
        for parse in PARSERS:
            try:
                assert parse(text, locale="nl") == parse(text, locale="nl_NL")
            except ParseError as error:
                assert error.code and str(error)


@pytest.mark.parametrize("parse", PARSERS)
def test_a_long_text_is_refused_at_once(parse):
    with pytest.raises(ParseError) as refusal:
        parse("1 " * 1_000_000)
    assert refusal.value.code == "too_long"


def test_unit_factors_agree_with_pint():
    registry = pint.UnitRegistry()
    names = {
        "m2": "m**2",
        "tkm": "1000 km",
        "tsubo": "400 / 121 * m**2",
        "dkg": "10 g",
        "smi": "10 km",
        "cm3": "cm**3",
        "fl oz": "floz",
        "pt": "pint",
        "PS": "metric_horsepower",
        "acre": "43560 ft**2",
        "Nm": "N*m",
        "%": "percent",
        "pair": "2",
        "dozen": "12",
        "piece": "1",
        "quarter": "3 month",
        "US fl oz": "floz",
        "US gal": "gallon",
        "imp fl oz": "imperial_floz",
        "imp gal": "imperial_gallon",
    }

    def pint_size(name):
        return 1.0 * registry(
            names.get(name, name[:-1] + "**" + name[-1] if name[-1] in "23" else name)
        )

    for dimension, units in data_file("units").items():
        for name in units if dimension != "rates" else ():
            ours = deburr.parse_quantity(f"1 {name}")
            assert float(pint_size(name) / pint_size(ours.unit)) == pytest.approx(
                float(ours.value), rel=1e-12
            ), name


def test_minor_units_follow_the_currency():
    assert [deburr.parse_money(t).minor_units for t in ("€ 12,99", "¥1,200", "12.750 KWD")] == [
        1299,
        1200,
        12750,
    ]


def test_the_parsers_work_in_a_pydantic_model():
    class Offer(BaseModel):
        price: Annotated[Decimal, types.Parse("money", locale="nl")]
        size: types.Size
        posted: Annotated[date | None, types.Parse("date")]

    offer = Offer(price="€ 1.299,-", size="6 x 33 cl", posted="n/a")
    assert (offer.price, offer.size.value, offer.size.count, offer.posted) == (1299, 1980, 6, None)
    with pytest.raises(ValidationError, match="the price of 2"):
        Offer(price="2 voor € 9", size="1 kg", posted=None)


def test_reading_a_value_loads_no_polars():
    code = (
        "import deburr, sys; deburr.parse_money('€ 5'); print({'polars', 'pydantic'} & "
        "{*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_html_that_is_too_deep_leaves_the_next_text_readable():
    with pytest.raises(ParseError, match="nest"):
        deburr.repair_html("<b>" * 3000)
    assert deburr.repair_html("<p>one</body> two") == "<div><p>one</p> two</div>"
