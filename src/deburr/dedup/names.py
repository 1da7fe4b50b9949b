"""Whether two names describe one item: by their words, model codes, numbers and sizes."""

import re
from collections import Counter
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from math import log
from sys import intern
from typing import NamedTuple

from rapidfuzz.distance import OSA

from deburr.locales.site_words import bundled_languages, notation, site_words
from deburr.values.settings import Settings
from deburr.values.text import UNSPACED, fold_character
from deburr.values.units import Unit, units_for

_CHUNK = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
# A number and the word after it, standing free: 500 ml, 6x33cl, 27''.
_SIZE = re.compile(r"(?<![^\sx(/-])(\d+(?:[.,]\d+)?)[ -]?([^\W\d]+|%|'')(?![\w-])")
_BREAKS = re.compile(r"[-/*:]+|(?<!\d)[.,]|[.,](?!\d)")
_CAPITALS = re.compile(r"(?<!\S)[A-Z]+(?:[-/][A-Z]+)*(?!\S)")
_DIGIT = re.compile(r"\d")
_NO_NUMBERS = frozenset[str]()  # shared, since an empty set takes 216 bytes
_ROMAN = frozenset(("ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"))
# The plus of S9+ and S21+.
_PLUS = re.compile(r"(?<=[a-z]\d)\+(?!\S)|(?<=[a-z]\d\d)\+(?!\S)")
_SAME_SIZE = 0.02  # how far two sizes may differ through rounding
_LONG_CODE = 5  # characters, from which a code is unlikely to be shared by chance
# The score that a shared code earns by itself: whole, inside the other name, or abbreviated.
_SURE_CODE, _SHORT_CODE = 0.85, 0.7
_INNER_CODE, _SHORT_INNER_CODE = 0.75, 0.6
_VARIANT_CODE = 0.65
_BEST_INEXACT = 0.99  # only the same name scores 1
_MOSTLY_ALIKE = 0.6
_SWAPPED_WORD = 0.8  # the share of the score left where each name has a word of its own
_RARE_PER_SOURCE = 3  # names with one code; any more, and it stands for a series
_MIN_NAMES = 1000  # words are weighed as if among at least so many names
MAX_LENGTH = 300  # of a name; the rest is not compared


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = "" if chr(code) in "'’" else fold_character(chr(code))
        return self[code]


_FOLDED = _Folding()


Sizes = tuple[tuple[str, float], ...]  # dimension and amount


class Name(NamedTuple):
    """An item's name, split into the parts that are compared."""

    words: tuple[str, ...]
    codes: tuple[str, ...]  # such as ax3200, with their dashes taken out
    numbers: frozenset[str]  # and short codes, such as s21
    sizes: Sizes
    squashed: str


@lru_cache(maxsize=16384)
def _size(number: str, word: str) -> tuple[str, float] | None:
    unit, not_grams = _unit(word), notation("not_grams")
    if unit is None or (word == not_grams["symbol"].lower() and number in not_grams["networks"]):
        return None
    number = re.sub(r"(?<=[1-9])[.,](?=000$)", "", number).replace(",", ".")
    return unit.dimension, float(Fraction(number) * unit.factor)


@lru_cache(maxsize=4096)
def _unit(word: str) -> Unit | None:
    units = units_for(Settings())
    tokens = units.cut(word, widely=False)
    is_unit = len(tokens) == 1 and word not in notation("units")["words_in_names"]
    return units.unit_at(tokens, 0)[0] if is_unit else None


def name_of(text: str) -> Name:
    """Split a name into its words, model codes, numbers and sizes."""
    sizes = []

    def take_size(match: re.Match[str]) -> str:
        if (size := _size(match[1], match[2])) is None:
            return match[0]
        sizes.append(size)
        return " "

    folded = _SIZE.sub(take_size, text[:MAX_LENGTH].translate(_FOLDED))
    words, codes, numbers = [], [], set[str]()
    for chunk in _CHUNK.findall(_PLUS.sub(" plus", folded) if "+" in folded else folded):
        if chunk.isalpha():
            words.append(intern(chunk))
            continue
        parts = [part for part in _BREAKS.split(chunk.replace(",", ".")) if part.strip("+#&")]
        words += parts
        whole = "".join(parts).replace(".", "")
        if not _DIGIT.search(whole):
            continue
        is_phrase = (
            len(parts) > 1 and parts[0][0].isdecimal() and parts[-1].isalpha() and len(parts[0]) < 3
        )
        if len(whole) >= (5 if whole.isdecimal() else 4) and not is_phrase:
            codes.append(whole)
        else:
            numbers.update(part for part in parts if _DIGIT.search(part))
            codes += [whole] * (len(whole) == 3 and whole[0].isalpha() and len(words) > len(parts))
    if not text.isupper():  # among small letters, a long word in capitals is a code too
        codes += (
            code.lower()
            for word in _CAPITALS.findall(text)
            if len(code := _BREAKS.sub("", word)) >= _LONG_CODE
        )
    return Name(
        tuple(words),
        tuple(codes),
        frozenset(numbers) or _NO_NUMBERS,
        tuple(sizes),
        "".join(words).replace(".", ""),
    )


