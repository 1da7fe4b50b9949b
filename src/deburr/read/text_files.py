"""Tells JSON from CSV."""

import re
from collections.abc import Iterator

from deburr.errors import InputError
from deburr.read.batch import Chunk
from deburr.read.csv_records import csv_chunks
from deburr.read.json_records import json_chunks
from deburr.read.json_shape import ITSELF
from deburr.read.json_wrapper import is_one_object, wrapped_chunks
from deburr.read.options import ReadOptions
from deburr.read.python_literals import json_blocks
from deburr.read.stream import Window

_HEAD_BYTES = 100_000  # that tell the format
_JSON_NAME = re.compile(r"\.(?:json|(jsonl|jl|ndjson))(?:\.gz|\.zstd?)?$", re.IGNORECASE)
_JSON_START = re.compile(rb'[\s\x1e]*(?:\{\s*["}]|\[[\s\[,]*(?:[{\]]|\Z))')
_PYTHON_START = re.compile(rb"\s*\[?\s*\{\s*u?'[^'\n]*'\s*:")
_JSON_LINE = re.compile(rb'(?:^|\n)\s*\[?\s*\{\s*"|,\s*\{\s*"')
_MARKUP = re.compile(
    rb"\s*<(?:!doctype|html|head|body|\?xml|!--|h1|title|div|center)", re.IGNORECASE
)
_CONTROLS = bytes([*range(0x01, 0x09), *range(0x0E, 0x1A)])  # bytes that text does not have


def text_chunks(window: Window, options: ReadOptions) -> Iterator[Chunk]:
    """Tell JSON from CSV by the start of the text, and read it as that."""
    window.fill(options.chunk_bytes + _HEAD_BYTES)  # so that a small file is known to be whole
    head, name = window.data[:_HEAD_BYTES], window.name
    json_name = _JSON_NAME.search(name)
    if not head.strip() and window.is_last:
        return iter(())
    if _MARKUP.match(head) and not re.search(rb'\n\{"', head):
        title = re.search(rb"<title>([^<]{1,80})", head, re.IGNORECASE)
        about = f" ({title[1].decode(errors='replace').strip()!r})" if title else ""
        raise InputError(f"{name}: this is an HTML or XML page{about}, not records")
    if _PYTHON_START.match(head):
        window = Window(json_blocks(window, options.chunk_bytes), name)
    elif not _JSON_START.match(head):
        if len(head) - len(head.translate(None, _CONTROLS)) > len(head) // 100 + 2:
            raise InputError(f"{name}: not JSON, CSV, XML, XLSX, Parquet or SQLite")
        if not json_name and not re.search(rb'\n\{"[^"\n]*": ?', head):
            return csv_chunks(window, options)
        if not _JSON_LINE.search(head) and not head.lstrip().startswith((b"[", b"{")):
            raise InputError(f"{name}: this is not JSON; it starts with {head[:40]!r}")
    if options.records == ITSELF:
        is_wrapped = bool(options.each) and is_one_object(window)
    else:
        is_lines = json_name and json_name[1]
        is_wrapped = bool(options.records) or (not is_lines and is_one_object(window))
    if is_wrapped:
        return wrapped_chunks(window, options)
    return json_chunks(window, options.chunk_bytes)
