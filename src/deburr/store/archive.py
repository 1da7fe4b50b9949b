"""Raw input, byte for byte: compressed, addressed by its content, and never changed."""

import hashlib
import shutil
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from io import SEEK_END, BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

import zstandard

from deburr.errors import InputError
from deburr.store.files import is_local, sync_files

_BLOCK = 1 << 20
_LEVEL = -3  # one of the fast levels, since every run waits for it

Add = Callable[[IO[bytes]], tuple[str, int]]


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / f"{digest}.zst"

    def add(self, stream: IO[bytes]) -> tuple[str, int]:
        """The SHA-256 of the bytes, and their number."""
        with self.adding() as add:
            return add(stream)

    @contextmanager
    def adding(self, known_sizes: Container[int] = ()) -> Iterator[Add]:
        """Gives an `add` for any threads, whose files enter the archive together at the end.

        A file with one of the `known_sizes` is probably there already, so it is hashed first.
        """
        nearby = self.folder if is_local(self.folder) else None
        if nearby:
            nearby.mkdir(parents=True, exist_ok=True)
        drafts: dict[str, Path] = {}  # by digest
        numbers = count()

        def add(stream: IO[bytes]) -> tuple[str, int]:
            if (size := _size_of(stream)) in known_sizes:
                if self.path(digest := _digest_of(stream)).exists() and stream.tell() == size:
                    return digest, size
                stream.seek(0)
            digest, size = _pack(stream, draft := Path(folder, str(next(numbers))))
            if self.path(digest).exists() or drafts.setdefault(digest, draft) != draft:
                draft.unlink()
            elif not nearby:  # the temporary folder may have room for only one
                self._upload(drafts.pop(digest), self.path(digest))
            return digest, size

        with TemporaryDirectory(
            prefix=".incoming-", dir=nearby, ignore_cleanup_errors=True
        ) as folder:
            yield add
            sync_files(list(drafts.values()))
            for subfolder in {self.path(digest).parent for digest in drafts}:
                subfolder.mkdir(exist_ok=True)
            for digest, draft in drafts.items():
                draft.chmod(0o400)
                draft.replace(self.path(digest))

    def _upload(self, draft: Path, target: Path) -> None:
        with draft.open("rb") as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy, _BLOCK)
        draft.unlink()

    @contextmanager
    def open(self, digest: str) -> Iterator[IO[bytes]]:
        try:
            with self.path(digest).open("rb") as file:
                yield zstandard.ZstdDecompressor().stream_reader(file, read_size=_BLOCK)
        except (FileNotFoundError, zstandard.ZstdError):
            message = f"{self.path(digest)} is missing or damaged; see deburr runs verify"
            raise InputError(message) from None

    def is_whole(self, digest: str) -> bool:
        try:
            with self.open(digest) as stream:
                return _digest_of(stream) == digest
        except InputError:
            return False

    def remove(self, digest: str) -> None:
        path = self.path(digest)
        if is_local(path):
            path.chmod(0o600)  # Windows removes no read-only file
        path.unlink()

    def digests(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*/*.zst"))


def _digest_of(stream: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BytesIO, stream), "sha256").hexdigest()


def _size_of(stream: IO[bytes]) -> int:
    """The size of an unread stream that can be read twice, or else -1."""
    if not stream.seekable() or stream.tell():
        return -1
    size = stream.seek(0, SEEK_END)
    stream.seek(0)
    return size


def _pack(stream: IO[bytes], path: Path) -> tuple[str, int]:
    """Compress the bytes into a file. Gives their SHA-256 and their number."""
    digest, size = hashlib.sha256(), 0
    block = stream.read(_BLOCK)
    packer = zstandard.ZstdCompressor(_LEVEL, threads=len(block) // _BLOCK).compressobj()
    with path.open("wb") as file:
        while block:
            digest.update(block)
            size += len(block)
            file.write(packer.compress(block))
            block = stream.read(_BLOCK)
        file.write(packer.flush())
    return digest.hexdigest(), size
