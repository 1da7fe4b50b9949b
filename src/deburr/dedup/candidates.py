"""Pairs worth comparing, from a sparse product over rare keys. The work is linear in the names."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from zlib import crc32

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from deburr.dedup.names import Name

_MAX_BLOCK = 60  # a key that more names have finds nothing
_KEYS_ASKED = 10
_PER_SOURCE = 6
_ROWS = 20_000
_STEM = re.compile(r"[a-z]{0,4}\d{2,}")


def keys_of(name: Name, counts: Counter[str]) -> set[int]:
    """Words, codes and their stems, and pairs of rare words for names that have no rare one."""
    keys = {*name.words, *name.codes, name.squashed, " ".join(sorted(name.words))}
    for code in name.codes:
        keys.update((code[:5], code[-5:], *_STEM.findall(code)))
    keys.update(word[:5] for word in name.words if counts[word] < 3)  # it may hold a slip
    shared = sorted({word for word in name.words if counts[word] > 1}, key=lambda w: (counts[w], w))
    keys.update(map(" ".join, combinations(sorted(shared[:4]), 2)))
    keys.add(" ".join(sorted(shared[:3])))
    return {crc32(key.encode()) for key in keys if key}


def candidate_pairs(
    keys: pl.DataFrame, sources: NDArray[np.uint32], *, within: bool
) -> Iterator[tuple[int, list[int]]]:
    """`keys` has a `name` and a `key` in each row. Gives each name with its likeliest matches."""
    limit = _MAX_BLOCK + 4 * min(len(np.unique(sources)), 50)
    blocks = keys.group_by("key").len().filter(pl.col("len").is_between(2, limit))
    keys = keys.join(blocks.sort("key").with_row_index("column"), "key").sort(
        "name", "len", "column"
    )
    keys = keys.with_columns(weight=(4 * limit / pl.col("len")).log().cast(pl.Float32))
    asked = keys.filter(pl.int_range(pl.len()).over("name") < _KEYS_ASKED)
    shape = len(sources), blocks.height
    holders = sparse.csr_array(
        (np.ones(keys.height, np.float32), (keys["column"], keys["name"])), shape[::-1]
    )
    queries = sparse.csr_array((asked["weight"], (asked["name"], asked["column"])), shape)
    del keys, asked
    for start in range(0, len(sources), _ROWS):
        found = (queries[start : start + _ROWS] @ holders).tocoo()
        names = found.row + start
        pairs = pl.DataFrame(
            {"name": names, "other": found.col, "source": sources[found.col], "score": found.data}
        )
        pairs = pairs.filter(names != found.col if within else sources[names] != sources[found.col])
        pairs = pairs.filter(pl.col("score") >= 0.4 * pl.col("score").max().over("name", "source"))
        best = pl.col("other").head(_PER_SOURCE)
        pairs = pairs.sort("name", "score", "other", descending=[False, True, False])
        yield from (
            pairs.group_by("name", "source", maintain_order=True)
            .agg(best)
            .drop("source")
            .iter_rows()
        )
