"""Names of makes and models, in a title case that respects them."""

import re
import unicodedata
from typing import Protocol

from deburr.locales.site_words import data_file, notation
from deburr.values.text import fold

TAG = r"</?[A-Za-z][A-Za-z0-9]*(?: [^<>]*=[^<>]*)? ?/?>"
# Decoration: symbols, runs of ! or #, a # before no number, and empty brackets.
_STRAY = re.compile(r'[*|~^_"“”„«»•…<>{}=\\@$?¿¡]|!{2,}|(?<!\S)#(?![0-9])|#{2,}|\(\s*\)|\[\s*\]')
_EDGES = " ,;:/-–—·&'‘’"
_WORD = re.compile(r"[^\s/()\[\],]+")
_CODE = re.compile(r"([^\W\d]+)(\.?\d.*)")
_CONSONANTS = re.compile("[b-df-hj-np-tv-xz]+", re.IGNORECASE)
_ROMAN = re.compile("X{0,2}(?:IX|IV|V?I{0,3})", re.IGNORECASE)
_MODELS = notation("model_names")
_LONGEST_ACRONYM = 3


class Spellings(Protocol):
    """What knows the right spelling of names, such as a vocabulary."""

    def lookup(self, text: str, /) -> str | None:
        """The known spelling of the text, if there is one."""


def tidy_name(text: str, vocabulary: Spellings | None = None) -> str:
    """Put a repaired name in title case, without stray symbols.

    `vocabulary` knows whole names (VW) and how words are spelled (iX1). The result is empty where
    the text has nothing but stray symbols.
    """
    name = _without_strays(text)
    if vocabulary is not None and name and (known := vocabulary.lookup(name)):
        return known

    words, particles = name.lower().split(), data_file("column_words")["name_particles"]
    if name.isupper() and "".join(words).isalpha() and any(w in particles for w in words[1:-1]):
        name = name.lower()  # a person or a place, whose short words are no acronyms
    inner = set(words[1:-1]).intersection(particles)

    def tidy(match: re.Match[str]) -> str:
        word = match[0]
        if word in inner and match.start():
            return word
        if word in _MODELS["small_letters"] and (match.start() or word == name):
            return word
        return _spelling(word, vocabulary) or _hyphenated(word.rstrip("!"), vocabulary)

    return " ".join(_WORD.sub(tidy, name).split())


def _without_strays(text: str) -> str:
    text = re.sub(TAG, " ", text)
    if not text.isascii():
        text = "".join(" " if _is_ornament(character) else character for character in text)
    name = " ".join(_STRAY.sub(" ", text).split()).lstrip(f"{_EDGES}.!+").rstrip(_EDGES)
    if name.count(".", name.rfind(" ") + 1) != 2 or name.endswith(".."):  # but B.V. keeps its dot
        name = name.rstrip(f"{_EDGES}.")
    return name if any(character.isalnum() for character in name) else ""


def _is_ornament(character: str) -> bool:
    return character == "\ufe0f" or (unicodedata.category(character) == "So" and character != "°")


def _spelling(word: str, vocabulary: Spellings | None) -> str | None:
    """The vocabulary's spelling of one word.

    Inside a longer name a word may be respelled, but not replaced: Pick Up is no up!.
    """
    known = vocabulary.lookup(word) if vocabulary is not None and word else None
    if known is None or fold(known) != fold(word) or known.endswith("!") > word.endswith("!"):
        return None
    return word if known.isupper() and word[:2].isupper() and _is_styled(word) else known  # GTi


def _hyphenated(word: str, vocabulary: Spellings | None) -> str:
    parts = word.split("-")
    if len(parts) == 1:
        return _cased(word)
    cased = [_spelling(part, vocabulary) or _cased(part) for part in parts]
    if parts[0] in _MODELS["lowered_before_hyphen"] and parts[1].isdecimal():
        parts[0] = parts[0].lower()
    if parts[-1] in _MODELS["small_after_hyphen"]:
        cased[-1] = parts[-1]
    is_class = word.lower().endswith(tuple(_MODELS["class_words"]))
    if parts[0] in _MODELS["small_before_hyphen"] and not is_class:
        cased[0] = parts[0]
    return "-".join(cased)


def _cased(word: str) -> str:
    """One word in title case, keeping acronyms, codes and chosen capitals."""
    if not word[:1].isalpha():
        return word  # 01, 300h, 570S, #1
    if code := _CODE.fullmatch(word):
        letters, rest = code.groups()
        if letters in _MODELS["small_before_digits"] or _is_styled(letters):
            return word
        if letters in _MODELS["lowered_before_digits"]:
            return word.lower()
        return (letters.upper() if len(letters) <= _LONGEST_ACRONYM else _cased(letters)) + rest
    if _is_styled(word):
        return word
    letters = word.rstrip("+")
    if _CONSONANTS.fullmatch(letters) or _ROMAN.fullmatch(letters):
        return word.upper()
    if word.isupper() and (len(letters) <= _LONGEST_ACRONYM or "." in word or "&" in word):
        return word
    if len(word) > 4 and word[1] in "'’":
        return word[:2].upper() + _cased(word[2:])  # O'Neill
    return word[0].upper() + word[1:].replace("İ", "i").lower()


def _is_styled(word: str) -> bool:
    """Whether someone chose these capitals, as in McLaren and xDrive."""
    return not word.isupper() and any(letter.isupper() for letter in word[1:])
