"""Counts the words in a sample that vary between a column's values, and that no rule explains."""

from collections import Counter
from functools import lru_cache
from itertools import groupby
from typing import Any

import polars as pl

from deburr.errors import ParseError
from deburr.fields.base import Parser
from deburr.fields.meanings import NUMERIC, unknown_words
from deburr.values.text import repair_text

_MAX_WORDINGS, _SHOWN = 40, 10
_NEARLY_ALL = 0.9  # such words are the site's label
_LONGEST = 200  # characters


def unread_words(parser: Parser[Any], texts: pl.Series) -> dict[str, int]:
    """The commonest such phrases in the texts that gave a value. Each wording is explained once."""
    if parser.type.kind not in NUMERIC or not texts.str.contains(r"\p{L}{2}").any():
        return {}
    listed = texts.drop_nulls().sort()
    wordings = listed.str.replace_all(r"[\P{L}--\p{M}]+", " ").to_list()
    examples, counts = dict(zip(wordings, listed.to_list(), strict=True)), Counter[str]()
    if len(examples) == 1:
        return {}
    for wording, count in Counter(wordings).most_common(_MAX_WORDINGS):
        if len(examples[wording]) <= _LONGEST:
            counts.update(dict.fromkeys(_unread(parser, examples[wording]), count))
    varying = [pair for pair in counts.most_common() if pair[1] < _NEARLY_ALL * len(listed)]
    return dict(varying[:_SHOWN])


@lru_cache(maxsize=1024)
def _unread(parser: Parser[Any], text: str) -> list[str]:
    text = repair_text(text)
    try:
        pieces = parser.explain(text)
    except ParseError:  # it was read only after a rewrite, or by a convention
        return []
    if not any(one.role == "label" and one.text[:1].isalpha() for one in pieces):
        return []
    unknown = unknown_words(text, parser.type.kind, parser.settings)
    runs = groupby(pieces, lambda one: one.role == "label" and one.text[:1].isalpha())
    phrases = ([one.text for one in run] for is_unused, run in runs if is_unused)
    return [" ".join(words).lower() for words in phrases if not unknown.isdisjoint(words)]
