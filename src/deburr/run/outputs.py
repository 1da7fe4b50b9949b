"""Writes a stored run's files, to a local folder, to object storage or to standard output."""

import io
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import polars as pl

from deburr.config.output import STANDARD_OUTPUT
from deburr.dataset import Column, RecordSet, Runner, in_turn
from deburr.errors import OutputError
from deburr.run.workers import Workers
from deburr.store.changes import change_records
from deburr.store.files import is_local, path_of, remove_tree, write_whole
from deburr.store.history import history_columns, versions
from deburr.store.partition import Partition
from deburr.store.record import DatasetState
from deburr.store.run_data import RunData
from deburr.store.runs import RunStore
from deburr.write.files import write_records
from deburr.write.parquet import decimal_scales, widest_scales, write_parquet
from deburr.write.publish import Publication, recover, replace_file

log = logging.getLogger("deburr")

PAGE = "report.html"
REPORTS = ("report.json", PAGE)
_PARTS_LIST = "clean.parts.json"
_HISTORY = "history.parquet"
_HISTORY_BATCH = 65_536


class _RunId(msgspec.Struct):
    run: str | None = None


class Output(msgspec.Struct, frozen=True):
    """The files of one run in a dataset's folder."""

    folder: str  # absolute, a URL, or - for standard output
    run: str
    formats: tuple[str, ...]
    has_parts: bool  # a cluster's workers write Parquet, each its own part
    has_history: bool = False
    escape_formulas: bool = True

    @property
    def names(self) -> list[str]:
        if self.folder == STANDARD_OUTPUT:
            return []
        clean = [f"clean.{format}" for format in dict.fromkeys(self.formats)]
        if self.has_parts:
            clean = [_PARTS_LIST if name == "clean.parquet" else name for name in clean]
        beside = "json" if "json" in self.formats else "jsonl"
        others = [f"{name}.{beside}" for name in (f"rejected_{self.run}", "duplicates", "changes")]
        return [*clean, *others, *([_HISTORY] if self.has_history else []), *REPORTS]

    @property
    def replaceable(self) -> tuple[str, ...]:
        """The files that the next run replaces or removes. Each run's rejects stay."""
        return tuple(name for name in self.names if not name.startswith("rejected_"))

    @property
    def paths(self) -> list[str]:
        folder = path_of(self.folder)
        return [str((folder if is_local(folder) else folder / self.run) / n) for n in self.names]

    @contextmanager
    def staged(
        self,
        stored: RunData,
        reports: Path,
        workers: Workers,
        inputs: Sequence[str],
        replaces: Sequence[str],
        history: Callable[[], RecordSet],
    ) -> Iterator[Callable[[], None]]:
        """Write every file out of sight, and give the function that shows them all at once.

        `reports` is the folder that has the report.
        """
        if self.folder == STANDARD_OUTPUT:
            write_records(stored.clean_records(), "jsonl", sys.stdout.buffer)
            yield lambda: None
            return
        folder = path_of(self.folder)
        local = is_local(folder)
        with Publication(folder, inputs, replaces) if local else _Remote(folder, self.run) as files:
            tasks = []
            for name in self.names:
                # The rejects hold whole raw records, with the keys that the config leaves out.
                path = files.path(name, private=name.startswith("rejected_"))
                if name in REPORTS:
                    path.write_bytes((reports / name).read_bytes())
                elif name == _PARTS_LIST:
                    path.write_bytes(self._write_parts(stored, workers))
                else:
                    records = history if name == _HISTORY else _records_in(name, stored)
                    tasks.append(partial(_write, records, path, self.escape_formulas))
            if workers.is_remote and (_PARTS_LIST in self.names or not local):
                list(workers.run(tasks))  # only then are they known to reach the folder
            else:
                for task in tasks:
                    task(in_turn if workers.is_remote else workers.run)
            files.prepare()
            yield files.commit

    def _write_parts(self, stored: RunData, workers: Workers) -> bytes:
        names = {f"clean_{self.run}/{one.marks_name}.parquet": one for one in stored.partitions}
        light = stored.for_task()
        folder = path_of(self.folder)
        scales = widest_scales(workers.run(partial(_part_scales, light, p) for p in names.values()))
        tasks = (partial(_write_part, light, p, folder / n, scales) for n, p in names.items())
        list(workers.run(tasks))
        return msgspec.json.encode(list(names))

    def is_shown(self) -> bool:
        """Whether the folder shows this run, once a killed switch of its files has been settled."""
        if self.folder == STANDARD_OUTPUT:
            return False
        folder = path_of(self.folder)
        with suppress(FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            if not is_local(folder):
                return (folder / "latest").read_text() == self.run
            recover(folder)
            shown = msgspec.json.decode((folder / "report.json").read_bytes(), type=_RunId)
            return shown.run == self.run
        return False

    def discard(self) -> None:
        """Remove what was written of a run that is not published."""
        if self.folder != STANDARD_OUTPUT:
            for name in (self.run, f"clean_{self.run}"):
                remove_tree(path_of(self.folder) / name)


def show_page(folder: str, page: str, inputs: Sequence[str] = ()) -> None:
    """Put the latest run's page in the output folder. No run fails for lack of it."""
    if folder == STANDARD_OUTPUT:
        return
    path = path_of(folder) / PAGE
    try:
        if is_local(path):
            replace_file(path, page.encode(), inputs)
        else:
            write_whole(path, page.encode())
    except (OSError, OutputError) as error:
        log.warning("%s does not show the latest run: %s", path, error)


def history_records(store: RunStore, state: DatasetState, stored: RunData) -> RecordSet:
    """Every version of every item. `_version` numbers them, since two can start at one instant."""
    columns = (*history_columns(stored), Column("_version", "integer", required=True))
    rows = versions(store, state, stored)
    rows = rows.with_columns(_version=pl.int_range(1, pl.len() + 1).over("_id"))
    return RecordSet(columns, rows.height, [one.clone for one in rows.iter_slices(_HISTORY_BATCH)])


def _records_in(name: str, stored: RunData) -> Callable[[], RecordSet]:
    kinds: dict[str, Callable[[RunData], RecordSet]] = {
        "clean": RunData.clean_records,
        "duplicates": RunData.duplicate_records,
        "changes": change_records,
    }
    return partial(kinds.get(name.partition(".")[0], RunData.rejected_records), stored)


def _write(
    records: Callable[[], RecordSet], path: Path, escape: bool, run: Runner = in_turn
) -> None:
    with path.open("wb") as file:
        write_records(replace(records(), run=run), path.suffix[1:], file, escape)


def _part_scales(stored: RunData, partition: Partition) -> dict[str, int]:
    names = [column.name for column in stored.manifest.columns if column.kind == "decimal"]
    return decimal_scales(stored.packed_clean(partition, names)) if names else {}


def _write_part(stored: RunData, partition: Partition, path: Path, scales: dict[str, int]) -> None:
    rows = stored.clean(partition)
    part = RecordSet(tuple(stored.manifest.columns), rows.height, [rows.clone])
    write_parquet(part, buffer := io.BytesIO(), scales)
    write_whole(path, buffer.getvalue())


class _Remote:
    """Object storage cannot swap names at once, so each run has a folder, and one pointer."""

    def __init__(self, folder: Path, run: str) -> None:
        self._folder, self._run = folder, run

    def __enter__(self) -> "_Remote":
        return self

    def __exit__(self, *_: object) -> None:
        """Nothing is locked."""

    def path(self, name: str, private: bool = False) -> Path:
        return self._folder / self._run / name

    def prepare(self) -> None:
        """An object is whole once it is written."""

    def commit(self) -> None:
        write_whole(self._folder / "latest", self._run.encode())
