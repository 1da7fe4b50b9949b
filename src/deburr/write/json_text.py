"""Rows as JSON text, with every decimal's exact digits.

Polars writes a decimal as a padded string and cannot embed JSON source. So its CSV writer, which is
also the faster one, joins the pieces. With the quote as its separator, plain text is not copied.
"""

import io
import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any, BinaryIO

import polars as pl

from deburr.dataset import SCALE, Column
from deburr.locales.currencies import minor_digits

# What Polars writes in JSON: a fraction of 0, 3 or 6 digits.
INSTANT_FORMAT = "%Y-%m-%dT%H:%M:%S%.f+00:00"
_QUOTED = ("text", "date", "datetime")
_UNESCAPED = bytes(byte for byte in range(32, 256) if byte not in b'"\\')
_QUOTE = pl.lit('"')


def json_lines(frame: pl.DataFrame, columns: Sequence[Column], end: str = "\n") -> bytes:
    """One JSON object a row, each followed by `end`."""
    buffer = io.BytesIO()
    _write_objects(frame, columns, buffer, end)
    return buffer.getvalue()


def _write_objects(
    frame: pl.DataFrame, columns: Sequence[Column], file: BinaryIO, end: str
) -> None:
    if frame.is_empty():
        return
    cells: list[list[str | pl.Expr]] = [[]]  # a quote stands between each two
    escaped = _with_escapes(frame, columns)
    for place, column in enumerate(columns):
        cells[-1].append(
            ("," if place else "{") + json.dumps(column.name, ensure_ascii=False) + ":"
        )
        values = frame.get_column(column.name).alias("")  # ^a$ would be taken for a pattern
        if values.null_count() == frame.height:
            cells[-1].append("null")
        elif column.is_list and not values.null_count() and not values.list.len().max():
            cells[-1].append("[]")
        elif column.is_list or column.kind not in _QUOTED or column.name in escaped:
            cells[-1].append(json_source(frame, column).fill_null("null"))
        elif values.null_count():
            cells[-1].append(
                pl.concat_str(_QUOTE, _inside_quotes(values), _QUOTE).fill_null("null")
            )
        else:
            cells += [[_inside_quotes(values)], []]
    cells[-1].append("}")
    named = {f"_cell {place}": _joined(cell) for place, cell in enumerate(cells)}
    frame.with_columns(**named).select(list(named)).write_csv(
        file,
        include_header=False,
        separator='"',
        quote_char="\0",
        quote_style="never",
        line_terminator=end,
    )


def _with_escapes(frame: pl.DataFrame, columns: Sequence[Column]) -> set[str]:
    texts = (frame.get_column(c.name) for c in columns if c.kind == "text" and not c.is_list)
    return {text.name for text in texts if _as_bytes(text).translate(None, _UNESCAPED)}


def _as_bytes(texts: pl.Series) -> bytes:
    return b"".join(texts.alias("").drop_nulls().str.join("").cast(pl.Binary))


def _inside_quotes(values: pl.Series) -> pl.Expr:
    if values.dtype == pl.String:
        return pl.lit(values)
    format = "%F" if values.dtype == pl.Date else INSTANT_FORMAT
    instants = values.to_physical()
    if not values.null_count() and instants.min() == instants.max():
        return pl.lit(values[:1].dt.to_string(format)[0])
    return pl.lit(values).dt.to_string(format)


def _joined(cell: list[str | pl.Expr]) -> pl.Expr:
    pieces: list[pl.Expr] = []
    for is_text, group in groupby(cell, lambda piece: isinstance(piece, str)):
        run: list[Any] = list(group)
        pieces += [pl.lit("".join(run))] if is_text else run
    return pl.concat_str(pieces) if len(pieces) > 1 else pieces[0]


def values_of(frame: pl.DataFrame, name: str) -> pl.Expr:
    """`pl.col`, except that a scraped key such as `*` or `^a$` is no pattern."""
    return pl.nth(frame.get_column_index(name))


def json_source(frame: pl.DataFrame, column: Column) -> pl.Expr:
    """A column's values as JSON source on one line. Null stays null."""
    values = values_of(frame, column.name)
    if column.kind in ("integer", "boolean") and not column.is_list:
        return values.cast(pl.String)
    if _is_native(column):
        encoded = pl.struct(values.alias("v")).struct.json_encode()
        source = encoded.str.strip_prefix('{"v":').str.strip_suffix("}")
        return pl.when(values.is_not_null()).then(source)
    convert = _shortest if column.kind == "decimal" else _one_line
    if column.is_list:
        items = values.list.eval(convert(pl.element()).fill_null("null"))
        return pl.concat_str(pl.lit("["), items.list.join(","), pl.lit("]"))
    if column.kind == "decimal" and column.currency_column:
        return _amount(values, frame.get_column(column.currency_column))
    return convert(values)


def _is_native(column: Column) -> bool:
    return column.kind not in ("decimal", "json")


def _one_line(source: pl.Expr) -> pl.Expr:
    # In valid JSON a line break can only be space between tokens.
    return source.str.replace_all(r"[\r\n]", " ")


def _shortest(numbers: pl.Expr) -> pl.Expr:
    return numbers.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")


def _amount(numbers: pl.Expr, currencies: pl.Series) -> pl.Expr:
    """`19.90` in euros and `1990` in yen, yet `1.799` where a price has more digits."""
    spare = {code: SCALE - minor_digits(code) for code in currencies.drop_nulls().unique()}
    spare_zeros = currencies.replace_strict(spare, default=SCALE, return_dtype=pl.UInt32)
    padded = numbers.cast(pl.String)
    length = pl.max_horizontal(
        padded.str.strip_chars_end("0").str.len_bytes(), padded.str.len_bytes() - spare_zeros
    )
    return padded.str.head(length).str.strip_suffix(".")
