"""Keeps a schema up to date with the files that it was built from."""

import logging
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from deburr.clean.schema import Schema
from deburr.clean.working import Conventions
from deburr.config.base import listed
from deburr.config.model import Config
from deburr.errors import ConfigError
from deburr.store.datasets import DatasetHistory

log = logging.getLogger("deburr")

Stamp = tuple[int, int, int] | None


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _named_files(config: Config) -> list[Path]:
    """The vocabularies, verdicts and plugins that a config names."""
    names = [n for f in config.fields.values() for n in listed(f.type_options.get("vocabulary"))]
    names += [config.link.verdicts] if config.link else []
    return [config.base / name for name in (*names, *config.plugins) if isinstance(name, str)]


class ConfigWatcher:
    def __init__(self, load: Callable[[], Config]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._schema = Schema(load())
        self._stamps = {path: _stamp(path) for path in self._schema.files}
        self._conventions: tuple[object, Mapping[str, Conventions]] = None, {}
        self.error: str | None = None  # of the edit that is not in force

    def current(self) -> Schema:
        """A schema never changes, so a batch that has one is read by one config."""
        with self._lock:
            stamps = {path: _stamp(path) for path in self._stamps}
            if stamps != self._stamps:
                self._reload(stamps)
            return self._schema

    def _reload(self, stamps: dict[Path, Stamp]) -> None:
        config = None
        try:
            self._schema, self.error = Schema(config := self._load()), None
            log.info("Reloaded the config")
        except ConfigError as error:
            self.error = str(error)
            log.error("The last good config stays in force, since the edit is wrong: %s", error)
        # What a broken edit names is watched too, since the mistake may be in there.
        named = _named_files(config) if config else []
        self._stamps = {path: _stamp(path) for path in (*self._schema.files, *named)} | stamps

    def conventions(self, dataset: DatasetHistory) -> Mapping[str, Conventions]:
        """By source, what the dataset's published run decided."""
        if dataset.state.published != self._conventions[0]:
            self._conventions = (
                dataset.state.published,
                run.conventions if (run := dataset.published) else {},
            )
        return self._conventions[1]
