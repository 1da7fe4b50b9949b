import json
import sqlite3
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deburr import OutputError
from deburr.dataset import Column
from deburr.write.database import Owner, open_table

OWNER = Owner("token", "/data/shop's 100%/out")
NAME, PRICE = Column("name", "text"), Column("price", "decimal")
FIRST = {"a": ("Ant", Decimal("99.00")), "b": ("Bee", Decimal(1200)), "c": ("Cat", Decimal("7.5"))}
only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
only_postgres = pytest.mark.parametrize("database", ["postgres"], indirect=True)


@pytest.fixture
def sql(database):
    return database.sql


@pytest.fixture
def table(database):
    return open_table(database.url, "clean", Path())


@pytest.fixture
def dataset(make_dataset):
    def dataset(rows, columns=(NAME, PRICE)):
        columns = (*columns, Column("_source", "text"), Column("_id", "text"))
        return make_dataset(columns, [(*row, "shop", id) for id, row in rows.items()])

    return dataset


@pytest.fixture
def load(table, dataset):
    def load(rows, columns=(NAME, PRICE), owner=OWNER, run="run", into=table):
        with into.loading(dataset(rows, columns), owner, run):
            pass

    return load


def test_every_kind_of_value_is_stored(database, load, sql, sample, sample_records):
    is_sqlite = database.kind == "sqlite"
    for order in (sample_records, sample_records[::-1]):
        load({str(at): tuple(r.values()) for at, r in enumerate(order)}, sample.columns)
        rows = sql("SELECT make, km, used, built, _warnings FROM clean ORDER BY _id")
        for (make, km, used, built, warnings), record in zip(rows, order, strict=True):
            assert (make, km, used) == (record["make"], record["km"], record["used"])
            assert str(built) == str(record["built"])
            assert record["_warnings"] == (json.loads(warnings) if is_sqlite else warnings)


def test_only_the_rows_that_differ_are_touched(database, load, sql):
    load(FIRST)
    sql("ALTER TABLE clean ADD COLUMN note text")
    sql("UPDATE clean SET note = 'on ' || _id")
    version = "CAST(xmin AS text)"
    if database.kind == "sqlite":
        sql("CREATE TABLE log (id)")
        sql("CREATE TRIGGER t AFTER UPDATE ON clean BEGIN INSERT INTO log VALUES (new._id); END")
        version = "(SELECT count(*) FROM log WHERE id = _id)"
    versions = f"SELECT {version} FROM clean WHERE _id IN ('a', 'b') ORDER BY _id"
    before = sql(versions)
    load({"a": FIRST["a"], "b": ("Bee", None), "d": ("Dog", Decimal(1))})
    assert sql("SELECT _id, price, note FROM clean ORDER BY _id") == [
        ("a", 99, "on a"),
        ("b", None, "on b"),
        ("d", 1, None),
    ]
    assert [old == new for old, new in zip(before, sql(versions), strict=True)] == [True, False]
    load({})
    assert sql("SELECT * FROM clean") == []


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError("full"), sqlite3.Error("mine")])
def test_an_exception_from_the_block_passes_and_undoes_the_load(table, load, dataset, sql, error):
    load(FIRST, run="first")
    with pytest.raises(type(error)) as raised, table.loading(dataset({}), OWNER, "second"):
        raise error
    assert raised.value is error
    assert (table.published_run(), sql("SELECT count(*) FROM clean")) == ("first", [(3,)])


