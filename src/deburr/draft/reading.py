"""Finds the settings without which a file cannot be read: `records` and `columns`."""

import json
from decimal import Decimal
from itertools import chain, islice

from deburr.draft.leaves import Record
from deburr.draft.nesting import are_priced, is_listed
from deburr.read.batch import Chunk, RawBatch
from deburr.read.files import read_chunks
from deburr.read.inputs import Input
from deburr.read.json_shape import ITSELF
from deburr.read.limits import CHUNK_BYTES
from deburr.read.options import ReadOptions, UnclearRecords
from deburr.read.sqlite import SQLITE_MAGIC, proposed_records
from deburr.read.stream import unpacked
from deburr.read.table import MissingHeader

_CHUNKS = 3
_COMPARED = 100  # records of each list


def first_chunks(file: Input, options: ReadOptions) -> list[Chunk]:
    with file.open() as stream:
        return list(islice(read_chunks(stream, file.name, options), _CHUNKS))


def records_at(batch: RawBatch, rows: range) -> list[Record]:
    return [json.loads(raw, parse_float=Decimal) for raw in batch.raw(rows)]


def options_for(file: Input, locale: str | None) -> tuple[ReadOptions, str | None]:
    """Options that read the file, and a question if they involve a choice."""
    options = ReadOptions(locale=locale)
    try:
        with file.open() as stream:
            blocks = unpacked(stream, file.name, CHUNK_BYTES)
            if (first := next(blocks, b"")).startswith(SQLITE_MAGIC):
                records = proposed_records(chain([first], blocks), file.name)
                return options._replace(records=records), None
        first_chunks(file, options)
    except MissingHeader as error:
        # Not `column_1`, which is the name of an index.
        columns = tuple(f"cell_{number + 1}" for number in range(error.width))
        question = "the file has no header; what are its columns called?"
        return options._replace(columns=columns), question
    except UnclearRecords as error:
        if not (choices := error.choices):
            raise
        best = max(choices, key=lambda path: _merit(file, options._replace(records=path)))
        others = ", ".join(repr(path) for path in choices if path != best)
        question = f"are the records at {best!r}? It is the likeliest, beside {others}."
        return options._replace(records=best), question if others else None
    return options, None


def _merit(file: Input, options: ReadOptions) -> tuple[int, ...]:
    """How likely `records` is right: no decoy, with prices, usually named, and then the largest."""
    path = options.records or ""
    batches = [chunk.decode() for chunk in first_chunks(file, options)]
    records = [r for one in batches for r in records_at(one, range(min(one.height, _COMPARED)))]
    is_priced = are_priced(records)
    return (
        not is_listed(path, "decoy_lists"),
        is_priced,
        is_priced and path == ITSELF,
        is_listed(path, "record_lists"),
        sum(cells.text.count() for one in batches for cells in one.columns.values()),
    )
