"""Describes pairs of names in numbers, for the model that scores them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA, Indel, Prefix
from rapidfuzz.process import cpdist
from scipy import sparse

from deburr.dedup.candidates import CHUNK, Search
from deburr.dedup.rivals import PRIOR_PAIRS, extremes, leads, rivalries
from deburr.dedup.terms import Array, Terms, role_words

_SAME_SIZE = 0.02  # how far two sizes may differ through rounding
READABLE = ("code", "numeral", "word")
_MIN_INSIDE, _MIN_MISSPELT = 3, 5  # characters
_CLOSE = 0.5  # the cosine of two names that probably match
_OFTEN_EQUAL = (0.13, 0.18)  # the shares of equal names between which strictness goes from 0 to 1
_LONG_CODE = r"[a-z]{2}(\D*\d){3}|[a-z]\d{3}.|\d{6}"  # one that excuses other wording
_PER_DIFFERENCE = 5
_PRIOR_USES = 3  # a term counts as usual until more pairs than this say otherwise


class _Own(NamedTuple):
    """What each name of some pairs has alone, of one kind of term."""

    terms: list[sparse.csr_array]
    texts: list[pl.Series]  # these three are of the rarest
    rarity: Array
    is_inside: Array  # the other name has it as part of a word
    shared: Array  # the number of the rarest term that both have


class Features:
    """Describes the `asked` names' pairs, given how the sources word their best matches."""

    def __init__(self, search: Search, asked: Array, copies: Array) -> None:
        terms, sources, pairs = search.terms, search.sources, search.pairs(np.flatnonzero(asked))
        self.terms, self.sources, self.asked = terms, sources, asked
        a, b, cosine = (pairs[name].to_numpy() for name in ("a", "b", "cosine"))
        lead = extremes("lead", leads(rivalries(a, b, sources), cosine))
        # A name that one source gives to several records says less about each of them.
        repeated = np.log(np.maximum(copies[a], copies[b]), dtype=np.float32)
        self.pairs = pairs.with_columns(**lead, repeated=repeated)
        is_close = (lead["lead_min"] > 0) & (cosine > _CLOSE)
        a, b, bag = a[is_close], b[is_close], terms.names["bag"].to_numpy()
        alike = ((bag[a] == bag[b]).sum() + PRIOR_PAIRS / 2) / (len(a) + PRIOR_PAIRS)
        self.strictness = float(np.interp(alike, _OFTEN_EQUAL, (0, 1)))
        self.editions = terms.index["numeral"].terms[:-1].is_in(role_words("edition")).to_numpy()
        # How surprising it is that a match lacks a term: little for `new`, much for `decaf`.
        self.surprise = {}
        for kind in READABLE:
            one, other = terms.index[kind].holds[a], terms.index[kind].holds[b]
            uses, lacks = one.sum(axis=0) + other.sum(axis=0), (one != other).sum(axis=0)
            usual = (lacks.sum() + 1) / (uses.sum() + PRIOR_PAIRS)
            share = (lacks + _PRIOR_USES * usual) / (uses + _PRIOR_USES)
            self.surprise[kind] = -np.log(share).astype(np.float32)

    def chunks(self) -> Iterator[pl.DataFrame]:
        """The pairs with their features, and whether a rule finds them `equal` or sets a `veto`."""
        for start in range(0, self.pairs.height or 1, CHUNK):
            yield self._described(self.pairs.slice(start, CHUNK))

    def _described(self, pairs: pl.DataFrame) -> pl.DataFrame:
        a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
        one, other = self.terms.names[a], self.terms.names[b]
        mass = self.terms.index["gram"].mass
        shared = pairs["cosine"].to_numpy() * np.sqrt(mass[a] * mass[b])
        found = extremes("gram", [shared / mass[a], shared / mass[b]])
        for kind in ("piece", "phrase"):
            found |= _overlap(self.terms, kind, a, b)[0]
        own = {}
        for kind in READABLE:
            features, own[kind] = self._readable(kind, a, b, (other["squashed"], one["squashed"]))
            found |= features
        found |= _code_likeness(own["code"], found["code_shared"])
        has_first = [_has(y["squashed"], x["first"]) for x, y in ((one, other), (other, one))]
        found |= extremes("first", has_first)

        is_same_size, is_other_size = _sizes(pairs, self.terms.sizes)
        names, size = self.terms.names_a_size, self.terms.size_hash
        is_size_alone = pl.Series(names[a] & (size[b] == 0) | names[b] & (size[a] == 0))
        is_spelt_alike = one["squashed"] == other["squashed"]
        is_reordered = one["bag"] == other["bag"]
        is_slip = pl.Series(_is_slip(own["word"], found))
        veto = (
            is_other_size
            | is_reordered & (one["before_to"] != other["before_to"])
            | _is_made_for(one, other, has_first[1])
            | _is_made_for(other, one, has_first[0])
        )
        return pairs.with_columns(
            **found,
            size_shared=is_same_size,
            size_alone=is_size_alone,
            doubt=self._doubt(found, own) * self.strictness,
            equal=(is_spelt_alike | is_reordered | is_slip) & ~is_size_alone,
            verbatim=is_spelt_alike
            & (one["rest"] == other["rest"])
            & pl.Series(size[a] == size[b]),
            veto=veto.fill_null(False),
        )

    def _readable(
        self, kind: str, a: Array, b: Array, others: tuple[pl.Series, pl.Series]
    ) -> tuple[dict[str, Array], _Own]:
        """The features of one kind of term. `others` has each side's other name, unspaced."""
        index = self.terms.index[kind]
        found, holds, both = _overlap(self.terms, kind, a, b)
        rests = [held > both for held in holds]
        rarest = [_first(rest) for rest in rests]
        texts = [index.terms.gather(term) for term in rarest]
        rarity = [index.rarity[term] for term in rarest]
        # `cyber shot` has `cybershot`, and `KD55XE7005BU` has `55XE7005`.
        is_inside = [_has(*side, _MIN_INSIDE) for side in zip(others, texts, strict=True)]
        lacking = [x * ~y for x, y in zip(rarity, is_inside, strict=True)]
        surprise = [np.log1p(rest @ self.surprise[kind]) for rest in rests]
        found |= extremes(f"{kind}_own", rarity) | extremes(f"{kind}_lacking", lacking)
        found |= extremes(f"{kind}_surprise", surprise)
        return found, _Own(rests, texts, np.array(rarity), np.array(is_inside), _first(both))

    def _doubt(self, found: dict[str, Array], own: dict[str, _Own]) -> Array:
        """The log-odds against a pair where sources write alike, so that each word counts.

        No training set has such sources with many variants of a product, as grocers are.
        """
        has_own = np.any([one.rarity > 0 for one in own.values()], axis=0)
        is_lacking = np.any([found[f"{kind}_lacking_max"] for kind in READABLE], axis=0)
        is_swap = has_own[0] & has_own[1] & is_lacking
        is_other_model = found["numeral_own_min"] + found["code_own_min"] > 0
        has_edition = (own["numeral"].terms[0] + own["numeral"].terms[1]) @ self.editions
        signs = is_swap, is_other_model, has_edition, ~found["first_max"], 1 - found["word_min"]
        code = self.terms.index["code"].terms.gather(own["code"].shared)
        is_proven = code.str.contains(_LONG_CODE).fill_null(False).to_numpy()
        return np.asarray(_PER_DIFFERENCE * np.sum(signs, axis=0) * ~is_proven, np.float32)


