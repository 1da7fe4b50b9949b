"""`deburr init` drafts a config from the files."""

import subprocess
import sys
from pathlib import Path

import pytest

from deburr.draft import infer
from deburr.fields import registry
from deburr.fields.identifier import Identifier
from deburr.fields.recognition import Guess, SampledColumn


def test_init_lines_up_sites_and_asks_what_it_cannot_prove(write, command, published):
    write(
        "raw/a.csv",
        ",Titel,Prijs,Inhoud,Sinds\n"
        + "".join(f'{n},Thee {n},"€ {n},95",{n + 1} g,0{n % 9 + 1}/04/2026\n' for n in range(30)),
    )
    write(
        "raw/b.jsonl",
        [
            {
                "name": f"Tea {n}",
                "cost": f"£{n}.50",
                "pack": "1.5 kg",
                "scraped_at": "2026-01-01T00:00Z",
            }
            for n in range(30)
        ],
    )
    assert command("init", "raw")[0] == command("run")[0] == 0
    text, records = Path("deburr.yaml").read_text(), published()
    assert "preset" not in text and "fetched_at: scraped_at" in text
    assert (
        "# Question: sinds has '01/04/2026'; it may be 2026-04-01 (DMY) or 2026-01-04 (MDY)" in text
    )
    assert [
        [str(r[name]) for name in ("titel", "prijs", "inhoud", "sinds")]
        for r in (records[1], records[-1])
    ] == [["Thee 1", "1.95", "2", "None"], ["Tea 29", "29.50", "1500", "None"]]
    assert command("init", "raw")[0] == 2


@pytest.mark.parametrize(("suffix", "is_lease"), [(" p/m", True), ("", False)])
def test_init_takes_no_sale_price_for_a_monthly_one(write, command, suffix, is_lease):
    write(
        "cars.jsonl",
        [{"merk": "Kia", "model": f"EV{n}", "prijs": f"€ {400 + n}{suffix}"} for n in range(9)],
    )
    assert ("preset: car-lease" in command("init", "cars.jsonl", "-c", "-")[1]) == is_lease


def test_init_lines_up_the_example(command, lease_example):
    assert "preset: car-lease" in command("init", lease_example, "--locale", "nl_NL", "-c", "-")[1]


def test_init_lines_up_a_bare_number_with_its_quantity(write, command):
    write("a.jsonl", [{"looptijd": f"{n} maanden"} for n in (24, 36, 48)])
    write("b.jsonl", [{"term": n} for n in (24, 36, 48)])
    text = command("init", "a.jsonl", "b.jsonl", "-c", "-")[1]
    assert "looptijd: term" in text and "assume_unit: month" in text


def test_init_takes_no_grade_for_an_amount(write, command):
    rows = [("34B", "4G", "18K", "02/15", "Sep 20"), ("36B", "5G", "14K", "03/19", "Oct 2")]
    write("a.csv", "cup,network,carat,built,closing_date\n" + "\n".join(map(",".join, rows)))
    text = command("init", "a.csv", "-c", "-")[1]
    assert all(f"{name}: text" in text for name in ("cup", "network", "carat", "built"))
    assert "tense: future" in text


@pytest.mark.parametrize("header", ["", "Unnamed: 0"])
@pytest.mark.parametrize(("first", "are_ids"), [("{}", False), ("A{}", True), ("7301{}", True)])
def test_an_index_gets_a_field_if_it_holds_ids(write, command, published, header, first, are_ids):
    ids = [first.format(n) for n in range(30)]
    write("a.csv", f"{header},title,price\n" + "".join(f"{one},Tea {one},$3\n" for one in ids))
    assert command("init", "a.csv")[0] == command("run")[0] == 0
    assert ("row_id: identifier" in Path("deburr.yaml").read_text()) == are_ids
    assert [record.get("row_id") for record in published()] == (ids if are_ids else [None] * 30)


def test_a_type_from_another_package_is_recognised(monkeypatch):
    class Colour(Identifier):
        recognition_order = 5

        @classmethod
        def recognize(cls, column, settings):
            return Guess() if column.matching("#[0-9a-f]{6}$") == 1 else None

    monkeypatch.setattr(infer, "all_types", lambda: registry.all_types() | {"colour": Colour})
    monkeypatch.setattr(infer, "_recognizers", infer._recognizers.__wrapped__)
    column = SampledColumn("paint", "paint")
    column.values.update(["#00ff00", "#123abc"])
    assert infer.guess_of(column, None).spec == {"type": "colour"}


def test_loading_a_type_loads_nothing_of_init():
    code = (
        "import sys; from deburr.fields.registry import type_named; type_named('money');"
        "print('deburr.fields.recognition' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
