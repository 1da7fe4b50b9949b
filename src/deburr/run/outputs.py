"""A stored run to the user's files and database, all or none."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from deburr.config.model import Config
from deburr.config.output import STANDARD_OUTPUT
from deburr.dataset import Dataset
from deburr.report.model import Report
from deburr.run.workers import Workers
from deburr.store.record import Manifest, Part, RunRecord
from deburr.store.shelf import is_local, path_of, write_whole
from deburr.store.stored import Stored
from deburr.write.files import FORMATS, write_dataset
from deburr.write.publish import Publication

_REPLACED = (*(f"clean.{name}" for name in FORMATS), "duplicates.json*", "changes.json*")


def publish(
    config: Config,
    run: RunRecord,
    stored: Stored,
    report: Report,
    page: str,
    workers: Workers,
    inputs: list[str],
) -> list[str]:
    """Gives the names of the files."""
    output, clean = config.output, stored.clean_dataset()
    with ExitStack() as stack:
        if output.database:
            from deburr.write.database import load_database

            # Its transaction ends after the files are staged, and before they are shown.
            database = partial(load_database, clean, output.database, output.table, config.base)
        if output.dir == STANDARD_OUTPUT:
            write_dataset(clean, "jsonl", sys.stdout.buffer)
            if output.database:
                database()
            return []
        folder = path_of(output.dir, config.base)
        files = (
            stack.enter_context(Publication(folder, inputs, _REPLACED))
            if is_local(folder)
            else _Remote(folder, run.id)
        )
        names: list[str] = []
        tasks: list[Callable[[], None]] = []
        for name, dataset in _datasets(config, run, stored):
            if name == "clean.parquet" and workers.is_remote:
                parts = list(_parquet_parts(stored, folder, run.id))
                # Each task would carry the list of all parts.
                light = Stored(stored.shelf, Manifest(stored.manifest.columns, []))
                tasks += (partial(_write_part, light, part, path) for part, path in parts)
                name, listing = (
                    "clean.parts.json",
                    [str(path.relative_to(folder)) for _, path in parts],
                )
                files.path(name).write_bytes(msgspec.json.encode(listing))
            else:
                _write(dataset, name, files.path(name), workers)
            names.append(name)
        list(workers.run(tasks))
        files.path("report.json").write_text(report.model_dump_json(indent=2), encoding="utf-8")
        files.path("report.html").write_text(page, encoding="utf-8")
        if output.database:
            database()
        files.commit()
    return [*names, "report.json", "report.html"]


def _datasets(config: Config, run: RunRecord, stored: Stored) -> Iterator[tuple[str, Dataset]]:
    beside = "json" if "json" in config.output.formats else "jsonl"
    for format in dict.fromkeys(config.output.formats):
        yield f"clean.{format}", stored.clean_dataset()
    yield f"rejected_{run.id}.{beside}", stored.rejects_dataset()
    yield f"duplicates.{beside}", stored.duplicates_dataset()
    yield f"changes.{beside}", stored.changes_dataset()


def _write(dataset: Dataset, name: str, path: Path, workers: Workers) -> None:
    with path.open("wb") as file:
        write_dataset(
            dataset if workers.is_remote else replace(dataset, run=workers.run),
            name.rpartition(".")[2],
            file,
        )


def _parquet_parts(stored: Stored, folder: Path, run: str) -> Iterator[tuple[Part, Path]]:
    for part in stored.published_parts:
        yield part, folder / f"clean_{run}" / f"{part.name}.parquet"


def _write_part(stored: Stored, part: Part, path: Path) -> None:
    stored.clean(part).write_parquet(buffer := io.BytesIO())
    write_whole(path, buffer.getvalue())


class _Remote:
    """Object storage cannot swap names at once, so each run has a folder, and one pointer."""

    def __init__(self, folder: Path, run: str) -> None:
        self._folder, self._run = folder, run

    def path(self, name: str) -> Path:
        return self._folder / self._run / name

    def commit(self) -> None:
        write_whole(self._folder / "latest", self._run.encode())
