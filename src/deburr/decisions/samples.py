"""Takes the records that a fix is tried on out of the archive."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from deburr.clean.batch import FileRecords
from deburr.clean.items import Items, items_in
from deburr.clean.locate import locations_of
from deburr.clean.nodes import Members, Node
from deburr.clean.schema import Schema
from deburr.errors import InputError
from deburr.read.batch import Cells, RawBatch
from deburr.report.questions import Question
from deburr.run.chunks import chunks_of
from deburr.series.rows import Positions, index
from deburr.store.archive import Archive
from deburr.store.record import InputFile

_GROUP, _OTHERS = 40, 200  # records of one chunk that have the cause, and that show side effects
_ITEMS = 2_000  # with `each`, all items of a record share its number


class Sample(NamedTuple):
    """Some records of one chunk."""

    file: InputFile
    wrapper: Mapping[str, Any]
    items: Items

    def records(self, schema: Schema) -> FileRecords:
        fetch_time, file = schema.source(self.file.source).fetch_time, self.file
        time = fetch_time.of_file(file.name, self.wrapper, file.modified)
        return FileRecords(self.items, file.name, time)

    def only(self, rows: Positions) -> "Sample":
        batch, at = self.items.batch, index(rows)
        columns = {
            key: Cells(text[at], None if is_json is None else is_json[at])
            for key, (text, is_json) in batch.columns.items()
        }
        part = RawBatch(batch.positions[at], columns, [], lambda _: [])
        return self._replace(items=self.items._replace(batch=part, problems=[]))


class SourceSamples(NamedTuple):
    groups: dict[str, list[Sample]]  # by question
    others: list[Sample]


def samples_of(
    schema: Schema, archive: Archive, files: Sequence[InputFile], questions: Sequence[Question]
) -> SourceSamples:
    """Read one source's files until each of its questions has some records."""
    found, waiting = SourceSamples({}, []), list(questions)
    for sample, numbers in _decoded(schema, archive, files):
        if not found.others:
            spread = np.linspace(0, len(numbers) - 1, _OTHERS).astype(np.int64)
            found.others.append(sample.only(np.unique(spread)))
        for question in waiting:
            if len(rows := _rows_of(question, sample, numbers, schema)):
                found.groups[question.id] = [sample.only(rows)]
        if not (waiting := [one for one in waiting if one.id not in found.groups]):
            break
    return found


def _decoded(
    schema: Schema, archive: Archive, files: Sequence[InputFile]
) -> Iterator[tuple[Sample, Positions]]:
    """Each chunk that has records, with their numbers in its file."""
    for file in files:
        before = 0
        for _, _, chunk in chunks_of(schema.config, archive, {0: file}, None):
            try:
                batch = chunk.decode()
            except InputError:
                break
            items = items_in(schema, file.source, batch, chunk.wrapper)
            numbers = items.batch.positions.to_numpy().astype(np.int64) + before + 1
            before += batch.count
            if len(numbers):
                yield Sample(file, chunk.wrapper, items), numbers


def _rows_of(question: Question, sample: Sample, numbers: Positions, schema: Schema) -> Positions:
    source, columns = sample.file.source, sample.items.batch.columns
    if places := question.places.get(source):
        own = [place.row for place in places if place.file == sample.file.name]
        return np.flatnonzero(np.isin(numbers, own))[:_ITEMS]
    masks: list[pl.Series] = []
    if question.kind == "unmapped_key" and question.subject in columns:
        masks = [columns[question.subject].text.str.strip_chars() != ""]
    elif field := schema.source(source).fields.get(question.field or ""):
        record = Members({key: Node(cells) for key, cells in columns.items()})
        keys = {key for one in locations_of(field, record, len(numbers)) for key in one.keys}
        pattern = word_pattern(question.subject)
        masks = [columns[key].text.str.contains(pattern) for key in keys & columns.keys()]
    is_member = np.logical_or.reduce([mask.fill_null(False).to_numpy() for mask in masks])
    return np.flatnonzero(is_member)[:_GROUP]


def word_pattern(phrase: str) -> str:
    """For Polars: the phrase as whole words. A capital starts a word too, as in `hourFull-time`."""
    first, capital = map(pl.escape_regex, (phrase[:1], phrase[:1].upper()))
    rest = r"\W*".join(map(pl.escape_regex, phrase[1:].split(" ")))
    return rf"((^|\P{{L}})(?i:{first})|\p{{Ll}}{capital})(?i:{rest})($|\P{{Ll}})"
