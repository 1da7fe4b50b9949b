"""What report.json holds. Of the input it shows only the values of mapped fields."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Counts(Model):
    read: int = 0
    clean: int = 0
    rejected: int = 0
    duplicates: int = 0

    @property
    def reject_rate(self) -> float:
        return self.rejected / self.read if self.read else 0


class Example(Model):
    value: str | None
    file: str | None
    row: int


class ProblemGroup(Model):
    source: str
    field: str | None
    code: str
    effect: Literal["reject", "blank", "warn"]
    count: int
    path: str | None
    message: str
    hint: str | None
    examples: list[Example]
    stored_fixes: str | None = Field(None, exclude=True)  # of its first problem, as JSON


class Convention(Model):
    source: str
    field: str
    setting: str
    value: str | None
    basis: str
    evidence: str
    values_read_by_it: int


class FieldStats(Model):
    """`filled` and `without_value` count all records; the rest comes from a sample."""

    filled: int
    sampled: int = 0
    quantiles: list[float] = []  # from the least to the greatest, in twentieths
    median_range: tuple[float, float] | None = None  # where the median of all records surely lies
    commonest: dict[str, int] = {}
    currencies: dict[str, int] = {}
    shapes: dict[str, int] = {}
    unread_words: dict[str, int] = {}  # that vary between the values, and that no rule explains
    without_value: int | None = None  # of all records: texts without a number that are no marker
    example: tuple[str, str] | None = None  # raw and clean


class RateUsed(Model):
    """An exchange rate that converted some prices: `rate` of `currency` for one of `base`."""

    field: str
    currency: str
    rate: str
    base: str
    day: str | None  # of the line in the rates file
    count: int


class SourceReport(Counts):
    files: list[str] = []
    unmapped_keys: dict[str, int] = {}
    fields: dict[str, FieldStats] = {}
    rates: list[RateUsed] = []
    stale: int = 0  # the last good records that were published in its place


class Alarm(Model):
    source: str | None
    field: str | None = None
    check: str
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.source, self.field, self.message)))


class LinkedGroup(Model):
    score: float
    members: list[str]
    why: str


class Links(Model):
    groups: int
    records: int
    least_certain: list[LinkedGroup]


class Report(Model):
    run: str | None = None
    started_at: datetime | None = None
    status: Literal["published", "held", "preview"] = "preview"
    totals: Counts
    sources: dict[str, SourceReport]
    failures: list[ProblemGroup]
    warnings: list[ProblemGroup]
    conventions: list[Convention]
    health: list[Alarm] = []
    changes: dict[str, int] = {}
    links: Links | None = None
    recovered: int | None = None  # in a replay: the rejects of the earlier run that are now valid
