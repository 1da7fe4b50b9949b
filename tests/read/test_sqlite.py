import io
import json
import sqlite3
from contextlib import closing

import pytest

from deburr import InputError
from deburr.read.files import read_chunks
from deburr.read.options import ReadOptions
from deburr.read.sqlite import logs_of, proposed_records, snapshot

CARS = """
    CREATE TABLE "order" (id INTEGER PRIMARY KEY, name);
    CREATE TABLE car (id, name, make REFERENCES "order");
    CREATE VIEW names AS SELECT name FROM car;
    INSERT INTO "order" VALUES (1, 'Kia');
    INSERT INTO car VALUES (7, 'Rio', 1), (8, 'Up', NULL);
"""


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def read(content, records=None, **how):
    chunks = read_chunks(io.BytesIO(content), "cars.db", ReadOptions(records=records, **how))
    batches = [chunk.decode() for chunk in chunks]
    return [json.loads(raw) for batch in batches for raw in batch.raw(range(batch.height))]


@pytest.mark.parametrize("size", [1, 1 << 20])
def test_the_only_table_keeps_its_values(size):
    rows = "(9007199254740993), (19.99), ('007'), (x'ff00'), (x'6869'), (NULL)"
    content = database(f"CREATE TABLE t (v); INSERT INTO t VALUES {rows}")
    values = [record["v"] for record in read(content, chunk_bytes=size)]
    assert values == [9007199254740993, 19.99, "007", "X'ff00'", "hi", None]


def test_a_view_and_a_query():
    assert read(database(CARS), "Names") == [{"name": "Rio"}, {"name": "Up"}]
    query = 'SELECT car.name, o.name FROM car JOIN "order" o ON o.id = make'
    assert read(database(CARS), query) == [{"name": "Rio", "name (2)": "Kia"}]
    assert read(database(CARS), "SELECT value FROM json_each('[1]')") == [{"value": 1}]


def test_the_proposal_joins_lookup_tables_and_keeps_every_row():
    content = database(CARS)
    records = read(content, proposed_records([content], "cars.db"))
    assert [(r["name"], r["order_name"]) for r in records] == [("Rio", "Kia"), ("Up", None)]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (None, "set records to a SELECT, or to one of car, order, names"),
        ("ATTACH ':memory:' AS other", "no table or view"),
        ("WITH x AS (SELECT 1) DELETE FROM car", "not authorized"),
        ("SELECT 1; SELECT 2", "one statement"),
        (
            "WITH x AS (SELECT 1 UNION ALL SELECT 1 FROM x) SELECT count(*) FROM x",
            "check its joins",
        ),
    ],
)
def test_refusals(records, message):
    with pytest.raises(InputError, match=message):
        read(database(CARS), records)


def test_a_cut_off_database_is_refused():
    with pytest.raises(InputError, match="malformed"):
        read(database(CARS)[:-4096], "car")


def test_a_snapshot_holds_the_rows_of_the_write_ahead_log(tmp_path):
    path = tmp_path / "cars.db"
    with closing(sqlite3.connect(path)) as scraper:
        scraper.executescript(f"PRAGMA journal_mode = WAL; {CARS} BEGIN; DELETE FROM car;")
        assert logs_of(path)
        with snapshot(path) as file:
            assert len(read(file.read(), "car")) == 2


def test_a_database_that_deburr_loaded_has_one_table():
    script = "CREATE TABLE _deburr_tables (name); CREATE TABLE t (v); INSERT INTO t VALUES (1)"
    assert read(database(script)) == [{"v": 1}]
