"""Hashes that stay the same in every version of Polars, since stored ids depend on them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from zlib import crc32

import numpy as np
import polars as pl
import polars_hash
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest as xxh3

from deburr.series.rows import is_null, repeated

Hashes = NDArray[np.uint64]

_SEED = 0x243F6A8885A308D3  # digits of pi
_MIX = 0x9E3779B97F4A7C15  # the golden ratio, whose bits spread a product well
_FEW_TEXTS = 1500  # that Python hashes sooner than a query
_TEXT_BITS = pl.when(pl.first() != "").then(pl.first().nchash.xxh3_64()).fill_null(0)  # type: ignore[attr-defined]
_LIST_BITS = polars_hash.hash_rows([pl.col("list")]).nchash.xxh3_64()


def text_hashes(columns: Sequence[pl.Series]) -> list[Hashes]:
    """The xxh3 of each text, or 0 for a null or empty one. One query hashes all columns."""
    if sum(map(len, columns)) <= _FEW_TEXTS:
        lists = (column.to_list() for column in columns)
        return [np.array([xxh3(t.encode()) if t else 0 for t in own], np.uint64) for own in lists]
    bits = (
        pl.concat(columns, rechunk=False).to_frame().select_seq(_TEXT_BITS).to_series().to_numpy()
    )
    starts = list(accumulate(map(len, columns), initial=0))
    return [bits[start:stop] for start, stop in pairwise(starts)]


def value_hashes(columns: Sequence[tuple[str, pl.Series]], height: int) -> Hashes:
    """A row for each named column: its values hashed with its name, and 0 for a null."""
    filled = {id(column): column for _, column in columns if column.count()}
    texts = {key: column for key, column in filled.items() if column.dtype == pl.String}
    bits = dict(zip(texts, text_hashes(list(texts.values())), strict=True))
    bits |= {key: _bits(column) for key, column in filled.items() if key not in texts}
    hashes = np.zeros((len(columns), height), np.uint64)
    for row, (name, column) in zip(hashes, columns, strict=True):
        if id(column) in bits:
            np.add(bits[id(column)], _seed(name), out=row)
    for _ in range(2):
        hashes *= _MIX
        hashes ^= hashes >> 32
    for row, (_, column) in zip(hashes, columns, strict=True):
        if column.null_count() and id(column) in bits:
            row *= ~is_null(column)
    return hashes


@lru_cache(maxsize=4096)
def _seed(name: str) -> np.uint64:
    return np.uint64(_SEED ^ crc32(name.encode()) << 32)


@lru_cache(maxsize=4096)
def path_factor(path: tuple[str, ...]) -> np.uint64:
    """An odd number that is different for each path, to tell equal values under them apart."""
    return np.uint64((_SEED ^ crc32("\0".join(path).encode("utf-8", "replace"))) * _MIX % 2**64 | 1)


def _bits(values: pl.Series) -> Hashes:
    """The low 64 bits of each value that is no text, or 0 for a null."""
    if values.dtype == pl.List:
        values = values.alias("list").to_frame().select_seq(_LIST_BITS).to_series()
    bits = values.to_physical().cast(pl.UInt64, wrap_numerical=True)
    if bits.null_count():
        bits = repeated(0, pl.UInt64, len(bits)).zip_with(pl.Series(is_null(bits)), bits)
    return bits.to_numpy()
