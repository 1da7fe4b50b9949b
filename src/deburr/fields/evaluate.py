"""Runs a parser over a column: by its column path where that works, and else value by value."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from deburr.dataset import DTYPES
from deburr.errors import ParseError
from deburr.fields.base import NOTHING, Fix, Now, Parsed, Parser
from deburr.series.decimals import series_of
from deburr.series.rows import FEW, Columns, Positions, dtypes_of, index, is_null, nulls, overlaid

_REMEMBERED = 20_000  # values, for each parser
_LONGEST_REMEMBERED = 200  # characters
_ABSENT = NOTHING, None


class Refusal(NamedTuple):
    """Why a value cannot be read, and the settings that would help."""

    code: str
    message: str
    hint: str = ""
    fixes: tuple[Fix, ...] = ()


class Evaluated(NamedTuple):
    values: Columns
    evidence: Columns
    refusals: dict[int, Refusal]  # by position


class Evaluator:
    """A parser, with a memory of the values that it has read."""

    def __init__(self, parser: Parser[Any]) -> None:
        self.parser = parser
        kinds = parser.type.parsed_columns
        self.dtypes = {name: DTYPES[kind] for name, kind in kinds.items()}
        self._questions = dict.fromkeys(parser.type.questions, pl.String)
        self._remembered = lru_cache(_REMEMBERED)(self._outcome)

    def evaluate(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Evaluated:
        """Read every text that is not null."""
        is_worthwhile = len(texts) > FEW or self.parser.is_trivial
        column = self.parser.parse_bulk(texts, is_json, now) if is_worthwhile else None
        if column is None:
            return self.one_by_one(texts, is_json, now)
        height = len(texts)
        values = _completed(column.values, self.dtypes, height)
        bulk = Evaluated(values, _completed(column.evidence, self._questions, height), {})
        if values["value"].count() == texts.count():
            return bulk
        is_unread = is_null(column.values.get("is_read", values["value"]))
        left = np.flatnonzero(is_unread & ~is_null(texts))
        rest = self.one_by_one(*select_rows(texts, is_json, now, left))
        return joined([(np.arange(height), bulk), (left, rest)], height)

    def one_by_one(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Evaluated:
        flags = [False] * len(texts) if is_json is None else is_json.to_list()
        remembered, fresh = self._remembered, self._outcome
        outcomes = [
            _ABSENT
            if text is None
            else (remembered if len(text) < _LONGEST_REMEMBERED else fresh)(text, flag, time)
            for text, flag, time in zip(texts.to_list(), flags, _each(now, len(texts)), strict=True)
        ]
        return Evaluated(
            _columns([parsed.values for parsed, _ in outcomes], self.dtypes),
            _columns([parsed.evidence for parsed, _ in outcomes], self._questions),
            {at: refusal for at, (_, refusal) in enumerate(outcomes) if refusal},
        )

    def _outcome(self, text: str, is_json: bool, now: date | None) -> tuple[Parsed, Refusal | None]:
        try:
            return self.parser.parse(text, bool(is_json), now), None
        except ParseError as error:
            refusal = Refusal(error.code, error.message, error.hint, (*self.parser.fixes(error),))
            return Parsed({}, self.parser.evidence_of(error)), refusal


def select_rows(
    texts: pl.Series, is_json: pl.Series | None, now: Now, positions: Positions
) -> tuple[pl.Series, pl.Series | None, Now]:
    """The arguments of `evaluate`, for some of the rows."""
    rows = index(positions)
    own_now = now[rows] if isinstance(now, pl.Series) else now
    return texts[rows], None if is_json is None else is_json[rows], own_now


def joined(parts: Sequence[tuple[Positions, Evaluated]], height: int) -> Evaluated:
    """The results for some rows each, as one for all rows. A later part wins."""
    first = parts[0][1]
    return Evaluated(
        overlaid([(rows, one.values) for rows, one in parts], dtypes_of(first.values), height),
        overlaid([(rows, one.evidence) for rows, one in parts], dtypes_of(first.evidence), height),
        {int(rows[at]): refusal for rows, one in parts for at, refusal in one.refusals.items()},
    )


def _completed(columns: Mapping[str, pl.Series], dtypes: Mapping[str, Any], height: int) -> Columns:
    return {n: columns[n] if n in columns else nulls(dtype, height) for n, dtype in dtypes.items()}


def _columns(rows: list[Mapping[str, Any]], dtypes: Mapping[str, Any]) -> Columns:
    return {
        name: series_of([row.get(name) for row in rows], dtype) for name, dtype in dtypes.items()
    }


def _each(now: Now, count: int) -> list[date | None]:
    if not isinstance(now, pl.Series):
        return [now] * count
    return [time or day for time, day in now.struct.unnest().iter_rows()]
