"""The HTTP API."""

import logging
import socket
from pathlib import Path
from typing import Annotated, Any

import msgspec
import uvicorn
from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from deburr import __version__
from deburr.decisions import Desk
from deburr.errors import DeburrError, NotFound
from deburr.pipeline import Pipeline
from deburr.read.json_columns import JSON_FAULTS
from deburr.report.model import Report
from deburr.report.questions import Question
from deburr.report.saved import load_report, run_summaries
from deburr.server.browse import browse_routes
from deburr.server.guard import Guard, token_for
from deburr.server.metrics import Metrics
from deburr.server.overview import overview_routes
from deburr.server.pages import status_of
from deburr.server.records import page_of, versions_of
from deburr.server.review import review_routes
from deburr.write.json_text import json_lines

MAX_BATCH = 10_000
MAX_PAGE = 1000
_OBJECTS = {"type": "array", "items": {"type": "object"}}
_ERROR = {"content": {"application/json": {"schema": {"type": "object", "required": ["detail"]}}}}
_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"description": description, **_ERROR}
    for status, description in {
        400: "The body cannot be read",
        401: "The token is missing",
        403: "The request comes from another site",
        404: "No such run or item",
        409: "The request no longer fits the state of the store",
        413: "The body or the batch is too large",
        422: "A parameter is wrong; the message names it",
    }.items()
}


def _shaped(**members: Any) -> dict[int | str, dict[str, Any]]:
    return {
        200: {
            "content": {"application/json": {"schema": {"type": "object", "properties": members}}}
        }
    }


def _json(**members: bytes) -> Response:
    """From members that are JSON already, since decimals keep their digits only that way."""
    body = b",".join(b'"%s":%s' % (name.encode(), value) for name, value in members.items())
    return Response(b"{" + body + b"}", media_type="application/json")


def _array(frame: Any, columns: Any) -> bytes:
    return b"[" + json_lines(frame, columns, ",")[:-1] + b"]"


def create_app(pipeline: Pipeline, token: str | None = None) -> FastAPI:
    security = [Depends(HTTPBearer(auto_error=False))] if token else []
    app = FastAPI(
        title="deburr",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        responses=_ERRORS,
        dependencies=security,
    )
    metrics = Metrics(pipeline)
    app.middleware("http")(metrics.observe)
    app.add_middleware(Guard, token=token)
    app.state.pipeline, desk = pipeline, Desk(pipeline)
    app.include_router(overview_routes(pipeline, desk))
    app.include_router(review_routes(pipeline, desk))
    app.include_router(browse_routes(pipeline))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))

    @app.exception_handler(DeburrError)
    def refuse(request: Request, error: DeburrError) -> Response:
        return JSONResponse({"detail": str(error)}, status_of(error))

    def cleaned(body: bytes, source: str | None) -> Response:
        try:
            records = msgspec.json.decode(body, type=list[msgspec.Raw])
            body.decode()
        except JSON_FAULTS as error:
            raise HTTPException(422, f"body: send a JSON array of objects ({error})") from None
        if len(records) > MAX_BATCH:
            raise HTTPException(413, f"body: a batch is limited to {MAX_BATCH:,} records")
        result = pipeline.clean(records, source, survey=False)
        columns = [column for column in result.stored.manifest.columns if column.name != "_extra"]
        rejected = result.rejected.drop("source", "file", "offset", "raw")
        metrics.count("clean", result.clean.height)
        metrics.count("rejected", rejected.height)
        repeats = sum(segment.duplicates for segment in result.stored.manifest.segments)
        duplicates = (
            result.duplicates.select(row="_row", survivor="_survivor_row").write_json()
            if repeats
            else "[]"
        )
        return _json(
            clean=_array(result.clean, columns),
            rejected=rejected.write_json().encode(),
            duplicates=duplicates.encode(),
        )

    @app.post(
        "/clean",
        responses=_shaped(clean=_OBJECTS, rejected=_OBJECTS, duplicates=_OBJECTS),
        openapi_extra={
            "requestBody": {
                "required": True,
                "content": {"application/json": {"schema": _OBJECTS | {"maxItems": MAX_BATCH}}},
            }
        },
    )
    async def clean(request: Request, source: str | None = None) -> Response:
        """Clean records by a source's config and settled conventions. Nothing is stored."""
        return await run_in_threadpool(cleaned, await request.body(), source)

    @app.get(
        "/records",
        responses=_shaped(
            run={"type": "string"},
            total={"type": "integer"},
            next={"type": ["string", "null"]},
            records=_OBJECTS,
        ),
    )
    def records(
        request: Request,
        run: Annotated[str | None, Query(description="Default: the one that is published")] = None,
        sort: Annotated[str, Query(description="Columns, with - before one to reverse it")] = "",
        offset: Annotated[int, Query(ge=0, le=2**31)] = 0,
        limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    ) -> Response:
        """The dataset. Other parameters filter: `make=BMW`, `price__lt=500`, `name__contains=x`.

        `next` names the run, so paging goes on undisturbed when a new run is published.
        """
        record = pipeline.dataset.find(run) if run else pipeline.latest(published=True)
        if record.status != "published":
            raise NotFound(f"run {record.id} was not published")
        filters = [
            pair
            for pair in request.query_params.multi_items()
            if pair[0] not in ("run", "sort", "offset", "limit")
        ]
        page, columns, total = page_of(pipeline.store.stored(record), filters, sort, offset, limit)
        following = request.url.include_query_params(run=record.id, offset=offset + limit)
        link = f"/records?{following.query}" if offset + limit < total else None
        encode = msgspec.json.encode
        return _json(
            run=encode(record.id),
            total=encode(total),
            next=encode(link),
            records=_array(page, columns),
        )

    @app.get("/records/{id}/history", responses=_shaped(versions=_OBJECTS))
    def history(id: str) -> Response:
        """The versions of the item with this `_id`, oldest first, even if it is gone."""
        return _json(versions=_array(*versions_of(pipeline.dataset, [id])))

    @app.get("/runs")
    def runs() -> list[dict[str, Any]]:
        """The history, the latest first."""
        return run_summaries(pipeline.store, pipeline.dataset.runs())

    @app.get("/runs/{run}/report")
    def report(run: str) -> Report:
        """`latest` stands for the latest run."""
        return load_report(pipeline.store, pipeline.dataset.find(run).id)

    @app.get("/runs/{run}/report.html", response_class=HTMLResponse)
    def report_page(run: str) -> bytes:
        return (
            pipeline.store.run_folder(pipeline.dataset.find(run).id) / "report.html"
        ).read_bytes()

    @app.get("/runs/{run}/rejects")
    def rejects(run: str, limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100) -> list[Question]:
        """The open questions, each with the fixes that work. They show mapped fields only."""
        return Desk(pipeline, run).questions(tried=limit)[:limit]

    @app.get("/health")
    def health() -> dict[str, str]:
        """`config` is `stale` while an edit of it is wrong."""
        return {"status": "ok", "config": "stale" if pipeline.config_error else "current"}

    @app.get("/metrics", response_class=PlainTextResponse)
    def prometheus_metrics() -> bytes:
        return metrics.text()

    return app


def serve(pipeline: Pipeline, host: str, port: int) -> None:
    app = create_app(pipeline, token_for(host))
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    logging.getLogger("deburr.problems").setLevel(logging.ERROR)  # the answers hold them
    listener = socket.create_server(
        (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
    )
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(
        f"Serving on http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}",
        flush=True,
    )
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
