"""Describes pairs of names in numbers, for the model that scores them."""

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Indel, Prefix
from rapidfuzz.process import cpdist
from scipy import sparse

from deburr.dedup.candidates import Array, row_products
from deburr.dedup.terms import Terms, role_words, unit_rows

SAME_SIZE = 0.02  # how far two sizes may differ through rounding
_MIN_INSIDE = 3  # characters, from which a term is found inside another
_MIN_MISSPELT = 5
_LONG_CODE = 5  # characters, from which a shared code excuses other wording
_CLOSE = 0.6  # the cosine of two names that probably match
_OFTEN_EQUAL = (0.15, 0.25)  # the shares of equal names between which strictness goes from 0 to 1
_PRIOR_PAIRS = 10  # sources count as writing alike until more pairs than this say otherwise


def leads(pairs: pl.DataFrame, value: Array, sources: Array, floor: float) -> list[Array]:
    """For both names of each pair, its lead over the best rival in the other name's source."""
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    key = np.r_[a, b].astype(np.int64) * (sources.max() + 1) + sources[np.r_[b, a]]
    group, values = np.unique(key, return_inverse=True)[1], np.r_[value, value]
    best, second = np.full((2, len(key)), floor, values.dtype)
    np.maximum.at(best, group, values)
    is_best = values == best[group]
    is_best &= np.bincount(group, is_best)[group] == 1
    np.maximum.at(second, group[~is_best], values[~is_best])
    return np.split(values - np.where(is_best, second[group], best[group]), 2)


def with_context(pairs: pl.DataFrame, terms: Terms, sources: Array) -> pl.DataFrame:
    """Adds each pair's lead, and how `strict` to be with it.

    Where sources often give an item the very same name, a word of difference means more.
    """
    a, b, cosine = (pairs[name].to_numpy() for name in ("a", "b", "cosine"))
    lead = _both("lead", leads(pairs, cosine, sources, 0.2))
    bag = terms.names["bag"].hash().to_numpy()
    is_equal, is_close = bag[a] == bag[b], (lead["lead_min"] > 0) & (cosine > _CLOSE)
    share = ((is_equal & is_close).sum() + _PRIOR_PAIRS / 2) / (is_close.sum() + _PRIOR_PAIRS)
    strict = np.interp(share, _OFTEN_EQUAL, (0, 1))
    return pairs.with_columns(**lead, equal=is_equal, strict=pl.lit(strict, pl.Float32))


def describe(pairs: pl.DataFrame, terms: Terms) -> pl.DataFrame:
    """The pairs with their features, their `veto`, and the terms that those come from."""
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    one, other = terms.names[a], terms.names[b]
    found: dict[str, Array | pl.Series] = {}
    for kind in terms.weights:
        found |= _overlap(terms, kind, a, b)
    sizes = _sizes(pairs, terms.sizes)
    sides = (one, other), (other, one)
    found |= _both("first", [_has(y["squashed"], x["first"]) for x, y in sides])
    is_accessory = [
        _has(x["squashed"], y["first"])
        & x["before_for"].is_not_null().to_numpy()
        & y["before_for"].is_null().to_numpy()
        & ~_has(x["before_for"], y["first"])
        for x, y in sides
    ]
    is_reversed = pairs["equal"] & (one["before_to"] != other["before_to"]).fill_null(False)
    veto = sizes["conflict"] | pl.Series(is_accessory[0] | is_accessory[1]) | is_reversed
    pairs = pairs.with_columns(*sizes.drop("conflict"), **found, veto=veto)
    is_proven = (pl.col("code_both").str.len_chars() >= _LONG_CODE) & ~pl.col("code_differs_max")
    is_proven &= ~pl.col("code_both").str.contains(r"^\d+\D{1,3}$")  # a range, as in 6-10kg
    return pairs.with_columns(strict=pl.when(is_proven).then(0).otherwise("strict"))


def graph_features(pairs: pl.DataFrame, logit: Array, sources: Array) -> Array:
    """How each pair's first score stands among its rivals', and whether others agree with it."""
    a, b, count = pairs["a"].to_numpy(), pairs["b"].to_numpy(), len(sources)
    chance = (1 / (1 + np.exp(-logit))).astype(np.float32)
    graph = sparse.csr_array((chance, (a, b)), (count, count))
    graph = graph + graph.T
    best = graph.max(axis=1).toarray().ravel().clip(1e-6)
    support = row_products(unit_rows(graph + sparse.diags_array(best)), a, b)
    lead = _both("lead", leads(pairs, chance, sources, 0))
    of_best = _both("of_best", [chance / best[a], chance / best[b]])
    columns = [np.ones_like(chance), logit, support, *lead.values(), *of_best.values()]
    return np.column_stack(columns).astype(np.float32)


