"""Groups the records that describe one item."""

from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from deburr.dedup.candidates import candidate_pairs, keys_of
from deburr.dedup.names import Judge, Verdict, name_of
from deburr.series.text import fold_column

THRESHOLD = 0.8  # until enough matches show how two sources word things
_PROVEN = 0.65  # enough where a code proves the match
_FLOOR, _LOW, _HIGH = 0.2, 0.55, 0.9
_OFTEN_EQUAL = 0.25
_MIN_MATCHES = 30
_ENOUGH = 0.7
_LOOSER = 0.8  # of the threshold, for the pairs that a group implies
_CHECKED = 8  # the members of each group that are compared when two merge
_SAME_NUMBER = 0.005


class Evidence(NamedTuple):
    """The columns, beside the name, that speak for or against a link."""

    gtin: str | None = None
    brand: str | None = None
    price: str | None = None
    sizes: tuple[str, ...] = ()


def find_links(
    records: pl.DataFrame,
    by: Sequence[str],
    same: Sequence[str],
    *,
    within: bool,
    threshold: float | None = None,
    evidence: Evidence = Evidence(),  # noqa: B008
    verdicts: Sequence[tuple[int, int, bool]] = (),
) -> pl.DataFrame:
    """For each record its `group`, and where it has a match, a `score` and `why`.

    The result does not depend on the order of the records.
    """
    texts = (
        pl.col(n).list.join(" ") if records[n].dtype == pl.List else pl.col(n).cast(pl.String)
        for n in by
    )
    frame = records.select(
        text=pl.concat_str(texts, separator=" ", ignore_nulls=True), source="_source"
    )
    frame = frame.hstack(
        [_comparable(records[name]).alias(str(at)) for at, name in enumerate(same)]
    )
    nodes = frame.filter(pl.col("text") != "").group_by(pl.all()).len().sort(pl.all())
    groups = _Groups(nodes, within, threshold)
    groups.link()
    found = nodes.with_columns(
        group=pl.Series(groups.leader, dtype=pl.UInt32),
        score=groups.scores(),
        why=pl.Series(groups.why, dtype=pl.String),
    )
    found = frame.join(found, frame.columns, "left", nulls_equal=True, maintain_order="left")
    # Equal records of one source are one group only where they may be, or where they have a match.
    is_twin = (pl.col("len") > 1) & within
    is_linked = pl.col("score").is_not_null() | is_twin.fill_null(False)
    return found.select(
        group=pl.when(is_linked)
        .then("group")
        .otherwise(nodes.height + pl.int_range(pl.len(), dtype=pl.UInt32)),
        score=pl.when(is_linked).then(pl.col("score").fill_null(1)),
        why=pl.when(is_linked).then(pl.col("why").fill_null("the same name")),
    )


def _comparable(values: pl.Series) -> pl.Series:
    if values.dtype == pl.String:
        return fold_column(values)
    return values.cast(pl.Float64) if values.dtype.is_numeric() else values


