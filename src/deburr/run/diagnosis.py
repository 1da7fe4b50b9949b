"""Gives a source's alarms their items and causes, and a fix if a trial shows that it works."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from deburr.clean.items import items_in
from deburr.clean.schema import Schema
from deburr.config.model import Config
from deburr.config.sources import MapSpec, SourceSpec
from deburr.errors import DeburrError
from deburr.health import Night
from deburr.health.causes import Entries, Scrape, keeps_amounts, likely_cause
from deburr.health.examples import example_items
from deburr.read.objects import batch_of_records
from deburr.report.model import Alarm, Setting
from deburr.run.chunks import chunks_of
from deburr.run.clean_stage import CleanStage
from deburr.run.reporting import source_reports
from deburr.run.sources import CleanedSource
from deburr.run.workers import Workers
from deburr.store.archive import Archive
from deburr.store.frames import FolderFrames

Checks = set[tuple[str | None, str]]  # the field and name of each


def diagnose(
    alarms: list[Alarm],
    before: CleanedSource,
    tonight: CleanedSource,
    archive: Archive,
    judge: Callable[[Night], list[Alarm]],
) -> None:
    """`before` is the source's last good input."""
    scrapes, config = (
        (_scrape(before, archive), _scrape(tonight, archive)),
        tonight.stage.schema.config,
    )
    failing = _checks(judge(tonight.night))
    mended: dict[str, Checks] = {}  # by the entries that were tried
    for alarm in alarms:
        alarm.items = example_items(alarm, before.night, tonight.night)
        if (cause := likely_cause(alarm, *scrapes)) is None:
            continue
        alarm.cause, entries = cause
        if not entries:
            continue
        whole = _whole_map(config, tonight.name, entries)
        if repr(entries) not in mended:
            still = _trial(whole, entries, before, tonight, archive, judge)
            mended[repr(entries)] = (
                failing - still if still is not None and still <= failing else set()
            )
        if (alarm.field, alarm.check) in mended[repr(entries)]:
            alarm.fix = _setting(config, tonight.name, whole, list(entries))


def _checks(alarms: list[Alarm]) -> Checks:
    return {(alarm.field, alarm.check) for alarm in alarms}


def _scrape(source: CleanedSource, archive: Archive) -> Scrape:
    """With the first chunk of its last file, which is the newest of dated ones."""
    schema, batch = source.stage.schema, batch_of_records([])
    last = dict(list(source.files.items())[-1:])
    for _, _, chunk in chunks_of(schema.config, archive, last, None):
        batch = items_in(schema, source.name, chunk.decode(), chunk.wrapper).batch
        if batch.height:
            break
    return Scrape(source.night, batch, schema.source(source.name))


def _whole_map(config: Config, source: str, entries: Entries) -> Entries:
    """The source's `map` as data, with these entries added."""
    whole = {
        name: entry.model_dump(mode="json", by_alias=True, exclude_unset=True)
        for name, entry in config.source(source).map.items()
    }
    for name, new in entries.items():
        old = whole.get(name, {})
        both = {"replace": old.get("replace", {}) | new["replace"]} if "replace" in new else {}
        whole[name] = old | new | both
    return whole


def _trial(
    whole: Entries,
    entries: Entries,
    before: CleanedSource,
    tonight: CleanedSource,
    archive: Archive,
    judge: Callable[[Night], list[Alarm]],
) -> Checks | None:
    """The checks that tonight's input fails with this `map`; None if the map is no good."""
    config, name, workers = tonight.stage.schema.config, tonight.name, tonight.stage.workers
    own = config.source_specs.get(name) or SourceSpec.model_construct()
    with TemporaryDirectory() as folder:
        try:
            specs = {field: MapSpec.model_validate(entry) for field, entry in whole.items()}
            sources = config.source_specs | {name: own.model_copy(update={"map": specs})}
            schema = Schema(config.model_copy(update={"sources": sources}))
            local = Workers() if workers.is_remote else workers
            stage = CleanStage(schema, FolderFrames(Path(folder)), local)
            chunks = partial(chunks_of, schema.config, archive, tonight.files)
            outcomes = stage.run(chunks, {name: before.outcome.conventions})
        except (DeburrError, ValueError):
            return None
        report = source_reports(schema, outcomes)[name]
        night = CleanedSource(name, tonight.files, outcomes[name], report, stage).night
        return _checks(judge(night)) if keeps_amounts(entries, before.night, night) else None


def _setting(config: Config, source: str, whole: Entries, fields: list[str]) -> Setting:
    path = [*config.source_path(source), "map"]
    if len(fields) > 1:
        return Setting(path=path, value=whole)
    return Setting(path=[*path, fields[0]], value=whole[fields[0]])
