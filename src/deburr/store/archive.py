"""Raw input, byte for byte: compressed, addressed by its content, and never changed."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, cast

import zstandard

from deburr.errors import InputError
from deburr.store.files import is_local

_BLOCK = 1 << 20
_LEVEL = -3  # one of the fast levels, since every run waits for it


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / f"{digest}.zst"

    def add(self, stream: IO[bytes]) -> tuple[str, int]:
        """The SHA-256 of the bytes, and their number."""
        digest, size = hashlib.sha256(), 0
        nearby = self.folder if is_local(self.folder) else None
        if nearby:
            nearby.mkdir(parents=True, exist_ok=True)
        block = stream.read(_BLOCK)
        packer = zstandard.ZstdCompressor(_LEVEL, threads=len(block) // _BLOCK).compressobj()
        descriptor, draft = tempfile.mkstemp(prefix=".incoming-", dir=nearby)
        try:
            with os.fdopen(descriptor, "wb") as file:
                while block:
                    digest.update(block)
                    size += len(block)
                    file.write(packer.compress(block))
                    block = stream.read(_BLOCK)
                target = self.path(digest.hexdigest())
                if target.exists():
                    return digest.hexdigest(), size
                file.write(packer.flush())
                file.flush()
                os.fsync(descriptor)
            self._keep(Path(draft), target)
        finally:
            Path(draft).unlink(missing_ok=True)
        return digest.hexdigest(), size

    def _keep(self, draft: Path, target: Path) -> None:
        if is_local(target):
            target.parent.mkdir(exist_ok=True)
            draft.chmod(0o400)
            draft.replace(target)
            return
        with draft.open("rb") as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy, _BLOCK)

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
                return hashlib.file_digest(cast(BytesIO, stream), "sha256").hexdigest() == digest
        except InputError:
            return False

    def remove(self, digest: str) -> None:
        path = self.path(digest)
        if is_local(path):
            path.chmod(0o600)  # Windows removes no read-only file
        path.unlink()

    def digests(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*/*.zst"))
