"""A lock on a folder, which the system releases when its holder is killed."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_log = logging.getLogger(__name__)
_WINDOWS_LOCK_FILE = ".deburr-lock"
_POLL_SECONDS = 0.05


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Lock the folder against other processes and threads, and yield whether that succeeded.

    Where another holds the lock, this waits for its turn, or with `wait=False` yields False.
    """
    if sys.platform == "win32":
        # A folder cannot be locked there. The file stays: removing it would race with a waiter.
        descriptor = os.open(folder / _WINDOWS_LOCK_FILE, os.O_RDWR | os.O_CREAT)
    else:
        descriptor = os.open(folder, os.O_RDONLY)
    is_held = False
    try:
        is_held = _try_lock(descriptor)
        if wait and not is_held:
            _log.warning("Waiting for another run that writes to %s", folder)
            while not (is_held := _try_lock(descriptor)):
                time.sleep(_POLL_SECONDS)
        yield is_held
    finally:
        try:
            if is_held:
                _unlock(descriptor)
        finally:
            os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _unlock(descriptor: int) -> None:
    """Closing is not enough: Windows may release late, and a forked child shares the lock."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_UN)
