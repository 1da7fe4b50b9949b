"""Records as the XML of a worksheet's rows. What Excel would round or shift is written as text."""

import io
import re
from collections.abc import Mapping, Sequence
from datetime import date

import polars as pl
from xlsxwriter.utility import xl_col_to_name

from deburr.dataset import Column
from deburr.errors import OutputError
from deburr.write.json_text import json_source

MAX_CHARACTERS = 32_767  # in UTF-16, where an emoji counts twice
ELSEWHERE = "Write Parquet, CSV or JSON instead."
_DIGITS = 15
_FIRST_DAY = date(1900, 3, 1)  # spreadsheets disagree about earlier days
_UNIX_DAY = 25_569  # 1970-01-01, as a spreadsheet counts days
_DAY_MICROSECONDS = 86_400 * 10**6
_FORBIDDEN = "".join(map(chr, [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]))  # in XML
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_ESCAPES |= {character: f"_x{ord(character):04X}_" for character in _FORBIDDEN}
_CODE = "x[0-9a-fA-F]{4}"
_READS_AS_ESCAPE = re.compile(f"_(?={_CODE}[_{_FORBIDDEN}])")

_Piece = str | pl.Expr


def rows_xml(
    frame: pl.DataFrame, columns: Sequence[Column], styles: Mapping[str, int], done: int
) -> bytes:
    """The rows of these records, which follow the header and `done` other records."""
    row = pl.lit(pl.int_range(done + 2, done + 2 + frame.height, eager=True).cast(pl.String))
    pieces: list[_Piece] = ['<row r="', row, '">']
    for place, column in enumerate(columns):
        if frame.get_column(column.name).null_count() == frame.height:
            continue
        start = f'<c r="{xl_col_to_name(place)}'
        numbers, texts = _values(frame, column)
        if numbers is not None:
            style = f' s="{styles[column.kind]}"' if column.kind in styles else ""
            kind = ' t="b"' if column.kind == "boolean" else style
            pieces += _cell(numbers, start, row, f'"{kind}><v>', "</v></c>")
        if texts is not None and texts.null_count() < len(texts):
            _check_length(texts, column, done)
            space = ' xml:space="preserve"' if (texts.str.strip_chars() != texts).any() else ""
            opening = f'" t="inlineStr"><is><t{space}>'
            pieces += _cell(_escaped(texts), start, row, opening, "</t></is></c>")
    pieces.append("</row>")
    xml = io.BytesIO()
    pl.select(_joined(pieces, ignore_nulls=True)).write_csv(
        xml, include_header=False, quote_style="never"
    )
    return xml.getvalue()


def _cell(values: pl.Series, start: str, row: pl.Expr, opening: str, end: str) -> list[_Piece]:
    """The pieces of a column's cells. A null has no cell."""
    pieces: list[_Piece] = [start, row, opening, pl.lit(values), end]
    return [_joined(pieces, ignore_nulls=False)] if values.null_count() else pieces


def _joined(pieces: list[_Piece], *, ignore_nulls: bool) -> pl.Expr:
    exprs = [pl.lit(piece) if isinstance(piece, str) else piece for piece in pieces]
    return pl.concat_str(exprs, ignore_nulls=ignore_nulls)


def _values(frame: pl.DataFrame, column: Column) -> tuple[pl.Series | None, pl.Series | None]:
    """A column's numbers and its texts. Each value is in one of the two, and null in the other."""
    values = frame.get_column(column.name).alias("")
    if column.is_list or column.kind == "decimal":
        values = frame.select(json_source(frame, column).alias("")).to_series()
    if column.is_list or column.kind in ("text", "json"):
        return None, values
    if column.kind == "boolean":
        return values.cast(pl.UInt8), None
    value = pl.first()
    if column.kind == "integer":
        fits, number, text = value.is_between(-(10**_DIGITS), 10**_DIGITS, "none"), value, value
    elif column.kind == "decimal":
        short = pl.when(value.str.contains(".", literal=True)).then(value.str.strip_chars_end("0"))
        digits = short.otherwise(value).str.replace(".", "", literal=True)
        fits = digits.str.strip_chars_start("-0").str.len_bytes() <= _DIGITS
        number = text = value
    elif column.kind == "date":
        fits, number, text = value >= _FIRST_DAY, value.to_physical() + _UNIX_DAY, value
    else:
        # A cell counts days in a float, which readers round to the millisecond.
        fits = (value.dt.date() >= _FIRST_DAY) & (value.to_physical() % 1000 == 0)
        number = value.to_physical() / _DAY_MICROSECONDS + _UNIX_DAY
        text = pl.when(~fits).then(value).dt.to_string("%FT%T%.6f+00:00")
        text = text.str.replace(".000000", "", literal=True)
    numbers, texts = values.to_frame().select(
        numbers=pl.when(fits).then(number), texts=pl.when(~fits).then(text).cast(pl.String)
    )
    return numbers, texts


def _check_length(texts: pl.Series, column: Column, done: int) -> None:
    for at in (texts.str.len_bytes() > MAX_CHARACTERS).arg_true():
        if len(texts[at].encode("utf-16-le")) // 2 > MAX_CHARACTERS:
            raise OutputError(
                f"{column.name} of record {done + at + 1:,} is longer than the "
                f"{MAX_CHARACTERS:,} characters that an XLSX cell holds. {ELSEWHERE}"
            )


def _escaped(texts: pl.Series) -> pl.Series:
    """Texts as XML, with Excel's `_x0000_` for each character that XML forbids."""
    if not texts.str.contains(f"[{''.join(_ESCAPES)}]|_{_CODE}").any():
        return texts
    if len(rows := texts.str.contains(f"_{_CODE}").arg_true()):
        texts = texts.clone().scatter(
            rows, [_READS_AS_ESCAPE.sub("_x005F_", t) for t in texts[rows]]
        )
    return texts.str.replace_many(_ESCAPES)
