"""What the review page posts. Each action has a preview, which writes nothing."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from deburr.decisions import Applied, Conflict, Desk, Preview
from deburr.pipeline import Pipeline
from deburr.report.formats import counted
from deburr.report.page import render
from deburr.report.questions import Choice, Question
from deburr.report.saved import load_report
from deburr.server.display import Layout
from deburr.server.records import page_of, records_with

MAX_CHOICES = 1000


class Choices(BaseModel):
    choices: Annotated[list[Choice], Field(min_length=1, max_length=MAX_CHOICES)]
    basis: str | None = Field(None, description="The preview's. A later change refuses the save")


class OfQuestion(BaseModel):
    question: str


class OfRun(BaseModel):
    run: str


class OfDecision(BaseModel):
    decision: str


class OfRecord(BaseModel):
    record: str


class Shown(BaseModel):
    """A part of the page."""

    html: str
    basis: str | None = None
    closed: list[str] = []  # the chosen questions that are no longer open


class Done(BaseModel):
    message: str
    is_held: bool = False


def _html(outcome: str, tone: str, **details: Any) -> str:
    nothing: dict[str, Any] = dict.fromkeys(("totals", "diff", "yaml_diff")) | {
        "alarms": [],
        "trials": [],
    }
    return render("live/preview.html", outcome=outcome, tone=tone, **nothing | details)


def _shown(preview: Preview) -> Shown:
    if not preview.would_publish:
        outcome, tone = "The run would be held back, and the published data would stay.", "bad"
    elif preview.restores:
        outcome, tone = f"This publishes the input of run {preview.restores} again.", "warn"
    elif preview.releases_held:
        outcome, tone = "This publishes the held run. Check the values below.", "warn"
    elif preview.diff and (preview.diff.changed or preview.diff.gone):
        outcome, tone = "This changes published records. Check the values below.", "warn"
    else:
        outcome, tone = "The result would be published.", "warn" if preview.alarms else "good"
    details = dict(preview) | {"trials": preview.trials.values()}
    return Shown(html=_html(outcome, tone, **details), basis=preview.version)


def _done(verb: str, applied: Applied) -> Done:
    if applied.status == "held":
        return Done(message=f"{verb}. The run is held back.", is_held=True)
    recovered = f" {counted(applied.recovered, 'reject')} recovered." if applied.recovered else ""
    return Done(message=f"{verb}.{recovered}")


def review_routes(pipeline: Pipeline, desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/review", tags=["review"])

    @router.get("/questions")
    def questions() -> list[Question]:
        """The latest run's open questions, the first ones with their tried options."""
        return desk.questions()

    @router.post("/options")
    def options(body: OfQuestion) -> Shown:
        """Try the fixes for one question, and give those that work as a form."""
        template = "live/answers.html" if pipeline.config.origin.path else "answers.html"
        return Shown(html=render(template, question=desk.question(body.question)))

    @router.post("/choices/preview")
    def preview(body: Choices) -> Shown:
        closed = {one.question for one in body.choices} - {one.id for one in desk.questions(0)}
        return (
            Shown(html="", closed=sorted(closed)) if closed else _shown(desk.preview(body.choices))
        )

    @router.post("/choices")
    def save(body: Choices) -> Done:
        """Write the choices into the config, and replay the run."""
        return _done("Saved", desk.apply(body.choices, body.basis))

    @router.post("/accept/preview")
    def preview_accepting(body: OfRun) -> Shown:
        return _accepting(pipeline, body.run)

    @router.post("/accept")
    def accept(body: OfRun) -> Done:
        return _done("Accepted", desk.accept(body.run))

    @router.post("/refuse/preview")
    def preview_refusing(body: OfRun) -> Shown:
        outcome = f"Run {pipeline.dataset.find(body.run).id} will not be published."
        return Shown(html=_html(f"{outcome} The published data stays as it is.", "plain"))

    @router.post("/refuse")
    def refuse(body: OfRun) -> Done:
        desk.refuse(body.run)
        return Done(message="Refused. The published data stays as it is.")

    @router.post("/split/preview")
    def preview_splitting(body: OfRecord) -> Shown:
        return _shown(desk.preview_split(body.record, *_other_offers(pipeline, body.record)))

    @router.post("/split")
    def split(body: OfRecord) -> Done:
        """Take a published record out of its linked group."""
        return _done("Split off", desk.split(body.record, *_other_offers(pipeline, body.record)))

    @router.post("/undo/preview")
    def preview_undoing(body: OfDecision) -> Shown:
        if preview := desk.preview_undo(body.decision):
            return _shown(preview)
        return Shown(html=_html("The run stays held, and can be accepted again.", "plain"))

    @router.post("/undo")
    def undo(body: OfDecision) -> Done:
        return _done("Undone", desk.undo(body.decision))

    return router


def _other_offers(pipeline: Pipeline, id: str) -> tuple[list[str], str]:
    """The ids of the published records that are linked to this one, and its name."""
    stored = pipeline.store.stored(pipeline.latest(published=True))
    for record in map(Layout(stored.fields).record, records_with(stored, [id])):
        same = [("_group", record.group or ""), ("_id__ne", id)]
        if record.group and (page := page_of(stored, same, "", 0, MAX_CHOICES)[0]).height:
            return page["_id"].to_list(), f"{record.title} in {record.source}"
    raise Conflict("this record is linked to no other; load the page again")


def _accepting(pipeline: Pipeline, wanted: str) -> Shown:
    dataset = pipeline.dataset
    run, published = dataset.find(wanted), dataset.state.published
    report = load_report(dataset.store, run.id)
    diff = pipeline.diff(published, run.id) if published and run.status == "held" else None
    outcome = "This input is published in spite of its alarms, and becomes the new normal."
    return Shown(html=_html(outcome, "warn", alarms=report.health, totals=report.totals, diff=diff))
