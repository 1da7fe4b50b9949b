"""Some records of each source, and the columns in them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from deburr.clean import schema_org
from deburr.clean.each import items_of
from deburr.clean.fetch_time import BOOKKEEPING_KEYS, FETCH_KEYS
from deburr.clean.row_counter import INDEX_KEYS, range_of
from deburr.config.paths import UP, fold_key, levels_up, steps_of
from deburr.draft.infer import guess_of
from deburr.draft.leaves import MAX_MEMBERS, Record, leaves_of
from deburr.draft.nesting import likely_each, with_named_keys
from deburr.draft.reading import first_chunks, options_for, records_at
from deburr.errors import InputError
from deburr.fields.recognition import SampledColumn, hints
from deburr.read.batch import RawBatch
from deburr.read.inputs import Input, find_inputs
from deburr.read.options import ReadOptions
from deburr.read.table import UNNAMED_FIRST

MAX_RECORDS = 3000  # of each source
MIN_DISTINCT = 0.9  # the share of the records in which an id differs
_INDEX_NAME = "row id"  # for an index that holds ids
_COUNTED = 20  # values in a row, that show a counter
_FILES = 20
_MIN_FILLED = 0.05  # the share of the records that have a deep or labelled value


@dataclass
class Sample:
    """Records from all over a source's newest files."""

    files: list[Input]
    options: ReadOptions
    question: str | None = None  # about the options
    parents: list[Record] = field(default_factory=list)  # the records before `each`
    records: list[Record] = field(default_factory=list)  # as fields see them, after `each`
    wrapper: dict[str, Any] = field(default_factory=dict)
    heights: Counter[str] = field(default_factory=Counter)  # the records read, by file

    @cached_property
    def fetched_at(self) -> str | None:
        keys = (*(key for record in self.records[:50] for key in record), *self.wrapper)
        found = (key for key in keys if fold_key(key.rpartition(".")[2]) in FETCH_KEYS)
        return next((levels_up(key)[1] for key in found), None)

    @cached_property
    def columns(self) -> list[SampledColumn]:
        columns: dict[tuple[int, str], SampledColumn] = {}
        for record in self.records:
            seen: dict[str, set[str | Decimal]] = {}  # a label may stand twice in its list
            for path, key, values in leaves_of(record):
                place = levels_up(path)[0], fold_key(path)
                column = columns.get(place) or columns.setdefault(place, SampledColumn(path, key))
                column.values.update(values)
                seen.setdefault(path, set()).update(values)
                column.is_list |= len(seen[path]) > 1
        kept, members = [], Counter(map(_top_key, columns.values()))
        for column in columns.values():
            if self._is_index_of_ids(column):
                kept.append(replace(column, key=_INDEX_NAME))
            elif column.path == "value" and "{make}" in (self.options.each or ""):
                kept.append(replace(column, key="price"))  # only prices make an object keyed
            elif column.values and not (
                self._is_bookkeeping(column) or self._is_rare(column, members)
            ):
                kept.append(column)
        return kept

    def _is_rare(self, column: SampledColumn, members: Counter[str]) -> bool:
        """Whether few records have it, and it lies deep or among an object's many keys."""
        is_deep = len(steps_of(levels_up(column.path)[1])) > 2
        is_one_of_many = members[_top_key(column)] > MAX_MEMBERS
        return (is_deep or is_one_of_many) and column.values.total() < _MIN_FILLED * len(
            self.records
        )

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
        if schema_org.TYPE in self.records[0]:  # a list's `position` is the site's, not ours
            return False
        first = [str(value) for value in islice(column.values, _COUNTED)]
        counts_rows = any(
            first == list(map(str, range(start, start + _COUNTED))) for start in (0, 1)
        )
        return counts_rows and not column.is_named("identifier")


def _top_key(column: SampledColumn) -> str:
    return levels_up(column.path)[1].partition(".")[0]


def samples_of(patterns: Sequence[str], locale: str | None) -> dict[str, Sample]:
    files: dict[str, list[Input]] = {}
    for file in find_inputs(patterns, Path()):
        files.setdefault(file.source_name, []).append(file)
    samples = {name: _sample_of(own, locale) for name, own in files.items()}
    if not any(sample.columns for sample in samples.values()):
        raise InputError("these files hold no record")
    return samples


def _sample_of(files: list[Input], locale: str | None) -> Sample:
    options, question = options_for(files[-1], locale)
    sample = _read(files, options)
    if options.columns:
        sample = _read(files, options._replace(columns=_names_by_type(sample)))
    if each := likely_each(sample.records):
        sample = _read(files, sample.options._replace(each=each))
        if (named := with_named_keys(each, sample.records)) != each:
            sample = _read(files, sample.options._replace(each=named))
    sample.question = question
    return sample


def _names_by_type(sample: Sample) -> tuple[str, ...]:
    """Names for the columns of a table without a header. An empty column keeps its number."""
    locale, uses, names = sample.options.locale, Counter[str](), {}
    for column in sample.columns:
        kind = guess_of(column, locale).spec["type"]
        uses[name := hints("column_names").get(kind, kind)] += 1
        names[column.path] = name if uses[name] == 1 else f"{name}_{uses[name]}"
    return tuple(names.get(name, name) for name in sample.options.columns)


def _read(all_files: list[Input], options: ReadOptions) -> Sample:
    sample, files = Sample(all_files, options), all_files[-_FILES:]
    for file in files:
        chunks = first_chunks(file, options)
        for chunk in chunks:
            batch, wanted = chunk.decode(), MAX_RECORDS // len(files) // len(chunks) + 1
            if schema_org.may_hold_items(batch, has_each=bool(options.each)):
                batch = schema_org.opened(batch, ())
            items = items_of(batch, options.each, None)[0] if options.each else batch
            step = items.height // wanted + 1
            raws = records_at(batch, range(0, batch.height, step))
            rows = range(0, items.height, step)
            if options.each:
                sample.records += _with_ancestors(items, rows)
            else:
                sample.records += (record | _names_in(chunk.wrapper) for record in raws)
            sample.parents += raws
            sample.heights[file.name] += items.height
            sample.wrapper |= chunk.wrapper
    return sample


def _with_ancestors(items: RawBatch, rows: range) -> list[Record]:
    """The items, with `../` before every key of an ancestor."""
    records: list[Record] = [{} for _ in rows]
    for key, (texts, flags) in items.columns.items():
        for record, row in zip(records, rows, strict=True):
            if (text := texts[row]) is not None:
                is_json = flags is not None and flags[row]
                record[key] = json.loads(text, parse_float=Decimal) if is_json else text
    return records


def _names_in(wrapper: Mapping[str, str]) -> Record:
    """What a wrapper is called, such as the shop of a feed."""
    deepest_first = sorted(wrapper, key=lambda path: -path.count("."))
    keys = {path.rpartition(".")[2]: wrapper[path] for path in deepest_first}
    return {UP + key: keys[key].strip('"') for key in hints("naming_keys") if key in keys}
