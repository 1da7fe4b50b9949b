"""HTML as scrapers cut it out: turned into text, or mended. Neither makes it safe to display."""

import re
import threading
from collections.abc import Mapping
from typing import Any

from lxml import etree, html

from deburr.errors import ParseError
from deburr.values.mojibake import fix_mojibake
from deburr.values.text import repair_text

MAX_TEXT_DEPTH = 10_000  # beyond it, libxml2 takes time that grows with the square of the depth
_DEPTH_HINT = "the scraper probably left tags unclosed; take a smaller part of the page"

_INLINE = re.compile(
    "a|abbr|acronym|b|bdi|bdo|big|cite|code|data|dfn|em|font|i|kbd|mark|nobr|q|rb|ruby|samp|small"
    "|span|strong|sub|sup|time|tt|u|var|wbr"
)
_UNSEEN = frozenset({"script", "style", "template", "title", "iframe", "noframes", "rt", "rp"})
_SHIFTED = {
    "sup": str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"),
    "sub": str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋"),
}
_ADDRESS = re.compile(r"<(?=[\w.+-]+@|https?://)")
_CDATA = re.compile(r"\s*<!\[CDATA\[(.*)\]\]>\s*", re.DOTALL)
_DOCUMENT = re.compile(r"\s*(?:<[?!][^<>]*>\s*)*<(?:html|head|body|!doctype)[\s>]", re.IGNORECASE)


class _PerThread(threading.local):
    """A parser costs more to make than a short text does to parse, but has one error log."""

    def __init__(self) -> None:
        self.parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, default_doctype=False)


_THREAD = _PerThread()


def html_to_text(text: str) -> str:
    """What a browser would show, as one line of repaired text."""
    if "<" not in text:
        return repair_text(text)
    collector: Any = _TextCollector(text)
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)
    etree.fromstring(f"<html>{_prepared(text)}".encode(), parser)
    return repair_text("".join(collector.pieces))


def repair_html(text: str, *, pretty_print: bool = False) -> str:
    """Well-formed HTML with one root; several pieces get a <div> around them."""
    source = fix_mojibake(_prepared(text)).strip()
    if not source:
        return ""
    is_document = _DOCUMENT.match(source)
    parser = _THREAD.parser
    root: Any = etree.fromstring((source if is_document else f"<body>{source}").encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise ParseError("too_deep", text, "elements nest more than 2,000 deep", _DEPTH_HINT)
    if root is None:
        return source
    body = _whole_body(root)
    if is_document:
        top = root.getroottree()
    elif len(body) == 1 and not f"{body.text or ''}{body[0].tail or ''}".strip():
        top = body[0]
    else:
        top, body.tag = body, "div"
    return str(html.tostring(top, encoding="unicode", pretty_print=pretty_print)).strip()


def _prepared(text: str) -> str:
    """Without a wrapper from a feed, and with every < that opens no tag escaped."""
    text = text.removeprefix("\ufeff").replace("\0", "")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if wrapped := _CDATA.fullmatch(text):
        text = wrapped[1]
    closed, bracket, rest = _ADDRESS.sub("&lt;", text).rpartition(">")
    is_cut_off_tag = "</" in rest or '="' in rest or "='" in rest
    return closed + bracket + (rest if is_cut_off_tag else rest.replace("<", "&lt;"))


def _whole_body(root: Any) -> Any:
    """The body, with what stood after </body> or </html> moved into it, as a browser does."""
    body = next(root.iterchildren("body"), None)
    if body is None:
        return root
    strays = [*body.itersiblings(), *root.itersiblings("html")]
    if not (strays or body.tail):
        return body
    tail = root.makeelement("html")
    tail.text, body.tail = body.tail, None
    body.extend([tail, *strays])
    etree.strip_tags(body, "html", "body")
    return body


class _TextCollector:
    """A parser target: it builds no tree, so libxml2's limit on depth does not cut the text."""

    def __init__(self, source: str) -> None:
        self.pieces: list[str] = []
        self._source = source
        self._open: list[tuple[bool, dict[int, int] | None]] = [(False, None)]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Handle an opening tag."""
        if len(self._open) > MAX_TEXT_DEPTH:
            message = f"elements nest more than {MAX_TEXT_DEPTH:,} deep"
            raise ParseError("too_deep", self._source, message, _DEPTH_HINT)
        is_unseen, shift = self._open[-1]
        self._open.append((is_unseen or tag in _UNSEEN, _SHIFTED.get(tag, shift)))
        self._separate(tag)

    def end(self, tag: str) -> None:
        """Handle a closing tag."""
        self._open.pop()
        self._separate(tag)

    def data(self, text: str) -> None:
        """Handle the text between tags."""
        is_unseen, shift = self._open[-1]
        if not is_unseen:
            self.pieces.append(text.translate(shift) if shift else text)  # 12<sup>99 is not 1299

    def close(self) -> None:
        """Handle the end of the document, which lxml requires."""

    def _separate(self, tag: str) -> None:
        if tag not in _UNSEEN and not _INLINE.fullmatch(tag):
            self.pieces.append(" ")
