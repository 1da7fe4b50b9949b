"""What a type works with to recognise its values for `deburr init`. A run never loads this."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property
from random import Random
from typing import Any, TypeVar

from deburr.errors import ParseError
from deburr.locales.site_words import data_file, key_names
from deburr.values.numeral import OTHER_MARK
from deburr.values.text import fold, fold_words, spaced_key

HALF, MOST = 0.5, 0.8  # shares of a column's values

_MAX_TEXTS = 300
_MIN_HEAD = 5  # letters, of a word that ends a compound such as maandprijs
_TRIAL, _HOPELESS = 30, 0.4  # after so many values, give up below this part of the needed share
_MAX_LONG = 0.2  # the share of long texts above which a column is prose
_MIN_COMMON, _MIN_COMMON_SHARE = 2, 0.4  # values that two columns of the same thing share
_MIN_GROUPED = 5  # values, to believe that a mark groups thousands
_UNSPACED = r"[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff\uac00-\ud7a3]{2}"  # Thai, and East Asian
_GRADE = r"\d{1,3}[A-Z]$"
_ONE_GROUP = r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![\d.,])"
_DECIMALS = r"[.,](?:\d{1,2}|\d{4,})(?![\d.,])|\b0[.,]0*[1-9]"
_HUNDREDS = r"\D*[1-9]\d\d(?![\d.,])"
_ROUND_GROUP = r"[.,]\d00\b"

Value = TypeVar("Value")


def hints(name: str) -> Any:
    """An entry of recognition.toml, which has the hints that belong to no language."""
    return data_file("recognition")[name]


def words_of(key: str) -> list[str]:
    """The folded words of a key, in snake case, camel case or with spaces."""
    return fold_words(spaced_key(key))


def mentions(text: str, role: str) -> bool:
    """Whether a key word of this role stands anywhere in the text, even inside another word."""
    return any(word in text.lower() for word in key_names(role))


@cache
def _role_pattern(role: str) -> re.Pattern[str]:
    """Finds a word of this role in a key's folded words, which are joined by spaces."""
    patterns = []
    for word in filter(None, (" ".join(words_of(name)) for name in key_names(role))):
        is_head = role in hints("compounding_roles") and len(word) >= _MIN_HEAD
        before, after = "" if is_head else r"(?<!\S)", r"(?!\S)"
        is_unspaced = re.match(_UNSPACED, word)
        patterns.append(re.escape(word) if is_unspaced else before + re.escape(word) + after)
    return re.compile("|".join(patterns) or "(?!)")


@dataclass
class SampledColumn:
    """The sampled values under one input key."""

    path: str
    key: str
    values: Counter[str | Decimal] = field(default_factory=Counter)  # a Decimal was a JSON number
    is_list: bool = False
    needed: float = MOST  # the share of the texts that a type has to read

    @cached_property
    def texts(self) -> list[str]:
        """A few hundred values at most, each about as often as the column has it."""
        texts = [str(value) for value in self.values.elements()]
        texts = texts[:: len(texts) // _MAX_TEXTS + 1]
        Random(0).shuffle(texts)  # so that the first few stand for them all
        return texts

    @property
    def has_images(self) -> bool:
        """Whether its links lead to pictures, by its key or by their endings."""
        endings = hints("image_endings")
        return (
            self.is_named("image")
            or any(word.removesuffix("s") in hints("picture_keys") for word in words_of(self.key))
            or self.share(lambda text: any(one in text.lower() for one in endings)) > HALF
        )

    def is_named(self, *roles: str) -> bool:
        """Whether the key has a word with one of these roles; see [keys] in roles.toml."""
        words = " ".join(words_of(self.key))
        return any(_role_pattern(role).search(words) for role in roles)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the texts that pass the test."""
        return sum(bool(test(text)) for text in self.texts) / len(self.texts)

    def matching(self, pattern: str) -> float:
        """The share of the texts that start with the pattern."""
        return self.share(re.compile(pattern).match)

    def containing(self, pattern: str) -> float:
        """The share of the texts that have the pattern anywhere."""
        return self.share(re.compile(pattern).search)

    def is_prose(self, longest: int) -> bool:
        """Whether many texts have more characters than `longest`."""
        return self.share(lambda text: len(text) > longest) > _MAX_LONG

    @property
    def is_graded(self) -> bool:
        """Whether it holds the likes of 34B, 18K and 5G, which are grades as often as amounts."""
        return not self.is_named("count", "money", "measure") and self.matching(_GRADE) > MOST

    def parsed(self, read: Callable[[str], Value], *forgiven: str) -> list[Value] | None:
        """The values that `read` gives, or None unless it reads most texts.

        A refusal whose code is `forgiven` still shows the type, and so counts as read.
        """
        values, counted = [], 0
        for seen, text in enumerate(self.texts):
            try:
                values.append(read(text))
            except ParseError as error:
                counted += error.code in forgiven
            if seen > _TRIAL and len(values) + counted < _HOPELESS * self.needed * seen:
                return None
        return values if len(values) + counted >= self.needed * len(self.texts) else None

    def decimal_setting(self, *, is_whole: bool) -> dict[str, str]:
        """The setting `decimal`, where one mark only ever stands before three digits."""
        texts = [value for value in self.values if isinstance(value, str)]
        marks = Counter(mark for text in texts for mark in re.findall(_ONE_GROUP, text))
        if len(marks) != 1 or any(re.search(_DECIMALS, text) for text in texts):
            return {}
        mark, count = marks.popitem()
        has_hundreds = any(re.match(_HUNDREDS, text) for text in texts)
        is_round = all(re.search(_ROUND_GROUP, text) for text in texts if mark in text)
        is_sure = (is_whole and is_round) or (count >= _MIN_GROUPED and (is_whole or has_hundreds))
        return {"decimal": OTHER_MARK[mark]} if is_sure else {}

    def overlaps(self, other: "SampledColumn") -> bool:
        """Whether the two columns have many values in common."""
        mine, theirs = ({fold(str(value)) for value in one.values} for one in (self, other))
        needed = max(_MIN_COMMON, _MIN_COMMON_SHARE * min(len(mine), len(theirs)))
        return len(mine & theirs) >= needed


@dataclass
class Guess:
    """How a column should be configured."""

    spec: dict[str, Any] = field(default_factory=dict)  # the field's options; `type` is filled in
    entry: dict[str, Any] = field(default_factory=dict)  # for this source's `map`
    dimension: str | None = None  # what the values measure or name, such as "mass" or "fuel"
    doubt: str | None = None  # why the user should check the type


@dataclass
class Member:
    """One source's column in a drafted field, with the guess for it."""

    column: SampledColumn
    guess: Guess
    usual_price: Decimal | None = None  # very roughly, in euros
    has_sibling: bool = False  # its source has another column of this kind


def parts_option(amounts: Iterable[Any] = (), **kept: bool) -> dict[str, list[str]]:
    """The option `parts` that keeps the amounts' ranges and bounds, and the parts in `kept`."""
    amounts = list(amounts)
    kept["max"] = any(amount.max is not None for amount in amounts)
    kept["bound"] = kept.get("bound") or any(one.bound not in (None, "about") for one in amounts)
    parts = [part for part in ("max", "per", "bound", "count") if kept.get(part)]
    return {"parts": parts} if parts else {}
