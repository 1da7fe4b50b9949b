"""Rows as JSON text, with every decimal's exact digits.

Polars writes a decimal as a padded string and cannot embed JSON source. So its CSV writer, which is
also the faster one, joins the pieces. With the quote as its separator, plain text is not copied.
"""

import io
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from deburr.dataset import Column, ObjectColumn
from deburr.kinds import SCALE
from deburr.locales.currencies import minor_digits

# What Polars writes in JSON: a fraction of 0, 3 or 6 digits.
INSTANT_FORMAT = "%Y-%m-%dT%H:%M:%S%.f+00:00"
_QUOTED = ("text", "date", "datetime")
_UNESCAPED = bytes(byte for byte in range(32, 256) if byte not in b'"\\')
_ROWS_PER_CHOICE = 40
_QUOTE = pl.lit('"')


class _Choice(NamedTuple):
    """One of a few texts for each row. Neighbours merge, so that a row has few pieces to join."""

    texts: list[str]
    positions: pl.Series | None = None  # None for one text

    def then(self, other: "_Choice") -> "_Choice":
        texts = [left + right for left in self.texts for right in other.texts]
        if self.positions is None or other.positions is None:
            return _Choice(texts, other.positions if self.positions is None else self.positions)
        return _Choice(texts, self.positions * len(other.texts) + other.positions)

    @property
    def expr(self) -> pl.Expr:
        return pl.lit(
            self.texts[0] if self.positions is None else pl.Series(self.texts)[self.positions]
        )


_Piece = _Choice | pl.Expr | None  # None is a quote


class _Blocks(io.RawIOBase):
    """Keeps what is written as it comes, where BytesIO would copy it."""

    def __init__(self) -> None:
        self.blocks: list[bytes] = []

    def write(self, block: Any) -> int:
        self.blocks += [bytes(block)] * bool(block)
        return len(block)


def json_lines(frame: pl.DataFrame, columns: Sequence[Column], end: str = "\n") -> bytes:
    return b"".join(json_blocks(frame, columns, end))


def json_blocks(frame: pl.DataFrame, columns: Sequence[Column], end: str = "\n") -> list[bytes]:
    """One JSON object a row, each followed by `end`."""
    if frame.is_empty():
        return []
    cells = _cells(_object(frame, columns), max(frame.height // _ROWS_PER_CHOICE, 1))
    named = {f"_cell {place}": cell for place, cell in enumerate(cells)}
    file: Any = _Blocks()
    frame.with_columns(**named).select(list(named)).write_csv(
        file,
        include_header=False,
        separator='"',
        quote_char="\0",
        quote_style="never",
        line_terminator=end,
    )
    return list(file.blocks)


def _object(frame: pl.DataFrame, columns: Sequence[Column]) -> list[_Piece]:
    pieces: list[_Piece] = [_Choice(["{"])]
    for place, column in enumerate(columns):
        pieces.append(_Choice(["," * bool(place) + _quoted(column.name) + ":"]))
        pieces += _value(frame, column)
    return [*pieces, _Choice(["}"])]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _value(frame: pl.DataFrame, column: Column) -> list[_Piece]:
    values = frame.get_column(column.name).alias("")  # ^a$ would be taken for a pattern
    if isinstance(column, ObjectColumn) and values.dtype == pl.Struct:
        return _object(values.struct.unnest(), column.members)
    if values.null_count() == frame.height:
        return [_Choice(["null"])]
    if column.is_list and not values.null_count() and not values.list.len().max():
        return [_Choice(["[]"])]
    if isinstance(values.dtype, pl.Enum) and column.kind == "text":
        texts = list(map(_quoted, values.dtype.categories))
        return [_choice(texts, values.to_physical())]
    if column.kind == "boolean" and not column.is_list:
        return [_choice(["false", "true"], values)]
    if column.is_list or column.kind not in _QUOTED or _has_escapes(values):
        return [json_source(frame, column).fill_null("null")]
    if values.dtype != pl.String:
        format, instants = "%F" if values.dtype == pl.Date else INSTANT_FORMAT, values.to_physical()
        if not values.null_count() and instants.min() == instants.max():
            return [_Choice([_quoted(values[:1].dt.to_string(format)[0])])]
        values = values.dt.to_string(format)
    if values.null_count():
        return [pl.concat_str(_QUOTE, pl.lit(values), _QUOTE).fill_null("null")]
    return [None, pl.lit(values), None]


def _choice(texts: list[str], positions: pl.Series) -> _Choice:
    positions = positions.cast(pl.UInt32)
    if positions.null_count():
        return _Choice([*texts, "null"], positions.fill_null(len(texts)))
    return _Choice(texts, positions if len(texts) > 1 else None)


def _has_escapes(values: pl.Series) -> bool:
    if values.dtype != pl.String:
        return False
    joined = b"".join(values.drop_nulls().str.join("").cast(pl.Binary))
    return bool(joined.translate(None, _UNESCAPED))


def _cells(pieces: list[_Piece], max_choices: int) -> Iterator[pl.Expr]:
    """What stands between each two quotes."""
    cell: list[_Choice | pl.Expr] = []
    for piece in (*pieces, None):
        last = cell[-1] if cell else None
        if piece is None:
            exprs = [one.expr if isinstance(one, _Choice) else one for one in cell]
            yield pl.concat_str(exprs) if len(exprs) > 1 else exprs[0]
            cell = []
        elif not isinstance(last, _Choice) or not isinstance(piece, _Choice):
            cell.append(piece)
        elif len(last.texts) * len(piece.texts) <= max(
            max_choices, len(last.texts), len(piece.texts)
        ):
            cell[-1] = last.then(piece)
        else:
            cell.append(piece)


def values_of(frame: pl.DataFrame, name: str) -> pl.Expr:
    """`pl.col`, except that a scraped key such as `*` or `^a$` is no pattern."""
    return pl.nth(frame.get_column_index(name))


def json_source(frame: pl.DataFrame, column: Column) -> pl.Expr:
    """A column's values as JSON source on one line. Null stays null."""
    values = pl.lit(frame.get_column(column.name).alias("values"))
    if column.kind == "json" and not column.is_list:
        return _one_line(values.cast(pl.String))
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
        return _amount(values, frame.get_column(column.currency_column).cast(pl.String))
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