def _both(name: str, sides: list[Array]) -> dict[str, Array]:
    return {f"{name}_min": np.minimum(*sides), f"{name}_max": np.maximum(*sides)}


def _has(texts: pl.Series, parts: pl.Series) -> Array:
    return texts.str.contains(parts, literal=True).fill_null(False).to_numpy()  # type: ignore[arg-type]


def _overlap(terms: Terms, kind: str, a: Array, b: Array) -> dict[str, Array | pl.Series]:
    """What two names share of one kind of term, and the rarest that each has alone."""
    matrix, vocabulary = terms.weights[kind], terms.vocabulary[kind]
    one, other = matrix[a], matrix[b]
    both, rests = one.minimum(other), []
    shared = both
    for mine, theirs in ((one, b), (other, a)):
        rest = mine - both
        if kind != "digits":  # `cyber shot` has `cybershot`
            term = vocabulary[rest.indices]
            is_inside = _has(terms.names["squashed"][theirs[rest.tocoo().row]], term)
            rest.data *= ~(is_inside & (term.str.len_bytes() >= _MIN_INSIDE).to_numpy())
            shared = shared.maximum(mine - rest)
        rests.append(rest)
    own = [_rarest(rest, vocabulary) for rest in rests]
    left, right = own[0][1], own[1][1]
    is_swap = (own[0][0] > 0) & (own[1][0] > 0)
    swapped = left.filter(is_swap).to_list(), right.filter(is_swap).to_list()
    found: dict[str, Array | pl.Series] = {}
    if kind == "word":
        is_slip = is_swap & (left.str.len_chars() >= _MIN_MISSPELT).fill_null(False).to_numpy()
        is_slip[is_swap] &= cpdist(*swapped, scorer=OSA.distance, score_cutoff=1) <= 1
        for rest, (rarity, _) in zip(rests, own, strict=True):
            row = rest.tocoo().row
            rest.data *= ~(is_slip[row] & (rest.data == rarity[row]))
        own = [_rarest(rest, vocabulary) for rest in rests]
        is_edition = vocabulary.is_in(role_words("edition")).to_numpy()
        found["edition"] = (rests[0] + rests[1]) @ is_edition > 0
    else:
        for name, scorer in (("spelling", Indel), ("prefix", Prefix)):
            alike = found[f"{kind}_{name}"] = np.zeros(len(a), np.float32)
            alike[is_swap] = cpdist(*swapped, scorer=scorer.normalized_similarity)
    lacking = [rest.sum(axis=1) for rest in rests]
    totals = one.sum(axis=1), other.sum(axis=1)
    found |= _both(f"{kind}_rest", [x / (y + 1e-6) for x, y in zip(lacking, totals, strict=True)])
    found |= _both(f"{kind}_own", [rarity for rarity, _ in own])
    found |= _both(f"{kind}_differs", [rarity > 0 for rarity, _ in own])
    found[f"{kind}_shared"], found[f"{kind}_both"] = _rarest(shared, vocabulary)
    return found | {f"{kind}_a": own[0][1], f"{kind}_b": own[1][1]}


def _rarest(matrix: sparse.csr_array, vocabulary: pl.Series) -> tuple[Array, pl.Series]:
    """The weight and the text of each row's rarest term."""
    row, weight = matrix.tocoo().row, np.zeros(matrix.shape[0], np.float32)
    np.maximum.at(weight, row, matrix.data)
    is_top, term = (matrix.data == weight[row]) & (matrix.data > 0), np.full(len(weight), -1)
    term[row[is_top]] = matrix.indices[is_top]
    return weight, vocabulary.extend_constant(None, 1).gather(term)


def _sizes(pairs: pl.DataFrame, sizes: pl.DataFrame) -> pl.DataFrame:
    """Whether names share a size, and whether each has one of a dimension that the other lacks."""
    met = pairs.select("a", "b").with_row_index().join(sizes, left_on="a", right_on="name")
    met = met.join(sizes, left_on=["b", "dimension"], right_on=["name", "dimension"])
    mine, theirs = pl.col("amount"), pl.col("amount_right")
    is_same = (mine - theirs).abs() <= SAME_SIZE * pl.max_horizontal(mine, theirs)
    same, differing = met.filter(is_same), met.filter(~is_same)
    for amount in ("amount", "amount_right"):
        differing = differing.join(same, ["index", "dimension", amount], "anti")
    row, sized = pl.int_range(pairs.height, dtype=pl.UInt32), sizes["name"].implode()
    return pl.select(
        size_shared=row.is_in(same["index"].implode()),
        size_alone=pairs["a"].is_in(sized) != pairs["b"].is_in(sized),
        conflict=row.is_in(differing["index"].implode()),
    )
