"""Previews, saving and undoing."""

import random
from collections import Counter
from pathlib import Path

import pytest

from deburr import Pipeline
from deburr.config.edit import data_of
from deburr.decisions import Conflict, Desk
from deburr.errors import ConfigError, DeburrError
from deburr.report.questions import Choice

FIELDS = """\
fields:  # ours
  name: text
  price: money  # as shown
  fuel: {type: category, vocabulary: fuel}
health: false
"""
SHORT = "# shops\nsources:\n  north: north.jsonl  # cold\n  south: south.jsonl\n" + FIELDS
SHARED = """\
sources:
  north:
    path: north.jsonl
    map: &usual
      price: {from: price}
  south:
    path: south.jsonl
    map: *usual
"""


def start(write, config):
    Path("deburr.yaml").write_bytes(config if isinstance(config, bytes) else config.encode())
    rows = [("€1", "Diesel"), ("9 Dhs", "Diesel"), ("€2", "Zon"), ("€3", "Wind")]
    for shop in ("north", "south"):
        records = [{"name": f"{shop} {p}", "price": p, "fuel": fuel} for p, fuel in rows]
        write(f"{shop}.jsonl", records)
    pipeline = Pipeline()
    pipeline.run(["north.jsonl", "south.jsonl"])
    desk = Desk(pipeline)
    return desk, {
        one.subject if one.kind == "term" else one.kind: one.id for one in desk.questions()
    }


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("config", [FIELDS, SHORT, SHARED + FIELDS])
@pytest.mark.parametrize("shop", ["north", "south"])
def test_an_answer_for_one_source_reaches_no_other(write, published, config, shop):
    desk, ids = start(write, config)
    choices = [
        Choice(question=ids["currency"], option="currency-MAD", sources=[shop]),
        Choice(question=ids["Zon"], option="means", value="Solar", sources=[shop]),
    ]
    assert desk.preview(choices).diff.added == 2
    made = desk.apply(choices).decisions
    Pipeline().run(["north.jsonl", "south.jsonl"])
    other = "south" if shop == "north" else "north"
    assert Counter(one["_source"] for one in published()) == {shop: 3, other: 1}
    assert [one.sources for one in desk.questions() if one.subject != "Wind"] == [[other]] * 2
    for decision in made:
        desk.undo(decision.id)
    assert data_of(Path("deburr.yaml").read_text()) == data_of(config)


def test_contradictory_answers_are_refused(write):
    desk, ids = start(write, SHORT)
    before = files()
    for choices in (
        [Choice(question=ids["currency"], option=f"currency-{code}") for code in ("AED", "MAD")],
        [
            Choice(question=ids["Zon"], option="means", value="Wind"),
            Choice(question=ids["Wind"], option="means", value="Electric"),
        ],
    ):
        with pytest.raises(ConfigError, match=r"choose one|contradict"):
            desk.apply(choices)
    assert files() == before


@pytest.mark.parametrize(
    "config",
    [
        SHORT.encode(),
        FIELDS.rstrip().encode(),
        b"\xef\xbb\xbf" + SHORT.replace("\n", "\r\n").encode(),
        SHORT.encode("utf-16"),
        b'{"fields": {"name": "text", "price": "money", "fuel": {"type": "category",'
        b' "vocabulary": "fuel"}}, "health": false}',
        b"preset: product\nhealth: false\nfields:\n  fuel:\n    type: category\n"
        b"    vocabulary:\n    - fuel  # bundled\nper_source:\n",
    ],
)
def test_undoing_in_any_order_restores_every_byte(write, config):
    desk, ids = start(write, config)
    before = files()
    choices = [
        Choice(question=ids["currency"], option="currency-MAD"),
        Choice(question=ids["Zon"], option="means", value="Electric"),
        Choice(question=ids["Wind"], option="means", value="Electric"),
    ]
    made = desk.apply(choices).decisions
    assert desk.decisions() == made[::-1]
    random.Random(len(config)).shuffle(made)
    for number, decision in enumerate(made, 1):
        assert desk.undo(decision.id).totals.rejected == 2 * number
    assert files() == before


def test_undo_keeps_edits_by_hand(write):
    desk, ids = start(write, FIELDS)
    [decision] = desk.apply([Choice(question=ids["currency"], option="currency-MAD")]).decisions
    text = (
        Path("deburr.yaml")
        .read_text()
        .replace("  north:\n", "  north:\n    # hm\n    tax: included\n")
    )
    write("deburr.yaml", "# mine\n" + text)
    desk.undo(decision.id)
    rest = "per_source:\n  north:\n    # hm\n    tax: included\n"
    assert Path("deburr.yaml").read_text() == f"# mine\n{FIELDS}{rest}"


def test_a_failing_replay_leaves_every_file(write):
    desk, ids = start(write, SHORT + "output: {database: 'sqlite:///db/shop.db'}\n")
    Path("db/shop.db").write_bytes(b"no database" * 100)
    before = files()
    with pytest.raises(DeburrError):
        desk.apply([Choice(question=ids["currency"], option="currency-MAD")])
    assert (files(), desk.decisions()) == (before, [])


