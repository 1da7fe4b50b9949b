"""Frames by name, in memory or in a folder that every worker can reach."""

import io
import shutil
from abc import ABC, abstractmethod
from pathlib import Path
from uuid import uuid4

import polars as pl

from deburr.dataset import as_enum, unpacked
from deburr.errors import ConfigError

_SAMPLE = 1000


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


def move(source: Path, target: Path) -> None:
    """Put a file in the place of another. On a local disk this needs no free space."""
    if is_local(source):
        source.replace(target)
    else:
        target.write_bytes(source.read_bytes())
        source.unlink()


class Shelf(ABC):
    @abstractmethod
    def put(self, name: str, frame: pl.DataFrame) -> None: ...

    @abstractmethod
    def get(self, name: str, columns: list[str] | None = None) -> pl.DataFrame: ...

    @abstractmethod
    def remove(self, name: str) -> None: ...

    def packed(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        """As `get`, but text that repeats may be an Enum."""
        return self.get(name, columns)


class MemoryShelf(Shelf):
    def __init__(self) -> None:
        self._frames: dict[str, pl.DataFrame] = {}

    def put(self, name: str, frame: pl.DataFrame) -> None:
        self._frames[name] = frame

    def get(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        frame = self._frames[name]
        return frame if columns is None else pl.DataFrame([frame[name] for name in columns])

    def remove(self, name: str) -> None:
        self._frames.pop(name, None)


class FolderShelf(Shelf):
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def put(self, name: str, frame: pl.DataFrame) -> None:
        frame, buffer = pl.DataFrame(list(map(_packed, frame))), io.BytesIO()
        frame.write_parquet(buffer, compression="lz4", statistics=False)
        write_whole(self.folder / f"{name}.parquet", buffer.getvalue())

    def get(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return unpacked(self.packed(name, columns))

    def remove(self, name: str) -> None:
        (self.folder / f"{name}.parquet").unlink(missing_ok=True)

    def packed(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return pl.read_parquet((self.folder / f"{name}.parquet").read_bytes(), columns=columns)


def _packed(values: pl.Series) -> pl.Series:
    """An Enum is faster to store, and lets a writer encode each of its texts once."""
    if values.dtype != pl.String or len(values) < 2 * _SAMPLE or not values.count():
        return values
    texts = values.gather_every(len(values) // _SAMPLE).unique()
    return as_enum(values, texts) if 4 * len(texts) < _SAMPLE else values
