"""Finds each name's nearest names by TF-IDF, with bounded work for each name."""

import numpy as np
import polars as pl
from scipy import sparse

from deburr.dedup.terms import Array, Terms

NEAREST = 30
CHUNK = 50_000  # pairs at a time
_PER_SOURCE = 5
_VISITS, _MIN_VISITS = 12_000_000, 50  # names met through shared terms: in all, and by each name
_FEW = 8
_VISITS_AT_ONCE = 1_000_000
_MIN_COSINE = 0.2
_OF_BEST = 0.5  # of the best candidate's similarity, which the others need
_KEYS = {"code": 1, "numeral": 1, "word": 1, "name": 1, "phrase": 0.1, "gram": 0.15}  # weights


def row_products(matrix: sparse.csr_array, a: Array, b: Array, weight: Array) -> Array:
    """The weighted dot product of the rows `a[i]` and `b[i]`, for each i."""
    cuts = (slice(start, start + CHUNK) for start in range(0, len(a) + 1, CHUNK))
    return np.concatenate([matrix[a[at]].multiply(matrix[b[at]]) @ weight for at in cuts])


class Search:
    """A search among the names, by the terms that few of them share."""

    def __init__(self, terms: Terms, sources: Array, *, within: bool) -> None:
        self.terms, self.sources, self.within = terms, sources, within
        count = len(np.unique(sources))
        self.nearest = min(NEAREST, _PER_SOURCE * count)
        self.visits = max(_VISITS // len(sources), _MIN_VISITS)
        parts, weights, mass = [], [], np.zeros(len(sources), np.float32)
        for kind, weight in _KEYS.items():
            index = terms.index[kind]
            useful = slice(*np.searchsorted(index.holders, [2, max(self.visits, 2 * count) + 2]))
            parts.append(index.holds[:, useful])
            weights.append(index.weight[useful] * weight)
            mass += index.mass * weight
        self.holds, self.weight = sparse.hstack(parts, format="csr"), np.concatenate(weights)
        self.holders = self.holds.T.tocsr().astype(np.float32)
        self.holders.data /= np.sqrt(mass)[self.holders.indices]

    def pairs(self, rows: Array) -> pl.DataFrame:
        """The pairs `a` < `b` that those names lead to, with the `cosine` of their trigrams."""
        chunks = np.array_split(rows, len(rows) * self.visits // _VISITS_AT_ONCE + 1)
        keys = pl.concat(pl.Series(self._nearest(chunk)) for chunk in chunks).unique().sort()
        a, b = (end.astype(np.uint32) for end in np.divmod(keys.to_numpy(), 2**32))
        grams = self.terms.index["gram"]
        shared, mass = row_products(grams.holds, a, b, grams.weight), grams.mass
        cosine, best = shared / np.sqrt(mass[a] * mass[b]), np.zeros(len(mass), np.float32)
        for end in (a, b):
            np.maximum.at(best, end, cosine)
        needed = np.maximum(_MIN_COSINE, _OF_BEST * np.minimum(best[a], best[b]))
        return pl.DataFrame({"a": a, "b": b, "cosine": cosine}).filter(cosine >= needed)

    def _nearest(self, rows: Array) -> Array:
        met = (self._rarest(rows) @ self.holders).tocoo()
        a, b = rows[met.row].astype(np.int64), met.col
        score = met.data * (a != b if self.within else self.sources[a] != self.sources[b])
        best = np.zeros(len(rows), np.float32)
        np.maximum.at(best, met.row, score)
        keep = score > _OF_BEST**2 * best[met.row]
        row, a, b = met.row[keep], a[keep], b[keep]
        order = np.argsort(row - score[keep] / best[row].astype(float) / 2, kind="stable")
        order = order[np.arange(len(row)) - np.searchsorted(row, row) < self.nearest]
        keys = np.minimum(a, b) * 2**32 + np.maximum(a, b)
        return np.asarray(keys[order])

    def _rarest(self, rows: Array) -> sparse.csr_array:
        """Each name's rarest terms, as many as lead to `visits` names and to more than a few."""
        queries = self.holds[rows].astype(np.float32)
        starts, row = self.holders.indptr, queries.tocoo().row.astype(np.int64)
        cost = starts[queries.indices + 1] - starts[queries.indices] - 1
        order = np.argsort(row * (cost.max(initial=0) + 1) + cost, kind="stable")
        spent = np.cumsum(cost[order]) - cost[order]
        spent -= spent[queries.indptr[row]]
        queries.data = self.weight[queries.indices]
        queries.data[order[(spent + cost[order] > self.visits) & (spent > _FEW)]] = 0
        queries.eliminate_zeros()
        return queries
