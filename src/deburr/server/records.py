"""Filters, sorts and pages one run's records, a part at a time, and finds items' versions."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import polars as pl

from deburr.config.mistakes import suggestion
from deburr.dataset import DECIMAL, INSTANT, Column
from deburr.errors import ConfigError, NotFound
from deburr.store.datasets import DatasetHistory
from deburr.store.history import history_columns, versions
from deburr.store.run_data import RunData

_TESTS: dict[str, Callable[[pl.Expr, Any], pl.Expr]] = {
    name: getattr(operator, name) for name in ("eq", "gt", "ge", "lt", "le")
} | {"ne": pl.Expr.ne_missing}
_FILTER = re.compile(r"(.+?)(?:__(eq|ne|gt|ge|lt|le|contains|null))?", re.DOTALL)


def _column(columns: dict[str, Column], name: str, parameter: str) -> Column:
    if name not in columns:
        raise ConfigError(f"{parameter}: {name!r} is not a column" + suggestion(name, columns))
    return columns[name]


def _value(column: Column, text: str) -> Any:
    from deburr import parse_bool, parse_date, parse_datetime, parse_number

    if column.kind in ("integer", "decimal"):
        number = parse_number(text, decimal=".")
        if abs(number) >= 10**19:
            raise ValueError("the number is too large")
        return pl.lit(f"{number:f}").cast(DECIMAL)
    if column.kind == "datetime":
        return pl.lit(
            parse_datetime(re.sub(r" (\d\d:\d\d)$", r"+\1", text) if "T" in text else text), INSTANT
        )
    return pl.lit({"date": parse_date, "boolean": parse_bool}.get(column.kind, str)(text))  # type: ignore[operator]


def _condition(columns: dict[str, Column], parameter: str, text: str) -> pl.Expr:
    from deburr import parse_bool

    match = _FILTER.fullmatch(parameter)
    name, test = (match[1], match[2] or "eq") if match else (parameter, "eq")
    column, values = _column(columns, name, parameter), pl.col(name)
    try:
        if test == "null":
            return values.is_null() == bool(parse_bool(text))
        if test == "contains" and column.kind != "text":
            raise ValueError("contains is for text")
        element = pl.element() if column.is_list else values
        if test == "contains":
            holds = element.str.to_lowercase().str.contains(text.lower(), literal=True)
        else:
            holds = _TESTS[test](
                element.cast(DECIMAL) if column.kind == "integer" else element, _value(column, text)
            )
    except ValueError as error:
        raise ConfigError(f"{parameter}: {error}") from None
    return values.list.eval(holds).list.any() if column.is_list else holds


def _mentions(columns: dict[str, Column], word: str) -> pl.Expr:
    """Whether a record's id, or one of its clean or raw texts, holds the word."""
    texts = [n for n, c in columns.items() if c.kind == "text" and not n.startswith("_")]
    holds = (_condition(columns, f"{name}__contains", word) for name in texts)
    return pl.any_horizontal(pl.col("_id") == word, *holds)


def versions_of(
    dataset: DatasetHistory, ids: Sequence[str] | None, filters: Iterable[tuple[str, str]] = ()
) -> tuple[pl.DataFrame, list[Column]]:
    """All versions of the items that once passed the filters, and their columns.

    Raises NotFound for an unknown id, and ConfigError for a wrong filter.
    """
    stored = dataset.store.stored(dataset.find_published())
    columns = {column.name: column for column in history_columns(stored)}
    conditions = [_condition(columns, *pair) for pair in filters]
    rows = versions(dataset.store, dataset.state, stored, ids)
    for one in ids or ():
        if one.lower() not in rows["_id"]:
            raise NotFound(f"no item has the _id {one!r}")
    if conditions:
        rows = rows.filter(rows["_id"].is_in(rows.filter(*conditions)["_id"].implode()))
    return rows, list(columns.values())


def records_with(stored: RunData, ids: Sequence[str]) -> list[dict[str, Any]]:
    """The records that have one of these ids."""
    is_wanted = pl.col("_id").is_in(ids)
    parts = (
        p for p in stored.partitions if ids and stored.clean(p, ["_id"]).filter(is_wanted).height
    )
    return [row for part in parts for row in stored.clean(part).filter(is_wanted).to_dicts()]


def page_of(
    stored: RunData,
    filters: Iterable[tuple[str, str]],
    sort: str,
    offset: int,
    limit: int,
    search: str = "",
) -> tuple[pl.DataFrame, list[Column], int]:
    """The page, its columns, and the number of all matches. Raises ConfigError."""
    columns = {column.name: column for column in stored.manifest.columns if column.name != "_extra"}
    conditions = [_condition(columns, *pair) for pair in filters]
    conditions += (_mentions(columns, word) for word in search.split())
    order = {name.removeprefix("-"): name.startswith("-") for name in sort.split(",") if name}
    for name in order:
        if _column(columns, name, "sort").is_list:
            raise ConfigError(f"sort: {name} is a list")
    needed = list({"_row", *order, *(name for one in conditions for name in one.meta.root_names())})
    parts, matches = stored.partitions, []
    for number, part in enumerate(parts):
        keys = stored.clean(part, needed).with_row_index("_at").with_columns(_part=pl.lit(number))
        matches.append(keys.filter(*conditions or [pl.lit(True)]).select("_part", "_at", *order))
    page = pl.DataFrame(schema={name: column.dtype for name, column in columns.items()})
    if not matches:
        return page, list(columns.values()), 0
    found = pl.concat(matches)
    if order:
        found = found.sort(
            list(order), descending=list(order.values()), nulls_last=True, maintain_order=True
        )
    wanted = found.slice(offset, limit).select("_part", "_at").with_row_index("_place")
    frames = [
        stored.clean(parts[number], list(columns))[own["_at"]].with_columns(own["_place"])
        for (number,), own in wanted.group_by("_part")
    ]
    return (
        pl.concat(frames).sort("_place") if frames else page,
        list(columns.values()),
        found.height,
    )
