"""The store: every run in a folder of its own, beside the archive and the datasets' states."""

import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from deburr.errors import DeburrError, NotFound, OutputError
from deburr.store.archive import Archive
from deburr.store.files import is_local, remove_tree, write_whole
from deburr.store.frames import FolderFrames, lender_of
from deburr.store.partition import BATCH_FRAMES
from deburr.store.record import DatasetState, RunRecord
from deburr.store.run_data import RunData
from deburr.write.lock import locked

FORMAT = 3
_LENDS = "lends"  # marks the folder of a pruned run, whose batches later runs still use

Record = TypeVar("Record")


def encoded(record: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record))


def decoded(path: Path, kind: type[Record], remedy: str) -> Record:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise DeburrError(f"{path} is damaged ({error}); {remedy}") from None


class RunStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.archive = Archive(folder / "archive")
        self._begun: FolderFrames | None = None

    @property
    def format(self) -> int | None:
        """The format that the store is in, or None if it does not exist yet."""
        try:
            found = (self.folder / "format").read_text().strip()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not found.isdecimal() or int(found) > FORMAT:
            raise DeburrError(f"{self.folder} has format {found}, which needs a newer deburr")
        return int(found)

    def mark_format(self) -> None:
        write_whole(self.folder / "format", b"%d\n" % FORMAT)

    def prepare(self) -> None:
        """Create the store. Unmapped keys may be private, so it is its owner's alone."""
        if is_local(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
        if self.format is None:
            write_whole(self.folder / ".gitignore", b"*\n")
            self.mark_format()

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[bool]:
        """Take the store's turn, and tell whether that worked. Object storage has no lock."""
        try:
            self.prepare()
            if is_local(self.folder):
                with locked(self.folder, wait=wait) as is_locked:
                    yield is_locked
            else:
                yield wait
        except BrokenPipeError:
            raise
        except OSError as error:
            raise OutputError(
                f"Cannot write to {self.folder}: {error.strerror or error}"
            ) from error

    def tidy(self) -> None:
        """Remove what a killed run left. Its input stays in the archive."""
        if not is_local(self.folder):  # without a lock, these may be of a run that is alive
            return
        unfinished = (
            run
            for run in self.folder.glob("runs/*")
            if not (run / "run.json").exists() and not (run / _LENDS).exists()
        )
        listed = {entry.run for state in self.states() for entry in state.history}
        unlisted = (run for run in self.folder.glob("history/*/*") if run.name not in listed)
        for leftover in (*unfinished, *unlisted, *self.folder.glob("archive/.incoming-*")):
            remove_tree(leftover)
            leftover.unlink(missing_ok=True)

    def new_id(self) -> str:
        now = datetime.now(UTC)
        return f"{now:%Y%m%dT%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(2)}"

    def run_folder(self, run: str) -> Path:
        return self.folder / "runs" / run

    def save(self, record: RunRecord) -> None:
        """A run exists from the moment that its record does."""
        write_whole(self.run_folder(record.id) / "run.json", encoded(record))

    def ids(self) -> list[str]:
        """The ids of all runs, the newest first."""
        return sorted(
            (path.parent.name for path in self.folder.glob("runs/*/run.json")), reverse=True
        )

    def runs(self) -> Iterator[RunRecord]:
        return map(self.load, self.ids())

    def load(self, run: str) -> RunRecord:
        return decoded(self.run_folder(run) / "run.json", RunRecord, "remove that run's folder")

    def find(self, wanted: str | None = None) -> RunRecord:
        """The latest run of any dataset, or the one whose id starts or ends with `wanted`."""
        ids = self.ids()
        if not ids:
            raise NotFound(f"{self.folder} holds no run yet; start with deburr run")
        matches = [
            run for run in ids if wanted and (run.startswith(wanted) or run.endswith(wanted))
        ]
        if wanted not in (None, "latest") and len(matches) != 1:
            raise NotFound(f"{len(matches) or 'no'} runs match {wanted!r}; see deburr runs")
        return self.load((matches or ids)[0])

    def stored(self, record: RunRecord) -> RunData:
        frames = FolderFrames(self.run_folder(record.id))
        if self._begun and self._begun.folder == frames.folder:
            frames = self._begun
        return RunData(frames, record.manifest)

    def begin(self, run: str) -> FolderFrames:
        """The storage of a new run, which `stored` then gives too."""
        self._begun = FolderFrames(self.run_folder(run))
        return self._begun

    def state_path(self, name: str) -> Path:
        return self.folder / "datasets" / f"{sha256(name.encode()).hexdigest()[:16]}.json"

    def states(self) -> list[DatasetState]:
        paths = sorted(self.folder.glob("datasets/*.json"))
        return [decoded(path, DatasetState, "restore it from a backup") for path in paths]

    def save_state(self, state: DatasetState) -> None:
        write_whole(self.state_path(state.name), encoded(state))

    def faults(self) -> list[str]:
        """What is missing or damaged in the archive."""
        names = self._archived_names()
        return [
            f"{self.archive.path(digest)} ({names.get(digest, 'of no run')}) is missing or damaged"
            for digest in sorted({*names, *self.archive.digests()})
            if not self.archive.is_whole(digest)
        ]

    def _archived_names(self) -> dict[str, str | None]:
        return {file.sha256: file.name for run in self.runs() for file in (*run.inputs, *run.kept)}

    def prune(self, keep: int) -> tuple[int, int]:
        """Remove all but each dataset's latest and published runs, and the input of no other.

        Gives the numbers of runs and of archived files that went. The caller holds the lock.
        """
        published, seen, removed = {state.published for state in self.states()}, Counter[str](), 0
        for run in list(self.runs()):
            seen[run.output] += 1
            if seen[run.output] > keep and run.id not in published:
                write_whole(self.run_folder(run.id) / _LENDS, b"")
                (self.run_folder(run.id) / "run.json").unlink()
                removed += 1
        self._remove_unlent()
        unused = set(self.archive.digests()) - self._archived_names().keys()
        for digest in unused:
            self.archive.remove(digest)
        return removed, len(unused)

    def _remove_unlent(self) -> None:
        """Empty the folders of pruned runs, but for the batches that other runs took over."""
        needed: dict[str, set[str]] = {}
        for segment in (segment for run in self.runs() for segment in run.manifest.segments):
            name, lender = lender_of(segment.name)
            needed.setdefault(lender, {_LENDS, "samples/all.parquet"}).update(
                f"{kind}/{name}.parquet" for kind in BATCH_FRAMES
            )
        for folder in [mark.parent for mark in self.folder.glob(f"runs/*/{_LENDS}")]:
            if (folder / "run.json").exists():  # its pruning was cut short
                continue
            if folder.name not in needed:
                remove_tree(folder)
                continue
            for path in [path for path in folder.rglob("*") if path.is_file()]:
                if path.relative_to(folder).as_posix() not in needed[folder.name]:
                    path.unlink()
