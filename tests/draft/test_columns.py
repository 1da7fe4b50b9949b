"""What `deburr init` makes of single columns, and of columns in several files."""

from collections import Counter
from pathlib import Path

import pytest
import yaml

from deburr.draft.infer import guess_of
from deburr.fields.recognition import SampledColumn


def guess(key, values, locale=None):
    return guess_of(SampledColumn(key, key, Counter(values)), locale)


@pytest.fixture
def draft(write, command):
    def drafted(*options, **sources):
        for name, records in sources.items():
            write(f"raw/{name}.jsonl", records)
        assert command("init", "raw", *options)[0] == 0
        text = Path("deburr.yaml").read_text(encoding="utf-8")
        return yaml.safe_load(text), text

    return drafted


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("pokoje", [f"Liczba pokoi {n % 4 + 1}" for n in range(40)], "integer"),
        ("lift", ["Winda tak", "Winda nie"] * 20, "boolean"),
        ("from", ["Zapytaj"] * 30 + [f"2024-07-{n}" for n in range(10, 20)], "date"),
        ("title", [f"Size {n % 7}" for n in range(40)], "text"),
        ("product", [f"Size {n}" for n in range(40)], "text"),
        ("size", ["S", "M", "L", "XL", "38", "40", "42"], "text"),
    ],
)
def test_a_column_has_the_type_of_most_values(key, values, expected):
    assert guess(key, values, "pl_PL").spec["type"] == expected


def test_a_rare_range_is_kept():
    values = [f"€ {n},50" for n in range(10, 2000)]
    values.insert(1, "€ 10,50 - € 20,50")
    assert guess("prijs", values).spec["parts"] == ["max"]


def test_a_column_that_was_nearly_typed_is_asked_about(draft):
    packs = [f"{n + 1} kg" if n % 2 else f"box {chr(97 + n)}x" for n in range(24)]
    config, text = draft(shop=[{"pack": pack} for pack in packs])
    assert config["fields"]["pack"] == "text"
    assert "Question: pack stays text, but many of its values read as quantity" in text


def test_a_logo_is_no_id(draft):
    config, _ = draft(jobs=[{"logo": f"https://example.com/{n}"} for n in range(30)])
    assert "id" not in config


def test_a_list_price_is_not_lined_up_with_a_monthly_one(draft):
    config, _ = draft(
        sale=[{"catalogus": f"€ {30000 + n}"} for n in range(30)],
        rent=[{"tarief": f"€ {300 + n}"} for n in range(30)],
    )
    assert config["fields"].keys() == {"catalogus", "tarief"}


def test_each_source_gets_its_own_locale(draft):
    _, text = draft(
        a=[{"opis": f"Mieszkanie z balkonem {n}", "cena": f"{n}00 zł"} for n in range(1, 30)],
        b=[{"text": "Haus mit Garten", "link": f"https://example.at/{n}"} for n in range(30)],
    )
    assert text.index("# locale: pl_PL") < text.index("# locale: de_AT")


def test_a_chosen_preset_is_used_and_what_it_lacks_is_asked(draft):
    config, text = draft("--preset", "car-lease", cars=[{"make": "Kia", "colour": "red"}])
    assert config["preset"] == "car-lease"
    assert "Question: which key holds" in text


def test_an_unknown_preset_is_refused(write, command):
    write("a.jsonl", [{"a": 1}])
    assert command("init", "a.jsonl", "--preset", "nothing")[0] == 2


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("comfort", ["1"] * 20 + ["2", "3"] * 4 + ["lux"] * 12, "text"),
        ("gears", ["Stick", "Paddles"] * 30 + ["2019", "2020", "2021"], "text"),
        ("car", [f"Fiat Panda, {2010 + n % 9}" for n in range(40)], "text"),
        ("lift", ["Lift yes here", "Lift no here"] * 20, "boolean"),
    ],
)
def test_words_are_cut_off_only_where_they_are_no_values(key, values, expected):
    found = guess(key, values, "en_GB").spec["type"]
    assert found.replace("category", "text") == expected


def test_a_letter_in_a_key_tells_the_language(draft):
    _, text = draft(cars=[{"pojemność": f"{n} cm3"} for n in range(990, 999)])
    assert "locale: pl_PL" in text
