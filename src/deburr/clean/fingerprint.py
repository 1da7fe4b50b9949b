"""A hash of a whole raw record, equal for records whose values are equal once cleaned."""

from collections.abc import Iterator, Mapping
from zlib import crc32

import numpy as np
import polars as pl
import polars_hash  # noqa: F401  # registers .nchash
from numpy.typing import NDArray

from deburr.clean.distinct import aligned
from deburr.clean.nodes import Node, Texts
from deburr.read.batch import filled
from deburr.read.json_columns import TooManyKeys
from deburr.read.limits import MAX_KEYS

KeyHashes = dict[tuple[str, str], NDArray[np.uint64]]  # by top-level key, and path from there


def key_hashes(record: Mapping[str, Node], height: int) -> KeyHashes:
    """A hash of each record's value at every path, or 0 where it has none. They are stored."""
    found: KeyHashes = {}
    for key, top in record.items():
        for path, node in _scalars({key: top}, ""):
            texts = node.texts(node.verbatim)
            hashes = filled(texts.raw.spread(_hashes(texts, crc32(path.encode()))), 0)
            hashes = hashes if node.rows is None else _summed_by_record(node, hashes, height)
            found[key, path] = hashes.to_numpy()
    return found


def fingerprints(hashes: KeyHashes, sources: pl.Series) -> pl.Series:
    """A sum over keys, so that their order and the keys that are empty make no difference."""
    return pl.Series(sum(hashes.values(), sources.hash().to_numpy()))


def _scalars(record: Mapping[str, Node], above: str) -> Iterator[tuple[str, Node]]:
    for key, node in record.items():
        leaves, path = node.leaves, f"{above}\x00{key}"
        is_object = leaves.holds("{")
        if is_object is None:
            yield path, leaves
            continue
        objects = leaves if is_object.sum() == leaves.text.count() else leaves.masked(is_object)
        if _is_keyed_by_ids(objects):
            yield path, leaves
            continue
        yield from _scalars(objects.members, path)
        if objects is not leaves:
            yield path, leaves.masked(~is_object)


def _is_keyed_by_ids(objects: Node) -> bool:
    """Such objects would make a column for each id, so they are compared as written."""
    try:
        return len(objects.members) > MAX_KEYS
    except TooManyKeys:
        return True


def _hashes(texts: Texts, seed: int) -> pl.Series:
    cleaned = texts.cleaned
    hashed = pl.first().nchash.xxh3_64(seed=seed)  # type: ignore[attr-defined]
    hashes = cleaned.to_frame().select_seq(hashed).to_series()
    if not (is_filled := cleaned != "").all() or cleaned.null_count():
        hashes *= is_filled.cast(pl.UInt64)
    if texts.is_json is None:
        return hashes
    # The number 1.299 may not be the string "1.299".
    return hashes + (texts.is_json & cleaned.str.contains(r"\.\d{3}$")).cast(pl.UInt64) * hashes


def _summed_by_record(node: Node, hashes: pl.Series, height: int) -> pl.Series:
    assert node.rows is not None
    weighted = hashes if node.places is None else hashes * (2 * node.places + 1)
    sums = pl.DataFrame({"row": node.rows, "hash": weighted}).group_by("row").sum()
    return aligned(sums["hash"], sums["row"], height).fill_null(0)
