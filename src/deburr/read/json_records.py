"""A stream of JSON records to chunks, and a chunk to a batch."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import msgspec
import polars as pl

from deburr.read.batch import Broken, Cells, Chunk, RawBatch, record_positions
from deburr.read.json_columns import JSON_FAULTS, columns_of
from deburr.read.json_ending import (
    CUT_LAST_RECORD,
    cut_record_at,
    early_end,
    is_unfinished,
    opens_array,
)
from deburr.read.json_flat import flat_batch
from deburr.read.json_spans import CUT_RECORD, JsonSpan, SpanScanner, is_too_deep
from deburr.read.json_syntax import decode_array, decode_object
from deburr.read.limits import (
    CHUNK_ROWS,
    MAX_CELLS,
    MAX_DEPTH,
    MAX_KEYS,
    MAX_RECORD_BYTES,
    chunk_size,
    estimated_count,
)
from deburr.read.stream import Window

_START = re.compile(rb"(?:\s*\[)?[\s,]*")
_LOG_TAG = re.compile(rb'[^\n"{\[\]]+\]')
_LINE_BREAKS = bytes.maketrans(b"\r\n", b"  ")
_BOUNDARY = re.compile(rb"\}\s*(,)\s*\{")
_HINT = "the scraper probably stopped here, or wrote something else between its records"
_CUT_TRIES = 6
_CONTINUES = (b"]", b"}", b",")
_KEY = re.compile(rb'"([^"]*+)"\s*:')
_KEY_SAMPLES, _KEY_SAMPLE_BYTES = 16, 4096
_FEW_KEYS = 100
_SMALL_BYTES = 250_000  # up to here, to count is faster than to sample


def json_chunks(
    window: Window, size: int, wrapper: Mapping[str, Any] = {}, *, is_one_record: bool = False
) -> Iterator[Chunk]:
    """Cut a stream of JSON records into chunks of about `size` bytes.

    Each part waits for the next, so that the last record and the file's end share a chunk.
    """
    keys: frozenset[str] = frozenset()
    before = b""
    if not window.is_last or window.data.lstrip().startswith(b"["):
        before = window.take(_START.match(window.data).end()).strip()  # type: ignore[union-attr]
    # A log line such as `[INFO] started` opens no array.
    in_array = before.startswith(b"[") and not _LOG_TAG.match(window.data)
    held, offset = b"", window.offset
    for data in (_parts if is_one_record else _dense_parts)(window, size):
        keys = keys or _first_keys(held)
        if held and (len(held) > MAX_RECORD_BYTES or _holds_record(data, keys)):
            yield Chunk(partial(decode_json, held, offset, keys), _size(held), wrapper)
            before, offset, held = held.rstrip()[-1:] or before, offset + len(held), b""
        held += data
        in_array = in_array or opens_array(data)
    if held or in_array:
        last = partial(_decode_last, held, offset, keys, before, in_array, bool(window.damage))
        yield Chunk(last, _size(held), wrapper)


def _size(data: bytes) -> int:
    return chunk_size(len(data), _object_count(data))


def _object_count(data: bytes) -> int:
    """About how many objects there are at any depth, since `each` may make records of them."""
    return estimated_count(b"{", data, len(data))


def _holds_record(data: bytes, keys: frozenset[str]) -> bool:
    return any(span.record for span in SpanScanner(data, keys).spans(is_whole=False))


def _decode_last(
    data: bytes, offset: int, keys: frozenset[str], before: bytes, in_array: bool, is_cut: bool
) -> RawBatch:
    """Decode a file's last chunk, and say whether the file ends early."""
    batch = decode_json(data, offset, keys)
    if (at := cut_record_at(data, offset, batch.broken, is_cut)) is not None:
        batch = decode_json(data[:at], offset, keys)  # so no object inside it becomes a record
        span = JsonSpan(at, len(data), None, "invalid_json", CUT_RECORD)
        broken = [*batch.broken, _broken(data, offset, span, batch.count)]
        return replace(batch, broken=broken, cut_off=CUT_LAST_RECORD)
    return replace(batch, cut_off=early_end(data, offset, batch, before, in_array))


