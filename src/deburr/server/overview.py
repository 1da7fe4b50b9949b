"""The pages of the latest run, and of all runs and decisions."""

from typing import Any

from fastapi import APIRouter, Request, Response

from deburr.decisions import Desk
from deburr.pipeline import Pipeline
from deburr.report.page import QUESTIONS_PER_PAGE, run_view
from deburr.report.questions import Question
from deburr.report.saved import load_report, run_summaries, trend_before
from deburr.run.failure import latest_failure
from deburr.server.display import Layout
from deburr.server.pages import Offset, PageRoute, paging, respond
from deburr.server.records import records_with
from deburr.store.run_data import RunData

_RUNS_PER_PAGE = 30


def overview_routes(pipeline: Pipeline, desk: Desk) -> APIRouter:
    router = APIRouter(include_in_schema=False, route_class=PageRoute)

    @router.get("/")
    def latest(request: Request, offset: Offset = 0) -> Response:
        dataset = pipeline.dataset
        failure = latest_failure(dataset)
        if failure and not any(dataset.runs()):
            view, failure = run_view(failure, [], None, []), None
        else:
            run = dataset.find()
            report, stored = load_report(dataset.store, run.id), dataset.store.stored(run)
            report.published_run = dataset.state.published
            report.accepted, report.replay_of = run.accepted, run.replay_of
            view = run_view(
                report, trend_before(dataset, run.id), stored, desk.questions(0), offset
            )
            for one in view["fixes"].values():
                desk.question(one.id)  # the others are tried when they are opened
            view |= _linked(dataset.store.stored(desk.run()), view["questions"])
        return respond(
            request,
            "live/run.html",
            paging=paging(request, offset, QUESTIONS_PER_PAGE, view["question_count"]),
            decisions=desk.decisions(),
            failure=failure,
            **view,
        )

    @router.get("/log")
    def log(request: Request, offset: Offset = 0) -> Response:
        dataset = pipeline.dataset
        runs = list(dataset.runs())
        return respond(
            request,
            "live/log.html",
            decisions=desk.decisions(),
            runs=run_summaries(dataset.store, runs[offset : offset + _RUNS_PER_PAGE]),
            published=dataset.state.published,
            paging=paging(request, offset, _RUNS_PER_PAGE, len(runs)),
        )

    return router


def _linked(stored: RunData, questions: list[Question]) -> dict[str, Any]:
    """The records of the doubtful links by `_id`, and the fields to compare them by."""
    layout = Layout(stored.fields)
    rows = records_with(stored, [id for one in questions for id in one.ids])
    return {
        "linked": {row["_id"]: layout.record(row) for row in rows},
        "linked_fields": layout.table_fields(rows),
    }
