from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from deburr import ConfigError, Pipeline


def cleaned(field, values, *, key="value", entry=None, **config):
    """For each value its clean record, or the code that rejected it."""
    sources = {"site": {"map": {"value": entry or key}}}
    pipeline = Pipeline({"fields": {"value": field}, "sources": sources, "dedup": False, **config})
    result = pipeline.clean([value if key is None else {key: value} for value in values])
    rows = {record["_row"]: record for record in result.to_dicts()}
    rows |= {
        row: problems[0]["code"]
        for row, problems in result.rejected.select("row", "problems").rows()
    }
    return [rows[row] for row in range(1, len(values) + 1)]


def values_of(*arguments, column="value", **options):
    return [row if isinstance(row, str) else row[column] for row in cleaned(*arguments, **options)]


@pytest.mark.parametrize("copies", [1, 60])
@pytest.mark.parametrize(
    ("field", "options", "pairs"),
    [
        (
            "money",
            {"locale": "nl"},
            [
                (1.299, Decimal("1.299")),
                ("1.299", 1299),
                (["€ 5"], 5),
                ("op aanvraag", None),
                ({"a": 1}, "wrong_structure"),
                (True, "wrong_structure"),
                (["€ 5", "€ 6"], "several_values"),
                (["", "€ 5", "5 €"], 5),
                ([], None),
                ("€ 5 - € 6", "range"),
                ("€ 5 p/m", "unexpected_period"),
                ("2 voor € 5", "multi_buy"),
                ("tot € 5", "bound"),
                ("€ 5 per stuk", 5),
            ],
        ),
        (
            {"type": "money", "per": "month", "round": 0},
            {},
            [
                ("€ 399,50 p/m", 400),
                ("€ 398,50", 399),
                ("€ 99 per week", "wrong_period"),
                (1e30, "too_large"),
            ],
        ),
        (
            {"type": "quantity", "unit": "km/year", "round": 0},
            {"key": "miles_per_annum"},
            [("5,000", 8047), (5000, 8047), ("10.000 km", 10000)],
        ),
        (
            {"type": "quantity", "unit": "g"},
            {"key": "Weight (kg)"},
            [("1.5", 1500), ("200 g", 200), ("1 l", "wrong_dimension")],
        ),
        ({"type": "quantity", "unit": "g"}, {}, [("500", "no_unit")]),
        ({"type": "quantity", "unit": "piece"}, {"units": {"krat": "24 piece"}}, [("2 krat", 48)]),
        (
            {"type": "quantity", "unit": "ml", "find": True},
            {},
            [("Cola 1,5L", 1500), ("Chips", None)],
        ),
        (
            "integer",
            {},
            [
                (1790000000000000123, 1790000000000000123),
                ("(4)", 4),
                (2.5, "not_whole"),
                (10**19, "too_large"),
            ],
        ),
        ("number", {}, [(Decimal("0." + "1" * 19), "too_precise"), ("n/a", None)]),
        ("identifier", {}, [(" 007 ", "007"), ("a&amp;b", "a&amp;b"), (19, "19")]),
        ("gtin", {}, [("0012345678905", "0012345678905"), ("0012345678906", "invalid_gtin")]),
        (
            "url",
            {"base_url": "https://a.example"},
            [
                ("/p?a=1&copy=2&utm_source=x", "https://a.example/p?a=1&copy=2"),
                ("javascript:x", "url_scheme"),
                ("https://a.examplehttps://a.example/p", "doubled_origin"),
            ],
        ),
        (
            "boolean",
            {},
            [
                ("Not available", False),
                ("pre-order", None),
                (True, True),
                ("n/a", None),
                ("blue", "not_a_boolean"),
            ],
        ),
        (
            "rating",
            {},
            [("4,5 van 5 sterren", Decimal("4.5")), ("9/10", Decimal("4.5")), (7, "rating_scale")],
        ),
        ("html", {}, [("<P>a &lt; b", "<p>a &lt; b</p>")]),
        ({"type": "text", "strip_html": True}, {}, [("<p>a &lt;b&gt;</p><p>c", "a <b> c")]),
        (
            {"type": "category", "vocabulary": {"NA": ["Namibia"], "NO": ["Norway"]}},
            {},
            [("na", "NA"), ("NAMIBIA", "NA"), ("tbd", None), ("Namibie", "unknown_term")],
        ),
        (
            "datetime",
            {},
            [
                ("2026-04-03 10:00", "no_timezone"),
                ("2 days ago", "no_fetch_time"),
                ("2026-04-03", datetime(2026, 4, 3, tzinfo=UTC)),
            ],
        ),
        ({"type": "date", "precision": "month"}, {}, [("02/2008", date(2008, 2, 1))]),
        (
            {"type": "date", "tense": "future"},
            {"fetched_at": "2026-08-01T00:00Z"},
            [("3 May", date(2027, 5, 3)), ("30+ days ago", "bound")],
        ),
        (
            {"type": "money", "list": True, "separator": ";"},
            {},
            [
                ("€ 5; n/a; € 6", [5, 6]),
                (["€ 1", 2], [1, 2]),
                ('["€ 7"]', [7]),
                (None, None),
                ("€ 5; two", "no_amount"),
            ],
        ),
        (
            {"type": "integer", "default": 1, "missing": ["geen"]},
            {},
            [(None, 1), ("Geen", 1), ("x", None), ("two", "no_number")],
        ),
        (
            {"type": "text", "min_length": 2, "pattern": "^[a-zé]+$", "one_of": ["éé", "abc"]},
            {},
            [("éé", "éé"), ("é", "min_length"), ("A1", "pattern"), ("ab", "one_of")],
        ),
        (
            {"type": "integer", "ge": 1, "lt": 5, "on_error": "blank"},
            {},
            [(0, None), (4, 4), ("x", None)],
        ),
        (
            "text",
            {"entry": {"from": "value", "replace": {r"(\d+)pk": r"\1 pk"}, "extract": r"\((.+)\)"}},
            [("Golf (150pk)", "150 pk"), ("Golf", None)],
        ),
        (
            "text",
            {"key": None, "entry": ["a.b[1]", "specs[label=Looptijd].value"]},
            [
                ({"a": {"b": ["x", "y"]}}, "y"),
                ({"specs": '[{"label": "looptijd", "value": "60"}]'}, "60"),
                ({"a": "text"}, "wrong_structure"),
                ({}, None),
            ],
        ),
        (
            "money",
            {"key": None, "entry": {"join": ["euros", "cents"], "with": ","}},
            [
                ({"euros": "1.299", "cents": "05"}, Decimal("1299.05")),
                ({"euros": "12", "cents": None}, 12),
            ],
        ),
    ],
)
def test_field(field, options, pairs, copies):
    values, expected = zip(*pairs * copies, strict=True)
    assert values_of(field, values, **options) == list(expected)


