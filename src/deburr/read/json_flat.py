"""The commonest JSON, records of plain values, cut at its quotes by Polars.

Where all lines have one layout, the pieces between the values are the same in each. Checking that
proves the lines valid. It is faster than decoding, and leaves the interpreter free.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from deburr.read.batch import Cells, RawBatch, filled, record_positions

_MEMBER = rb'"[^"]*": ?(?:"[^"]*"|[-+.\w]+)(?:, ?|(?=\}))'
_FIRST = re.compile(rb"\s*\{(?>%s)++\}(?:(?P<between>,\s*)|\r?\n)\{" % _MEMBER)
_SCALAR = r"(?:-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false)"
_SURROGATE_PAIR = r"d[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}"
_CODE_POINT = f"[0-9a-ce-f][0-9a-f]{{3}}|d[0-7][0-9a-f]{{2}}|{_SURROGATE_PAIR}"
_ESCAPE = rf"\\(?:[\\/bfnrt]|u(?i-u:{_CODE_POINT}))"
_NULL = "\x01"  # no valid JSON holds this
_PRINTABLE = bytes(range(32, 256))
_MIN_BYTES = 1_000_000
_MAX_FIRST = 100_000


class _Irregular(Exception):
    """The data does not have the one layout that this reader needs."""

    pass


class _Lines(NamedTuple):
    """The lines, cut at their quotes into one column for each piece."""

    pieces: pl.DataFrame
    has_escapes: bool
    has_nulls: bool


def flat_batch(data: bytes) -> RawBatch | None:
    """Read large JSON whose records all have the same keys and no nested value; else None."""
    if len(data) < _MIN_BYTES:
        return None
    first = _FIRST.match(_quotes_escaped(data[:_MAX_FIRST]))
    if first is None:
        return None
    if between := first["between"]:  # an array; a break inside a string spoils its line
        data = data.strip(b"\r\n ,]") + b","
        if b"\n" not in between:
            data = data.replace(b'}%s{"' % between, b'},\n{"')
    try:
        whole = pl.read_lines(data).to_series()
        lines = _cut(data, whole)
        columns = dict(_columns(lines))
    except (_Irregular, pl.exceptions.PolarsError):
        return None

    def raw(rows: Sequence[int]) -> list[str]:
        return whole[pl.Series(rows, dtype=pl.UInt32)].str.strip_suffix(",").to_list()

    return RawBatch(record_positions([], lines.pieces.height), columns, [], raw)


def _quotes_escaped(data: bytes) -> bytes:
    return data.replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")


def _cut(data: bytes, whole: pl.Series) -> _Lines:
    """Cut every line at its quotes."""
    controls = data.translate(None, _PRINTABLE)
    returns = controls.count(b"\r")
    if controls.strip(b"\r\n") or (returns and data.count(b"\r\n") < returns):
        raise _Irregular
    # Polars searches several times as fast as Python.
    has_nulls, has_escapes = whole.str.contains("null", literal=True).any(), b"\\" in data
    if has_escapes and whole.str.contains('\\"', literal=True).any():
        data = _quotes_escaped(data)
    if has_nulls:  # where this hits the inside of a string, the line no longer fits
        quoted = _NULL.encode().join((b'"', b'"'))
        data = data.replace(b'": null', b'": ' + quoted).replace(b'":null', b'":' + quoted)
    pieces = pl.read_csv(data, separator='"', quote_char=None, has_header=False, infer_schema=False)
    if pieces.height != len(whole):
        raise _Irregular
    return _Lines(pieces, has_escapes, has_nulls)


def _columns(lines: _Lines) -> list[tuple[str, Cells]]:
    """Pair the pieces that are keys with those that are their values."""
    pieces, columns = iter(lines.pieces), []
    _constant(next(pieces), r"\{")
    for key in pieces:
        name, after = _constant(key, r"[^\\\x01]+"), next(pieces)
        if (after[0] or "").rstrip() == ":":
            _constant(after, ": ?")
            text, after = next(pieces), next(pieces)
            columns.append((name, Cells(_strings(text, lines))))
        else:
            text = after.str.extract(rf"^: ?({_SCALAR})(?:, ?|\}},?)$").rechunk()
            if text.null_count():
                raise _Irregular
            columns.append((name, Cells(text, text.is_not_null())))
            after = after.str.extract(r"(, ?|\},?)$")
        _constant(after, r"\},?" if after.name == lines.pieces.columns[-1] else ", ?")
    return columns


def _constant(pieces: pl.Series, pattern: str) -> str:
    """The one text that all lines have in this piece, which has to match the pattern."""
    first: str = pieces[0] or ""
    if pieces.null_count() or not re.fullmatch(pattern, first) or not (pieces == first).all():
        raise _Irregular
    return first


def _strings(pieces: pl.Series, lines: _Lines) -> pl.Series:
    """The values of a piece that stood between quotes, with escapes and nulls decoded."""
    texts = filled(pieces, "").rechunk()
    if lines.has_nulls:
        texts = texts.clear(len(texts)).zip_with(texts == _NULL, texts)
    if not lines.has_escapes or not len(rows := texts.str.contains("\\", literal=True).arg_true()):
        return texts
    escaped = texts[rows]
    doubtful = escaped.filter(escaped.str.contains(r"\\(?:[^nrt/]|$)"))
    if not doubtful.str.contains(rf"^(?:[^\\]|{_ESCAPE})*$").all():
        raise _Irregular
    return texts.scatter(rows, ('"' + escaped + '"').str.json_decode(pl.String))
