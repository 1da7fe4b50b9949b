"""The types whose value is text."""

from datetime import date
from functools import cached_property
from typing import ClassVar

import polars as pl

from deburr.clean.fields.base import Evaluated, FieldType, Now, Row
from deburr.clean.url_column import evaluate_urls
from deburr.config.fields import FieldSpec
from deburr.values.gtin import GtinReader
from deburr.values.html import html_to_text, repair_html
from deburr.values.names import tidy_name
from deburr.values.shape import Explanation
from deburr.values.url import UrlReader


class IdentifierType(FieldType):
    verbatim: ClassVar[bool] = True

    @classmethod
    def keeps_raw(cls, spec: FieldSpec) -> bool:
        return bool(spec.case or spec.vocabulary or spec.strip_html or spec.before or spec.after)

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        return (text,)

    def evaluate(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Evaluated:
        if self.spec.case or self.vocabulary or self.spec.strip_html:
            return super().evaluate(texts, is_json, now)
        return Evaluated(texts.to_frame("value"), {})


class TextType(IdentifierType):
    verbatim = False
    options = frozenset({"case", "vocabulary", "strip_html"})

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        if self.spec.case:
            return (tidy_name(text, self.vocabulary) or None,)
        known = self.vocabulary.lookup(text, self.settings.locale) if self.vocabulary else None
        return (known or text,)

    def is_missing(self, marker: str) -> bool:
        return not (self.vocabulary and self.vocabulary.lookup(marker, self.settings.locale))


class StrippedTextType(TextType):
    """`strip_html: true`. Tags go before entities are read, or `&lt;b&gt;` would become one."""

    verbatim = True

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        plain = html_to_text(text)
        return () if self.says_nothing(plain) else super().read(plain, is_json, now)


class CategoryType(FieldType):
    options = frozenset({"vocabulary"})
    is_missing = TextType.is_missing

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        return (self.vocabulary.read(text, self.settings.locale) if self.vocabulary else text,)


class HtmlType(FieldType):
    verbatim = True
    options = frozenset({"pretty_print"})

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        return (repair_html(text, pretty_print=self.spec.pretty_print) or None,)


class GtinType(FieldType):
    verbatim = True

    @cached_property
    def _reader(self) -> GtinReader:
        return GtinReader(self.settings)

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        return (self._reader.read(text),)

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)


class UrlType(FieldType):
    verbatim = True

    @cached_property
    def _reader(self) -> UrlReader:
        return UrlReader(self.settings)

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        return (self._reader.read(text),)

    def shortcut(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> pl.DataFrame:
        return evaluate_urls(self._reader, texts).to_frame("value")

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)
