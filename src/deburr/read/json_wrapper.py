"""One object around the records: a wrapper, or a table as pandas writes it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from deburr.config.paths import Key, fold_key, steps_of
from deburr.errors import InputError
from deburr.read.batch import Chunk, cut_off_chunk
from deburr.read.json_ending import OPEN_ARRAY, OPEN_WRAPPER
from deburr.read.json_records import json_chunks
from deburr.read.json_spans import repair_json, value_end
from deburr.read.json_syntax import OPEN_BRACE, OPEN_BRACKET, decode_array, decode_object
from deburr.read.limits import MAX_DEPTH, MAX_RECORD_BYTES
from deburr.read.stream import Window
from deburr.read.table import INDEX_KEY

_MEMBER = re.compile(rb'[\s,]*("(?>[^"\\]|\\.)*+")\s*:\s*')
_RECORDS = re.compile(rb"\[\s*\{")
_BETWEEN = re.compile(rb"[\s,\[\]]*")


class _Member(NamedTuple):
    """A value in the wrapper: the keys that lead to it, and its range of bytes."""

    path: tuple[str, ...]
    start: int
    stop: int | None  # None where the value is cut off or broken


def is_one_object(window: Window) -> bool:
    """Whether the stream is a single object, as far as the limit on a record's size can tell."""
    start = len(window.data) - len(window.data.lstrip())
    if window.data[start : start + 1] != b"{":
        return False
    while (end := value_end(window.data, start)) == -1 and not window.is_last:
        if len(window.data) > MAX_RECORD_BYTES:
            return True
        window.fill(2 * len(window.data))
    if end is None or end < 0:  # broken: a wrapper if a list of records opens before the fault
        line_end = window.data.find(b"\n{", start) % (len(window.data) + 1)
        return line_end == len(window.data) and bool(_RECORDS.search(window.data, start, line_end))
    window.fill(end + 1000)
    return not window.data[end : end + 1000].strip()


def wrapped_chunks(window: Window, size: int, records: str | None) -> Iterator[Chunk]:
    """Read the records inside a wrapper object, from the path `records` or its only list."""
    data = window.whole("JSON with a wrapper")
    at = 0
    while (at := _BETWEEN.match(data, at).end()) < len(data):  # type: ignore[union-attr]
        if records is None and (rows := _table_rows(data)) is not None:
            yield from _chunks(b"\n".join(rows), 0, window, size, {})
            return
        members, end = (
            _walk(data, at, (), _keys_of(records)) if data[at] == OPEN_BRACE else ([], None)
        )
        found = _find_records(
            data, members, records, window.name, is_first=not data[:at].strip(b" \r\n\t[")
        )
        if found is None:  # one record, or debris after the last wrapper
            yield from _chunks(data[at:], at, window, size, {})
            return
        wrapper = {
            ".".join(member.path): data[member.start : member.stop].decode(errors="replace")
            for member in members
            if member.stop and data[member.start] not in b"[{"
        }
        part = data[found.start : found.stop]
        if part.startswith(b"{"):
            part = b"\n".join(_table_rows(part) or [part])
        yield from _chunks(part, found.start, window, size, wrapper)
        if found.stop is None:
            return
        if end is None and value_end(data, at) == -1:
            yield cut_off_chunk(OPEN_WRAPPER)
        at = end or max(member.stop or member.start for member in members)
    if data.lstrip().startswith(b"[") and not data.rstrip().endswith(b"]"):
        yield cut_off_chunk(OPEN_ARRAY)


def _chunks(data: bytes, offset: int, file: Window, size: int, wrapper: Any) -> Iterator[Chunk]:
    window = Window((data[at : at + size] for at in range(0, len(data), size)), file.name)
    window.offset, window.damage = offset, file.damage
    return json_chunks(window, size, wrapper)


def _keys_of(records: str | None) -> tuple[str, ...] | None:
    if records is None:
        return None
    return tuple(fold_key(step.name) for step in steps_of(records) if isinstance(step, Key))


