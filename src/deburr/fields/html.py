"""The type `html`: markup, repaired so that it is well-formed."""

from datetime import date
from typing import Any

from deburr.fields.base import FieldType, ParseContext, Parsed, Parser
from deburr.values.html import repair_html


class Html(FieldType):
    pretty_print: bool = False

    def parser(self, context: ParseContext) -> "HtmlParser":
        return HtmlParser(self, context)

    @property
    def is_verbatim(self) -> bool:
        return True


class HtmlParser(Parser[Html]):
    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed({"value": repair_html(text, pretty_print=self.type.pretty_print) or None})

    def constant(self, text: str) -> Any:
        return text
