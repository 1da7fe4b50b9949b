import json
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import jsonschema
import pytest
import yaml

from deburr import OutputError, Pipeline

NAME = 'Robert"); DROP TABLE clean;--\n\\.'
RECORDS = [
    {"name": NAME, "price": "€ 1234567890123.455", "seen": "2026-04-03T12:05:00Z", "tags": ["a"]},
    {"name": "x"},
]
FIELDS = {"name": "identifier", "price": "money", "seen": "datetime", "tags": {"list": True}}


def test_a_load_updates_the_rows_or_changes_nothing(database, write):
    output, sql = {"database": database.url}, database.sql
    write("a.jsonl", RECORDS)
    for fields in (FIELDS, FIELDS | {"new; field": "text"}):
        Pipeline({"fields": fields, "output": output}).run("a.jsonl")
    exact = "price_exact" if database.kind == "sqlite" else "price"
    rows = sql(f'SELECT name, {exact}, seen, "new; field" FROM clean ORDER BY _row')
    name, price, seen, _ = rows[0]
    assert (name, Decimal(price), rows[1]) == (
        NAME,
        Decimal("1234567890123.455"),
        ("x", None, None, None),
    )
    assert datetime.fromisoformat(str(seen)) == datetime(2026, 4, 3, 12, 5, tzinfo=UTC)

    sql("CREATE UNIQUE INDEX by_name ON clean (name)")
    before = Path("out/clean.json").read_bytes()
    write("a.jsonl", [*RECORDS, {"name": "x", "price": 1}])
    with pytest.raises(OutputError, match="as it was"):
        Pipeline({"fields": FIELDS, "output": output}).run("a.jsonl")
    assert sql("SELECT count(*) FROM clean") == [(2,)]
    assert Path("out/clean.json").read_bytes() == before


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
    preset = yaml.safe_load((root / "src/deburr/config/presets/car-lease.yaml").read_bytes())
    del preset["fits"]  # for init alone
    jsonschema.validate(preset, schema)
