"""Finds each name's nearest names by TF-IDF, with bounded work for each name."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from deburr.dedup.terms import Terms, incidence, unit_rows, weighed

Array = NDArray[Any]
NEAREST = 30
CHUNK = 50_000  # pairs at a time
_PER_SOURCE = 5
_VISITS, _MIN_VISITS = 10_000_000, 60  # names met through shared terms: in all, and by each name
_VISITS_AT_ONCE = 1_000_000
_MIN_COSINE = 0.2
_OF_BEST = 0.5  # of the best candidate's similarity, which the others need


def row_products(matrix: sparse.csr_array, a: Array, b: Array) -> Array:
    """The dot product of the rows `a[i]` and `b[i]`, for each i."""
    chunks = (slice(start, start + CHUNK) for start in range(0, len(a) + 1, CHUNK))
    return np.concatenate([matrix[a[at]].multiply(matrix[b[at]]).sum(axis=1) for at in chunks])


def candidate_pairs(terms: Terms, sources: Array, *, within: bool) -> pl.DataFrame:
    """Pairs of names `a` < `b` that are worth scoring, with the `cosine` of their trigrams."""
    count = len(np.unique(sources))
    visits = max(_VISITS // terms.count, _MIN_VISITS + 2 * count)
    rows = pl.int_range(terms.count, eager=True)
    whole = weighed(incidence(rows, terms.names["bag"], terms.count)[1])
    keys = [*terms.weights.values(), whole, _word_pairs(terms.weights["word"])]
    if visits > 4 * _MIN_VISITS:  # with fewer, no trigram is rare enough to follow
        keys.append(terms.grams * 2)
    matrix = unit_rows(sparse.hstack(keys, format="csr"))
    holders, found = matrix.T.tocsr(), []
    step, nearest = _VISITS_AT_ONCE // visits + 1, min(NEAREST, _PER_SOURCE * count)
    for start in range(0, terms.count, step):
        met = _rarest(matrix[start : start + step], np.diff(holders.indptr), visits) @ holders
        a, b = met.tocoo().row + start, met.indices
        met.data *= a != b if within else sources[a] != sources[b]
        keep = met.data > _OF_BEST**2 * met.max(axis=1).toarray().ravel()[a - start]
        a, b, score = a[keep], b[keep], met.data[keep]
        order = np.argsort(a - score.astype(float) / 2, kind="stable")
        order = order[np.arange(len(a)) - np.searchsorted(a, a) < nearest]
        a, b = a[order].astype(np.uint32), b[order].astype(np.uint32)
        found.append(pl.DataFrame({"a": np.minimum(a, b), "b": np.maximum(a, b)}))
    pairs = pl.concat(found).unique().sort("a", "b")
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    cosine, best = row_products(terms.grams, a, b), np.zeros(terms.count, np.float32)
    for end in (a, b):
        np.maximum.at(best, end, cosine)
    needed = np.maximum(_MIN_COSINE, _OF_BEST * np.minimum(best[a], best[b]))
    return pairs.with_columns(cosine=cosine).filter(cosine >= needed)


def _word_pairs(words: sparse.csr_array) -> sparse.csr_array:
    """Pairs of each name's words, in order of rarity: a pair is rare where no word is."""
    row = words.tocoo().row
    word = words.indices[np.argsort(row - words.data.astype(float) / 2, kind="stable")]
    is_pair = row[1:] == row[:-1]
    pairs = (word[1:].astype(np.int64) * words.shape[1] + word[:-1])[is_pair]
    return weighed(incidence(pl.Series(row[1:][is_pair]), pl.Series(pairs), words.shape[0])[1]) / 3


def _rarest(queries: sparse.csr_array, holders: Array, visits: int) -> sparse.csr_array:
    """Each row's rarest shared terms, as many as lead to at most `visits` names."""
    row, cost = queries.tocoo().row.astype(np.int64), holders[queries.indices]
    order = np.argsort(row * (cost.max(initial=0) + 1) + cost, kind="stable")
    spent = np.concatenate([[0], np.cumsum(cost[order] - 1)])
    queries.data[order[spent[1:] - spent[queries.indptr[row]] > visits]] = 0
    queries.eliminate_zeros()
    return queries
