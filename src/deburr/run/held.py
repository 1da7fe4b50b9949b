"""Accepts or refuses a run that a health check held back."""

import msgspec

from deburr.errors import ConfigError
from deburr.report.saved import load_report
from deburr.result import Result
from deburr.run import commit
from deburr.run.failure import latest_failure
from deburr.run.job import Job, replay_input
from deburr.run.outputs import show_page
from deburr.run.page import run_page
from deburr.run.saved_config import is_edited_since
from deburr.store.record import RunRecord


def accept(job: Job, record: RunRecord) -> Result:
    """Publish a run's input in spite of its alarms, and take it for the new normal."""
    report, current = load_report(job.store, record.id), job.history.state.published
    if record.accepted or not report.health:
        raise ConfigError(f"run {record.id} was not held back")
    if record.refused:
        raise ConfigError(
            f"run {record.id} was refused; to take that back: deburr runs refuse --undo {record.id}"
        )
    if current != (record.id if record.status == "published" else record.previous):
        raise ConfigError(f"run {current} is newer and published; use deburr replay {record.id}")
    lacks_failed_sources = record.status == "published" or record.kept
    with job.showing_failure():
        if lacks_failed_sources or is_edited_since(job.schema, job.store, record):
            return job.run(replay_input(job.schema.config, record, report.health))
        report.status = "published"
        accepted = msgspec.structs.replace(record, status="published", accepted=True, failed=[])
        return job.finish(accepted, report)


def refuse(job: Job, record: RunRecord, *, undo: bool = False) -> RunRecord:
    """Record that a held run is wrong, or take that back."""
    if record.status != "held":
        raise ConfigError(f"run {record.id} is not held back")
    record.refused, report = not undo, load_report(job.store, record.id)
    page = run_page(job.history, job.schema, record, report, job.workers)
    if job.history.find().id == record.id and not latest_failure(job.history):
        show_page(job.history.folder, page)
    commit.hold(job.history, record, report, page)
    return record
