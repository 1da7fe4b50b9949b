"""Gathers a run's report."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from deburr.clean.cleaner import Cleaner
from deburr.report.model import Convention, Counts, Report, SourceReport
from deburr.report.problems import grouped
from deburr.report.statistics import field_stats
from deburr.run.cleaning import SourceOutcome
from deburr.store.datasets import DatasetHistory
from deburr.store.history import Store
from deburr.store.record import InputFile, Part, RunRecord
from deburr.store.stored import Stored

MAX_GROUPS = 100
TREND_RUNS = 30


def load_report(store: Store, run: str) -> Report:
    return Report.model_validate_json((store.run_folder(run) / "report.json").read_bytes())


def trend_before(history: DatasetHistory, run: str) -> list[Report]:
    """The reports of the dataset's runs before this one, the oldest first."""
    earlier = islice((one for one in history.runs() if one.id < run), TREND_RUNS)
    return [load_report(history.store, one.id) for one in earlier][::-1]


def run_summaries(store: Store, runs: Iterable[RunRecord]) -> list[dict[str, Any]]:
    return [
        {"run": run.id, "status": "accepted" if run.accepted else run.status}
        | dict(load_report(store, run.id).totals)
        | {"output": run.output, "replay_of": run.replay_of or ""}
        for run in runs
    ]


def source_report(
    cleaner: Cleaner, outcome: SourceOutcome, files: Iterable[InputFile], parts: list[Part]
) -> SourceReport:
    """All that is known of a source before dedup."""
    filled = outcome.total("filled")
    valid, rejected = sum(part.valid for part in parts), sum(part.rejected for part in parts)
    return SourceReport(
        read=valid + rejected,
        clean=valid,
        rejected=rejected,
        files=[file.name for file in files if file.name],
        unmapped_keys=dict(outcome.total("unmapped").most_common(MAX_GROUPS)),
        fields={
            name: field_stats(field, outcome.sample, filled[name])
            for name, field in cleaner.fields.items()
        },
    )


def conventions_of(source: str, outcome: SourceOutcome) -> list[Convention]:
    return [
        Convention(source=source, field=field, values_read_by_it=one.depending, **one._asdict())
        for field, findings in outcome.findings.items()
        for one in findings
    ]


def report_of(
    sources: Mapping[str, SourceReport], conventions: Iterable[Convention], stored: Stored
) -> Report:
    groups = grouped(stored)
    report = Report(
        totals=Counts(),
        sources={name: source.model_copy() for name, source in sources.items()},
        failures=[group for group in groups if group.effect == "reject"][:MAX_GROUPS],
        warnings=[group for group in groups if group.effect != "reject"][:MAX_GROUPS],
        conventions=list(conventions),
    )
    _count(report, stored.manifest.parts)
    return report


def _count(report: Report, parts: list[Part]) -> None:
    for counts in (report.totals, *report.sources.values()):
        counts.read = counts.clean = counts.rejected = counts.duplicates = 0
    for part in parts:
        if part.is_stale:
            report.sources[part.source].stale += part.valid - part.duplicates
            continue
        for counts in (report.totals, report.sources[part.source]):
            counts.read += part.valid + part.rejected
            counts.clean += part.valid - part.duplicates
            counts.rejected += part.rejected
            counts.duplicates += part.duplicates