class Verdict(NamedTuple):
    """How surely two names are one item, from 0 to 1, and why."""

    score: float
    why: str
    wording: float | None = None  # where a code proves the match: how alike the words are


class Judge:
    """Scores pairs of names.

    Rare words count most. What is rare is learned from the names themselves.
    """

    def __init__(self, counts: Counter[str], total: int, sources: int) -> None:
        self._counts, self._rare = counts, _RARE_PER_SOURCE * max(sources, 2)
        self._weights = {
            word: log(1 + max(total, _MIN_NAMES) / count) for word, count in counts.items()
        }

    def compare(self, one: Name, other: Name, *, strictly: bool) -> Verdict:
        """Score two names.

        Use `strictly` within one source, where a word more means another item.
        """
        if one.sizes != other.sizes and (conflict := _size_conflict(one.sizes, other.sizes)):
            return Verdict(0, conflict)
        code, strength = max(
            self._shared_code(one, other), self._shared_code(other, one), key=lambda c: c[1]
        )
        if one.squashed == other.squashed and one.numbers == other.numbers:
            return (
                Verdict(1, "the same name") if one.squashed or one.sizes else Verdict(0, "no name")
            )
        (mine, my_rest), (theirs, their_rest) = self._cover(one, other), self._cover(other, one)
        alike = 2 * mine * theirs / (mine + theirs) if mine + theirs else 0
        differences = (
            f"differs in {', '.join([*my_rest, *their_rest][:6])}"
            if my_rest or their_rest
            else "spelling"
        )
        if strictly and (my_rest or their_rest or len(one.sizes) != len(other.sizes)):
            return Verdict(0, differences)
        if _is_made_for(one, other) != _is_made_for(other, one):
            return Verdict(0, "one is made for the other")
        if _is_reordered(one, other, strictly=strictly):
            return Verdict(0, "another order")
        if any(_is_longer(a, b) or _is_longer(b, a) for a in one.codes for b in other.codes):
            return Verdict(0, "different codes")
        is_recoloured = all(_words("colour").intersection(rest) for rest in (my_rest, their_rest))
        is_sequel = _ROMAN.intersection(my_rest) and _ROMAN.intersection(their_rest)
        is_edition = _words("edition").intersection(my_rest + their_rest)
        if strength < _SURE_CODE and (is_sequel or is_edition or is_recoloured):
            return Verdict(0, f"another edition; {differences}")
        if strength:
            return Verdict(
                strength + (_BEST_INEXACT - strength) * alike,
                f"the code {code}; {differences}",
                alike,
            )
        own = [[c for c in a.codes if c not in b.squashed] for a, b in ((one, other), (other, one))]
        if any(_is_sibling(mine, theirs) for mine in own[0] for theirs in own[1]):
            return Verdict(0, "different codes")
        is_alike = not one.numbers & other.numbers or alike > _MOSTLY_ALIKE  # else other details
        if is_alike and _has_own_number(one, other) and _has_own_number(other, one):
            return Verdict(0, "different numbers")
        if my_rest and their_rest:  # one word in the place of another: paprika and naturel
            alike *= _SWAPPED_WORD
        return Verdict(_BEST_INEXACT * alike, f"most words; {differences}")

    def _cover(self, name: Name, other: Name) -> tuple[float, list[str]]:
        """The share of the name that the other has too, and the words that it lacks."""
        found = total = 0.0
        rest = []
        for word in name.words:
            weight = self._weights[word]
            total += weight
            if (
                word in other.words
                or (len(word) > 5 and word in name.codes and word in other.squashed)
                or _is_respelled(word, name, other)
            ):
                found += weight
            else:
                rest.append(word)
        return found / (total or 1), rest

    def _shared_code(self, name: Name, other: Name) -> tuple[str, float]:
        """The rare code of `name` that the other shares best, and the score that it earns."""
        best = "", 0.0
        for code in name.codes:
            if self._counts[code] > (
                self._rare if _DIGIT.search(code) else self._rare // _RARE_PER_SOURCE
            ):
                continue
            if code in other.codes:
                strength = _SURE_CODE if len(code) >= _LONG_CODE else _SHORT_CODE
            elif re.search(
                rf"{re.escape(code)}(?!\d)" if code[-1].isdecimal() else re.escape(code),
                other.squashed,
            ):
                strength = _INNER_CODE if len(code) >= _LONG_CODE else _SHORT_INNER_CODE
            elif any(_is_variant(code, theirs) for theirs in other.codes):
                strength = _VARIANT_CODE
            else:
                continue
            best = max(best, (code, strength), key=lambda pair: pair[1])
        return best


