"""`TermFinder.find` for a whole column: Polars matches, and Python judges each set of matches."""

from functools import lru_cache
from string import digits, punctuation

import polars as pl

from deburr.series.distinct import distinct
from deburr.values.names import TAG
from deburr.values.terms import GAP, JOINED, Term, TermFinder, key_part

_ASCII = [*map(chr, range(ord(" ") + 1)), *punctuation, "\x7f"]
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
def _patterns(finder: TermFinder) -> pl.Series:
    """The longest first, since of those that start at one place Polars takes the first."""
    ordered = sorted(finder.terms, key=len, reverse=True)
    return pl.Series([[f" {GAP.join(words)} " for words in ordered]], dtype=pl.List(pl.String))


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
        .with_columns(found=key.str.extract_many(pl.lit(_patterns(finder)), leftmost=True))
        .select(pl.when(opens).then(pl.lit("^")).otherwise(pl.lit("")) + found.list.join(_BETWEEN))
    )
    values, positions = distinct(shapes.to_series())
    assert positions is not None
    outcomes = []
    for shape in values:
        matched = filter(None, shape.removeprefix("^").split(_BETWEEN))
        terms, is_first = [finder.terms[tuple(one.split())] for one in matched], shape[:1] == "^"
        outcomes.append(([terms[at] for at in finder.chosen(terms, is_first)], is_first))
    return outcomes, positions
