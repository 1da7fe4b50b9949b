"""Regroups rows between two steps, so that each task holds one bucket and memory stays flat."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from deburr.run.workers import Workers
from deburr.store.frames import FrameStore, MemoryFrames
from deburr.store.partition import Partition

GROUP_ROWS = 250_000
MAX_GROUPS = 256  # the files between two steps grow with its square

Load = Callable[[], pl.DataFrame]


class Shuffled(NamedTuple):
    """Rows that `writers` tasks have spread over the buckets."""

    scratch: FrameStore
    name: str
    writers: int
    buckets: int

    def put(self, writer: int, frame: pl.DataFrame, target: pl.Expr) -> None:
        pieces = {(0,): frame}
        if self.buckets > 1:
            aimed = frame.with_columns(to=target)
            pieces = aimed.partition_by("to", as_dict=True, include_key=False)
        for number in range(self.buckets):
            self.scratch.put(self._piece(number, writer), pieces.get((number,), frame.clear()))

    def get(self, number: int) -> pl.DataFrame:
        pieces = [self.scratch.get(self._piece(number, n)) for n in range(self.writers)]
        return pl.concat(pieces, rechunk=True) if len(pieces) > 1 else pieces[0]

    def _piece(self, number: int, writer: int) -> str:
        return f"shuffle/{self.name}-{number}-{writer}"


class Shuffler:
    """Makes shuffles into `count` buckets, in storage unless one bucket holds all."""

    def __init__(self, storage: FrameStore, workers: Workers, count: int) -> None:
        self._scratch = MemoryFrames() if count == 1 and not workers.is_remote else storage
        self.workers, self.count = workers, count

    def empty(self, name: str, writers: int) -> Shuffled:
        return Shuffled(self._scratch, name, writers, self.count)

    def shuffle(self, name: str, loads: Sequence[Load], target: pl.Expr) -> Shuffled:
        shuffled = self.empty(name, len(loads))
        tasks = (partial(_spread, shuffled, n, load, target) for n, load in enumerate(loads))
        list(self.workers.run(tasks))
        return shuffled


def _spread(shuffled: Shuffled, writer: int, load: Load, target: pl.Expr) -> None:
    shuffled.put(writer, load(), target)


def grouped(partitions: Sequence[Partition]) -> list[list[Partition]]:
    """The partitions in groups that one task can hold."""
    groups: list[list[Partition]] = []
    rows, most = 0, max(GROUP_ROWS, sum(one.valid for one in partitions) // MAX_GROUPS)
    for partition in partitions:
        if not groups or rows + partition.valid > most:
            groups.append([])
            rows = 0
        groups[-1].append(partition)
        rows += partition.valid
    return groups
