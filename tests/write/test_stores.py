import json
import os
import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import jsonschema
import psycopg
import pytest
import yaml

from deburr import OutputError, Pipeline

NAME = 'Robert"); DROP TABLE clean;--\n\\.'
RECORDS = [
    {"name": NAME, "price": "€ 1234567890123.455", "seen": "2026-04-03T12:05:00Z", "tags": ["a"]},
    {"name": "x"},
]
FIELDS = {"name": "identifier", "price": "money", "seen": "datetime", "tags": {"list": True}}


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, needs):
    """The output settings, and a way to run SQL in which {} is the table."""
    table = f"t{uuid.uuid4().hex}"
    if request.param == "sqlite":
        url, connection = "sqlite:///offers.db", sqlite3.connect("offers.db", isolation_level=None)
    else:
        url = needs("PostgreSQL at DEBURR_TEST_POSTGRES", os.environ.get("DEBURR_TEST_POSTGRES"))
        connection = psycopg.connect(url, autocommit=True)
    with closing(connection):
        yield {"database": url, "table": table}, lambda sql: connection.execute(sql.format(table))
        connection.execute(f"DROP TABLE IF EXISTS {table}")


def test_a_load_replaces_the_rows_or_changes_nothing(database, write):
    output, execute = database
    write("a.jsonl", RECORDS)
    for fields in (FIELDS, FIELDS | {"new; field": "text"}):
        Pipeline({"fields": fields, "output": output}).run("a.jsonl")
    rows = execute('SELECT name, price, seen, "new; field" FROM {} ORDER BY _row').fetchall()
    name, price, seen, _ = rows[0]
    assert (name, Decimal(price), rows[1]) == (
        NAME,
        Decimal("1234567890123.455"),
        ("x", None, None, None),
    )
    assert datetime.fromisoformat(str(seen)) == datetime(2026, 4, 3, 12, 5, tzinfo=UTC)

    execute("CREATE UNIQUE INDEX {0}_name ON {0} (name)")
    before = Path("out/clean.json").read_bytes()
    write("a.jsonl", [*RECORDS, {"name": "x", "price": 1}])
    with pytest.raises(OutputError, match="as it was"):
        Pipeline({"fields": FIELDS, "output": output}).run("a.jsonl")
    assert execute("SELECT count(*) FROM {}").fetchone() == (2,)
    assert Path("out/clean.json").read_bytes() == before


def test_a_table_of_the_users_own_is_left_alone(database, write):
    output, execute = database
    execute("CREATE TABLE {} (name text)")
    with pytest.raises(OutputError, match="not made by deburr"):
        Pipeline({"fields": FIELDS, "output": output}).run(write("a.jsonl", RECORDS))


def test_the_output_fits_its_schema_and_model(command, published, lease_example):
    command(
        "run",
        lease_example,
        "--preset",
        "car-lease",
        "--locale",
        "nl_NL",
        "--format",
        "json,csv,xlsx,parquet",
    )
    schema, model = (
        json.loads(command("schema", "--preset", "car-lease")[1]),
        Pipeline.from_preset("car-lease").model,
    )
    for record in published():
        jsonschema.validate(record, schema)
        assert model.model_validate(record).make == record["make"]
    assert not jsonschema.Draft202012Validator(schema).is_valid(record | {"fuel_type": "Coal"})
    assert len(list(Path("out").glob("clean.*"))) == 4


def test_the_configs_schema_is_published_and_takes_the_presets(command):
    root = Path(__file__).parents[2]
    schema = json.loads(command("schema", "--of-config")[1])
    assert schema == json.loads((root / "docs/deburr.schema.json").read_bytes())
    jsonschema.validate(
        yaml.safe_load((root / "src/deburr/config/presets/car-lease.yaml").read_bytes()), schema
    )
