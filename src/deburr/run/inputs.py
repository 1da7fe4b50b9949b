"""A run's input files: found, archived, and cut into pieces."""

import pickle
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from deburr.config.model import Config
from deburr.errors import InputError
from deburr.read.batch import Chunk, RawBatch
from deburr.read.files import Reading, read_chunks
from deburr.read.inputs import Input, find_inputs
from deburr.read.limits import CHUNK_BYTES
from deburr.run.task import Piece
from deburr.run.workers import Workers
from deburr.store.archive import Archive
from deburr.store.record import InputFile

Found = list[tuple[str, Input]]  # each with its source
Failures = dict[str, str]  # by source


def found_inputs(
    config: Config, patterns: Sequence[str], source: str | None, failures: Failures | None
) -> Found:
    """With `failures`, a source whose files cannot be read is noted there, and the run goes on."""
    if patterns:
        files = find_inputs(patterns, Path())
        return [(source or _source_of(config, file), file) for file in files]
    if not any(spec.path for spec in config.sources.values()):
        raise config.mistake((), "no input; name files to clean, or give sources with a path")
    found: Found = []
    for name, spec in config.sources.items():
        try:
            found += (
                (name, file)
                for file in find_inputs(spec.path, config.base)
                if source in (None, name)
            )
        except InputError as error:
            if failures is None:
                raise
            failures[name] = str(error)
    return found


def _source_of(config: Config, file: Input) -> str:
    for name, spec in config.sources.items():
        own = find_inputs(spec.path, config.base, must_match=False) if file.is_local else []
        if any(Path(other.location).resolve() == Path(file.location).resolve() for other in own):
            return name
    if file.source_name in config.sources or not config.sources:
        return file.source_name
    if len(config.sources) > 1:
        raise config.mistake((), f"{file.name} belongs to no source; choose one with --source")
    return next(iter(config.sources))


def archived(found: Found, archive: Archive, workers: Workers) -> list[InputFile]:
    return list(workers.run(partial(_archive, archive, source, file) for source, file in found))


def _archive(archive: Archive, source: str, file: Input) -> InputFile:
    with file.open() as stream:
        digest, size = archive.add(stream)
    return InputFile(file.name, source, digest, size, file.modified_at())


def _chunks(config: Config, archive: Archive, file: InputFile) -> Iterator[Chunk]:
    spec = config.source(file.source)
    with archive.open(file.sha256) as stream:
        yield from read_chunks(
            stream, file.name or "", Reading(spec.encoding, spec.locale, spec.records, CHUNK_BYTES)
        )


def pieces_of(
    config: Config,
    archive: Archive,
    files: list[InputFile],
    failures: Failures | None,
    sources: set[str] | None,
) -> Iterator[Piece]:
    for number, file in enumerate(files):
        if sources is None or file.source in sources:
            try:
                yield from (Piece(number, file, chunk) for chunk in _chunks(config, archive, file))
            except InputError as error:
                if failures is None:
                    raise
                failures[file.source] = str(error)


def spooled_pieces(
    config: Config, archive: Archive, files: list[InputFile], folder: Path, workers: Workers
) -> list[Piece]:
    """For a cluster: a worker cuts each file once, and the others get paths and byte ranges."""
    tasks = (
        partial(_spool, config, archive, file, folder / str(n)) for n, file in enumerate(files)
    )
    chunks = zip(files, workers.run(tasks), strict=True)
    return [Piece(n, file, chunk) for n, (file, own) in enumerate(chunks) for chunk in own]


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