def test_a_price_without_a_sign_takes_the_nearest_currency():
    def currency(values, **options):
        return values_of("money", values, column="value_currency", **options)[0]

    assert currency(["5", "£6"], currency="CHF", locale="nl") == "CHF"
    assert currency(["5", "£6"], key="Price (₹)", locale="nl") == "INR"
    assert currency([{"p": "5", "currency": "sek"}], key=None, entry="p", locale="nl") == "SEK"
    assert currency(["5", "£6", "£7"], locale="nl") == "GBP"
    assert currency(["5", "£6", "$7"], locale="nl") == "EUR"
    assert currency(["5"]) is None


def test_parts_keep_what_a_value_says_beside_its_number():
    field = {"type": "money", "parts": ["max", "per", "bound"], "round": 0}
    (record,) = cleaned(field, ["$60K - $72.5K a year"])
    assert [record[f"value{part}"] for part in ("", "_max", "_per", "_raw")] == [
        60000,
        72500,
        "year",
        "$60K - $72.5K a year",
    ]


@pytest.mark.parametrize(
    ("values", "locale", "expected"),
    [
        (["1.500", "2.5", "0.75", "1.25"], "nl", Decimal("1.5")),  # the column outranks the locale
        (
            ["308.000", *(f"{n}.000" for n in range(1, 390)), "12.5"],
            "nl",
            308000,
        ),  # a stray does not
        (["1.500", "2.5", "0,75"], "nl", "ambiguous"),
        (["1.500", "2.5"], None, "ambiguous"),
        (["1.500"], "nl", 1500),
    ],
)
def test_the_survey_settles_the_decimal_mark(values, locale, expected):
    assert values_of("number", values, locale=locale)[0] == expected
    assert values_of("number", values[::-1], locale=locale)[-1] == expected


def test_the_survey_settles_the_date_order():
    assert values_of("date", ["04/05/2026", "27/05/2026"], locale="en_US")[0] == date(2026, 5, 4)
    assert (
        values_of("date", ["04/05/2026", "27/05/2026", "05/27/2026"], locale="en_US")[0]
        == "ambiguous"
    )


def test_other_fields_can_contradict_the_locale():
    records = [{"a": "1.500", "b": text} for text in ("1.5", "2.25", "0.1")]
    result = Pipeline({"locale": "nl", "fields": {"a": "number", "b": "number"}}).clean(records)
    assert result.report.failures[0].code == "ambiguous"


