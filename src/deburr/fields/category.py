"""The type `category`: one of a vocabulary's values."""

from collections.abc import Iterable
from datetime import date
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from deburr.errors import ParseError
from deburr.fields.base import Fix, ParseContext, Parsed, Parser
from deburr.fields.words import WordsType


class Category(WordsType):
    def parser(self, context: ParseContext) -> "CategoryParser":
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
        return self.known.values if self.known else None


class CategoryParser(Parser[Category]):
    def __init__(self, type: Category, context: ParseContext) -> None:
        super().__init__(type, context)
        self._known = type.known

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed(
            {"value": self._known.read(text, self.settings.locale) if self._known else text}
        )

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        for value in error.choices:
            yield Fix(f"If it means {value}", ("vocabulary", value), [error.text])
        if not error.choices:
            yield Fix("As a new value", ("vocabulary", error.text), [error.text])

    def is_missing(self, marker: str) -> bool:
        return not self.type.has_term(marker, self.settings.locale)
