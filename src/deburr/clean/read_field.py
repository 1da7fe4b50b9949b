"""Reads one field for a whole batch.

Each segment has its own locations for the field. The first locations of all segments are read
together, as far as they are read alike. Then come the second ones, for the records that still have
no value, and so on. So the cost of a batch does not grow with its number of sources.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.clean.candidates import Candidate, candidates_of
from deburr.clean.field import Field, Rewrite
from deburr.clean.hooks import Supplied, merged_supplies, node_for, run_hooks, supplied_by
from deburr.clean.locate import Location, constant
from deburr.clean.nodes import Node
from deburr.clean.problems import Problems
from deburr.clean.read_location import (
    LocationResult,
    Method,
    read_location,
    refused_values,
)
from deburr.clean.tallies import count_without_value, tally_labels, tally_votes
from deburr.clean.working import Segment, WorkingBatch
from deburr.dataset import DTYPES
from deburr.fields.base import BESIDE, Now
from deburr.fields.evaluate import Refusal
from deburr.fields.survey import Tallies
from deburr.read.batch import Cells
from deburr.series.decimals import plain_values
from deburr.series.distinct import Distinct
from deburr.series.rows import (
    Columns,
    Mask,
    Positions,
    index,
    is_null,
    is_true,
    nulled,
    overlaid,
)

_MISFIT = Refusal(
    "wrong_structure", "a value stands where an object belongs", "check the path in map"
)


class FieldResult(NamedTuple):
    values: Columns  # the type's columns and `raw`, before rounding and checks
    problems: list[Problems]
    supplied: Supplied  # what its hooks gave to other fields
    tallies: dict[Segment, Tallies]
    paths: "_Paths"


class _Paths:
    """Tells at which path each record had a field."""

    def __init__(self, name: str, height: int) -> None:
        self._paths, self._chosen = [name], np.zeros(height, np.uint32)

    def note(self, path: str, rows: Positions) -> None:
        self._chosen[rows] = len(self._paths)
        self._paths.append(path)

    def __call__(self, rows: Positions) -> pl.Series:
        return pl.Series(self._paths, dtype=pl.String)[index(self._chosen[rows])]


class FieldReader:
    """Gathers one field's values for a batch, location by location."""

    def __init__(self, field: Field, batch: WorkingBatch) -> None:
        self._field, self._batch = field, batch
        self._pieces: list[tuple[Positions, Columns]] = []
        self._is_open = np.ones(batch.height, bool)
        self._has_raw = np.zeros(batch.height, bool)
        self._misfits: list[tuple[Problems, Mask]] = []  # each with those of its rows that count
        self._result = FieldResult({}, [], {}, {}, _Paths(field.name, batch.height))

    def read(self, candidates: Sequence[Sequence[Candidate]]) -> FieldResult:
        """`candidates` has each segment's, in the order to try."""
        field, result = self._field, self._result
        for rank in range(max(map(len, candidates), default=0)):
            groups: dict[Method, list[Candidate]] = {}
            for own in candidates:
                if rank < len(own) and (not rank or self._is_open[own[0].segment.rows].any()):
                    groups.setdefault(own[rank].method, []).append(own[rank])
            for method, members in groups.items():
                self._read_together(members, method, is_first=not rank)
        result.problems.extend(block.only(is_kept) for block, is_kept in self._misfits)
        for block in result.problems:
            count_without_value(result.tallies, block, self._batch.segments)
        values = self._values()
        if field.spec.default is not None:
            values = self._with_default(values)
        result = result._replace(values=values)
        return _after_hooks(field, result, self._batch) if field.after else result

    def _read_together(self, members: list[Candidate], method: Method, *, is_first: bool) -> None:
        segments, result = [member.segment for member in members], self._result
        rows = np.concatenate([np.arange(s.start, s.start + s.height) for s in segments])
        node = Node.stacked([m.location.node for m in members], [s.height for s in segments])
        is_open = self._is_open[rows]
        own_type, is_wanted = method.evaluator.parser.type, is_open
        if method.finds and own_type.leaves_out:
            is_wanted = is_open & self._is_shared(members, own_type.leaves_out)
        read = read_location(
            self._field,
            node if is_first and is_wanted is is_open else node.of_records(is_wanted),
            method,
            len(rows),
            self._now(rows),
            self._beside(own_type.needs, rows),
        )
        if method.finds:  # a text that gave nothing is not this field's
            read.values["raw"] = nulled(read.values["raw"], ~read.is_present)
        has_raw = ~is_null(read.values["raw"])
        takes = (
            is_open if is_first else is_open & (read.is_present | (has_raw & ~self._has_raw[rows]))
        )
        self._note_origins(members, rows, takes, finds=method.finds)
        for block in read.problems:
            result.problems.append(
                block._replace(rows=rows[block.rows], path=result.paths(rows[block.rows]))
            )
        if is_first:
            self._pieces.append((rows, read.values))
        else:
            at = index(np.flatnonzero(takes))
            self._pieces.append(
                (rows[takes], {name: column[at] for name, column in read.values.items()})
            )
        self._is_open[rows] = is_open & ~read.is_present
        self._has_raw[rows] |= has_raw
        tally_votes(result.tallies, read.evidence, segments, self._field.type.counted_only)
        if not (own_type.reads_anything or method.finds) and members[0].location.origin == "input":
            tally_labels(result.tallies, read.evidence, segments)
        merged_supplies(result.supplied, read.supplied, rows)

    def _note_origins(
        self, members: list[Candidate], rows: Positions, takes: Mask, *, finds: bool
    ) -> None:
        """Note the location of each value that is taken, and what did not fit on the way there."""
        for block, is_kept in self._misfits:  # an earlier location's no longer count
            is_kept &= ~np.isin(block.rows, rows[takes])
        start = 0
        for segment, location, _ in members:
            taken = np.flatnonzero(takes[start : (start := start + segment.height)]) + segment.start
            self._result.paths.note(location.path, taken)
            self._note_misfits(segment, location)
            if finds and len(taken):
                segment.searched.update(location.keys)

    def _beside(self, names: tuple[str, ...], rows: Positions) -> pl.Series | None:
        """These fields' values for each row, as a parser gets them before its text."""
        if not names:
            return None
        values = (self._batch.exact[name][index(rows)] for name in names)
        texts = (pl.lit(one.list.first() if one.dtype == pl.List else one) for one in values)
        return pl.select(pl.concat_str([one.fill_null("") + BESIDE for one in texts])).to_series()

    def _is_shared(self, members: list[Candidate], names: tuple[str, ...]) -> Mask:
        """Where one of these fields came from the same text. Only there is its rest this one's."""
        masks = []
        for segment, location, _ in members:
            rows = np.arange(segment.start, segment.start + segment.height)
            paths, raw = self._batch.paths, self._batch.raw
            same = [
                is_true(paths[name](rows) == location.path) & ~is_null(raw[name][segment.rows])
                for name in names
            ]
            masks.append(np.logical_or.reduce(same))
        return np.concatenate(masks)

    def _now(self, rows: Positions) -> Now:
        now = self._batch.now
        return (
            now[index(rows)]
            if isinstance(now, pl.Series) and self._field.type.uses_fetch_time
            else now
        )

    def _note_misfits(self, segment: Segment, location: Location) -> None:
        for node in location.misfits:
            assert node.rows is not None
            rows, field = node.rows.to_numpy() + segment.start, self._field
            block = Problems(
                rows, field.name, field.effect, [_MISFIT], None, location.path, node.text
            )
            self._misfits.append((block, self._is_open[rows]))

    def _values(self) -> Columns:
        field, height = self._field, self._batch.height
        if len(self._pieces) == 1 and len(self._pieces[0][0]) == height:
            return self._pieces[0][1]
        kinds = field.type.parsed_columns
        dtypes = {
            n: pl.List(DTYPES[k]) if field.spec.is_list else DTYPES[k] for n, k in kinds.items()
        }
        return overlaid(self._pieces, dtypes | {"raw": pl.String}, height)

    def _with_default(self, values: Columns) -> Columns:
        """Give the default to the records that state no value. An unreadable one is a value."""
        field, is_absent = self._field, is_null(values["value"])
        for block in self._result.problems:
            is_absent[block.rows] = False
        self._is_open, self._pieces = is_absent, [(np.arange(len(is_absent)), values)]
        groups: dict[Method, list[Candidate]] = {}
        for segment in self._batch.segments:
            if is_absent[segment.rows].any():
                node = constant(field.spec.default, segment.height)
                default = Location("", node, label=None, origin="default")
                for one in candidates_of(segment, segment.schema.fields[field.name], [default]):
                    groups.setdefault(one.method, []).append(one)
        for method, members in groups.items():
            self._read_together(members, method, is_first=False)
        return self._values() | {"raw": values["raw"]}


def read_final(field: Field, node: Node, height: int) -> LocationResult:
    """Read values that a hook gave in the field's own terms."""
    rewrite = Rewrite(separator=field.spec.separator if field.spec.is_list else None)
    return read_location(
        field, node, Method(field.evaluator(field.final_context), rewrite), height, None
    )


def _after_hooks(field: Field, result: FieldResult, batch: WorkingBatch) -> FieldResult:
    values, raw = result.values, result.values["raw"]
    outcome = run_hooks(field.after, plain_values(values["value"]), field.name, field.config.fields)
    read, each = read_final(field, node_for(outcome.values), batch.height), Distinct(raw, None)
    result.problems.extend(
        read.problems + refused_values(field, outcome.refusals, each, Node(Cells(raw)))
    )
    supplied = supplied_by(outcome.others, each, None)
    return result._replace(
        values=values | {"value": read.values["value"]}, supplied=result.supplied | supplied
    )
