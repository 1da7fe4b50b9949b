"""Links through a pipeline: evidence, dropping, group ids from night to night, and verdicts."""

from pathlib import Path

import polars as pl
import pytest

from deburr import Pipeline
from deburr.dedup import link
from deburr.dedup.link import Evidence, find_links
from deburr.errors import ConfigError
from deburr.run import matches
from deburr.run.group_ids import group_ids

A, B, C = (letter * 16 for letter in "abc")
CAMERA, TEA = "Sony DSC-W150 camera", "Pickwick green tea lemon"


@pytest.fixture
def night(write):
    """Runs sources that each list names, and gives the result."""

    def night(sources, **link):
        paths = {
            s: str(write(f"{s}.jsonl", [{"name": n} for n in ns])) for s, ns in sources.items()
        }
        config = {"sources": paths, "fields": {"name": "text"}, "health": False}
        return Pipeline(config | {"link": {"by": "name", **link}}).run()

    return night


def by_source(result, column):
    return dict(result.clean.select("_source", column).iter_rows())


def test_types_declare_the_evidence():
    def evidence(preset):
        return matches.evidence_of(Pipeline.from_preset(preset).schema)

    assert evidence("product") == Evidence(
        "gtin", "brand", "price", (("weight_g", "g"), ("volume_ml", "ml"))
    )
    assert evidence("car-lease").brand == "make"
    assert not [
        name for name, _ in evidence("car-lease").sizes if "month" in name or "year" in name
    ]


def test_a_group_keeps_its_id_while_members_come_and_go(night):
    first = night({"a": [CAMERA], "b": [CAMERA], "c": [TEA]})
    group = by_source(first, "_group")["a"]
    for holders in ("abc", "bc", "ac", "a"):
        groups = by_source(night({s: [CAMERA if s in holders else TEA] for s in "abc"}), "_group")
        assert {source for source in groups if groups[source] == group} == set(holders)


@pytest.mark.parametrize(
    ("old", "new", "keepers"),
    [("aaa", [0, 1, 1], [1, 2]), ("aaa", [0, 1, 2], [0]), ("abb", [0, 0, 0], [])],
)
def test_the_largest_share_inherits_and_no_id_is_shared(old, new, keepers):
    records = pl.DataFrame({"_key": [0, 1, 2], "_id": [A, B, C], "_link_group": new})
    before = pl.DataFrame({"_key": [0, 1, 2], "_group": [letter * 16 for letter in old]})
    ids = group_ids(records, before)
    assert (ids == A).arg_true().to_list() == keepers
    assert ids.n_unique() == len(set(new))
    assert ids.equals(group_ids(records.reverse(), before).reverse())


def test_links_are_reused_until_something_changes(night, monkeypatch):
    calls = []
    monkeypatch.setattr(
        matches, "find_links", lambda *a, **k: calls.append(1) or find_links(*a, **k)
    )
    first = night({"a": [CAMERA, TEA], "b": [CAMERA]}).clean.select("_id", "_group", "_match_score")
    again = night({"a": [TEA, CAMERA], "b": [CAMERA]}).clean.select(first.columns)
    assert (len(calls), sorted(again.rows())) == (1, sorted(first.rows()))
    night({"a": [TEA, CAMERA], "b": [CAMERA]}, threshold=0.9)
    night({"a": [TEA, CAMERA], "b": [TEA]}, threshold=0.9)
    assert len(calls) == 3


def test_only_near_certain_repeats_are_dropped(night):
    sources = {"a": [CAMERA], "b": [CAMERA.upper()], "c": ["Cyber-shot DSCW150 by Sony"]}
    result = night(sources, drop=True)
    assert (result.clean.height, result.clean["_group"].n_unique()) == (2, 1)
    assert (result.report.totals.duplicates, result.report.changes["new"]) == (1, 2)
    assert set(result.duplicates["_survivor_id"]) <= set(result.clean["_id"])


