from pathlib import Path

import pytest

from deburr import Pipeline

FIELDS = {
    "sku": {"type": "identifier", "required": True},
    "make": "text",
    "price": {"type": "money", "required": True},
    "weight": {"type": "quantity", "unit": "g"},
}


class Shop:
    """One source, run night after night."""

    def __init__(self, write):
        self.write = write
        self.config = {
            "locale": "nl_NL",
            "sources": {"shop": {"path": "shop.jsonl"}},
            "fields": dict(FIELDS),
            "id": ["sku"],
            "output": {"formats": ["jsonl"]},
        }
        self._nights = 0

    def offers(self, numbers=range(120), factor=1):
        return [
            {
                "sku": f"s{n}",
                "make": f"make {n % 12}",
                "price": round((200 + n * 37 % 400) * factor),
                "weight": f"{500 + n % 50} g",
            }
            for n in numbers
        ]

    def edit(self, name, **options):
        spec = FIELDS[name]
        self.config["fields"][name] = ({"type": spec} if isinstance(spec, str) else spec) | options

    def night(self, records):
        """The names of the checks that fail on new input."""
        self._nights += 1
        self.write("shop.jsonl", records)
        with Path("shop.jsonl").open("a") as file:
            file.write("\n" * self._nights)  # so that the bytes are new
        return self.again()

    def again(self):
        self.report = Pipeline(self.config).run().report
        return {alarm.check for alarm in self.report.health}

    def accept(self):
        Pipeline(self.config).accept()


@pytest.fixture
def new_shop(write):
    return Shop(write)


@pytest.fixture
def shop(new_shop):
    """With one published night."""
    assert not new_shop.night(new_shop.offers())
    return new_shop
