"""A Scrapy item pipeline.

ITEM_PIPELINES = {"deburr.integrations.scrapy.DeburrPipeline": 800}
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Self, TypeVar

from itemadapter import ItemAdapter
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.asyncio import call_later, is_asyncio_available
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import Deferred
from twisted.internet.threads import deferToThread

from deburr.clean.fetch_time import FETCH_KEYS
from deburr.config.paths import fold_key
from deburr.errors import DeburrError
from deburr.integrations.spool import JobSpool, new_spool
from deburr.pipeline import Pipeline
from deburr.read.inputs import Input
from deburr.result import Result

log = logging.getLogger("deburr")
T = TypeVar("T")

MAX_BATCH = 1000
_OPEN_CODES = {"ambiguous", "ambiguous_currency"}  # what a survey of the whole crawl may settle


class DeburrPipeline:
    """Passes each item on as a clean dict, and runs the whole crawl when the spider closes.

    The settings are DEBURR_CONFIG (a path or a dict) and DEBURR_SOURCE (or the spider's name).
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        config = crawler.settings.get("DEBURR_CONFIG", "deburr.yaml")
        self._pipeline = Pipeline(config if isinstance(config, str | Path) else dict(config))
        self._waiting: list[tuple[dict[str, Any], Deferred[dict[str, Any]]]] = []
        self._is_busy = False
        self._has_start_failed = False
        assert crawler.spider is not None
        self._watch_start(crawler.spider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _watch_start(self, spider: Spider) -> None:
        """Older versions of Scrapy call a crawl finished though its `start()` raised."""
        start = spider.start

        async def watched() -> AsyncIterator[Any]:
            try:
                async for item_or_request in start():
                    yield item_or_request
            except Exception:
                self._has_start_failed = True
                raise

        spider.start = watched  # type: ignore[method-assign]

    def open_spider(self, *_: Any) -> None:
        assert self._crawler.spider is not None
        name, listed = self._crawler.spider.name, self._pipeline.config.sources
        default = name if name in listed or len(listed) != 1 else None
        self._source = self._pipeline.source_name(
            self._crawler.settings.get("DEBURR_SOURCE", default)
        )
        self._stamps = not self._pipeline.config.source(self._source).fetched_at
        job = self._crawler.settings.get("JOBDIR")
        self._spool = JobSpool(Path(job)) if job else new_spool(self._pipeline.store)
        self._count = self._spool.earlier_items
        # Only this signal tells why the crawl ended. Scrapy awaits it before it dumps the stats.
        self._crawler.signals.connect(self._spider_closed, signals.spider_closed)

    async def process_item(self, item: Any, *_: Any) -> dict[str, Any]:
        record = ItemAdapter(item).asdict()
        if self._stamps and not any(fold_key(str(key)) in FETCH_KEYS for key in record):
            record["fetched_at"] = datetime.now(UTC).isoformat(timespec="seconds")
        self._spool.add(record)
        answer: Deferred[dict[str, Any]] = Deferred()
        self._waiting.append((record, answer))
        if not self._is_busy:
            self._is_busy = True
            call_later(0, lambda: deferred_from_coro(self._clean_waiting()))
        return await maybe_deferred_to_future(answer)

    async def _clean_waiting(self) -> None:
        """A batch is all that came while the last was cleaned, so no item waits for a timer."""
        while self._waiting:
            batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
            answers = [answer for _, answer in batch]
            try:
                outcomes = await _in_thread(partial(self._clean, [record for record, _ in batch]))
            except Exception as error:
                for answer in answers:
                    answer.errback(error)
            else:
                self._answer(outcomes, answers)
        self._is_busy = False

    def _clean(self, records: list[dict[str, Any]]) -> list[dict[str, Any] | tuple[str, str]]:
        """For each record its clean form, or what became of it and why."""
        result = self._pipeline.clean(records, self._source, survey=False, dedup=False)
        outcomes: dict[int, Any] = {}
        for row, problems in result.rejected.select("row", "problems").iter_rows():
            outcomes[row] = "rejected", "; ".join(f"{p['field']}: {p['message']}" for p in problems)
        unsettled = _unsettled(result)
        for row in unsettled:
            outcomes[row] = "waiting", "it waits for the survey when the spider closes"
        has_each = bool(self._pipeline.config.source(self._source).each)
        for row, group in groupby(result.to_dicts(), itemgetter("_row")):
            clean = [record | {"_row": self._count + row} for record in group]
            if row not in unsettled:
                is_several = has_each or len(clean) > 1
                outcomes[row] = {"_items": clean} if is_several else clean[0]
        self._count += len(records)
        return [outcomes[row] for row in range(1, len(records) + 1)]

    def _answer(self, outcomes: list[Any], answers: list[Deferred[dict[str, Any]]]) -> None:
        for outcome, answer in zip(outcomes, answers, strict=True):
            self._stats.inc_value(
                f"deburr/items/{'clean' if isinstance(outcome, dict) else outcome[0]}"
            )
            if isinstance(outcome, dict):
                answer.callback(outcome)
            else:
                answer.errback(DropItem(f"deburr: {outcome[1]}", log_level="DEBUG"))

    @property
    def _stats(self) -> Any:
        return self._crawler.stats

    async def _spider_closed(self, reason: str) -> None:
        if reason == "finished" and self._has_start_failed:
            reason = "start_error"
        unfinished = None if reason == "finished" else f"the crawl was stopped ({reason})"
        if isinstance(self._spool, JobSpool):
            if unfinished:
                self._spool.pause()
                self._stats.set_value("deburr/status", "paused")
                log.info("The raw items wait in %s until the crawl is resumed", self._spool.path)
                return
            if self._spool.was_killed:  # Scrapy saves its queue only when it stops in order
                unfinished = "the crawl was resumed after a kill, and may have lost requests"
        await self._run(self._spool.finish(), unfinished)

    async def _run(self, path: Path, unfinished: str | None) -> None:
        file = Input(f"{self._source}.jsonl", str(path))
        self._stats.set_value("deburr/status", "failed")
        try:
            result = await _in_thread(
                lambda: self._pipeline.run_source(self._source, file, unfinished=unfinished)
            )
        except DeburrError as error:
            log.error("%s The raw items are in %s", error, path)
            return
        path.unlink()
        if result.report.status == "held":
            log.warning("Held back: %s", "; ".join(map(str, result.report.health)))
        self._stats.set_value("deburr/status", result.report.status)
        counts = result.report.sources[self._source]
        for name in ("read", "clean", "rejected", "duplicates"):
            self._stats.set_value(f"deburr/{name}", getattr(counts, name))


def _unsettled(result: Result) -> set[int]:
    """The rows whose only faults a survey may mend."""
    open_rows, lost_rows = set(), set()
    for problems in result.stored.problems():
        for row, code, effect in problems.select("row", "code", "effect").iter_rows():
            if code in _OPEN_CODES:
                open_rows.add(row)
            elif effect == "reject":
                lost_rows.add(row)
    return open_rows - lost_rows


async def _in_thread(work: Callable[[], T]) -> T:
    if is_asyncio_available():  # then there may be no reactor
        return await asyncio.to_thread(work)
    return await deferToThread(work)
