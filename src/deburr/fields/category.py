"""The type `category`: one of a vocabulary's values."""

from collections.abc import Iterable
from datetime import date
from enum import Enum
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import polars as pl

from deburr.config.vocabulary import RESERVED_KEYS, Vocabulary, load_vocabulary
from deburr.errors import ParseError
from deburr.fields.base import BESIDE, NOTHING, WORDS, Fix, Now, ParseContext, Parsed, Parser
from deburr.fields.words import WordsType
from deburr.values.settings import Settings
from deburr.values.text import fold

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, Member, SampledColumn

# For `init`.
_MAX_SPELLINGS, _MIN_KNOWN = 60, 0.9  # different values, and the share in a bundled vocabulary
_MAX_TERMS, _LONGEST_TERM = 8, 30  # of a new vocabulary
_MIN_USES, _MIN_MEAN_USES = 3, 20  # of its terms


class Category(WordsType):
    recognition_order = 100
    families = (WORDS,)

    def parser(self, context: ParseContext) -> "CategoryParser":
        if self.find and not self.vocabulary:
            raise ValueError("find needs a vocabulary")
        return CategoryParser(self, context)

    @classmethod
    def options_for(cls, annotation: Any) -> dict[str, Any] | None:
        terms = get_args(annotation) if get_origin(annotation) is Literal else ()
        if isinstance(annotation, type) and issubclass(annotation, Enum):
            terms = tuple(member.value for member in annotation)
        is_text = terms and all(isinstance(term, str) for term in terms)
        return {"vocabulary": dict.fromkeys(terms)} if is_text else None

    @property
    def has_format(self) -> bool:
        return True

    @property
    def terms(self) -> tuple[str, ...] | None:
        return self.known.values if self.known and not self.within else None

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """The values of a bundled vocabulary, or a few short terms that each recur often."""
        from deburr.fields.recognition import Guess, hints

        if len(column.values) > _MAX_SPELLINGS:
            return None
        for name in hints("vocabularies"):
            if column.share(partial(_is_term, name, settings.locale)) > _MIN_KNOWN:
                return Guess({"vocabulary": name}, dimension=name)
        counts = column.values
        terms = {fold(str(value)): str(value) for value, _ in reversed(counts.most_common())}
        if (
            not 1 < len(terms) <= _MAX_TERMS
            or min(counts.values()) < _MIN_USES
            or counts.total() < _MIN_MEAN_USES * len(terms)
            or any(len(term) > _LONGEST_TERM or term in RESERVED_KEYS for term in terms.values())
        ):
            return None
        return Guess({"vocabulary": {term: [] for term in sorted(terms.values())}})

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        if one.guess.dimension:
            return one.guess.dimension == other.guess.dimension
        return super().has_same_content(one, other)

    @classmethod
    def merged_options(cls, specs: list[dict[str, Any]]) -> dict[str, Any]:
        options, all_own = super().merged_options(specs), [own["vocabulary"] for own in specs]
        if any(own != options["vocabulary"] for own in all_own):
            names = sorted({own for own in all_own if isinstance(own, str)})
            terms = {fold(term): term for own in all_own if isinstance(own, dict) for term in own}
            listed: list[Any] = [{term: [] for term in terms.values()}] if terms else []
            options["vocabulary"] = [*names, *listed]
        return options


class CategoryParser(Parser[Category]):
    def __init__(self, type: Category, context: ParseContext) -> None:
        super().__init__(type, context)
        self._known, self._search = type.known, type.search

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        owner, _, text = text.rpartition(BESIDE)
        search, locale = self._search, self.settings.locale
        if self.type.find:
            term = search.find(text, owner, locale)
            return Parsed({"value": term.value}) if term else NOTHING
        if owner:
            value = search.lookup(text, owner, locale) or search.part(owner).read(text, locale)
            return Parsed({"value": value})
        return Parsed({"value": self._known.read(text, locale) if self._known else text})

    def parse_bulk(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed | None:
        if not self.type.find:
            return None
        found = self._search.find_all(texts, self.settings.locale, lambda term: term.value)
        return Parsed({"value": found})

    @property
    def may_find_nothing(self) -> bool:
        return self.type.find

    def constant(self, text: str) -> Any:
        return text if self.type.within else super().constant(text)

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        if self.type.find or self.type.within:
            return
        for value in error.choices:
            yield Fix(f"It means {value}", ("vocabulary", value), [error.text])
        if not error.choices:
            yield Fix("As a new value", ("vocabulary", error.text), [error.text])

    def is_missing(self, marker: str) -> bool:
        return not self.type.has_term(marker, self.settings.locale)


@cache
def _bundled(name: str) -> Vocabulary:
    return load_vocabulary([name], Path())


def _is_term(vocabulary: str, locale: str | None, text: str) -> bool:
    return bool(_bundled(vocabulary).lookup(text, locale))