def _overlap(
    terms: Terms, kind: str, a: Array, b: Array
) -> tuple[dict[str, Array], list[sparse.csr_array], sparse.csr_array]:
    """The features of what two names share, the terms that each holds, and those that both do."""
    index = terms.index[kind]
    holds = [index.holds[a], index.holds[b]]
    both = holds[0].multiply(holds[1])
    shared = both @ index.weight
    found = extremes(kind, [shared / index.mass[end] for end in (a, b)])
    return found | {f"{kind}_shared": index.rarity[_first(both)]}, holds, both


def _code_likeness(codes: _Own, shared: Array) -> dict[str, Array]:
    """How alike two names' own codes are. One inside the other name counts as shared."""
    found = {"code_shared": np.maximum(shared, (codes.rarity * codes.is_inside).max(axis=0))}
    is_swap = (codes.texts[0].is_not_null() & codes.texts[1].is_not_null()).to_numpy()
    swapped = [text.filter(is_swap).to_list() for text in codes.texts]
    for name, scorer in (("spelling", Indel), ("prefix", Prefix)):
        alike = found[name] = np.zeros(len(shared), np.float32)
        alike[is_swap] = cpdist(*swapped, scorer=scorer.normalized_similarity)
    return found


def _is_slip(words: _Own, found: dict[str, Array]) -> Array:
    """Whether two names differ only by a slip of the pen in one word."""
    is_slip: Array = (np.diff(words.terms[0].indptr) == 1) & (np.diff(words.terms[1].indptr) == 1)
    is_slip &= found["numeral_own_max"] + found["code_own_max"] == 0
    is_slip &= (words.texts[0].str.len_chars() >= _MIN_MISSPELT).fill_null(False).to_numpy()
    spellings = (text.filter(is_slip).to_list() for text in words.texts)
    is_slip[is_slip] = cpdist(*spellings, scorer=OSA.distance, score_cutoff=1) <= 1
    return is_slip


