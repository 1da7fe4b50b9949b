"""The example package adds a type and a preset, found as those of an installed one are."""

import tomllib
from pathlib import Path
from typing import Annotated

import polars as pl
import pytest
from pydantic import TypeAdapter

from deburr import ConfigError, ParseError, Pipeline, parse_column
from deburr.fields.registry import type_named
from deburr.types import Parse

EXAMPLE = Path(__file__).parents[2] / "examples" / "phone"
LOCAL, E164 = "020 123 4567", "+31201234567"


@pytest.fixture(autouse=True)
def installed(write, monkeypatch, tmp_path):
    groups = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    lines = (f"[{group}]\n{n} = {to}\n" for group, own in groups.items() for n, to in own.items())
    write("site/deburr_phone-0.1.0.dist-info/entry_points.txt", "".join(lines))
    write("site/deburr_phone-0.1.0.dist-info/METADATA", "Name: deburr-phone\nVersion: 0.1.0\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.syspath_prepend(EXAMPLE)
    yield
    type_named.cache_clear()


def test_the_preset_cleans_phones_and_they_tell_items_apart():
    pipeline = Pipeline.from_preset("contacts", locale="nl_NL")
    texts = (LOCAL, "+31 20 1234567", "020 123 4568")
    one, same, other = (pipeline.clean([{"name": "A", "tel": t}]).to_dicts()[0] for t in texts)
    assert one["phone"] == E164
    assert one["_id"] == same["_id"] != other["_id"]


def test_every_interface_knows_the_type(command):
    adapter = TypeAdapter(Annotated[str, Parse("phone", region="nl")])
    assert adapter.validate_python(LOCAL) == E164
    column = parse_column(pl.Series([LOCAL, "n/a"]), "phone", region="NL", locale="en_US")
    assert column.to_list() == [E164, None]
    code, output = command("parse", "phone", LOCAL, "--locale", "nl")
    assert (code, output.split()) == (0, ["value", E164])
    assert command("parse", "phone", LOCAL, "--set", "region=NL")[1].split() == ["value", E164]
    assert command("parse", "phone", LOCAL, "--set", "region")[0] == 2


@pytest.mark.parametrize(
    ("text", "code"),
    [(LOCAL, "no_region"), ("+31 20", "invalid_phone"), (f"{E164} ext. 5", "phone_extension")],
)
def test_refusals(text, code):
    with pytest.raises(ParseError) as error:
        parse_column(pl.Series([text]), "phone")
    assert error.value.code == code


def test_its_option_is_checked():
    with pytest.raises(ConfigError, match="not a region"):
        Pipeline({"fields": {"phone": {"type": "phone", "region": "XX"}}})
