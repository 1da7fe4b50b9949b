"""Paths that may be local or on object storage, and writing to them."""

import ctypes
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from deburr.errors import ConfigError

_MANY_FILES = 50  # from here on, one wait for their file system is shorter than one for each


def path_of(location: str | Path, base: Path = Path()) -> Path:
    """A local path from `base`, or a URL such as s3://bucket/folder."""
    if "://" not in str(location):
        return base / Path(location).expanduser()
    try:
        from upath import UPath

        # Others write there too, so a listing that fsspec remembers would be out of date.
        return UPath(str(location), use_listings_cache=False)  # type: ignore[return-value]
    except (ImportError, ValueError) as error:
        raise ConfigError(f"{location}: {error}; pip install 'deburr[cluster]'") from None


def is_local(path: Path) -> bool:
    return "://" not in str(path)


def remove_tree(path: Path) -> None:
    if is_local(path):
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.fs.rm(path.path, recursive=True)  # type: ignore[attr-defined]


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    if not is_local(path):
        path.write_bytes(content)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sync_files(paths: Sequence[Path]) -> None:
    """Wait until these files of one folder are on the disk."""
    if len(paths) >= _MANY_FILES and sys.platform == "linux":
        with paths[0].open("rb") as file:
            if ctypes.CDLL(None).syncfs(file.fileno()) == 0:
                return
    for path in paths:
        with path.open("r+b") as file:  # Windows syncs only what is open for writing
            os.fsync(file.fileno())


def move(source: Path, target: Path) -> None:
    """Put a file in the place of another. On a local disk this needs no free space."""
    if is_local(source):
        source.replace(target)
    else:
        target.write_bytes(source.read_bytes())
        source.unlink()
