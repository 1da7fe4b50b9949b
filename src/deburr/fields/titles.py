"""Cuts titles down to the words that can change their quantity, so that they repeat."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from deburr.series.distinct import distinct
from deburr.values.title_words import APART, TitleWords, Weight


def shortened(titles: pl.Series, lexicon: TitleWords) -> pl.Series:
    """Titles without nulls, each as a text that reads the same: `qq 6 x 33 cl` for any drink."""
    lists = titles.str.split(" ")
    words, lengths = lists.explode(), lists.list.len().to_numpy()
    rows = np.repeat(np.arange(len(titles), dtype=np.uint32), lengths)
    weights = _weights(words, lexicon)
    is_filler = weights == Weight.FILLER
    is_kept = _kept(is_filler, weights == Weight.ANCHOR, rows)
    kept = pl.DataFrame({"row": rows, "word": words, "is_filler": is_filler}).filter(is_kept)
    word = pl.when("is_filler").then(pl.lit(lexicon.filler)).otherwise("word").alias("word")
    by_row = kept.select(pl.col("row").set_sorted(), word).group_by("row", maintain_order=True)
    return by_row.agg("word")["word"].list.join(" ")


def _weights(words: pl.Series, lexicon: TitleWords) -> NDArray[np.int8]:
    found = distinct(words)
    plain = ~found.values.str.contains(r"\p{N}")
    weights = np.full(len(found.values), Weight.ANCHOR, np.int8)
    weights[plain.to_numpy()] = list(map(lexicon.weight, found.values.filter(plain).to_list()))
    return found.spread_array(weights, Weight.ANCHOR)


def _kept(
    is_filler: NDArray[np.bool_], is_anchor: NDArray[np.bool_], rows: NDArray[np.uint32]
) -> NDArray[np.bool_]:
    """Which words stay: the anchors, and of each gap around them as little as reads the same.

    At a title's ends that is all up to the filler nearest the anchor. Between anchors it is
    everything, unless the fillers alone keep them apart.
    """
    is_first = np.diff(rows, prepend=-1) != 0
    opens = is_first | is_anchor  # a gap begins with its anchor, or else with its title
    starts, gap = np.flatnonzero(opens), np.cumsum(opens, dtype=np.int32) - 1
    seen = np.cumsum(is_filler, dtype=np.int32) - is_filler
    before = seen - seen[starts][gap]  # fillers in the word's own gap
    count = np.add.reduceat(is_filler, starts, dtype=np.int32)[gap]
    after = count - before - is_filler
    has_left, has_right = is_anchor[starts][gap], np.append(~is_first[starts][1:], False)[gap]
    is_beside = (has_left & (before == 0)) | (has_right & (after == 0))
    is_between = has_left & has_right & ((count < APART) | (is_filler & (before < APART - 1)))
    kept: NDArray[np.bool_] = is_beside | is_between | (is_first & ~has_right)
    return kept
