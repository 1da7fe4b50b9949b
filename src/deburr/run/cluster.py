"""Dask's workers as a `concurrent.futures` executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from deburr.errors import ConfigError, DeburrError

_TIMEOUT = 30  # seconds


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor, and how many tasks it can run at once."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ConfigError("a cluster needs Dask: pip install 'deburr[cluster]'") from None
    try:
        client = Client(address, timeout=_TIMEOUT, set_as_default=False)
        client.wait_for_workers(1, timeout=_TIMEOUT)
    except (OSError, ValueError, TimeoutError) as error:
        raise DeburrError(f"No Dask scheduler with workers at {address}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except KilledWorker as error:
            raise DeburrError(
                f"A batch killed several workers, probably for memory: {error}"
            ) from None
