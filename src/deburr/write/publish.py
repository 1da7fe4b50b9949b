"""Put a run's files in a folder, all at one instant or not at all.

A folder that holds other files cannot be exchanged, and two renames are not one step. So for the
moment of the commit each name is a symbolic link through one switch:

    clean.json -> .deburr-publishing/current/clean.json
    .deburr-publishing/current -> old        hard links to the previous files
    .deburr-publishing/next -> new           the staged files

Renaming `next` to `current` is the commit, after which the real files replace the links. Wherever
a run is killed, the names show all old files or all new ones, and `recover` tidies up.

Without links (Windows, FAT, some shares) every old file is moved to `aside` before the commit, and
the new ones come in after it. A name may then be absent for a moment, but old and new never mix.
"""

import json
import logging
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from deburr.errors import OutputError
from deburr.write.lock import locked

_log = logging.getLogger(__name__)
_WORK = ".deburr-publishing"
_PRIVATE = stat.S_IRUSR | stat.S_IWUSR


class Publication:
    """Stage files at `path(name)`, `prepare()`, then `commit()`. Leaving earlier discards them.

    `inputs` are never overwritten or removed. Other files named in `replaces` go at the commit.
    A second publication in the same folder waits until this one is left.
    """

    def __init__(
        self, folder: str | Path, inputs: Iterable[str | Path] = (), replaces: Iterable[str] = ()
    ) -> None:
        self._folder = Path(folder)
        self._work = self._folder / _WORK
        self._inputs = {_identity(Path(path)) for path in inputs} - {None}
        self._replaces = {_plain(name) for name in replaces}
        self._private: set[str] = set()
        self._names: list[str] = []
        self._is_prepared = self._has_links = self._is_shown = False
        self._held = ExitStack()

    def __enter__(self) -> Self:
        with _explained(self._folder), ExitStack() as held:
            self._folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(self._folder))
            _settle(self._folder)
            held.callback(self._tidy)
            (self._work / "new").mkdir(parents=True)
            self._held = held.pop_all()
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with _explained(self._folder):
            self._held.close()
            if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                raise error

    def path(self, name: str, private: bool = False) -> Path:
        """Where to write the file that will be published as `name`.

        A private file is created here, and only its owner can read it.
        """
        self._check_replaceable(_plain(name))
        staged = self._work / "new" / name
        if private:
            staged.touch(mode=_PRIVATE)
            self._private.add(name)
        return staged

    def prepare(self) -> None:
        """Do all that can fail, while the names still show the old files. Close the files first."""
        if self._is_prepared:
            return
        with _explained(self._folder):
            staged = sorted(path.name for path in (self._work / "new").iterdir())
            for name in staged:
                self._finish_file(name)
            stale = sorted(filter(self._is_removable, self._replaces - set(staged)))
            self._names = staged + stale
            self._write_plan(staged, stale)
            self._has_links = self._make_switch()
            if self._has_links:
                for name in self._names:
                    (self._work / "link").symlink_to(_through_switch(name))
                    (self._work / "link").replace(self._folder / name)
            else:
                (self._work / "aside").mkdir()
                # Renaming a file to itself changes nothing, but Windows refuses it if it is open.
                self._move_old_files(self._folder)
            _sync(self._work / "new", self._work, self._folder)
        self._is_prepared = True

    def commit(self) -> None:
        """Publish every staged file, after `prepare()` if that was not called."""
        self.prepare()
        with _explained(self._folder):
            if not self._has_links:
                self._move_old_files(self._work / "aside")
            (self._work / "next").replace(self._work / "current")
            if not self._has_links:
                _roll_forward(self._folder, *_read_plan(self._work))
            self._is_shown = True
            self._tidy()

    def _tidy(self) -> None:
        try:
            _settle(self._folder)
        except OSError as error:
            if not self._is_shown:
                raise
            _log.warning("The output is published, but %s is left over: %s", self._work, error)

    def _check_replaceable(self, name: str) -> None:
        target = self._folder / name
        if _identity(target) in self._inputs:
            raise OutputError(f"{target} is an input of this run. Choose another output folder.")
        if target.is_dir():
            raise OutputError(f"{target} is a folder. Move it, or choose another output folder.")

    def _is_removable(self, name: str) -> bool:
        target = self._folder / name
        return target.is_file() and _identity(target) not in self._inputs

    def _finish_file(self, name: str) -> None:
        self._check_replaceable(name)
        staged, target = self._work / "new" / name, self._folder / name
        _sync(staged)  # some file systems report a full disk only now
        if name not in self._private and target.is_file():
            with suppress(PermissionError):
                shutil.copymode(target, staged)  # output that its owner made private stays so

    def _write_plan(self, staged: list[str], stale: list[str]) -> None:
        # A plan without `next` beside it means a commit, so `next` comes first.
        (self._work / "next").touch()
        draft = self._work / "draft"
        draft.write_text(json.dumps([staged, stale]), encoding="ascii")
        _sync(draft, self._work)
        draft.replace(self._work / "plan")

    def _make_switch(self) -> bool:
        if sys.platform == "win32":  # where links are allowed, one to a folder cannot be replaced
            return False
        (self._work / "old").mkdir()
        try:
            for name in self._names:
                if (self._folder / name).exists():
                    (self._work / "old" / name).hardlink_to((self._folder / name).resolve())
            (self._work / "current").symlink_to("old", target_is_directory=True)
            (self._work / "link").symlink_to("new", target_is_directory=True)
            (self._work / "link").replace(self._work / "next")
        except OSError:
            return False
        _sync(self._work / "old")
        return True

    def _move_old_files(self, destination: Path) -> None:
        for name in self._names:
            try:
                (self._folder / name).rename(destination / name)
            except FileNotFoundError:
                continue
            except PermissionError as error:
                raise OutputError(
                    f"Cannot replace {self._folder / name}: it is open in another program, or"
                    " protected. Close it and run again. No file was changed."
                ) from error


