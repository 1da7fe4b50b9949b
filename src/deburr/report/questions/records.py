"""Finds whole records for questions, with only the values that some field reads."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import polars as pl

from deburr.clean.schema import Schema, SourceSchema
from deburr.config.paths import fold_key, levels_up
from deburr.report.model import Report
from deburr.report.questions.model import Question, Record
from deburr.store.run_data import RunData
from deburr.values.decimals import unpadded

_LONGEST = 200  # characters of a value
_REMEMBERED = 16  # sources

Place = tuple[str, str | None, int]  # source, file and row
Found = Iterator[tuple[Place, dict[str, str]]]


def add_records(
    questions: Sequence[Question],
    stored: RunData,
    schema: Schema,
    report: Report,
    max_partitions: int | None,
) -> None:
    """Give each question the records of its examples."""
    places = {
        one.id: [
            (source, example.file, example.row)
            for source, own in one.places.items()
            for example in own
            if any(example is shown for shown in one.examples)
        ]
        for one in questions
    }
    wanted, found = set(chain(*places.values())), {}
    for place, values in chain(
        _rejected(stored, schema, report, wanted, max_partitions),
        _kept(stored, schema, wanted, max_partitions),
    ):
        if place in wanted:
            wanted.remove(place)
            found[place] = {key: _shortened(text) for key, text in values.items()}
    for one in questions:
        one.records = [
            Record.model_construct(source=at[0], file=at[1], row=at[2], values=found[at])
            for at in dict.fromkeys(places[one.id])
            if found.get(at)
        ]


def _shortened(text: str) -> str:
    more = len(text) - _LONGEST
    return f"{text[:_LONGEST]}… ({more:,} more characters)" if more > 0 else text


def _rejected(
    stored: RunData, schema: Schema, report: Report, wanted: set[Place], limit: int | None
) -> Found:
    for frame in islice(stored.rejects(), limit) if wanted else ():
        rows = _among(frame.select("source", "file", "row", "raw", "problems"), wanted)
        for source, file, row, raw, problems in rows:
            if (source, file, row) in wanted:
                yield (source, file, row), rejected_values(schema, report, source, raw, problems)
        if not wanted:
            return


def rejected_values(
    schema: Schema, report: Report, source: str, raw: str, problems: list[dict[str, Any]]
) -> dict[str, str]:
    """Of a rejected record, by path, the texts that some field reads."""
    read, unmapped = _read_paths(schema.source(source)), report.sources[source].unmapped_keys
    values = {
        path: text
        for path, text in _leaves(_decoded(raw), "")
        if fold_key(levels_up(path)[1]) in read and path.partition(".")[0] not in unmapped
    }
    values |= {one["path"]: one["value"] for one in problems if one["path"] and one["value"]}
    return values


def _kept(stored: RunData, schema: Schema, wanted: set[Place], limit: int | None) -> Found:
    columns = {column.name for column in stored.manifest.columns}
    fields = [field.name for field in schema.read_fields if field.name in columns]
    names = [f"{name}_raw" if f"{name}_raw" in columns else name for name in fields]
    sources = {source for source, _, _ in wanted}
    own = (segment for segment in stored.manifest.segments if segment.source in sources)
    troubled = {segment.name for segment in own if segment.problems or stored.manifest.has_outliers}
    for partition in islice((one for one in stored.partitions if one.name in troubled), limit):
        if not wanted:
            return
        frame = stored.rows(partition, ["_source", "_file", "_row", *names])
        for source, file, row, *cells in _among(
            frame.select("_source", "_file", "_row", *names), wanted
        ):
            pairs = zip(fields, cells, strict=True)
            yield (
                (source, file, row),
                {name: str(unpadded(cell)) for name, cell in pairs if cell is not None},
            )


def _among(frame: pl.DataFrame, wanted: set[Place]) -> list[tuple[Any, ...]]:
    """The rows that may be wanted, of a frame that starts with source, file and row."""
    sources, _, rows = zip(*wanted, strict=True)
    return frame.filter(pl.nth(0).is_in(set(sources)) & pl.nth(2).is_in(set(rows))).rows()


@lru_cache(maxsize=_REMEMBERED)
def _read_paths(source: SourceSchema) -> set[str]:
    """The folded paths whose whole value some field reads."""
    paths: list[str] = []
    for name, own in source.fields.items():
        entry, spec = own.entry, own.field.spec
        if entry and (entry.paths or entry.join or entry.value is not None):
            paths += (*entry.paths, *entry.join)
        else:
            paths += (name, *spec.aliases, *(k for k in spec.find_in if k not in source.fields))
        paths += entry.aliases if entry else ()
    return {fold_key(levels_up(path)[1]) for path in paths}


def _decoded(raw: str) -> Any:
    try:
        record = json.loads(raw, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _leaves(record: dict[str, Any], above: str) -> Iterator[tuple[str, str]]:
    """The texts by path. Lists of objects are left out, since a field may read only a part."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{above}{key}.")
        elif texts := [
            v for v in (value if isinstance(value, list) else [value]) if isinstance(v, str)
        ]:
            yield above + key, " | ".join(texts)
