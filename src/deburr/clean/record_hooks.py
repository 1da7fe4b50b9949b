"""The user's functions that see a whole record: raw before it is cleaned, clean after."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from pydantic import ValidationError

from deburr.clean.hooks import check_fields, failure
from deburr.clean.problems import Problems
from deburr.config.plugins import Hook
from deburr.fields.evaluate import Refusal
from deburr.read.batch import RawBatch
from deburr.read.objects import batch_of_items
from deburr.values.decimals import unpadded

Record = dict[str, Any]


def before_cleaning(hooks: Sequence[Hook], batch: RawBatch) -> tuple[RawBatch, list[Problems]]:
    """The records as the hooks leave them, and the failures by the rows that they had.

    Numbers with decimals reach a hook as Decimal. A reject shows the record as it was read.
    """
    records = [[json.loads(raw, parse_float=Decimal)] for raw in batch.raw(range(batch.height))]

    def call(hook: Hook, own: list[Record]) -> None:
        own[:] = [new for record in own for new in _records_from(hook.call(record), record)]

    problems = _apply(hooks, dict(enumerate(records)), call)
    hooked = batch_of_items(batch, records)
    parents = np.searchsorted(batch.positions.to_numpy(), hooked.positions.to_numpy())
    return replace(hooked, raw_as_read=lambda rows: batch.raw(parents[rows].tolist())), problems


def _records_from(result: Any, record: Record) -> list[Record]:
    if result is None or hasattr(result, "keys"):
        return [record if result is None else dict(result)]
    if not (several := list(result)):
        raise ValueError("it gave no record; return None to keep one, or raise to reject it")
    is_pairs = all(isinstance(one, tuple) for one in several)  # as a pydantic model gives them
    return [dict(several)] if is_pairs else list(map(dict, several))


def after_cleaning(
    hooks: Sequence[Hook], frame: pl.DataFrame, skipped: set[int], fields: Mapping[str, Any]
) -> tuple[dict[str, dict[int, Any]], list[Problems]]:
    """The values that the hooks changed, by field and row."""
    rows = enumerate(frame.iter_rows(named=True))
    before = {at: {k: unpadded(v) for k, v in row.items()} for at, row in rows if at not in skipped}
    after = {
        at: {k: list(v) if isinstance(v, list) else v for k, v in r.items()}
        for at, r in before.items()
    }
    known = {*fields, *frame.columns}

    def call(hook: Hook, record: Record) -> None:
        if (result := hook.call(record)) is not None:
            record.update(dict(result))
        check_fields(record, known)

    problems = _apply(hooks, after, call)
    changes: dict[str, dict[int, Any]] = {}
    for at, record in after.items():
        for name in fields:
            if record.get(name) != before[at].get(name):
                changes.setdefault(name, {})[at] = record.get(name)
    return changes, problems


def _apply(
    hooks: Sequence[Hook], records: dict[int, Any], call: Callable[[Hook, Any], None]
) -> list[Problems]:
    """Call the hooks on each record, by row, until one fails."""
    failures: dict[str | None, list[tuple[int, str | None, Refusal]]] = {}  # by field
    for at, record in records.items():
        for hook in hooks:
            try:
                call(hook, record)
            except ValidationError as error:
                for details in error.errors():
                    name = str(details["loc"][0]) if details["loc"] else None
                    value = None if name is None else str(details["input"])
                    failures.setdefault(name, []).append(
                        (at, value, Refusal("invalid", details["msg"]))
                    )
                break
            except Exception as error:
                failures.setdefault(None, []).append((at, None, failure(hook, error)))
                break
    problems = []
    for name, own in failures.items():
        rows, values, refusals = zip(*own, strict=True)
        shown = pl.Series(values, dtype=pl.String)
        problems.append(
            Problems(np.array(rows), name, "reject", refusals, np.arange(len(own)), name, shown)
        )
    return problems
