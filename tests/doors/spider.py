"""A crawl of the site at the address given, with each kind of item in turn."""

import dataclasses
import json
import sys
from itertools import cycle

import attrs
import scrapy
from scrapy.crawler import CrawlerProcess

KEYS = ("name", "price", "posted")
KINDS = [
    dict,
    type("Offer", (scrapy.Item,), {key: scrapy.Field() for key in KEYS}),
    dataclasses.make_dataclass("Offer", KEYS),
    attrs.make_class("Offer", list(KEYS)),
]


class Shop(scrapy.Spider):
    name = "shop"
    start_urls = sys.argv[1:]

    def parse(self, response):
        for kind, record in zip(cycle(KINDS), json.loads(response.text)):
            yield kind(**record)


process = CrawlerProcess(
    {
        "ITEM_PIPELINES": {"deburr.integrations.scrapy.DeburrPipeline": 800},
        "FEEDS": {"feed.jsonl": {"format": "jsonlines"}},
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
    }
)
crawler = process.create_crawler(Shop)
process.crawl(crawler)
process.start()
print(
    json.dumps(
        {key: value for key, value in crawler.stats.get_stats().items() if key.startswith("deburr")}
    )
)
