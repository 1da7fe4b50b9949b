"""A file's bytes, unpacked and in UTF-8, block by block."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import zstandard

from deburr.errors import InputError
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import data_file
from deburr.read.limits import MAX_EXPANSION, MAX_RECORD_BYTES, MAX_WHOLE_BYTES, MB

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_SAMPLE = 20_000
_ASCII = bytes(range(1, 128))  # without NUL
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_ENDS_EARLY = "the compressed data ends early"


class CutOff(Exception):
    """A compressed stream ends early. All that came before was given."""


class _Counted(io.RawIOBase):
    """A stream that counts the bytes read from it."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.count = stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        self.count += size
        return size


def unpacked(stream: IO[bytes], name: str, size: int) -> Iterator[bytes]:
    """Read a stream in blocks of about `size` bytes, decompressed if it holds gzip or zstd."""
    counted = _Counted(stream)
    source = io.BufferedReader(counted)
    magic = source.peek(4)[:4]
    if magic in (_GZIP[:1], _ZSTD[:1], _ZSTD[:2], _ZSTD[:3]):
        yield b""
        raise CutOff(_ENDS_EARLY)
    if magic.startswith(_GZIP):
        pieces: Iterator[bytes] = iter(partial(gzip.GzipFile(fileobj=source).read1, size), b"")
    elif magic == _ZSTD:
        pieces = _zstd_pieces(source)
    else:
        yield from iter(lambda: source.read(size), b"")
        return
    block, total = bytearray(), 0
    try:
        for piece in pieces:
            block += piece
            total += len(piece)
            if total > max(MAX_RECORD_BYTES, MAX_EXPANSION * counted.count):
                raise InputError(f"{name}: unpacks to over {MAX_EXPANSION:,} times its size")
            if len(block) >= size:
                yield bytes(block)
                block.clear()
    except EOFError:
        yield bytes(block)
        raise CutOff(_ENDS_EARLY) from None
    except (zlib.error, gzip.BadGzipFile, zstandard.ZstdError) as error:
        raise InputError(f"{name}: the compressed data is corrupt: {error}") from None
    yield bytes(block)


def _zstd_pieces(source: IO[bytes]) -> Iterator[bytes]:
    """Decompress zstd frame by frame. The library's stream reader would miss a cut-off end."""
    frame = zstandard.ZstdDecompressor().decompressobj()
    while data := source.read(1024):  # little, since it may unpack to 32 MB
        while data:
            if frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            yield frame.decompress(data)
            data = frame.unused_data
    if not frame.eof:
        raise EOFError


def as_utf8(blocks: Iterator[bytes], encoding: str | None, locale: str | None) -> Iterator[bytes]:
    """Convert blocks to UTF-8. UTF-8 passes as it is, so a faulty byte rejects only its record."""
    decoder, is_first = None, True
    for block in blocks:
        if encoding is None and (not block.isascii() or b"\0" in block[:100]):
            encoding = _detect(block, locale)
        if encoding and codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig", "ascii"):
            decoder = decoder or codecs.getincrementaldecoder(encoding)("replace")
            block = decoder.decode(block).encode("utf-8", "replace")
        yield block.removeprefix(codecs.BOM_UTF8) if is_first else block
        is_first = False


def _detect(block: bytes, locale: str | None) -> str:
    """The encoding of a block: a form of Unicode, or a code page of the locale's language."""
    # ASCII reads the same in all of them, so the sample starts where they begin to differ.
    first = block.find(block.lstrip(_ASCII)[:1])
    sample = block[max(first - 200, 0) :][:_SAMPLE]
    if _is_plainly_utf8(sample):
        return "utf-8"
    import chardet  # slow to import

    language = resolve_locale(locale).language if locale else "en"
    pages = [page for page, names in data_file("code_pages").items() if language in names.split()]
    usual, *others = pages or ["cp1252"]
    found = chardet.detect(
        sample, include_encodings=(*_UNICODE, usual, *others), no_match_encoding=usual
    )
    return found["encoding"] or usual


def _is_plainly_utf8(sample: bytes) -> bool:
    """Whether a sample is valid UTF-8 beyond ASCII, without the NUL bytes of UTF-16 or UTF-32."""
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(sample)  # it may end mid-character
    except UnicodeDecodeError:
        return False
    return not text.isascii() and "\0" not in text


class Window:
    """The unread bytes of a stream, with more on demand."""

    def __init__(self, blocks: Iterator[bytes], name: str) -> None:
        self.name = name
        self.data = b""
        self.offset = 0  # of `data` in the stream
        self.is_last = False
        self.damage: str | None = None
        self._blocks = blocks
        self.fill(_SAMPLE)

    def extend(self) -> None:
        """Read one more block."""
        try:
            self.data += next(self._blocks)
        except StopIteration:
            self.is_last = True
        except CutOff as error:
            self.is_last, self.damage = True, str(error)

    def fill(self, size: int) -> None:
        """Read until `data` holds `size` bytes, or the stream ends."""
        while len(self.data) < size and not self.is_last:
            self.extend()

    def take(self, size: int) -> bytes:
        """Remove and return the first `size` bytes."""
        taken, self.data = self.data[:size], self.data[size:]
        self.offset += len(taken)
        return taken

    def whole(self, kind: str) -> bytes:
        """Read all the rest into `data`. `kind` names the format if that is too much."""
        parts, size = [], 0
        while self.data or not self.is_last:
            parts.append(self.data)
            size += len(self.data)
            if size > MAX_WHOLE_BYTES:
                limit = f"{MAX_WHOLE_BYTES // MB:,} MB"
                raise InputError(f"{self.name}: {kind} is limited to {limit}; use JSON Lines")
            self.data = b""
            self.extend()
        self.data = b"".join(parts)
        return self.data

    def too_large(self) -> InputError:
        return InputError(
            f"{self.name}: the record at byte {self.offset:,} is longer than "
            f"{MAX_RECORD_BYTES // MB} MB; split it, or remove it from the file"
        )
