"""One column, parsed without a pipeline."""

from typing import Any, Literal

import polars as pl

from deburr.clean.problems import NO_VALUE
from deburr.errors import ParseError
from deburr.pipeline import Pipeline


def parse_column(
    values: pl.Series, type: str, *, on_error: Literal["raise", "null"] = "raise", **settings: Any
) -> pl.Series:
    """The column as a field of this type would read it, survey included.

    `settings` are a field's keys, and `fetched_at`. Money gives a struct of amount and currency.
    """
    top = {"fetched_at": settings.pop("fetched_at", None), "dedup": False, "keep_raw": False}
    field = {"type": type, "on_error": "reject" if on_error == "raise" else "blank", **settings}
    name = values.name if values.name[:1].isalnum() else "value"
    pipeline = Pipeline({"fields": {name: field}, **top})
    result = pipeline.clean(values.to_frame(name))
    if result.rejected.height:
        problem = result.rejected["problems"][0][0]
        raise ParseError(
            problem["code"], problem["value"] or "", problem["message"], problem["hint"] or ""
        )
    if on_error == "raise" and result.clean["_warnings"].list.len().sum():
        for group in result.report.warnings:
            if group.code == NO_VALUE:
                text = group.examples[0].value or ""
                raise ParseError(group.code, text, group.message, group.hint or "")
    own = result.clean.select(pl.exclude("^_.*$"))
    if own.width == 1:
        return own.to_series().alias(values.name)
    first = pipeline.schema.fields[name].type.value_name
    own.columns = [first, *(column.removeprefix(f"{name}_") for column in own.columns[1:])]
    return own.to_struct(values.name)