def test_a_killed_load_is_not_published(database, table, load):
    load(FIRST, run="first")
    script = f"""if True:
        import os, pathlib
        from deburr.dataset import Column, RecordSet
        from deburr.write.database import Owner, open_table
        empty = RecordSet((Column("_id", "text"), Column("_source", "text")), 0, [])
        with open_table({database.url!r}, "clean", pathlib.Path()).loading(empty, {OWNER!r}, "x"):
            os._exit(9)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert table.published_run() == "first"


def test_the_published_run_waits_for_a_load_that_is_ending(table, dataset):
    with ThreadPoolExecutor() as pool, table.loading(dataset(FIRST), OWNER, "first"):
        answer = pool.submit(table.published_run)
        with pytest.raises(TimeoutError):
            answer.result(0.3)
    assert answer.result() == "first"


def test_a_table_belongs_to_one_dataset_until_it_is_dropped(table, load, sql):
    other = Owner("other", "/trial")
    load(FIRST)
    load(FIRST, owner=Owner("new store", OWNER.folder))
    load(FIRST, owner=Owner("new store", "/moved"))
    for attempt in (lambda: table.check_owner(other), lambda: load({}, owner=other)):
        with pytest.raises(OutputError, match=r"dataset in /moved\. Set another output\.table"):
            attempt()
    sql("DROP TABLE clean")
    assert table.published_run() is None
    table.check_owner(other)
    load(FIRST, owner=other, run="trial")
    assert table.published_run() == "trial"


def test_a_table_of_the_users_own_is_left_alone(table, load, sql):
    sql("CREATE TABLE clean (name text)")
    for attempt in (lambda: table.check_owner(OWNER), lambda: load(FIRST)):
        with pytest.raises(OutputError, match="not made by deburr"):
            attempt()


def test_asking_creates_no_file():
    table = open_table("sqlite:///new/offers.db", "clean", Path())
    table.check_owner(OWNER)
    assert (table.published_run(), list(Path().iterdir())) == (None, [])


def test_a_database_that_cannot_be_read_is_an_error(free_port):
    Path("text.db").write_text("This is no database. " * 20)
    for url in ("sqlite:///text.db", f"postgresql://deburr@127.0.0.1:{free_port()}/shop"):
        with pytest.raises(OutputError, match=r"Cannot (read|reach) the table clean"):
            open_table(url, "clean", Path()).published_run()


def test_double_ids_in_a_dataset_are_refused(table, load, make_dataset):
    load(FIRST)
    twice = make_dataset((Column("_id", "text"), Column("_source", "text")), [("a", "x")] * 2)
    with pytest.raises(OutputError, match=r"_id.*as it was"), table.loading(twice, OWNER, "x"):
        pass


def test_a_table_without_a_record_is_adopted(database, table, load, sql):
    decimal = "TEXT" if database.kind == "sqlite" else "numeric"
    sql(f'CREATE TABLE clean ("name" TEXT, "price" {decimal}, "_source" TEXT, "_id" TEXT)')
    sql("ALTER TABLE clean ADD COLUMN note text")
    for id in "aabz":
        sql(f"INSERT INTO clean VALUES ('Ant', '99.00', 'shop', '{id}', 'mine')")
    sql("CREATE INDEX by_price ON clean (price)")
    sql("CREATE VIEW cheap AS SELECT _id, note FROM clean WHERE price < 500")
    assert table.published_run() is None
    load(FIRST)
    assert sql("SELECT * FROM cheap ORDER BY _id") == [("a", "mine"), ("c", None)]
    sql("DROP INDEX by_price")
    with pytest.raises(Exception, match=r"(?i)unique"):
        sql("INSERT INTO clean (_id) VALUES ('a')")


@only_sqlite
def test_text_decimals_become_numbers_and_the_users_objects_stay(table, dataset, load, sql):
    sql('CREATE TABLE "clean" ("name" TEXT, "price" TEXT, "_source" TEXT, "_id" TEXT)')
    sql("ALTER TABLE clean ADD COLUMN half AS (price / 2)")
    sql("ALTER TABLE clean ADD COLUMN price_exact TEXT DEFAULT 'mine'")
    sql("CREATE UNIQUE INDEX ids ON clean (_id)")
    sql("INSERT INTO clean (price, _id) VALUES ('99.00', 'a'), ('1', 'z')")
    sql("CREATE TABLE likes (id TEXT REFERENCES clean (_id) ON DELETE CASCADE)")
    sql("INSERT INTO likes VALUES ('a'), ('z')")
    sql("CREATE TABLE log (id)")
    sql("CREATE TRIGGER t AFTER INSERT ON clean BEGIN INSERT INTO log VALUES (new._id); END")
    before = sql("SELECT sql FROM sqlite_master")
    with pytest.raises(KeyError), table.loading(dataset(FIRST), OWNER, "undone"):
        raise KeyError
    assert sql("SELECT sql FROM sqlite_master") == before
    load(FIRST)
    assert sql("SELECT half, price_exact FROM clean ORDER BY price") == [
        (half, "mine") for half in (3.75, 49.5, 600)
    ]
    assert sql("SELECT * FROM likes") == [("a",)]
    assert sql("SELECT * FROM log ORDER BY id") == [("b",), ("c",)]
    assert sql("PRAGMA integrity_check") == [("ok",)]


DECIMALS = st.builds(
    lambda digits, scale: Decimal(f"{digits}e-{scale}"),
    st.integers(-(10**20) + 1, 10**20 - 1),
    st.integers(0, 18),
)


@only_sqlite
@given(values=st.lists(st.tuples(st.datetimes(timezones=st.just(UTC)), DECIMALS), max_size=6))
def test_decimals_and_instants_sort_rightly_and_lose_no_digit(load, sql, values):
    load({str(at): row for at, row in enumerate(values)}, (Column("seen", "datetime"), PRICE))
    prices = sql("SELECT price, price_exact FROM clean ORDER BY _id")
    assert [Decimal(exact or repr(price)) for price, exact in prices] == [p for _, p in values]
    assert sql("SELECT price FROM clean ORDER BY price") == sorted((float(p),) for _, p in values)
    instants = [datetime.fromisoformat(s) for (s,) in sql("SELECT seen FROM clean ORDER BY seen")]
    assert instants == sorted(seen for seen, _ in values)


@only_sqlite
def test_fractions_of_a_second_sort_rightly(load, sql):
    seen = [datetime(2026, 4, 3, 9, 0, 0, micro, UTC) for micro in (0, 1, 500_000, 500_001)]
    load({str(at): (seen[at],) for at in (3, 1, 2, 0)}, (Column("seen", "datetime"),))
    assert sql("SELECT _id FROM clean ORDER BY seen") == [(id,) for id in "0123"]


@only_sqlite
def test_the_exact_text_makes_way_for_a_field(load, sql):
    long = Decimal("1234567890123.455")
    load({"a": (long,), "b": (Decimal("19.90"),)}, (PRICE,))
    assert sql("SELECT price_exact FROM clean ORDER BY _id") == [(str(long),), (None,)]
    load({"a": (long, True)}, (PRICE, Column("Price_Exact", "boolean")))
    assert sql("SELECT price_exact, price_exact_ FROM clean") == [(1, str(long))]


def test_fields_are_added_changed_and_removed(load, sql):
    load({"a": ("7", Decimal(1))})
    load({"a": (7, "x")}, (Column("name", "integer"), Column('new "%s"; field', "text")))
    assert sql('SELECT name, price, "new ""%s""; field" FROM clean') == [(7, None, "x")]
    load({"a": ("007", "free")}, (NAME, Column("price", "text")))
    assert sql("SELECT name, price FROM clean") == [("007", "free")]


def test_a_new_field_does_not_overwrite_the_users_column(load, sql):
    load(FIRST)
    sql("ALTER TABLE clean ADD COLUMN note text DEFAULT 'mine'")
    with pytest.raises(OutputError, match="field note would overwrite your own column"):
        load({"a": ("scraped",)}, (Column("note", "text"),))


@pytest.mark.parametrize("when", ["", "DEFERRABLE INITIALLY DEFERRED"])
def test_a_foreign_key_blocks_a_delete_before_the_block_runs(table, dataset, load, sql, when):
    load(FIRST, run="first")
    sql(f"CREATE TABLE likes (id text REFERENCES clean (_id) {when})")
    sql("INSERT INTO likes VALUES ('a')")
    load({"a": ("Ape", None)}, run="second")
    with pytest.raises(OutputError, match=r"foreign key.*likes.*ON DELETE.*as it was"):
        table.loading(dataset({}), OWNER, "third").__enter__()
    assert (table.published_run(), sql("SELECT name FROM clean")) == ("second", [("Ape",)])


def test_a_delete_cascades(load, sql):
    load(FIRST)
    sql("CREATE TABLE likes (n int PRIMARY KEY, id text REFERENCES clean (_id) ON DELETE CASCADE)")
    sql("CREATE TABLE mails (n int REFERENCES likes ON DELETE SET NULL)")
    sql("INSERT INTO likes VALUES (1, 'a'), (2, 'b')")
    sql("INSERT INTO mails VALUES (1), (2)")
    load({"a": FIRST["a"]})
    assert sql("SELECT * FROM likes") == [(1, "a")]
    assert set(sql("SELECT * FROM mails")) == {(1,), (None,)}


@only_postgres
@pytest.mark.parametrize(
    ("column", "narrow", "misfit"),
    [
        ("price", "numeric(10,2)", ("Ant", Decimal("1.799"))),
        ("price", "numeric(10,2)", ("Ant", Decimal(10**9))),
        ("price", "integer", ("Ant", Decimal("1.5"))),
        ("price", "bigint", ("Ant", Decimal("1.5"))),
        ("price", "real", ("Ant", Decimal("1234567.89"))),
        ("name", "character varying(3)", ("Antelope", None)),
        ("name", "character varying(3)", ("Ant  ", None)),
        ("name", "animal", ("Yak", None)),
    ],
)
def test_a_narrowed_type_stays_and_changes_no_value(load, sql, column, narrow, misfit):
    load({"a": FIRST["a"]})
    sql("CREATE TYPE animal AS ENUM ('Ant', 'Bee')")
    sql(f"ALTER TABLE clean ALTER {column} TYPE {narrow} USING {column}::{narrow}")
    load({"a": FIRST["b"], "b": FIRST["a"]})
    for id in "az":
        with pytest.raises(OutputError, match=f"column {column} is of type .*as it was"):
            load({id: misfit})
    assert sql("SELECT name, price FROM clean ORDER BY _id") == [FIRST["b"], FIRST["a"]]
    assert sql(f"SELECT DISTINCT pg_typeof({column})::text FROM clean") == [(narrow.split("(")[0],)]


@only_sqlite
def test_a_type_of_the_users_choice_changes_no_value(load, sql):
    sql("CREATE TABLE clean (name NUMERIC, price DECIMAL(10,2), _source TEXT, _id TEXT UNIQUE)")
    load(FIRST)
    with pytest.raises(OutputError, match=r"column name is of type NUMERIC.*'007'"):
        load({"a": ("007", None)})


@only_postgres
def test_a_nul_becomes_the_replacement_character(load, sql):
    columns = (NAME, Column("tags", "text", is_list=True), Column("extra", "json"))
    extra = r'{"k\u0000": ["\\u0000", "\\\u0000", "\ud83d\ude00", "\ud83d"]}'
    load({"a": ("a\0b", ["\0", r"\u0000"], extra)}, columns)
    assert sql("SELECT name, tags, extra FROM clean") == [
        ("a\ufffdb", ["\ufffd", r"\u0000"], {"k\ufffd": [r"\u0000", "\\\ufffd", "😀", "\ufffd"]})
    ]


@only_postgres
def test_the_users_comment_stays(table, load, sql):
    load(FIRST)
    sql("COMMENT ON TABLE clean IS 'Our offers'")
    for run in ("second", "third"):
        load(FIRST, run=run)
    [(comment,)] = sql("SELECT obj_description('clean'::regclass)")
    assert (comment.splitlines()[:-1], table.published_run()) == (["Our offers"], "third")


@only_postgres
def test_a_role_that_may_create_nothing_loads_its_own_table(database, table, load, sql):
    role, [(schema,)] = f"r{uuid.uuid4().hex}", sql("SELECT current_schema")
    sql("CREATE TABLE clean (name text, price numeric, _source text, _id text)")
    sql(f"CREATE ROLE {role}")
    try:
        sql(f"GRANT USAGE ON SCHEMA {schema} TO {role}; GRANT ALL ON clean TO {role}")
        limited = open_table(f"{database.url}%20-crole%3D{role}", f"{schema}.clean", Path())
        with pytest.raises(OutputError, match=f'OWNER TO "{role}"'):
            load(FIRST, into=limited)
        sql(f"ALTER TABLE clean OWNER TO {role}")
        load(FIRST, into=limited)
        assert (table.published_run(), sql("SELECT count(*) FROM clean")) == ("run", [(3,)])
    finally:
        sql(f"DROP OWNED BY {role}; DROP ROLE {role}")
