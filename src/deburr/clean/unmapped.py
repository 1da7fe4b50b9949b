"""The input keys that no field takes."""

import json
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from deburr.clean.nodes import Node
from deburr.clean.problems import Problems
from deburr.fields.evaluate import Refusal
from deburr.series.rows import is_null, nulls


def extra_problems(extra: Mapping[str, Node], start: int) -> Iterator[Problems]:
    """A problem for each such key of a record, but without its value, which may be private."""
    for key, node in sorted(extra.items()):
        hint = "map it to a field, or set extra: ignore"
        refusal = Refusal("unexpected_key", f"no field takes the key {key!r}", hint)
        yield Problems(
            np.flatnonzero(~is_null(node.text)) + start, None, "reject", [refusal], path=key
        )


def extra_json(extra: Mapping[str, Node], height: int) -> pl.Series:
    """An object for each record, with the values as they were written."""
    if not extra:
        return nulls(pl.String, height)
    members = []
    for key, node in sorted(extra.items()):
        text = pl.lit(node.text)
        quoted = pl.struct(text.alias("v")).struct.json_encode().str.slice(5).str.strip_suffix("}")
        source = (
            quoted
            if node.is_json is None
            else pl.when(pl.lit(node.is_json)).then(text).otherwise(quoted)
        )
        members.append(
            pl.when(text.is_not_null()).then(json.dumps(key, ensure_ascii=False) + ":" + source)
        )
    inside = pl.concat_str(members, separator=",", ignore_nulls=True)
    return pl.select(pl.when(inside != "").then("{" + inside + "}")).to_series()
