"""Known words and phrases, and the cutting of a text into tokens that carry their meanings."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple
from unicodedata import category

from babel import Locale

from deburr.locales.place import place_of
from deburr.locales.site_words import bundled_languages, notation
from deburr.values.shape import Explanation
from deburr.values.text import fold_repaired, repair_text

Meanings = Mapping[str, Any]  # by role; a word may have several
DISPUTED = "disputed"  # the role of a word on which languages disagree

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\ud7af"  # each character is an atom
# Vowel signs and accents, from Latin to Tibetan, which Python's \w leaves out.
_SIGNS = "".join(c for c in map(chr, range(0x300, 0x1000)) if category(c)[0] == "M")
_LETTER = f"(?:[^\\W\\d_{SUPERSCRIPTS}{FRACTIONS}{_UNSPACED}]|(?![{_UNSPACED}])[{_SIGNS}])"
_ATOM = re.compile(f"( ?)({_LETTER}+|[0-9]+|[{SUPERSCRIPTS}]+|[^ ])")
_GLUED_CODES = "|".join(notation("prices")["glued_codes"])
# Where words were run together: perMonth, EURMonthly, MEUR.
_GLUE = re.compile(
    r"(?<=[a-zà-ÿ]{2})(?=[A-ZÀ-Þ])|(?<=[A-Z]{3})(?=[A-Z][a-z]{2})"
    rf"|(?<![A-Za-z][MkT])(?<=[MkT])(?=(?:{_GLUED_CODES})\b)"
)
_SAME_SIGN = {"’": "'", "ʼ": "'", "–": "-", "—": "-", "−": "-", "‒": "-", "―": "-", "⁄": "/"}


class Entry(NamedTuple):
    phrase: str
    role: str
    value: Any = True
    cased: bool = False  # counts only in this letter case


@dataclass(slots=True)
class Token:
    text: str
    key: str  # folded
    glued: bool  # no space stands before it
    meanings: Meanings
    used_as: str = ""  # the `Explanation.role` that a parser gave it, if any did
    wording: str = ""  # output only

    def use_as(self, role: str, wording: str = "") -> None:
        """Record what the parser made of this token. The wording defaults to the role."""
        self.used_as, self.wording = role, wording or role

    def explanation(self) -> Explanation:
        """How the token was read. One that no rule used is a label."""
        return Explanation(self.text, self.used_as or "label", self.wording or "label")

    @property
    def is_word(self) -> bool:
        return self.text[:1].isalpha()

    @property
    def is_unknown(self) -> bool:
        return not self.meanings and self.text[:1].isalpha()

    def __contains__(self, role: str) -> bool:
        return role in self.meanings


EDGE = Token("", "", False, {})  # what lies beyond both ends of a text

Loader = Callable[[Locale], Iterable[Entry]]


@lru_cache(maxsize=16384)
def _key(atom: str) -> str:
    return fold_repaired(atom) if atom[0].isalpha() else _SAME_SIGN.get(atom, atom)


def _atoms(phrase: str) -> list[str]:
    if phrase.isascii() and phrase.replace(" ", "").isalpha():
        return phrase.split()
    return [atom for _, atom in _ATOM.findall(repair_text(phrase)) if atom != "."]


class _Table:
    def __init__(self) -> None:
        self.meanings: dict[str, dict[str, Any]] = {}  # a cased phrase has "=" before it
        self.starts: set[str] = set()

    def add(self, entries: Iterable[Entry]) -> "_Table":
        """An earlier entry keeps its meaning."""
        for entry in entries:
            atoms = _atoms(entry.phrase)
            key = ""
            for atom in atoms:
                key += " " + _key(atom)
                self.starts.add(key)
            if atoms:
                key = "= " + " ".join(atoms) if entry.cased else key
                self.meanings.setdefault(key, {}).setdefault(entry.role, entry.value)
        return self


@cache
def _table(load: Loader, locale: str) -> _Table:
    return _Table().add(load(Locale.parse(locale)))


@cache
def _other_languages(load: Loader) -> _Table:
    merged = _Table()
    for language in bundled_languages():
        table = _table(load, language)
        merged.starts |= table.starts
        for key, meanings in table.meanings.items():
            if len(key.lstrip("= ")) == 1 and key.isascii():
                continue  # a lone letter says too little in a language that the site may not use
            known = merged.meanings.setdefault(key, {})
            for role, value in meanings.items():
                if known.setdefault(role, value) != value:
                    known[DISPUTED] = True
    return merged


class Lexicon:
    """The user's words, the locale's, English, and only for what is left the other languages."""

    def __init__(self, load: Loader, locale: str | None, own: Iterable[Entry] = ()) -> None:
        self._load = load
        self._own = _Table().add(own)
        self._names = list(dict.fromkeys([str(place_of(locale).cldr) if locale else "en", "en"]))

    @cached_property
    def _near(self) -> list[_Table]:
        tables = [_table(self._load, name) for name in self._names]
        return [self._own, *tables] if self._own.meanings else tables

    def cut(self, text: str, number: re.Pattern[str], *, widely: bool = True) -> list[Token]:
        """`number` says what belongs to one number. Such a piece has the role "number"."""
        tokens = self._cut(text, number, self._near)
        unknown = {token.text for token in tokens if token.is_unknown}
        if not unknown or not widely:
            return tokens
        if _GLUE.search(text):
            text = _ATOM.sub(lambda a: _GLUE.sub(" ", a[0]) if a[2] in unknown else a[0], text)
            tokens = self._cut(text, number, self._near)
        if any(token.is_unknown for token in tokens):
            tokens = self._cut(text, number, [*self._near, _other_languages(self._load)])
        return tokens

    def _cut(self, text: str, number: re.Pattern[str], tables: list[_Table]) -> list[Token]:
        tokens, at = [], 0
        while atom := _ATOM.match(text, at):
            start = atom.start(2)
            glued = 0 < start == at
            phrase = None if atom[2][0] in "0123456789" else self._phrase(text, atom, tables)
            if phrase:
                at, key, meanings = phrase
            elif digits := number.match(text, start):
                at, key, meanings = digits.end(), digits[0], {"number": digits}
            else:
                at, key, meanings = atom.end(), _key(atom[2]), {}
            tokens.append(Token(text[start:at], key, glued, meanings))
        return tokens

    def _phrase(
        self, text: str, first: re.Match[str], tables: list[_Table]
    ) -> tuple[int, str, Meanings] | None:
        """The longest known phrase from here on, with the dots inside and after it."""
        found, key, written = None, "", "="
        atom: re.Match[str] | None = first
        while atom:
            key, written = f"{key} {_key(atom[2])}", f"{written} {atom[2]}"
            if not any(key in table.starts for table in tables):
                break
            end = atom.end()
            if atom[2][-1].isalpha() and text.startswith(".", end):
                end += 1
            if meanings := self._meanings(key, written, tables):
                found = end, key[1:], meanings
            atom = _ATOM.match(text, end)
        return found

    def _meanings(self, key: str, written: str, tables: list[_Table]) -> Meanings:
        meanings: dict[str, Any] = {}
        for rank, table in enumerate(tables):
            if meanings and (rank >= len(self._near) or tables[rank - 1] is self._own):
                break
            meanings = table.meanings.get(key, {}) | table.meanings.get(written, {}) | meanings
        return meanings


class Tokens(list[Token]):
    def at(self, position: int) -> Token:
        return self[position] if 0 <= position < len(self) else EDGE

    def mark(self, first: int, last: int, role: str, wording: str = "") -> None:
        for token in self[first : last + 1]:
            token.use_as(role, wording)
