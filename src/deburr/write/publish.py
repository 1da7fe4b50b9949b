"""Put a run's files in a folder, all at one instant or not at all.

A folder that holds other files cannot be exchanged, and two renames are not one step. So for the
moment of the commit each name is a symbolic link through one switch:

    clean.json -> .deburr-publishing/current/clean.json
    .deburr-publishing/current -> old        hard links to the previous files
    .deburr-publishing/next -> new           the staged files

Renaming `next` to `current` is the commit, after which the real files replace the links. Wherever
a run is killed, the names show all old files or all new ones, and the next run tidies up.
"""

import json
import logging
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from deburr.errors import OutputError

_log = logging.getLogger(__name__)
_WORK = ".deburr-publishing"


class Publication:
    """Stage files at `path(name)`, then `commit()`. Leaving without a commit discards them.

    `inputs` are never overwritten or removed. Other files that match a glob in `replaces` go at
    the commit. A second publication in the same folder waits until this one is left.
    """

    def __init__(
        self, folder: str | Path, inputs: Iterable[str | Path] = (), replaces: Iterable[str] = ()
    ) -> None:
        self._folder = Path(folder)
        self._work = self._folder / _WORK
        self._inputs = {_identity(Path(path)) for path in inputs} - {None}
        self._replaces = tuple(replaces)
        self._held = ExitStack()

    def __enter__(self) -> Self:
        with self._explained(), ExitStack() as held:
            self._folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(self._folder))
            self._settle()
            held.callback(self._settle)
            (self._work / "new").mkdir(parents=True)
            self._held = held.pop_all()
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with self._explained():
            self._held.close()
            if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                raise error

    def path(self, name: str) -> Path:
        """Where to write the file that will be published as `name`."""
        if Path(name).name != name or name in ("", "..", _WORK):
            raise ValueError(f"{name!r} is not a plain file name")
        self._check_replaceable(name)
        return self._work / "new" / name

    def commit(self) -> None:
        """Publish every staged file. Close them first."""
        with self._explained():
            staged = sorted(path.name for path in (self._work / "new").iterdir())
            for name in staged:
                self._prepare(name)
            stale = sorted(self._superseded() - set(staged))
            self._write_plan(staged, stale)
            # Without links (FAT, some shares) the plan alone lets the next run finish the job.
            if self._make_switch(staged + stale):
                for name in staged + stale:
                    (self._work / "link").symlink_to(_through_switch(name))
                    (self._work / "link").replace(self._folder / name)
            _sync(self._work / "new", self._work, self._folder)
            (self._work / "next").replace(self._work / "current")
            self._settle()

    def _check_replaceable(self, name: str) -> None:
        target = self._folder / name
        if _identity(target) in self._inputs:
            raise OutputError(f"{target} is an input of this run. Choose another output folder.")
        if target.is_dir():
            raise OutputError(f"{target} is a folder. Move it, or choose another output folder.")

    def _prepare(self, name: str) -> None:
        self._check_replaceable(name)
        staged, target = self._work / "new" / name, self._folder / name
        _sync(staged)  # some file systems report a full disk only now
        if target.is_file():  # output that its owner made private stays so
            with suppress(PermissionError):
                shutil.copymode(target, staged)

    def _superseded(self) -> set[str]:
        return {
            path.name
            for pattern in self._replaces
            for path in self._folder.glob(pattern)
            if path.is_file() and _identity(path) not in self._inputs
        }

    def _write_plan(self, staged: list[str], stale: list[str]) -> None:
        # A plan without `next` beside it means a commit, so `next` comes first.
        (self._work / "next").touch()
        draft = self._work / "draft"
        draft.write_text(json.dumps([staged, stale]), encoding="ascii")
        _sync(draft, self._work)
        draft.replace(self._work / "plan")

    def _make_switch(self, names: list[str]) -> bool:
        (self._work / "old").mkdir()
        try:
            for name in names:
                if (self._folder / name).exists():
                    (self._work / "old" / name).hardlink_to((self._folder / name).resolve())
            (self._work / "current").symlink_to("old", target_is_directory=True)
            (self._work / "link").symlink_to("new", target_is_directory=True)
            (self._work / "link").replace(self._work / "next")
        except OSError:
            return False
        _sync(self._work / "old")
        return True

    def _settle(self) -> None:
        """Finish a commit or undo a begun one, ours or a killed run's. May itself be cut short."""
        plan = self._work / "plan"
        if plan.exists():
            staged, stale = json.loads(plan.read_bytes())
            if os.path.lexists(self._work / "next"):
                self._roll_back(staged + stale)
            else:
                self._roll_forward(staged, stale)
            _sync(self._folder)
            plan.unlink()
        if self._work.exists():
            shutil.rmtree(self._work)

    def _roll_back(self, names: list[str]) -> None:
        for name in names:
            target, old = self._folder / name, self._work / "old" / name
            if target.is_symlink() and target.readlink() == _through_switch(name):
                if old.exists():
                    old.replace(target)
                else:
                    target.unlink()

    def _roll_forward(self, staged: list[str], stale: list[str]) -> None:
        for name in staged:
            with suppress(FileNotFoundError):  # moved before the run was killed
                (self._work / "new" / name).replace(self._folder / name)
        for name in stale:
            (self._folder / name).unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileExistsError as error:
            raise OutputError(f"{error.filename} is a file. Name a folder for output.") from error
        except OSError as error:
            raise OutputError(f"Cannot write to {self._folder}: {error}") from error


def _through_switch(name: str) -> Path:
    return Path(_WORK, "current", name)


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of a file: links, other case, another way through the folders."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _sync(*paths: Path) -> None:
    for path in paths:
        if sys.platform == "win32" and path.is_dir():
            continue
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        except OSError:
            if not path.is_dir():  # not every file system can sync a folder
                raise
        finally:
            os.close(descriptor)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """A lock that leaves no file behind, and that the system releases when its run is killed."""
    with ExitStack() as stack:
        if sys.platform == "win32":
            flags = os.O_CREAT | os.O_EXCL | os.O_TEMPORARY
            try:
                stack.callback(os.close, os.open(folder / f"{_WORK}.lock", flags))
            except FileExistsError:
                raise OutputError(f"Another run is writing to {folder}. Let it end.") from None
        else:
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                _log.warning("Waiting for another run that writes to %s", folder)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
