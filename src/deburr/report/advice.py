"""Problems grouped by shape, each with the config lines that would fix it."""

import json
import re
from typing import Any

import polars as pl

from deburr.clean.problems import fixes_from
from deburr.clean.schema import Schema
from deburr.config.parsing import Parsing
from deburr.report.model import Model, ProblemGroup
from deburr.report.problems import grouped
from deburr.store.run_data import RunData
from deburr.values.text import fold, repair_text

_ALIKE = 85  # of 100: unknown terms so alike are one cluster
_MAX_CLUSTERED = 500
_LONGEST_MARKER = 30  # characters


class Fix(Model):
    """One setting. `path` leads to it in the config."""

    label: str
    path: list[str]
    value: Any
    is_example: bool = False  # the user has to put in their own value

    @property
    def lines(self) -> list[str]:
        keys = [
            key if re.fullmatch(r"[\w -]+", key) else json.dumps(key, ensure_ascii=False)
            for key in self.path
        ]
        lines = [f"{'  ' * depth}{key}:" for depth, key in enumerate(keys)]
        value = json.dumps(self.value, ensure_ascii=False)
        return [
            *lines[:-1],
            f"{lines[-1]} {re.sub(r'^.([A-Za-z][A-Za-z/_]*).$', lambda m: m[1], value)}",
        ]


class Advice(ProblemGroup):
    shape: str = ""
    terms: dict[str, int] = {}  # for unknown terms: each spelling of the cluster
    proposal: str | None = None  # the value of the nearest known term
    choices: list[str] = []  # the values that the vocabulary has
    fixes: list[Fix] = []


def _shape(frame: pl.DataFrame) -> pl.Expr:
    value = pl.col("value").str.slice(0, 200).str.replace_all(r"\s+", " ").str.strip_chars()
    shape = value.str.slice(0, 60).str.replace_all(r"\d", "9")
    shape = pl.when(value.str.len_chars() > 30).then(pl.lit("…")).otherwise(shape)
    is_term = pl.col("code").is_in(["unknown_term", "ambiguous_term"])
    is_read = pl.col("code").is_in(
        ["gt", "ge", "lt", "le", "check", "outlier", "one_of", "pattern", "compute"]
    )
    has_no_value = value.is_null() | (pl.col("code") == "required")
    return (
        pl.when(is_term).then(value).when(is_read | has_no_value).then("message").otherwise(shape)
    )


def advise(stored: RunData, schema: Schema | None) -> list[Advice]:
    """The largest first. Without the schema there are no fixes."""
    advice: list[Advice] = []
    clusters: dict[tuple[str, str | None], dict[str, Advice]] = {}
    for group in grouped(stored, _shape):
        one = Advice(**dict(group))
        text = repair_text(group.examples[0].value or "")
        if group.code not in ("unknown_term", "ambiguous_term"):
            one.shape = (
                re.sub(r"\d", "9", text) if len(text) <= 30 and group.code != "required" else ""
            )
            advice.append(one)
            continue
        known = clusters.setdefault((group.source, group.field), {})
        if cluster := _cluster_of(fold(text), known):
            cluster.count += one.count
            cluster.examples = (cluster.examples + one.examples)[:3]
        else:
            advice.append(cluster := known.setdefault(fold(text), one))
        cluster.terms[text] = cluster.terms.get(text, 0) + group.count
    for one in advice:
        if schema and one.field in schema.fields:
            _add_fixes(one, schema)
    return sorted(advice, key=lambda one: -one.count)


def _cluster_of(key: str, known: dict[str, Advice]) -> Advice | None:
    from rapidfuzz import fuzz, process

    if key in known or len(known) > _MAX_CLUSTERED:
        return known.get(key)
    best = process.extractOne(key, list(known), scorer=fuzz.ratio, score_cutoff=_ALIKE)
    is_same_number = best and re.findall(r"\d+", best[0]) == re.findall(r"\d+", key)
    return known[best[0]] if best and is_same_number else None


def _add_fixes(advice: Advice, schema: Schema) -> None:
    """Place the problem's own fixes in the config, and add those that help with any problem."""
    field, is_listed = schema.fields[str(advice.field)], advice.source in schema.config.sources
    own = ["fields", field.name]
    source = ["sources", advice.source] if is_listed else []
    levels = {
        "field": own,
        "source": source,
        "map": [*source, "map", field.name] if is_listed else own,
    }
    text, carried = repair_text(advice.examples[0].value or ""), fixes_from(advice.stored_fixes)
    for label, keys, value, level, is_example in carried:
        if (
            is_listed
            or level != "map"
            or (keys and keys[0] in (*Parsing.model_fields, *field.type.map_options))
        ):
            value = list(advice.terms) or value  # one fix for all spellings of a term
            advice.fixes.append(
                Fix(label=label, path=[*levels[level], *keys], value=value, is_example=is_example)
            )
    if advice.terms:
        advice.choices = list(field.type.terms or ())
        advice.proposal = next(
            (fix.keys[-1] for fix in carried if fix.keys[-1] in advice.choices), None
        )
    is_word = 0 < len(text) <= _LONGEST_MARKER and not any(map(str.isdigit, text))
    if is_word and not carried and advice.effect != "warn" and advice.code != "required":
        markers = [*field.spec.missing, text]
        advice.fixes.append(
            Fix(label="It stands for no value", path=[*own, "missing"], value=markers)
        )
    if advice.effect == "reject" and not field.spec.required and advice.code != "hook_failed":
        label = "Keep the record without this value"
        advice.fixes.append(Fix(label=label, path=[*own, "on_error"], value="blank"))
