"""JSON objects to columns of text, with every number's digits as written."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import polars as pl

from deburr.errors import InputError
from deburr.read.batch import Cells
from deburr.read.json_syntax import decode_array, decode_object
from deburr.read.limits import MAX_KEYS
from deburr.read.python_literals import as_json

Layout = tuple[tuple[str, bool], ...]  # each key, and whether its values are all strings or null

_NULL = msgspec.Raw(b"null")
_SAMPLE = 24  # records that the layout is guessed from
_FEW_VALUES = 500  # up to here, a loop in Python beats the fixed cost of Polars' queries
_MAX_LAYOUT_KEYS = 1000
_SPARSE = 10  # cells for each value, from where only the values are decoded
JSON_FAULTS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class TooManyKeys(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"the records have over {MAX_KEYS:,} different keys; if ids serve as keys, "
            "write them as values"
        )


def columns_of(records: Sequence[Any], on_fault: Callable[[int], None]) -> dict[str, Cells]:
    """Decode JSON objects into one column for each key.

    A record that is no valid object is left out, and its index is given to `on_fault`.
    """
    layout = _widened((), _members_of(records[:: len(records) // _SAMPLE + 1]))
    if len(records) > _SAMPLE and _can_be_struct(layout):
        rows, misfits = _decoded(_decoder(layout), records)
        if wider := _members_of([records[at] for at in misfits]):
            layout = _widened(layout, wider)
            rows, misfits = (
                _decoded(_decoder(layout), records) if _can_be_struct(layout) else ([], [])
            )
        if rows:
            for at in misfits:
                on_fault(at)
            return {
                key: _cells(list(map(attrgetter(f"f{at}"), rows)), is_text=is_text)
                for at, (key, is_text) in enumerate(layout)
            }
    rows, misfits = _decoded(decode_object, records)
    for at in misfits:
        on_fault(at)
    keys = dict.fromkeys(key for row in rows for key in row)
    if len(keys) > MAX_KEYS:
        raise TooManyKeys()
    if len(keys) * len(rows) > _SPARSE * sum(map(len, rows)):
        return _sparse_columns(rows)
    return {key: cells_of([row.get(key, _NULL) for row in rows]) for key in keys}


def _sparse_columns(rows: list[dict[str, msgspec.Raw]]) -> dict[str, Cells]:
    """The columns of rows that each have only a few of the keys."""
    places: dict[str, list[int]] = {}
    for at, row in enumerate(rows):
        for key in row:
            places.setdefault(key, []).append(at)
    columns = {}
    for key, own in places.items():
        text, is_json = cells_of([*(rows[at][key] for at in own), _NULL])
        picks = np.full(len(rows), len(own), np.uint32)
        picks[own] = np.arange(len(own))
        index = pl.Series(picks)
        columns[key] = Cells(text[index], None if is_json is None else is_json[index])
    return columns


def _decoded(decode: Callable[[Any], Any], records: Sequence[Any]) -> tuple[list[Any], list[int]]:
    """Decode each record. Gives the results, and the indexes of the records that failed."""
    rows: list[Any] = []
    misfits: list[int] = []
    remaining = iter(records)
    while True:
        try:
            rows.extend(map(decode, remaining))  # keeps what it got before an error
            return rows, misfits
        except JSON_FAULTS:
            misfits.append(len(rows) + len(misfits))


def _members_of(records: Sequence[Any]) -> list[dict[str, msgspec.Raw]]:
    return _decoded(decode_object, records)[0]


def _widened(layout: Layout, rows: list[dict[str, msgspec.Raw]]) -> Layout:
    """The layout, extended to fit these rows too."""
    keys = dict(layout)
    for row in rows:
        for key, value in row.items():
            keys[key] = keys.get(key, True) and memoryview(value)[0] in b'"n'
    return tuple(keys.items())


def _can_be_struct(layout: Layout) -> bool:
    """Whether msgspec can use the layout's keys as the names of a struct's fields."""
    names = "".join(key for key, _ in layout)
    is_plain = names.isprintable() and '"' not in names and "\\" not in names
    return is_plain and 0 < len(layout) <= _MAX_LAYOUT_KEYS


@lru_cache(maxsize=64)
def _decoder(layout: Layout) -> Callable[[Any], Any]:
    """A decoder for objects of this layout, which is faster than decoding into dicts."""
    fields: list[Any] = [
        (f"f{at}", str | None, None) if is_text else (f"f{at}", msgspec.Raw, _NULL)
        for at, (_, is_text) in enumerate(layout)
    ]
    names = {f"f{at}": key for at, (key, _) in enumerate(layout)}
    row = msgspec.defstruct("Row", fields, rename=names, forbid_unknown_fields=True, gc=False)
    return msgspec.json.Decoder(row).decode


def _cells(values: list[Any], *, is_text: bool) -> Cells:
    return Cells(pl.Series(values, dtype=pl.String)) if is_text else cells_of(values)


def cells_of(sources: Sequence[Any]) -> Cells:
    """Turn the sources of valid JSON values into a column. Raises UnicodeDecodeError."""
    joined = b"\0".join(sources).decode()
    if len(sources) <= _FEW_VALUES:
        return _few_cells(joined.split("\0") if sources else [])
    source = pl.Series([joined]).str.split("\0").explode()
    is_string = source.str.starts_with('"')
    is_json = ~is_string & (source != "null")
    text = source.zip_with(is_json, source.clear(len(source)))
    if is_string.any():
        rows = is_string.arg_true()
        text = text.scatter(rows, source.gather(rows).str.json_decode(pl.String))
    return Cells(text, is_json)


def _few_cells(sources: list[str]) -> Cells:
    """Do what `cells_of` does, in plain Python."""
    is_json = [source[0] not in '"n' for source in sources]
    texts = [
        s if kept else msgspec.json.decode(s) for s, kept in zip(sources, is_json, strict=True)
    ]
    return Cells(
        pl.Series(texts, dtype=pl.String),
        pl.Series(is_json, dtype=pl.Boolean) if any(is_json) else None,
    )


def _as_json(texts: list[str], decode: Callable[[Any], Any]) -> list[str]:
    """Rewrite the Python literals ahead of decoding, where a sample shows that it pays."""
    return as_json(texts) if _decoded(decode, texts[:: len(texts) // _SAMPLE + 1])[1] else texts


def members_of(objects: pl.Series) -> dict[str, Cells]:
    """The members of each JSON object or Python dict by key; null where a value is neither."""
    sources = [text if text and "{" in text[:20] else "{}" for text in objects.to_list()]
    sources = _as_json(sources, decode_object)
    faults: list[int] = []
    columns = columns_of(sources, faults.append)
    for at, source in zip(faults, as_json([sources[at] for at in faults]), strict=True):
        sources[at] = source if _members_of([source]) else "{}"
    return columns_of(sources, faults.append) if faults else columns


def elements_of(arrays: pl.Series) -> tuple[pl.Series, Cells]:
    """The elements of all JSON arrays or Python lists, and for each the position of its list."""
    rows = arrays.is_not_null().arg_true()
    sources = _as_json(arrays.drop_nulls().to_list(), decode_array)
    lists, misfits = _decoded(decode_array, sources)
    if (faulty := [sources[at] for at in misfits]) != (mended := as_json(faulty)):
        for at, source in zip(misfits, mended, strict=True):
            sources[at] = source
        lists, misfits = _decoded(decode_array, sources)
    if misfits:
        rows = rows.filter(~pl.int_range(len(rows), eager=True).is_in(misfits))
    counts = pl.Series(list(map(len, lists)), dtype=pl.UInt32)
    parents = rows.filter(counts > 0).repeat_by(counts.filter(counts > 0)).explode().drop_nulls()
    return parents, cells_of([element for elements in lists for element in elements])
