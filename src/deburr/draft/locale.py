"""Suggests a source's locale, from its words, currencies, formats and links."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from babel.core import get_global
from babel.languages import get_official_languages

from deburr.errors import ParseError
from deburr.fields.recognition import Member, SampledColumn, hints, words_of
from deburr.locales.currencies import region_currency
from deburr.locales.site_words import bundled_languages, site_words
from deburr.values.money import Money, MoneyReader
from deburr.values.settings import Settings

_TEXTS, _LENGTH = 40, 200  # that are looked at in each column, and characters of each
_MIN_SIGNS = 5  # words or letters, to believe in a language
_MAX_REPEATS = 4  # of one word that count, since it may be a name
_TRADE_WEIGHT = 2  # what a word from the language's word file counts for
_SHORTEST_WORD = 4  # letters; shorter ones belong to many languages
_ENGLISH_WEIGHT = 0.3  # English turns up on the sites of every country
_HOST = re.compile(r"https?://[^/]+?\.([a-z]{2})(?:[/:?]|$)")
_MONTH_FIRST = r"(?:0?[1-9]|1[0-2])/(?:1[3-9]|2\d|3[01])/\d\d"
_DECIMAL_COMMA = r"\d,\d\d(?!\d)"
_DEFAULT_LANGUAGE, _DEFAULT_REGION = "en", "GB"


def prices_in(column: SampledColumn, locale: str | None) -> Iterator[Money]:
    """The prices among some of the column's texts."""
    readers = [MoneyReader(Settings(locale, decimal=mark)) for mark in (",", ".")]
    for text in column.texts[:_TEXTS]:
        # Three digits after a mark are far more often thousands than decimals.
        reader = readers[0] if re.search(r"\.\d{3}(?!\d)", text) else readers[1]
        with suppress(ParseError):
            yield reader.read(text)


def likely_locale(members: Sequence[Member]) -> str | None:
    """The locale that the columns point to, or None if they show nothing of one."""
    columns = [member.column for member in members]
    language = _language(columns)
    region = _linked_region(columns) or _currency_region(members, language)
    if not region and any(column.matching(_MONTH_FIRST) for column in columns):
        region = "US"
    if not language and not region:
        return None
    has_commas = any(column.containing(_DECIMAL_COMMA) > _ENGLISH_WEIGHT for column in columns)
    if region and (not language or (language == _DEFAULT_LANGUAGE and has_commas)):
        spoken = get_official_languages(region, de_facto=True)
        is_english = _DEFAULT_LANGUAGE in spoken and not has_commas
        language = _DEFAULT_LANGUAGE if is_english or not spoken else spoken[0].partition("_")[0]
    return f"{language}_{region or _home_of(language or _DEFAULT_LANGUAGE)}"


def _home_of(language: str) -> str:
    tag: str = get_global("likely_subtags").get(language, _DEFAULT_REGION)
    return _DEFAULT_REGION if language == _DEFAULT_LANGUAGE else tag.rpartition("_")[2]


def _language(columns: Sequence[SampledColumn]) -> str | None:
    texts = (text for one in columns for text in one.texts[:_TEXTS] if "://" not in text)
    keys = [word for column in columns for word in words_of(column.key)]
    text = " ".join([*(one.key for one in columns), *{text[:_LENGTH] for text in texts}]).lower()
    letters, words = Counter(text), Counter(text.split())
    key_letters = {letter for column in columns for letter in column.key.lower()}
    scripts = Counter[str]()
    for letter, count in letters.items():
        scripts[unicodedata.name(letter, "").partition(" ")[0]] += count
    folded = {*keys, *words_of(text)}
    votes: dict[str, float] = {}
    for language, signs in hints("languages").items():
        votes[language] = (
            sum(min(words[word], _MAX_REPEATS) for word in signs.get("words", "").split())
            + sum(letters[letter] for letter in signs.get("letters", ""))
            + _MIN_SIGNS * len(key_letters.intersection(signs.get("letters", "")))  # keys are few
            + sum(scripts[script] for script in signs.get("scripts", ()))
            + _TRADE_WEIGHT * len(folded & _trade_words(language))
        )
    votes[_DEFAULT_LANGUAGE] *= _ENGLISH_WEIGHT
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] >= _MIN_SIGNS else None


@cache
def _trade_words(language: str) -> frozenset[str]:
    """The words in a language's word file, but for those that the English one has too."""
    words = frozenset(one for one in _listed(site_words(language)) if len(one) >= _SHORTEST_WORD)
    return words if language == _DEFAULT_LANGUAGE else words - _trade_words(_DEFAULT_LANGUAGE)


def _listed(data: object) -> Iterator[str]:
    """The entries of all lists in nested tables, folded."""
    if isinstance(data, dict):
        for value in data.values():
            yield from _listed(value)
    elif isinstance(data, list):
        yield from (" ".join(words_of(str(entry))) for entry in data)


def _linked_region(columns: Sequence[SampledColumn]) -> str | None:
    pages = (text for one in columns if not one.has_images for text in one.texts[:_TEXTS])
    links = [text for text in pages if text.startswith("http")]
    endings = Counter(host[1] for link in links if (host := _HOST.match(link)))
    for ending, count in endings.most_common(1):
        region = {"uk": "GB"}.get(ending, ending.upper())
        is_usual = count > len(links) - endings.total()
        if is_usual and region_currency(region) and ending not in hints("generic_domains"):
            return region
    return None


def _currency_region(members: Sequence[Member], language: str | None) -> str | None:
    """The country of the usual currency. A dollar or euro says less than the language does."""
    spoken = language if language in bundled_languages() else None
    columns = (one.column for one in members if one.usual_price)
    codes = Counter(one.currency for own in columns for one in prices_in(own, spoken))
    for code, _ in codes.most_common():
        is_foreign = code == "USD" and language not in (None, _DEFAULT_LANGUAGE)
        if code and not is_foreign and region_currency(code[:2]) == code and code != "EUR":
            return code[:2]
    return None