def test_computed_fields_and_checks_across_fields():
    fields = {"price": "money", "months": "integer", "deposit": "money"}
    fields["total"] = {"type": "money", "compute": "price * months"}
    fields["rate"] = {
        "type": "number",
        "round": 2,
        "compute": "CASE WHEN months > 0 THEN price / months END",
    }
    fields["odd"] = {"type": "number", "compute": "1 / (months - 7)"}
    pipeline = Pipeline({"fields": fields, "checks": {"small_deposit": "deposit < total"}})
    result = pipeline.clean(
        [
            {"price": "€ 0,10", "months": 3},
            {"price": "€ 1", "months": 0},
            {"price": "€ 1", "months": 2, "deposit": "€ 5"},
            {"price": "€ 1", "months": 7},
            {"price": "€ 9", "months": 2, "deposit": "£5"},
        ]
    )
    assert result.clean.select("total", "total_currency", "rate").rows() == [
        (Decimal("0.3"), "EUR", Decimal("0.03")),
        (0, "EUR", None),
    ]
    assert [problems[0]["field"] for problems in result.rejected["problems"].to_list()] == [
        "small_deposit",
        "odd",
        "small_deposit",
    ]


@pytest.mark.parametrize(
    "sql", ["sum(a)", "(SELECT 1 FROM read_csv('x'))", "a; a", "b + 1", "a +", "a || 1", "random()"]
)
def test_an_expression_stays_within_one_record(sql):
    with pytest.raises(ConfigError, match=r"fields\.c\.compute"):
        Pipeline({"fields": {"a": "number", "c": {"type": "number", "compute": sql}}})


def test_keys_that_no_field_takes():
    def result(extra):
        return Pipeline({"fields": {"fuel_type": "text"}, "extra": extra}).clean(
            [{"Fuel Type": "x", "note": 1.50}]
        )

    assert result("ignore").report.sources["records"].unmapped_keys == {"note": 1}
    assert result("keep").clean["_extra"][0] == '{"note":1.5}'
    assert result("reject").rejected["problems"][0][0]["code"] == "unexpected_key"


def test_the_car_lease_preset():
    record = {
        "merk": " skoda* ",
        "model": "QASHQAI",
        "prijs": "€ 10.019,- p/m excl. btw",
        "looptijd": "60",
        "km": "10.000",
        "brandstof": "Electrisch",
        "carrosserie": "Sedan 4-deurs",
        "motor": "82 kWh battery, 204 pk",
    }
    (offer,) = Pipeline.from_preset("car-lease", locale="nl_NL").clean([record]).to_dicts()
    expected = {
        "make": "Škoda",
        "model": "Qashqai",
        "price_per_month": 10019,
        "price_per_month_tax": "excluded",
        "lease_duration": 60,
        "mileage_per_year": 10000,
        "fuel_type": "Electric",
        "body_type": "Sedan",
        "battery_kwh": 82,
        "power_kw": 150,
        "_warnings": ["price_per_month: it is above 10000"],
    }
    assert {name: offer[name] for name in expected} == expected
    british = Pipeline.from_preset("car-lease", locale="en_GB").clean(
        [record, record | {"km": None, "mileage": "8,000"}]
    )
    assert british.clean["mileage_per_year"].to_list() == [10000, None]
    assert "mileage_per_year: the number has no unit" in british.clean["_warnings"][1]


def test_the_product_preset():
    records = [
        {"name": "Tea", "price": "Rp 4.500.000", "size": "500 g", "published": "2999-12-31"},
        {"name": "Tea", "price": "€ 4.500.000"},
    ]
    result = Pipeline.from_preset("product").clean(records)
    assert result.clean.select("weight_g", "volume_ml", "published").rows() == [(500, None, None)]
    assert [(g.field, g.code) for g in result.report.failures + result.report.warnings] == [
        ("price", "lt"),
        ("published", "lt"),
        ("price", "lt"),  # it is above the limit for a warning too
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "fields:\n  a: {type: money, requierd: true}",
            "line 2: fields.a.requierd: unknown key; did you mean 'required'",
        ),
        ("fields:\n  a: mony", "did you mean 'money'"),
        ("preset: product\nlocale: xx_YY", "line 2: locale: unknown locale"),
        (
            "fields:\n  a: {type: quantity, unit: furlong}",
            "line 2: fields.a: 'furlong' is not a unit",
        ),
        ("fields:\n  a: {type: text, round: 0}", "takes no round"),
        ("preset: product\ndedup: {key: [nam]}", "did you mean 'name'"),
        ("fields:\n  a: {type: category, vocabulary: {A: [x-y], B: [X Y]}}", "the same term"),
        (
            "preset: product\noutput: {database: 'postgresql://u:secret@h/d'}",
            "take the password out",
        ),
    ],
)
def test_a_config_mistake_names_its_place(write, text, message):
    with pytest.raises(ConfigError, match=message) as mistake:
        Pipeline.from_file(write("deburr.yaml", text))
    assert "secret" not in str(mistake.value)


