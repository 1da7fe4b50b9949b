"""The input keys that no field takes."""

import json
from collections.abc import Iterator, Mapping

import polars as pl

from deburr.clean.locate import constant
from deburr.clean.nodes import Node
from deburr.clean.problems import problems_at


def extra_problems(extra: Mapping[str, Node]) -> Iterator[pl.DataFrame]:
    """Without their values, which may be private: problems reach the report."""
    for key, node in sorted(extra.items()):
        yield problems_at(
            node.text.is_not_null().arg_true(),
            path=key,
            code="unexpected_key",
            message=f"no field takes the key {key!r}",
            hint="map it to a field, or set extra: ignore",
            effect="reject",
        )


def extra_json(extra: Mapping[str, Node], height: int) -> pl.Series:
    """An object for each record, with the values as they were written."""
    if not extra:
        return constant(None, height).text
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