def _dense_parts(window: Window, size: int) -> Iterator[bytes]:
    """The stream's parts, cut smaller where their records or columns would take too much memory."""
    for data in _parts(window, size):
        count = max(_cell_count(data) // MAX_CELLS, _object_count(data) // CHUNK_ROWS) + 1
        if count > 1:
            yield from _parts(Window(iter([data]), window.name), len(data) // count + 1)
        else:
            yield data


def _cell_count(data: bytes) -> int:
    """Objects times different keys, at any depth; 0 where these are surely or likely few."""
    if len(data) < _SMALL_BYTES and data.count(b"{") * data.count(b":") < MAX_CELLS:
        return 0
    starts = range(0, len(data), max(len(data) // _KEY_SAMPLES, _KEY_SAMPLE_BYTES))
    sampled = Counter(k for at in starts for k in _KEY.findall(data, at, at + _KEY_SAMPLE_BYTES))
    if len(sampled) <= _FEW_KEYS:
        return 0
    # Where few keys were seen only once, few are unseen.
    is_seen = [*sampled.values()].count(1) <= len(sampled) // 10
    keys = len(sampled) if is_seen else len({key[1] for key in _KEY.finditer(data)})
    return keys * data.count(b"{") if keys <= MAX_KEYS else 0  # more never become columns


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
        if window.data or not window.is_last:
            keys = keys or _first_keys(data)


def _first_keys(data: bytes) -> frozenset[str]:
    """The keys of the first few records."""
    scanner = SpanScanner(data[:100_000])
    for _ in zip(scanner.spans(is_whole=False), range(20), strict=False):
        pass
    return frozenset(scanner.keys)


def _cut(window: Window, wanted: int, keys: frozenset[str]) -> int:
    """A position between two records, or 0 where more data is needed to tell."""
    data = window.data
    if window.is_last and len(data) <= wanted:
        return len(data)
    line_cut = _between_lines(data, wanted)
    before = data[max(line_cut - 100, 0) : line_cut].rstrip()
    # After a comma, the two lines may be elements of a list inside a record.
    if line_cut and (before.endswith(b"}") or _as_elements(data[:line_cut].rstrip(b", \r\n"))):
        return line_cut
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
    spans = SpanScanner(data[:wanted], keys).spans(is_whole=False)
    if cut := max((span.stop for span in spans), default=0):
        return cut
    if line_cut and not is_unfinished(b"[" + data[:line_cut]):  # a broken record never ends
        return line_cut
    return (not data[:wanted].strip()) * wanted


def _between_lines(data: bytes, wanted: int) -> int:
    """A late position between two lines that each hold a whole object, or 0."""
    stop = min(len(data), wanted)
    for _ in range(_CUT_TRIES):
        last = data.rfind(b"\n", 0, stop)
        stop = data.rfind(b"\n", 0, max(last, 0))
        if stop < 0:
            break
        earlier = data[data.rfind(b"\n", 0, stop) + 1 : stop]
        if _is_object(earlier) and _is_object(data[stop + 1 : last]) and data[:1] != b" ":
            return stop + 1
    return 0


def _is_object(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and decode_object(line.rstrip(b", \r")) is not None
    except JSON_FAULTS:
        return False


def _as_elements(data: bytes) -> list[msgspec.Raw] | None:
    """Split comma-separated JSON values, or return None if they are not valid."""
    try:
        return decode_array(b"".join((b"[", data, b"]")))
    except JSON_FAULTS:
        return None


def decode_json(data: bytes, offset: int, keys: frozenset[str] = frozenset()) -> RawBatch:
    """Decode JSON Lines or the inside of an array, by the fastest way that fits the data.

    `offset` is where the data starts in its file, and `keys` are those of earlier records.
    """
    if batch := flat_batch(data):
        return batch
    end = data.find(b"\n")
    line = data[: end if end >= 0 else None]
    if _is_object(line) and not line.rstrip().endswith(b","):
        batch = _decode_lines(data, offset, keys)
    else:
        elements = _as_elements(data.rstrip(b" \t\r\n,]"))
        batch = _decode_all(elements) if elements is not None else None
    return batch or _decode_spans(data, offset, list(SpanScanner(data, keys).spans()))


def _decode_all(records: Sequence[Any]) -> RawBatch | None:
    """Decode the records into a batch, or return None unless each is a valid object."""
    faults: list[int] = []
    try:
        columns = columns_of(records, faults.append)
    except JSON_FAULTS:
        return None
    return None if faults or _holds_deep(columns) else batch_of(records, columns, [])


def _decode_lines(data: bytes, offset: int, keys: frozenset[str]) -> RawBatch | None:
    """Decode JSON Lines. Only the faulty lines are scanned, so they do not slow the rest."""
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
    if any(at - 1 not in faulty and lines[at].lstrip()[:1] in _CONTINUES for at in faults[1:]):
        return None  # the whole line before it lies inside a record of several lines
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
        for span in SpanScanner(part, keys).spans():
            if span.record is None:
                broken.append(_broken(part, offset + position, span, len(records) + len(broken)))
            else:
                records.append(span.record)
                recovered += 1
        done, position = stop, position + len(part) + 1
    records += lines[done:]
    return batch_of(records, columns_of(records, _never) if recovered else columns, broken)


def _decode_spans(data: bytes, offset: int, spans: list[JsonSpan]) -> RawBatch:
    records = [span.record for span in spans if span.record is not None]
    broken = [
        _broken(data, offset, f, position) for position, f in enumerate(spans) if f.record is None
    ]
    return batch_of(records, columns_of(records, _never), broken)


def _broken(data: bytes, offset: int, span: JsonSpan, position: int) -> Broken:
    content = data[span.start : span.stop].rstrip()
    hint = _HINT if span.code == "invalid_json" else "check records, if the file has a wrapper"
    return Broken(position, offset + span.start, content, span.code, span.message, hint)


def _never(position: int) -> None:
    raise AssertionError(f"record {position} was scanned but does not decode")


def _holds_deep(columns: dict[str, Cells]) -> bool:
    """Whether any value is nested deeper than the limit."""
    for text, is_json in columns.values():
        if is_json is not None and _may_nest(text):
            long = text.filter(is_json & (text.str.len_bytes() >= 2 * MAX_DEPTH))
            suspects = long.filter(long.str.count_matches(r"[\[{]") >= MAX_DEPTH)
            if any(is_too_deep(b"[%s]" % source.encode()) for source in suspects):
                return True
    return False


def _may_nest(text: pl.Series) -> bool:
    """Whether any value is long enough to hold too many pairs of brackets."""
    return cast(int, text.str.len_bytes().max() or 0) >= 2 * MAX_DEPTH


def batch_of(records: Sequence[Any], columns: dict[str, Cells], broken: list[Broken]) -> RawBatch:
    """Make a batch from decoded columns and the JSON source of their records."""

    def raw(rows: Sequence[int]) -> list[str]:
        return [bytes(records[at]).translate(_LINE_BREAKS).strip().decode() for at in rows]

    return RawBatch(record_positions(broken, len(records)), columns, broken, raw)
