"""Rows as JSON text, with every decimal's exact digits.

Polars writes a decimal as a padded string and cannot embed JSON source. So it encodes the runs of
other columns, and its CSV writer puts the commas between those runs and the members made here.
"""

import io
import json
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import BinaryIO

import polars as pl

from deburr.dataset import SCALE, Column

# What Polars writes in JSON: a fraction of 0, 3 or 6 digits.
INSTANT_FORMAT = "%Y-%m-%dT%H:%M:%S%.f+00:00"


def json_lines(frame: pl.DataFrame, columns: Sequence[Column]) -> bytes:
    """One JSON object a row, each followed by a line feed."""
    buffer = io.BytesIO()
    write_objects(frame, columns, buffer)
    return buffer.getvalue()


def write_objects(
    frame: pl.DataFrame, columns: Sequence[Column], file: BinaryIO, *, end: str = "\n"
) -> None:
    """Write one JSON object a row, each followed by `end`."""
    if frame.is_empty():
        return
    runs: list[list[Column]] = []
    for native, group in groupby(columns, _is_native):
        run = list(group)
        runs += [run] if native else [[column] for column in run]
    pieces = (
        _members(frame, run, opens=place == 0, closes=place == len(runs) - 1).alias(str(place))
        for place, run in enumerate(runs)
    )
    frame.select(pieces).write_csv(
        file, include_header=False, quote_style="never", line_terminator=end
    )


def values_of(frame: pl.DataFrame, name: str) -> pl.Expr:
    """`pl.col`, except that a scraped key such as `*` or `^a$` is no pattern."""
    return pl.nth(frame.get_column_index(name))


def json_source(frame: pl.DataFrame, column: Column) -> pl.Expr:
    """A column's values as JSON source on one line. Null stays null."""
    values = values_of(frame, column.name)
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


def _members(frame: pl.DataFrame, run: list[Column], *, opens: bool, closes: bool) -> pl.Expr:
    """A stretch of the object, with its braces only where it `opens` or `closes` it."""
    if _is_native(run[0]):
        places = [frame.get_column_index(column.name) for column in run]
        text = pl.struct(pl.nth(places)).struct.json_encode()
        text = text if opens else text.str.strip_prefix("{")
        return text if closes else text.str.strip_suffix("}")
    key = ("{" if opens else "") + json.dumps(run[0].name, ensure_ascii=False) + ":"
    value = json_source(frame, run[0]).fill_null("null")
    return pl.concat_str(pl.lit(key), value, *([pl.lit("}")] if closes else []))


def _one_line(source: pl.Expr) -> pl.Expr:
    # In valid JSON a line break can only be space between tokens.
    return source.str.replace_all(r"[\r\n]", " ")


def _shortest(numbers: pl.Expr) -> pl.Expr:
    return numbers.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")


def _amount(numbers: pl.Expr, currencies: pl.Series) -> pl.Expr:
    """`19.90` in euros and `1990` in yen, yet `1.799` where a price has more digits."""
    spare = {code: SCALE - _minor_units(code) for code in currencies.drop_nulls().unique()}
    spare_zeros = currencies.replace_strict(spare, default=SCALE, return_dtype=pl.UInt32)
    padded = numbers.cast(pl.String)
    length = pl.max_horizontal(
        padded.str.strip_chars_end("0").str.len_bytes(), padded.str.len_bytes() - spare_zeros
    )
    return padded.str.head(length).str.strip_suffix(".")


@cache
def _minor_units(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)
