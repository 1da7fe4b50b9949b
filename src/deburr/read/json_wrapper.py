"""One object around the records: a wrapper, or a table as pandas writes it."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from deburr.config.paths import Key, fold_key, steps_of
from deburr.errors import InputError
from deburr.read.batch import Broken, Chunk, cut_off_chunk
from deburr.read.json_ending import OPEN_ARRAY, OPEN_WRAPPER
from deburr.read.json_records import batch_of, json_chunks
from deburr.read.json_shape import (
    ITSELF,
    LIST_OF_OBJECTS,
    Member,
    empty_results,
    is_keyed_table,
    is_opened_later,
    lists_of_objects,
    paths_of,
    wrapped_list,
)
from deburr.read.json_spans import repair_json, value_end
from deburr.read.json_syntax import OPEN_BRACE, OPEN_BRACKET, decode_array, decode_object
from deburr.read.limits import MAX_DEPTH, MAX_RECORD_BYTES
from deburr.read.options import ReadOptions
from deburr.read.stream import Window
from deburr.read.table import INDEX_KEY

_MEMBER = re.compile(rb'[\s,]*("(?>[^"\\]|\\.)*+")\s*:\s*')
_KEYED = re.compile(rb"\{" + _MEMBER.pattern + rb"\{")
_BETWEEN = re.compile(rb"[\s,\[\]]*")
_LINE_START = re.compile(rb"\n\[?(?=\{)")


def is_one_object(window: Window) -> bool:
    """Whether the stream is a single object, as far as the limit on a record's size can tell."""
    start = len(window.data) - len(window.data.lstrip())
    if window.data[start : start + 1] != b"{":
        return False
    while (end := value_end(window.data, start)) == -1 and not window.is_last:
        if len(window.data) > MAX_RECORD_BYTES:
            return True
        window.fill(2 * len(window.data))
    if end is None or end < 0:  # broken: a wrapper if a list or table opens before the fault
        line_end = window.data.find(b"\n{", start) % (len(window.data) + 1)
        opens = _KEYED.match(window.data, start) or LIST_OF_OBJECTS.search(window.data, start)
        return line_end == len(window.data) and bool(opens)
    window.fill(end + 1000)
    return not window.data[end : end + 1000].strip()


def wrapped_chunks(window: Window, options: ReadOptions) -> Iterator[Chunk]:
    """Read the records of one object, or of each page that has the path `records`."""
    data, size = window.whole("JSON with a wrapper"), options.chunk_bytes
    if options.records and options.records != ITSELF:
        yield from _pages(data, options.records, window, size)
        return
    start = data.index(b"{")
    entries, end = _walk(data, start, (), None, depth=1)
    if end and not options.records and (empty := empty_results(data, entries, options.each)):
        yield from _page(data, entries, empty, window, size)
    elif options.records or is_opened_later(entries, options.each):
        yield from _chunks(data, 0, window, len(data) + 1, {}, is_one_record=True)
    elif (table := _table(data, start, entries, end)) is not None:
        yield from _table_chunks(table, 0, window, size, {})
    else:
        members, end = _walk(data, start, (), None)
        if found := wrapped_list(data, members, window.name):
            yield from _page(data, members, found, window, size)
            if found.stop and end is None and value_end(data, start) == -1:
                yield cut_off_chunk(OPEN_WRAPPER)
        else:
            yield from _chunks(data, 0, window, size, {})


def _pages(data: bytes, records: str, window: Window, size: int) -> Iterator[Chunk]:
    """Read page after page. What has nothing at `records`, such as an error page, is rejected."""
    at, is_found, is_open, hint = 0, False, False, ""
    skipped: list[Broken] = []
    while (at := _BETWEEN.match(data, at).end()) < len(data):  # type: ignore[union-attr]
        members, found, end = _page_at(data, at, records)
        is_open = end is None and data[at] == OPEN_BRACE
        end = end or _next_page(data, at, records)
        page = data[at:end]
        if is_open:  # so that it takes nothing from the pages after it
            members, found, _ = _page_at(data, at, records, page)
            is_open = end == len(data) and value_end(page, 0) == -1
        if found is None:
            if not hint and (lists := lists_of_objects(data, members)):
                hint = f"; the lists of objects are {paths_of(lists)}"
            why = f"nothing at records: {records}", "the site may have sent an error page"
            skipped.append(Broken(len(skipped), at, page.rstrip(), "wrong_structure", *why))
        else:
            yield from _rejected(skipped)
            is_found, skipped = True, []
            yield from _page(data, members, found, window, size, end)
        at = end
    if not is_found and skipped:
        raise InputError(f"{window.name}: nothing at records: {records}{hint}")
    yield from _rejected(skipped)
    if is_open:
        yield cut_off_chunk(OPEN_WRAPPER)
    elif data.lstrip().startswith(b"[") and not data.rstrip().endswith(b"]"):
        yield cut_off_chunk(OPEN_ARRAY)


def _rejected(parts: list[Broken]) -> list[Chunk]:
    return [Chunk(partial(batch_of, [], {}, parts), 0)] if parts else []


