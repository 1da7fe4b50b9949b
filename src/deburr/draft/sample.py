"""Some records of each source, and the columns in them."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from deburr.clean.fetch_time import BOOKKEEPING_KEYS, FETCH_KEYS
from deburr.clean.row_counter import INDEX_KEYS, range_of
from deburr.config.paths import fold_key
from deburr.errors import InputError
from deburr.fields.recognition import SampledColumn, hints
from deburr.read.files import read_chunks
from deburr.read.inputs import Input, find_inputs
from deburr.read.options import ReadOptions
from deburr.read.table import UNNAMED_FIRST
from deburr.values.text import clean_text

MAX_RECORDS = 3000  # of each source
MIN_DISTINCT = 0.9  # the share of the records in which an id differs
_INDEX_NAME = "row id"  # for an index that holds ids
_COUNTED = 20  # values in a row, that show a counter
_FILES, _CHUNKS, _DEPTH = 20, 3, 2


@dataclass
class Sample:
    """Records from all over a source's newest files."""

    files: list[Input] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    wrapper: dict[str, Any] = field(default_factory=dict)
    heights: Counter[str] = field(default_factory=Counter)  # the records read, by file

    @cached_property
    def fetched_at(self) -> str | None:
        keys = (*(key for record in self.records[:50] for key in record), *self.wrapper)
        return next((key for key in keys if fold_key(key.rpartition(".")[2]) in FETCH_KEYS), None)

    @cached_property
    def columns(self) -> list[SampledColumn]:
        columns: dict[str, SampledColumn] = {}
        for record in self.records:
            for path, key, values in _leaves(record, "", _DEPTH):
                column = columns.get(fold_key(path)) or columns.setdefault(
                    fold_key(path), SampledColumn(path, key)
                )
                column.values.update(values)
                column.is_list |= len(set(values)) > 1
        kept = []
        for column in columns.values():
            if self._is_index_of_ids(column):
                kept.append(replace(column, key=_INDEX_NAME))
            elif column.values and not self._is_bookkeeping(column):
                kept.append(column)
        return kept

    def _is_index_of_ids(self, column: SampledColumn) -> bool:
        """Whether it is an index or an unnamed first column that does more than count rows."""
        is_index = column.path == UNNAMED_FIRST or fold_key(column.path) in INDEX_KEYS
        per_file = len(self.records) / max(len(self.heights), 1)  # dated files repeat their ids
        if not is_index or len(column.values) < MIN_DISTINCT * per_file:
            return False
        texts = pl.Series([str(value) for value in column.values])
        sampled = range_of(texts, texts)  # its counts give way to those of the files
        return not replace(sampled, by_file=self.heights).is_counter

    def _is_bookkeeping(self, column: SampledColumn) -> bool:
        if fold_key(column.path) in BOOKKEEPING_KEYS or column.path.lower().startswith(
            tuple(hints("scraper_prefixes"))
        ):
            return True
        first = [str(value) for value in islice(column.values, _COUNTED)]
        counts_rows = any(
            first == list(map(str, range(start, start + _COUNTED))) for start in (0, 1)
        )
        return counts_rows and not column.is_named("identifier")


def samples_of(patterns: Sequence[str], locale: str | None) -> dict[str, Sample]:
    samples: dict[str, Sample] = {}
    for file in find_inputs(patterns, Path()):
        samples.setdefault(file.source_name, Sample()).files.append(file)
    for sample in samples.values():
        files = sample.files[-_FILES:]
        for file in files:
            with file.open() as stream:
                chunks = list(
                    islice(read_chunks(stream, file.name, ReadOptions(locale=locale)), _CHUNKS)
                )
            for chunk in chunks:
                batch, wanted = chunk.decode(), MAX_RECORDS // len(files) // len(chunks) + 1
                raws = batch.raw(range(0, batch.height, batch.height // wanted + 1))
                sample.records += (json.loads(raw, parse_float=Decimal) for raw in raws)
                sample.heights[file.name] += batch.height
                sample.wrapper |= chunk.wrapper
    if not any(sample.columns for sample in samples.values()):
        raise InputError("these files hold no record")
    return samples


def _leaves(record: dict[str, Any], above: str, depth: int) -> Iterator[tuple[str, str, list[Any]]]:
    for key, value in record.items():
        is_plain = not above or not re.search(r"[.\[]", key)
        path = key if not above else f"{above}.{key}" if is_plain else f'{above}["{key}"]'
        if isinstance(value, str) and value.startswith(('["', "[{", '{"', "[]")):
            with contextlib.suppress(ValueError):
                value = json.loads(value, parse_float=Decimal)
        items = value if isinstance(value, list) else [value]
        if isinstance(value, dict) and depth > 1 and len(value) < 50:
            yield from _leaves(value, path, depth - 1)
        elif not any(isinstance(item, dict | list) for item in items):
            yield path, f"{above} {key}".strip(), [v for v in map(_scalar, items) if v is not None]


def _scalar(value: Any) -> str | Decimal | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value.strip() if value.startswith("http") else clean_text(value)
    return None if value is None else Decimal(value)
