"""Known words and phrases, and the cutting of a text into tokens that carry their meanings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple
from unicodedata import category

from babel import Locale

from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import fallback_languages, notation
from deburr.locales.stored import stored
from deburr.values.shape import Explanation
from deburr.values.text import UNSPACED, fold_repaired, repair_text

Meanings = Mapping[str, Any]  # by role; a word may have several
DISPUTED = "disputed"  # the role of a word on which languages disagree

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
# Each of these is an atom by itself. Lao, Burmese, Khmer and Korean too glue words to units.
_SINGLE = UNSPACED + "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff\u3100-\u33ff\ua000-\ud7af"
# Vowel signs and accents, from Latin to Tibetan, which Python's \w leaves out.
VOWEL_SIGNS = "".join(c for c in map(chr, range(0x300, 0x1000)) if category(c)[0] == "M")
_LETTER = f"(?:[^\\W\\d_{SUPERSCRIPTS}{FRACTIONS}{_SINGLE}]|(?![{_SINGLE}])[{VOWEL_SIGNS}])"
# An atom is the least that a phrase is made of: a word, a run of digits, or one other character.
_ATOM = re.compile(f"( ?)({_LETTER}+|[0-9]+|[{SUPERSCRIPTS}]+|[^ ])")
_GLUED_CODES = "|".join(notation("prices")["glued_codes"])
# Where words were run together: perMonth, EURMonthly, MEUR.
_GLUE = re.compile(
    r"(?<=[a-zà-ÿ]{2})(?=[A-ZÀ-Þ])|(?<=[A-Z]{3})(?=[A-Z][a-z]{2})"
    rf"|(?<![A-Za-z][MkT])(?<=[MkT])(?=(?:{_GLUED_CODES})\b)"
)
_SAME_SIGN = {"’": "'", "ʼ": "'", "–": "-", "—": "-", "−": "-", "‒": "-", "―": "-", "⁄": "/"}
_REMEMBERED = 16384  # phrases


class Entry(NamedTuple):
    """One meaning of a phrase: its role, and a value such as a unit's name."""

    phrase: str
    role: str
    value: Any = True
    cased: bool = False  # counts only in this letter case


@dataclass(slots=True)
class Token:
    """A number, a known phrase, an unknown word or a sign in a text."""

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
        """Whether it starts with a letter."""
        return self.text[:1].isalpha()

    @property
    def is_unknown(self) -> bool:
        """Whether it is a word that the lexicon lacks."""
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


def keys_of(phrase: str) -> list[str]:
    """The folded words, digits and signs that a phrase is made of, without its dots."""
    return list(map(_key, _atoms(phrase)))


@lru_cache(maxsize=16384)
def _initial(phrase: str) -> str:
    """The first character of a phrase's key; empty for a phrase without atoms."""
    atoms = _atoms(phrase)
    return _key(atoms[0])[0] if atoms else ""


class _Section(NamedTuple):
    """The phrases whose keys have one initial."""

    meanings: dict[str, dict[str, Any]]  # by key; a cased phrase has "=" before it
    starts: set[str]  # each key, and its first atoms


_ByInitial = dict[str, list[tuple[Any, ...]]]  # entries as plain tuples, which load faster


def _by_initial(entries: Iterable[Entry]) -> _ByInitial:
    found: _ByInitial = defaultdict(list)
    for entry in entries:
        start = entry.phrase.lstrip()[:2]  # a letter and its accent, if it has one
        found[_initial(start if start[:1].isalpha() else entry.phrase)].append(tuple(entry))
    return found


@stored
def _bundled_entries(load: Loader, locale: str) -> _ByInitial:
    return _by_initial(load(Locale.parse(locale)))


class _Table(dict[str, _Section]):
    """Phrases by initial. Few of a locale's thousands are met, so a section is built on demand."""

    def __init__(self, entries: _ByInitial) -> None:
        self.entries = entries

    def __missing__(self, initial: str) -> _Section:
        section = _Section({}, set())
        for entry in map(Entry._make, self.entries.get(initial, ())):
            atoms, key = _atoms(entry.phrase), ""
            for atom in atoms:
                key += " " + _key(atom)
                section.starts.add(key)
            key = "= " + " ".join(atoms) if entry.cased else key
            # An earlier entry keeps its meaning.
            section.meanings.setdefault(key, {}).setdefault(entry.role, entry.value)
        self[initial] = section
        return section


@cache
def _table(load: Loader, locale: str) -> _Table:
    return _Table(_bundled_entries(load, locale))


class _AllLanguages(dict[str, _Section]):
    """The sections of every fallback language, merged on demand."""

    def __init__(self, load: Loader) -> None:
        self._load = load

    def __missing__(self, initial: str) -> _Section:
        merged = _Section({}, set())
        for language in fallback_languages(initial):
            section = _table(self._load, language)[initial]
            merged.starts.update(section.starts)
            for key, meanings in section.meanings.items():
                if len(key.lstrip("= ")) == 1 and key.isascii():
                    continue  # a lone letter says too little in a language the site may not use
                known = merged.meanings.setdefault(key, {})
                for role, value in meanings.items():
                    if known.setdefault(role, value) != value:
                        known[DISPUTED] = True
        self[initial] = merged
        return merged


