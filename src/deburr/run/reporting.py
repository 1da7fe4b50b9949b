"""Gathers a run's report, and judges its health."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice
from typing import Any

from deburr.clean.cleaner import Cleaner
from deburr.report import health
from deburr.report.model import Alarm, Convention, Counts, Report, SourceReport
from deburr.report.problems import grouped
from deburr.report.statistics import field_stats
from deburr.run.cleaning import Cleaning
from deburr.store.history import Store
from deburr.store.record import InputFile, Part, RunRecord
from deburr.store.stored import Stored

MAX_GROUPS = 100
HISTORY_RUNS = 30

History = list[tuple[RunRecord, Report]]  # the latest first


def load_report(store: Store, run: str) -> Report:
    return Report.model_validate_json((store.run_folder(run) / "report.json").read_bytes())


def history_of(store: Store, output: str) -> History:
    return [(run, load_report(store, run.id)) for run in islice(store.runs(output), HISTORY_RUNS)]


def run_summaries(store: Store) -> list[dict[str, Any]]:
    """One row for each run, the latest first."""
    return [
        {"run": run.id, "status": "accepted" if run.accepted else run.status}
        | dict(load_report(store, run.id).totals)
        | {"output": run.output, "replay_of": run.replay_of or ""}
        for run in store.runs()
    ]


def report_of(cleaning: Cleaning, files: list[InputFile], parts: list[Part]) -> Report:
    """All that is known before dedup."""
    sources, conventions = {}, list[Convention]()
    for name, outcome in cleaning.sources.items():
        filled = outcome.total("filled")
        sources[name] = SourceReport(
            unmapped_keys=dict(outcome.total("unmapped").most_common(MAX_GROUPS)),
            fields={
                key: field_stats(
                    field, outcome.sample, filled[key], _signature(cleaning.cleaner, name, key)
                )
                for key, field in cleaning.cleaner.fields.items()
            },
        )
        conventions += (
            Convention(source=name, field=field, values_read_by_it=one.depending, **one._asdict())
            for field, findings in outcome.findings.items()
            for one in findings
        )
    for file in files:
        sources[file.source].files += filter(None, [file.name])
    report = Report(
        totals=Counts(), sources=sources, failures=[], warnings=[], conventions=conventions
    )
    count(report, parts)
    return report


def _signature(cleaner: Cleaner, source: str, name: str) -> str:
    own = cleaner.source(source).fields.get(name)
    described = repr((cleaner.fields[name].spec, own and (own.entry, own.settings)))
    return sha256(re.sub(" at 0x[0-9a-f]+", "", described).encode()).hexdigest()[:12]


def count(report: Report, parts: list[Part]) -> None:
    for counts in (report.totals, *report.sources.values()):
        counts.read = counts.clean = counts.rejected = counts.duplicates = 0
    for part in parts:
        if part.is_stale:
            report.sources[part.source].stale += part.valid
            continue
        for counts in (report.totals, report.sources[part.source]):
            counts.read += part.valid + part.rejected
            counts.clean += part.valid - part.duplicates
            counts.rejected += part.rejected
            counts.duplicates += part.duplicates


def complete(report: Report, stored: Stored) -> None:
    count(report, stored.manifest.parts)
    groups = grouped(stored)
    report.failures = [group for group in groups if group.effect == "reject"][:MAX_GROUPS]
    report.warnings = [group for group in groups if group.effect != "reject"][:MAX_GROUPS]


def judge(report: Report, history: History, cleaner: Cleaner) -> list[Alarm]:
    spec, alarms = cleaner.config.health, []
    for name in report.sources if spec.enabled else ():
        earlier = list(islice(_healthy_nights(history, name), health.BASELINE_RUNS))
        alarms += health.alarms(name, health.night_of(report, name), earlier)
    alarms = [alarm for alarm in alarms if alarm.check not in spec.ignore]
    if not report.totals.clean:
        alarms.append(Alarm(source=None, check="empty", message="there is no clean record"))
    return alarms


def _healthy_nights(history: History, source: str) -> Iterator[health.Night]:
    for run, report in history:
        has_failed = any(alarm.source == source for alarm in report.health)
        if (
            run.status == "published"
            and source in report.sources
            and (run.accepted or not has_failed)
        ):
            yield health.night_of(report, source)
            if has_failed:
                return  # the user accepted this change, so what came before no longer counts