def _walk(
    data: bytes, start: int, above: tuple[str, ...], wanted: tuple[str, ...] | None
) -> tuple[list[_Member], int | None]:
    """The members of an object and of the objects in it, and where it ends."""
    members: list[_Member] = []
    at = start + 1
    while key := _MEMBER.match(data, at):
        path = (
            *above,
            json.loads(key[1].decode(errors="replace").replace("\\'", "'"), strict=False),
        )
        at = key.end()
        is_wanted = tuple(map(fold_key, path)) == wanted
        if data[at : at + 1] == b"{" and len(path) < MAX_DEPTH and not is_wanted:
            inner, end = _walk(data, at, path, wanted)
            members += inner
        else:
            end = value_end(data, at)
            end = end if end and end > 0 else None
            members += [_Member(path, at, end)] if at < len(data) else []
        if end is None:
            return members, None
        at = end
    rest = data[at : at + 1000]
    closer = len(rest) - len(rest.lstrip(b" \t\r\n,"))
    return members, at + closer + 1 if rest[closer : closer + 1] == b"}" else None


def _find_records(
    data: bytes, members: list[_Member], records: str | None, name: str, *, is_first: bool
) -> _Member | None:
    """The member that holds the records. Raises InputError where that is not clear."""
    lists = [member for member in members if _RECORDS.match(data, member.start)]
    choices = ", ".join(".".join(member.path) for member in lists[:10])
    if records is not None:
        wanted = _keys_of(records), (fold_key(records),)
        found = next((one for one in members if tuple(map(fold_key, one.path)) in wanted), None)
        if found is None and is_first:
            hint = f"; the lists of objects are {choices}" if lists else ""
            raise InputError(f"{name}: nothing at records: {records}{hint}")
        return found
    if len(lists) > 1:
        raise InputError(
            f"{name}: it has several lists of objects; set records to one of {choices}"
        )
    return next(iter(lists), None) if is_first else None


def _table_rows(data: bytes) -> list[bytes] | None:
    """The records of a table that pandas wrote by column, by index or split; else None."""
    try:
        top = decode_object(data) if b"NaN" not in data else repair_json(data.strip())[1]
        if top and all(key.isdecimal() for key in top):
            return [_with_index(bytes(row), key).replace(b"\n", b" ") for key, row in top.items()]
        if {"columns", "data"} <= top.keys() <= {"columns", "data", "index"}:
            names = list(map(str, msgspec.json.decode(top["columns"], type=list[str | int])))
            rows = [
                dict(zip(names, decode_array(row), strict=True))
                for row in decode_array(top["data"])
            ]
            for row, index in zip(rows, decode_array(top.get("index", b"[]")), strict=False):
                row.setdefault(INDEX_KEY, index)
        else:
            rows = _transposed(top)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    return [msgspec.json.encode(row).replace(b"\n", b" ") for row in rows] if rows else None


def _with_index(row: bytes, key: str) -> bytes:
    """The record with the key that it has in the object around it."""
    if not row.startswith(b"{"):
        return row
    comma = b"," if row[1:].strip() != b"}" else b""
    return msgspec.json.encode({INDEX_KEY: key})[:-1] + comma + row[1:]


def _transposed(top: dict[str, msgspec.Raw]) -> list[dict[str, msgspec.Raw]]:
    """Turn a table that is stored by column into rows; empty if it is no such table."""
    if len(top) > 1 and all(memoryview(column)[0] == OPEN_BRACKET for column in top.values()):
        if any(_RECORDS.match(bytes(memoryview(column)[:200])) for column in top.values()):
            return []
        cells = zip(*map(decode_array, top.values()), strict=True)
        return [dict(zip(top, row, strict=True)) for row in cells]
    rows: dict[str, dict[str, msgspec.Raw]] = {}
    for name, column in top.items():
        for index, cell in decode_object(column).items():
            if not index.isdecimal():
                return []
            rows.setdefault(index, {INDEX_KEY: msgspec.Raw(f'"{index}"')})[name] = cell
    return list(rows.values())
