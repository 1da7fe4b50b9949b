"""A run's problems, grouped for people and logged one by one."""

import logging
from collections.abc import Callable, Sequence

import polars as pl

from deburr.report.model import Example, ProblemGroup
from deburr.store.run_data import RunData

log = logging.getLogger("deburr.problems")
logging.getLogger("deburr").addHandler(logging.NullHandler())

_EXAMPLES = 3
_SHOWN = 200  # characters


def grouped(
    stored: RunData, finer: Callable[[pl.DataFrame], pl.Expr] | None = None
) -> list[ProblemGroup]:
    """By source, field and cause, the largest first."""
    groups: dict[Sequence[object], ProblemGroup] = {}
    keys = ["source", "field", "code", "effect", "finer"]
    for frame in stored.problems():
        frame = frame.with_columns(
            pl.col("value").str.slice(0, _SHOWN), finer=finer(frame) if finer else pl.lit("")
        )
        is_new = pl.col("value").is_first_distinct()
        examples = pl.struct("value", "file", "row").filter(is_new).head(_EXAMPLES)
        firsts = pl.col("path", "message", "hint", "fixes").first()
        rows = frame.group_by(keys, maintain_order=True).agg(
            firsts, count=pl.len(), examples=examples
        )
        for row in rows.iter_rows(named=True):
            group = groups.setdefault(
                tuple(row[key] for key in keys),
                ProblemGroup.model_validate(
                    row | {"count": 0, "examples": [], "stored_fixes": row["fixes"]}
                ),
            )
            group.count += row["count"]
            shown = {example.value for example in group.examples}
            new = [Example(**one) for one in row["examples"] if one["value"] not in shown]
            group.examples = (group.examples + new)[:_EXAMPLES]
    return sorted(groups.values(), key=lambda group: (-group.count, group.source))


def log_problems(stored: RunData) -> None:
    if not _is_heard():
        return
    for frame in stored.problems():
        names = ("source", "file", "row", "effect", "field", "path", "value", "message")
        for source, file, row, effect, field, path, value, message in frame.select(
            names
        ).iter_rows():
            where = field if path in (None, "", field) else f"{field} ({path})"
            log.warning(
                "%s row %d, %s: %s = %.200r: %s", file or source, row, effect, where, value, message
            )


def _is_heard() -> bool:
    """Making a million records that nobody listens to would cost seconds."""
    logger: logging.Logger | None = log
    while logger and log.isEnabledFor(logging.WARNING):
        if any(not isinstance(handler, logging.NullHandler) for handler in logger.handlers):
            return True
        logger = logger.parent if logger.propagate else None
    return False
