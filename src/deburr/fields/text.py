"""The type `text`: repaired text, perhaps without tags, in a name's case or a known spelling."""

from datetime import date
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from deburr.config.base import Lower
from deburr.fields.base import NOTHING, WORDS, Now, ParseContext, Parsed, Parser
from deburr.fields.words import WordsType
from deburr.locales.site_words import data_file
from deburr.values.names import tidy_name
from deburr.values.settings import Settings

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

    def parser(self, context: ParseContext) -> "TextParser":
        return TextParser(self, context)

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
        self._known, self.is_trivial = type.known, not type.keeps_raw

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        if self.type.strip_html:
            from deburr.values.html import html_to_text  # lxml takes long to load

            if self.says_nothing(text := html_to_text(text)):
                return NOTHING
        if self.type.case:
            return Parsed({"value": tidy_name(text, self._known) or None})
        known = self._known.lookup(text, self.settings.locale) if self._known else None
        return Parsed({"value": known or text})

    def parse_bulk(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed | None:
        return Parsed({"value": texts}) if self.is_trivial else None

    def constant(self, text: str) -> Any:
        return text

    def is_missing(self, marker: str) -> bool:
        if marker in data_file("column_words")["markers_as_names"]:
            return False
        return not self.type.has_term(marker, self.settings.locale)
