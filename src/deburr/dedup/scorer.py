"""Gives pairs of records the probability that they are one item, from two small neural networks.

The first reads the names. The second weighs that score against the scores of the pair's rivals.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz.fuzz import partial_ratio
from rapidfuzz.process import cpdist
from scipy.special import expit

from deburr.dedup.features import Features
from deburr.dedup.rivals import rival_features
from deburr.dedup.terms import Array

# In log-odds, as are those below.
_MAX_LOGIT, HOPELESS = 8, -4
# The training sets have too few brands and prices to learn these from.
_AGREES, _OTHER_BRAND, _PER_PRICE_RATIO = 0.5, -4, -2
# Another order or one word more can mean another item, so only the very same name is near certain.
_VERBATIM, _SAME_WORDS, _REWORDED = 5.0, 3.6, 3.6
_USUAL_PRICE_RATIO = 1.3
_SAME_BRAND = 80  # percent


@cache
def networks() -> dict[str, Any]:
    return dict(json.loads(files("deburr.dedup").joinpath("weights.json").read_bytes()))


def predict(network: dict[str, Any], features: pl.DataFrame) -> Array:
    """The log-odds of a match, by one layer of rectified units."""
    inputs = features.select(list(network["hidden"])).cast(pl.Float32).to_numpy()
    hidden = np.array(list(network["hidden"].values()), np.float32)
    biases, output = (np.array(network[name], np.float32) for name in ("biases", "output"))
    # einsum, since BLAS may round a row by its position, and spins threads.
    units = np.einsum("pf,fu->up", inputs, hidden) + biases[:, None]
    logit: Array = np.einsum("up,u->p", units.clip(0), output) + network["bias"]
    return logit.clip(-_MAX_LOGIT, _MAX_LOGIT)


def scored_pairs(features: Features, nodes: pl.DataFrame) -> pl.DataFrame:
    """The pairs of the rows `a` and `b` that have a `score` worth keeping, or a `veto`."""
    pairs = pl.concat(_judged(chunk, nodes) for chunk in features.chunks())
    vetoed, pairs = pairs.filter("veto"), pairs.filter(~pl.col("veto"))
    a, b, logit, least = (pairs[name].to_numpy() for name in ("a", "b", "logit", "least"))
    rivals = rival_features(a, b, logit, features.sources, features.asked)
    logits = [predict(networks()["rivals"], chunk) for chunk in rivals.iter_slices()]
    logit = np.concatenate([*logits, logit[:0]]) - pairs["doubt"].to_numpy()
    score = expit(np.fmax(logit.clip(max=_REWORDED), least))
    parts = pairs.with_columns(score=score), vetoed.with_columns(score=pl.lit(0, pl.Float32))
    return pl.concat(parts).select("a", "b", "veto", "score", equal=pl.col("least").is_not_null())


def _judged(pairs: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    one, other = nodes[pairs["a"]], nodes[pairs["b"]]
    evidence = _evidence(one, other)
    logit = predict(networks()["names"], pairs) + evidence
    is_verbatim = pl.col("verbatim") & one["is_whole"] & other["is_whole"]
    least = pl.when(is_verbatim).then(_VERBATIM).when("equal").then(_SAME_WORDS)
    against = pl.Series(evidence.clip(max=0))
    # Within one source, a word more means another item.
    veto = pl.col("veto") | (~pl.col("equal") & (one["source"] == other["source"]))
    pairs = pairs.select(
        "a",
        "b",
        veto=veto,
        logit=pl.Series(logit),
        doubt=pl.col("doubt") - against,
        least=least + against,
    )
    return pairs.filter(pl.col("veto") | (pl.max_horizontal("logit", "least") > HOPELESS))


def _evidence(one: pl.DataFrame, other: pl.DataFrame) -> Array:
    """The log-odds that brand and price add."""
    logit = np.zeros(one.height, np.float32)
    if "brand" in one:
        known = (one["brand"].is_not_null() & other["brand"].is_not_null()).to_numpy()
        brands = (side["brand"].filter(known).to_list() for side in (one, other))
        alike = cpdist(*brands, scorer=partial_ratio)
        logit[known] += np.where(alike >= _SAME_BRAND, _AGREES, _OTHER_BRAND)
    if "price" in one:
        excess = (one["price"] / other["price"]).log().abs() - np.log(_USUAL_PRICE_RATIO)
        is_comparable = one["currency"].eq_missing(other["currency"]) & excess.is_finite()
        added = excess.clip(0, 3) * _PER_PRICE_RATIO
        logit += np.where(is_comparable.fill_null(False), added.to_numpy(), 0)
    return logit
