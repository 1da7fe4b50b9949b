"""Paths, globs, folders and URLs to the files that they name."""

import io
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path
from typing import IO, Any, NamedTuple

from deburr.errors import InputError
from deburr.read.file_dates import undated
from deburr.read.sqlite import logs_of, snapshot

STANDARD_INPUT = "-"
UNNAMED_SOURCE = "records"
_EXTENSIONS = "jsonl?|jl|ndjson|jsonld|csv|tsv|xlsx|parquet|xml|rss|atom|db3?|sqlite3?"
_DATA_FILE = re.compile(rf"\.(?:{_EXTENSIONS})(?:\.gz|\.zstd?)?$", re.I)
_SECRETS = re.compile(r"(?<=://)(?:[^/?]*|[^/=]*)@|\?.*")  # a user and password, or a query
_DATABASE = re.compile(r"\.(?:sqlite3?|db3?)$", re.I)
_NOT_DATA = (".", "~$", "Thumbs.db")  # how hidden files, locks and thumbnails start
_WEB = re.compile("https?://", re.I)


class Input(NamedTuple):
    name: str  # as the output shows it
    location: str
    unfinished: str | None = None  # why the crawl that wrote it did not finish

    @property
    def is_local(self) -> bool:
        return "://" not in self.location and self.location != STANDARD_INPUT

    @property
    def source_name(self) -> str:
        """`shop_2026-04-03.json.gz` belongs to the source `shop` every night."""
        path = Path(self.name)
        stem = undated(_DATA_FILE.sub("", path.name))
        return stem or Path(undated(f"{path.parent}/")).name or UNNAMED_SOURCE

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.location == STANDARD_INPUT:
            yield sys.stdin.buffer
            return
        with ExitStack() as stack:
            with _explained(self.name):
                file = stack.enter_context(self._opened())
            yield file if self.is_local else io.BufferedReader(_Explained(file, self.name))

    def _opened(self) -> Any:
        if self.is_local:
            local = Path(self.location)
            return snapshot(local) if logs_of(local) else local.open("rb")
        if _WEB.match(self.location):
            from deburr.read.download import download  # slow to import

            return download(self.location)
        system, path = _remote(self.location)
        if _DATABASE.search(path) and system.exists(log := f"{path}-wal") and system.size(log):
            raise OSError("its -wal file may hold rows; close the database before copying it")
        return system.open(path, "rb")

    def modified_at(self) -> datetime | None:
        if self.location == STANDARD_INPUT or _WEB.match(self.location):
            return None
        if self.is_local:
            files = [Path(self.location), *logs_of(Path(self.location))]
            return datetime.fromtimestamp(max(file.stat().st_mtime for file in files), UTC)
        try:
            system, path = _remote(self.location)
            return system.modified(path).astimezone(UTC)  # type: ignore[no-any-return]
        except (NotImplementedError, OSError):
            return None


class _Explained(io.RawIOBase):
    """A remote file, whose faults on the way are raised as InputError."""

    def __init__(self, file: Any, name: str) -> None:
        self._file, self._name = file, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _explained(self._name, "read"):
            return int(self._file.readinto(buffer))


def could_match(pattern: str, name: str) -> bool:
    """Whether a path, glob or folder finds a file of this name, on any date."""
    pattern, name = (
        undated(text if "://" in text else Path(text).expanduser().absolute().as_posix())
        for text in (_SECRETS.sub("", pattern) if "://" in pattern else pattern, name)
    )
    # The wildcard may stand for the date, and its separator goes with the date.
    glob = re.sub(r"[-_. /]*[*?]+/?", "*", pattern)
    return name == pattern or name.startswith(pattern.rstrip("/") + "/") or fnmatchcase(name, glob)


def find_inputs(
    patterns: Sequence[str], base: Path, *, must_match: bool = True, own: Collection[Path] = ()
) -> list[Input]:
    """The files that the patterns name. Folders and globs leave out the resolved paths in `own`."""
    found: dict[str, Input] = {}
    for pattern in patterns:
        with _explained(_SECRETS.sub("", pattern) if "://" in pattern else pattern):
            matches = _remote_matches(pattern) if "://" in pattern else _matches(pattern, base, own)
            if not matches and must_match:
                if "://" not in pattern and (base / pattern).is_dir():
                    raise InputError("the folder has no file with a known ending")
                raise FileNotFoundError
        for match in matches:
            found.setdefault(match.location, match)
    return list(found.values())


def _matches(pattern: str, base: Path, own: Collection[Path]) -> list[Input]:
    if pattern == STANDARD_INPUT:
        return [Input("stdin", pattern)]
    written = Path(pattern).expanduser()
    paths = [written]
    if not (base / written).exists():
        paths = sorted(map(Path, glob(str(written), root_dir=base, recursive=True)), key=_in_order)  # noqa: PTH207
    files = []
    for path in paths:
        if not (base / path).is_dir():
            files.append(path)
            continue
        inner = (
            file.relative_to(base / path)
            for file in sorted((base / path).rglob("*"), key=_in_order)
        )
        files += (
            path / file
            for file in inner
            if _DATA_FILE.search(file.name) and not any(p.startswith(_NOT_DATA) for p in file.parts)
        )
    if own and files != [written]:
        files = [file for file in files if not _is_within((base / file).resolve(), own)]
    return [Input(file.as_posix(), str((base / file).absolute())) for file in files]


def _is_within(path: Path, places: Collection[Path]) -> bool:
    return any(path.is_relative_to(place) for place in places)


def _in_order(path: Path) -> tuple[str, ...]:
    return path.parts  # paths themselves sort without case on Windows


def _remote_matches(url: str) -> list[Input]:
    single = [Input(_SECRETS.sub("", url), url)]
    if _WEB.match(url) and "*" not in single[0].name:
        return single
    system, path = _remote(url)
    if "*" in path.partition("?")[0]:
        paths = system.glob(path)
    elif not system.isdir(path):
        return single
    else:
        paths = filter(_DATA_FILE.search, system.find(path))
    return [Input(_SECRETS.sub("", u), u) for u in sorted(map(system.unstrip_protocol, paths))]


def _remote(url: str) -> tuple[Any, str]:
    from fsspec.core import url_to_fs

    # Others write there too, so a listing that fsspec remembers would be out of date.
    return url_to_fs(url, use_listings_cache=False)  # type: ignore[no-any-return]


@contextmanager
def _explained(name: str, action: str = "opened") -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{name}: no such file") from None
    except Exception as error:  # each storage back end has its own
        cause = getattr(error, "strerror", None) or _SECRETS.sub("", str(error))
        raise InputError(f"{name}: cannot be {action}: {cause}") from None
