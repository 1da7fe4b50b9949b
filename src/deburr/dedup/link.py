"""Groups the records that describe one item."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from deburr.dedup.candidates import NEAREST, Search
from deburr.dedup.clusters import cluster
from deburr.dedup.features import Features, reasons
from deburr.dedup.scorer import scored_pairs
from deburr.dedup.terms import Terms
from deburr.series.text import fold_column

NEAR_CERTAIN = 0.98  # the score from which a match counts as a repeat
# Where sources often give an item the very same name, nearly all matches are sure, and the
# doubtful ones add more errors than links. So the threshold rises with the strictness.
_THRESHOLDS = 0.2, 0.6
_SAMPLE = 10_000  # names that show how the sources write, however few have changed
_REACH = 0.75  # of the cosine of a changed name's best candidate, which reopens another's group
_VETO = -1e9  # outweighs all scores, but no equal GTIN
_REASONS = pl.Enum(["a verdict", "the same GTIN", "the same name"])


class Evidence(NamedTuple):
    """The columns, beside the name, that speak for or against a link."""

    gtin: str | None = None
    brand: str | None = None
    price: str | None = None
    sizes: tuple[tuple[str, str], ...] = ()  # each with its unit


def find_links(
    records: pl.DataFrame,
    by: Sequence[str],
    same: Sequence[str],
    *,
    within: bool,
    threshold: float | None = None,
    evidence: Evidence = Evidence(),  # noqa: B008
    verdicts: Sequence[tuple[int, int, bool]] = (),
    earlier: pl.Series | None = None,
    repeats: bool = False,
) -> pl.DataFrame:
    """For each record its `group`, and where it has a match, a probability `score` and `why`.

    A verdict says whether two rows are the same. `earlier` has the group of each record that is
    as it was: where no change reaches that group, its records get a null `group`. With `repeats`,
    a column of that name groups the near-certain matches. The order of the records plays no part.
    """
    nodes, node = _distinct(_compared(records, by, evidence))
    ruled = pl.DataFrame(verdicts, {"a": pl.UInt32, "b": pl.UInt32, "same": bool}, orient="row")
    row = pl.int_range(records.height, dtype=pl.UInt32)
    is_ruled = row.is_in(pl.concat([ruled["a"], ruled["b"]]).implode())
    sizes = [(nodes[f"size{at}"], unit) for at, (_, unit) in enumerate(evidence.sizes)]
    search = Search(Terms(nodes["text"], sizes), nodes["source"].to_numpy(), within=within)
    frame = pl.select(
        node=node,
        source=node if within else nodes["source"][node],
        limit_gtin=_limit(records[evidence.gtin]) if evidence.gtin else pl.lit(None, pl.Float64),
        alone=pl.when(is_ruled | (nodes["text"][node] == "")).then(row),
        row=row,
        sizes=search.terms.size_hash[node],
    )
    asked, copies = np.ones(nodes.height, bool), np.bincount(node)
    if earlier is not None and nodes.height > _SAMPLE:
        frame = frame.filter(_is_reached(frame, earlier, search))
        asked = (nodes["text"].hash() % nodes.height < _SAMPLE).to_numpy(writable=True)
        asked[frame["node"]] = True
    features, terms = Features(search, asked, copies), search.terms
    del search
    if threshold is None:
        threshold = float(np.interp(features.strictness, (0, 1), _THRESHOLDS))
    pairs = scored_pairs(features, nodes.drop("text"))
    found = _grouped(frame, pairs, ruled, threshold)
    if same:  # it only splits the groups that there are without it, so it makes no link
        limits = {f"limit{at}": _limit(records[n])[frame["row"]] for at, n in enumerate(same)}
        frame = frame.with_columns(**limits, limit_group=found["group"].cast(pl.Float64))
        found = _grouped(frame, pairs, ruled, threshold)
    if repeats:  # in a large group, a record's best match may be another than the one that stays
        frame = frame.with_columns(limit_group=found["group"].cast(pl.Float64))
        frame = frame if within else frame.with_columns(sizes="row")  # a shop's own offers stay
        sure = _grouped(frame, pairs.filter(pl.col("score") >= NEAR_CERTAIN), ruled, _THRESHOLDS[0])
        found = found.with_columns(repeats=_linked(sure, ruled, within)["group"])
    found = _linked(found, ruled, within)
    found = found.with_columns(why=_reasons(terms, found))
    found = pl.select(row=row).join(found, "row", "left", maintain_order="left")
    return found.select("group", "score", "why", "^repeats$")


def _is_reached(frame: pl.DataFrame, earlier: pl.Series, search: Search) -> pl.Series:
    """Which records are changed or ruled, or in a group that a changed record may join."""
    is_changed = earlier.is_null() | frame["alone"].is_not_null()
    changed = frame.filter(is_changed)
    pairs = search.pairs(changed["node"].unique().to_numpy())
    ends = (pairs.select("cosine", node=x, near=y) for x, y in ("ab", "ba"))
    near = pl.concat(ends).filter(pl.col("node").is_in(changed["node"].implode()))
    near = near.filter(pl.col("cosine") >= _REACH * pl.col("cosine").max().over("node"))
    is_near = frame["node"].is_in(pl.concat([near["near"], changed["node"]]).implode())
    is_near |= frame["limit_gtin"].is_in(changed["limit_gtin"].implode()).fill_null(False)
    return is_changed | earlier.is_in(earlier.filter(is_near).implode())


def _linked(found: pl.DataFrame, verdicts: pl.DataFrame, within: bool) -> pl.DataFrame:
    """Undoes the groups that stay in one source."""
    same = verdicts.filter("same")
    is_judged = pl.col("row").is_in(pl.concat([same["a"], same["b"]]).implode()).any()
    may_link = (pl.col("source").min() < pl.col("source").max()) | is_judged | within
    found = found.with_columns(linked=((pl.len() > 1) & may_link).over("group"))
    why = pl.when(pl.col("score").is_null()).then(pl.lit("the same name")).otherwise("why")
    return found.with_columns(
        group=pl.when("linked").then("group").otherwise(pl.col("row") + pl.len()),
        score=pl.when("linked").then(pl.col("score").cast(pl.Float64).fill_null(1)),
        why=pl.when("linked").then(why.cast(pl.String)),
    )


def _reasons(terms: Terms, found: pl.DataFrame) -> pl.Series:
    """Each record's `why`, from the names where no rule gave one."""
    is_due = found["linked"] & found["why"].is_null()
    ends = (found[end].filter(is_due).to_numpy() for end in ("node", "partner"))
    return found["why"].clone().scatter(is_due.arg_true(), reasons(terms, *ends))