def test_only_the_groups_that_a_change_reaches_are_linked_again(night, monkeypatch):
    monkeypatch.setattr(link, "_SAMPLE", 2)
    found = []
    monkeypatch.setattr(
        matches, "find_links", lambda *a, **k: found.append(find_links(*a, **k)) or found[-1]
    )
    shops = {"a": [CAMERA, TEA, "Oat milk"], "b": [CAMERA, TEA, "Oat milk"]}
    night(shops, drop=True)
    result = night(shops | {"b": [CAMERA, TEA], "c": [CAMERA]}, drop=True)
    assert [table["group"].count() for table in found] == [6, 4]
    assert sorted(result.clean["name"]) == ["Oat milk", TEA, CAMERA]
    assert (result.clean["_group"].n_unique(), result.clean["_match_score"].count()) == (3, 2)


def test_verdicts_win(night, write):
    sources = {"a": [CAMERA], "b": [CAMERA], "c": [TEA]}
    a, b, c = by_source(night(sources), "_id").values()
    write("v.csv", f"{a},{b},different\n{b},{A},same\n{A},{c},same\n{a},{B},same\n")
    result = night(sources, verdicts="v.csv")
    groups = by_source(result, "_group")
    assert groups["a"] != groups["b"] == groups["c"]
    assert by_source(result, "_match_score")["c"] == 1
    write("v.csv", "")
    groups = by_source(night(sources, verdicts="v.csv"), "_group")
    assert groups["a"] == groups["b"] != groups["c"]


def schema_with(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return Pipeline.from_preset("product", link={"by": "name", "verdicts": name}).schema


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        (
            "v.csv",
            f"one,other,verdict\n{A}, {B}, same\n\n# checked\n{C},{A},different",
            "utf-8-sig",
        ),
        ("v.csv", f"sep=;\r\n{A};{B};Same;thé, vert\r\n;;\r\n{A};{C};DIFFERENT\r\n", "cp1252"),
        ("v.txt", f'same\t"{A.upper()}"\t{B}\rdifferent\t{A}\t{C}\r', "utf-16"),
        ("v.yaml", f"same:\n- [{A}, {B}]\ndifferent:\n- {A}, {C}\n", "utf-8"),
        ("v.yml", f"- {{a: {A}, b: {B}, verdict: same}}\n- different: [{A}, {C}]\n", "utf-8"),
    ],
)
def test_verdicts_as_people_save_them(name, text, encoding):
    schema = schema_with(name, text, encoding)
    assert schema.verdicts.among({A: 0, B: 1, C: 2}) == [(0, 1, True), (0, 2, False)]
    assert name in [path.name for path in schema.files]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.csv", f"{A},{B},maybe", "line 1: say either"),
        ("v.csv", f"a,b,c\n{A},1.23457E+15,same", "line 2: .* spreadsheet"),
        ("v.csv", f"{A},{A},same", "twice"),
        ("v.csv", f'{A},{B},same,"open\n{A},{C},same', "quotes"),
        ("v.csv", f"{A},{C},different\n{A},{B},same\n{B},{C},same", "line 1: .* other lines"),
        ("v.yaml", f"- {{a: {A}, b: {B}, same: false}}", "line 1: say either"),
        ("v.yaml", "same:\nequal: []", "line 2: expected a list"),
    ],
)
def test_bad_verdicts_name_their_line(name, text, message):
    with pytest.raises(ConfigError, match=message):
        schema_with(name, text)


def test_a_shared_code_alone_is_no_link(night):
    wine, gnocchi = "Lindeman's Bin n85 pinot grigio", "De Cecco gnocchi n85"
    result = night({"a": [wine, "Nivea Q10 oogcreme"], "b": [gnocchi, "Prodent Q10 tandpasta"]})
    assert result.clean["_group"].n_unique() == 4


def test_same_makes_no_link(write):
    electric, petrol = "Citroën ë-C5 Aircross", "Citroën C5 Aircross"
    write("a.jsonl", [{"name": electric, "fuel": "e"}, {"name": petrol, "fuel": "p"}])
    write("b.jsonl", [{"name": petrol, "fuel": "e"}])
    config = {
        "sources": {"a": "a.jsonl", "b": "b.jsonl"},
        "fields": {"name": "text", "fuel": "text"},
    }
    result = Pipeline(config | {"link": {"by": "name", "same": "fuel"}}).run()
    assert result.clean["_group"].n_unique() == 3
