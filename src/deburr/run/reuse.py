"""Lets a run take over the cleaned sources of an earlier one, where nothing about them changed."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
import polars as pl
from msgspec.structs import replace

from deburr.clean.schema import Schema
from deburr.fields.survey import Finding
from deburr.report.model import SourceReport
from deburr.run.clean_stage import SourceOutcome
from deburr.run.signature import environment_digest
from deburr.run.task import Summary
from deburr.store.frames import FrameStore, lent
from deburr.store.partition import partitions_of
from deburr.store.record import InputFile, StoredSegment

MIN_RECORDS = 2000  # in a row; fewer are cleaned faster than they are cut out of a stored batch


class _Part(msgspec.Struct):
    """What is kept of a `Summary`. Files are numbered within their source."""

    segment: StoredSegment
    counts: dict[int, int]
    cut_off: dict[int, str]
    encodings: dict[int, str]


class _Kept(msgspec.Struct):
    parts: list[_Part]
    conventions: dict[str, dict[str, str]]
    findings: dict[str, list[Finding]]
    report: msgspec.Raw
    sample: tuple[str, int, int]  # its frame, start and height


class Cleaned(NamedTuple):
    outcome: SourceOutcome
    report: SourceReport
    sample_at: tuple[str, int, int] | None = None  # where an earlier run stored the sample


def work_key(schema: Schema, signature: str, source: str, files: Sequence[InputFile]) -> str | None:
    """A hash of all that a source's cleaning depends on. A user's code can depend on anything."""
    if schema.runs_user_code:
        return None
    by_mtime = schema.config.source(source).fetched_at == "mtime"
    inputs = [(file.name, file.sha256, by_mtime and file.modified) for file in files]
    described = repr((source, signature, inputs, list(schema.columns), schema.keys.letters))
    return sha256(environment_digest() + described.encode()).hexdigest()[:32]


def keep(storage: FrameStore, sources: Mapping[str, tuple[int, Cleaned]]) -> None:
    """Store what later runs need of sources, each by its work key with its first file's number."""
    samples, start, entries = [], 0, []
    for first_file, source in sources.values():
        outcome, sample_at = source.outcome, source.sample_at
        if sample_at is None and outcome.sample is not None:
            samples.append(outcome.sample)
            sample_at, start = ("all", start, outcome.sample.height), start + outcome.sample.height
        parts = [_renumbered(one, -first_file) for one in outcome.summaries.values()]
        report = msgspec.Raw(source.report.model_dump_json())
        kept = parts, outcome.conventions, outcome.findings, report, sample_at
        entries.append(msgspec.json.encode(_Kept(*kept)))  # type: ignore[arg-type]
    if samples:
        storage.put("samples/all", pl.concat(samples))
    storage.put("sources", pl.DataFrame([list(sources), entries], {"key": str, "kept": pl.Binary}))


def _renumbered(part: Summary | _Part, shift: int) -> _Part:
    def shifted(by_file: dict[int, Any]) -> dict[int, Any]:
        return {number + shift: value for number, value in by_file.items()}

    segment = replace(part.segment, file_shift=part.segment.file_shift + shift)
    return _Part(segment, shifted(part.counts), shifted(part.cut_off), shifted(part.encodings))


class EarlierWork:
    """The sources that some runs have cleaned. `storage` is that of the run that takes them."""

    def __init__(self, storage: FrameStore, runs: Iterable[str]) -> None:
        self._storage, self._samples = storage, dict[str, pl.DataFrame]()
        self._entries: dict[str | None, tuple[str, bytes]] = {}
        for run in runs:
            with suppress(FileNotFoundError):  # an older release kept none
                listed = storage.get(lent("sources", run)).iter_rows()
                self._entries |= {key: (run, kept) for key, kept in listed}

    def take(self, wanted: Mapping[str, tuple[str | None, int]]) -> dict[str, Cleaned]:
        """Those worth taking of these sources, given each one's work key and first file number."""
        found = {}
        for name, (key, first_file) in wanted.items():
            with suppress(KeyError, FileNotFoundError):
                found[name] = self._loaded(*self._entries[key], first_file)
        segments = [segment for one in found.values() for segment in one.outcome.segments()]
        large = (one for one in partitions_of(segments) if one.valid >= MIN_RECORDS)
        names = {segment.source for partition in large for segment in partition.segments}
        return {name: one for name, one in found.items() if name in names}

    def _loaded(self, run: str, entry: bytes, first_file: int) -> Cleaned:
        kept = msgspec.json.decode(entry, type=_Kept)
        outcome = SourceOutcome(kept.conventions, findings=kept.findings)
        for part in (_renumbered(one, first_file) for one in kept.parts):
            part.segment.name = name = lent(part.segment.name, run)
            if not self._storage.has(f"rows/{name}"):
                raise FileNotFoundError(name)
            outcome.summaries[name] = Summary(
                part.segment,
                kept.conventions,
                part.counts,
                cut_off=part.cut_off,
                encodings=part.encodings,
            )
        name, start, height = lent(kept.sample[0], run), *kept.sample[1:]
        if name not in self._samples:
            self._samples[name] = self._storage.get(f"samples/{name}")
        outcome.sample = self._samples[name].slice(start, height)
        report = SourceReport.model_validate_json(bytes(kept.report))
        return Cleaned(outcome, report, (name, start, height))
