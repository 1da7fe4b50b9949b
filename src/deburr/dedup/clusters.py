"""Average-linkage clustering of a sparse graph, in rounds of array operations."""

import numpy as np
import polars as pl
from scipy import sparse

from deburr.dedup.candidates import NEAREST
from deburr.dedup.terms import Array

_SAME_NUMBER = 0.005
_DAMPING = 0.8  # pairs that were never compared count as 0, which understates large groups
_SAME_SHOP, _SURE = 0.4, 0.97  # a shop seldom lists a product twice, so that takes a sure match
_KINDS = ["source"], ["source", "sizes"]
_SCRAMBLE = 2654435761  # breaks ties evenly, so that many equal pairs merge in one round


def cluster(
    labels: Array, edges: pl.DataFrame, offers: pl.DataFrame, limits: Array, threshold: float
) -> Array:
    """Merges groups, labelled by a member, while the mean `weight` of two reaches the threshold.

    Offers of one shop in both groups weigh against a merge, and forbid it if their `sizes` differ.
    An infinite weight
    forces or forbids it. Each row of `limits` has a number or NaN for every member, and a
    group's numbers must agree.
    """
    count = len(labels)
    a, b, weight = (edges[name].to_numpy() for name in ("a", "b", "weight"))
    kinds = [offers.select(pl.struct(names).rank("dense")).to_series() for names in _KINDS]
    while True:
        a, b = np.minimum(labels[a], labels[b]), np.maximum(labels[a], labels[b])
        graph = sparse.coo_array((weight, (a, b)), (count, count)).tocsr().tocoo()
        # A group without a good edge is done.
        is_open = np.zeros(count, bool)
        is_good = (graph.data >= threshold) & (graph.row != graph.col)
        is_open[graph.row[is_good]] = is_open[graph.col[is_good]] = True
        keep = is_open[graph.row] & is_open[graph.col] & (graph.row != graph.col)
        a, b, weight = graph.row[keep], graph.col[keep], graph.data[keep]
        x, y = a[weight >= threshold], b[weight >= threshold]
        size = np.bincount(labels)
        held = (sparse.csr_array((np.ones(count), (labels, kind.to_numpy()))) for kind in kinds)
        same_shop, same_sizes = (holds[x].multiply(holds[y]).sum(axis=1) for holds in held)
        scored = NEAREST * np.minimum(size[x], size[y])  # no more pairs than these were compared
        pairs = np.minimum(size[x] * size[y] - same_shop, scored).clip(1)
        total = weight[weight >= threshold]
        mean = total / pairs**_DAMPING
        mean[(same_shop > 0) & (total < _SURE * pairs)] *= _SAME_SHOP
        mean[(same_shop > same_sizes) & np.isfinite(total)] = 0
        for values in limits:
            low, high = np.full((2, count), np.nan)
            np.fmin.at(low, labels, values)
            np.fmax.at(high, labels, values)
            mean[np.fmax(high[x], high[y]) - np.fmin(low[x], low[y]) > _SAME_NUMBER] = -np.inf
        order = np.lexsort(((x.astype(np.int64) * 31 + y) * _SCRAMBLE % 2**32, -mean))
        order = order[mean[order] >= threshold]
        if not len(order):
            return labels
        x, y, rank, best = x[order], y[order], np.arange(len(order)), np.full(count, len(order))
        for end in (x, y):
            np.minimum.at(best, end, rank)
        is_mutual, merged = (best[x] == rank) & (best[y] == rank), np.arange(count)
        merged[y[is_mutual]] = x[is_mutual]
        labels = merged[labels]