def test_a_full_disk_leaves_every_file(write, monkeypatch):
    desk, ids = start(write, SHORT)
    before, write_bytes = files(), Path.write_bytes

    def fill(path, content):
        if "decisions" in path.name:
            raise OSError(28, "No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill)
    with pytest.raises(DeburrError, match=r"Nothing was saved.*No space"):
        desk.apply([Choice(question=ids["currency"], option="currency-MAD")])
    assert files() == before


def test_a_config_that_was_edited_or_broken_since_the_preview(write):
    desk, ids = start(write, SHORT)
    choices = [Choice(question=ids["Zon"], option="new")]
    version = desk.preview(choices).version
    write("deburr.yaml", SHORT + "keep_raw: false\n")
    with pytest.raises(Conflict, match="since the preview"):
        desk.apply(choices, version)
    write("deburr.yaml", SHORT + "oops: [\n")
    with pytest.raises(Conflict, match="has a mistake"):
        desk.preview(choices)


def hold(write):
    """A night in which the key `sku` has become `artnr`."""
    write("deburr.yaml", "fields: {name: text, sku: identifier, price: money}\nid: name\n")
    pipeline = Pipeline()
    for key, cents in (("sku", 0), ("artnr", 5)):
        records = [
            {"name": f"n{n}", key: f"A{n}", "price": f"€{n + 9}.0{cents}"} for n in range(80)
        ]
        write("shop.jsonl", records)
        result = pipeline.run("shop.jsonl")
    assert result.report.status == "held"
    return Desk(pipeline)


def test_a_preview_of_a_held_night_compares_with_what_is_published(write, published):
    desk = hold(write)
    assert not desk.preview([]).would_publish
    alarm = next(one for one in desk.questions() if one.options[0].id == "fix")
    choices = [Choice(question=alarm.id, option="fix")]
    preview = desk.preview(choices)
    assert preview.releases_held and "artnr" in preview.yaml_diff
    assert {name: one.count for name, one in preview.diff.fields.items()} == {"price": 80}
    assert desk.apply(choices).status == "published"
    assert published()[0]["sku"] == "A0"


def test_a_held_night_is_refused_and_then_accepted(write):
    desk = hold(write)
    [decision] = desk.refuse().decisions
    assert desk.questions() == []
    desk.undo(decision.id)
    assert desk.accept().status == "published"


@pytest.mark.parametrize("verdicts", ["", ", verdicts: ours.csv"])
def test_a_link_is_split_and_joined_again(write, published, verdicts):
    write("deburr.yaml", f"fields: {{name: text}}\nlink: {{by: name{verdicts}}}\n")
    write("ours.csv", "one,other,verdict\n")
    write("a.jsonl", [{"name": "Sony Bravia KDL-40W600 TV black"}, {"name": "Canon EOS 90D"}])
    write("b.jsonl", [{"name": "Sony KDL40W600 television"}, {"name": "Miele vacuum C3"}])
    pipeline = Pipeline()
    [group] = pipeline.run(["a.jsonl", "b.jsonl"]).report.links.least_certain
    desk, before = Desk(pipeline), files()
    [decision] = desk.judge(*group.ids, False).decisions
    assert len({one["_group"] for one in published()}) == 4
    with pytest.raises(ConfigError, match="contradict"):
        desk.judge(*group.ids, True)
    desk.undo(decision.id)
    assert len({one["_group"] for one in published()}) == 3
    assert files() == before


def test_a_doubtful_link_is_asked_until_it_is_confirmed(write, monkeypatch):
    monkeypatch.setattr("deburr.report.questions._SURE_LINK", 1)
    write("deburr.yaml", "fields: {name: text}\nlink: {by: name}\n")
    write("a.jsonl", [{"name": "Sony Bravia KDL-40W600 TV black"}, {"name": "Canon EOS 90D"}])
    write("b.jsonl", [{"name": "Sony KDL40W600 television"}, {"name": "Miele vacuum C3"}])
    Pipeline().run(["a.jsonl", "b.jsonl"])
    desk = Desk(Pipeline())
    choices = [Choice(question=desk.questions()[0].id, option="same")]
    assert "+same: " in desk.preview(choices).yaml_diff
    desk.apply(choices)
    assert desk.questions() == []


def test_undoing_the_fix_of_a_held_night_publishes_the_earlier_input(write, published):
    desk = hold(write)
    before = [(one["sku"], one["price"]) for one in published()]
    alarm = next(one for one in desk.questions() if one.options[0].id == "fix")
    [decision] = desk.apply([Choice(question=alarm.id, option="fix")]).decisions
    assert desk.preview_undo(decision.id).diff.gone == 0
    assert desk.undo(decision.id).status == "published"
    assert [(one["sku"], one["price"]) for one in published()] == before


def test_undoing_the_fix_of_a_failed_source_brings_back_its_stand_in(write, published):
    write("deburr.yaml", "fields: {sku: identifier, price: money}\nhealth: {on_failure: keep_last}")
    pipeline = Pipeline()
    for mark in (".", ""):
        write("shop.jsonl", [{"sku": f"A{n}", "price": f"€{n + 9}{mark}50"} for n in range(30)])
        pipeline.run("shop.jsonl")
    desk, before = Desk(pipeline), published()
    alarm = next(one for one in desk.questions() if one.options[0].id == "fix")
    [decision] = desk.apply([Choice(question=alarm.id, option="fix")]).decisions
    desk.undo(decision.id)
    assert published() == before


def test_undoing_a_fix_for_cents_after_a_newer_night_keeps_the_prices(write, published):
    def night(mark, cents):
        offers = [{"sku": f"A{n}", "price": f"€{n + 9}{mark}{cents}"} for n in range(30)]
        write("shop.jsonl", offers)
        Pipeline().run("shop.jsonl")

    write("deburr.yaml", "fields: {sku: identifier, price: money}")
    night(".", 50)
    night("", 50)
    desk = Desk(Pipeline())
    alarm = next(one for one in desk.questions() if one.options[0].id == "fix")
    [decision] = desk.apply([Choice(question=alarm.id, option="fix")]).decisions
    night("", 75)
    before = published()
    assert Desk(Pipeline()).undo(decision.id).status == "held"
    assert published() == before
