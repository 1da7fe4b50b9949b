"""Describes how a pair of names stands among the other pairs that those names are in."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit

from deburr.dedup.candidates import row_products
from deburr.dedup.terms import Array

PRIOR_PAIRS = 10  # a share counts as a half until more pairs than this say otherwise
_ROUNDS = 4


def rival_features(a: Array, b: Array, logit: Array, sources: Array, asked: Array) -> pl.DataFrame:
    """Each pair's lead and support, from first scores. All pairs of the `asked` names are there."""
    chance, count = expit(logit), len(sources)
    graph = sparse.csr_array((chance, (a, b)), (count, count))
    graph += graph.T
    best, total = graph.max(axis=1).toarray().ravel(), np.log1p(graph.sum(axis=1))
    graph += sparse.diags_array(best)
    length = np.sqrt(graph.power(2).sum(axis=1))
    support = row_products(graph, a, b, np.ones(count, np.float32)) / (length[a] * length[b])
    rivalry, odds = rivalries(a, b, sources), np.exp(np.r_[logit, logit])
    claim = odds
    for _ in range(_ROUNDS):  # belief propagation: a rival that is taken elsewhere is no rival
        rivals = (np.bincount(rivalry, claim)[rivalry] - claim).astype(np.float32) + 1
        claim = odds / np.roll(rivals, len(a))
    # The share of a source's names that have a match in the other source.
    end, sizes = np.r_[a, b], np.bincount(sources, asked)
    shops = _numbered(sources[end], sources[np.r_[b, a]])
    matched = np.bincount(shops, asked[end] * claim / (claim + rivals))[shops]
    overlap = ((matched + PRIOR_PAIRS / 2) / (sizes[sources[end]] + PRIOR_PAIRS)).astype(np.float32)
    return pl.DataFrame(
        {"logit": logit, "support": support, "overlap": np.maximum(*np.split(overlap, 2))}
        | extremes("lead", leads(rivalry, chance))
        | extremes("rivals", np.split(np.log(rivals), 2))
        | extremes("best", [best[a], best[b]])
        | extremes("total", [total[a], total[b]])
    )


def rivalries(a: Array, b: Array, sources: Array) -> Array:
    """For each end of each pair, a number that it shares with its rivals in the other's source."""
    return _numbered(np.r_[a, b], sources[np.r_[b, a]])


def _numbered(one: Array, other: Array) -> Array:
    return pl.Series(one.astype(np.int64) * 2**32 + other).rank("dense").to_numpy()


def leads(rivalry: Array, value: Array) -> list[Array]:
    """For both ends of each pair, the lead of its value over the best rival's."""
    values = np.r_[value, value]
    best, second = np.zeros((2, len(values) + 1), values.dtype)
    np.maximum.at(best, rivalry, values)
    is_best = values == best[rivalry]
    is_best &= np.bincount(rivalry[is_best], minlength=len(best))[rivalry] == 1
    np.maximum.at(second, rivalry[~is_best], values[~is_best])
    return np.split(values - np.where(is_best, second[rivalry], best[rivalry]), 2)


def extremes(name: str, sides: list[Array]) -> dict[str, Array]:
    """A feature of each name as features of the pair, which has no order."""
    return {f"{name}_min": np.minimum(*sides), f"{name}_max": np.maximum(*sides)}
