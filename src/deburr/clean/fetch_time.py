"""When each record was fetched: by its own key, its wrapper, the config or its file's name."""

import json
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

import polars as pl

from deburr.clean.fields.base import Now
from deburr.clean.fields.dates import DatetimeType
from deburr.clean.locate import Found, at_path
from deburr.clean.nodes import Members
from deburr.clean.row_counter import INDEX_KEYS, ORDER_KEYS
from deburr.config.fields import FieldSpec
from deburr.config.paths import fold_key
from deburr.config.sources import SourceSpec
from deburr.dataset import INSTANT
from deburr.errors import ParseError
from deburr.read.file_dates import stamp_in
from deburr.read.table import UNNAMED_FIRST
from deburr.values.settings import Settings

MTIME = "mtime"
NAME_TIME, NAME_DAY = "name time", "name day"
# Keys that can only mean the fetch time, so they need no setting.
FETCH_KEYS = tuple(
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


def with_name_dates(times: pl.Series, named: pl.Series, days: pl.Series) -> tuple[pl.Series, Now]:
    """`_fetched_at`, and what relative dates count from. The name fills the gaps in `times`."""
    times = times.zip_with(times.is_not_null(), named)
    days = days.zip_with(times.is_null(), days.clear(len(days)))
    # Midnight in UTC, since the output shows UTC and has to read as that date.
    shown = times.zip_with(times.is_not_null(), days.cast(INSTANT))
    if not shown.count():
        return shown, None
    for column in (times, days):
        physical = column.to_physical()
        if not column.null_count() and physical.min() == physical.max():
            return shown, column[0]
    return shown, pl.DataFrame({"time": times, "day": days}).to_struct()


class FetchTime:
    """Raises ValueError for a timestamp that cannot be read."""

    def __init__(self, source: SourceSpec) -> None:
        self._setting = source.fetched_at
        settings = Settings(
            source.locale, date_order=source.date_order, timezone=source.timezone, in_file=True
        )
        self._type = DatetimeType(FieldSpec.model_construct(), settings, None)
        self._fixed = None
        if self._setting and self._setting[:1].isdecimal():
            self._fixed = self._type.read(self._setting, False, None)[0]
        self.key = None if self._fixed or self._setting == MTIME else self._setting

    def of_file(
        self, name: str | None, wrapper: Mapping[str, Any], modified: datetime | None
    ) -> dict[str, pl.Series]:
        """One row: the time that the config or wrapper gives, and the name's. Raises ParseError."""
        time, day = self._in_name(name or "")
        return {
            "_fetched_at": pl.Series([self._stated(wrapper, modified)], dtype=INSTANT),
            NAME_TIME: pl.Series([time], dtype=INSTANT),
            NAME_DAY: pl.Series([day], dtype=pl.Date),
        }

    def _in_name(self, name: str) -> tuple[datetime | None, date | None]:
        stamp = stamp_in(name)
        if not isinstance(stamp, datetime):
            return None, stamp
        try:
            return self._type.read(stamp.isoformat(), False, None)[0], None
        except ParseError:  # its zone is unknown, or daylight saving makes it unclear
            return None, stamp.date()

    def _stated(self, wrapper: Mapping[str, Any], modified: datetime | None) -> datetime | None:
        if self._setting and not self.key:
            return self._fixed or modified
        names = (fold_key(self.key),) if self.key else FETCH_KEYS
        for path, source in wrapper.items():
            if {fold_key(path), fold_key(path.rpartition(".")[2])} & {*names} and source != "null":
                try:
                    return self._type.read(str(json.loads(source)), False, None)[0]  # type: ignore[no-any-return]
                except ParseError:
                    if self.key:
                        raise
        return None

    def place(self, record: Members) -> Found | None:
        if self._setting:
            return next(at_path(record, self.key), None) if self.key else None
        key = next((key for key in sorted(record) if fold_key(key) in FETCH_KEYS), None)
        return None if key is None else Found(key, record[key], (key,))

    def of_records(self, found: Found) -> tuple[pl.Series, pl.Series, ParseError | None] | None:
        """The times, the rows where one cannot be read, and the first reason."""
        node = found.node.leaves
        if node.rows is not None:
            return None
        spread, texts, _ = node.texts(verbatim=False)
        frame, errors = self._type.evaluate(texts.replace("", None), None, None)
        is_failed = texts.is_null().new_from_index(0, len(texts)) & False
        failed = spread.spread(is_failed.scatter(list(errors), True)).arg_true()
        return spread.spread(frame["value"]), failed, next(iter(errors.values()), None)
