"""A stream of JSON records to chunks, and a chunk to a batch."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from deburr.read.batch import Broken, Cells, Chunk, RawBatch, places_between
from deburr.read.json_columns import JSON_FAULTS, columns_of
from deburr.read.json_ending import CUT_LAST_RECORD, cut_record_at, early_end, opens_array
from deburr.read.json_flat import flat_batch
from deburr.read.json_frames import CUT_RECORD, Frame, Framer, is_too_deep
from deburr.read.limits import MAX_DEPTH, MAX_RECORD_BYTES
from deburr.read.stream import Window

_START = re.compile(rb"(?:\s*\[)?[\s,]*")
_LOG_TAG = re.compile(rb'[^\n"{\[\]]+\]')
_LINE_BREAKS = bytes.maketrans(b"\r\n", b"  ")
_BOUNDARY = re.compile(rb"\}\s*(,)\s*\{")
_HINT = "the scraper probably stopped here, or wrote something else between its records"
_as_list = msgspec.json.Decoder(list[msgspec.Raw]).decode
_as_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_CUT_TRIES = 6


def json_chunks(window: Window, size: int, wrapper: Mapping[str, Any] = {}) -> Iterator[Chunk]:
    """Each part waits for the next, so that the last record and the file's end share a chunk."""
    keys: frozenset[str] = frozenset()
    before = b""
    if not window.is_last or window.data.lstrip().startswith(b"["):
        before = window.take(_START.match(window.data).end()).strip()  # type: ignore[union-attr]
    # A log line such as `[INFO] started` opens no array.
    in_array = before.startswith(b"[") and not _LOG_TAG.match(window.data)
    held, offset = b"", window.offset
    for data in _parts(window, size):
        keys = keys or _first_keys(held)
        if held and (len(held) > MAX_RECORD_BYTES or _holds_record(data, keys)):
            yield Chunk(partial(decode_json, held, offset, keys), len(held), wrapper)
            before, offset, held = held.rstrip()[-1:] or before, offset + len(held), b""
        held += data
        in_array = in_array or opens_array(data)
    if held or in_array:
        last = partial(_decode_last, held, offset, keys, before, in_array, bool(window.damage))
        yield Chunk(last, len(held), wrapper)


def _holds_record(data: bytes, keys: frozenset[str]) -> bool:
    return any(frame.record for frame in Framer(data, keys).frames(is_whole=False))


def _decode_last(
    data: bytes, offset: int, keys: frozenset[str], before: bytes, in_array: bool, is_cut: bool
) -> RawBatch:
    batch = decode_json(data, offset, keys)
    if (at := cut_record_at(data, offset, batch.broken, is_cut)) is not None:
        batch = decode_json(data[:at], offset, keys)  # so no object inside it becomes a record
        frame = Frame(at, len(data), None, "invalid_json", CUT_RECORD)
        broken = [*batch.broken, _broken(data, offset, frame, batch.count)]
        return replace(batch, broken=broken, cut_off=CUT_LAST_RECORD)
    return replace(batch, cut_off=early_end(data, offset, batch, before, in_array))


