"""Tells which words of a text mean something to the parsers of one kind of value."""

import re
from functools import cache, lru_cache

from deburr.kinds import Kind
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import bundled_languages, site_words
from deburr.values import amount_words, date_words
from deburr.values.lexicon import Lexicon, Token
from deburr.values.quantity_words import number_words, other_number_words
from deburr.values.settings import Settings
from deburr.values.text import fold_words

NUMERIC: tuple[Kind, ...] = ("integer", "decimal", "date", "datetime")
_DATES = ("date", "datetime")
_DIGITS = re.compile("[0-9]+")
_IDLE_ROLES = {"label", "filler", "preposition"}
_NUMBER_ROLES = {"number", "number_word", "magnitude", "zero"}
_DATE_ROLES = {"month", "weekday", "shift", "now", "unit"}
_SHORTEST_FOREIGN = 4  # letters; a shorter word of another language may be anything
_REMEMBERED = 4096


@lru_cache(maxsize=256)
def _lexicon(settings: Settings, is_date: bool) -> Lexicon:
    load = date_words.date_entries if is_date else amount_words.amount_entries
    own = (date_words if is_date else amount_words).own_entries(settings.words)
    return Lexicon(load, settings.locale, own)


def _tokens(text: str, kind: Kind, settings: Settings) -> list[Token]:
    return _lexicon(settings, kind in _DATES).cut(text, _DIGITS)


def _languages(locale: str | None) -> tuple[str, ...]:
    return ("en", resolve_locale(locale).language) if locale else ("en",)


@cache
def _number_words(locale: str | None) -> frozenset[str]:
    return frozenset(
        word
        for language in bundled_languages()
        for phrase in (*number_words(language), *other_number_words(language))
        for word in fold_words(phrase)
        if language in _languages(locale) or len(word) >= _SHORTEST_FOREIGN
    )


@cache
def _negations(locale: str | None) -> frozenset[str]:
    languages = _languages(locale) if locale else bundled_languages()
    tables = (site_words(language).get("boolean", {}) for language in languages)
    phrases = (one for table in tables for one in table.get("negation", ()))
    return frozenset("".join(fold_words(phrase)) for phrase in phrases)


@lru_cache(maxsize=_REMEMBERED)
def states_number(text: str, kind: Kind, settings: Settings) -> bool:
    """Whether a text has a digit or a number word, or for a date, a date word."""
    if any(map(str.isnumeric, text)) or _number_words(settings.locale) & {*fold_words(text)}:
        return True
    roles = _NUMBER_ROLES | _DATE_ROLES if kind in _DATES else _NUMBER_ROLES
    return any(
        not roles.isdisjoint(token.meanings)
        for token in _tokens(text, kind, settings)
        if len(token.key) > 1 or not token.key.isascii()  # not the k of thousands
    )


@lru_cache(maxsize=_REMEMBERED)
def telling_words(text: str, kind: Kind, settings: Settings) -> list[str]:
    """The negations, number words, currencies, units, periods, bounds and the like in a text."""
    known = _negations(settings.locale) | _number_words(settings.locale)
    words = [word for word in text.split() if "".join(fold_words(word)) in known]
    tokens = _tokens(text, kind, settings) if kind in NUMERIC else ()
    return words + [one.text for one in tokens if not one.meanings.keys() <= _IDLE_ROLES]


def unknown_words(text: str, kind: Kind, settings: Settings) -> set[str]:
    """The words that no word file has."""
    return {token.text for token in _tokens(text, kind, settings) if token.is_unknown}
