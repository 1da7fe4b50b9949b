"""Keeps a cleaner up to date with the files that it was built from."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from deburr.clean.cleaner import Cleaner, Conventions
from deburr.config.model import Config
from deburr.errors import ConfigError
from deburr.run.job import known_conventions
from deburr.store.datasets import DatasetHistory

log = logging.getLogger("deburr")

Stamp = tuple[int, int, int] | None


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class LiveCleaner:
    def __init__(self, load: Callable[[], Config]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._cleaner = Cleaner(load())
        self._stamps = {path: _stamp(path) for path in self._cleaner.files}
        self._settled: tuple[object, dict[str, Conventions]] = None, {}
        self.error: str | None = None  # of the edit that is not in force

    def current(self) -> Cleaner:
        """A cleaner never changes, so a batch that has one is read by one config."""
        with self._lock:
            stamps = {path: _stamp(path) for path in self._stamps}
            if stamps != self._stamps:
                self._reload(stamps)
            return self._cleaner

    def _reload(self, stamps: dict[Path, Stamp]) -> None:
        config = None
        try:
            self._cleaner, self.error = Cleaner(config := self._load()), None
            log.info("Reloaded the config")
        except ConfigError as error:
            self.error = str(error)
            log.error("The last good config stays in force, since the edit is wrong: %s", error)
        # What a broken edit names is watched too, since the mistake may be in there.
        names = [ref for f in config.fields.values() for ref in f.vocabulary] if config else []
        named = (
            [config.base / n for n in (*names, *config.plugins) if isinstance(n, str)]
            if config
            else []
        )
        self._stamps = {path: _stamp(path) for path in (*self._cleaner.files, *named)} | stamps

    def settled(self, dataset: DatasetHistory) -> dict[str, Conventions]:
        """By source, what the dataset's published run settled."""
        if dataset.state.published != self._settled[0]:
            self._settled = dataset.state.published, known_conventions(dataset.published)
        return self._settled[1]
