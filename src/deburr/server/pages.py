"""What the server's pages share: their frame, paging, and errors as a page."""

from collections.abc import Awaitable, Callable
from hashlib import sha256
from typing import Annotated, Any, NamedTuple

from fastapi import Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute

from deburr.decisions import Conflict
from deburr.errors import ConfigError, DeburrError, InputError, NotFound
from deburr.pipeline import Pipeline
from deburr.report.page import render

Offset = Annotated[int, Query(ge=0, le=2**31)]


class Live(NamedTuple):
    """What a page knows when the server renders it, and report.html does not."""

    path: str
    dataset: str  # the browser keeps pending choices under this name
    config_error: str | None
    can_edit: bool


class Paging(NamedTuple):
    offset: int
    shown: int
    total: int
    previous: str | None
    next: str | None


def paging(request: Request, offset: int, size: int, total: int) -> Paging:
    def link(start: int) -> str:
        return f"{request.url.path}?{request.url.include_query_params(offset=start).query}"

    return Paging(
        offset=offset,
        shown=max(min(size, total - offset), 0),
        total=total,
        previous=link(max(min(offset, total) - size, 0)) if offset else None,
        next=link(offset + size) if offset + size < total else None,
    )


def respond(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    pipeline: Pipeline = request.app.state.pipeline
    config = pipeline.config
    live = Live(
        path=request.url.path,
        dataset=sha256(f"{config.base.resolve()} {config.output.dir}".encode()).hexdigest()[:16],
        config_error=pipeline.config_error,
        can_edit=config.origin.path is not None,
    )
    return HTMLResponse(render(template, live=live, **values), status)


def status_of(error: DeburrError) -> int:
    if isinstance(error, NotFound):
        return 404
    if isinstance(error, Conflict):
        return 409
    return 422 if isinstance(error, ConfigError | InputError) else 500


class PageRoute(APIRoute):
    """A route for people, which answers an error with a page and not with JSON."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        answer: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                return await answer(request)
            except DeburrError as error:
                status, message = status_of(error), str(error)
            except RequestValidationError as error:
                first = error.errors()[0]
                status, message = 422, f"{first['loc'][-1]}: {first['msg']}"
            heading = "Nothing to show here" if status == 404 else "This page cannot be shown"
            return respond(request, "live/message.html", status, heading=heading, message=message)

        return handle
