"""A run that ended in an error. It stores no records, but its dataset's page tells of it."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from deburr.errors import ConfigError, DeburrError
from deburr.report.model import Counts, Report
from deburr.report.page import report_page
from deburr.report.saved import trend_before
from deburr.run.outputs import show_page
from deburr.store.datasets import DatasetHistory
from deburr.store.files import write_whole
from deburr.store.frames import MemoryFrames
from deburr.store.record import Manifest
from deburr.store.run_data import RunData

log = logging.getLogger("deburr")


def _path(history: DatasetHistory) -> Path:
    return history.store.folder / "failures" / history.store.state_path(history.state.name).name


def latest_failure(history: DatasetHistory) -> Report | None:
    """The report of the dataset's latest run, if that one failed."""
    if not (path := _path(history)).exists():
        return None
    report, last = Report.model_validate_json(path.read_bytes()), next(history.runs(), None)
    if last is None:
        return report
    is_accepted_since = last.accepted and last.id != report.published_run
    return None if is_accepted_since or last.id > (report.run or "") else report


def show_failure(
    history: DatasetHistory, error: Exception, replay_of: str | None, inputs: Sequence[str]
) -> None:
    """Record the error, and put it on the output's page. It never hides the error by its own."""
    if history.is_new and isinstance(error, ConfigError):  # a wrong call starts no dataset
        return
    run = history.store.new_id()
    # The text of an unforeseen error could hold anything, and the page may be shared.
    is_worded = isinstance(error, DeburrError | OSError)
    report = Report(
        run=run,
        started_at=datetime.now(UTC).replace(microsecond=0),
        status="failed",
        error=str(error) if is_worded else f"{type(error).__name__}; see the command's output",
        replay_of=replay_of,
        published_run=history.state.published,
        totals=Counts(),
        sources={},
        failures=[],
        warnings=[],
        conventions=[],
    )
    try:
        nothing = RunData(MemoryFrames(), Manifest([], []))
        show_page(history.folder, report_page(report, trend_before(history, run), nothing), inputs)
        write_whole(_path(history), report.model_dump_json(indent=2).encode())
    except (OSError, DeburrError) as other:
        log.warning("The failure could not be recorded: %s", other)
