"""Prices are brought to equal terms, or refused with the setting that is missing."""

from decimal import Decimal

import pytest

from deburr import Pipeline
from deburr.errors import ConfigError

RATES = {"base": "EUR", "GBP": 0.8}
MONTHLY = {"currency": "EUR", "per": "month", "tax": "included"}


def cleaned(records, convert=MONTHLY, name="price", field=(), **config):
    spec = {"type": "money", "round": 2, "convert": convert, **dict(field)}
    records = [one if isinstance(one, dict) else {name: one} for one in records]
    return Pipeline({"fields": {name: spec}, **config}).clean(records)


def column(result, name="price"):
    return [one[name] for one in result.to_dicts()]


def test_terms_are_converted_and_the_rates_reported():
    texts = ["£60 per week incl. VAT", "€2400 per year excl. VAT", "€300 per quarter incl. VAT"]
    result = cleaned(texts, rates=RATES, vat_rate=21)
    assert column(result) == [325, 242, 100]
    assert column(result, "price_raw") == texts
    assert set(column(result, "price_currency")) == {"EUR"}
    (source,) = result.report.sources.values()
    assert [(one.currency, one.rate, one.count) for one in source.rates] == [("GBP", "0.8", 1)]


def test_prices_that_take_the_currency_of_their_column():
    texts = [*(f"£{n}" for n in range(1, 200)), "800"]
    result = cleaned(texts, {"currency": "EUR"}, rates=RATES)
    assert column(result)[-1] == 1000
    assert next(iter(result.report.sources.values())).rates[0].count == 200


@pytest.mark.parametrize(
    ("name", "text", "setting"),
    [
        ("price", "CHF 5 per month incl. VAT", "rates"),
        ("price", "5 per month incl. VAT", "currency"),
        ("price", "€5 incl. VAT", "set per"),
        ("price", "€5 per month", "set tax"),
        ("price", "€5 per month excl. VAT", "vat_rate"),
        ("price", "€5 per hour incl. VAT", "hours_per_week"),
        ("price", "€5 per day incl. VAT", "days_per_week"),
        ("salary", "€3000 net per month", "leave tax out"),
    ],
)
def test_a_refusal_names_the_setting(name, text, setting):
    (failure,) = cleaned([text], name=name, rates=RATES).report.failures
    assert setting in failure.hint


def test_pay_on_the_job_preset():
    texts = [
        "€20 - €25 per hour",
        "€ 3.000 brutto pro Monat (14x jährlich)",
        "€ 3.000 pro Monat (13x)",
    ]
    config = {
        "preset": "job",
        "hours_per_week": 40,
        "fields": {"salary": {"convert": {"per": "year"}}},
    }
    result = Pipeline(config).clean([{"title": "Baker", "salary": text} for text in texts])
    assert column(result, "salary") == [41600, 42000, 39000]
    assert column(result, "salary_max") == [52000, None, None]
    assert set(column(result, "salary_per")) == {"year"}


def test_the_car_lease_preset():
    fields = {"price_per_month": {"convert": MONTHLY}}
    config = {"preset": "car-lease", "rates": RATES, "vat_rate": 19, "fields": fields}
    texts = ["£60 per week incl. VAT", "200 € netto"]
    offers = [{"make": "Kia", "model": "Niro", "price": text} for text in texts]
    assert column(Pipeline(config).clean(offers), "price_per_month") == [325, 238]


def test_checks_see_the_converted_value_and_ids_the_stated_one():
    def run(rate):
        rates = {"base": "EUR", "GBP": rate}
        return cleaned(["£8", "£90"], {"currency": "EUR"}, field={"le": 100}, rates=rates)

    assert (column(run(0.8)), column(run(0.5))) == ([10], [16])
    assert column(run(0.8), "_id") == column(run(0.5), "_id")


def test_a_rates_file_goes_by_the_fetch_date(tmp_path):
    (tmp_path / "ecb.csv").write_text("Date,USD,GBP,\n2026-01-05,N/A,0.5,\n2026-01-02,1.1,0.8,\n")
    lines = [f"£8,2026-01-0{day}T12:00:00Z" for day in (1, 4, 5)]
    (tmp_path / "shop.csv").write_text("\n".join(["price,scraped_at", *lines[1:]]), "utf-8")
    (path := tmp_path / "deburr.yaml").write_text(
        "rates: ecb.csv\ndedup: false\nsources: {shop: shop.csv}\n"
        "fields: {price: {type: money, convert: {currency: EUR}}}"
    )
    assert column(Pipeline(path).run()) == [10, 16]
    assert list(tmp_path.glob(".deburr/**/config/*ecb.csv"))
    assert "1 EUR = 0.8 GBP" in next(tmp_path.rglob("report.html")).read_text("utf-8")
    early = Pipeline(path).clean([{"price": "£8", "scraped_at": "2026-01-01T12:00:00Z"}])
    assert early.report.failures[0].code == "no_rate"


@pytest.mark.parametrize("rates", [{"GBP": 1}, {"base": "EUR", "GBP": 0}, "absent.csv"])
def test_bad_rates_are_a_mistake(rates):
    with pytest.raises(ConfigError, match="rates"):
        cleaned(["£8"], rates=rates)


def test_unit_prices():
    sizes = ["250 g", "6 x 330 ml", None]
    result = Pipeline({"preset": "product"}).clean(
        [{"name": f"Tea {at}", "price": "€2.97", "size": size} for at, size in enumerate(sizes)]
    )
    assert column(result, "price_per_kg") == [Decimal("11.88"), None, None]
    assert column(result, "price_per_l") == [None, Decimal("1.5"), None]
    assert column(result, "price_per_l_currency") == [None, "EUR", None]


@pytest.mark.parametrize("text", ["€ 3.000 brutto/Monat, 14x", "€ 3.000 pro Monat; 14 x"])
def test_payments_at_the_end(text):
    assert column(cleaned([text], {"per": "year"}, locale="de_AT")) == [42000]


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("money", Decimal("9.995")),
        ({"type": "money", "aliases": ["kilo"]}, Decimal("9.995")),
        (None, "€9.9950"),
        ({"round": 0}, 12),
    ],
)
def test_a_configs_own_unit_price_replaces_the_presets(own, expected):
    record = {"name": "Tea", "price": "€2.97", "size": "250 g", "price_per_kg": "€9.9950"}
    result = Pipeline({"preset": "product", "fields": {"price_per_kg": own}}).clean([record])
    assert column(result, "price_per_kg") == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("€100 excl. 9% VAT", "109"),
        ("100 € zzgl. 7 % MwSt.", "107"),
        ("€100 + VAT (5.5%)", "105.5"),
        ("€100 excl. 0% VAT", "100"),
        ("€100 excl. VAT 20% off", "121"),
        ("€100 excl. VAT", "121"),
    ],
)
def test_a_stated_vat_rate_wins(text, expected):
    result = cleaned([text] * 50, {"tax": "included"}, vat_rate=21)
    assert set(column(result)) == {Decimal(expected)}
