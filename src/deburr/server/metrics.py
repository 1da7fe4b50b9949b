"""What Prometheus scrapes."""

import time
from collections.abc import Awaitable, Callable, Iterator

from fastapi import Request, Response
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from deburr.errors import NotFound
from deburr.pipeline import Pipeline
from deburr.report.saved import load_report


class Metrics(Collector):
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._registry = pipeline, CollectorRegistry()
        self._records = Counter(
            "deburr_records", "Records sent to /clean", ["outcome"], registry=self._registry
        )
        self._seconds = Histogram(
            "deburr_request_seconds", "Requests", ["route", "status"], registry=self._registry
        )
        self._registry.register(self)

    def count(self, outcome: str, records: int) -> None:
        self._records.labels(outcome).inc(records)

    async def observe(
        self, request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        started, response = time.perf_counter(), await answer(request)
        route = getattr(request.scope.get("route"), "path", "unknown")
        self._seconds.labels(route, response.status_code).observe(time.perf_counter() - started)
        return response

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            run = self._pipeline.latest()
        except NotFound:
            return
        report = load_report(self._pipeline.store, run.id)
        started = (report.started_at or run.started_at).timestamp()
        yield GaugeMetricFamily(
            "deburr_last_run_timestamp_seconds", "When the last run started", started
        )
        yield GaugeMetricFamily(
            "deburr_last_run_held", "1 if it was held back", run.status == "held"
        )
        records = GaugeMetricFamily(
            "deburr_last_run_records", "Its records", labels=["source", "outcome"]
        )
        for name, source in report.sources.items():
            for outcome in ("clean", "rejected", "duplicates"):
                records.add_metric([name, outcome], getattr(source, outcome))
        yield records

    def text(self) -> bytes:
        return generate_latest(self._registry)
