"""A batch while it is being cleaned: its segments, its columns so far, and its problems."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from deburr.clean.field import Field
from deburr.clean.nodes import Members
from deburr.clean.problems import Effect, Problems
from deburr.fields.base import Now
from deburr.fields.evaluate import Refusal
from deburr.fields.survey import Tallies
from deburr.series.decimals import plain_values
from deburr.series.rows import Columns, Mask, Positions, index, is_null, is_true, nulled

if TYPE_CHECKING:
    from deburr.clean.schema import SourceSchema

Conventions = Mapping[str, Mapping[str, str]]  # the survey's answers, by field and question


@dataclass(eq=False)
class Segment:
    """The records of one source, which are consecutive in a batch."""

    source: str
    schema: "SourceSchema"
    conventions: Conventions
    record: Members  # their top-level keys
    start: int
    height: int
    tallies: dict[str, Tallies] = field(default_factory=dict)  # by field
    taken: set[str] = field(default_factory=set)  # the top-level keys that some field reads
    searched: set[str] = field(default_factory=set)  # those in which `find_in` found a value
    set_aside: set[str] = field(default_factory=set)  # row counters and fetch times
    verbatim: set[tuple[str, ...]] = field(default_factory=set)  # paths that one reads unrepaired

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.height)


class WorkingBatch:
    def __init__(self, segments: Sequence[Segment], origin: Columns) -> None:
        self.segments, self.columns = segments, origin
        self.height = sum(segment.height for segment in segments)
        self.now: Now = None
        # These three are by field.
        self.exact: Columns = {}  # before rounding
        self.raw: Columns = {}
        self.paths: dict[str, Callable[[Positions], pl.Series]] = {}  # where these rows had it
        self.stated: Columns = {}  # by column, before `convert`, so that no rate changes an id
        self.problems: list[Problems] = []  # as they arose, so no record changes another's order
        self._blanking: dict[str, list[tuple[Segment, tuple[str, ...]]]] = {}  # codes, by field
        for segment in segments:
            for name, entry in segment.schema.spec.map.items():
                if entry.blank:
                    self._blanking.setdefault(name, []).append((segment, entry.blank))

    def frame(self, names: Iterable[str]) -> pl.DataFrame:
        return pl.DataFrame([self.columns[name].alias(name) for name in names])

    def evaluate(self, exprs: Sequence[pl.Expr], reads: Iterable[str]) -> list[pl.Series]:
        """The result of each expression over these columns, from one query."""
        if not exprs:
            return []
        named = [expr.alias(f"_result {at}") for at, expr in enumerate(exprs)]
        frame = self.frame({"_row", *reads})
        return frame.with_columns_seq(named).get_columns()[frame.width :]

    def add(self, problems: Iterable[Problems]) -> None:
        split = (part for block in problems for part in self._by_effect(block))
        self.problems += [block for block in split if len(block.rows)]

    def _by_effect(self, block: Problems) -> list[Problems]:
        """Set apart the problems for which a source's `blank` keeps the record."""
        if block.effect != "reject" or block.field not in self._blanking:
            return [block]
        is_kept = np.zeros(len(block.rows), bool)
        for segment, codes in self._blanking[block.field]:
            is_listed = np.array([refusal.code in codes for refusal in block.refusals])
            is_own = (block.rows >= segment.start) & (block.rows < segment.rows.stop)
            is_kept |= is_own & is_listed[0 if block.which is None else block.which]
        return [block.only(~is_kept), block.only(is_kept)._replace(effect="blank")]

    def report(self, name: str, fails: pl.Series | Mask, refusal: Refusal, effect: Effect) -> None:
        """Add a problem with a field for the rows where `fails` is true."""
        if fails.any():
            rows = np.flatnonzero(is_true(fails) if isinstance(fails, pl.Series) else fails)
            path = self.paths[name](rows) if name in self.paths else None
            value = self.raw[name][index(rows)] if name in self.raw else self.shown([name], rows)
            self.add([Problems(rows, name, effect, [refusal], path=path, value=value)])

    def shown(self, names: Iterable[str], rows: Positions) -> pl.Series | None:
        """These columns' values in words, for each of the rows."""
        names, at = [name for name in dict.fromkeys(names) if name in self.columns], index(rows)
        values = zip(*(plain_values(self.columns[name][at]) for name in names), strict=True)
        shown = [", ".join(f"{n}={v}" for n, v in zip(names, row, strict=True)) for row in values]
        return pl.Series(shown, dtype=pl.String) if shown else None

    def failed(self, name: str) -> Mask | None:
        """Where a field has a problem that is more than a warning; None for nowhere."""
        blocks = [one for one in self.problems if one.field == name and one.effect != "warn"]
        return self._mask(blocks) if blocks else None

    def rejected(self) -> Mask:
        return self._mask([block for block in self.problems if block.effect == "reject"])

    def _mask(self, blocks: list[Problems]) -> Mask:
        mask = np.zeros(self.height, bool)
        for block in blocks:
            mask[block.rows] = True
        return mask

    def blank(self, field: Field) -> None:
        """Set a field to null where it has failed."""
        if (mask := self.failed(field.name)) is not None:
            for part, column in field.columns.items():
                if part != "raw" and (values := self.columns[column.name]).count():
                    self.columns[column.name] = nulled(values, mask)

    def unexplained_nulls(self, name: str) -> Mask | None:
        """Where a field has no value, and no problem says why; None for nowhere."""
        values = self.columns[name]
        if isinstance(values.dtype, pl.List):
            is_empty = (values.list.len() == 0).fill_null(True).to_numpy()
        elif values.null_count():
            is_empty = is_null(values)
        else:
            return None
        failed = self.failed(name)
        return is_empty if failed is None else is_empty & ~failed
