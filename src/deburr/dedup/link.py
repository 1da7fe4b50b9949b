"""Groups the records that describe one item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from deburr.dedup.candidates import NEAREST
from deburr.dedup.clusters import cluster
from deburr.dedup.scorer import scored_pairs
from deburr.series.text import fold_column

THRESHOLD = 0.3
_VETO = -1e9  # outweighs all scores, but no equal GTIN


class Evidence(NamedTuple):
    """The columns, beside the name, that speak for or against a link."""

    gtin: str | None = None
    brand: str | None = None
    price: str | None = None
    sizes: tuple[str, ...] = ()


def find_links(
    records: pl.DataFrame,
    by: Sequence[str],
    same: Sequence[str],
    *,
    within: bool,
    threshold: float | None = None,
    evidence: Evidence = Evidence(),  # noqa: B008
    verdicts: Sequence[tuple[int, int, bool]] = (),
) -> pl.DataFrame:
    """For each record its `group`, and where it has a match, a probability `score` and `why`.

    A verdict says whether two rows are the same. The order of the records plays no part.
    """
    if records.is_empty():
        return pl.DataFrame(schema={"group": pl.UInt32, "score": pl.Float64, "why": pl.String})
    nodes, node = _distinct(_compared(records, by, evidence))
    pairs = scored_pairs(nodes, within=within)
    ruled = pl.DataFrame(verdicts, {"a": pl.UInt32, "b": pl.UInt32, "same": bool}, orient="row")
    row = pl.int_range(records.height, dtype=pl.UInt32)
    is_ruled = row.is_in(pl.concat([ruled["a"], ruled["b"]]).implode())
    frame = pl.select(
        node=node,
        source=nodes["source"][node],
        limit_gtin=_limit(records[evidence.gtin]) if evidence.gtin else pl.lit(None, pl.Float64),
        alone=pl.when(is_ruled | (nodes["text"][node] == "")).then(row),
    )
    threshold = THRESHOLD if threshold is None else threshold
    found = _grouped(frame, pairs, ruled, threshold)
    if same:  # it only splits the groups that there are without it, so it makes no link
        limits = {f"limit{at}": _limit(records[name]) for at, name in enumerate(same)}
        frame = frame.with_columns(**limits, limit_group=found["group"].cast(pl.Float64))
        found = _grouped(frame, pairs, ruled, threshold)
    is_judged = row.is_in(pl.concat(ruled.filter("same")["a", "b"].get_columns()).implode())
    is_linked = (pl.len().over("group") > 1) & pl.col("may_link")
    found = found.with_columns(frame["source"], judged=is_judged)
    may_link = (pl.col("source").min() < pl.col("source").max()) | pl.col("judged").any() | within
    return found.with_columns(may_link=may_link.over("group")).select(
        group=pl.when(is_linked).then("group").otherwise(records.height + row),
        score=pl.when(is_linked).then(pl.col("score").fill_null(1)),
        why=pl.when(is_linked).then(pl.col("why").fill_null("the same name")),
    )


def _compared(records: pl.DataFrame, by: Sequence[str], evidence: Evidence) -> pl.DataFrame:
    """What the scorer reads of each record."""
    columns = {
        "text": pl.concat_str((_text(records[n]) for n in by), separator=" ", ignore_nulls=True),
        "source": pl.col("_source").cast(pl.String).rank("dense"),
    }
    for at, name in enumerate(evidence.sizes):
        columns[f"size{at}"] = pl.col(name).cast(pl.Float64)
    if evidence.brand:
        columns["brand"] = pl.lit(fold_column(_text(records[evidence.brand]))).replace("", None)
    if evidence.price:
        currency = f"{evidence.price}_currency"
        columns["price"] = pl.col(evidence.price).cast(pl.Float64)
        columns["currency"] = pl.col(currency) if currency in records else pl.lit("")
    return records.with_columns(**columns).select(*columns)


def _text(values: pl.Series) -> pl.Series:
    is_list = values.dtype == pl.List
    return values.cast(pl.List(pl.String)).list.join(" ") if is_list else values.cast(pl.String)


def _limit(values: pl.Series) -> pl.Series:
    """The values as numbers whose distance says whether they disagree."""
    if values.dtype.is_numeric() and not values.dtype.is_integer():
        return (values.cast(pl.Float64) * 1e9).arcsinh()  # a logarithm that takes any sign
    values = values if values.dtype.is_integer() else fold_column(_text(values))
    return values.rank("dense").cast(pl.Float64)


def _distinct(frame: pl.DataFrame) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct rows in sorted order, and each row's place among them."""
    distinct = frame.unique().sort(pl.all())
    places = frame.join(
        distinct.with_row_index(), frame.columns, "left", nulls_equal=True, maintain_order="left"
    )
    return distinct, places["index"]


def _grouped(
    frame: pl.DataFrame, pairs: pl.DataFrame, verdicts: pl.DataFrame, threshold: float
) -> pl.DataFrame:
    """Each record's `group`, with the `score` and `why` of its best link inside that group."""
    units, unit = _distinct(frame)
    verdicts = verdicts.with_columns(a=unit[verdicts["a"]], b=unit[verdicts["b"]])
    edges = _edges(units, pairs, verdicts)
    joined = verdicts.filter("same")
    graph = sparse.coo_array(
        (np.ones(joined.height), (joined["a"], joined["b"])), (units.height, units.height)
    )
    limits = [c.to_numpy() for c in units.select("^limit.*$") if c.null_count() < len(c)]
    labels = connected_components(graph, directed=False)[1]
    group = pl.Series(cluster(labels, edges, np.array(limits), threshold), dtype=pl.UInt32)
    inside = edges.filter(group[edges["a"]] == group[edges["b"]], pl.col("weight") > 0)
    best = pl.concat(inside.select("score", "why", unit=end) for end in "ab")
    best = best.sort("score", "why", descending=[True, False]).unique("unit", keep="first")
    found = pl.DataFrame({"unit": unit, "group": group[unit]})
    return found.join(best, "unit", "left", maintain_order="left")


def _edges(units: pl.DataFrame, pairs: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """What speaks for and against joining the units `a` and `b`: scores, GTINs and verdicts."""
    units = units.with_row_index()
    # A name that very many different records bear says little, and would pair them all.
    named = units.select("index", "node").filter(
        pl.col("index") - pl.col("node").search_sorted(pl.col("node")) < NEAREST
    )
    for end in "ab":
        pairs = pairs.join(named, left_on=end, right_on="node", maintain_order="left_right")
        pairs = pairs.drop(end).rename({"index": end})
    weight = pl.when("veto").then(_VETO).otherwise("score")
    coded = units.drop_nulls("limit_gtin").sort("^limit.*$", "index")
    gtins = (
        coded.select(a="index", b=pl.col("index").shift(step)).filter(
            coded["limit_gtin"] == coded["limit_gtin"].shift(step)
        )
        for step in (1, 2, 3)  # the further steps pass a record that must stay out
    )
    sure = pl.when("same").then(np.inf).otherwise(-np.inf)
    parts = (
        pairs.with_columns(weight=weight),
        pl.concat(gtins).with_columns(weight=np.inf, score=1.0, why=pl.lit("the same GTIN")),
        verdicts.with_columns(weight=sure, score=1.0, why=pl.lit("a verdict")),
    )
    return pl.concat(part.select("a", "b", "weight", "score", "why") for part in parts)
