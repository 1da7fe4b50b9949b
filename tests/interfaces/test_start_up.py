"""A command loads only what it needs."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("type", "text"),
    [("money", "€ 12,50"), ("quantity", "5 kg"), ("date", "2026-01-02"), ("rating", "4/5")],
)
def test_parse_loads_no_polars(type, text):
    command = [sys.executable, "-X", "importtime", "-m", "deburr", "parse", type, text]
    imports = subprocess.run(command, capture_output=True, check=True).stderr
    assert b"deburr.fields.single" in imports
    assert b"polars" not in imports and b"numpy" not in imports
