"""Values are found and read right across files, fetch times and large batches."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

from deburr import Pipeline


def test_small_files_of_one_source_keep_their_own_keys_and_rows(write):
    write("raw/shop1.json", '[{"name": "a", "n": 1.125}, 5, {"name": "b", "n": "bad one"}]')
    write("raw/shop2.json", '[{"name": "c", "note": "x"}, {"name": "d", "n": "bad two"}]')
    write("raw/shop3.json", '[{"n": "3,5", "name": "e"}]')
    fields = {"name": "text", "n": "number", "note": "text"}
    config = {"locale": "nl_NL", "sources": {"shop": "raw/shop*.json"}, "fields": fields}
    result = Pipeline(config).run()
    assert result.clean.select("name", "n", "note", "_file", "_row").rows() == [
        ("a", Decimal("1.125"), None, "raw/shop1.json", 1),
        ("c", None, "x", "raw/shop2.json", 1),
        ("e", Decimal("3.5"), None, "raw/shop3.json", 1),
    ]
    rejected = {(row["file"], row["row"]): str(row) for row in result.rejected.to_dicts()}
    assert rejected.keys() == {("raw/shop1.json", 2), ("raw/shop1.json", 3), ("raw/shop2.json", 2)}
    assert '{"name": "d", "n": "bad two"}' in rejected["raw/shop2.json", 2]


def test_a_relative_date_counts_from_its_own_records_fetch_time():
    records = [
        {"posted": text, "scraped_at": f"2024-03-{day:02}T12:00:00Z"}
        for day in (1, 10)
        for text in ("yesterday", "3 days ago")
    ]
    result = Pipeline({"locale": "en_GB", "fields": {"posted": "date"}}).clean(records)
    days = [(2, 29), (2, 27), (3, 9), (3, 7)]
    assert result.clean["posted"].to_list() == [date(2024, *day) for day in days]


def test_a_wrapper_gives_the_fetch_time_of_its_records(write):
    for day in (1, 10):
        meta = {"scraped_at": f"2024-03-{day:02}T12:00:00Z"}
        items = [{"n": day, "posted": "yesterday"}]
        write(f"page{day:02}.json", json.dumps({"meta": meta, "items": items}))
    fields = {"n": "integer", "posted": "date"}
    result = Pipeline({"locale": "en_GB", "sources": {"s": "page*.json"}, "fields": fields}).run()
    assert result.clean.select("posted", "_fetched_at").rows() == [
        (date(2024, 2, 29), datetime(2024, 3, 1, 12, tzinfo=UTC)),
        (date(2024, 3, 9), datetime(2024, 3, 10, 12, tzinfo=UTC)),
    ]


def test_many_json_numbers_ignore_the_locales_decimal_mark(write):
    numbers = [f"{whole}.125" for whole in range(1, 2501)] + ["-0.5", "1e3", "7"]
    write("s.jsonl", "".join(f'{{"n": {n}, "price": {n}, "mass": {n}}}\n' for n in numbers[:2500]))
    write("t.jsonl", "".join(f'{{"n": {n}}}\n' for n in [*numbers, '"1.125"']))
    mass = {"type": "quantity", "unit": "g", "assume_unit": "kg"}
    config = {"locale": "de_DE", "fields": {"n": "number", "price": "money", "mass": mass}}
    assert Pipeline(config).run("s.jsonl").clean.select("n", "price", "mass").rows() == [
        (n, n, n * 1000) for n in map(Decimal, numbers[:2500])
    ]
    result = Pipeline(config, output={"dir": "other"}).run("t.jsonl")
    assert result.clean["n"].to_list() == [*map(Decimal, numbers), 1125]


def test_a_key_with_a_unit_finds_its_field_without_a_map():
    pipeline = Pipeline({"fields": {"weight": {"type": "quantity", "unit": "g"}}})
    result = pipeline.clean([{"Weight (kg)": "1.5"}, {"Weight (kg)": "250 g"}])
    assert result.clean["weight"].to_list() == [1500, 250]


def test_a_batch_of_thousands_is_whole_and_gives_the_same_result_twice(write):
    write("s.jsonl", [{"n": n} for n in range(2500)])
    pipeline = Pipeline({"sources": {"s": "s.jsonl"}, "fields": {"n": "integer"}})
    first, result = pipeline.run().clean, pipeline.run()
    second, statistics = result.clean, result.report.sources["s"].fields["n"]
    assert (statistics.filled, statistics.sampled) == (2500, 1000)
    assert first["n"].to_list() == second["n"].to_list() == list(range(2500))
    assert first["_id"].n_unique() == 2500 and first["_id"].equals(second["_id"])


def test_a_path_reads_each_spelling_whatever_else_the_batch_has():
    pipeline = Pipeline({"fields": {"size": "text"}, "sources": {"s": {"map": {"size": "a.Size"}}}})
    spelled = [{"a": {"Size": "S"}}, {"a": {"size": "M"}}]
    assert pipeline.clean(spelled).clean["size"].to_list() == ["S", "M"]
    two_keys = [{"a": {"Size": "S", "size": "1 MB"}}, {"a": {"size": "2 MB"}}]
    assert pipeline.clean(two_keys).clean["size"].to_list() == ["S", None]
