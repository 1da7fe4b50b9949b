"""What report.json holds. Of the input it shows only the values of mapped fields."""

from collections import Counter
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field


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


class Histogram(Model):
    """Bins of equal width from `low` to `high`. Each holds its lower edge, and the last one both.

    They span the middle 90% of the values, so that one outlier does not flatten them.
    """

    low: float
    high: float
    counts: list[int]
    below: int  # the values under `low`
    above: int  # and those over `high`


class FieldStats(Model):
    """One field of one source. Dates are seconds since 1970, and a list counts by its items."""

    # Exact, of the source's records in the dataset.
    filled: int
    distinct: int | None = None  # None for free text, which has too many values to count
    commonest: dict[str, int] = Field(default_factory=dict)  # of `distinct` texts or booleans
    least: float | None = None
    median: float | None = None
    greatest: float | None = None
    quantiles: list[float] = Field(default_factory=list)  # least to greatest, in twentieths
    histogram: Histogram | None = None
    currencies: dict[str, int] = Field(default_factory=dict)

    # Of the input: its texts without a number that are no marker.
    without_value: int | None = None

    # Of `sampled` values of the input, which show how the site writes them.
    sampled: int = 0
    shapes: dict[str, int] = Field(default_factory=dict)
    unread_words: dict[str, int] = Field(default_factory=dict)  # that vary, and no rule explains
    example: tuple[str, str] | None = None  # raw and clean
    median_range: tuple[float, float] | None = None  # only the health checks have it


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
    more_unmapped_keys: int = 0  # rarer ones, that are not listed
    fields: dict[str, FieldStats] = {}
    rates: list[RateUsed] = []
    stale: int = 0  # the last good records that were published in its place
    withheld: int = 0  # its clean records that were left out, because it failed

    @computed_field  # type: ignore[prop-decorator]
    @property
    def records(self) -> int:
        """How many of the dataset's records are this source's."""
        return self.clean - self.withheld + self.stale


class Setting(Model):
    """A value for the config. `path` leads to its key, and a mapping replaces what is there."""

    path: list[str]
    value: Any


class AlarmItem(Model):
    """One item in the last good input and in this run's. A side without it is None."""

    label: str
    before: str | None
    after: str | None
    raw_before: str | None = None
    raw_after: str | None = None


class Alarm(Model):
    source: str | None
    field: str | None = None
    check: str
    message: str
    items: list[AlarmItem] = []  # a few examples
    cause: str | None = None  # the likely one
    fix: Setting | None = None  # with which this input was found to pass the check

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.source, self.field, self.message)))


class LinkedGroup(Model):
    score: float
    members: list[str]  # the first few
    ids: list[str] = []  # the `_id` of each of those
    size: int | None = None  # of the whole group
    why: str


class Links(Model):
    groups: int
    records: int
    least_certain: list[LinkedGroup]


class Report(Model):
    run: str | None = None
    started_at: datetime | None = None
    status: Literal["published", "held", "failed", "preview"] = "preview"
    accepted: bool = False  # it was published in spite of its alarms
    refused: bool = False  # it was held, and someone decided against it
    replay_of: str | None = None
    published_run: str | None = None  # the dataset's, once this run had ended
    error: str | None = None  # why it failed
    totals: Counts
    sources: dict[str, SourceReport]
    failures: list[ProblemGroup]
    warnings: list[ProblemGroup]
    conventions: list[Convention]
    health: list[Alarm] = []
    changes: dict[str, int] = {}
    links: Links | None = None
    recovered: int | None = None  # in a replay: the rejects of the earlier run that are now valid

    @computed_field  # type: ignore[prop-decorator]
    @property
    def stale(self) -> int:
        """The last good records that stand in for failed sources."""
        return sum(source.stale for source in self.sources.values())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def withheld(self) -> int:
        """The clean records of failed sources that were left out."""
        return sum(source.withheld for source in self.sources.values())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def records(self) -> int:
        """How many records the run publishes, or would: clean - withheld + stale."""
        return self.totals.clean - self.withheld + self.stale

    def worst_first(self) -> list[str]:
        """The sources: by failed input, then by alarms, share of rejects and share of warnings."""
        alarms = Counter(alarm.source for alarm in self.health)
        unread = {alarm.source for alarm in self.health if alarm.check == "input"}
        warnings = Counter[str]()
        for group in self.warnings:
            warnings[group.source] += group.count

        def trouble(name: str) -> tuple[float, ...]:
            own = self.sources[name]
            return name in unread, alarms[name], own.reject_rate, warnings[name] / (own.read or 1)

        return sorted(self.sources, key=trouble, reverse=True)

    @property
    def verdict(self) -> str:
        """What became of the run, and which source did worst, in a few plain sentences."""
        return " ".join(filter(None, (self._outcome(), self._worst(), self._standing())))

    def _outcome(self) -> str:
        replay = f" (a replay of run {self.replay_of})" if self.replay_of else ""
        records = f"{self.records:,} record{'s' * (self.records != 1)}"
        if self.status == "failed":
            return f"Failed{replay}: {(self.error or '').rstrip('.')}."
        if self.status == "held":
            return f"Held back{' and refused' * self.refused}{replay}."
        if self.status == "preview":
            return f"Preview of {records}."
        done = f"{'Accepted and published' if self.accepted else 'Published'} {records}{replay}"
        if not self.stale and not self.withheld:
            return f"{done}."
        return (
            f"{done}: {self.totals.clean:,} clean, less {self.withheld:,} of failed sources,"
            f" plus {self.stale:,} stale ones from their last good input."
        )

    def _worst(self) -> str | None:
        order = self.worst_first()
        alarms = {alarm.source: alarm for alarm in reversed(self.health)}
        if order and (alarm := alarms.get(order[0])):
            what = ": ".join(filter(None, (alarm.field, alarm.message))).rstrip(".")
            others = len(alarms.keys() - {None}) - 1
            rest = f" {others:,} more source{'s' * (others > 1)} failed." if others else ""
            return f"{alarm.source} {'had ' * self.accepted}failed: {what}.{rest}"
        if None in alarms:
            return f"{alarms[None].message.capitalize()}."
        if order and (worst := self.sources[order[0]]).rejected:
            return f"Worst is {order[0]}, with {worst.rejected:,} of {worst.read:,} rejected."
        return None

    def _standing(self) -> str | None:
        if self.status not in ("held", "failed"):
            return None
        run = self.published_run
        return f"Run {run} stays published." if run else "Nothing is published yet."
