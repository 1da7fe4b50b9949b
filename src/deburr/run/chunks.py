"""Cuts archived files into the chunks that workers clean."""

import pickle
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NoReturn

from deburr.config.model import Config
from deburr.errors import InputError
from deburr.read.batch import Chunk, RawBatch
from deburr.read.files import read_chunks
from deburr.read.limits import CHUNK_BYTES
from deburr.read.options import options_of
from deburr.run.task import InputChunk
from deburr.run.workers import Workers
from deburr.store.archive import Archive
from deburr.store.record import InputFile

Files = Mapping[int, InputFile]  # by their number in the run


def chunks_of(
    config: Config, archive: Archive, files: Files, sources: set[str] | None
) -> Iterator[InputChunk]:
    for number, file in files.items():
        if sources is None or file.source in sources:
            yield from (InputChunk(number, file, chunk) for chunk in _chunks(config, archive, file))


def _chunks(config: Config, archive: Archive, file: InputFile) -> Iterator[Chunk]:
    """Where the file cannot be read any further, a last chunk raises that when it is decoded."""
    spec = config.source(file.source)
    options = options_of(spec)._replace(chunk_bytes=CHUNK_BYTES)
    try:
        with archive.open(file.sha256) as stream:
            yield from read_chunks(stream, file.name or "", options)
    except InputError as error:
        yield Chunk(partial(_unreadable, str(error).removeprefix(f"{file.name}: ")), 0)


def _unreadable(cause: str) -> NoReturn:
    raise InputError(cause)


def spooled_chunks(
    config: Config, archive: Archive, files: Files, folder: Path, workers: Workers
) -> list[InputChunk]:
    """For a cluster: a worker cuts each file once, and the others get paths and byte ranges."""
    tasks = (partial(_spool, config, archive, file, folder / str(n)) for n, file in files.items())
    chunks = zip(files.items(), workers.run(tasks), strict=True)
    return [InputChunk(n, file, chunk) for (n, file), own in chunks for chunk in own]


def _spool(config: Config, archive: Archive, file: InputFile, path: Path) -> list[Chunk]:
    ranges, start = [], 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as spool:
        for chunk in _chunks(config, archive, file):
            size = spool.write(pickle.dumps(chunk.decode))
            ranges.append(chunk._replace(decode=partial(_decode_range, path, start, size)))
            start += size
    return ranges


def _decode_range(path: Path, start: int, size: int) -> RawBatch:
    with path.open("rb") as spool:
        spool.seek(start)
        return pickle.loads(spool.read(size))()  # type: ignore[no-any-return]
