"""A dataset as Parquet, with decimal types that leave room to multiply.

In SQL the scales of factors add up, so two decimals of scale 18 leave a product 2 whole digits.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from deburr.dataset import RecordSet
from deburr.kinds import SCALE

_ROW_GROUP = 65_536
_PRECISION = 38  # with 18 or less, DuckDB keeps a product within 18 digits too
_SCALES = (6, 12, SCALE)  # few, so that a column's type seldom changes between runs


def decimal_scales(frame: pl.DataFrame) -> dict[str, int]:
    """For each column of decimals or lists of them, the smallest scale that rounds no value."""
    scales = {}
    for column in frame:
        is_list = isinstance(column.dtype, pl.List)
        if getattr(column.dtype, "inner", column.dtype) == pl.Decimal:
            values = column.alias("")  # ^a$ would be taken for a pattern
            values = values.explode(empty_as_null=True) if is_list else values
            scales[column.name] = next(scale for scale in _SCALES if _fits(values, scale))
    return scales


def _fits(values: pl.Series, scale: int) -> bool:
    narrowed = values.cast(pl.Decimal(_PRECISION, scale))
    return narrowed.cast(values.dtype, strict=False).equals(values)


def widest_scales(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """The scales that fit every part."""
    scales: dict[str, int] = {}
    for part in parts:
        scales |= {name: max(scale, scales.get(name, scale)) for name, scale in part.items()}
    return scales


def write_parquet(
    dataset: RecordSet, file: BinaryIO, scales: Mapping[str, int] | None = None
) -> None:
    """Write one file. Where it is one part of several, `scales` are those that fit them all."""
    schema = {column.name: column.dtype for column in dataset.columns}
    decimals = [column for column in dataset.columns if column.kind == "decimal"]
    if scales is None:
        scales = widest_scales(dataset.map(decimal_scales)) if decimals else {}
    for column in decimals:
        dtype = pl.Decimal(_PRECISION, scales.get(column.name, _SCALES[0]))
        schema[column.name] = pl.List(dtype) if column.is_list else dtype
    failures: list[BaseException] = []

    def frames(*_: object) -> Iterator[pl.DataFrame]:
        try:
            for frame in dataset.batches():
                yield pl.DataFrame([frame.get_column(n).cast(to) for n, to in schema.items()])
        except BaseException as failure:  # Polars would keep only its text
            failures.append(failure)
            raise

    try:
        register_io_source(frames, schema=schema).sink_parquet(
            file, row_group_size=_ROW_GROUP, engine="streaming"
        )
    except pl.exceptions.PolarsError as error:
        # Polars reports a full disk as an error of its Parquet encoder.
        raise (failures[0] if failures else OSError(error)) from error
