"""Settings for the whole process, which a command may choose and a library may not."""

import atexit
import ctypes
import gc
import os
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def tune_process() -> None:
    """Call this before Polars is loaded."""
    # NumPy's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # To look for plugins, pydantic would read the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # The work makes millions of short-lived objects and almost no cycles.
    gc.set_threshold(1_000_000, 20, 20)
    atexit.register(gc.freeze)  # or the exit would walk through them all
    # Each batch needs the memory that the last one freed. To hand it back to the system in
    # between, as Polars' allocator and Python's both would, costs a page fault for every page.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:1000,oversize_threshold:0,narenas:1")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_MMAP_THRESHOLD, 32 << 20)
        mallopt(_TRIM_THRESHOLD, 128 << 20)
        mallopt(_ARENA_MAX, 1)
