"""The user's functions that see a whole record: raw before it is cleaned, clean after."""

import json
from collections.abc import Mapping, Sequence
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
from deburr.read.objects import batch_of_records
from deburr.series.decimals import unpadded

Record = dict[str, Any]


def before_cleaning(
    hooks: Sequence[Hook], batch: RawBatch, start: int
) -> tuple[RawBatch, list[Problems]]:
    """The records as the hooks leave them. Numbers with decimals reach a hook as Decimal."""
    records = [json.loads(raw, parse_float=Decimal) for raw in batch.raw(range(batch.height))]
    problems = _apply(hooks, dict(enumerate(records, start)), replaces=True)
    return batch_of_records(records), problems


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
    problems = _apply(hooks, after, known={*fields, *frame.columns})
    changes: dict[str, dict[int, Any]] = {}
    for at, record in after.items():
        for name in fields:
            if record.get(name) != before[at].get(name):
                changes.setdefault(name, {})[at] = record.get(name)
    return changes, problems


def _apply(
    hooks: Sequence[Hook],
    records: dict[int, Record],
    *,
    replaces: bool = False,
    known: set[str] | None = None,
) -> list[Problems]:
    """Call the hooks on each record, by row. A hook changes it in place, or returns one."""
    failures: dict[str | None, list[tuple[int, str | None, Refusal]]] = {}  # by field
    for at, record in records.items():
        for hook in hooks:
            try:
                result = hook.call(record)
                if result is not None and result is not record:
                    result = dict(result)
                    if replaces:
                        record.clear()
                    record.update(result)
                if known is not None:
                    check_fields(record, known)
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
