"""The store: every run in a folder of its own, beside the archive."""

import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from deburr.errors import DeburrError, NotFound, OutputError
from deburr.store.archive import Archive
from deburr.store.record import RunRecord
from deburr.store.shelf import FolderShelf, is_local, remove_tree, write_whole
from deburr.store.stored import Stored
from deburr.write.publish import locked

FORMAT = 1


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.archive = Archive(folder / "archive")
        marker = folder / "format"
        if marker.exists() and (found := marker.read_text().strip()) != str(FORMAT):
            raise DeburrError(f"{folder} has format {found}, which needs a newer deburr")

    def prepare(self) -> None:
        """Unmapped keys may be private, so the store is its owner's alone and stays out of git."""
        if is_local(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
        if not (self.folder / "format").exists():
            write_whole(self.folder / ".gitignore", b"*\n")
            write_whole(self.folder / "format", b"%d\n" % FORMAT)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Runs take turns, since each builds on the one before."""
        try:
            self.prepare()
            if not is_local(self.folder) or sys.platform == "win32":
                yield
                return
            with locked(self.folder):
                self._tidy()
                yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise OutputError(
                f"Cannot write to {self.folder}: {error.strerror or error}"
            ) from error

    def _tidy(self) -> None:
        """Remove what a killed run left. Its input stays in the archive."""
        unfinished = (run for run in self.folder.glob("runs/*") if not (run / "run.json").exists())
        for leftover in (*unfinished, *self.folder.glob("archive/.incoming-*")):
            remove_tree(leftover)

    def new_id(self) -> str:
        now = datetime.now(UTC)
        return f"{now:%Y%m%dT%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(2)}"

    def run_folder(self, run: str) -> Path:
        return self.folder / "runs" / run

    def save(self, record: RunRecord) -> None:
        """A run exists from the moment that its record does."""
        content = msgspec.json.format(msgspec.json.encode(record))
        write_whole(self.run_folder(record.id) / "run.json", content)
        write_whole(self.folder / "last-run", record.id.encode())  # for servers to watch

    def ids(self) -> list[str]:
        """The newest first."""
        return sorted(
            (path.parent.name for path in self.folder.glob("runs/*/run.json")), reverse=True
        )

    def runs(self, output: str | None = None) -> Iterator[RunRecord]:
        records = map(self.load, self.ids())
        return (record for record in records if output in (None, record.output))

    def load(self, run: str) -> RunRecord:
        path = self.run_folder(run) / "run.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=RunRecord)
        except (OSError, msgspec.DecodeError) as error:
            raise DeburrError(f"{path} is damaged ({error}); remove that run's folder") from None

    def find(self, wanted: str | None = None) -> RunRecord:
        """The latest run, or the one whose id starts or ends with `wanted`."""
        ids = self.ids()
        if not ids:
            raise NotFound(f"{self.folder} holds no run yet; start with deburr run")
        matches = [
            run for run in ids if wanted and (run.startswith(wanted) or run.endswith(wanted))
        ]
        if wanted not in (None, "latest") and len(matches) != 1:
            raise NotFound(f"{len(matches) or 'no'} runs match {wanted!r}; see deburr runs")
        return self.load((matches or ids)[0])

    def published(self, output: str) -> RunRecord | None:
        return next((run for run in self.runs(output) if run.status == "published"), None)

    def stored(self, record: RunRecord) -> Stored:
        return Stored(FolderShelf(self.run_folder(record.id)), record.manifest)

    def faults(self) -> list[str]:
        """What is missing or damaged in the archive."""
        names = {file.sha256: file.name for run in self.runs() for file in run.inputs}
        return [
            f"{self.archive.path(digest)} ({names.get(digest, 'of no run')}) is missing or damaged"
            for digest in sorted({*names, *self.archive.digests()})
            if not self.archive.is_whole(digest)
        ]

    def prune(self, keep: int) -> tuple[int, int]:
        """Remove older runs, but no published output's own, and the input that only they used."""
        with self.writing():
            runs = list(self.runs())
            current = {run.output: run.id for run in reversed(runs) if run.status == "published"}
            old = [run for run in runs[keep:] if run.id not in current.values()]
            for run in old:
                (self.run_folder(run.id) / "run.json").unlink()
                remove_tree(self.run_folder(run.id))
            used = {file.sha256 for run in self.runs() for file in run.inputs}
            unused = set(self.archive.digests()) - used
            for digest in unused:
                self.archive.path(digest).unlink()
        return len(old), len(unused)
