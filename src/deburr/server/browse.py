"""The pages that show the published records, one item, and the rejected records."""

from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Request, Response

from deburr.errors import ConfigError
from deburr.pipeline import Pipeline
from deburr.server.display import Layout
from deburr.server.pages import Offset, PageRoute, paging, respond
from deburr.server.records import page_of, records_with, versions_of
from deburr.server.rejected import find_rejected

PAGE_SIZE = 25
_TESTS = {
    "eq": "is",
    "ne": "is not",
    "contains": "contains",
    "ge": "is at least",
    "le": "is at most",
    "empty": "is empty",
    "filled": "is not empty",
}
_WITHOUT_VALUE = {"empty": "true", "filled": "false"}

Repeated = Annotated[list[str], Query(default_factory=list)]


class Search(NamedTuple):
    """What a search form holds. A filter is a column, one of `_TESTS`, and a value."""

    q: str
    source: str
    sort: str
    filters: list[tuple[str, str, str]]

    def parameters(self) -> list[tuple[str, str]]:
        """The filters, as `GET /records` takes them."""
        return [("_source", self.source)] * bool(self.source) + [
            (f"{column}__null", _WITHOUT_VALUE[test])
            if test in _WITHOUT_VALUE
            else (f"{column}__{test}", value)
            for column, test, value in self.filters
        ]


def browse_routes(pipeline: Pipeline) -> APIRouter:
    router = APIRouter(include_in_schema=False, route_class=PageRoute)

    @router.get("/browse")
    def records(
        request: Request,
        column: Repeated,
        test: Repeated,
        value: Repeated,
        q: str = "",
        source: str = "",
        sort: str = "",
        offset: Offset = 0,
    ) -> Response:
        filters = [one for one in zip(column, test, value, strict=False) if one[0]]
        return _records_page(pipeline, request, Search(q, source, sort, filters), offset)

    @router.get("/browse/{id}")
    def item(request: Request, id: str) -> Response:
        return _item_page(pipeline, request, id.lower())

    @router.get("/rejected")
    def rejected(request: Request, q: str = "", source: str = "", offset: Offset = 0) -> Response:
        run = pipeline.latest()
        rejects, total = find_rejected(pipeline, run, q, source, range(offset, offset + PAGE_SIZE))
        return respond(
            request,
            "live/rejected.html",
            run=run.id,
            query=Search(q, source, "", []),
            sources=run.sources,
            rejects=rejects,
            paging=paging(request, offset, PAGE_SIZE, total),
        )

    return router


def _records_page(pipeline: Pipeline, request: Request, query: Search, offset: int) -> Response:
    run = pipeline.latest(published=True)
    stored = pipeline.store.stored(run)
    layout, mistake = Layout(stored.fields), None
    try:
        page, _, total = page_of(stored, query.parameters(), query.sort, offset, PAGE_SIZE, query.q)
        rows = page.to_dicts()
    except ConfigError as error:
        rows, total, mistake = [], 0, f"This search cannot be used: {error}"
    sorts = [("", "File order")] + [
        (sign + column.name, f"{column.name}, {direction}")
        for column in layout.fields
        if not column.is_list
        for sign, direction in (("", "ascending"), ("-", "descending"))
    ]
    asked = [query.sort.removeprefix("-"), *(name for name, _, _ in query.filters)]
    return respond(
        request,
        "live/records.html",
        run=run.id,
        query=query,
        mistake=mistake,
        sources=run.sources,
        columns=[column.name for column in stored.manifest.columns if column.name != "_extra"],
        sorts=sorts,
        tests=_TESTS,
        records=list(map(layout.record, rows)),
        names=layout.table_fields(rows, asked),
        paging=paging(request, offset, PAGE_SIZE, total),
    )


def _item_page(pipeline: Pipeline, request: Request, id: str) -> Response:
    versions = versions_of(pipeline.dataset, [id])[0].to_dicts()
    dataset = pipeline.dataset
    stored = dataset.store.stored(pipeline.latest(published=True))
    layout = Layout(stored.fields)
    current = records_with(stored, [id])
    record = layout.record((current or versions)[-1])
    offers, count = [], 0
    if record.group:
        same = [("_group", record.group), ("_id__ne", id)]
        cheapest = ",".join(column.name for column in layout.prices[:1])
        page, _, count = page_of(stored, same, cheapest, 0, PAGE_SIZE)
        offers = page.to_dicts()
    is_linked = any(column.name == "_group" for column in stored.manifest.columns)
    return respond(
        request,
        "live/item.html",
        record=record,
        gone=versions[-1]["_valid_to"],
        events=list(layout.events(versions)),
        charts=layout.charts(versions, dataset.state.history[-1].time),
        offers=list(map(layout.record, offers)) if is_linked and current else None,
        offer_count=count,
        names=layout.table_fields(offers),
    )
