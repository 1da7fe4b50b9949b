"""The type `url`: an absolute web address without tracking parameters."""

from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl
from pydantic import AnyUrl

from deburr.errors import ParseError
from deburr.fields.base import FieldType, Fix, Now, ParseContext, Parsed, Parser
from deburr.fields.objects import ValueObject
from deburr.series.text import fix_mojibake_column
from deburr.values.settings import Settings
from deburr.values.shape import Explanation
from deburr.values.url import TRACKING, UrlReader

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, Member, SampledColumn

_LINK = r"(?:https?:)?//\S|/[\w%-]+[/.?-]\S*$"  # what `init` takes for one

# The rewrite that cuts off an origin which a scraper put before an absolute link.
WITHOUT_FIRST_ORIGIN = {"^https?://[^/]+/?(https?://)": "\\1"}

# The column path takes only URLs of these characters, which need no escaping.
_SAFE = "-A-Za-z0-9._\\~%+=@!$'()*,;\u00c0-\u167f\u1e00-\u1fff\u3041-\ud7a3"
_ORIGIN = r"https?://[a-z0-9-]+(?:\.[a-z0-9-]+)*"
# No empty or dotted segment and no colon, so nothing to resolve and no second origin.
_SEGMENT = f"/[[{_SAFE}]--.][{_SAFE}]*"
_QUERY = f"(?:\\?[{_SAFE}&/:|\\[\\]]+)?(?:#[[{_SAFE}/]--.]*)?"
_ABSOLUTE = f"^{_ORIGIN}(?:{_SEGMENT})*/?{_QUERY}$"
_FROM_ROOT = f"^(?:{_SEGMENT})+/?{_QUERY}$"


class Url(FieldType):
    python_types = (AnyUrl,)
    site_settings = ("locale", "base_url")
    identifies = True
    is_varied = True
    recognition_order = 10
    id_preference = 1

    def parser(self, context: ParseContext) -> "UrlParser":
        return UrlParser(self, context)

    @property
    def is_verbatim(self) -> bool:
        return True

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Absolute links, and paths from the root of a site."""
        from deburr.fields.recognition import MOST, Guess

        if column.matching(_LINK) < MOST:
            return None
        is_doubled = any(map(column.matching, WITHOUT_FIRST_ORIGIN))
        return Guess(entry={"replace": dict(WITHOUT_FIRST_ORIGIN)} if is_doubled else {})

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        return one.column.has_images == other.column.has_images


class UrlParser(Parser[Url]):
    @cached_property
    def _reader(self) -> UrlReader:
        return UrlReader(self.settings)

    def text_of(self, members: ValueObject) -> str | None:
        return members.text("url") or members.text("amount")

    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        return Parsed({"value": self._reader.read(text)})

    def parse_bulk(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Parsed:
        return Parsed({"value": _plain_urls(self._reader, fix_mojibake_column(texts))})

    def constant(self, text: str) -> Any:
        return text

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        if error.code == "relative_url":
            yield Fix("With your own value", ("base_url",), "https://example.com", "source", True)
        if error.code == "doubled_origin":
            yield Fix("Cut the first origin off", ("replace",), WITHOUT_FIRST_ORIGIN, "map")

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)


def _plain_urls(reader: UrlReader, texts: pl.Series) -> pl.Series:
    """The URL where Polars alone can tell it, and null where `reader.read` must decide."""
    text = pl.first()
    plain = pl.when(text.str.contains(_ABSOLUTE)).then(text)
    if reader.origin and texts.str.starts_with("/").any():
        is_rooted = text.str.contains(_FROM_ROOT) & ~text.str.contains("/.", literal=True)
        plain = plain.when(is_rooted).then(pl.lit(reader.origin) + text)  # type: ignore[assignment]
    urls = texts.to_frame().select(plain).to_series()
    queried = urls.str.contains("?", literal=True).arg_true()
    tracked = queried.filter(urls.gather(queried).str.contains(f"[?&]{TRACKING}"))
    return urls.scatter(tracked, _drop_tracking(urls.gather(tracked))) if len(tracked) else urls


def _drop_tracking(urls: pl.Series) -> pl.Series:
    return (
        urls.str.replace("?", "?&", literal=True)
        .str.replace_all(f"&{TRACKING}[^&#]*", "")
        .str.replace("?&", "?", literal=True)
        .str.replace("?#", "#", literal=True)
        .str.strip_suffix("?")
    )