_all_languages = cache(_AllLanguages)
_Sections = Mapping[str, _Section]


class Lexicon:
    """Cuts text into tokens, and looks up their meanings.

    The user's words, the locale's, English, and only for what is left the other languages.
    """

    def __init__(self, load: Loader, locale: str | None, own: Iterable[Entry] = ()) -> None:
        self._load = load
        repaired = (entry._replace(phrase=repair_text(entry.phrase)) for entry in own)
        self._own = _Table(_by_initial(repaired))
        self._names = list(
            dict.fromkeys([str(resolve_locale(locale).cldr) if locale else "en", "en"])
        )
        self._look_up = lru_cache(_REMEMBERED)(self._looked_up)

    @cached_property
    def _near(self) -> list[_Sections]:
        """The tables that are always consulted, in order of rank."""
        tables: list[_Sections] = [_table(self._load, name) for name in self._names]
        return [self._own, *tables] if self._own.entries else tables

    def near_entries(self) -> Iterator[Entry]:
        """Every entry that `cut` can find without `widely`."""
        for table in (self._own, *(_table(self._load, name) for name in self._names)):
            for entries in table.entries.values():
                yield from map(Entry._make, entries)

    def cut(self, text: str, number: re.Pattern[str], *, widely: bool = True) -> list[Token]:
        """Cut the text into tokens.

        A match of `number` gets the role "number". With `widely`, unknown words are looked up in
        the other languages too.
        """
        tokens = self._cut(text, number, widely=False)
        unknown = {token.text for token in tokens if token.is_unknown}
        if not unknown or not widely:
            return tokens
        if _GLUE.search(text):
            text = _ATOM.sub(lambda a: _GLUE.sub(" ", a[0]) if a[2] in unknown else a[0], text)
            tokens = self._cut(text, number, widely=False)
        if any(token.is_unknown for token in tokens):
            tokens = self._cut(text, number, widely=True)
        return tokens

    def _cut(self, text: str, number: re.Pattern[str], *, widely: bool) -> list[Token]:
        tokens, at = [], 0
        while atom := _ATOM.match(text, at):
            start = atom.start(2)
            glued = 0 < start == at
            phrase = None if atom[2][0] in "0123456789" else self._phrase(text, atom, widely)
            if phrase:
                at, key, meanings = phrase
            elif digits := number.match(text, start):
                at, key, meanings = digits.end(), digits[0], {"number": digits}
            else:
                at, key, meanings = atom.end(), _key(atom[2]), {}
            tokens.append(Token(text[start:at], key, glued, meanings))
        return tokens

    def _phrase(
        self, text: str, first: re.Match[str], widely: bool
    ) -> tuple[int, str, Meanings] | None:
        """The longest known phrase from here on, with the dots inside and after it."""
        found = None
        atoms: tuple[str, ...] = ()
        atom: re.Match[str] | None = first
        while atom and (known := self._look_up(atoms := (*atoms, atom[2]), widely)):
            end, (key, meanings) = atom.end(), known
            if atom[2][-1].isalpha() and text.startswith(".", end):
                end += 1
            if meanings:
                found = end, key, meanings
            atom = _ATOM.match(text, end)
        return found

    def _looked_up(self, atoms: tuple[str, ...], widely: bool) -> tuple[str, Meanings] | None:
        """The key and the meanings of these atoms; None where no phrase starts with them."""
        tables = [*self._near, _all_languages(self._load)] if widely else self._near
        sections = [table[_key(atoms[0])[0]] for table in tables]
        key = " " + " ".join(map(_key, atoms))
        if not any(key in section.starts for section in sections):
            return None
        return key[1:], self._meanings(key, "= " + " ".join(atoms), sections)

    def _meanings(self, key: str, written: str, sections: list[_Section]) -> Meanings:
        """The roles of a phrase. The user's replace all others; other languages only fill a gap."""
        meanings: dict[str, Any] = {}
        for rank, section in enumerate(sections):
            if meanings and (rank >= len(self._near) or (rank == 1 and self._own.entries)):
                break
            meanings = section.meanings.get(key, {}) | section.meanings.get(written, {}) | meanings
        return meanings


class Tokens(list[Token]):
    """The tokens of one text, in order."""

    def at(self, position: int) -> Token:
        """The token at a position, or EDGE beyond either end."""
        return self[position] if 0 <= position < len(self) else EDGE

    def mark(self, first: int, last: int, role: str, wording: str = "") -> None:
        """Record one use for the tokens from `first` to `last`, inclusive."""
        for token in self[first : last + 1]:
            token.use_as(role, wording)
