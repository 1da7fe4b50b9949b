import errno
import logging
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from deburr import OutputError, Pipeline

CONFIG = """\
    locale: nl_NL
    sources: {north: north.jsonl, south: south.jsonl}
    fields:
      sku: {type: identifier, required: true}
      price: {type: money, required: true}
      fuel: {type: category, vocabulary: fuel}
      posted: date
    id: [_source, sku]
"""


def offers(count=60, **changes):
    return [
        {"sku": f"s{n}", "price": f"€ {300 + n},50", "fuel": "Benzine", "secret": "hush"} | changes
        for n in range(count)
    ]


@pytest.fixture
def job(write, command):
    write("deburr.yaml", CONFIG)
    write("north.jsonl", offers())
    write("south.jsonl", offers())
    assert command("run")[0] == 0


def test_the_example(command, published, lease_example):
    code, text = command("run", lease_example, "--preset", "car-lease", "--locale", "nl_NL")
    assert code == 0
    assert published("out/report.json")["totals"] == {
        "read": 14,
        "clean": 9,
        "rejected": 4,
        "duplicates": 1,
    }
    assert [offer["make"] for offer in published()[:3]] == ["BMW", "Volkswagen", "Citroën"]
    assert "prijs = '€ 119,- per week'" in text
    rejected = published(next(Path("out").glob("rejected_*.json")))
    assert (rejected[0]["raw"]["merk"], rejected[0]["problems"][0]["path"]) == ("nissan", "prijs")
    assert command("replay")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["run"], 2, "no deburr.yaml here"),
        (["run", "gone.json", "--preset", "product"], 1, "gone.json: no such file"),
        (["run", "x", "--preset", "cars"], 2, "not a preset"),
        (["run", "x", "--preset", "product", "--format", "xml"], 2, "'xml' is not valid"),
        (["rejects"], 2, "no run yet"),
        (["parse", "money", "-€ 1.299,- p/m"], 0, "-1299"),
        (["parse", "date", "03/04/2026"], 1, "2026-04-03 (DMY) or 2026-03-04 (MDY)"),
        (["serve", "--preset", "product", "--host", "192.0.2.1"], 2, "DEBURR_TOKEN"),
    ],
)
def test_exit_codes(command, arguments, code, message):
    result = command(*arguments)
    assert (result[0], message in result[1]) == (code, True), result


def test_standard_input_to_standard_output():
    arguments = [sys.executable, "-m", "deburr", "run", "-", "--preset", "product", "-o", "-"]
    output = subprocess.run(
        arguments, input=b"name;price\nTea;EUR 1,50\n", capture_output=True, check=True
    ).stdout
    assert output.count(b"\n") == 1 and b'"price":1.50,' in output


def test_an_input_is_never_written_over(write):
    write("out/clean.json", '[{"name": "Tea", "price": 1}]')
    with pytest.raises(OutputError, match="is an input"):
        Pipeline.from_preset("product").run("out/clean.json")
    assert Path("out/clean.json").read_text().startswith('[{"name"')


def test_problems_are_logged(caplog):
    with caplog.at_level(logging.INFO):
        Pipeline({"fields": {"p": "money"}, "sources": {"s": {"map": {"p": "a.b"}}}}).clean(
            [{"a": {"b": "x"}}]
        )
    assert "p (a.b) = 'x'" in caplog.text


def test_the_store_is_private_and_holds_equal_bytes_once(job, command):
    assert Path(".deburr").stat().st_mode & 0o077 == 0
    assert Path(".deburr/.gitignore").read_text() == "*\n"
    (archived,) = Path(".deburr/archive").glob("*/*.zst")
    assert "hush" not in Path("out/report.json").read_text() + Path("out/report.html").read_text()
    assert (
        command("runs", "restore", "latest", "north.jsonl")[0] == command("runs", "verify")[0] == 0
    )
    assert Path("restored/north.jsonl").read_bytes() == Path("north.jsonl").read_bytes()
    archived.chmod(0o600)
    archived.write_bytes(archived.read_bytes()[:-9])
    assert command("runs", "verify")[0] == 1


