"""A run takes over the sources that are as they were, and gives what a first run would."""

import shutil
from pathlib import Path

import pytest

from deburr import Pipeline
from deburr.run import clean_stage, reuse

FIELDS = {"sku": "identifier", "price": {"type": "money", "currency": "EUR"}}


@pytest.fixture
def cleaned(monkeypatch):
    """The sources that were cleaned since the list was last cleared."""
    monkeypatch.setattr(reuse, "MIN_RECORDS", 1)
    names, clean = set(), clean_stage.clean_partition

    def noting(schema, storage, name, chunks, conventions):
        names.update(conventions)
        return clean(schema, storage, name, chunks, conventions)

    monkeypatch.setattr(clean_stage, "clean_partition", noting)
    return names


def offers(shop, price="1.50"):
    rows = [{"sku": f"{shop}{n}", "price": price} for n in range(6)]
    return [*rows, rows[0], {"sku": "both", "price": "2"}, {"sku": "bad", "price": "1 2 3"}]


@pytest.fixture
def config(write):
    for shop in "abc":
        write(f"{shop}1.jsonl", offers(shop))
    sources = {shop: {"path": f"{shop}*.jsonl"} for shop in "abc"}
    settings = {"dedup": {"key": "sku"}, "outliers": {"price": {}}, "health": False}
    return {"sources": sources, "fields": FIELDS, **settings}


def outcome(result):
    frames = result.clean.drop("_first_seen"), result.duplicates.drop("_first_seen")
    report = result.report.model_dump(include={"totals", "failures", "warnings", "conventions"})
    return [frame.rows() for frame in (*frames, result.rejected)], report


def test_only_a_changed_source_is_cleaned(config, cleaned, write):
    Pipeline(config).run()
    for night, (shop, file) in enumerate([("a", "a2"), ("b", "b1"), ("c", "c1")]):
        write(f"{file}.jsonl", offers(file, f"{night + 1}.75"))
        cleaned.clear()
        result = Pipeline(config).run()
        assert cleaned == {shop}
        fresh = Pipeline(config, store=f"store{night}", output={"dir": f"out{night}"}).run()
        assert outcome(result) == outcome(fresh)


def test_an_edit_cleans_the_sources_that_it_touches(config, cleaned):
    Pipeline(config).run()
    config["sources"]["b"]["missing"] = "1 2 3"
    cleaned.clear()
    assert (Pipeline(config).diff().recovered, cleaned) == (1, {"b"})
    Pipeline(config, missing="x").preview()
    assert cleaned == {"a", "b", "c"}


def test_a_hook_runs_every_night(config, cleaned):
    for _ in range(2):
        cleaned.clear()
        Pipeline(config, before=lambda record: record).run()
        assert cleaned == {"a", "b", "c"}


def test_pruning_keeps_what_later_runs_took_over(config, cleaned, write):
    pipeline = Pipeline(config)
    first = pipeline.run().report.run
    write("a1.jsonl", offers("a", "1.75"))
    expected = outcome(pipeline.run())
    pipeline.store.prune(1)
    cleaned.clear()
    assert (outcome(pipeline.run()), cleaned) == (expected, set())
    assert first not in pipeline.store.ids()
    Pipeline(config, missing="x").run()
    pipeline.store.prune(1)
    assert len(list(Path(".deburr/runs").iterdir())) == 1


def test_a_batch_that_is_gone_is_cleaned_again(config, cleaned):
    pipeline = Pipeline(config)
    first = pipeline.run()
    expected = outcome(first)
    shutil.rmtree(pipeline.store.run_folder(first.report.run) / "samples")
    assert outcome(pipeline.run()) == expected


def test_a_store_of_format_2_goes_on(config, cleaned):
    pipeline = Pipeline(config)
    first = pipeline.run()
    expected, folder = outcome(first), pipeline.store.run_folder(first.report.run)
    for name in ("samples", "keys"):
        shutil.rmtree(folder / name)
    (folder / "sources.parquet").unlink()
    Path(".deburr/format").write_text("2\n")
    second = pipeline.run()
    assert (outcome(second), sum(second.report.changes.values())) == (expected, 0)
    assert pipeline.history().height == second.clean.height
    assert pipeline.store.format == 3


def test_rejects_keep_the_order_of_the_input(config, cleaned, write):
    Pipeline(config).run()
    write("b1.jsonl", offers("b", "1.75"))
    assert Pipeline(config).run().rejected["source"].to_list() == list("abc")
    config["sources"] = dict(reversed(config["sources"].items()))
    del config["sources"]["b"]
    assert Pipeline(config).run().rejected["source"].to_list() == list("ca")


def test_a_vocabulary_counts_as_it_was_read(config, cleaned, write):
    """An edit that lands during a run must not label that run's work."""
    write("skus.yaml", "Old: [both]")
    config["fields"] = FIELDS | {"sku": {"type": "text", "vocabulary": "skus.yaml"}}
    pipeline = Pipeline(config)
    pipeline.progress = lambda stage, count: write("skus.yaml", "New: [both]")
    assert "Old" in pipeline.run().clean["sku"]
    assert "New" in Pipeline(config).run().clean["sku"]


def test_the_last_good_config_runs_without_its_files(config, write):
    vocabulary = write("skus.yaml", "Old: [both]")
    config["fields"] = FIELDS | {"sku": {"type": "text", "vocabulary": "skus.yaml"}}
    pipeline = Pipeline(config)
    vocabulary.unlink()
    assert "Old" in pipeline.run().clean["sku"]


def test_a_changed_file_of_the_same_size_is_archived(config, write):
    pipeline = Pipeline(config)
    pipeline.run()
    write("a1.jsonl", offers("a", "1.75"))
    assert pipeline.run().report.changes["changed"] == 6
    assert (len(pipeline.store.archive.digests()), pipeline.store.faults()) == (4, [])
