"""What whole runs publish: the history, decimals that multiply, and CSV for programs."""

import csv
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest

from deburr.dataset import Column
from deburr.write.files import write_records

FIELDS = {"sku": "text", "price": "money"}
VERSIONS = "SELECT sku, price, _version, _valid_to IS NULL FROM clean_history ORDER BY 1, 3"
TWO_NIGHTS = [("a", 19, 1, False), ("a", 21, 2, True), ("b", 5, 1, True)]
MANUAL = (Path(__file__).parents[2] / "docs/prices.md").read_text("utf-8")
CHEAPEST = MANUAL.split("```sql")[1].split("```")[0]


@pytest.fixture
def prepare(write):
    def prepare(price, **output):
        config = {"sources": {"shop": {"path": "in.jsonl"}}, "id": ["sku"], "fields": FIELDS}
        write("deburr.yaml", json.dumps(config | {"output": output}))
        write("in.jsonl", [{"sku": "a", "price": f"€{price}"}, {"sku": "b", "price": "€5"}])

    return prepare


@pytest.fixture
def night(prepare, command):
    def night(price, **output):
        prepare(price, **output)
        code, printed = command("run")
        assert code == 0, printed

    return night


def file_versions():
    rows = pl.read_parquet("out/history.parquet").sort("sku", "_version")
    return rows.select("sku", "price", "_version", pl.col("_valid_to").is_null()).rows()


def test_history_is_published_until_it_is_turned_off(night, database):
    for price in (19, 21, 21):
        night(price, history=True, database=database.url)
    assert file_versions() == database.sql(VERSIONS) == TWO_NIGHTS
    night(22, database=database.url)
    assert not Path("out/history.parquet").exists()
    assert database.sql(VERSIONS) == TWO_NIGHTS


def test_a_foreign_history_table_is_refused(prepare, command, database):
    database.sql("CREATE TABLE clean_history (_id text, _source text, _version bigint)")
    database.sql("INSERT INTO clean_history VALUES ('mine', 'x', 1)")
    prepare(19, history=True, database=database.url)
    code, printed = command("run")
    assert code != 0
    assert "clean_history is no history" in printed
    assert database.sql("SELECT _id FROM clean_history") == [("mine",)]
    assert not Path("out/clean.json").exists()


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_killed_run_leaves_all_old_or_all_new(night, prepare, command, database, is_committed):
    night(19, history=True, database=database.url)
    prepare(21, history=True, database=database.url)
    die = (
        "Publication.commit = lambda self: os._exit(9)"
        if is_committed
        else "enter = Commit.enter\n"
        "Commit.enter = lambda self, to: (enter(self, to), to == 'deciding' and os._exit(9))"
    )
    script = (
        "import os\nfrom deburr.cli import main\nfrom deburr.run.commit import Commit\n"
        f"from deburr.write.publish import Publication\n{die}\nmain()"
    )
    assert subprocess.run([sys.executable, "-c", script, "run"], check=False).returncode == 9
    assert command("runs")[0] == 0
    wanted = TWO_NIGHTS if is_committed else [("a", 19, 1, True), ("b", 5, 1, True)]
    assert file_versions() == database.sql(VERSIONS) == wanted
    assert database.sql("SELECT max(price) FROM clean") == [(21 if is_committed else 19,)]


@pytest.mark.parametrize(
    ("output", "cell"), [({}, "'+31 20 123 4567"), ({"escape_formulas": False}, "+31 20 123 4567")]
)
def test_the_apostrophe_can_be_turned_off(prepare, write, command, output, cell):
    prepare(1, formats="csv", **output)
    write("in.jsonl", [{"sku": "+31 20 123 4567", "price": "€5"}])
    assert command("run")[0] == 0
    assert (
        next(csv.DictReader(Path("out/clean.csv").read_text("utf-8").splitlines()))["sku"] == cell
    )


@pytest.mark.parametrize(("last", "scale"), [("19.99", 6), ("-1e-7", 12), ("1e-13", 18)])
def test_a_scale_widens_only_for_a_value_that_needs_it(make_dataset, last, scale):
    rows = [(Decimal(text), Decimal(12)) for text in ("1", "2", last)]
    with Path("a.parquet").open("wb") as file:
        columns = [Column("a", "decimal"), Column("b", "decimal")]
        write_records(make_dataset(columns, rows), "parquet", file)
    read = pl.read_parquet("a.parquet")
    assert read.dtypes == [pl.Decimal(38, scale), pl.Decimal(38, 6)]
    assert read.rows() == rows


def test_duckdb_finds_the_cheapest_site_on_equal_terms(write, command):
    import duckdb

    offers = {
        "a": [("€ 399", 48, "€ 0"), ("€ 450", 36, "€ 0")],
        "b": [("€ 379", 48, "€ 2000"), ("€ 440", 36, "€ 0")],
    }
    car = {"make": "Kia", "model": "Niro", "km per year": "10000 km"}
    for site, rows in offers.items():
        write(f"{site}.jsonl", [car | {"price": p, "months": m, "deposit": d} for p, m, d in rows])
    sources = {site: {"path": f"{site}.jsonl"} for site in offers}
    config = {"preset": "car-lease", "sources": sources, "output": {"formats": "parquet"}}
    write("deburr.yaml", json.dumps(config))
    code, printed = command("run")
    assert code == 0, printed
    assert [row[-2:] for row in duckdb.sql(CHEAPEST).fetchall()] == [("b", 15840), ("a", 19152)]


def test_duckdb_multiplies_decimals_exactly(night):
    import duckdb

    night("19.99", formats="parquet")
    query = "SELECT price * 12, price * price * price FROM 'out/clean.parquet' WHERE sku = 'a'"
    assert duckdb.sql(query).fetchall() == [(Decimal("239.88"), Decimal("19.99") ** 3)]