@pytest.mark.parametrize(
    ("record", "path", "expected"),
    [
        ({"offers": {"price": "10", "priceCurrency": "GBP"}}, "offers.price", (10, "GBP")),
        (
            {"price": {"amount": 10, "currency": "GBP"}, "currency": "USD"},
            "price.amount",
            (10, "GBP"),
        ),
        ({"price": "10", "waluta": "PLN"}, "price", (10, "PLN")),
        ({"price": "10", "currency": "n/a"}, "price", (10, "EUR")),
        ({"price": "10", "currency": "kr"}, "price", None),
        ({"grand_total": 19}, "grand_total", (19, "EUR")),
        ({"Price EUR B": 19}, "Price EUR B", (19, "EUR")),
        ({"Price (thousands)": 19}, "Price (thousands)", (19000, "EUR")),
        ({"Price (k€)": 19}, "Price (k€)", (19000, "EUR")),
        ({"price_cents": "1950"}, "price_cents", (Decimal("19.5"), "EUR")),
    ],
)
def test_what_stands_beside_a_price_counts(record, path, expected):
    config = {
        "locale": "nl_NL",
        "fields": {"price": "money"},
        "sources": {"a": {"map": {"price": path}}},
    }
    clean = Pipeline(config, dedup=False).clean([record] * 60).clean
    assert set(clean.select("price", "price_currency").rows()) == ({expected} - {None})


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("prijs", "Deposit £2,000"),
        ("prijs", "€ 250 eenmalig"),
        ("prijs", "£3,600 for 12 months"),
        ("km", "30.000 km in 3 jaar"),
        ("km", "40.000 km totaal"),
    ],
)
def test_a_total_is_no_rate(key, text):
    offer = {"merk": "Kia", "model": "EV6", "prijs": "€ 5", key: text}
    result = Pipeline.from_preset("car-lease", locale="nl_NL").clean([offer])
    if key == "prijs":
        assert result.rejected["problems"][0][0]["code"] == "wrong_period"
    else:
        (kept,) = result.to_dicts()
        assert kept["mileage_per_year"] is None
        assert kept["_warnings"] == ["mileage_per_year: it may be a total, not per year"]


def test_a_charger_is_no_engine():
    offers = [
        {"merk": "Kia", "model": "EV6", "prijs": "€ 5", "motor": text}
        for text in ("11 kW lader", "150 kW, snelladen 240 kW")
    ]
    assert Pipeline.from_preset("car-lease").clean(offers).clean["power_kw"].to_list() == [
        None,
        150,
    ]


def test_a_decimal_comma_splits_no_list():
    field = {"type": "number", "list": True, "separator": ","}
    assert values_of(field, ["38, 38,5, 39", "1,2"]) == [[38, Decimal("38.5"), 39], [1, 2]]


@pytest.mark.parametrize(
    ("key", "unit", "expected"),
    [
        ("s", None, "no_unit"),
        ("size_h", None, "no_unit"),
        ("time_h", "minute", 120),
        ("Time (h)", None, 7200),
    ],
)
def test_a_letter_in_a_key_is_a_unit_only_where_that_is_clear(key, unit, expected):
    assert values_of({"type": "quantity", "unit": unit}, ["2"], key=key) == [expected]


def test_joined_cents_stay_cents():
    records = [{"euros": 12, "cents": 5}, {"cents": "99"}, {"euros": "3"}, {"other": 1}]
    entry = {"join": ["euros", "cents"], "with": ","}
    expected = [Decimal("12.05"), Decimal("0.99"), 3, None]
    assert values_of("money", records, key=None, entry=entry) == expected
    assert values_of("money", records[1:2], key=None, entry=entry) == expected[1:2]


def test_a_computed_field_follows_a_hook():
    fields = {"p": "number", "q": {"type": "number", "compute": "p * 2"}}
    pipeline = Pipeline({"fields": fields, "after": [lambda record: {"p": 2}]})
    assert pipeline.clean([{"p": 5}]).clean.select("p", "q").row(0) == (2, 4)