def _is_made_for(one: pl.DataFrame, other: pl.DataFrame, has_other: Array) -> pl.Series:
    """Whether one name is of something for the other, given that it has the other's first word."""
    is_for = one["before_for"].is_not_null() & other["before_for"].is_null()
    return is_for & pl.Series(has_other & ~_has(one["before_for"], other["first"]))


def reasons(terms: Terms, a: Array, b: Array) -> pl.Series:
    """The rarest term that the names of each pair share, and the rarest that each has alone."""

    def rarest(*kinds: str, of: Array, held_by: Array, is_held: bool = False) -> pl.Expr:
        found = []
        for index in (terms.index[kind] for kind in kinds):
            one, other = index.holds[of], index.holds[held_by]
            found.append(
                index.terms.gather(_first(one.multiply(other) if is_held else one > other))
            )
        return pl.coalesce(found)

    shared = rarest("code", "word", "numeral", of=a, held_by=b, is_held=True)
    own = pl.concat_str(
        (rarest(*READABLE, of=x, held_by=y) for x, y in ((a, b), (b, a))),
        separator=", ",
        ignore_nulls=True,
    )
    parts = "shares " + shared, "differs in " + own.replace("", None)
    return pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series()


def _has(texts: pl.Series, parts: pl.Series, min_length: int = 0) -> Array:
    has = texts.str.contains(parts, literal=True) & (parts.str.len_bytes() >= min_length)  # type: ignore[arg-type]
    return has.fill_null(False).to_numpy()


def _first(holds: sparse.csr_array) -> Array:
    """Each row's first and so rarest term, or -1."""
    starts = holds.indptr
    return np.where(starts[:-1] < starts[1:], np.r_[holds.indices, -1][starts[:-1]], -1)


def _sizes(pairs: pl.DataFrame, sizes: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Whether names share a size, and whether each has one of a dimension that the other lacks."""
    sizes = sizes.filter(pl.col("name").is_in(pl.concat([pairs["a"], pairs["b"]]).implode()))
    met = pairs.select("a", "b").with_row_index().join(sizes, left_on="a", right_on="name")
    met = met.join(sizes, left_on=["b", "dimension"], right_on=["name", "dimension"])
    mine, theirs = pl.col("amount"), pl.col("amount_right")
    is_same = (mine - theirs).abs() <= _SAME_SIZE * pl.max_horizontal(mine, theirs)
    same, differing = met.filter(is_same), met.filter(~is_same)
    for amount in ("amount", "amount_right"):
        differing = differing.join(same, ["index", "dimension", amount], "anti")
    row = pl.int_range(pairs.height, dtype=pl.UInt32, eager=True)
    return row.is_in(same["index"].implode()), row.is_in(differing["index"].implode())
