"""Finds tags and whole elements in XML, also where it is not well-formed."""

import codecs
import mmap
import re
from contextlib import suppress
from functools import lru_cache

from deburr.read.limits import MAX_RECORD_BYTES

Data = bytes | mmap.mmap

HEAD_BYTES = 100_000
# Neither may hold its own opening, so one that was left open swallows no later record.
CDATA = rb"<!\[CDATA\[(?:[^\]<]++|\](?!\]>)|<(?!!\[CDATA\[))*+\]\]>"
_COMMENT = rb"<!--(?:[^<-]++|-(?!->)|<(?!!--))*+-->"
_NAME = rb"[A-Za-z_\x80-\xff][^\s<>/]*+"
_ATTRIBUTES = rb"""(?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+'|["']|/(?!>))*+"""
_DOCTYPE = rb"(?i:<!DOCTYPE)[^<>\[]*+(?:\[[^\]]{0,100000}+\]\s*)?>"
_NO_ELEMENT = rb"%s|<\?[^<>]*+>|%s" % (_COMMENT, _DOCTYPE)
TOKEN = re.compile(
    rb"<(?P<close>/)?(?P<name>%s)(?P<attributes>%s)(?P<empty>/)?>|(?P<document><\?xml\s[^<>]*+>)|%s|%s"
    % (_NAME, _ATTRIBUTES, CDATA, _NO_ELEMENT)
)
_ROOT = re.compile(rb"(?:\s|%s)*+<(%s)(?:[\s/>]|\Z)" % (_NO_ELEMENT, _NAME))
_HTML_ROOT = re.compile(rb"html|head|body|h[1-6]|title|div|center|p|pre|br|b|script|meta|span")
_ENCODING = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")


def is_xml(head: bytes) -> bool:
    """Whether text starts as XML does, and not as an HTML page or a table."""
    root = _ROOT.match(head)
    if not root or _HTML_ROOT.fullmatch(root[1].lower()):
        return False
    prolog = head[: root.end()].lower()
    if b"<!doctype html" in prolog:
        return False
    return b"<?xml" in prolog or bool(re.search(rb"</|/>|>\s*<", head))


def declared_encoding(head: bytes) -> str | None:
    """The code page that an XML declaration names. Unicode shows in the bytes themselves."""
    if match := _ENCODING.match(head):
        with suppress(LookupError, UnicodeError):
            name = codecs.lookup(match[1].decode()).name
            if b"<?xml".decode(name) == "<?xml" and not name.startswith(("utf", "ascii")):
                return "cp1252" if name == "iso8859-1" else name  # as browsers read it
    return None


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


@lru_cache(maxsize=256)
def whole_element(name: bytes) -> re.Pattern[bytes]:
    """A pattern for an element of this name that holds no other of its name."""
    name = re.escape(name)
    content = rb"[^<]*+(?:(?:<(?!/?%s[\s/>]|[!?])|%s|%s)[^<]*+)*+" % (name, CDATA, _COMMENT)
    return re.compile(
        rb"\s*+(<%s(?=[\s/>])%s(?:/>|>%s</%s\s*>))" % (name, _ATTRIBUTES, content, name)
    )


def release(data: Data) -> None:
    """Give back the memory of the pages of a mapped file that have been read."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.madvise(mmap.MADV_DONTNEED)


class Ends:
    """Finds where elements end. It remembers those left open, so that time stays linear."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self._unclosed: set[int] = set()

    def of(self, name: bytes, start: int) -> int | None:
        """The end of the element that starts here, or None if it is never closed."""
        if start in self._unclosed:
            return None
        opened: list[int] = []
        for token in TOKEN.finditer(self._data, start):
            if token["document"] or (len(opened) > 1 and token.end() - start > MAX_RECORD_BYTES):
                break
            if token["name"] == name:
                if token["close"]:
                    opened.pop()
                elif not token["empty"]:
                    opened.append(token.start())
                if not opened:
                    return token.end()
        self._unclosed.update(opened)
        return None

    def resumption(self, name: bytes, start: int, parents: list[bytes]) -> int:
        """Where reading goes on after an element that is never closed."""
        for token in TOKEN.finditer(self._data, start + 1):
            if token["document"] or token["name"] in (parents if token["close"] else [name]):
                return token.start()
        return len(self._data)
