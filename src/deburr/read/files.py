"""One file to chunks. The content tells the format; the name only breaks ties."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, NamedTuple

from deburr.errors import InputError
from deburr.read.batch import Broken, Chunk, cut_off_chunk
from deburr.read.binary import parquet_chunks, xlsx_chunks
from deburr.read.csv_records import csv_chunks
from deburr.read.json_records import json_chunks
from deburr.read.json_wrapper import is_one_object, wrapped_chunks
from deburr.read.limits import CHUNK_BYTES
from deburr.read.stream import CutOff, Window, as_utf8, unpacked

_JSON_NAME = re.compile(r"\.(?:json|(jsonl|jl|ndjson))(?:\.gz|\.zstd?)?$", re.IGNORECASE)
_JSON_START = re.compile(rb'[\s\x1e]*(?:\{\s*["}]|\[[\s\[,]*(?:[{\]]|\Z))')
_JSON_LINE = re.compile(rb'(?:^|\n)\s*\[?\s*\{\s*"|,\s*\{\s*"')
_MARKUP = re.compile(
    rb"\s*<(?:!doctype|html|head|body|\?xml|!--|h1|title|div|center)", re.IGNORECASE
)
_CONTROLS = bytes([*range(0x01, 0x09), *range(0x0E, 0x1A)])  # bytes that text does not have


class ReadOptions(NamedTuple):
    """How to read a source's files."""

    encoding: str | None = None
    locale: str | None = None
    records: str | None = None
    chunk_bytes: int = CHUNK_BYTES


_DEFAULTS = ReadOptions()


def read_chunks(stream: IO[bytes], name: str, options: ReadOptions = _DEFAULTS) -> Iterator[Chunk]:
    """Read a file of any supported format as chunks.

    Raises InputError where the file as a whole cannot be read.
    """
    size = options.chunk_bytes
    blocks = unpacked(stream, name, max(size, 1024))
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    try:
        if first.startswith(b"PAR1"):
            yield from parquet_chunks(blocks, name)
            return
        if first.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            yield from xlsx_chunks(Window(blocks, name).whole("a workbook"), name, options.records)
            return
    except CutOff as error:
        raise InputError(f"{name}: {error}") from None
    window = Window(as_utf8(blocks, options.encoding, options.locale), name)
    yield from _text_chunks(window, options)
    if window.damage:
        message = f"the rest of the file is lost: {window.damage}"
        yield cut_off_chunk(window.damage, Broken(0, window.offset, b"", "cut_off", message, ""))


def _text_chunks(window: Window, options: ReadOptions) -> Iterator[Chunk]:
    """Tell JSON from CSV by the start of the text, and read it as that."""
    window.fill(options.chunk_bytes + 100_000)  # so that a small file is known to be whole
    head, name = window.data[:100_000], window.name
    json_name = _JSON_NAME.search(name)
    if not head.strip() and window.is_last:
        return iter(())
    if _MARKUP.match(head) and not re.search(rb'\n\{"', head):
        title = re.search(rb"<title>([^<]{1,80})", head, re.IGNORECASE)
        about = f" ({title[1].decode(errors='replace').strip()!r})" if title else ""
        raise InputError(f"{name}: this is an HTML or XML page{about}, not records")
    if not _JSON_START.match(head):
        if len(head) - len(head.translate(None, _CONTROLS)) > len(head) // 100 + 2:
            raise InputError(f"{name}: not JSON, CSV, XLSX or Parquet")
        if not json_name and not re.search(rb'\n\{"[^"\n]*": ?', head):
            return csv_chunks(window, options.chunk_bytes)
        if not _JSON_LINE.search(head) and not head.lstrip().startswith((b"[", b"{")):
            raise InputError(f"{name}: this is not JSON; it starts with {head[:40]!r}")
    if options.records or (not (json_name and json_name[1]) and is_one_object(window)):
        return wrapped_chunks(window, options.chunk_bytes, options.records)
    return json_chunks(window, options.chunk_bytes)
