"""Finds the records in JSON that may be cut off, appended to, or mixed with debris."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from deburr.read.json_syntax import (
    CLOSE_BRACE,
    CLOSER_OF,
    COMMA,
    OPEN_BRACE,
    QUOTE,
    decode_object,
    decode_value,
)
from deburr.read.limits import MAX_DEPTH

CUT_RECORD = "the record is cut off"
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

# A possessive group has to be atomic too, or Python before 3.11.5 matches it wrongly.
_STRING = rb'"[^"\\]*+(?>\\.[^"\\]*+)*+"'
_TO_BRACKET = re.compile(rb'[^"\[\]{}]*+(?>%s[^"\[\]{}]*+)*+' % _STRING, re.DOTALL)
_SCALAR = re.compile(_STRING + rb"|[-+.\w]+", re.DOTALL)
_BETWEEN = re.compile(rb"(?>[\s,\]\x00\x1a\x1e]++|\xef\xbb\xbf|\[(?=[\s\[]*+(?:[{\],]|\Z)))*+")
_OPENER = re.compile(rb'\{\s*"')
KEY = re.compile(rb"(" + _STRING + rb")\s*:")
_AFTER_VALUE = re.compile(rb"\s*(?:[,\]{]|\Z)")
_TOKENS = re.compile(_STRING + rb"|-?\b(?:NaN|Infinity)\b|,\s*(?=[}\]])", re.DOTALL)


class JsonSpan(NamedTuple):
    """A range of bytes that holds one record, or a broken part and the reason."""

    start: int
    stop: int
    record: bytes | None  # valid JSON; None for a broken part
    code: str = ""
    message: str = ""


def value_end(data: bytes, start: int, max_depth: int | None = None) -> int | None:
    """Where the value ends, by its brackets. None if they go wrong, -1 if the data ends first.

    Raises RecursionError beyond `max_depth`.
    """
    if data[start : start + 1] not in (b"{", b"["):
        scalar = _SCALAR.match(data, start)
        return scalar.end() if scalar else None
    closers, at = bytearray(), start
    while at < len(data) and data[at] != QUOTE:
        if data[at] in b"[{":
            is_member = closers and closers[-1] == CLOSE_BRACE
            if is_member and not data[max(at - 200, 0) : at].rstrip().endswith(b":"):
                return None
            closers.append(CLOSER_OF[data[at]])
            if max_depth and len(closers) > max_depth:
                raise RecursionError
        elif data[at] != closers.pop():
            return None
        elif not closers:
            return at + 1
        at = _TO_BRACKET.match(data, at + 1).end()  # type: ignore[union-attr]
    return -1


def is_too_deep(record: bytes) -> bool:
    """Whether the brackets nest deeper than the limit."""
    if record.count(b"[") + record.count(b"{") <= MAX_DEPTH:
        return False
    marks = record.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_ONE_KIND, _NOT_MARKS)
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])  # those outside strings
    return all((brackets := brackets.replace(b"[]", b"")) for _ in range(MAX_DEPTH))


_ONE_KIND = bytes.maketrans(b"{}", b"[]")
_NOT_MARKS = bytes(byte for byte in range(256) if byte not in b'[]{}"')


def repair_json(source: bytes) -> tuple[bytes, dict[str, Any]]:
    """Return an object as strict JSON, and its members. Raises ValueError.

    It repairs NaN, Infinity, trailing commas, and faulty escapes and characters in strings.
    """
    try:
        if is_too_deep(source) and value_end(source, 0) == len(source):
            raise RecursionError
        source.decode()
        try:
            return source, decode_object(source)
        except msgspec.DecodeError:
            source = _TOKENS.sub(_strict_token, source)
            return source, decode_object(source)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except UnicodeDecodeError:
        raise ValueError("not valid UTF-8; set encoding if the file has another") from None
    except msgspec.DecodeError as error:
        raise ValueError(re.sub(r" \(byte \d+\)|JSON is malformed: ", "", str(error))) from None


def _strict_token(token: re.Match[bytes]) -> bytes:
    """Rewrite a string, NaN, Infinity or a trailing comma as strict JSON has it."""
    source = token[0]
    if source[0] != QUOTE:
        return b"" if source[0] == COMMA else b"null" if b"N" in source else b'"%s"' % source
    text = json.loads(source.replace(b"\\'", b"'"), strict=False)
    return msgspec.json.encode(
        codecs.decode(text.encode("utf-16", "surrogatepass"), "utf-16", "replace")
    )


class SpanScanner:
    """Finds records one by one. It learns their keys, to tell a record from an inner object."""

    def __init__(self, data: bytes, known_keys: frozenset[str] = frozenset()) -> None:
        self._data = data
        self.keys = set(known_keys)

    def spans(self, at: int = 0, *, is_whole: bool = True) -> Iterator[JsonSpan]:
        """Yield each record and broken part from `at` on.

        Unless the data `is_whole`, this stops before a part that more data may complete.
        """
        data = self._data
        while (at := _BETWEEN.match(data, at).end()) < len(data):  # type: ignore[union-attr]
            span = self._span_at(at)
            if not is_whole and span.record is None:
                if span.stop == len(data) or value_end(data, at) == -1:
                    return
            yield span
            at = span.stop

    def _span_at(self, start: int) -> JsonSpan:
        data = self._data
        end = value_end(data, start)
        is_closed = end is not None and end > 0
        if data[start] != OPEN_BRACE:
            if end and is_closed and _AFTER_VALUE.match(data, end) and _is_json(data[start:end]):
                return JsonSpan(start, end, None, "wrong_structure", "a record has to be an object")
            line_end = data.find(b"\n", start) % (len(data) + 1)
            stop = self._next_record(start, line_end, is_debris=True) or line_end
            return JsonSpan(start, stop, None, "invalid_json", "this is not JSON")
        message = CUT_RECORD
        if end and is_closed:
            try:
                record, members = repair_json(data[start:end])
            except ValueError as error:
                if (message := str(error)) == _TOO_DEEP:
                    return JsonSpan(start, end, None, "invalid_json", message)
            else:
                self.keys.update(members)
                return JsonSpan(start, end, record)
        limit = end if end and is_closed and _AFTER_VALUE.match(data, end) else len(data)
        stop = self._next_record(start, limit, is_debris=False) or limit
        return JsonSpan(start, stop, None, "invalid_json", message)

    def _next_record(self, broken: int, limit: int, *, is_debris: bool) -> int | None:
        """Where the first record starts after the broken part at `broken`."""
        data = self._data
        own_key = KEY.search(data, broken, broken + 200)
        indent = data[data.rfind(b"\n", max(broken - 100, 0), broken) + 1 or broken : broken]
        is_deep = False  # then only a new line can start a record
        for opener in _OPENER.finditer(data, broken + 1, limit):
            at = opener.start()
            before = data[max(broken, at - 100) : at]
            is_aligned = before.endswith((b"\n" + indent, b"\n", b"\n["))
            if is_aligned and data[broken + 1 : broken + 3] != b'\n"':  # unless nothing is indented
                return at
            if is_deep:
                continue
            key = KEY.match(data, opener.end() - 1)
            is_twin = bool(key and own_key and key[1] == own_key[1])
            if is_debris and before.rstrip().endswith((b",", b"[")) and not self.keys:
                return at
            is_member = before.rstrip().endswith(b":")
            try:
                if self._is_record(at, is_twin=is_twin, is_member=is_member):
                    return at
            except RecursionError:
                is_deep = True
        return None

    def _is_record(self, at: int, *, is_twin: bool, is_member: bool) -> bool:
        """Whether the object at `at` is a record, by its keys.

        A twin has the broken record's first key, and a member follows a colon.
        """
        end = value_end(self._data, at, MAX_DEPTH)
        if end is None or end < 0:
            return False
        try:
            keys = repair_json(self._data[at:end])[1].keys()
        except ValueError:
            return False
        if not self.keys:
            follows = self._data[end : end + 200].lstrip(b" \t\r\n,]")[:1]
            return is_twin and follows in (b"", b"{", b"[")
        shared = len(keys & self.keys)
        is_alike = shared == len(keys) if is_member else 2 * shared > len(keys)
        return is_alike and (2 * shared > min(len(self.keys), 10) or (is_twin and not is_member))


def _is_json(source: bytes) -> bool:
    try:
        decode_value(source)
    except (msgspec.DecodeError, RecursionError):
        return False
    return not source.startswith(b"[") or b"{" not in source
