"""The job, property and product presets, and how `init` chooses among presets."""

import json
from datetime import date
from pathlib import Path

import pytest
import yaml

from deburr import Pipeline
from deburr.config.vocabulary import load_vocabulary
from deburr.draft.config_text import draft_config

NAMES = ["Oak lamp", "Pine desk", "Wool rug", "Steel shelf", "Glass vase", "Linen sheet"]


def drafted(tmp_path, records, locale="en_GB"):
    (path := tmp_path / "site.json").write_text(json.dumps(records))
    config = yaml.safe_load(draft_config([str(path)], tmp_path, locale))
    return config, Pipeline(config).clean(records, "site").to_dicts()


def cleaned(preset, record, locale="en_GB"):
    (row,) = Pipeline({"preset": preset, "locale": locale}).clean([record]).to_dicts()
    return row


@pytest.mark.parametrize(
    ("preset", "title", "others"),
    [
        ("job", "Stanowisko", {"Firma": "Acme"}),
        ("job", "title", {"salary": "£30,000 a year"}),
        ("property", "title", {"price": "£250,000", "size": "80 m²", "location": "Leeds"}),
        ("product", "상품명", {"가격": "£12.99"}),
        ("product", "Product names", {"product_price": "£12.99"}),
        (None, "job title", {"pros": "Good pay", "cons": "Long days"}),
        (None, "name", {"price": "£90", "rating": "4.5", "location": "Leeds"}),
        (None, "hotel name", {"price": "£90", "rooms": "2", "location": "Leeds"}),
        (None, "title", {"price": "£9.50", "area": "2 m²"}),
        (None, "title", {"posted": "2026-01-05", "author": "Ann"}),
    ],
)
def test_the_preset_follows_from_the_keys(tmp_path, preset, title, others):
    config, rows = drafted(tmp_path, [{title: name} | others for name in NAMES])
    assert config.get("preset") == preset
    assert len(rows) == len(NAMES)


def test_a_variant_takes_its_products_name_and_keeps_its_own(tmp_path):
    variants = [{"title": size, "price": "£9.99", "sku": size} for size in ("Small", "Large")]
    config, rows = drafted(tmp_path, [{"title": name, "variants": variants} for name in NAMES])
    assert config["preset"] == "product"
    assert (rows[0]["name"], rows[0]["title"]) == ("Oak lamp", "Small")


def test_from_prices_keep_their_bound(tmp_path):
    config, rows = drafted(tmp_path, [{"product": name, "price": "from £9.99"} for name in NAMES])
    assert config["preset"] == "product"
    assert rows[0]["price_bound"] == "from"


def test_a_column_that_the_preset_cannot_read_stays_a_column(tmp_path):
    records = [{"product": name, "price": "£9.99", "size": "Large"} for name in NAMES]
    _, rows = drafted(tmp_path, records)
    assert (rows[0]["size"], rows[0]["weight_g"]) == ("Large", None)


def test_keys_that_are_makes_are_named_so(tmp_path):
    prices = {"Ka": "£199 a month", "Puma": "£299 a month", "Kuga": "£399 a month"}
    others = {"Rio": "£189 a month", "Niro": "£289 a month", "Ceed": "£259 a month"}
    config, rows = drafted(tmp_path, [{"prices": {"Ford": prices, "Kia": others}}])
    assert config["preset"] == "car-lease"
    assert (rows[0]["make"], rows[0]["model"], rows[0]["price_per_month"]) == ("Ford", "Ka", 199)


def test_a_job_posting_of_schema_org():
    pay = {"minValue": 30000, "maxValue": 40000, "unitText": "YEAR"}
    row = cleaned(
        "job",
        {
            "@type": "JobPosting",
            "title": "Baker",
            "hiringOrganization": {"@type": "Organization", "name": "Acme"},
            "jobLocation": {"address": {"addressLocality": "Leeds"}},
            "baseSalary": {"@type": "MonetaryAmount", "currency": "GBP", "value": pay},
            "employmentType": ["FULL_TIME", "CONTRACTOR"],
            "jobLocationType": "TELECOMMUTE",
            "validThrough": "2026-05-01",
        },
    )
    assert (row["company"], row["place"], row["remote"]) == ("Acme", "Leeds", "Remote")
    assert (row["salary"], row["salary_max"], row["salary_per"]) == (30000, 40000, "year")
    assert (row["employment_type"], row["closes"]) == (["Full-time", "Contract"], date(2026, 5, 1))


def test_a_gross_salary_says_so_and_an_unreadable_date_is_blanked():
    record = {
        "Stellentitel": "Koch",
        "Gehalt": "3.000 € brutto pro Monat",
        "deadline": "31.02.2026",
    }
    row = cleaned("job", record, "de_DE")
    assert (row["salary"], row["salary_tax"], row["closes"]) == (3000, "included", None)


def test_a_home_of_schema_org():
    row = cleaned(
        "property",
        {
            "@type": "Apartment",
            "floorSize": {"@type": "QuantitativeValue", "value": 80, "unitCode": "MTK"},
            "numberOfRooms": 3,
            "floorLevel": "2",
            "yearBuilt": 19,
            "address": {"@type": "PostalAddress", "addressLocality": "Leeds"},
            "offers": {"@type": "Offer", "price": 250000, "priceCurrency": "GBP"},
        },
    )
    assert (row["living_area"], row["rooms"], row["floor"]) == (80, 3, 2)
    assert (row["price"], row["place"], row["year_built"]) == (250000, "Leeds", None)


@pytest.mark.parametrize(
    ("price", "warns"), [("€950,000", True), ("€950", False), ("₩950,000", False)]
)
def test_a_product_warns_of_a_very_high_price(price, warns):
    assert bool(cleaned("product", {"name": "Lamp", "price": price}).get("_warnings")) == warns


@pytest.mark.parametrize(
    ("name", "locale", "text", "value"),
    [
        ("fuel", "pl", "Benzyna+LPG", "LPG"),
        ("fuel", "sv", "Laddhybrid", "Plug-in Hybrid"),
        ("fuel", "cs", "Nafta", "Diesel"),
        ("fuel", "es", "Nafta", "Gasoline"),
        ("transmission", "es", "Automática continua, secuencial", "Automatic"),
        ("body", "pl", "Sedan/Limuzyna", "Sedan"),
        ("body", "es", "Todo Terreno", "SUV"),
        ("condition", "es", "Seminuevo", "Used"),
    ],
)
def test_car_terms(name, locale, text, value):
    assert load_vocabulary([name], Path()).lookup(text, locale) == value
