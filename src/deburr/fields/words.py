"""What the types text and category share: a vocabulary, and comparison by folded text."""

from pathlib import Path
from typing import Annotated, Any

import polars as pl
from pydantic import PrivateAttr

from deburr.config.base import OneOrMore, Shorthand
from deburr.config.mistakes import ConfigPath, Origin
from deburr.config.vocabulary import Vocabulary, load_vocabulary
from deburr.fields.base import FieldType
from deburr.series.distinct import distinct_if_repeating
from deburr.series.text import fold_column


class WordsType(FieldType):
    identifies = True

    vocabulary: Annotated[OneOrMore[str | dict[str, Any]], Shorthand({"type": "object"})] = ()

    _loaded: Vocabulary | None = PrivateAttr(None)

    def load(self, origin: Origin, location: ConfigPath) -> list[Path]:
        if self.vocabulary:
            where = origin.describe((*location, "vocabulary"), "")
            self._loaded = load_vocabulary(self.vocabulary, origin.base, where)
        return list(self._loaded.files) if self._loaded else []

    @property
    def known(self) -> Vocabulary | None:
        """The loaded vocabulary."""
        return self._loaded

    def identity(self, values: pl.Series, *, is_key: bool) -> pl.Series:
        if not is_key:
            return values
        texts = distinct_if_repeating(values)
        return texts.spread(fold_column(texts.values))

    def has_term(self, text: str, locale: str | None) -> bool:
        return bool(self._loaded and self._loaded.lookup(text, locale))
