"""Dates and instants."""

from datetime import UTC, date, datetime
from functools import cached_property
from typing import ClassVar

import polars as pl

from deburr.clean.date_column import DateColumn
from deburr.clean.fields.base import FieldType, Now, Row
from deburr.config.fields import FieldSpec
from deburr.dataset import Kind
from deburr.errors import ParseError
from deburr.values.settings import Settings
from deburr.values.shape import Explanation
from deburr.values.temporal import DateReader, DatetimeReader


class DateType(FieldType):
    kind: ClassVar[Kind] = "date"
    options = frozenset({"parts", "precision", "tense"})
    parts: ClassVar[dict[str, Kind]] = {"bound": "text"}
    convention = "date_order"

    @classmethod
    def for_key(cls, key: str | None, spec: FieldSpec, settings: Settings) -> Settings:
        return settings._replace(timezone=settings.timezone or "UTC") if key is None else settings

    @cached_property
    def _reader(self) -> DateReader | DatetimeReader:
        return (DateReader if self.kind == "date" else DatetimeReader)(self.settings)

    @cached_property
    def _column(self) -> DateColumn:
        return DateColumn(self._reader)

    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        value: date
        value, bound, vote = self._reader.read(
            text, now.astimezone(UTC) if isinstance(now, datetime) else now
        )
        if "bound" in self.spec.parts:
            return value, bound, vote
        if bound:
            raise ParseError("bound", text, "it is only a bound", "keep that with parts: [bound]")
        return value, vote

    def shortcut(
        self, texts: pl.Series, is_json: pl.Series | None, now: Now
    ) -> pl.DataFrame | None:
        frame = self._column.evaluate(texts, now)
        if frame is not None and "bound" in self.spec.parts:
            frame.insert_column(1, texts.clear(len(texts)).alias("bound"))
        return frame

    def explain(self, text: str) -> list[Explanation]:
        return self._reader.explain(text)


class DatetimeType(DateType):
    kind = "datetime"
