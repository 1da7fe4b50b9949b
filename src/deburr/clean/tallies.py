"""Counts, for each segment, what the values of one field show to the survey."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import polars as pl

from deburr.clean.labels import tally_read, tally_refused
from deburr.clean.nodes import Node
from deburr.clean.problems import NO_VALUE, Problems
from deburr.clean.read_location import Evidence
from deburr.clean.working import Segment
from deburr.fields.survey import EXAMPLES, Tallies, Tally
from deburr.series.distinct import coded, first_in_order
from deburr.series.rows import index, nulled
from deburr.values.settings import OPEN

BySegment = dict[Segment, Tallies]


def count_without_value(into: BySegment, block: Problems, segments: Sequence[Segment]) -> None:
    """Count the texts that stated no value, which health watches."""
    if block.effect != "blank" or block.which is None:
        return
    is_counted = np.array([one.code == NO_VALUE for one in block.refusals])[block.which]
    rows = np.unique(block.rows[is_counted])
    for segment in segments:
        start, stop = np.searchsorted(rows, [segment.start, segment.start + segment.height])
        tallies = into.setdefault(segment, {})
        tallies.setdefault(NO_VALUE, Tally()).votes[NO_VALUE] += int(stop - start)


def tally_labels(into: BySegment, evidence: Evidence, segments: list[Segment]) -> None:
    """Note for each segment what its values show of a label."""
    _, distinct, node, texts, refused = evidence
    read, refused_rows = texts, np.zeros(0, np.int64)
    if refused:
        is_refused = np.zeros(len(texts), bool)
        is_refused[refused] = True
        read = nulled(texts, is_refused)
        refused_rows = np.flatnonzero(distinct.spread_array(is_refused, False))
    by_row, bounds = distinct.spread(read), _bounds(segments, node)
    for segment, start, stop in zip(segments, bounds, bounds[1:], strict=False):
        tallies = into.setdefault(segment, {})
        own = by_row if len(segments) == 1 else by_row.slice(start, stop - start)
        if count := own.count():
            tally_read(tallies, read if len(segments) == 1 else own, count)
        if refused and len(rows := refused_rows[(start <= refused_rows) & (refused_rows < stop)]):
            at = index(rows) if distinct.positions is None else distinct.positions[index(rows)]
            tally_refused(tallies, Counter(texts[at].to_list()))


def tally_votes(
    into: BySegment, evidence: Evidence, segments: list[Segment], counted_only: tuple[str, ...]
) -> None:
    """Count each segment's answers to the survey's questions."""
    votes, distinct, node, *_ = evidence
    if not (asked := {question: own for question, own in votes.items() if own.count()}):
        return
    bounds = _bounds(segments, node)
    for question, own in asked.items():
        answers, of_values = coded(own)
        of_values = of_values + 1  # 0 is no answer
        codes = distinct.spread_array(of_values, 0)
        quotes = question not in counted_only
        for segment, start, stop in zip(segments, bounds, bounds[1:], strict=False):
            tally, part = Tally(), codes[start:stop]
            for code, count in enumerate(np.bincount(part).tolist()):
                if code and count:
                    tally.votes[answer := answers[code - 1]] = count
                    if quotes and answer != OPEN:
                        texts = (
                            distinct.values.filter(pl.Series(of_values == code))
                            if len(segments) == 1
                            else node.text[start:stop].filter(pl.Series(part == code))
                        )
                        tally.examples[answer] = first_in_order(texts, EXAMPLES)
            into.setdefault(segment, {}).setdefault(question, Tally()).add(tally)


def _bounds(segments: list[Segment], node: Node) -> list[int]:
    """Where each segment's values start among the node's, and where the last one's end."""
    bounds = list(accumulate((segment.height for segment in segments), initial=0))
    return bounds if node.rows is None else np.searchsorted(node.rows.to_numpy(), bounds).tolist()
