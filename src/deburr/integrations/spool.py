"""The file in which a crawl's raw items wait until the crawl ends."""

import tempfile
from pathlib import Path
from typing import Any
from uuid import uuid4

from deburr.read.objects import record_as_json
from deburr.store.files import is_local
from deburr.store.runs import RunStore


class Spool:
    """A JSON Lines file to which each item is written at once, so that a kill loses none."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)  # unmapped keys may be private
        self.path, self._file = path, path.open("r+b")
        self.earlier_items = size = 0
        for line in self._file:
            if line.endswith(b"\n"):  # a kill may have cut the last one
                self.earlier_items += 1
                size += len(line)
        self._file.seek(size)
        self._file.truncate()

    def add(self, record: dict[str, Any]) -> None:
        self._file.write(record_as_json(record) + b"\n")
        self._file.flush()

    def finish(self) -> Path:
        """Close the file, and give its path."""
        self._file.close()
        return self.path


class JobSpool(Spool):
    """A spool in a job's folder, which goes on with the items of the job's earlier parts."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "deburr-items.jsonl"
        # A part that ends in order removes this marker, so one that finds it follows a kill.
        self._marker = folder / "deburr-running"
        self.was_killed = self._marker.exists() and path.exists()
        self._marker.touch()
        super().__init__(path)

    def pause(self) -> None:
        """Close the file, and leave it for the job's next part."""
        self._file.close()
        if not self.was_killed:
            self._marker.unlink()

    def finish(self) -> Path:
        """Close the file, and rename it so that a new crawl in this folder starts empty."""
        path = super().finish().rename(self.path.with_name(_unique_name()))
        self._marker.unlink()
        return path


def new_spool(store: RunStore) -> Spool:
    """An empty spool in the store, or in the temporary folder if the store is remote."""
    if not is_local(store.folder):
        return Spool(Path(tempfile.gettempdir(), _unique_name()))
    store.prepare()
    folder = store.folder / "incoming"
    folder.mkdir(exist_ok=True)
    return Spool(folder / _unique_name())


def _unique_name() -> str:
    return f"deburr-{uuid4().hex}.jsonl"
