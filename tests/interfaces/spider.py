"""A crawl of the pages in pages.json, with each kind of item in turn. Prints deburr's stats.

The argument is a JSON object of Scrapy settings. `STOP` names how the crawl ends early.
"""

import dataclasses
import json
import os
import signal
import sys
from itertools import cycle
from pathlib import Path

import attrs
import scrapy
from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.exceptions import CloseSpider
from scrapy.statscollectors import StatsCollector

PAGES = json.loads(Path("pages.json").read_bytes())
STOP_PAGE = 1
KEYS = ("name", "price", "posted")
KINDS = [
    dict,
    type("Offer", (scrapy.Item,), {key: scrapy.Field() for key in KEYS}),
    dataclasses.make_dataclass("Offer", KEYS),
    attrs.make_class("Offer", list(KEYS)),
]


class Shop(scrapy.Spider):
    name = "shop"

    async def start(self):
        if self.settings["STOP"] == "start":
            yield PAGES[0][0]
            raise RuntimeError("the list of pages broke off")
        yield scrapy.Request(f"data:,{self.settings.getint('FIRST_PAGE')}")

    def parse(self, response):
        number = int(response.text)
        stop = self.settings["STOP"] if number == STOP_PAGE else None
        if stop == "SIGKILL":
            os.kill(os.getpid(), signal.SIGKILL)
        for kind, record in zip(cycle(KINDS), PAGES[number]):
            yield kind(**record)
        if stop == "close":
            raise CloseSpider("banned")
        if stop == "SIGTERM":
            self.crawler.engine.pause()  # or the small site would end before the signal acts
            os.kill(os.getpid(), signal.SIGTERM)
        if number + 1 < len(PAGES):
            yield scrapy.Request(f"data:,{number + 1}")


class PrintedStats(StatsCollector):
    def close_spider(self, spider=None, reason=None):
        stats = self.get_stats().items()
        print(json.dumps({k.removeprefix("deburr/"): v for k, v in stats if "deburr/" in k}))


settings = {
    "ITEM_PIPELINES": {"deburr.integrations.scrapy.DeburrPipeline": 800},
    "FEEDS": {"feed.jsonl": {"format": "jsonlines"}},
    "STATS_CLASS": PrintedStats,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_LEVEL": "WARNING",
} | json.loads(sys.argv[1])
process = (CrawlerProcess if "TWISTED_REACTOR" in settings else AsyncCrawlerProcess)(settings)
process.crawl(Shop)
process.start()