def replace_file(path: Path, content: bytes, inputs: Iterable[str | Path] = ()) -> None:
    """Replace one published file by itself. It keeps its mode, and an input is never replaced."""
    if _identity(path) in {_identity(Path(one)) for one in inputs} - {None}:
        raise OutputError(f"{path} is an input of this run.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content)
        with suppress(FileNotFoundError, PermissionError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def recover(folder: str | Path) -> None:
    """Finish or undo a publication that was killed in this folder, if there is one."""
    folder = Path(folder)
    with _explained(folder):
        if (folder / _WORK).exists():
            with locked(folder):
                _settle(folder)


def _settle(folder: Path) -> None:
    """Finish a commit or undo a begun one, ours or a killed run's. May itself be cut short."""
    work = folder / _WORK
    if (work / "plan").exists():
        staged, stale = _read_plan(work)
        if os.path.lexists(work / "next"):
            _roll_back(folder, staged + stale)
        else:
            _roll_forward(folder, staged, stale)
        _sync(folder)
        (work / "plan").unlink()
    if work.exists():
        if sys.platform == "win32":  # where a read-only file cannot be removed
            for path in work.glob("*/*"):
                if not path.is_symlink():
                    path.chmod(_PRIVATE)
        shutil.rmtree(work)


def _read_plan(work: Path) -> tuple[list[str], list[str]]:
    staged, stale = json.loads((work / "plan").read_bytes())
    return staged, stale


def _roll_back(folder: Path, names: list[str]) -> None:
    for name in names:
        target, old, aside = folder / name, *(folder / _WORK / s / name for s in ("old", "aside"))
        if os.path.lexists(aside):
            aside.replace(target)
        elif target.is_symlink() and target.readlink() == _through_switch(name):
            if old.exists():
                old.replace(target)
            else:
                target.unlink()


def _roll_forward(folder: Path, staged: list[str], stale: list[str]) -> None:
    for name in staged:
        with suppress(FileNotFoundError):  # moved before the run was killed
            (folder / _WORK / "new" / name).replace(folder / name)
    for name in stale:
        (folder / name).unlink(missing_ok=True)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise OutputError(f"{error.filename} is a file. Name a folder for output.") from error
    except OSError as error:
        raise OutputError(f"Cannot write to {folder}: {error}") from error


def _plain(name: str) -> str:
    if Path(name).name != name or name in ("", "..", _WORK):
        raise ValueError(f"{name!r} is not a plain file name")
    return name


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
