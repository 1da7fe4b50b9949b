"""Gives pairs of records the probability that they are one item, from two logistic regressions.

The first reads the names. The second weighs that score against the scores of the pair's rivals.
"""

import json
from importlib.resources import files

import numpy as np
import polars as pl
from rapidfuzz.fuzz import partial_ratio
from rapidfuzz.process import cpdist
from scipy.special import expit

from deburr.dedup.candidates import CHUNK, Array, candidate_pairs
from deburr.dedup.features import SAME_SIZE, describe, graph_features, with_context
from deburr.dedup.terms import Terms

MAX_LOGIT = 12
# In log-odds. The training sets have too few brands, sizes and prices to learn these from.
_SAME_NAME, _AGREES, _OTHER_BRAND, _PER_PRICE_RATIO = 5, 0.5, -4, -3
# Nor has any of them shops that write alike and sell many variants of a product, as grocers do.
_DOUBTS = {"word_differs_min": 5, "word_rest_max": 5, "digits_differs_min": 5, "edition": 6}
_USUAL_PRICE_RATIO = 1.3
_SAME_BRAND = 80  # percent
_KINDS = ("code", "digits", "word")


def scored_pairs(nodes: pl.DataFrame, *, within: bool) -> pl.DataFrame:
    """Likely pairs of the rows `a` and `b`, with a `score`, a `veto` and `why`."""
    model = json.loads(files("deburr.dedup").joinpath("weights.json").read_bytes())
    terms, sources = Terms(nodes["text"]), nodes["source"].to_numpy()
    pairs = with_context(candidate_pairs(terms, sources, within=within), terms, sources)
    chunks = (pairs.slice(start, CHUNK) for start in range(0, pairs.height or 1, CHUNK))
    pairs = pl.concat(_judged(describe(chunk, terms), nodes, model["names"]) for chunk in chunks)
    del terms
    logit = graph_features(pairs, pairs["logit"].to_numpy(), sources) @ np.array(model["rivals"])
    logit -= pairs["doubt"].to_numpy()
    score = expit(np.maximum(logit, pairs["least"].to_numpy()))
    return pairs.select("a", "b", "veto", "why", score=pl.Series(score))


def name_logit(weights: dict[str, list[float]]) -> pl.Expr:
    """The first regression. Each feature has a weight, and another that `strict` adds to it."""
    return pl.sum_horizontal(
        (pl.lit(1) if name == "bias" else pl.col(name)) * (usual + strict * pl.col("strict"))
        for name, (usual, strict) in weights.items()
    )


def _judged(
    pairs: pl.DataFrame, nodes: pl.DataFrame, weights: dict[str, list[float]]
) -> pl.DataFrame:
    one, other = nodes[pairs["a"]], nodes[pairs["b"]]
    evidence, is_other_size = _evidence(one, other)
    own = [pl.coalesce(f"{kind}_{end}" for kind in _KINDS) for end in "ab"]
    is_same = pl.coalesce(own).is_null() & ~pl.col("size_alone")
    # Within one source, a word more means another item.
    veto = pl.col("veto") | is_other_size | (~is_same & (one["source"] == other["source"]))
    shared = pl.coalesce("code_both", "word_both", "digits_both")
    differences = pl.concat_str(own, separator=", ", ignore_nulls=True)
    why = pl.concat_str(
        "shares " + shared, "differs in " + differences, separator="; ", ignore_nulls=True
    )
    logit = (name_logit(weights) + pl.Series(evidence)).clip(-MAX_LOGIT, MAX_LOGIT)
    return pairs.select(
        "a",
        "b",
        veto=veto,
        doubt=pl.col("strict") * sum(pl.col(name) * odds for name, odds in _DOUBTS.items()),
        logit=pl.when(veto).then(-MAX_LOGIT).otherwise(logit),
        least=pl.when(is_same & ~veto).then(_SAME_NAME + pl.Series(evidence)).otherwise(-np.inf),
        why=pl.when(is_same).then(pl.lit("the same name")).otherwise(why),
    )


def _evidence(one: pl.DataFrame, other: pl.DataFrame) -> tuple[Array, pl.Series]:
    """The log-odds that brand, price and sizes add, and whether a size differs."""
    logit, is_other_size = np.zeros(one.height), pl.repeat(False, one.height, eager=True)
    for name in one.select("^size.*$").columns:
        differs = (one[name] - other[name]).abs() > SAME_SIZE * one[name].abs()
        logit += _AGREES * (~differs).fill_null(False).to_numpy()
        is_other_size |= differs.fill_null(False)
    if "brand" in one:
        known = (one["brand"].is_not_null() & other["brand"].is_not_null()).to_numpy()
        brands = (side["brand"].filter(known).to_list() for side in (one, other))
        alike = cpdist(*brands, scorer=partial_ratio)
        logit[known] += np.where(alike >= _SAME_BRAND, _AGREES, _OTHER_BRAND)
    if "price" in one:
        excess = (one["price"] / other["price"]).log().abs() - np.log(_USUAL_PRICE_RATIO)
        is_comparable = one["currency"].eq_missing(other["currency"]) & excess.is_finite()
        added = excess.clip(0, 1) * _PER_PRICE_RATIO
        logit += np.where(is_comparable.fill_null(False), added.to_numpy(), 0)
    return logit, is_other_size
