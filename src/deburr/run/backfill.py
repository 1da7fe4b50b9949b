"""Runs a folder of dated files as nights, so that old scrapes become history."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from deburr.config.model import Config
from deburr.errors import InputError
from deburr.read.file_dates import stamp_in
from deburr.read.inputs import Input, find_inputs
from deburr.run.inputs import Found, archive_inputs, named_inputs, own_paths
from deburr.run.job import Job, RunInput
from deburr.store.datasets import DatasetHistory
from deburr.store.record import InputFile, RunRecord

Files = dict[str, list[Input]]  # by source


class Night(NamedTuple):
    """What became of one date's files, or of a file without a date."""

    day: date | None
    files: list[str]
    status: Literal["published", "already published", "skipped"]
    reason: str | None = None  # why it was skipped, or why one of its sources was
    run: str | None = None


def dated_files(
    config: Config, folder: str, source: str | None
) -> tuple[dict[date, Files], list[Night]]:
    """The files of each date, oldest first, and those that have none. Raises InputError."""
    # The output has dated files too. Where it holds the whole folder, as `.` does, it hides none.
    start = Path(folder).expanduser().resolve()
    own = [path for path in own_paths(config, config.output.dir) if path not in start.parents]
    files = find_inputs([folder], Path(), own=own)
    dated = [file.name if file.is_local else file.location for file in files if _day(file)]
    if not dated:
        raise InputError(f"{folder}: no file has a date such as 2026-01-31 in its name or folder")
    nights: dict[date, Files] = {}
    for name, found in named_inputs(config, dated, source, None).files.items():
        if (config.source(name).fetched_at or "")[:1].isdecimal():
            raise config.mistake((), "fetched_at gives every night the same time; remove it")
        for file in found:
            if day := _day(file):
                nights.setdefault(day, {}).setdefault(name, []).append(file)
    reason = "its name has no single date such as 2026-01-31"
    undated = [Night(None, [file.name], "skipped", reason) for file in files if not _day(file)]
    return dict(sorted(nights.items())), undated


def run_nights(job: Job, nights: dict[date, Files]) -> Iterator[Night]:
    """Each night is a commit of its own, so a backfill that was killed goes on where it ended."""
    config, first = job.schema.config, _first_open_day(job.history)
    published = {
        _identity(file.source, file)
        for run in job.history.runs()
        if run.status == "published"
        for file in _good_files(run)
    }
    for day, files in nights.items():
        names = [file.name for own in files.values() for file in own]
        night = Night(day, names, "skipped")
        if day >= first:
            dataset = DatasetHistory(job.store, config.output.dir, config.base)
            yield _run_night(replace(job, history=dataset), day, files, night)
        elif all(_identity(name, file) in published for name in files for file in files[name]):
            yield night._replace(status="already published")
        else:
            yield night._replace(reason=f"the published history is newer; it is open from {first}")


def _day(file: Input | InputFile) -> date | None:
    stamp = stamp_in(file.name or "")
    return stamp.date() if isinstance(stamp, datetime) else stamp


def _identity(source: str, file: Input | InputFile) -> tuple[str, date | None, str]:
    """The same wherever the folder lies."""
    return source, _day(file), Path(file.name or "").name


def _good_files(run: RunRecord) -> list[InputFile]:
    return [file for files in run.good_inputs().values() for file in files]


def _first_open_day(dataset: DatasetHistory) -> date:
    """The earliest date that cannot put old values over published ones."""
    if (run := dataset.published) is None:
        return date.min
    days = [_day(file) for file in _good_files(run)]
    last = max([entry.time for entry in dataset.state.history] or [run.started_at]).date()
    if not all(days):  # a file of that very day may be older than the undated one
        return date.fromordinal(last.toordinal() + 1)
    return max([last, *filter(None, days)])


def _input_of(job: Job, day: date, files: Files) -> RunInput:
    """The night's files, beside the last good input of every other source."""
    config, last, found = job.schema.config, job.published, Found(files)
    found.go_on_with(config.sources or (last.sources if last else ()))
    if last:
        accepted = {name: why for name, why in last.failures.items() if name not in last.failed}
        last = msgspec.structs.replace(last, inputs=_good_files(last), failures=accepted)
    archived, failures = archive_inputs(found, config, last, job.store.archive, job.workers)
    # An old file's own time is as likely that of its last copy.
    midnight = datetime.combine(day, time(), UTC)
    return RunInput(
        [
            msgspec.structs.replace(f, modified=midnight) if f.source in files else f
            for f in archived
        ],
        failures,
    )


def _contents(files: Sequence[InputFile]) -> set[tuple[str, date | None, str]]:
    return {(file.source, _day(file), file.sha256) for file in files}


def _run_night(job: Job, day: date, files: Files, night: Night) -> Night:
    given, last = _input_of(job, day, files), job.published
    if last and not given.failures.keys() & files.keys():
        new, good = _contents(given.files), _contents(_good_files(last))
        if new <= good:
            return night._replace(status="already published", run=last.id)
        if any(source in files and then == day for source, then, _ in good - new):
            return night._replace(reason="other files of this date are published")
    job.protected = [file.location for own in files.values() for file in own]
    try:
        report = job.run(given).report
    except InputError as error:
        return night._replace(reason=str(error))
    has_news = report.status == "published" and files.keys() - {a.source for a in report.health}
    return night._replace(
        status="published" if has_news else "skipped",
        reason="; ".join(map(str, report.health)) or None,
        run=report.run,
    )
