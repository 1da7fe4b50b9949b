"""The commonest JSON, a line of strings for each record, read by Polars.

Polars is faithful only where every value is a string and every key is known. A pattern proves
both first. That is twice as fast as decoding in Python, and leaves the interpreter's lock free.
"""

import re
from collections.abc import Sequence

import msgspec
import polars as pl

from deburr.read.batch import Cells, RawBatch, places_between
from deburr.read.json_columns import JSON_FAULTS

_SURROGATE_PAIR = r"d[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}"
_CODE_POINT = f"[0-9a-ce-f][0-9a-f]{{3}}|d[0-7][0-9a-f]{{2}}|{_SURROGATE_PAIR}"
_ESCAPE = rf'\\(?:["\\/bfnrt]|u(?i-u:{_CODE_POINT}))'
_VALUE = rf'(?:"(?:[^"\\\x00-\x1f]|{_ESCAPE})*"|null)'
_PLAIN_KEY = re.compile(r"[\w -]+", re.ASCII)
_MIN_BYTES = 100_000
_MAX_KEYS = 60
_as_strings = msgspec.json.Decoder(dict[str, str | None]).decode


def flat_batch(data: bytes) -> RawBatch | None:
    """None unless each line is such a record, with the first one's keys or some of them."""
    if len(data) < _MIN_BYTES:
        return None
    start = data.find(b"{", 0, 10)
    first = data[start : data.find(b"\n", start)].rstrip(b"\r")
    try:
        keys = list(_as_strings(first.removesuffix(b",")))
        if not 0 < len(keys) <= _MAX_KEYS or not all(map(_PLAIN_KEY.fullmatch, keys)):
            return None
        if first.endswith(b","):  # an array as Scrapy writes it
            data = data.strip(b"\r\n,]").replace(b"},\n", b"}\n")
        lines = pl.read_lines(data).to_series()
    except (*JSON_FAULTS, pl.exceptions.PolarsError):
        return None
    members = "".join(rf'(?:"{key}": ?{_VALUE}(?:, ?|\}}$))?' for key in keys)
    if not (lines.str.contains(rf"^\{{{members}$") & lines.str.ends_with("}")).all():
        return None
    frame = pl.read_ndjson(data, schema=dict.fromkeys(keys, pl.String)).rechunk()

    def raw(positions: Sequence[int]) -> list[str]:
        return lines[pl.Series(positions, dtype=pl.UInt32)].to_list()

    return RawBatch(places_between([], frame.height), {c.name: Cells(c) for c in frame}, [], raw)
