"""Calls a field's hooks. An exception in one becomes a problem of that record."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from deburr.clean.nodes import Node
from deburr.config.plugins import Hook
from deburr.fields.evaluate import Refusal
from deburr.read.batch import Cells
from deburr.read.objects import batch_of_records
from deburr.series.distinct import Distinct
from deburr.series.rows import Positions, index, nulls, numbered

HOOK_FAILED = "hook_failed"

Supplied = dict[str, Node]  # what hooks gave to other fields, each value with its record's row


class Outcome(NamedTuple):
    values: list[Any]
    others: list[dict[str, Any]]  # for each value, what its hooks gave to other fields
    refusals: dict[int, Refusal]


def failure(hook: Hook, error: Exception) -> Refusal:
    return Refusal(HOOK_FAILED, f"the hook {hook.name} raised {type(error).__name__}: {error}")


def run_hooks(
    hooks: Sequence[Hook], values: list[Any], own: str, fields: Container[str]
) -> Outcome:
    """Pass each value that is not null through the hooks, which give a value or a dict by field."""
    outcome = Outcome([], [], {})
    for at, value in enumerate(values):
        others: dict[str, Any] = {}
        for hook in hooks:
            try:
                result = None if value is None else hook.call(value)
                if isinstance(result, Mapping):
                    check_fields(result, fields)
                    others |= result
                    result = others.pop(own, value)
            except Exception as error:
                outcome.refusals[at], result = failure(hook, error), None
            value = result
        outcome.values.append(value)
        outcome.others.append(others)
    return outcome


def check_fields(result: Mapping[str, Any], fields: Container[str]) -> None:
    for name in result:
        if name not in fields:
            raise KeyError(f"{name} is not a field")


def cells_for(values: Sequence[Any]) -> Cells:
    """Values from Python, as if they had come in a file."""
    columns = batch_of_records([{"value": value} for value in values]).columns
    return columns.get("value") or Cells(nulls(pl.String, len(values)))


def node_for(values: Sequence[Any]) -> Node:
    return Node(cells_for(values))


def supplied_by(
    others: list[dict[str, Any]], distinct: Distinct, rows: pl.Series | None
) -> Supplied:
    """What hooks gave for each distinct value, spread over the records."""
    supplied = {}
    for name in dict.fromkeys(name for given in others for name in given):
        text, is_json = cells_for([given.get(name) for given in others])
        text = distinct.spread(text)
        is_json = None if is_json is None else distinct.spread(is_json).fill_null(False)
        node = Node(Cells(text, is_json), numbered(len(text)) if rows is None else rows)
        supplied[name] = node.filter(text.is_not_null())
    return supplied


def merged_supplies(into: Supplied, more: Supplied, rows: Positions) -> None:
    """Add what hooks gave for some of a batch's `rows`."""
    for name, node in more.items():
        assert node.rows is not None
        placed = Node(Cells(node.text, node.is_json), index(rows[node.rows.to_numpy()]))
        into[name] = Node.stacked([into[name], placed], [0, 0]) if name in into else placed


def supplied_to(node: Node, rows: slice) -> Node:
    """The share of some consecutive records in what hooks gave to a field."""
    assert node.rows is not None
    owners = node.rows.to_numpy()
    inside = np.flatnonzero((owners >= rows.start) & (owners < rows.stop))
    at = index(inside[np.argsort(owners[inside], kind="stable")])
    is_json = None if node.is_json is None else node.is_json[at]
    return Node(Cells(node.text[at], is_json), node.rows[at] - rows.start)