def test_replay_is_identical_and_recovers_rejects(write, command):
    write("deburr.yaml", CONFIG + "    fetched_at: mtime\n")
    write("north.jsonl", offers(posted="3 dagen geleden"))
    write("south.jsonl", offers(5, fuel="Benzien") + offers(2, fuel="benzien.") + offers(9)[8:])
    command("run")
    first = Path("out/clean.json").read_bytes()
    Path("north.jsonl").unlink()
    shutil.rmtree("out")
    assert command("replay")[0] == 0
    assert Path("out/clean.json").read_bytes() == first
    assert "Gasoline: [Benzien]" in command("rejects")[1]
    write(
        "deburr.yaml",
        CONFIG.replace("fuel}", "[fuel, {Gasoline: [Benzien]}]}") + "    fetched_at: mtime\n",
    )
    assert "7 added, 0 gone, 0 changed" in command("diff")[1]
    assert Path("out/clean.json").read_bytes() == first
    assert "7 rejects recovered" in command("replay")[1]


def test_changes_between_nights(job, write, command, published):
    before = {(record["_source"], record["sku"]): record for record in published()}
    write("north.jsonl", [offers()[0] | {"price": "€ 299"}, *offers(61)[2:]])
    assert command("run")[0] == 0
    after = {(record["_source"], record["sku"]): record for record in published()}
    expected = [
        ("changed", before["north", "s0"]),
        ("new", after["north", "s60"]),
        ("gone", before["north", "s1"]),
    ]
    assert [(c["change"], c["_id"]) for c in published("out/changes.json")] == [
        (c, r["_id"]) for c, r in expected
    ]
    assert after["north", "s0"]["_first_seen"] == before["north", "s0"]["_first_seen"]
    assert "300.5 → 299" in command("diff")[1]
    assert command("runs", "prune", "--keep", 1)[1].startswith("Removed 1 runs and 0")
    assert command("run", "--source", "south")[0] == 0
    assert published("out/changes.json") == []


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (offers(10), "north: 10 records, where there are usually 60"),
        (offers(45) + offers(15, price="?!"), "reject rate went from 0% to 25%"),
        (offers(fuel=None), "north: fuel: filled in 0%"),
        (offers(price="€ 33050"), "north: price: the median went from"),
        (offers(price="$330,50"), "currency went from EUR to USD"),
        (
            [offer | {"price": offer["price"].replace(",", ".")} for offer in offers()],
            "decimal went from ',' to '.'",
        ),
        (offers(price="vanaf € 330,50"), "look new"),
    ],
)
def test_a_changed_site_holds_the_run_back(job, write, command, records, message):
    good = Path("out/clean.json").read_bytes()
    write("north.jsonl", records)
    code, text = command("run")
    assert (code, message in text) == (3, True), text
    assert Path("out/clean.json").read_bytes() == good
    assert command("runs", "accept")[0] == 0
    assert Path("out/clean.json").read_bytes() != good
    assert command("run")[0] == 0


@pytest.mark.parametrize("failure", ["<html>Blocked</html>", offers(3), None])
def test_keep_last_stands_in_for_a_failed_source(job, write, command, published, failure):
    write("deburr.yaml", CONFIG + "    health: {on_failure: keep_last}\n")
    write("north.jsonl", failure) if failure else Path("north.jsonl").unlink()
    write("south.jsonl", offers(62))
    for changes in (2, 0):
        assert command("run")[0] == 0
        stale = [record["_source"] for record in published() if record["_stale"]]
        assert (len(published()), stale) == (122, ["north"] * 60)
        assert len(published("out/changes.json")) == changes


def test_no_clean_record_is_held_back(write, command):
    assert command("run", write("a.json", "[]"), "--preset", "product")[0] == 3
    assert [path.name for path in Path("out").iterdir()] == ["report.html"]