@cache
def _words(role: str) -> frozenset[str]:
    tables = (site_words(language).get("names", {}) for language in bundled_languages())
    return frozenset(word.translate(_FOLDED) for table in tables for word in table.get(role, ()))


def _is_longer(code: str, other: str) -> bool:
    """Whether a code is the other plus an ending that makes another product.

    PG-545XL is no PG-545, nor 13600KF a 13600K. Other endings are mostly a colour or market.
    """
    ending = code.removeprefix(other)
    return ending != code and (ending in _words("edition") or ending in _words("code_ending"))


def _is_reordered(one: Name, other: Name, *, strictly: bool) -> bool:
    """Whether the same words stand in an order that means something else.

    `HDMI to VGA` is no `VGA to HDMI`, nor within one source `12-1` a `1-12`.
    """
    for word in _words("towards").intersection(one.words, other.words):
        mine, theirs = (name.words[: name.words.index(word)][-1:] for name in (one, other))
        if mine != theirs and sorted(one.words) == sorted(other.words):
            return True
    mine, theirs = (tuple(filter(str.isdecimal, name.words)) for name in (one, other))
    return strictly and mine != theirs and sorted(mine) == sorted(theirs)


def _is_made_for(name: Name, other: Name) -> bool:
    """Whether `name` is an accessory for the other.

    `Case for Sony XM5` and `Sony XM5`: the other's name starts only after the `for`.
    """
    links = _words("made_for")
    if links.isdisjoint(name.words) or not other.words:
        return False
    at = next(at for at, word in enumerate(name.words) if word in links)
    return at > 0 and other.words[0] in name.words[at:] and other.words[0] not in name.words[:at]


def _is_respelled(word: str, name: Name, other: Name) -> bool:
    """Whether the other name has the word too: joined, split, or with one slip."""
    for words, joined in ((other.words, name.words), (name.words, other.words)):
        for first, second in pairwise(words):
            if word in (first + second, first, second) and first + second in joined:
                return True
    if len(word) < 5 or _DIGIT.search(word):
        return False
    return any(
        theirs[0] == word[0]
        and theirs not in name.words
        and OSA.distance(word, theirs, score_cutoff=1) <= 1
        for theirs in other.words
    )


def _is_variant(code: str, other: str) -> bool:
    """The same digits, and letters that one side abbreviates: dsct300bk and dsct300b."""
    if len(code) < 6 or re.findall(r"\d+", code) != re.findall(r"\d+", other):
        return False
    letters = iter(other)
    return len(other) - len(code) in (1, 2) and all(letter in letters for letter in code)


def _is_sibling(code: str, other: str) -> bool:
    """Whether two codes come from one numbering.

    Codes of one numbering conflict. A shop's own number beside a maker's says nothing.
    """
    if code.isdecimal() or other.isdecimal():
        return code.isdecimal() == other.isdecimal() and len(code) == len(other)
    if len(code) > 6 and code[:-2] == other[: len(code) - 2] and code[-2:].isalpha():
        return False  # each shop abbreviates a colour in its own way
    return code[:2] == other[:2] or _DIGIT.sub("0", code) == _DIGIT.sub("0", other)


def _has_own_number(name: Name, other: Name) -> bool:
    return any(
        not any(number in code for code in other.codes) for number in name.numbers - other.numbers
    )


@lru_cache(maxsize=65536)
def _size_conflict(one: Sizes, other: Sizes) -> str | None:
    for dimension in sorted({d for d, _ in one} & {d for d, _ in other}):
        mine, theirs = ([size for d, size in sizes if d == dimension] for sizes in (one, other))
        if _lacks(mine, theirs) and _lacks(theirs, mine):
            return f"a different {dimension}"
    return None


def _lacks(sizes: list[float], others: list[float]) -> bool:
    return any(all(abs(size - other) > _SAME_SIZE * size for other in others) for size in sizes)
