"""When each record was fetched: by its own key, its wrapper, the config or its file's name."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from deburr.clean.field import Field, SourceField
from deburr.clean.locate import Location, at_path
from deburr.clean.nodes import Members
from deburr.clean.row_counter import INDEX_KEYS, ORDER_KEYS
from deburr.config.fields import FieldSpec
from deburr.config.model import Config
from deburr.config.paths import fold_key, levels_up
from deburr.config.plugins import Plugins
from deburr.config.sources import SourceSpec
from deburr.dataset import INSTANT
from deburr.errors import ParseError
from deburr.fields.base import Now
from deburr.read.file_dates import stamp_in
from deburr.read.table import UNNAMED_FIRST
from deburr.series.rows import coalesced, index, is_null, nulled, repeated

MTIME = "mtime"
FETCHED_AT = "_fetched_at"
# Keys that can only mean the fetch time, so they need no setting.
FETCH_KEYS = frozenset(
    fold_key(name)
    for verb in ("scrape", "scraped", "fetch", "fetched", "crawl", "crawled", "retrieved")
    for name in (
        f"{verb} at",
        f"{verb} on",
        f"{verb} date",
        f"{verb} time",
        f"date {verb}",
        f"{verb} timestamp",
    )
)
BOOKKEEPING_KEYS = frozenset((*FETCH_KEYS, *ORDER_KEYS, *INDEX_KEYS, fold_key(UNNAMED_FIRST)))


class FileTime(NamedTuple):
    """When a whole file was fetched. A record's own time is better, and the name's is worse."""

    stated: datetime | None = None  # by the config or the wrapper
    named: date | None = None  # by its name: a time, or only a day

    @property
    def best(self) -> date | None:
        return self.stated or self.named


def fetch_time_field(config: Config, plugins: Plugins) -> Field:
    """The field that reads a record's own fetch time. A time that it cannot read only warns."""
    field = Field(FETCHED_AT, FieldSpec.model_construct(type="datetime"), config, plugins)
    field.effect = "warn"
    return field


def fetch_times(
    own: pl.Series | None, files: Sequence[FileTime], heights: Sequence[int]
) -> tuple[pl.Series, Now]:
    """The column `_fetched_at`, and what relative dates count from.

    `own` has the records' own times, and `files` fill its gaps. A day alone shows as midnight in
    UTC, since the output is in UTC and has to read as that date.
    """
    known = [file.best for file in files]
    shown = [datetime.combine(t, time(), UTC) if type(t) is date else t for t in known]
    if own is None and len(set(known)) == 1:
        return repeated(shown[0], INSTANT, sum(heights)), known[0]
    of_file = index(np.repeat(np.arange(len(files)), heights))
    column = pl.Series(shown, dtype=INSTANT)[of_file]
    days = pl.Series([t if type(t) is date else None for t in known], dtype=pl.Date)[of_file]
    if own is not None:
        column, days = coalesced(own, column), nulled(days, ~is_null(own))
    if not column.count():
        return column, None
    if not (column.null_count() or days.count()) and column.n_unique() == 1:
        return column, column[0]
    return column, pl.DataFrame({"time": nulled(column, ~is_null(days)), "day": days}).to_struct()


class FetchTime:
    """Finds one source's fetch times. Raises ValueError for a timestamp that cannot be read."""

    def __init__(self, field: Field, source: SourceSpec) -> None:
        self._setting = source.fetched_at
        self.field = SourceField(field, source, "")
        self._parser = self.field.evaluator("", (), False, None).parser
        self._fixed = self._read(self._setting) if (self._setting or "")[:1].isdecimal() else None
        self.key = None if self._fixed or self._setting == MTIME else self._setting

    def _read(self, text: object) -> datetime:
        return self._parser.parse(str(text), False, None).values["value"]  # type: ignore[no-any-return]

    def of_file(
        self, name: str | None, wrapper: Mapping[str, Any], modified: datetime | None
    ) -> FileTime:
        """Raises ParseError where the wrapper's time cannot be read, though the config names it."""
        return FileTime(self._stated(wrapper, modified), self._in_name(name) if name else None)

    def _in_name(self, name: str) -> date | None:
        if not isinstance(stamp := stamp_in(name), datetime):
            return stamp
        try:
            return self._read(stamp.isoformat())
        except ParseError:  # its zone is unknown, or daylight saving makes it unclear
            return stamp.date()

    def _stated(self, wrapper: Mapping[str, Any], modified: datetime | None) -> datetime | None:
        if self._setting and not self.key:
            return self._fixed or modified
        names = {fold_key(self.key)} if self.key else FETCH_KEYS
        for path, source in wrapper.items():
            if {fold_key(path), fold_key(path.rpartition(".")[2])} & names and source != "null":
                try:
                    return self._read(json.loads(source))
                except ParseError:
                    if self.key:
                        raise
        return None

    def locations(self, record: Members) -> list[Location]:
        """The one key that has the records' own times, if any does."""
        if self._setting:
            return list(at_path(record, self.key))[:1] if self.key else []
        keys = sorted((key for key in record if fold_key(key) in FETCH_KEYS), key=levels_up)
        return [Location(key, record[key], (key,)) for key in keys[:1]]
