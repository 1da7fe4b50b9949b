"""Frames by name, in memory or in a folder that every worker can reach."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import polars as pl

from deburr.dataset import as_enum, unpacked
from deburr.store.files import is_local, write_whole

_SAMPLE = 1000
_KEPT_BYTES = 24 << 20  # as Parquet; a run that writes more keeps none
_OF_RUN = "@"


def lent(name: str, run: str) -> str:
    """The name by which other runs reach a frame of this run. A lent name stays as it is."""
    return name if _OF_RUN in name else f"{name}{_OF_RUN}{run}"


def lender_of(name: str) -> tuple[str, str]:
    """A frame's own name, and the run that lends it or else an empty text."""
    own, _, run = name.partition(_OF_RUN)
    return own, run


class FrameStore(ABC):
    @abstractmethod
    def put(self, name: str, frame: pl.DataFrame) -> None: ...

    @abstractmethod
    def get(self, name: str, columns: list[str] | None = None) -> pl.DataFrame: ...

    def put_later(self, name: str, build: Callable[[], pl.DataFrame]) -> None:
        """As `put`, for a frame that may never be asked for."""
        self.put(name, build())

    @abstractmethod
    def remove(self, name: str) -> None: ...

    @abstractmethod
    def has(self, name: str) -> bool: ...

    def place(self, name: str) -> object:
        """Something that is equal for two frames only if they are one."""
        return id(self), name

    def packed(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        """As `get`, but text that repeats may be an Enum."""
        return self.get(name, columns)


class MemoryFrames(FrameStore):
    def __init__(self) -> None:
        self._frames: dict[str, pl.DataFrame | Callable[[], pl.DataFrame]] = {}

    def put(self, name: str, frame: pl.DataFrame) -> None:
        self._frames[name] = frame

    def put_later(self, name: str, build: Callable[[], pl.DataFrame]) -> None:
        self._frames[name] = build

    def get(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        if not isinstance(frame := self._frames[name], pl.DataFrame):
            frame = self._frames[name] = frame()
        return _chosen(frame, columns)

    def remove(self, name: str) -> None:
        self._frames.pop(name, None)

    def has(self, name: str) -> bool:
        return name in self._frames


class FolderFrames(FrameStore):
    """What it writes stays in memory while that is little, so a small run reads nothing back."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: dict[str, pl.DataFrame] = {}
        self._room = _KEPT_BYTES

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return FolderFrames, (self.folder,)  # a cluster's worker reads from the folder

    def path(self, name: str) -> Path:
        """A lent frame lies in the folder of its own run, beside this one."""
        own, run = lender_of(name)
        return (self.folder.parent / run if run else self.folder) / f"{own}.parquet"

    def has(self, name: str) -> bool:
        return self.path(name).exists()

    def place(self, name: str) -> object:
        return self.path(name)

    def put(self, name: str, frame: pl.DataFrame) -> None:
        frame, buffer = pl.DataFrame(list(map(_packed, frame))), io.BytesIO()
        frame.write_parquet(buffer, compression="lz4", statistics=False)
        write_whole(self.path(name), buffer.getvalue())
        self._room -= buffer.tell()
        if self._room > 0:
            self._written[name] = frame
        else:
            self._written.clear()

    def get(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return unpacked(self.packed(name, columns))

    def rows_with(self, name: str, column: str, keys: list[int] | None) -> pl.DataFrame:
        """As `packed`, but with `keys` only the rows that have one of them in a column."""
        if keys is None:
            return self.packed(name)
        path = self.path(name)
        content = path if is_local(path) else path.read_bytes()
        return pl.scan_parquet(content, glob=False).filter(_is_among(column, keys)).collect()

    def candidates(self, names: list[str], column: str, keys: list[int] | None) -> list[str]:
        """Those of the frames that may have one of the keys. On a disk, one scan finds them."""
        if keys is None or not names or not is_local(self.folder):
            return names
        paths = {str(self.folder.absolute() / f"{name}.parquet"): name for name in names}
        scan = pl.scan_parquet(
            list(paths),
            glob=False,
            schema={column: pl.UInt64},
            extra_columns="ignore",
            include_file_paths="_path",
        )
        found = set(map(Path, scan.filter(_is_among(column, keys)).collect()["_path"].unique()))
        return [name for path, name in paths.items() if Path(path) in found]

    def remove(self, name: str) -> None:
        self._written.pop(name, None)
        self.path(name).unlink(missing_ok=True)

    def packed(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        if (frame := self._written.get(name)) is not None:
            return _chosen(frame, columns)
        return pl.read_parquet(self.path(name).read_bytes(), columns=columns)


class TrialFrames(MemoryFrames):
    """A run in memory that may take over stored runs' frames."""

    def __init__(self, stored: FolderFrames) -> None:
        super().__init__()
        self._stored = stored

    def get(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return self._stored.get(name, columns) if _OF_RUN in name else super().get(name, columns)

    def packed(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return self._stored.packed(name, columns) if _OF_RUN in name else self.get(name, columns)

    def has(self, name: str) -> bool:
        return self._stored.has(name) if _OF_RUN in name else super().has(name)

    def place(self, name: str) -> object:
        return self._stored.place(name) if _OF_RUN in name else super().place(name)


def _chosen(frame: pl.DataFrame, columns: list[str] | None) -> pl.DataFrame:
    return frame if columns is None else pl.DataFrame([frame[name] for name in columns])


def _is_among(column: str, keys: list[int]) -> pl.Expr:
    return pl.col(column).is_in(pl.Series(keys, dtype=pl.UInt64).implode())


def _packed(values: pl.Series) -> pl.Series:
    """An Enum is faster to store, and lets a writer encode each of its texts once."""
    if values.dtype != pl.String or len(values) < 2 * _SAMPLE or not values.count():
        return values
    texts = values.gather_every(len(values) // _SAMPLE).unique()
    return as_enum(values, texts) if 4 * len(texts) < _SAMPLE else values
