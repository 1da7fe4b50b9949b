"""One file to chunks. The content tells the format; the name only breaks ties."""

from collections.abc import Iterator
from itertools import chain
from typing import IO

from deburr.errors import InputError
from deburr.read.batch import Broken, Chunk, cut_off_chunk
from deburr.read.options import ReadOptions
from deburr.read.sqlite import SQLITE_MAGIC, sqlite_chunks
from deburr.read.stream import CutOff, Utf8Blocks, Window, unpacked
from deburr.read.text_files import text_chunks
from deburr.read.xml_syntax import HEAD_BYTES, declared_encoding, is_xml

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
            from deburr.read.binary import parquet_chunks

            yield from parquet_chunks(blocks, name)
            return
        if first.startswith(SQLITE_MAGIC):
            yield from sqlite_chunks(blocks, name, options)
            return
        if first.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from deburr.read.binary import xlsx_chunks

            yield from xlsx_chunks(Window(blocks, name).whole("a workbook"), name, options)
            return
    except CutOff as error:
        raise InputError(f"{name}: {error}") from None
    options = options._replace(encoding=options.encoding or declared_encoding(first))
    text = Utf8Blocks(blocks, options.encoding, options.locale)
    window = Window(text, name)
    window.fill(HEAD_BYTES)
    if is_xml(window.data[:HEAD_BYTES]):
        from deburr.read.xml_records import xml_chunks

        chunks = xml_chunks(window, options)
    else:
        chunks = text_chunks(window, options)
    yield from (chunk._replace(encoding=text.detected) for chunk in chunks)
    if window.damage:
        message = f"the rest of the file is lost: {window.damage}"
        yield cut_off_chunk(window.damage, Broken(0, window.offset, b"", "cut_off", message, ""))
