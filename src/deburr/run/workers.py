"""Runs pure tasks in order, on any `concurrent.futures` executor, a few at a time."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from deburr.dataset import in_turn

Result = TypeVar("Result")

MAX_THREADS = 4  # decoding holds the interpreter's lock, so more would only take memory


class Workers(NamedTuple):
    executor: Executor | None = None  # None for the calling thread
    slots: int = 1
    is_remote: bool = False

    def run(self, tasks: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """Takes a task only when there is room for it, so that memory stays flat."""
        if self.executor is None:
            yield from in_turn(tasks)
            return
        pending: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                pending.append(self.executor.submit(task))
                if len(pending) > self.slots * (1 + self.is_remote):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()

    def call(self, task: Callable[[], Result]) -> Result:
        """Run one task, on a worker if there is a cluster, so that its data stays there."""
        return next(self.run([task])) if self.is_remote else task()


@contextmanager
def workers_at(cluster: str | None, count: int | None) -> Iterator[Workers]:
    """Those of a Dask scheduler at this address, else threads."""
    if cluster:
        from deburr.run.cluster import cluster_executor

        with cluster_executor(cluster) as (executor, slots):
            yield Workers(executor, count or slots, is_remote=True)
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = count or min(cores or 1, MAX_THREADS)
    if count == 1:
        yield Workers()
        return
    with ThreadPoolExecutor(count) as executor:
        yield Workers(executor, count)