def _parts(window: Window, size: int) -> Iterator[bytes]:
    """The stream, cut between records."""
    keys: frozenset[str] = frozenset()
    while window.data or not window.is_last:
        window.fill(wanted := size + size // 4)
        while not (cut := _cut(window, wanted, keys)):
            if wanted > MAX_RECORD_BYTES:
                raise window.too_large()
            window.fill(wanted := 2 * wanted)
            if not window.data:
                return
        yield (data := window.take(cut))
        keys = keys or _first_keys(data)


def _first_keys(data: bytes) -> frozenset[str]:
    framer = Framer(data[:100_000])
    for _ in zip(framer.frames(is_whole=False), range(20), strict=False):
        pass
    return frozenset(framer.keys)


def _cut(window: Window, wanted: int, keys: frozenset[str]) -> int:
    """A position between two records, or 0 where more data is needed to tell."""
    data = window.data
    if window.is_last and len(data) <= wanted:
        return len(data)
    stop = min(len(data), wanted)
    for _ in range(_CUT_TRIES):  # between two lines that each hold a whole record
        last = data.rfind(b"\n", 0, stop)
        stop = data.rfind(b"\n", 0, max(last, 0))
        if stop < 0:
            break
        earlier = data[data.rfind(b"\n", 0, stop) + 1 : stop]
        if _is_object(earlier) and _is_object(data[stop + 1 : last]) and data[:1] != b" ":
            if not earlier.rstrip().endswith(b",") or _is_object(data[: data.find(b"\n")]):
                return stop + 1
    first_key = data[data.find(b'"') : data.find(b":")]
    tail = max(min(len(data), wanted) - 200_000, 0)
    cuts = [
        match.start(1)
        for match in _BOUNDARY.finditer(data, tail, wanted)
        if data[match.end() : match.end() + 200].lstrip().startswith(first_key)
    ]
    for cut in reversed(cuts[-_CUT_TRIES:]):  # all before it has to be whole records
        if _as_elements(data[:cut]) is not None:
            return cut + 1
    frames = Framer(data[:wanted], keys).frames(is_whole=False)
    return max((frame.stop for frame in frames), default=0) or (not data[:wanted].strip()) * wanted


def _is_object(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and _as_object(line.rstrip(b", \r")) is not None
    except JSON_FAULTS:
        return False


def _as_elements(data: bytes) -> list[msgspec.Raw] | None:
    try:
        return _as_list(b"".join((b"[", data, b"]")))
    except JSON_FAULTS:
        return None


def decode_json(data: bytes, offset: int, keys: frozenset[str] = frozenset()) -> RawBatch:
    if batch := flat_batch(data):
        return batch
    end = data.find(b"\n")
    line = data[: end if end >= 0 else None]
    if _is_object(line) and not line.rstrip().endswith(b","):
        batch = _decode_lines(data, offset, keys)
    else:
        elements = _as_elements(data.rstrip(b" \t\r\n,]"))
        batch = _decode_all(elements) if elements is not None else None
    return batch or _decode_frames(data, offset, list(Framer(data, keys).frames()))


def _decode_all(records: Sequence[Any]) -> RawBatch | None:
    """None unless every record is a valid object."""
    faults: list[int] = []
    try:
        columns = columns_of(records, faults.append)
    except JSON_FAULTS:
        return None
    return None if faults or _holds_deep(columns) else batch_of(records, columns, [])


def _decode_lines(data: bytes, offset: int, keys: frozenset[str]) -> RawBatch | None:
    """Only the faulty lines go through the framer, so that they do not slow the rest."""
    lines = data.split(b"\n")
    if not lines[-1]:
        lines.pop()
    faults: list[int] = []
    try:
        columns = columns_of(lines, faults.append)
    except JSON_FAULTS:
        return None
    if _holds_deep(columns):
        return None
    if not faults:
        return batch_of(lines, columns, [])
    keys, faulty = keys | frozenset(columns), set(faults)
    records: list[bytes] = []
    broken: list[Broken] = []
    done = position = recovered = 0
    for first in faults:
        if first - 1 in faulty:
            continue
        stop = first + 1
        while stop in faulty:
            stop += 1
        records += lines[done:first]
        position += sum(map(len, lines[done:first])) + first - done
        part = b"\n".join(lines[first:stop])
        for frame in Framer(part, keys).frames():
            if frame.record is None:
                broken.append(_broken(part, offset + position, frame, len(records) + len(broken)))
            else:
                records.append(frame.record)
                recovered += 1
        done, position = stop, position + len(part) + 1
    records += lines[done:]
    return batch_of(records, columns_of(records, _never) if recovered else columns, broken)


def _decode_frames(data: bytes, offset: int, frames: list[Frame]) -> RawBatch:
    records = [frame.record for frame in frames if frame.record is not None]
    broken = [_broken(data, offset, f, place) for place, f in enumerate(frames) if f.record is None]
    return batch_of(records, columns_of(records, _never), broken)


def _broken(data: bytes, offset: int, frame: Frame, place: int) -> Broken:
    content = data[frame.start : frame.stop].rstrip()
    hint = _HINT if frame.code == "invalid_json" else "check records, if the file has a wrapper"
    return Broken(place, offset + frame.start, content, frame.code, frame.message, hint)


def _never(position: int) -> None:
    raise AssertionError(f"record {position} was framed but does not decode")


def _holds_deep(columns: dict[str, Cells]) -> bool:
    for text, is_json in columns.values():
        if is_json is not None:
            long = text.filter(is_json & (text.str.len_bytes() >= 2 * MAX_DEPTH))
            suspects = long.filter(long.str.count_matches(r"[\[{]") >= MAX_DEPTH)
            if any(is_too_deep(b"[%s]" % source.encode()) for source in suspects):
                return True
    return False


def batch_of(records: Sequence[Any], columns: dict[str, Cells], broken: list[Broken]) -> RawBatch:
    def raw(positions: Sequence[int]) -> list[str]:
        return [bytes(records[at]).translate(_LINE_BREAKS).strip().decode() for at in positions]

    return RawBatch(places_between(broken, len(records)), columns, broken, raw)
