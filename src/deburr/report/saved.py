"""The reports that earlier runs left in the store."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from deburr.report.model import Report
from deburr.store.datasets import DatasetHistory
from deburr.store.record import RunRecord
from deburr.store.runs import RunStore

TREND_RUNS = 30


def load_report(store: RunStore, run: str) -> Report:
    return Report.model_validate_json((store.run_folder(run) / "report.json").read_bytes())


def trend_before(history: DatasetHistory, run: str) -> list[Report]:
    """The reports of the dataset's runs before this one, the oldest first."""
    earlier = islice((one for one in history.runs() if one.id < run), TREND_RUNS)
    return [load_report(history.store, one.id) for one in earlier][::-1]


def run_summaries(store: RunStore, runs: Iterable[RunRecord]) -> list[dict[str, Any]]:
    return [
        {"run": run.id, "status": _status(run)}
        | dict(load_report(store, run.id).totals)
        | {"output": run.output, "replay_of": run.replay_of or ""}
        for run in runs
    ]


def _status(run: RunRecord) -> str:
    return "accepted" if run.accepted else "refused" if run.refused else run.status
