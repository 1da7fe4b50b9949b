"""Finds a vocabulary's terms in a longer text, such as the make and the model in a title."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from string import digits
from typing import NamedTuple

from deburr.locales.site_words import data_file
from deburr.values.names import TAG
from deburr.values.text import fold_character

# A key is a text's folded words, each between spaces of its own, so that matches never overlap.
GAP = "  "
# The pairs that fold otherwise than their characters: 1.6 is one word, and a lone + is none.
JOINED = {f"{a}{mark}{b}": f"{a}_{b}" for a in digits for mark in ".," for b in digits}
JOINED[" +"] = GAP
ANY_DIGIT = "?"  # no key has it
WILDCARD = re.compile(r"(?<=[\w#])#|#(?!\d)")  # the # of `#1` is itself

_PIECE = re.compile(rf"{TAG}|[0-9][.,][0-9]| \+|[A-Za-z]+|.", re.DOTALL)
_SEAM = re.compile(
    r"(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
)
_NUMBER = re.compile("[0-9][0-9_]*")
_YEAR = re.compile("(?:19|20)[0-9]{2}")
_HOLDING = " ,;:/|!-–—·•"
_MAX_SEAMS = 4  # a term with more is found only with all of them open, shut, or as written
_SHORTEST_WORD = 4  # away from its owner, a shorter term without a digit is more often a trim
_REMEMBERED = 4096  # texts, and runs of words for each finder
_MASKED = str.maketrans(dict.fromkeys(digits, ANY_DIGIT))

Words = tuple[str, ...]


class Term(NamedTuple):
    value: str | None  # None for the owner's name alone
    written: str = ""  # as the vocabulary spells it
    is_owned: bool = False  # it stands right after the owner's name, or starts with it


class Word(NamedTuple):
    folded: str
    start: int
    stop: int


class Match(NamedTuple):
    term: Term
    words: Sequence[Word]


@lru_cache(maxsize=8192)
def key_part(piece: str) -> str:
    """What a character, or a run of ASCII letters, is in a key."""
    if piece in JOINED:
        return JOINED[piece]
    if len(piece) > 1:
        return piece.lower() if piece.isalpha() else GAP
    if piece in "+#":
        return f"{GAP}{piece}{GAP}"
    folded = fold_character(piece).lower()
    return folded if all(unicodedata.category(c)[0] in "LMN" for c in folded) else GAP


@lru_cache(_REMEMBERED)  # several fields search one title
def words_of(text: str) -> tuple[Word, ...]:
    """The folded words of a text, with their places in it."""
    words: list[Word] = []
    word, start, at = "", 0, 0
    for piece in [*_PIECE.findall(text), " "]:
        if (part := key_part(piece)).startswith(GAP):
            if word:
                words.append(Word(word, start, at))
            if part != GAP:
                words.append(Word(piece, at, at + 1))
            word, start = "", at + len(piece)
        else:
            word += part
        at += len(piece)
    return tuple(words)


def folded_words(text: str) -> Words:
    """The words of `words_of`, without their places."""
    return tuple("".join(map(key_part, _PIECE.findall(text))).split())


@cache
def words_beside_names(kind: str) -> frozenset[str]:
    """The folded words, of one kind, that stand beside a name and are no part of it."""
    return frozenset(folded_words(data_file("beside_names")[kind]))


def measure_length(words: Words) -> int:
    """How many of these words, from the first, are a measure such as `120 000 km`. 0 if none."""
    number, second, third = (*words, "", "", "")[:3]
    if not _NUMBER.fullmatch(number):
        return 0
    distances = words_beside_names("distances")
    if third in distances and re.fullmatch("[0-9]{1,3} [0-9]{3}", f"{number} {second}"):
        return 3
    is_distance = second in distances and not _NUMBER.fullmatch(third)  # `km 0` is a label
    return 2 if is_distance or second in words_beside_names("counts") else 0


def _spacings(term: str) -> set[tuple[str, ...]]:
    """The words of a term, however it is spaced: `CX-5`, `CX 5` and `CX5`."""
    written, opened = folded_words(term), _SEAM.sub(" ", term)
    parts = written if opened == term else folded_words(opened)
    if not parts:
        return set()
    seams = len(parts) - 1
    if seams > _MAX_SEAMS:
        return {written, ("".join(parts),), parts}
    spacings = [parts[:1]]
    for part in parts[1:]:
        shut = [(*words[:-1], words[-1] + part) for words in spacings]
        spacings = [*shut, *((*words, part) for words in spacings)]
    return {written, *spacings}


def _forms(term: str, value: str) -> Iterator[Words]:
    """A term's words in each spacing, with `ANY_DIGIT` for each `#`."""
    if term == value or not WILDCARD.search(term):
        yield from _spacings(term)
        return
    # Where two fillings of the term differ, it has a #.
    zeros, ones = (sorted(_spacings(WILDCARD.sub(digit, term)), key=_masked) for digit in "01")
    for zero, one in zip(zeros, ones, strict=True):
        pairs = zip(" ".join(zero), " ".join(one), strict=True)
        yield tuple("".join(a if a == b else ANY_DIGIT for a, b in pairs).split())


def _masked(words: Words) -> str:
    return " ".join(words).translate(_MASKED)


def _filled(term: str, words: Words) -> str:
    """The term with the digits that the words have for its `#`."""
    own = iter(re.findall("[0-9]", "".join(words)))
    return re.sub(f"[0-9]|{WILDCARD.pattern}", lambda match: next(own, match[0]), term)