class _Groups:
    def __init__(self, nodes: pl.DataFrame, within: bool, threshold: float | None) -> None:
        self._within, self._threshold = within, threshold or THRESHOLD
        self._calibrates = threshold is None
        self._thresholds: dict[tuple[int, int], float] = {}
        self._sources = nodes["source"].rank("dense").to_numpy().astype(np.uint32)
        self._source = self._sources.tolist()
        self._same = [column.to_list() for column in nodes.drop("text", "source", "len")]
        self._names = list(map(name_of, nodes["text"]))
        self._counts: Counter[str] = Counter()
        for name in self._names:
            self._counts.update({*name.words, *name.codes})
        self._judge = Judge(self._counts, nodes.height, len(set(self._source)))
        self.leader = list(range(nodes.height))
        self.why: list[str | None] = [None] * nodes.height
        self._score: list[float | None] = [None] * nodes.height
        self._members: dict[int, list[int]] = {}

    def scores(self) -> pl.Series:
        return pl.Series(self._score, dtype=pl.Float64)

    def link(self) -> None:
        """The surest pairs first, so that a weak pair cannot take a record from a strong one."""
        pairs, self._thresholds = self._scored_pairs()
        taken: set[tuple[int, int]] = set()  # a name has one match in each other source
        for _, level in groupby(pairs.iter_rows(), key=lambda pair: pair[:2]):
            free = [
                (node, other, score)
                for score, _, node, other, is_proven in level
                if score >= self._needed(node, other, is_proven=is_proven)
                and not taken.intersection(self._ends(node, other))
            ]
            claims = Counter(end for node, other, _ in free for end in self._ends(node, other))
            for node, other, score in free:
                ends = self._ends(node, other)
                if any(claims[end] > 1 for end in ends) and not self._within:
                    taken.update(end for end in ends if claims[end] > 1)  # equally good: no guess
                elif not taken.intersection(ends) and self._merge(node, other):
                    taken.update(ends)
                    why = self._compare(node, other).why
                    for end in (node, other):
                        if self._score[end] is None:
                            self._score[end], self.why[end] = score, why

    def _ends(self, node: int, other: int) -> tuple[tuple[int, int], ...]:
        mine, theirs = self._source[node], self._source[other]
        return () if mine == theirs else ((node, theirs), (other, mine))

    def _needed(self, node: int, other: int, *, is_proven: bool = False) -> float:
        sources = self._source[node], self._source[other]
        needed = self._thresholds.get((min(sources), max(sources)), self._threshold)
        return min(needed, _PROVEN) if is_proven and self._calibrates else needed

    def _scored_pairs(self) -> tuple[pl.DataFrame, dict[tuple[int, int], float]]:
        columns = {
            "score": array("d"),
            "agreed": array("I"),
            "a": array("I"),
            "b": array("I"),
            "wording": array("d"),
        }
        for node, others in candidate_pairs(self._keys(), self._sources, within=self._within):
            for other in others:
                first, second = sorted((node, other))
                score, _, wording = self._compare(first, second)
                if score >= min(_FLOOR, self._threshold):
                    agreed = sum(None not in (column[node], column[other]) for column in self._same)
                    row = score, agreed, first, second, -1 if wording is None else wording
                    for column, value in zip(columns.values(), row, strict=True):
                        column.append(value)  # type: ignore[attr-defined]
        pairs = pl.DataFrame({name: np.array(column) for name, column in columns.items()})
        pairs = pairs.unique(["a", "b"]).sort(
            "score", "agreed", "a", "b", descending=[True, True, False, False]
        )
        thresholds = self._calibrated(pairs) if self._calibrates else {}
        return pairs.with_columns(pl.col("wording") >= 0), thresholds

    def _calibrated(self, pairs: pl.DataFrame) -> dict[tuple[int, int], float]:
        """How alike two names have to be depends on how alike two sources write.

        Where they often give one item the same name, a word more is a reason to doubt. Where they
        never do, it is none, and the matches that codes prove show how far the wording can differ.
        """
        source = pl.Series(self._sources)
        ends = source[pairs["a"]], source[pairs["b"]]
        pairs = pairs.with_columns(low=pl.min_horizontal(*ends), high=pl.max_horizontal(*ends))
        is_best = (
            pl.struct("a", "low", "high").is_first_distinct()
            & pl.struct("b", "low", "high").is_first_distinct()
        )
        best = pairs.filter(is_best, pl.col("low") != pl.col("high"), pl.col("score") > _LOW)
        proven = pl.col("wording").filter(pl.col("wording") >= 0)
        sizes, thresholds = Counter(self._source), {}
        for low, high, count, equal, codes, wording in (
            best.group_by("low", "high")
            .agg(
                pl.len(),
                equal=(pl.col("score") >= 0.99).mean(),
                codes=proven.len(),
                usual=proven.quantile(0.05),
            )
            .iter_rows()
        ):
            if count >= _MIN_MATCHES:
                needed = _LOW + (_HIGH - _LOW) * min(1, equal / _OFTEN_EQUAL)
                if (
                    codes >= _MIN_MATCHES
                ):  # the more they cover, the likelier that the rest has a match
                    share = min(1, codes / min(sizes[low], sizes[high]) / _ENOUGH)
                    needed -= share * max(0, needed - max(_FLOOR, wording))
                thresholds[low, high] = needed
        return thresholds

    def _keys(self) -> pl.DataFrame:
        names, keys = array("I"), array("I")
        for node, name in enumerate(self._names):
            own = keys_of(name, self._counts)
            names.extend([node] * len(own))
            keys.extend(own)
        return pl.DataFrame({"name": np.array(names, np.uint32), "key": np.array(keys, np.uint32)})

    def _compare(self, node: int, other: int) -> Verdict:
        if self._same and any(_disagree(column[node], column[other]) for column in self._same):
            return Verdict(0, "")
        strictly = self._source[node] == self._source[other]
        return self._judge.compare(self._names[node], self._names[other], strictly=strictly)

    def _merge(self, node: int, other: int) -> bool:
        """Only if all members are alike, so that a chain of near matches makes no group."""
        first, second = sorted((self.leader[node], self.leader[other]))
        if first == second:
            return True
        ours, theirs = (self._members.get(leader, [leader]) for leader in (first, second))
        if not self._within and {self._source[n] for n in ours} & {self._source[n] for n in theirs}:
            return False
        if any(_disagree(c[a], c[b]) for c in self._same for a in ours for b in theirs):
            return False
        implied = (
            (a, b) for a in ours[:_CHECKED] for b in theirs[:_CHECKED] if {a, b} != {node, other}
        )
        for pair in implied:
            score, _, wording = self._compare(*pair)
            if score < _LOOSER * self._needed(*pair, is_proven=wording is not None):
                return False
        for member in theirs:
            self.leader[member] = first
        self._members[first] = ours + self._members.pop(second, theirs)
        return True


def _disagree(one: Any, other: Any) -> bool:
    if one is None or other is None:
        return False
    return (
        abs(one - other) > _SAME_NUMBER * abs(one) if isinstance(one, float) else bool(one != other)
    )
