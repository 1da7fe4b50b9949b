"""A file's bytes, unpacked and in UTF-8, block by block."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import IO, Any

import chardetng_py
import zstandard

from deburr.errors import InputError
from deburr.locales.resolve import resolve_locale
from deburr.read.limits import MAX_EXPANSION, MAX_RECORD_BYTES, MAX_WHOLE_BYTES, MB

_FIRST_BYTES = 20_000  # from which a file's format is told
_EVIDENCE = MB  # the bytes that decide an encoding, from the first one beyond ASCII
_CONTEXT = 100  # and those before it, which hold the start of its word
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
# A byte outside any word, such as the £ of £199. The detector would take it for a letter: Ł199.
_LONE_SIGN = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xbf](?![A-Za-z\x80-\xff])")
_USUAL = "cp1252"
_PYTHON_NAMES = {"windows-874": "cp874", "Shift_JIS": "cp932", "EUC-KR": "cp949"}
_PYTHON_NAMES |= {"GBK": "gb18030", "Big5": "cp950"}
# What a decoder cannot read becomes the byte 0xFF, which is no UTF-8 and so rejects its record.
_SPOIL = "deburr.spoil"
codecs.register_error(_SPOIL, lambda error: ("\udcff", error.end))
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


class Utf8Blocks(Iterator[bytes]):
    """Blocks converted to UTF-8. UTF-8 passes as it is, so a stray byte rejects only its record."""

    def __init__(self, blocks: Iterator[bytes], encoding: str | None, locale: str | None) -> None:
        self.detected: str | None = None  # once the blocks have shown more than ASCII
        self._locale = locale
        self._blocks = _converted(blocks, encoding) if encoding else self._detecting(blocks)
        self._is_first = True

    def __next__(self) -> bytes:
        block, is_first, self._is_first = next(self._blocks), self._is_first, False
        return block.removeprefix(codecs.BOM_UTF8) if is_first else block

    def _detecting(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        before = b""
        for position, block in enumerate(blocks):
            rest: Iterator[bytes] = chain([block], blocks)
            self.detected = None if position else _wide_encoding(block)
            if not self.detected and not block.isascii():
                start = next(_BEYOND_ASCII.finditer(block)).start()
                ahead, rest = _peek(rest, start + _EVIDENCE)
                evidence = (before + ahead[:start])[-_CONTEXT:] + ahead[start:]
                self.detected = _detect(evidence, self._locale)
            if self.detected:
                yield from _converted(rest, self.detected)
                return
            before = (before + block[-_CONTEXT:])[-_CONTEXT:]
            yield block


def _peek(blocks: Iterator[bytes], size: int) -> tuple[bytes, Iterator[bytes]]:
    """The first `size` bytes, and all the blocks again."""
    seen: list[bytes] = []
    damage, total = None, 0
    try:
        while total < size and (block := next(blocks, None)) is not None:
            seen.append(block)
            total += len(block)
    except CutOff as error:
        damage = error

    def again() -> Iterator[bytes]:
        yield from chain(seen, blocks)
        if damage:
            raise damage

    return b"".join(seen)[:size], again()


def _converted(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig", "ascii"):
        yield from blocks
        return
    for text in codecs.iterdecode(blocks, encoding, _SPOIL):
        yield text.encode("utf-8", "surrogateescape")


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, where a byte order mark or the pattern of NUL bytes shows it."""
    encoding = json.detect_encoding(start)
    if encoding.startswith("utf-8"):
        return None
    first = start[:8].decode(encoding, "replace")
    return None if "\0" in first else encoding  # a crash may leave NUL bytes in any file


def _detect(data: bytes, locale: str | None) -> str:
    """UTF-8, unless stray bytes outnumber its characters beyond ASCII; or else a code page."""
    with suppress(UnicodeDecodeError):
        data.decode()
        return "utf-8"
    text = data.decode("utf-8", "surrogateescape")
    strays = len(text) - len(text.encode("utf-8", "ignore").decode())
    characters = len(text) - len(text.encode("ascii", "ignore")) - strays
    if strays <= characters or data.startswith(codecs.BOM_UTF8):
        return "utf-8"
    # Neither signs nor lines in UTF-8 say anything about the code page of the words.
    lines = (line for line in data.splitlines(True) if not is_utf8(line))
    words, country = _LONE_SIGN.sub(b" ", b"".join(lines)), _country(locale)
    detector = chardetng_py.EncodingDetector()
    detector.feed(words, last=False)  # the data may end mid-character
    name = detector.guess(tld=country, allow_utf8=False)
    name = codecs.lookup(_PYTHON_NAMES.get(name, name)).name
    is_tie = words.decode(name, "replace") == words.decode(_USUAL, "replace")
    return _USUAL if is_tie and not country else name


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or data.decode() is not None
    except UnicodeDecodeError:
        return False


def _country(locale: str | None) -> bytes | None:
    """The locale's country as a top-level domain, which is the hint that the detector takes."""
    region = resolve_locale(locale).region if locale else None
    return region.lower().encode() if region and region.isalpha() else None


class Window:
    """The unread bytes of a stream, with more on demand."""

    def __init__(self, blocks: Iterator[bytes], name: str) -> None:
        self.name = name
        self.data = b""
        self.offset = 0  # of `data` in the stream
        self.is_last = False
        self.damage: str | None = None
        self._blocks = blocks
        self.fill(_FIRST_BYTES)

    def extend(self) -> None:
        """Read one more block."""
        self.fill(len(self.data) + 1)

    def fill(self, size: int) -> None:
        """Read until `data` holds `size` bytes, or the stream ends."""
        blocks, held = [self.data], len(self.data)
        try:
            while held < size and not self.is_last:
                blocks.append(next(self._blocks))
                held += len(blocks[-1])
        except StopIteration:
            self.is_last = True
        except CutOff as error:
            self.is_last, self.damage = True, str(error)
        self.data = b"".join(blocks)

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
