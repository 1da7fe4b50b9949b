"""Calls the user's functions. An exception in one becomes a problem of that record."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from deburr.clean.nodes import Node
from deburr.config.plugins import Hook
from deburr.errors import ParseError
from deburr.read.batch import Cells
from deburr.read.objects import batch_of_records


class Outcome(NamedTuple):
    values: list[Any]
    others: list[dict[str, Any]]  # for each value, what its hooks gave to other fields
    errors: dict[int, ParseError]


def failure(hook: Hook, error: Exception) -> ParseError:
    message = f"the hook {hook.name} raised {type(error).__name__}: {error}"
    return ParseError("hook_failed", "", message, "")


def run_hooks(
    hooks: Sequence[Hook], values: list[Any], own: str, is_field: Callable[[str], bool]
) -> Outcome:
    """A hook returns the new value, or a dict of values by field. It sees no null."""
    outcome = Outcome([], [], {})
    for at, value in enumerate(values):
        others: dict[str, Any] = {}
        for hook in hooks:
            try:
                result = None if value is None else hook.call(value)
                if isinstance(result, Mapping):
                    check_fields(result, is_field)
                    others |= result
                    result = others.pop(own, value)
            except Exception as error:
                outcome.errors[at], result = failure(hook, error), None
            value = result
        outcome.values.append(value)
        outcome.others.append(others)
    return outcome


def check_fields(result: Mapping[str, Any], is_field: Callable[[str], bool]) -> None:
    for name in result:
        if not is_field(name):
            raise KeyError(f"{name} is not a field")


def cells_for(values: Sequence[Any]) -> Cells:
    """Values from Python, as if they had come in a file."""
    columns = batch_of_records([{"value": value} for value in values]).columns
    return columns.get("value") or Cells(pl.Series([None] * len(values), dtype=pl.String))


def node_for(values: Sequence[Any]) -> Node:
    return Node(cells_for(values))
