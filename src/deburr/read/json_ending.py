"""Tells whether a JSON file ends early, from its last records and what follows them."""

import re
from collections.abc import Sequence

import msgspec

from deburr.read.batch import Broken, RawBatch
from deburr.read.json_spans import CUT_RECORD, KEY, value_end
from deburr.read.json_syntax import decode_value

OPEN_ARRAY = "the JSON array has no closing bracket"
OPEN_WRAPPER = "the JSON object around the records has no closing bracket"
CUT_LAST_RECORD = "the last record is cut off"

_BETWEEN = b" \t\r\n,[]\x00\x1a\x1e\xef\xbb\xbf"
_ARRAY_START = re.compile(rb"\s*\[\s*(?:[{,]|\Z)")
_ARRAY_ON_NEW_LINE = re.compile(rb"\n\[\s*(?:[{,]|\Z)")


def opens_array(data: bytes) -> bool:
    """Whether an array of records starts here, or at the start of a later line."""
    return b"[" in data and bool(_ARRAY_START.match(data) or _ARRAY_ON_NEW_LINE.search(data))


def cut_record_at(data: bytes, offset: int, broken: Sequence[Broken], is_cut: bool) -> int | None:
    """Where a record starts that is valid up to the end of the data, but never closed."""
    for part in broken:
        start = (part.offset or 0) - offset
        if part.message == CUT_RECORD and is_unfinished(memoryview(data)[start:]):
            return start if is_cut or not _is_appended_to(part.content, data[start:]) else None
    return None


def is_unfinished(source: bytes | memoryview) -> bool:
    """Whether this is valid JSON as far as it goes, but not closed."""
    try:
        decode_value(source)
    except (msgspec.DecodeError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def _is_appended_to(piece: bytes, data: bytes) -> bool:
    """Whether a later run follows the piece: it ends as a run does, and has the piece's keys."""
    has_keys = all(data.find(key, len(piece)) >= 0 for key in set(KEY.findall(piece)))
    return has_keys and data.endswith((b"]", b"\n"))


def early_end(data: bytes, offset: int, batch: RawBatch, before: bytes, in_array: bool) -> str:
    """Say why the file ends early, or give "" if it may be whole.

    `batch` was read from `data`, the file's last part. `before` is the last byte ahead of it that
    is no space, and `in_array` says whether an array was opened anywhere.
    """
    last_position = batch.positions[-1] if batch.height else -1
    trailing = [part for part in batch.broken if part.position > last_position]
    starts = [(part.offset or 0) - offset for part in trailing] + [len(data)]
    cut = next((part for part in reversed(trailing) if part.content.startswith(b"{")), None)
    if cut and cut.message == CUT_RECORD and _is_unclosed(cut.content):
        return CUT_LAST_RECORD
    records = data[: starts[0]].rstrip(_BETWEEN)
    gap = data[len(records) : starts[0]]
    is_open = _stays_open(gap, in_array and (b"," in gap or not _ends_as_lines(records, before)))
    for part, start, stop in zip(trailing, starts, starts[1:], strict=False):
        closes = part.content.endswith(b"]") and part.content.count(b"]") > part.content.count(b"[")
        is_open = _stays_open(data[start + len(part.content) : stop], is_open and not closes)
    return OPEN_ARRAY if is_open else ""


def _is_unclosed(record: bytes) -> bool:
    return not record.endswith((b"}", b"]")) or value_end(record, 0) == -1


def _ends_as_lines(records: bytes, before: bytes) -> bool:
    """Whether the last record is a line of JSON Lines, with no comma ahead of it."""
    earlier, _, line = records.rpartition(b"\n")
    follows_value = (earlier.rstrip() or before).endswith((b"}", b"]"))
    return follows_value and line.startswith(b"{") and value_end(line, 0) == len(line)


def _stays_open(gap: bytes, is_open: bool) -> bool:
    """Whether an array is open after these bytes between records."""
    opener, closer = gap.rfind(b"["), gap.rfind(b"]")
    return is_open if opener == closer else opener > closer