def _compared(records: pl.DataFrame, by: Sequence[str], evidence: Evidence) -> pl.DataFrame:
    """What the scorer reads of each record."""
    columns = {
        "text": pl.concat_str((_text(records[n]) for n in by), separator=" ", ignore_nulls=True),
        "source": pl.col("_source").cast(pl.String).rank("dense"),
        "is_whole": pl.all_horizontal(pl.lit(records[name].is_not_null()) for name in by),
    }
    for at, (name, _) in enumerate(evidence.sizes):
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
    """The records with their `group`, and the `score`, `partner` and `why` of their best link."""
    units, unit = _distinct(frame.drop("row"))
    verdicts = verdicts.with_columns(
        unit[frame["row"].search_sorted(verdicts[end])].alias(end) for end in "ab"
    )
    edges = _edges(units, pairs, verdicts)
    joined = verdicts.filter("same")
    graph = sparse.coo_array(
        (np.ones(joined.height), (joined["a"], joined["b"])), (units.height, units.height)
    )
    limits = [c.to_numpy() for c in units.select("^limit.*$") if c.null_count() < len(c)]
    labels = connected_components(graph, directed=False)[1]
    labels = np.unique(labels, return_index=True)[1][labels]  # each is now one of its members
    group = pl.Series(
        cluster(labels, edges, units["source", "sizes"], np.array(limits), threshold),
        dtype=pl.UInt32,
    )
    inside = edges.filter(group[edges["a"]] == group[edges["b"]], pl.col("weight") > 0)
    ends = (inside.select("score", "why", unit=x, partner=y) for x, y in ("ab", "ba"))
    best = pl.concat(ends).filter(pl.col("score") == pl.col("score").max().over("unit"))
    best = best.sort("why", "partner", nulls_last=True).unique("unit", keep="first")
    best = best.with_columns(partner=units["node"][best["partner"]])
    found = frame.select("row", "node", "source", unit=unit, group=group[unit])
    return found.join(best, "unit", "left", maintain_order="left")


def _edges(units: pl.DataFrame, pairs: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """What speaks for and against joining the units `a` and `b`: scores, GTINs and verdicts."""
    units = units.with_row_index()
    pairs = _of_units(pairs, units)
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
        pairs.with_columns(
            weight=weight, why=pl.when("equal").then(pl.lit("the same name", _REASONS))
        ),
        pl.concat(gtins).with_columns(
            weight=np.inf, score=1.0, why=pl.lit("the same GTIN", _REASONS)
        ),
        verdicts.with_columns(weight=sure, score=1.0, why=pl.lit("a verdict", _REASONS)),
    )
    numbers = pl.col("weight", "score").cast(pl.Float32)
    return pl.concat(part.select("a", "b", numbers, "why") for part in parts)


def _of_units(pairs: pl.DataFrame, units: pl.DataFrame) -> pl.DataFrame:
    """Pairs of names as pairs of the units that bear them.

    Where very many bear one name, only those whose limits are equal are paired.
    """
    limits, parts = units.select("^limit.*$").columns, []
    for keys in ([], limits) if (units["node"].unique_counts() > NEAREST).any() else ([],):
        few = units.filter(pl.int_range(pl.len()).over("node", *keys) < NEAREST)
        met = pairs.join(few.select(*keys, a="node", one="index"), "a")
        met = met.join(few.select(*keys, b="node", other="index"), ["b", *keys], nulls_equal=True)
        parts.append(met.with_columns(a="one", b="other").select(pairs.columns))
    return pl.concat(parts).unique(["a", "b"]).sort("a", "b")
