"""The review page's API: decisions are previewed, then written to the config and replayed."""

import threading
from hashlib import sha256
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from deburr.config.edit import with_setting
from deburr.pipeline import Pipeline
from deburr.report.advice import Advice, advise
from deburr.report.diff import Diff, diff
from deburr.report.model import Counts
from deburr.run.reporting import load_report
from deburr.store.files import write_whole

MAX_GROUPS = 200


class Group(Advice):
    id: str


class Review(BaseModel):
    run: str
    status: str
    totals: Counts
    can_edit: bool
    groups: list[Group]


class Decision(BaseModel):
    """It picks one of the fixes that the server offered, so no request can set anything else."""

    group: str
    fix: int = Field(0, ge=0)
    value: Annotated[str, Field(min_length=1, max_length=200)] | None = Field(
        None, description="For an unknown term: what it means"
    )


class Decisions(BaseModel):
    run: str
    decisions: Annotated[list[Decision], Field(max_length=MAX_GROUPS)]


class Preview(BaseModel):
    totals: Counts
    diff: Diff


class Replayed(BaseModel):
    run: str | None
    status: str
    recovered: int | None
    health: list[str]


def _groups(pipeline: Pipeline, run: str) -> list[Group]:
    store = pipeline.store
    groups = []
    for one in advise(store.stored(pipeline.dataset.find(run)), pipeline.schema)[:MAX_GROUPS]:
        identity = repr((one.source, one.field, one.code, one.effect, one.message, one.examples[0]))
        one.fixes = [fix for fix in one.fixes if not fix.is_example]
        groups.append(Group(id=sha256(identity.encode()).hexdigest()[:16], **dict(one)))
    return sorted(groups, key=lambda group: not group.fixes)  # first what a click can mend


def review_routes(pipeline: Pipeline) -> APIRouter:
    router, editing = APIRouter(prefix="/review", tags=["review"]), threading.Lock()

    def edited(body: Decisions) -> tuple[str, Pipeline]:
        path = pipeline.config.origin.path
        if path is None:
            raise HTTPException(409, "decisions need a config file; start the server with -c FILE")
        if body.run != pipeline.latest().id:
            raise HTTPException(409, "run: there is a newer run; load the page again")
        groups = {group.id: group for group in _groups(pipeline, body.run)}
        text = path.read_bytes().decode()
        for at, decision in enumerate(body.decisions):
            group = groups.get(decision.group)
            if group is None or decision.fix >= len(group.fixes):
                raise HTTPException(422, f"decisions.{at}: no such group or fix")
            fix = group.fixes[decision.fix]
            keys = list(fix.path)
            if decision.value and keys[-2:-1] == ["vocabulary"]:
                keys[-1] = " ".join(decision.value.split())
                if keys[-1] in ("", "extends", "ignore", "<<"):  # these would be read as settings
                    raise HTTPException(422, f"decisions.{at}.value: choose another name")
            elif keys[-2:] in (["vocabulary", "extends"], ["vocabulary", "ignore"]):
                raise HTTPException(422, f"decisions.{at}.value: choose another name")
            text = with_setting(text, keys, fix.value)
        return text, pipeline.with_text(text)

    @router.get("/groups")
    def groups() -> Review:
        """The latest run's problems, grouped, each with the fixes that can be chosen."""
        run = pipeline.latest()
        totals, can_edit = (
            load_report(pipeline.store, run.id).totals,
            pipeline.config.origin.path is not None,
        )
        return Review(
            run=run.id,
            status=run.status,
            totals=totals,
            can_edit=can_edit,
            groups=_groups(pipeline, run.id),
        )

    @router.post("/preview")
    def preview(body: Decisions) -> Preview:
        """What the decisions would recover and change. Nothing is written."""
        with editing:
            result, store = edited(body)[1].preview(body.run), pipeline.store
            changes = diff(
                store.stored(pipeline.dataset.find(body.run)), result.stored, same_input=True
            )
            return Preview(totals=result.report.totals, diff=changes)

    @router.post("/apply")
    def apply(body: Decisions) -> Replayed:
        """Write the decisions into the config, and replay the run."""
        with editing:
            text, checked = edited(body)
            path: Any = checked.config.origin.path
            if body.decisions:
                mode = path.stat().st_mode
                write_whole(path.resolve(), text.encode())
                path.chmod(mode)
            report = pipeline.replay(body.run).report
            return Replayed(
                run=report.run,
                status=report.status,
                recovered=report.recovered,
                health=list(map(str, report.health)),
            )

    return router
