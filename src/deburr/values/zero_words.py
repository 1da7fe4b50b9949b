"""Words that stand for 0 in a field that they speak of, such as `Free delivery` for shipping."""

import re
from dataclasses import replace
from functools import cache, lru_cache

from deburr.locales.site_words import bundled_languages, site_words
from deburr.values.lexicon import Token, Tokens
from deburr.values.mentions import mentions_in
from deburr.values.ranges import join_ranges
from deburr.values.settings import Settings
from deburr.values.text import UNSPACED, fold_words, spaced_key
from deburr.values.units import units_for

_STEM = re.compile(f".{{5}}|[{UNSPACED}]")  # so distinct that it counts inside a longer word


@cache
def _subject_words() -> list[tuple[str, str]]:
    tables = (site_words(language).get("subjects", {}) for language in bundled_languages())
    return [
        (subject, "".join(fold_words(word)))
        for table in tables
        for subject, words in table.items()
        for word in words
    ]


@lru_cache(maxsize=1024)
def subjects_of(key: str, locale: str | None) -> tuple[str, ...]:
    """What an input key says that its values are about. `price_incl_shipping` is no shipping."""
    spaced = spaced_key(key)
    words = list(fold_words(spaced))
    found = {
        subject
        for subject, stem in _subject_words()
        if stem in words or (_STEM.match(stem) and any(stem in word for word in words))
    }
    tokens = units_for(Settings(locale)).cut(spaced, widely=False) if found else ()
    is_beside = any("including" in token or "excluding" in token for token in tokens)
    return () if is_beside else tuple(sorted(found))


def zero_word(tokens: Tokens, settings: Settings) -> Token | None:
    """The word that stands for 0 in this field, if the text has one."""
    word = next((token for token in tokens if "zero" in token.meanings), None)
    return word if word and word.meanings["zero"] in (True, *settings.subjects) else None


def says_zero(text: str, tokens: Tokens, settings: Settings) -> bool:
    """Whether the text is a word for 0 with no condition: beside it may be a time or a label."""
    if (word := zero_word(tokens, settings)) is None:
        return False
    if any(token.is_unknown or "excluding" in token for token in tokens):
        return False
    unmarked = Tokens(map(replace, tokens))
    mentions = join_ranges(unmarked, mentions_in(text, unmarked, units_for(settings), "money"))
    if mentions and settings.unit:  # the time may be the value
        return False
    if not all(one.unit and one.unit.dimension == "duration" for one in mentions):
        return False
    word.use_as("zero")
    return True
