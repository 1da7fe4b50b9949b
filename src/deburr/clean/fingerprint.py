"""A hash of a whole raw record, equal for records whose values are equal once cleaned."""

from collections.abc import Iterator, Mapping
from zlib import crc32

import polars as pl

from deburr.clean.distinct import aligned
from deburr.clean.nodes import Node

# Two 64-bit hashes: with one, a billion records would likely hold a false repeat.
LANES = ("_key_1", "_key_2")


def fingerprints(record: Mapping[str, Node], height: int, source: str) -> pl.DataFrame:
    """A sum over keys, so that their order and the keys that are empty make no difference."""
    start = pl.select(
        pl.repeat(source, height).hash(seed).alias(lane) for seed, lane in enumerate(LANES)
    )
    flat: dict[str, pl.Series] = {}
    terms: list[list[pl.Expr]] = [[pl.col(lane)] for lane in LANES]
    for path, node in _scalars(record, ""):
        name = str(len(flat))
        text = _comparable(node)
        hashes = [_hashed(pl.col(name), crc32(path.encode()), lane) for lane in range(len(LANES))]
        if node.rows is None:
            flat[name] = text
        else:
            hashes = _summed_by_record(node, text.alias(name), hashes, height)
        for lane_terms, term in zip(terms, hashes, strict=True):
            lane_terms.append(term)
    sums = (pl.sum_horizontal(parts).alias(lane) for lane, parts in zip(LANES, terms, strict=True))
    return start.hstack(pl.DataFrame(flat)).select(sums)


def _scalars(record: Mapping[str, Node], above: str) -> Iterator[tuple[str, Node]]:
    for key, node in record.items():
        leaves, path = node.leaves, f"{above}\x00{key}"
        is_object = leaves.holds("{")
        if is_object is None:
            yield path, leaves
            continue
        objects = leaves if is_object.sum() == leaves.text.count() else leaves.masked(is_object)
        yield from _scalars(objects.members, path)
        if objects is not leaves:
            yield path, leaves.masked(~is_object)


def _comparable(node: Node) -> pl.Series:
    texts = node.texts(node.verbatim)
    cleaned = texts.cleaned
    if texts.is_json is not None:  # the number 1.299 may not be the string "1.299"
        cleaned = (cleaned + "\x00").zip_with(
            texts.is_json & cleaned.str.contains(r"\.\d{3}$").fill_null(False), cleaned
        )
    return texts.raw.spread(cleaned)


def _hashed(text: pl.Expr, path: int, lane: int) -> pl.Expr:
    return pl.when(text != "").then(text.hash(path << 1 | lane))


def _summed_by_record(
    node: Node, text: pl.Series, hashes: list[pl.Expr], height: int
) -> list[pl.Expr]:
    values = pl.DataFrame([text]).with_columns(row=node.rows, weight=node.places)
    weighted = (term * (2 * pl.col("weight") + 1) for term in hashes)
    sums = values.with_columns(**dict(zip(LANES, weighted, strict=True)))
    sums = sums.group_by("row").agg(pl.col(LANES).sum())
    return [pl.lit(aligned(sums[lane], sums["row"], height)) for lane in LANES]
