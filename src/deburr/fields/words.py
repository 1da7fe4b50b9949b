"""What the types text and category share: a vocabulary, and comparison by folded text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import polars as pl
from pydantic import PrivateAttr

from deburr.config.base import OneOrMore, Shorthand
from deburr.config.mistakes import ConfigPath, Origin
from deburr.config.paths import fold_key
from deburr.config.presets import key_lists
from deburr.config.vocabulary import Vocabulary, load_vocabulary
from deburr.fields.base import FieldType, LinkRole
from deburr.fields.term_search import TermSearch
from deburr.series.distinct import distinct_if_repeating
from deburr.series.text import fold_column


class WordsType(FieldType):
    identifies = True
    map_options = ("find", "vocabulary")

    vocabulary: Annotated[OneOrMore[str | dict[str, Any]], Shorthand({"type": "object"})] = ()
    find: bool = False
    within: str | None = None

    _loaded: Vocabulary | None = PrivateAttr(None)
    _search: TermSearch = PrivateAttr(default_factory=TermSearch)

    def load(self, origin: Origin, location: ConfigPath) -> list[Path]:
        if self.vocabulary:
            where = origin.describe((*location, "vocabulary"), "")
            self._loaded = load_vocabulary(
                self.vocabulary, origin.base, where, is_nested=bool(self.within)
            )
            self._search = TermSearch(self._loaded)
        return list(self._loaded.files) if self._loaded else []

    def load_variant(self, original: FieldType, origin: Origin, location: ConfigPath) -> list[Path]:
        if isinstance(original, WordsType) and self._has_terms_of(original):
            self._loaded, self._search = original.known, original.search
            return []
        return self.load(origin, location)

    def _has_terms_of(self, other: "WordsType") -> bool:
        return (self.vocabulary, self.within) == (other.vocabulary, other.within)

    def link_role(self, name: str) -> LinkRole | None:
        names = map(fold_key, ("brand", "make", *key_lists()["brand"]))
        return "brand" if fold_key(name) in names else None

    @property
    def known(self) -> Vocabulary | None:
        return self._loaded

    @property
    def search(self) -> TermSearch:
        return self._search

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.within,) if self.within else ()

    def link(self, name: str, types: Mapping[str, FieldType]) -> None:
        for other in self.needs:
            if other == name or other not in types or types[other].kind != "text":
                raise ValueError(f"{other!r} is no other text or category field that is read")
        if self.within and not self.vocabulary:
            raise ValueError("within needs a vocabulary")
        worded = {key: one for key, one in types.items() if isinstance(one, WordsType)}
        self._search.owner = worded[self.within].search if self.within in worded else None
        self._search.members = [one.search for one in worded.values() if one.within == name]

    def identity(self, values: pl.Series, *, is_key: bool) -> pl.Series:
        if not is_key:
            return values
        texts = distinct_if_repeating(values)
        return texts.spread(fold_column(texts.values))

    def has_term(self, text: str, locale: str | None) -> bool:
        return bool(self._loaded and self._loaded.lookup(text, locale))
