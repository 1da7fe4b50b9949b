"""`TermFinder.find` for a whole column: Polars matches, and Python judges each set of matches."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from string import digits, punctuation

import polars as pl

from deburr.series.distinct import distinct
from deburr.values.names import TAG
from deburr.values.terms import (
    ANY_DIGIT,
    GAP,
    JOINED,
    Term,
    TermFinder,
    Words,
    key_part,
    words_beside_names,
)

_ASCII = [*map(chr, range(ord(" ") + 1)), *punctuation, "\x7f"]
_SPECIAL = {ANY_DIGIT: "[0-9]", "+": "[+]"}
_BETWEEN = "|"  # no key has it


def keys_of(texts: pl.Series) -> pl.Series:
    """Each text's words as `words_of` gives them, between spaces."""
    rare = texts.filter(texts.str.len_bytes() != texts.str.len_chars())
    others = rare.str.extract_all(r"[^\x00-\x7f]").explode().drop_nulls().unique()
    table = JOINED | {character: key_part(character) for character in (*_ASCII, *others)}
    folded = pl.first().str.replace_all(TAG, "|").str.replace_many(table, leftmost=True)
    spaced = folded.str.replace_all(" {3,}", GAP).str.strip_chars(" ").str.to_lowercase()
    return texts.to_frame().select(" " + spaced + " ").to_series()


@lru_cache(maxsize=1024)
def _pattern(finder: TermFinder) -> str:
    """Any term, the longest first: of those that start at one place, Polars takes the first."""
    forms, names = _by_length(finder.forms), _by_length(finder.names)
    choices = [*forms.items(), *names.items()]
    choices += [
        (n + k, name + GAP + form) for n, name in names.items() for k, form in forms.items()
    ]
    return f" (?:{'|'.join(choice for _, choice in sorted(choices, reverse=True))}) "


def may_be_measure(finder: TermFinder, keys: pl.Series) -> pl.Series:
    """Which keys have a unit after a number that is also a term, as `Mazda 5 door` has."""
    numbers = sorted(
        w[0] for w in finder.forms if len(w) == 1 and not w[0].strip(digits + ANY_DIGIT)
    )
    if not (finder.has_owner and numbers):
        return keys.is_null()
    counts, distances = (
        "|".join(sorted(words_beside_names(kind))) for kind in ("counts", "distances")
    )
    unit = f"(?:{counts}|(?:[0-9]{{3}}{GAP})?(?:{distances}))"
    return keys.str.contains(f" {_tree(numbers)}{GAP}{unit} ")


def _by_length(terms: Iterable[Words]) -> dict[int, str]:
    """A pattern for the terms of each number of words."""
    texts: dict[int, list[str]] = {}
    for words in terms:
        texts.setdefault(len(words), []).append(GAP.join(words))
    return {length: _tree(sorted(own)) for length, own in texts.items()}


def _tree(texts: list[str]) -> str:
    """A pattern for these sorted texts that has each common start once, which is far faster."""
    if texts == [""]:
        return ""
    branches = [
        _SPECIAL.get(first, first) + _tree([text[1:] for text in group])
        for first, group in groupby(texts, key=lambda text: text[:1])
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def found_terms(
    finder: TermFinder, keys: pl.Series
) -> tuple[list[tuple[list[Term], bool]], pl.Series]:
    """The distinct outcomes of `find`, and each key's position among them."""
    key, found = pl.col("key"), pl.col("found")
    first = found.list.first()
    opens = key.str.starts_with(first)
    if not finder.has_owner:
        opens |= key.str.strip_chars_start(f"{digits} ").str.starts_with(first.str.slice(1))
    shapes = (
        keys.to_frame("key")
        .with_columns(found=key.str.extract_all(_pattern(finder)))
        .select(pl.when(opens).then(pl.lit("^")).otherwise(pl.lit("")) + found.list.join(_BETWEEN))
    )
    values, positions = distinct(shapes.to_series())
    assert positions is not None
    outcomes = []
    for shape in values:
        matched = filter(None, shape.removeprefix("^").split(_BETWEEN))
        terms, is_first = (
            [t for one in matched if (t := finder.get(tuple(one.split())))],
            shape[:1] == "^",
        )
        outcomes.append(([terms[at] for at in finder.chosen(terms, is_first)], is_first))
    return outcomes, positions
