"""Hashes the values of raw records, so that records are equal where their cleaned texts are."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from deburr.clean.hashing import Hashes, path_factor, text_hashes
from deburr.clean.nodes import Node, Texts
from deburr.clean.working import Segment
from deburr.read.json_columns import TooManyKeys
from deburr.read.limits import MAX_KEYS
from deburr.series.rows import is_true

Path = tuple[str, ...]


def raw_hashes(
    segments: Sequence[Segment], records: Sequence[Mapping[str, Node]]
) -> Iterator[tuple[Segment, Path, Hashes]]:
    """For each path in each segment's `record`, a hash of every record's value, or 0 for none.

    Their sum is a record's fingerprint, to which the order of its keys makes no difference.
    """
    found = [
        (segment, path, node, *node.shared_texts(path in segment.verbatim))
        for segment, record in zip(segments, records, strict=True)
        for path, node in _scalars(record, ())
    ]
    shared = {id(texts): texts for *_, texts, _ in found}
    bits = text_hashes([texts.cleaned for texts in shared.values()])
    by_row = {
        key: _by_row(texts, own) for (key, texts), own in zip(shared.items(), bits, strict=True)
    }
    for segment, path, node, texts, rows in found:
        hashes = by_row[id(texts)][rows] * path_factor(path)
        yield (
            segment,
            path,
            hashes if node.rows is None else _by_record(node, hashes, segment.height),
        )


def _scalars(record: Mapping[str, Node], above: Path) -> Iterator[tuple[Path, Node]]:
    for key, node in record.items():
        leaves, path = node.leaves, (*above, key)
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
    """Whether the objects would make a column for each id. Those are compared as written."""
    try:
        return len(objects.members) > MAX_KEYS
    except TooManyKeys:
        return True


def _by_row(texts: Texts, hashes: Hashes) -> Hashes:
    if texts.is_json is not None:  # the number 1.299 may not be the string "1.299"
        hashes = hashes << is_true(texts.is_json & texts.cleaned.str.contains(r"\.\d{3}$")).astype(
            np.uint64
        )
    return texts.raw.spread_array(hashes, 0)


def _by_record(node: Node, hashes: Hashes, height: int) -> Hashes:
    """Sum the hashes of each record's values, weighted by their positions in its lists."""
    assert node.rows is not None
    if node.list_positions is not None:
        hashes = hashes * (2 * node.list_positions.cast(pl.UInt64).to_numpy() + 1)
    sums = np.zeros(height, np.uint64)
    np.add.at(sums, node.rows.to_numpy(), hashes)
    return sums
