"""Finds the words that a site puts before or after nearly all values of a column.

Only refused texts are cut into words, and only they are read again without the label. The texts
that were read as they are tell just how they all begin. Both add up the same in any order.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from os.path import commonprefix
from typing import Any, NamedTuple

import polars as pl

from deburr.fields.base import Parser
from deburr.fields.meanings import telling_words
from deburr.fields.survey import EXAMPLES, Decision, Finding, Tallies, Tally
from deburr.values.settings import OPEN

BEFORE, AFTER = SIDES = "label_before", "label_after"
_READ = "start_of_read_values"
_NEARLY_ALL = 0.9
_MIN_VALUES, _MIN_DIFFERENT = 5, 2
_MAX_WORDS = 6
_DIGIT = re.compile("[0-9]")
_WORD = re.compile(r"[^\W\d_][^\d€$£%+<>~]*")


class Label(NamedTuple):
    """The words before and after a column's values."""

    before: str = ""
    after: str = ""

    def cuts(self, text: str) -> Iterator[tuple[str, str, str]]:
        """Each way to part a text in label, value and label. The least is cut off first."""
        words = text.split(" ")
        most_before = len(self.before.split()) if text.startswith(f"{self.before} ") else 0
        most_after = len(self.after.split()) if text.endswith(f" {self.after}") else 0
        for after in range(most_after + 1):
            for start in range(most_before + 1):
                if (start or after) and start < (stop := len(words) - after):
                    yield (
                        " ".join(words[:start]),
                        " ".join(words[start:stop]),
                        " ".join(words[stop:]),
                    )


def may_drop(before: str, value: str, after: str, parser: Parser[Any]) -> bool:
    """Whether the value means the same without the words around it."""
    type = parser.type
    if after and value[-1].isdecimal() and type.has_unit:  # it may be a unit that nobody knows
        return False
    whole, left = (
        telling_words(_DIGIT.sub("9", text), type.kind, parser.settings)
        for text in (f"{before} {value} {after}".strip(), value)
    )
    return whole == left


@lru_cache(maxsize=4096)
def _edges(text: str) -> list[tuple[str, str]]:
    """Each run of words that starts or ends a text, with its side."""
    words, edges = text.split(" "), []
    for side, step in ((BEFORE, 1), (AFTER, -1)):
        inward = words[::step][:-1][:_MAX_WORDS]
        for count, word in enumerate(inward, 1):
            if not _WORD.fullmatch(word):
                break
            edges.append((side, " ".join(inward[:count][::step])))
    return edges


def tally_read(tallies: Tallies, texts: pl.Series, count: int) -> None:
    """Note how all of `count` values begin that needed no label cut off."""
    first = str(texts.min())
    start = commonprefix([first, str(texts.max())]) if first[:1].isalpha() else ""  # noqa: RUF071
    if _READ not in tallies:
        tallies[_READ] = Tally()
    tallies[_READ].votes[start] += count


def tally_refused(tallies: Tallies, texts: Mapping[str, int]) -> None:
    """Count the words at both ends of the refused texts."""
    found = {side: Tally(Counter({OPEN: sum(texts.values())})) for side in SIDES}
    for text in sorted(texts):
        for side, words in _edges(text):
            found[side].votes[f" {words}"] += texts[text]  # the space keeps it apart from OPEN
            if len(examples := found[side].examples.setdefault(f" {words}", [])) < EXAMPLES:
                examples.append(text)
    for side, tally in found.items():
        tallies.setdefault(side, Tally()).add(tally)


def decide_label(tallies: Tallies) -> Decision:
    """On each side, the longest run of words that nearly all values share."""
    decision = Decision({}, [])
    starts = tallies[_READ].votes if _READ in tallies else Counter[str]()
    for side in SIDES:
        tally = tallies.get(side, Tally())
        total, shared = tally.waiting + starts.total(), {}
        for vote, examples in tally.examples.items() if total >= _MIN_VALUES else ():
            words, count = vote[1:], tally.votes[vote]
            if side == BEFORE and all(start.startswith(f"{words} ") for start in starts):
                count += starts.total()
            is_varied = len(examples) >= _MIN_DIFFERENT or count > tally.votes[vote]
            if is_varied and count >= _NEARLY_ALL * total:
                shared[words] = count
        if shared:
            decision.conventions[side] = label = max(shared, key=len)
            example, waiting = tally.examples[f" {label}"][0], tally.votes[f" {label}"]
            evidence = f"{shared[label]:,} of {total:,} values have it, such as {example[:80]!r}"
            decision.findings.append(Finding(side, label, "values", evidence, waiting))
    return decision
