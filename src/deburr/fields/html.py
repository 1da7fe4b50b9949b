"""The type `html`: markup, repaired so that it is well-formed."""

from collections.abc import Callable
from datetime import date
from functools import cached_property, partial
from typing import Any

from deburr.fields.base import FieldType, ParseContext, Parsed, Parser


class Html(FieldType):
    pretty_print: bool = False

    def parser(self, context: ParseContext) -> "HtmlParser":
        return HtmlParser(self, context)

    @property
    def is_verbatim(self) -> bool:
        return True


class HtmlParser(Parser[Html]):
    @cached_property
    def _repair(self) -> Callable[[str], str]:
        from deburr.values.html import repair_html  # lxml takes long to load

        return partial(repair_html, pretty_print=self.type.pretty_print)

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed({"value": self._repair(text) or None})

    def constant(self, text: str) -> Any:
        return text
