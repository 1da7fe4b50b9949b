"""Makes the records of a file ready to clean: hooks, schema.org, `each`, and the wrapper's keys."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.clean import schema_org
from deburr.clean.each import items_of
from deburr.clean.problems import Problems
from deburr.clean.record_hooks import before_cleaning
from deburr.clean.schema import Schema, SourceSchema
from deburr.config.paths import UP, fold_key, levels_up
from deburr.read.batch import Cells, RawBatch
from deburr.read.json_columns import cells_of
from deburr.series.rows import Positions, index


class Items(NamedTuple):
    batch: RawBatch
    problems: list[Problems]  # of the `before` hooks and of `each`
    parent_keys: tuple[str, ...] = ()  # of the records that `each` starts from
    wrapper_keys: tuple[str, ...] = ()  # the columns that the file's wrapper gave


def items_in(schema: Schema, name: str, batch: RawBatch, wrapper: Mapping[str, str]) -> Items:
    source, problems, failed = schema.source(name), list[Problems](), batch.positions
    if schema.before:
        batch, problems = before_cleaning(schema.before, batch)
    if schema_org.may_hold_items(batch, has_each=bool(source.spec.each)):
        batch = schema_org.opened(batch, source.named_keys)
    unreadable: list[Problems] = []
    parent_keys = tuple(batch.columns) if source.spec.each else ()
    if source.spec.each:
        needed = None if source.spec.extra == "keep" else source.named_keys
        batch, unreadable = items_of(batch, source.spec.each, needed)
    problems = [_for_items(block, failed, batch.positions) for block in problems] + unreadable
    if not wrapper:
        return Items(batch, problems, parent_keys)
    outer = _wrapper_columns(source, batch, wrapper)
    return Items(replace(batch, columns=batch.columns | outer), problems, parent_keys, tuple(outer))


def item_numbers(batch: RawBatch) -> Positions:
    """Each item's number in its record, from 1."""
    positions = batch.positions.to_numpy()
    return np.arange(1, batch.height + 1) - np.searchsorted(positions, positions)


def _for_items(block: Problems, records: pl.Series, items: pl.Series) -> Problems:
    """A problem of a record, for each of its items."""
    pairs = pl.DataFrame({"position": records[index(block.rows)]}).with_row_index("problem")
    own = items.to_frame("position").with_row_index("row")
    pairs = pairs.join(own, "position", maintain_order="left_right")
    return block._replace(
        rows=pairs["row"].to_numpy(),
        which=None if block.which is None else block.which[pairs["problem"].to_numpy()],
        value=None if block.value is None else block.value[pairs["problem"]],
    )


def _wrapper_columns(
    source: SourceSchema, batch: RawBatch, wrapper: Mapping[str, str]
) -> dict[str, Cells]:
    """The wrapper's values that the source asks for, as the keys of an outermost ancestor.

    Of those with one name the least nested counts, and none if there are several that differ.
    """
    found: dict[str, dict[int, set[str]]] = {}
    for path, value in wrapper.items():
        key = path.rpartition(".")[2]
        if fold_key(key) in source.wrapper_keys and value != "null":
            found.setdefault(key, {}).setdefault(path.count("."), set()).add(value)
    prefix = UP * (1 + max((levels_up(key)[0] for key in batch.columns), default=0))
    columns = {}
    for key, by_depth in found.items():
        value, *others = by_depth[min(by_depth)]
        if not others:
            text, is_json = cells_of([value.encode()])
            flags = None if is_json is None else is_json.new_from_index(0, batch.height)
            columns[prefix + key] = Cells(text.new_from_index(0, batch.height), flags)
    return columns