class TermFinder:
    """Finds terms, given with their values. Of two that are spelled alike, the first counts.

    `owner` has the names of what the terms belong to, as models do to a make.
    """

    def __init__(self, terms: Iterable[tuple[str, str]], owner: Iterable[str] = ()) -> None:
        self.names = sorted({words for name in owner for words in _spacings(name)})
        self.has_owner = bool(self.names)
        self._prefixes = tuple(map("".join, self.names))
        self.forms: dict[Words, Term] = {}
        self._with_digits: dict[str, list[Words]] = {}  # by their masked text
        for written, value in dict.fromkeys(terms):
            for words in _forms(written, value):
                self.forms.setdefault(words, Term(value, written))
                if ANY_DIGIT in "".join(words):
                    self._with_digits.setdefault(_masked(words), []).append(words)
        self._longest = max(map(len, self.forms), default=0) + max(map(len, self.names), default=0)
        self._starts = {words[0].translate(_MASKED) for words in (*self.forms, *self.names)}
        self.get = lru_cache(_REMEMBERED)(self._term)

    def _own(self, words: Words) -> Term | None:
        if term := self.forms.get(words):
            return term
        for form in self._with_digits.get(_masked(words), ()):
            if all(a in (b, ANY_DIGIT) for a, b in zip("".join(form), "".join(words), strict=True)):
                return Term(self.forms[form].value, _filled(self.forms[form].written, words))
        return None

    def _term(self, words: Words) -> Term | None:
        """The term that is just these words: alone, after the owner's name, or that name."""
        if term := self._own(words):
            is_owned = words not in self.names and "".join(words).startswith(self._prefixes)
            return term._replace(is_owned=is_owned)
        for name in self.names:
            if words[: len(name)] == name and (term := self._own(words[len(name) :])):
                return term._replace(is_owned=True)
        return Term(None) if words in self.names else None

    def matches(self, words: Sequence[Word]) -> list[Match]:
        """The longest term at each place, from left to right."""
        folded, found, end = tuple(word.folded for word in words), [], 0
        for at, word in enumerate(folded):
            if at >= end and word.translate(_MASKED) in self._starts:
                for stop in range(min(at + self._longest, len(folded)), at, -1):
                    term = self.get(folded[at:stop])
                    if term and not self._is_measure(term, folded[stop - 1 : stop + 2]):
                        found.append(Match(term, words[at : (end := stop)]))
                        break
        return found

    def _is_measure(self, term: Term, words: Words) -> bool:
        is_number = term.written.isdecimal() or (term.value or "").isdecimal()
        return self.has_owner and is_number and measure_length(words) > 0

    def unlisted(self, text: str) -> str | None:
        """The name that follows the owner's in a text, past any years and measures.

        It is one word as written, with a lone letter or digit after it: `Zorbo-X`, `Zorbo 7`.
        """
        words = words_of(text)
        folded = tuple(word.folded for word in words)
        named = (match for match in self.matches(words) if match.term.value is None)
        if not (owner := next(named, None)):
            return None
        at = words.index(owner.words[-1]) + 1
        while at < len(words) and (
            skipped := measure_length(folded[at : at + 3]) or bool(_YEAR.fullmatch(folded[at]))
        ):
            at += skipped
        if at == len(words) or not folded[at].isalnum():  # `1.6` is an engine
            return None
        if text[words[at - 1].stop : words[at].start].strip(_HOLDING):  # `€ 299`, `(new)`
            return None
        start = words[at].start
        is_prose = text[start : words[at].stop].islower() and folded[at].isalpha()
        if folded[at] in words_beside_names("sales") or (is_prose and not text.islower()):
            return None
        while (at := at + 1) < len(words):
            gap = text[words[at - 1].stop : words[at].start]
            is_suffix = gap == " " and len(folded[at]) == 1 and folded[at].isalnum()
            if gap not in ("-", ".") and (not is_suffix or measure_length(folded[at : at + 3])):
                break
        return text[start : words[at - 1].stop]

    def find(self, words: Sequence[Word]) -> tuple[list[Match], bool]:
        """The matches that count, and whether the text opens with a term."""
        matches = self.matches(words)
        if not matches:
            return [], False
        before = words[: words.index(matches[0].words[0])]
        # A year may stand before a make.
        opens = not before or (
            not self.has_owner and not "".join(w[0] for w in before).strip(digits)
        )
        return [matches[at] for at in self.chosen([m.term for m in matches], opens)], opens

    def chosen(self, terms: Sequence[Term], opens: bool) -> list[int]:
        """The positions of those terms of a text that count. Several values are a conflict.

        With an owner, the term right after its name wins, and else one that opens the text.
        """
        if not self.has_owner:
            return list(range(len(terms)))
        if owned := [at for at, term in enumerate(terms) if term.is_owned]:
            return owned
        is_named = any(term.value is None for term in terms)
        if opens and terms[0].value and not (is_named and terms[0].written.isdecimal()):
            return [0]
        return [at for at, term in enumerate(terms) if _is_telling(term.written)]


def _is_telling(term: str) -> bool:
    """Whether a term is a name wherever it stands. A number may be a year, and `GT` a trim."""
    has_digit = any(map(str.isdecimal, term))
    return any(map(str.isalpha, term)) and (has_digit or len(term) >= _SHORTEST_WORD)


def without_words(text: str, words: Iterable[Word]) -> str:
    """The text less these words of it, and less the punctuation that held them."""
    kept, at = [], 0
    for word in sorted(words, key=lambda word: word.start):
        kept.append(text[at : word.start])
        at = word.stop
    parts = (re.sub(TAG, " ", part).strip(_HOLDING) for part in (*kept, text[at:]))
    return " ".join(" ".join(part for part in parts if part != ".").split())
