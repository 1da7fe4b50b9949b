"""A Scrapy item pipeline.

ITEM_PIPELINES = {"deburr.integrations.scrapy.DeburrPipeline": 800}
"""

import logging
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, cast

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred
from twisted.internet.threads import deferToThread

from deburr.clean.fetch_time import FETCH_KEYS
from deburr.config.paths import fold_key
from deburr.errors import DeburrError
from deburr.pipeline import Pipeline
from deburr.read.inputs import Input
from deburr.read.objects import record_as_json
from deburr.result import Result

log = logging.getLogger("deburr")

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
        self._count = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self, *_: Any) -> None:
        assert self._crawler.spider is not None
        name, listed = self._crawler.spider.name, self._pipeline.config.sources
        default = name if name in listed or len(listed) != 1 else None
        self._source = self._pipeline.source_name(
            self._crawler.settings.get("DEBURR_SOURCE", default)
        )
        self._stamps = not self._pipeline.config.source(self._source).fetched_at
        # In the store, so that what a killed crawl had scraped is still there.
        store = self._pipeline.store
        store.prepare()
        folder = store.folder / "incoming"
        folder.mkdir(exist_ok=True)
        self._raw = tempfile.NamedTemporaryFile(  # noqa: SIM115
            dir=folder, suffix=".jsonl", delete=False, buffering=0
        )

    async def process_item(self, item: Any, *_: Any) -> dict[str, Any]:
        record = ItemAdapter(item).asdict()
        if self._stamps and not any(fold_key(str(key)) in FETCH_KEYS for key in record):
            record["fetched_at"] = datetime.now(UTC).isoformat(timespec="seconds")
        self._raw.write(record_as_json(record) + b"\n")
        answer: Deferred[dict[str, Any]] = Deferred()
        self._waiting.append((record, answer))
        if not self._is_busy:
            from twisted.internet import reactor

            self._is_busy = True
            cast(Any, reactor).callLater(0, self._next_batch)
        return await maybe_deferred_to_future(answer)

    def _next_batch(self, _: object = None) -> None:
        """A batch is all that came while the last was cleaned, so no item waits for a timer."""
        batch, self._waiting = self._waiting[:MAX_BATCH], self._waiting[MAX_BATCH:]
        self._is_busy = bool(batch)
        if batch:
            answers = [answer for _, answer in batch]
            work = deferToThread(self._clean, [record for record, _ in batch])
            work.addCallbacks(self._answer, _fail_all, (answers,), errbackArgs=(answers,))
            work.addBoth(self._next_batch)

    def _clean(self, records: list[dict[str, Any]]) -> list[dict[str, Any] | tuple[str, str]]:
        """For each record its clean form, or what became of it and why."""
        result = self._pipeline.clean(records, self._source, survey=False, dedup=False)
        outcomes: dict[int, Any] = {record["_row"]: record for record in result.to_dicts()}
        for row, problems in result.rejected.select("row", "problems").iter_rows():
            outcomes[row] = "rejected", "; ".join(f"{p['field']}: {p['message']}" for p in problems)
        for row in _unsettled(result):
            outcomes[row] = "waiting", "it waits for the survey when the spider closes"
        for row, outcome in outcomes.items():
            if isinstance(outcome, dict):
                outcome["_row"] = self._count + row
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

    async def close_spider(self, *_: Any) -> None:
        self._raw.close()
        file = Input(f"{self._source}.jsonl", self._raw.name)
        try:
            result = await maybe_deferred_to_future(
                deferToThread(self._pipeline.run_source, self._source, file)
            )
        except DeburrError as error:
            self._stats.set_value("deburr/status", "failed")
            log.error("%s The raw items are in %s", error, self._raw.name)
            return
        Path(self._raw.name).unlink()
        self._stats.set_value("deburr/status", result.report.status)
        counts = result.report.sources[self._source]
        for name in ("read", "clean", "rejected", "duplicates"):
            self._stats.set_value(f"deburr/{name}", getattr(counts, name))


def _unsettled(result: Result) -> set[int]:
    """The rows whose only faults a survey may mend."""
    open_rows, lost_rows = set(), set()
    for part in result.stored.manifest.parts:
        problems = (
            result.stored.problems(part).select("row", "code", "effect").iter_rows()
            if part.problems
            else ()
        )
        for row, code, effect in problems:
            if code in _OPEN_CODES:
                open_rows.add(row)
            elif effect == "reject":
                lost_rows.add(row)
    return open_rows - lost_rows


def _fail_all(failure: Any, answers: list[Deferred[dict[str, Any]]]) -> None:
    for answer in answers:
        answer.errback(failure)
