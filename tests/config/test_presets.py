"""Presets from the user's own files and from other packages."""

from pathlib import Path

import pytest

from deburr import Pipeline
from deburr.errors import ConfigError

HOOK = "def {0}(value):\n    return value + '{0}'\n"


def test_a_chain_of_presets_counts_each_path_from_its_own_folder(write):
    write("shared/base/kinds.yaml", "Tea: [thee]")
    write("shared/base/hooks.py", HOOK.format("x"))
    base = """
        plugins: hooks.py
        fields:
          name: {aliases: naam, before: x}
          kind: {type: category, vocabulary: kinds.yaml}
          sort: {type: category, vocabulary: {extends: kinds.yaml}}
          gone: text
          count: integer
        """
    write("shared/base/Base.yaml", base)
    write("shared/ours.yaml", "preset: base/Base.yaml\nfields: {gone: false, count: {gt: 0}}")
    write("job/hooks.py", HOOK.format("y"))
    config = "preset: ../shared/ours.yaml\nplugins: hooks.py\nfields: {note: {before: y}}"
    pipeline = Pipeline(write("job/deburr.yaml", config))
    record = {"naam": "a", "kind": "thee", "sort": "thee", "count": "2", "note": "b"}
    result = pipeline.clean([record, record | {"count": "0"}])
    assert result.clean.select("name", "kind", "sort", "count", "note").rows() == [
        ("ax", "Tea", "Tea", 2, "by")
    ]
    assert "gone" not in result.clean.columns
    assert [path.resolve() for path in pipeline.config.origin.files] == [
        Path("shared/ours.yaml").resolve(),
        Path("shared/base/Base.yaml").resolve(),
    ]


@pytest.mark.parametrize(
    ("preset", "own", "message"),
    [
        ("fields:\n  a:\n    type: mony", "fields: {a: {required: true}}", "ours.yaml, line 3"),
        ("fields:\n  a: {type: text}", "fields: {a: mony}", "deburr.yaml, line 2"),
        ("fields: {a: text}\nid: [b]", "", "ours.yaml, line 2: id: 'b' is not a field"),
        ("fields: {a: text}\nplugins: no.py", "plugins: b.py", "ours.yaml, line 2: plugins"),
        ("\npreset: ours.yaml", "", "ours.yaml, line 2: preset: ours.yaml extends itself"),
        ("preset: deburr.yaml", "", "deburr.yaml extends itself"),
        ("preset: gone.yaml", "", "ours.yaml, line 1: preset: the preset file gone.yaml does not"),
        ("preset: prodct", "", "did you mean 'product'"),
        ("- a", "", "ours.yaml, line 1: expected keys"),
        ("fields: [a]", "", "ours.yaml, line 1: fields: expected keys"),
    ],
)
def test_a_mistake_names_the_file_that_has_it(write, preset, own, message):
    write("ours.yaml", preset)
    with pytest.raises(ConfigError, match=message):
        Pipeline(write("deburr.yaml", f"preset: ./ours.yaml\n{own}"))


@pytest.mark.parametrize("config", [(), ("-c", "job/deburr.yaml")])
def test_the_option_takes_a_path_from_the_current_folder(write, command, published, config):
    write("Ours.yaml", "preset: product\nfields: {stock: integer}")
    write("job/deburr.yaml", "locale: nl_NL")
    write("shop.jsonl", [{"name": "Tea", "price": "€ 2,50", "stock": "7"}])
    assert command("run", "shop.jsonl", "--preset", "./Ours.yaml", *config)[0] == 0
    assert published("job/out/clean.json" if config else "out/clean.json")[0]["stock"] == 7


def test_a_package_adds_a_preset(write, monkeypatch, tmp_path):
    write("site/jobs.yaml", "fields: {hours: integer}")
    write("site/job_presets.py", "JOBS = __file__.replace('job_presets.py', 'jobs.yaml')")
    write("site/job_presets-1.dist-info/METADATA", "Name: job_presets\nVersion: 1\n")
    entries = "[deburr.presets]\njobs = job_presets:JOBS\nfaulty = job_presets:NONE\n"
    write("site/job_presets-1.dist-info/entry_points.txt", entries)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert Pipeline.from_preset("jobs").clean([{"hours": "36"}]).clean["hours"].to_list() == [36]
    with pytest.raises(ConfigError, match="faulty cannot be loaded"):
        Pipeline.from_preset("faulty")


def test_another_output_folder_leaves_a_presets_database_alone(write):
    write("ours.yaml", "preset: product\noutput: {dir: live, database: 'sqlite:///live.db'}")
    config = write("deburr.yaml", "preset: ours.yaml")
    assert Pipeline(config, output={"dir": "live"}).config.output.database
    assert not Pipeline(config, output={"dir": "out"}).config.output.database
