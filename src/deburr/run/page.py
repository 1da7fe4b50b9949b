"""A stored run's `report.html`."""

from functools import partial

from deburr.clean.schema import Schema
from deburr.report.model import Report
from deburr.report.page import report_page
from deburr.report.questions import questions
from deburr.report.saved import trend_before
from deburr.run.workers import Workers
from deburr.store.datasets import DatasetHistory
from deburr.store.record import RunRecord


def run_page(
    history: DatasetHistory, schema: Schema, record: RunRecord, report: Report, workers: Workers
) -> str:
    """Bring the report up to date with what became of the run, and render it."""
    report.accepted, report.refused = record.accepted, record.refused
    report.replay_of = record.replay_of
    is_published = record.status == "published"
    report.published_run = record.id if is_published else history.state.published
    trend = trend_before(history, record.id)
    stored = history.store.stored(record)
    asked = workers.call(partial(questions, stored, schema, report))
    return report_page(report, trend, stored, asked)
