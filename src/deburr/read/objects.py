"""Records that are already in memory: dicts, items and data frames."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import polars as pl

from deburr.read.batch import Broken, Cells, RawBatch, record_positions
from deburr.read.json_columns import cells_of
from deburr.read.json_records import decode_json
from deburr.read.json_syntax import OPEN_BRACE
from deburr.series.rows import index


def _plain(value: Any) -> Any:
    """Convert a value that the JSON encoder does not know to one that it does."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


_encode = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number").encode


def record_as_json(record: Any) -> bytes:
    """Encode a record as one line of JSON. What is no record is rejected later, when read."""
    try:
        return _encode(record).replace(b"\n", b" ")  # JSON that came as Raw may span lines
    except (UnicodeEncodeError, TypeError, OverflowError):  # a lone surrogate, or an odd key
        plain = dataclasses.asdict(record) if dataclasses.is_dataclass(record) else record  # type: ignore[arg-type]
        try:
            return json.dumps(plain, default=_plain).encode()
        except (TypeError, ValueError):
            return json.dumps(ascii(record)).encode()
    except RecursionError:
        return b'"a record that holds itself, or is nested too deep"'


def batch_of_records(records: Sequence[Any]) -> RawBatch:
    """Turn dicts, dataclasses or models into a batch, as if they were read from JSON Lines."""
    lines = list(map(record_as_json, records))
    objects = [line for line in lines if line[0] == OPEN_BRACE]
    batch = decode_json(b"\n".join(objects), 0)
    if len(objects) == len(lines) and not batch.broken:
        return batch
    positions = [position for position, line in enumerate(lines) if line[0] == OPEN_BRACE]
    broken = [
        part._replace(position=positions[part.position], offset=None) for part in batch.broken
    ]
    broken += (
        Broken(position, None, line, "wrong_structure", "a record has to be an object", "")
        for position, line in enumerate(lines)
        if line[0] != OPEN_BRACE
    )
    return RawBatch(
        record_positions(broken, batch.height), batch.columns, sorted(broken), batch.raw
    )


def batch_of_items(parents: RawBatch, items: Sequence[Sequence[Any]]) -> RawBatch:
    """A batch with each record's items in its place. One that cannot be read is a broken part."""
    batch = batch_of_records([item for own in items for item in own])
    owners = parents.positions[index(np.repeat(np.arange(len(items)), list(map(len, items))))]
    broken = [part._replace(position=owners[part.position]) for part in batch.broken]
    return dataclasses.replace(
        parents,
        positions=owners[batch.positions],
        columns=batch.columns,
        broken=sorted([*parents.broken, *broken], key=lambda part: part.position),
        raw=batch.raw,
        raw_as_read=None,
        has_items=parents.has_items or len(owners) > len(items),
    )


def batch_of_columns(values: Mapping[str, Sequence[Any]]) -> RawBatch:
    """Turn equally long columns of plain values, such as texts and numbers, into a batch."""

    def raw(rows: Sequence[int]) -> list[str]:
        records = ({key: column[at] for key, column in values.items()} for at in rows)
        return [record_as_json(record).decode() for record in records]

    columns = {
        key: Cells(pl.Series(column, dtype=pl.String))
        if {*map(type, column)} <= {str, type(None)}
        else cells_of(list(map(_encode, column)))
        for key, column in values.items()
    }
    return RawBatch(record_positions([], len(next(iter(values.values())))), columns, [], raw)


def batch_of_frame(frame: pl.DataFrame) -> RawBatch:
    """Turn a data frame into a batch."""

    def raw(rows: Sequence[int]) -> list[str]:
        return [record_as_json(row).decode() for row in frame[list(rows)].iter_rows(named=True)]

    columns = {column.name: _cells(column.alias("")) for column in frame}
    return RawBatch(record_positions([], frame.height), columns, [], raw)


def _cells(column: pl.Series) -> Cells:
    """A typed column as text."""
    kind = column.dtype
    if kind.is_float():
        column = column.fill_nan(None)
        text = column.cast(pl.String).str.strip_suffix(".0")  # an id that pandas made a float
        return Cells(text, column.is_finite().fill_null(False))
    if kind.is_numeric() or kind == pl.Boolean:
        return Cells(column.cast(pl.String), column.is_not_null())
    if kind in (pl.Date, pl.Datetime, pl.Time):
        return Cells(column.dt.to_string("iso"))
    if kind in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        return Cells(column.cast(pl.String))
    if kind == pl.Binary:
        values = [None if value is None else value.decode(errors="replace") for value in column]
        return Cells(pl.Series(values, dtype=pl.String))
    batch = batch_of_records([{"": value} for value in column.to_list()])
    return batch.columns.get("", Cells(column.clear().cast(pl.String, strict=False)))