def test_a_full_disk_leaves_the_output_whole(job, write, command, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def files():
        return {p.name: p.read_bytes() for p in Path("out").iterdir() if p.name != "report.html"}

    before = files()
    write("north.jsonl", offers(61))
    monkeypatch.setattr("deburr.run.outputs.change_records", full)
    code, text = command("run")
    assert (code, "No space left" in text) == (1, True)
    assert files() == before


def test_two_runs_at_once(job, command):
    runs = [
        subprocess.Popen([sys.executable, "-m", "deburr", "run"], stdout=subprocess.DEVNULL)
        for _ in range(2)
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert command("runs")[1].count("published") == 3
    assert command("runs", "verify")[0] == 0


def test_outliers_warn():
    records = [{"model": "Polo", "price": 300 + n} for n in range(6)] + [
        {"model": "Polo", "price": 3000},
        {"model": "R8", "price": 3000},
    ]
    result = Pipeline(
        {"fields": {"model": "text", "price": "money"}, "outliers": {"price": {"by": "model"}}}
    ).clean(records)
    assert result.clean["_warnings"].to_list()[-2:] == [
        ["price: 9.9 times the median of its group"],
        [],
    ]
    assert result.report.warnings[0].examples[0].value == "3000"


def test_the_report_in_a_browser(job, write, command, page):
    write("north.jsonl", offers(30) + offers(30, fuel="<img src=x onerror=alert(1)>" + "x" * 300))
    assert command("run")[0] == 3
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(max(Path(".deburr/runs").glob("*/report.html")).absolute().as_uri())
    assert page.inner_text("h1").startswith("Held back")
    assert "<img src=x" in page.inner_text("main")
    assert (page.locator("img").count(), len(requests)) == (0, 1)
    assert page.locator(".trend svg").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 26)"


@pytest.mark.parametrize("page", [None, "<html><title>502</title></html>"])
def test_a_replay_keeps_the_last_good_records(write, command, page):
    write(
        "deburr.yaml",
        "{sources: {a: a.json, b: b.json}, fields: {name: text}, health: {on_failure: keep_last}}",
    )
    for name in "ab":
        write(f"{name}.json", [{"name": name}])
    assert command("run")[0] == 0
    Path("b.json").unlink()
    if page:
        write("b.json", page)
    assert command("run")[0] == 0
    before = Path("out/clean.json").read_bytes()
    assert b'"_stale":true' in before
    assert "0 gone" in command("diff", "latest")[1]
    assert command("replay")[0] == 0
    assert Path("out/clean.json").read_bytes() == before


def test_a_source_that_fills_no_field_is_held_back(write, command):
    write("deburr.yaml", "fields: {name: text}")
    code, output = command("run", write("a.jsonl", [{"page": 1, "items": [{"name": "Tea"}]}]))
    assert code == 3 and "its keys: page, items" in output


def test_a_source_without_new_input_keeps_its_records(write, command, published):
    write("deburr.yaml", "{sources: {a: a.json, fed: {}}, fields: {name: text}}")
    write("a.json", [{"name": "Tea"}])
    assert command("run", write("crawl.json", [{"name": "Jam"}]), "--source", "fed")[0] == 0
    for arguments in ([], ["a.json"]):
        assert command("run", *arguments)[0] == 0
        assert [record["name"] for record in published()] == ["Tea", "Jam"]


def test_an_empty_field_more_changes_no_record(write, command, published):
    write("a.json", [{"name": "Tea"}])
    for fields in ("name: text", "colour: text, name: text"):
        write("deburr.yaml", f"{{sources: {{a: a.json}}, fields: {{{fields}}}}}")
        assert command("run")[0] == 0
    assert published("out/changes.json") == []


@pytest.mark.parametrize(
    ("config", "code", "expected"),
    [
        ("fields: {p: {type: money, per: monht}}", 2, "did you mean 'month'"),
        ("fields: {p: {vocabulary: gone.yaml}}", 2, "deburr.yaml, line 1: fields.p.vocabulary"),
        ("{fetched_at: scrapd_at, fields: {p: text}}", 0, "no key 'scrapd_at'"),
    ],
)
def test_a_slip_in_the_config_is_named(write, command, config, code, expected):
    write("deburr.yaml", config)
    outcome = command("run", write("a.json", [{"p": "5"}]))
    assert outcome[0] == code and expected in outcome[1]
