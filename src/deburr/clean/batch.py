"""Cleans one batch, as a pure function of its records and its sources' conventions."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.clean.candidates import candidates_of
from deburr.clean.fetch_time import FETCH_KEYS, FETCHED_AT, FileTime, fetch_times
from deburr.clean.hooks import Supplied, node_for, supplied_to
from deburr.clean.items import Items, item_numbers
from deburr.clean.locate import Location, locations_of, longer_texts
from deburr.clean.nodes import Members, Node
from deburr.clean.problems import Problems, problem_frame
from deburr.clean.read_field import FieldReader, read_final
from deburr.clean.record_hooks import after_cleaning
from deburr.clean.row_counter import counts_rows, index_ranges
from deburr.clean.schema import Schema
from deburr.clean.survey import SourceEvidence
from deburr.clean.unmapped import extra_json, extra_problems
from deburr.clean.working import Conventions, Segment, WorkingBatch
from deburr.config.paths import fold_key
from deburr.fields.evaluate import Refusal
from deburr.read.batch import RawBatch, joined
from deburr.series.rows import Columns, Mask, dtypes_of, index, is_null, numbered, overlaid

_NO_WARNINGS = pl.Series([[]], dtype=pl.List(pl.String))


class FileRecords(NamedTuple):
    """Some records of one file."""

    items: Items
    name: str | None
    time: FileTime

    @property
    def batch(self) -> RawBatch:
        return self.items.batch


class SourceRecords(NamedTuple):
    source: str
    files: list[FileRecords]
    conventions: Conventions


class BatchResult(NamedTuple):
    """A batch as it was cleaned, with a row for every record, the rejected ones too."""

    rows: pl.DataFrame
    keys: pl.DataFrame
    raw: Columns  # by field
    is_rejected: Mask
    problems: pl.DataFrame | None
    evidence: list[SourceEvidence]  # these two are by source
    unmapped: list[Counter[str]]


def clean_batch(schema: Schema, sources: Sequence[SourceRecords]) -> BatchResult:
    batch = _started(schema, sources)
    _read_fetch_times(schema, batch, [file for source in sources for file in source.files])
    _read_fields(schema, batch)
    schema.rules.finish(batch, [field.name for field in schema.read_fields])
    schema.rules.compute(batch)
    if schema.after:
        _run_after_hooks(schema, batch)
    schema.rules.check_record(batch)
    compared, unmapped = _note_unmapped_keys(schema, batch)

    problems = problem_frame(blocks) if (blocks := batch.problems) else None
    if problems is not None and schema.after:  # a computed field may have the same problem twice
        problems = problems.unique(maintain_order=True)
    has_warnings = any(block.effect != "reject" for block in blocks)
    batch.columns["_warnings"] = _warnings(problems if has_warnings else None, batch.height)
    files = batch.columns["_file"]
    return BatchResult(
        batch.frame(dict.fromkeys([*schema.columns, *batch.columns.keys() & {"_item"}])),
        schema.keys.of(batch, compared),
        batch.raw,
        batch.rejected(),
        problems,
        [SourceEvidence(s.tallies, index_ranges(s.record, files[s.rows])) for s in batch.segments],
        unmapped,
    )


def _started(schema: Schema, sources: Sequence[SourceRecords]) -> WorkingBatch:
    """A batch with the raw records and their origin."""
    segments, problems, start = [], list[Problems](), 0
    for source in sources:
        raw = joined([file.batch for file in source.files])
        first = start
        for file in source.files:
            problems += (block._replace(rows=block.rows + first) for block in file.items.problems)
            first += file.batch.height
        record = Members({key: Node(cells) for key, cells in raw.columns.items()})
        segments.append(
            Segment(
                source.source,
                schema.source(source.source),
                source.conventions,
                record,
                start,
                raw.height,
            )
        )
        segments[-1].taken.update(key for file in source.files for key in file.items.wrapper_keys)
        start += raw.height
    files = [(source.source, file) for source in sources for file in source.files]
    of_file = index(np.repeat(np.arange(len(files)), [file.batch.height for _, file in files]))
    positions = np.concatenate([file.batch.positions.to_numpy() for _, file in files])
    origin = {
        "_source": pl.Series([name for name, _ in files], dtype=pl.String)[of_file],
        "_file": pl.Series([file.name for _, file in files], dtype=pl.String)[of_file],
        "_row": pl.Series(positions.astype(np.int64) + 1),
    }
    if "_item" in schema.columns or any(file.batch.has_items for _, file in files):
        numbers = np.concatenate([item_numbers(file.batch) for _, file in files])
        origin["_item"] = pl.Series(numbers, dtype=pl.Int64)
    batch = WorkingBatch(segments, origin)
    batch.add(problems)
    return batch


def _read_fetch_times(schema: Schema, batch: WorkingBatch, files: list[FileRecords]) -> None:
    candidates, own = [], None
    for segment in batch.segments:
        fetch_time = segment.schema.fetch_time
        locations = fetch_time.locations(segment.record)
        segment.set_aside.update(
            key for one in locations if one.path in segment.record for key in one.keys
        )
        candidates.append(candidates_of(segment, fetch_time.field, locations))
    # Only where the config names the key is it a problem that a time is absent or unreadable.
    is_expected = np.repeat(
        [bool(s.schema.fetch_time.key) for s in batch.segments], [s.height for s in batch.segments]
    )
    is_absent = is_expected
    if any(candidates):
        result = FieldReader(schema.fetch_time, batch).read(candidates)
        own, is_absent = result.values["value"], is_expected & is_null(result.values["raw"])
        batch.add(block.only(is_expected[block.rows]) for block in result.problems)
    times, heights = [file.time for file in files], [file.batch.height for file in files]
    batch.columns[FETCHED_AT], batch.now = fetch_times(own, times, heights)
    if is_absent.any():
        is_absent = is_absent & np.repeat([time.stated is None for time in times], heights)
        for segment in batch.segments:
            key, rows = segment.schema.fetch_time.key, np.flatnonzero(is_absent[segment.rows])
            refusal = Refusal("required", f"the record has no key {key!r}", "check fetched_at")
            batch.add([Problems(rows + segment.start, FETCHED_AT, "warn", [refusal], path=key)])


def _read_fields(schema: Schema, batch: WorkingBatch) -> None:
    located = [_located(segment) for segment in batch.segments]
    supplied: Supplied = {}
    for field in schema.read_fields:
        name, candidates = field.name, []
        for segment, (locations, shared) in zip(batch.segments, located, strict=True):
            own = locations[name]
            if name in supplied:
                own = [
                    *own,
                    Location(
                        "", supplied_to(supplied[name], segment.rows), label=None, origin="hook"
                    ),
                ]
            candidates.append(candidates_of(segment, segment.schema.fields[name], own, shared))
        result = FieldReader(field, batch).read(candidates)
        batch.columns |= {
            column.name: result.values[part] for part, column in field.columns.items()
        }
        batch.exact[name], batch.raw[name] = result.values["value"], result.values["raw"]
        batch.paths[name] = result.paths
        batch.add(result.problems)
        for segment, tallies in result.tallies.items():
            segment.tallies[name] = tallies
        if name in schema.converters:
            schema.converters[name].apply(batch, result.values)
        supplied = result.supplied | supplied


def _located(segment: Segment) -> tuple[dict[str, list[Location]], set[str]]:
    """Each field's locations, and the paths that several fields of one type share."""
    fields, record = segment.schema.fields, segment.record
    direct = {name: locations_of(own, record, segment.height) for name, own in fields.items()}
    locations, readers = {}, Counter[tuple[str, str]]()
    for name, own in fields.items():
        locations[name] = direct[name] + longer_texts(name, fields, record, direct)
        for location in direct[name]:
            segment.taken.update(location.keys)
            if own.field.type.is_verbatim:
                segment.verbatim.add((*location.keys[:1], *location.trail))
            if own.field.type.sharing_codes:
                readers[own.field.spec.type, location.path] += 1
    return locations, {path for (_, path), count in readers.items() if count > 1}


