"""Finds a vocabulary's terms in a longer text, such as the make and the model in a title."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from string import digits
from typing import NamedTuple

from deburr.values.names import TAG
from deburr.values.text import fold_character

# A key is a text's folded words, each between spaces of its own, so that matches never overlap.
GAP = "  "
# The pairs that fold otherwise than their characters: 1.6 is one word, and a lone + is none.
JOINED = {f"{a}{mark}{b}": f"{a}_{b}" for a in digits for mark in ".," for b in digits}
JOINED[" +"] = GAP
MAX_WILDCARDS = 4
WILDCARD = re.compile(r"(?<=[\w#])#|#(?!\d)")  # the # of `#1` is itself

_PIECE = re.compile(rf"{TAG}|[0-9][.,][0-9]| \+|[A-Za-z]+|.", re.DOTALL)
_SEAM = re.compile(
    r"(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"
)
_HOLDING = " ,;:/|!-–—·•"
_MAX_SEAMS = 4  # a term with more is found only with all of them open, shut, or as written
_SHORTEST_WORD = 4  # away from its owner, a shorter term without a digit is more often a trim


class Term(NamedTuple):
    value: str | None  # None for the owner's name alone
    written: str = ""  # as the vocabulary spells it
    owner_words: int = 0  # how many of the matched words are the owner's name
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


def words_of(text: str) -> list[Word]:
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
    return words


def _spacings(term: str) -> set[tuple[str, ...]]:
    """The words of a term, however it is spaced: `CX-5`, `CX 5` and `CX5`."""
    written = tuple(word.folded for word in words_of(term))
    parts = [word.folded for word in words_of(_SEAM.sub(" ", term))]
    if not parts:
        return set()
    seams = len(parts) - 1
    choices = (
        product(("", " "), repeat=seams) if seams <= _MAX_SEAMS else ([""] * seams, " " * seams)
    )
    spaced = ("".join(map("".join, zip(parts, [*gaps, ""], strict=True))) for gaps in choices)
    return {written, *(tuple(text.split()) for text in spaced)}


def _forms(term: str, value: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """A term's words and its spelling, in each spacing and with each digit for a `#`."""
    if term == value or not WILDCARD.search(term):
        yield from ((words, term) for words in _spacings(term))
        return
    choices = [
        digits if one == "*" else one
        for one in re.findall("[0-9*]", WILDCARD.sub("*", term.replace("*", " ")))
    ]
    sample = WILDCARD.sub("0", term)
    written = re.sub("[0-9]", "%s", sample.replace("%", "%%"))
    for words in _spacings(sample):
        form = re.sub("[0-9]", "%s", " ".join(words))
        if form.count("%s") == len(choices):
            yield from ((tuple((form % one).split()), written % one) for one in product(*choices))


class TermFinder:
    """Finds terms, given with their values. Of two that are spelled alike, the first counts.

    `owner` has the names of what the terms belong to, as models do to a make.
    """

    def __init__(self, terms: Iterable[tuple[str, str]], owner: Iterable[str] = ()) -> None:
        names = {words for name in owner for words in _spacings(name)}
        self.has_owner = bool(names)
        own: dict[tuple[str, ...], Term] = {}
        for term, value in terms:
            for words, written in _forms(term, value):
                own.setdefault(words, Term(value, written))
        self.terms = dict.fromkeys(names, Term(None)) | own
        for name in sorted(names):
            for words, (value, written, *_) in own.items():
                if name + words not in own:
                    self.terms[name + words] = Term(value, written, len(name), True)
                if words != name and "".join(words).startswith("".join(name)):
                    self.terms[words] = Term(value, written, 0, True)
        self._lengths: dict[str, set[int]] = {}
        for words in self.terms:
            self._lengths.setdefault(words[0], set()).add(len(words))

    def matches(self, words: Sequence[Word]) -> list[Match]:
        """The longest term at each place, from left to right."""
        folded, found, end = tuple(word.folded for word in words), [], 0
        for at, word in enumerate(folded):
            if at >= end and word in self._lengths:
                for length in sorted(self._lengths[word], reverse=True):
                    if term := self.terms.get(folded[at : at + length]):
                        end = at + length
                        found.append(Match(term, words[at:end]))
                        break
        return found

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
    return term[:1].isalpha() and (has_digit or len(term) >= _SHORTEST_WORD)


def without_words(text: str, words: Iterable[Word]) -> str:
    """The text less these words of it, and less the punctuation that held them."""
    kept, at = [], 0
    for word in sorted(words, key=lambda word: word.start):
        kept.append(text[at : word.start])
        at = word.stop
    parts = (re.sub(TAG, " ", part).strip(_HOLDING) for part in (*kept, text[at:]))
    return " ".join(" ".join(part for part in parts if part != ".").split())
