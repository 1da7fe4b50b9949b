"""The type `text`: repaired text, perhaps without tags, in a name's case or a known spelling."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

import polars as pl
from pydantic import PrivateAttr

from deburr.config.base import Lower, OneOrMore
from deburr.fields.base import BESIDE, NOTHING, WORDS, FieldType, Now, ParseContext, Parsed, Parser
from deburr.fields.words import WordsType
from deburr.locales.site_words import data_file
from deburr.values.names import tidy_name
from deburr.values.settings import Settings
from deburr.values.terms import Term, Word, without_words, words_of
from deburr.values.text import fold

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, SampledColumn

_TAG = r"</\w+>|<br ?/?>"
_STRAY_TAGS = 0.2  # up to this share of values with a tag, `init` leaves tags in


class Text(WordsType):
    python_types = (str,)
    is_varied = True
    recognition_order = 1000
    families = (WORDS,)
    reads_anything = True

    case: Lower[Literal["name"]] | None = None
    strip_html: bool = False
    without: OneOrMore[str] = ()

    _left_out: list[WordsType | None] = PrivateAttr(default_factory=list)

    def parser(self, context: ParseContext) -> "TextParser":
        if self.find and not (self.vocabulary or self.without):
            raise ValueError("find needs a vocabulary, or without")
        return TextParser(self, context)

    @property
    def needs(self) -> tuple[str, ...]:
        return (*super().needs, *self.leaves_out)

    @property
    def leaves_out(self) -> tuple[str, ...]:
        return self.without if self.find else ()

    def link(self, name: str, types: Mapping[str, FieldType]) -> None:
        super().link(name, types)
        others = (types[other] for other in self.leaves_out)
        self._left_out = [one if isinstance(one, WordsType) else None for one in others]

    def rest_of(self, text: str, values: list[str], locale: str | None) -> str:
        """The text less the words that gave the fields of `without` these values."""
        words, by_name = words_of(text), dict(zip(self.without, values, strict=False))
        taken: set[Word] = set()
        for other, value in zip(self._left_out, values, strict=False):
            if value:
                owner = by_name.get(other.within or "", "") if other else ""
                taken.update((other or self).search.words_for(value, words, owner, locale))
        return without_words(text, taken)

    @property
    def is_verbatim(self) -> bool:
        """Tags have to go before entities are read, or `&lt;b&gt;` would become one."""
        return self.strip_html

    @property
    def keeps_raw(self) -> bool:
        return bool(self.case or self.vocabulary or self.strip_html)

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Any column that no other type took."""
        from deburr.fields.recognition import Guess

        return Guess({"strip_html": True} if column.containing(_TAG) > _STRAY_TAGS else {})

    @classmethod
    def merged_options(cls, specs: list[dict[str, Any]]) -> dict[str, Any]:
        """A category's vocabulary is dropped, since the other columns do not keep to it."""
        options = super().merged_options(specs)
        options.pop("vocabulary", None)
        return options


class TextParser(Parser[Text]):
    def __init__(self, type: Text, context: ParseContext) -> None:
        super().__init__(type, context)
        self._known, self.is_trivial = type.known, not (type.keeps_raw or type.find)
        self._search, self._needs = type.search, len(type.needs)

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        *others, text = text.split(BESIDE, self._needs)
        owner = others.pop(0) if self.type.within and others else ""
        if self.type.strip_html:
            from deburr.values.html import html_to_text  # lxml takes long to load

            if self.says_nothing(text := html_to_text(text)):
                return NOTHING
        locale = self.settings.locale
        if self.type.leaves_out:
            if not (text := self.type.rest_of(text, others, locale)):
                return NOTHING
        elif self.type.find:
            term = self._search.find(text, owner, locale)
            if term:
                return Parsed({"value": self._value_of(term)})
            if not (owner and self.type.case):  # only a name need not be listed
                return NOTHING
            if not (text := self._search.finder(owner, locale).unlisted(text) or ""):
                return NOTHING
        if self.type.case:
            return Parsed({"value": tidy_name(text, self._search.spellings(owner)) or None})
        known = self._search.lookup(text, owner, locale) if self._known else None
        return Parsed({"value": known or text})

    def _value_of(self, term: Term) -> str | None:
        """A name within another keeps the site's term: `320d` says more than `3 Series`."""
        if self.type.case and self.type.within and fold(term.written) != fold(term.value or ""):
            return term.written
        return term.value

    @property
    def may_find_nothing(self) -> bool:
        return self.type.find

    def parse_bulk(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed | None:
        if self.type.find and not (self.type.without or self.type.strip_html):
            found = self._search.find_all(texts, self.settings.locale, self._value_of)
            return Parsed({"value": found})
        return Parsed({"value": texts}) if self.is_trivial else None

    def constant(self, text: str) -> Any:
        return text

    def is_missing(self, marker: str) -> bool:
        if marker in data_file("column_words")["markers_as_names"]:
            return False
        return not self.type.has_term(marker, self.settings.locale)