def _run_after_hooks(schema: Schema, batch: WorkingBatch) -> None:
    """Let the hooks see each valid record, and read, round and check what they change."""
    is_skipped, fields = batch.rejected(), {field.name: field for field in schema.read_fields}
    for name, field in fields.items():
        if field.spec.required:  # so that a hook can count on these
            is_skipped |= is_null(batch.columns[name])
    skipped = set(np.flatnonzero(is_skipped).tolist())
    changes, problems = after_cleaning(schema.after, batch.frame(batch.columns), skipped, fields)
    batch.add(problems)
    for name, values in changes.items():
        rows = np.array(list(values))
        read = read_final(fields[name], node_for(list(values.values())), len(rows))
        batch.add(block._replace(rows=rows[block.rows]) for block in read.problems)
        new = {"value": read.values["value"]}
        old = {"value": batch.columns[name].cast(new["value"].dtype)}
        both = overlaid([(np.arange(batch.height), old), (rows, new)], dtypes_of(new), batch.height)
        batch.exact[name] = batch.columns[name] = both["value"]
        schema.rules.finish(batch, [name], only=rows)
    if changes:
        schema.rules.compute(batch)


def _note_unmapped_keys(
    schema: Schema, batch: WorkingBatch
) -> tuple[list[Members], list[Counter[str]]]:
    """Keep or refuse the keys that no field takes, and count them for each segment.

    Also gives each segment's keys that say something of the item: all but counters and fetch times.
    """
    compared, counts, kept = [], [], []
    for segment in batch.segments:
        record, policy = segment.record, segment.schema.spec.extra
        others = (key for key in record if key not in segment.taken)
        segment.set_aside.update(
            key
            for key in others
            if fold_key(key) in FETCH_KEYS or counts_rows(key, segment.conventions)
        )
        compared.append(
            Members({k: node for k, node in record.items() if k not in segment.set_aside})
        )
        used = segment.taken | segment.searched
        extra = {key: node for key, node in compared[-1].items() if key not in used}
        counts.append(+Counter({key: node.text.count() for key, node in extra.items()}))
        if policy == "reject":
            batch.add(extra_problems(extra, segment.start))
        if "_extra" in schema.columns:
            kept.append(extra_json(extra if policy == "keep" else {}, segment.height))
    if kept:
        batch.columns["_extra"] = pl.concat(kept, rechunk=True)
    return compared, counts


def _warnings(problems: pl.DataFrame | None, height: int) -> pl.Series:
    if problems is None:
        return _NO_WARNINGS.new_from_index(0, height)
    kept = problems.filter(problems["effect"] != "reject")
    lines = kept.group_by("row").agg(pl.format("{}: {}", "field", "message").alias("lines"))
    order = (numbered(height) * 0).scatter(lines["row"], numbered(lines.height) + 1)
    return pl.concat([_NO_WARNINGS, lines["lines"]], rechunk=True)[order]
