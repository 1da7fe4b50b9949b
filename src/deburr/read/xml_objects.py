"""XML elements to objects of strings, like those of JSON."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from html.entities import html5
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from deburr.read.limits import MAX_DEPTH
from deburr.read.xml_syntax import CDATA, local_name

Owners = Mapping[str, str]  # for a local name, the only full name that has it; "" if several do

VALUE = "value"
_HTML = frozenset({"p", "div", "br", "ul", "ol", "span", "strong", "em", "h1", "h2", "h3", "h4"})
_INLINE = _HTML | {"a", "b", "i", "u", "s", "sup", "sub", "del", "img", "small", "font"}
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_CONTROL_REFERENCE = re.compile(rb"#0*(?:[12]?\d|3[01]);|#x0*1?[\da-f];", re.IGNORECASE)
_LOOSE = re.compile(rb"%s|&(#?\w+;)?|<(?=[\s\d=])|\]\]>" % CDATA)


class TooDeep(Exception):
    """An element is nested deeper than the limit."""


def parse(source: bytes) -> Element:
    """Parse one element. It has no DTD, so there is no entity to expand or to fetch."""
    builder = TreeBuilder()
    parser = expat.ParserCreate("utf-8")  # without namespaces, so names keep their prefixes
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(source, True)
    return builder.close()


def parse_leniently(source: bytes) -> Element:
    """Parse one element, and read a bare `&`, a control character or `&nbsp;` as people do."""
    try:
        return parse(source)
    except expat.ExpatError:
        return parse(_LOOSE.sub(_escaped, _CONTROL.sub(b" ", source)))


def _escaped(match: re.Match[bytes]) -> bytes:
    if match[0].startswith(b"<!"):
        return match[0]
    if (reference := match[1] or b"").startswith(b"#"):
        return b" " if _CONTROL_REFERENCE.fullmatch(reference) else match[0]
    return escape(html5.get(reference.decode(), match[0].decode())).encode()


def record_of(element: Element, owners: Owners) -> dict[str, Any]:
    """An element as an object, even if it holds only text."""
    return _object(element, owners, 1)


def _value(element: Element, owners: Owners, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise TooDeep
    if len(element) and not element.attrib and all(child.tag == VALUE for child in element):
        if not _own_text(element):  # Scrapy's list
            return [_value(child, owners, depth + 1) for child in element]
    members = _object(element, owners, depth)
    if not members or (len(members) == 1 and isinstance(members.get(VALUE), str)):
        return members.get(VALUE, "")
    return members


def _object(element: Element, owners: Owners, depth: int) -> dict[str, Any]:
    text = _own_text(element)
    children: Sequence[Element] = element[:]
    if children and depth > 1 and _is_html(children, has_text=bool(text)):
        # The tags stay, since `12<sup>99</sup>` is not 1299.
        inner = (tostring(child, "unicode") for child in children)
        text, children = (escape(element.text or "", False) + "".join(inner)).strip(), ()
    elif text and text != (element.text or "").strip() and (element.text or "").strip():
        text = " ".join(filter(None, map(str.strip, element.itertext())))
    groups: dict[str, list[Any]] = {}
    for child in children:
        is_plain = not len(child) and not child.attrib
        value = (child.text or "").strip() if is_plain else _value(child, owners, depth + 1)
        groups.setdefault(child.tag, []).append(value)
    members: dict[str, Any] = {
        f"@{name}" if name in groups or (text and name == VALUE) else name: value
        for name, value in element.items()
        if name.partition(":")[0] != "xmlns"
    }
    members |= {name: values if len(values) > 1 else values[0] for name, values in groups.items()}
    if text:
        members["#text" if VALUE in members else VALUE] = text
    if ":" not in "".join(members):
        return members
    return dict(zip(keys_of(list(members), owners), members.values(), strict=True))


def keys_of(names: Sequence[str], owners: Owners) -> list[str]:
    """The names without their prefixes, except where that would make two of them one."""
    short = [local if owners.get(local := local_name(n), n) == n else n for n in names]
    if len(set(short)) == len(short):
        return short
    return [key if short.count(key) == 1 else name for key, name in zip(short, names, strict=True)]


def _own_text(element: Element) -> str:
    return "".join([element.text or "", *(child.tail or "" for child in element)]).strip()


def _is_html(children: Sequence[Element], *, has_text: bool) -> bool:
    tags = {child.tag for child in children}
    return bool(tags & _INLINE) if has_text else tags <= _HTML
