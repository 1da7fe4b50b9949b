"""An edit changes one setting, and no other character of the user's file."""

import json
from copy import deepcopy

import pytest
import yaml
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from deburr.config.edit import with_setting
from deburr.config.yaml_file import parse_yaml
from deburr.errors import ConfigError

CASES = {
    "a value is replaced": ("a:   'x'  # why\nb: y\n", "a", "z", "a:   z  # why\nb: y\n"),
    "a key is added": ("a: x # why\n\n# end\n", "b", ",", 'a: x # why\nb: ","\n\n# end\n'),
    "no last line break": ("a: x", "b", "y", "a: x\nb: y"),
    "only a comment": ("# hi\n", "a.b", "y", "# hi\na:\n  b: y\n"),
    "four spaces": ("a:\n    b: x\n", "c.d", "y", "a:\n    b: x\nc:\n    d: y\n"),
    "an empty key": ("a: # why\nc: x\n", "a.b", "y", "a: # why\n  b: y\nc: x\n"),
    "CRLF and a BOM": ("\ufeffé: 😀\r\nb: x\r\n", "c", "y", "\ufeffé: 😀\r\nb: x\r\nc: y\r\n"),
    "a block list": ("a:\n- x # one\nb: y\n", "a", ["x", "z"], "a:\n- x # one\n- z\nb: y\n"),
    "a flow list": ("a: [ 007, ]\n", "a", ["null"], 'a: [ 007, "null", ]\n'),
    "a literal block": ("a: |\n  x\n", "b", "y", "a: |\n  x\nb: y\n"),
    "terms by language": ("a: {nl: x}", "a", ["y"], "a: {nl: x, any: [y]}"),
    "a bare type": (
        "fields: {p: money}",
        "fields.p.per",
        "month",
        "fields: {p: {type: money, per: month}}",
    ),
    "a named vocabulary": (
        "fields: {f: {vocabulary: fuel}}",
        "fields.f.vocabulary.Coal",
        ["Kolen"],
        "fields: {f: {vocabulary: [fuel, {Coal: [Kolen]}]}}",
    ),
    "a list of paths": (
        "sources:\n  s:\n  - a # one\n  - b # two\n",
        "sources.s.locale",
        "nl",
        "sources:\n  s:\n    path:\n    - a # one\n    - b # two\n    locale: nl\n",
    ),
    "JSON": (
        '{\n\t"\\ud83d\\ude00": 1,\n\t"b": {}\n}',
        "b.c",
        "y",
        '{\n\t"\\ud83d\\ude00": 1,\n\t"b": {"c": "y"}\n}',
    ),
    "JSON with a backslash before an emoji": (
        r'{"a": "\\\ud83d\ude00", "b": "\\ud83d"}',
        "c",
        "y",
        r'{"a": "\\\ud83d\ude00", "b": "\\ud83d", "c": "y"}',
    ),
    "an alias": ("a: &x {k: v}\nb: *x\n", "b.n", "y", "a: &x {k: v}\nb: {<<: *x, n: y}\n"),
    "an anchor": (
        "a: &x\n  k: v\nb: *x\nc: *x\n",
        "a.n",
        "y",
        "a:\n  k: v\n  n: y\nb: &x {k: v}\nc: *x\n",
    ),
    "a merged list": (
        "a: &x {k: [v]}\nb:\n  <<: *x\n",
        "b.k",
        ["y"],
        "a: &x {k: [v]}\nb:\n  <<: *x\n  k: [v, y]\n",
    ),
}


@pytest.mark.parametrize(("text", "path", "value", "edited"), CASES.values(), ids=CASES)
def test_only_the_edit_changes(text, path, value, edited):
    assert with_setting(text, path.split("."), value) == edited


def test_an_edit_that_would_change_another_value_is_refused():
    with pytest.raises(ConfigError, match="b: cannot be written"):
        with_setting("a: |\n  no line break follows", ["b"], "y")


TEXTS = st.text("ab é😀#:,'\"\\\n-[{&*\x85", max_size=5)
KEYS = st.sampled_from(["a", "b", "c d", "é😀", "x: y", "007"])
VALUES = TEXTS | st.lists(TEXTS, min_size=1, max_size=3, unique=True)
SECTIONS = st.dictionaries(
    KEYS, st.recursive(VALUES | st.none(), lambda inner: st.dictionaries(KEYS, inner), max_leaves=5)
)


@seed(0)
@settings(max_examples=300)
@given(SECTIONS, SECTIONS, st.data())
def test_any_layout_gets_exactly_the_setting(shared, other, data):
    config = {"one": shared, "two": other, "three": shared, "four": {"a": shared}}
    style = data.draw(st.sampled_from([False, True, None, "json"]))
    indent = data.draw(st.sampled_from([2, 4]))
    if style == "json":
        text = json.dumps(config, indent=indent)
    else:  # what is shared gets an anchor and aliases
        text = "# top\n" + yaml.safe_dump(config, default_flow_style=style, indent=indent) + "# end"
    text = text.replace("\n", data.draw(st.sampled_from(["\n", "\r\n"])))
    section = expected = json.loads(json.dumps(config))
    path = [data.draw(st.sampled_from(list(config)))]
    while isinstance(section.get(path[-1]), dict):
        section = section[path[-1]]
        path.append(data.draw(KEYS))
    is_new = path[-1] not in section
    value, old = data.draw(VALUES), deepcopy(section.get(path[-1]))
    kept = [] if not old else old if isinstance(old, list) else [old]
    is_list = isinstance(value, list)
    section[path[-1]] = list(dict.fromkeys(kept + value)) if is_list else value

    edited = with_setting(text, path, value)

    assert parse_yaml(edited, "edited").data == expected
    assert ("\r\n" in text) == ("\n" not in edited.replace("\r\n", ""))
    if style == "json":
        assert json.loads(edited) == expected
    else:
        assert edited.startswith("# top") and edited.endswith("# end")
    if is_new and "&id" not in text:  # nothing is taken away
        rest = iter(edited)
        assert all(character in rest for character in text)
