"""Finds a night's input: each source's new files, or its last ones, or why it has none."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from deburr.config.database_url import SQLITE_PREFIX
from deburr.config.model import Config
from deburr.errors import InputError
from deburr.read.file_dates import stamp_in, undated
from deburr.read.inputs import Input, could_match, find_inputs
from deburr.run.workers import Workers
from deburr.store.archive import Add, Archive
from deburr.store.files import path_of
from deburr.store.record import InputFile, RunRecord, by_source


@dataclass
class Found:
    """What was found for a run, by source."""

    files: dict[str, list[Input]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)  # why input is absent
    unchanged: list[str] = field(default_factory=list)  # these go on with their last input

    def go_on_with(self, sources: Collection[str]) -> None:
        given = {*self.files, *self.failures}
        self.unchanged = [name for name in sources if name not in given]


def configured_inputs(config: Config, only: str | None) -> Found:
    """The files at the paths of the config's sources, or of only one."""
    if not any(spec.path for spec in config.sources.values()):
        raise config.mistake((), "no input; name files to clean, or give sources with a path")
    found, written = Found(), own_paths(config)
    for name, spec in config.sources.items():
        files: dict[str, Input] = {}
        for pattern in spec.path if only in (None, name) else ():
            try:
                files |= {
                    file.location: file for file in find_inputs([pattern], config.base, own=written)
                }
            except InputError as error:
                found.failures[name] = str(error)
        if files:
            found.files[name] = list(files.values())
    found.go_on_with(config.sources)
    return found


def named_inputs(
    config: Config, patterns: Sequence[str], source: str | None, last: RunRecord | None
) -> Found:
    """The files that a caller names, and the published sources that are absent from them."""
    earlier, written = last.good_inputs() if last else {}, own_paths(config)
    files: dict[str, Input] = {}
    for pattern in patterns:
        try:
            files |= {file.location: file for file in find_inputs([pattern], Path(), own=written)}
        except InputError:
            if not any(_is_covered(own, [pattern]) for own in earlier.values()):
                raise
    found, owners = Found(), {} if source else _configured_owners(config)
    for file in files.values():
        found.files.setdefault(source or _source_of(config, file, owners), []).append(file)
    folders = {_folder(file.name) for file in files.values()}
    is_known_job = any(name in earlier for name in found.files)
    for name, own in earlier.items():
        if name in found.files or (config.sources and name not in config.sources):
            continue
        is_expected = _is_covered(own, patterns) and not (source and config.sources and files)
        if is_expected or (not config.sources and _has_vanished(own, folders, is_known_job)):
            found.failures[name] = f"{own[-1].name} was there last time, and is absent now"
    found.go_on_with(config.sources)
    return found


def under_listed_sources(config: Config, files: list[InputFile]) -> list[InputFile]:
    """An earlier run's files for today's sources: a renamed one's move, and a removed one's go."""
    if not config.sources:
        return files
    known = {file.source for file in files}
    new = {name: spec for name, spec in config.sources.items() if name not in known}

    def owner(file: InputFile) -> str | None:
        if file.source in config.sources:
            return file.source
        fitting = (name for name, spec in new.items() if _is_covered([file], spec.path))
        return next(fitting, next(iter(new), None) if len(config.sources) == 1 else None)

    return [replace(file, source=name) for file in files if (name := owner(file))]


def own_paths(config: Config, *others: str) -> list[Path]:
    """The store, the output database and these other places, which may lie in a folder of input."""
    places = [config.store, *others]
    if (database := config.output.database or "").startswith(SQLITE_PREFIX):
        places.append(database.removeprefix(SQLITE_PREFIX))
    return [path_of(place, config.base).resolve() for place in places if "://" not in place]


def _is_covered(files: list[InputFile], patterns: Sequence[str]) -> bool:
    return any(could_match(pattern, files[-1].name or "") for pattern in patterns)


def _has_vanished(files: list[InputFile], folders: set[PurePosixPath], is_known_job: bool) -> bool:
    """Whether a source is missing from a list of files such as a shell makes of a glob.

    An undated file that still exists was left out on purpose.
    """
    name = files[-1].name or ""
    is_same_job = _folder(name) in folders or is_known_job
    return is_same_job and (undated(name) != name or not Path(name).exists())


def _folder(name: str) -> PurePosixPath:
    return PurePosixPath(undated(name)).parent


def _configured_owners(config: Config) -> dict[Path, str]:
    """The source of each local file at the config's paths."""
    owners: dict[Path, str] = {}
    for name, spec in config.sources.items():
        with suppress(InputError):
            for file in find_inputs(
                [p for p in spec.path if "://" not in p], config.base, must_match=False
            ):
                owners.setdefault(Path(file.location).resolve(), name)
    return owners


def _source_of(config: Config, file: Input, owners: dict[Path, str]) -> str:
    if file.is_local and (owner := owners.get(Path(file.location).resolve())):
        return owner
    if file.source_name in config.sources or not config.sources:
        return file.source_name
    if len(config.sources) > 1:
        raise config.mistake((), f"{file.name} belongs to no source; choose one with --source")
    return next(iter(config.sources))


def archive_inputs(
    found: Found, config: Config, last: RunRecord | None, archive: Archive, workers: Workers
) -> tuple[list[InputFile], dict[str, str]]:
    """Archive the new files. Gives all of the run's input, and why any source's is absent."""
    wanted = [
        (source, file)
        for source, files in found.files.items()
        for file in (_newest(files) if config.source(source).snapshots else files)
    ]
    with (
        nullcontext(archive.add)
        if workers.is_remote
        else archive.adding({file.size for file in last.inputs} if last else ()) as add
    ):
        outcomes = list(workers.run(partial(_archived, add, *pair) for pair in wanted))
    files, failures = [], dict(found.failures)
    for (source, _), outcome in zip(wanted, outcomes, strict=True):
        if isinstance(outcome, InputFile):
            files.append(outcome)
        else:
            failures[source] = outcome
    if last and found.unchanged:
        earlier = by_source(last.inputs)
        files += (file for source in found.unchanged for file in earlier.get(source, ()))
        failures |= {s: why for s, why in last.failures.items() if s in found.unchanged}
        order = {name: at for at, name in enumerate(config.sources or sorted(by_source(files)))}
        files.sort(key=lambda file: order[file.source])
    return files, failures


def _newest(files: list[Input]) -> list[Input]:
    """The files of the newest date, and any that have no date."""
    stamps = {file: stamp_in(file.name) for file in files}
    days = {file: stamp.toordinal() for file, stamp in stamps.items() if stamp}
    newest = max(days.values(), default=None)
    return [file for file in files if days.get(file, newest) == newest]


def _archived(add: Add, source: str, file: Input) -> InputFile | str:
    """The file as it is archived, or why it cannot be opened."""
    try:
        with file.open() as stream:
            digest, size = add(stream)
    except InputError as error:
        return str(error)
    return InputFile(file.name, source, digest, size, file.modified_at(), file.unfinished)