def _page_at(
    data: bytes, at: int, records: str, page: bytes | None = None
) -> tuple[list[Member], Member | None, int | None]:
    """A page's members, the one at `records`, and its end. `page` is all of it, if known."""
    if data[at] != OPEN_BRACE:
        return [], None, None
    keys = _keys_of(records)
    if page is None:
        members, end = _walk(data, at, (), keys)
    else:
        own, end = _walk(page, 0, (), keys)[0], None
        members = [Member(path, at + start, stop and at + stop) for path, start, stop in own]
    wanted = keys, (fold_key(records),)
    found = next((one for one in members if tuple(map(fold_key, one.path)) in wanted), None)
    return members, found, end


def _next_page(data: bytes, broken: int, records: str) -> int:
    """Where the first line after a broken part starts that has something at `records`."""
    starts = (line.end() for line in _LINE_START.finditer(data, broken))
    return next((at for at in starts if _page_at(data, at, records)[1]), len(data))


def _page(
    data: bytes,
    members: list[Member],
    found: Member,
    file: Window,
    size: int,
    end: int | None = None,
) -> Iterator[Chunk]:
    """The records at `found`, with the scalars beside them."""
    wrapper = {
        ".".join(member.path): data[member.start : member.stop].decode(errors="replace")
        for member in members
        if member.stop and data[member.start] not in b"[{"
    }
    part = data[found.start : found.stop or end]
    if part.startswith(b"{"):
        table = _table(part, 0, *_walk(part, 0, (), None, depth=1))
        if table is not None:
            return _table_chunks(table, found.start, file, size, wrapper)
    return _chunks(part, found.start, file, size, wrapper)


def _table(
    data: bytes, start: int, entries: list[Member], end: int | None
) -> tuple[list[bytes], bool] | None:
    """The records of an object that is a table, and whether it is closed; else None."""
    whole = [entry for entry in entries if entry.stop]
    if is_keyed_table(data, whole):
        rows = [_with_index(data[start:stop], path[0]) for path, start, stop in whole]
        if end is None:  # what follows is left to the scanner, which rejects it
            rest = entries[-1].stop or entries[-1].start
            rows.append(data[rest:])
        return rows, end is not None
    table = _table_rows(data[start:end]) if end else None
    return None if table is None else (table, True)


def _table_chunks(
    table: tuple[list[bytes], bool], offset: int, file: Window, size: int, wrapper: Any
) -> Iterator[Chunk]:
    rows, is_closed = table
    yield from _chunks(b"\n".join(rows), offset, file, size, wrapper)
    if not is_closed:
        yield cut_off_chunk(OPEN_WRAPPER)


def _chunks(
    data: bytes, offset: int, file: Window, size: int, wrapper: Any, is_one_record: bool = False
) -> Iterator[Chunk]:
    window = Window((data[at : at + size] for at in range(0, len(data), size)), file.name)
    window.offset, window.damage = offset, file.damage
    return json_chunks(window, size, wrapper, is_one_record=is_one_record)


def _keys_of(records: str) -> tuple[str, ...]:
    return tuple(fold_key(step.name) for step in steps_of(records) if isinstance(step, Key))


def _walk(
    data: bytes,
    start: int,
    above: tuple[str, ...],
    wanted: tuple[str, ...] | None,
    depth: int = MAX_DEPTH,
) -> tuple[list[Member], int | None]:
    """The members of an object and of the objects in it, and where it ends."""
    members: list[Member] = []
    at = start + 1
    while key := _MEMBER.match(data, at):
        path = (
            *above,
            json.loads(key[1].decode(errors="replace").replace("\\'", "'"), strict=False),
        )
        at = key.end()
        is_wanted = tuple(map(fold_key, path)) == wanted
        if data[at : at + 1] == b"{" and len(path) < depth and not is_wanted:
            inner, end = _walk(data, at, path, wanted)
            members += inner
        else:
            end = value_end(data, at)
            end = end if end and end > 0 else None
            members += [Member(path, at, end)] if at < len(data) else []
        if end is None:
            return members, None
        at = end
    rest = data[at : at + 1000]
    closer = len(rest) - len(rest.lstrip(b" \t\r\n,"))
    return members, at + closer + 1 if rest[closer : closer + 1] == b"}" else None


def _table_rows(data: bytes) -> list[bytes] | None:
    """The records of a table that pandas wrote by column, by index or split; else None."""
    try:
        top = decode_object(data) if b"NaN" not in data else repair_json(data.strip())[1]
        if top and all(key.isdecimal() for key in top):
            return [_with_index(bytes(row), key) for key, row in top.items()]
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
    return msgspec.json.encode({INDEX_KEY: key})[:-1] + comma + row[1:].replace(b"\n", b" ")


def _transposed(top: dict[str, msgspec.Raw]) -> list[dict[str, msgspec.Raw]]:
    """Turn a table that is stored by column into rows; empty if it is no such table."""
    if len(top) > 1 and all(memoryview(column)[0] == OPEN_BRACKET for column in top.values()):
        if any(LIST_OF_OBJECTS.match(bytes(memoryview(column)[:200])) for column in top.values()):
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
