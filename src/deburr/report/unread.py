"""Counts the words in a sample that vary between a column's values, and that no rule explains."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import polars as pl

from deburr.errors import ParseError
from deburr.fields.base import Parser
from deburr.fields.meanings import unknown_words
from deburr.values.text import repair_text

_MAX_WORDINGS, _SHOWN = 40, 10
_NEARLY_ALL = 0.9  # such words are the site's label
_LONGEST = 200  # characters


def unread_words(
    parsers: Mapping[int, Parser[Any]], owners: pl.Series, texts: pl.Series
) -> Iterator[tuple[int, dict[str, int]]]:
    """The commonest such phrases in the texts that gave a value, for each source with a parser.

    `owners` has the number of each text's source. Each wording is explained once.
    """
    text = pl.col("text")
    wordings = (
        pl.DataFrame({"owner": owners, "text": texts})
        .group_by("owner", "text")
        .len()
        .drop_nulls()
        .group_by("owner", text.str.replace_all(r"[\P{L}--\p{M}]+", " ").alias("wording"))
        .agg(pl.col("len").sum(), first=text.min(), example=text.max())
        .sort("owner", "len", "first", descending=[False, True, False])
        .select("owner", "example", "len", pl.col("wording").str.contains(r"\p{L}{2}"))
    )
    for owner, rows in groupby(wordings.rows(), itemgetter(0)):
        _, examples, counts, has_word = zip(*rows, strict=True)
        if owner in parsers and len(examples) > 1 and any(has_word):
            yield owner, _varying(parsers[owner], examples, counts)


def _varying(parser: Parser[Any], examples: Sequence[str], counts: Sequence[int]) -> dict[str, int]:
    """The unread phrases, from an example and the count of each wording, the commonest first."""
    phrases = Counter[str]()
    for example, count in zip(examples[:_MAX_WORDINGS], counts, strict=False):
        if len(example) <= _LONGEST:
            phrases.update(dict.fromkeys(_unread(parser, example), count))
    most = _NEARLY_ALL * sum(counts)
    return dict([pair for pair in phrases.most_common() if pair[1] < most][:_SHOWN])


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
