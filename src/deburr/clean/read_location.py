"""Reads the values at one location as a field: rewrite, drop markers, hooks, parse, per record."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.clean.containers import literals_as_text, objects_as_text
from deburr.clean.field import Field, Rewrite, marker_pattern
from deburr.clean.hooks import HOOK_FAILED, Supplied, cells_for, run_hooks, supplied_by
from deburr.clean.labels import Label, may_drop
from deburr.clean.nodes import Node, Texts
from deburr.clean.problems import NO_VALUE, Effect, Problems
from deburr.fields.base import Now
from deburr.fields.evaluate import Evaluated, Evaluator, Refusal, joined, select_rows
from deburr.fields.meanings import NUMERIC, states_number
from deburr.read.batch import Cells
from deburr.series.distinct import Distinct, coded
from deburr.series.rows import (
    FEW,
    Columns,
    Mask,
    aligned,
    index,
    is_null,
    nulled,
    numbered,
)

_OBJECT = Refusal(
    "wrong_structure", "an object stands where a value belongs", "give the path to the value in map"
)
_NO_NUMBER = Refusal(NO_VALUE, "it states no value", "to accept it in silence, add it to missing")
_EFFECTS: dict[str, Effect] = {HOOK_FAILED: "reject", NO_VALUE: "blank"}
_DIGIT = re.compile(r"\d")
_KNOWN_WITHOUT_VALUE = ("on_request",)


class Method(NamedTuple):
    """How to read a location. The locations of all sources with one method are read as one."""

    evaluator: Evaluator
    rewrite: Rewrite = Rewrite()
    ignored: tuple[str, ...] = ()  # the refusals that are no complaint here
    has_hooks: bool = False
    keeps_nulls: bool = False  # so that lists from one list of objects stay in line
    label: Label = Label()
    finds: bool = False  # the location is one of `find_in`


class Evidence(NamedTuple):
    """What the values show to the survey, before a record's several values are merged."""

    votes: Columns  # by question, for each distinct value
    distinct: Distinct
    node: Node
    texts: pl.Series  # each distinct value as the parser first got it
    refused: list[int]  # the positions of those that it could not read so


class LocationResult(NamedTuple):
    """The values at a location, with one row for each record."""

    values: Columns  # the type's columns, and `raw`
    is_present: Mask  # the record says something there, though it may be unreadable
    problems: list[Problems]
    evidence: Evidence
    supplied: Supplied


def read_location(
    field: Field, node: Node, method: Method, height: int, now: Now, beside: pl.Series | None = None
) -> LocationResult:
    """`beside` has, for each record, the values of the fields that the parser needs."""
    whole, rewrite = node, method.rewrite
    node = node.leaves if field.type.kind == "text" and not field.spec.is_list else node.opened
    if rewrite.separator:
        node = _split(
            _rewritten(node.texts(field.type.is_verbatim), rewrite), node, rewrite.separator
        )
        method = method._replace(rewrite=Rewrite(missing=rewrite.missing))
    result = _read_values(field, node, method, now, beside)
    if field.spec.is_list:
        return _as_lists(result, node, height, whole, method.keeps_nulls)
    return result if node.rows is None else _as_single(field, result, node.rows, height)


def _read_values(
    field: Field, node: Node, method: Method, now: Now, beside: pl.Series | None
) -> LocationResult:
    """Read each distinct value once. The result has a row for each of the node's values."""
    (distinct, texts, is_json), now, beside = _distinct_inputs(field, node, method, now, beside)
    objects: list[int] = []
    if "{" in node.openers:
        texts, is_json, objects = objects_as_text(texts, is_json, method.evaluator.parser)
    if field.type.kind == "text" and node.openers - {"{"}:
        texts = literals_as_text(texts)
    texts = _without_markers(texts, method)
    is_present, refusals = ~is_null(texts), dict.fromkeys(objects, _OBJECT)
    if method.finds:  # an object is no text to search
        refusals = {}
    is_present[list(refusals)] = True
    if is_json is not None and is_json.null_count():
        is_json = is_json.fill_null(False)
    supplied: Supplied = {}
    if method.has_hooks:
        outcome = run_hooks(field.before, texts.to_list(), field.name, field.config.fields)
        texts, is_json = cells_for(outcome.values)
        texts, refusals = nulled(texts, texts == ""), refusals | outcome.refusals
        supplied = supplied_by(outcome.others, distinct, node.rows)
    whole = texts if beside is None else beside + texts
    values, votes, refused = evaluated = method.evaluator.evaluate(whole, is_json, now)
    # A value that only waits for a convention counts as read, as it will once that is known.
    waiting = (np.flatnonzero(~is_null(own)).tolist() for own in votes.values() if refused)
    unread = list(set(refused).difference(*waiting))
    if refused and beside is None:
        values, votes, refused, empty = _second_look(field, method, evaluated, texts, is_json, now)
        is_present[empty] = False
    refusals |= {
        at: refusal for at, refusal in refused.items() if refusal.code not in method.ignored
    }
    if method.ignored or method.evaluator.parser.may_find_nothing:  # another location may have it
        is_present = ~is_null(values["value"])
        is_present[list(refusals)] = True
    return LocationResult(
        {name: distinct.spread(column) for name, column in values.items()} | {"raw": node.text},
        distinct.spread_array(is_present, False),
        refused_values(field, refusals, distinct, node) if refusals else [],
        Evidence(votes, distinct, node, texts, unread),
        supplied,
    )


def _distinct_inputs(
    field: Field, node: Node, method: Method, now: Now, beside: pl.Series | None
) -> tuple[Texts, Now, pl.Series | None]:
    """The distinct texts, each with its `now` and `beside`, where those tell equal texts apart."""
    distinct, texts, is_json = _rewritten(node.texts(field.type.is_verbatim), method.rewrite)
    if not field.type.uses_fetch_time:
        now = None
    elif isinstance(now, pl.Series):  # then equal texts may mean different things
        now = now if node.rows is None else now[node.rows]
        texts, is_json = (
            distinct.spread(texts),
            None if is_json is None else distinct.spread(is_json),
        )
        distinct = Distinct(node.text, None)
    if beside is not None:
        beside = beside if node.rows is None else beside[node.rows]
        distinct, origins, beside = _with_beside(distinct, node.text, beside)
        texts, is_json = texts[origins], None if is_json is None else is_json[origins]
    return Texts(distinct, texts, is_json), now, beside


def _with_beside(
    distinct: Distinct, raw: pl.Series, beside: pl.Series
) -> tuple[Distinct, pl.Series, pl.Series]:
    """Tell equal texts apart by what is beside them.

    Gives the distinct pairs, and for each its position in `distinct` and what is beside it.
    """
    if distinct.positions is None:
        return distinct, numbered(len(raw)), beside
    labels, codes = coded(beside)
    pairs = distinct.positions.cast(pl.Int64).fill_null(-1).to_numpy() * len(labels) + codes
    _, first, positions = np.unique(pairs, return_index=True, return_inverse=True)
    rows = index(first)
    return Distinct(raw[rows], index(positions)), distinct.positions[rows], beside[rows]


def _second_look(
    field: Field,
    method: Method,
    first: Evaluated,
    texts: pl.Series,
    is_json: pl.Series | None,
    now: Now,
) -> tuple[Columns, Columns, dict[int, Refusal], list[int]]:
    """Read the refused texts without the site's label, and spare those that state no value.

    Gives the values, votes and refusals, and the positions of the texts that are known markers.
    """
    parser, refusals = method.evaluator.parser, dict(first.refusals)
    refused = dict(zip(refusals, texts.gather(list(refusals)).to_list(), strict=True))
    empty: list[int] = []
    if any(method.label):
        shorter = {text: _unlabelled(text, method) for text in set(refused.values())}
        empty = [at for at, text in refused.items() if not shorter[text]]
        again = {
            at: shorter[text] for at, text in refused.items() if shorter[text] not in ("", text)
        }
        if again:
            rows = np.array(list(again))
            _, flags, times = select_rows(texts, is_json, now, rows)
            second = method.evaluator.evaluate(pl.Series(list(again.values())), flags, times)
            everything = np.arange(len(texts)), first._replace(refusals={})
            first = joined([everything, (rows, second)], len(texts))
            refusals = {at: one for at, one in refusals.items() if at not in again} | first.refusals
            refused |= again
    if field.type.kind in NUMERIC and not field.spec.required:
        for at, refusal in refusals.items():
            if refusal.code in method.ignored or _DIGIT.search(text := refused[at]):
                continue
            if refusal.code in _KNOWN_WITHOUT_VALUE:
                empty.append(at)
            elif not (is_json is not None and is_json[at]) and not states_number(
                text, field.type.kind, parser.settings
            ):
                refusals[at] = _NO_NUMBER
    for at in empty:
        refusals.pop(at, None)
    return first.values, first.evidence, refusals, empty


def _unlabelled(text: str, method: Method) -> str:
    """The text without as much of the label as may go; empty where a marker is left."""
    parser, shortest = method.evaluator.parser, text
    for before, value, after in method.label.cuts(text):
        if value.lower() in method.rewrite.missing or parser.says_nothing(value):
            return ""
        if len(value) < len(shortest) and may_drop(before, value, after, parser):
            shortest = value
    return shortest


def _without_markers(texts: pl.Series, method: Method) -> pl.Series:
    """Set the texts that stand for no value to null."""
    parser, own = method.evaluator.parser, method.rewrite.missing
    suspects = texts
    if len(texts) > 5 * FEW:
        if not (is_suspect := texts.str.contains(marker_pattern(parser.markers, own))).any():
            return texts
        suspects = texts.filter(is_suspect).unique()
    usual, listed = parser.markers, suspects.to_list()
    markers = {
        text
        for text in listed
        if text is not None
        and ((low := text.lower()) in own or (low in usual and parser.says_nothing(text)))
    }
    if not markers:
        return texts
    if suspects is texts:
        return pl.Series([None if text in markers else text for text in listed], dtype=pl.String)
    return nulled(texts, texts.is_in(markers))


def _rewritten(texts: Texts, rewrite: Rewrite) -> Texts:
    if not (rewrite.replace or rewrite.extract):
        return texts
    text = rewritten_text(texts.cleaned, rewrite)
    is_json = None if texts.is_json is None else texts.is_json & (text == texts.cleaned)
    return Texts(texts.raw, text.str.strip_chars(), is_json)


def rewritten_text(text: pl.Series, rewrite: Rewrite) -> pl.Series:
    """The texts after `replace` and `extract`."""
    for pattern, replacement in rewrite.replace:
        literal_dollars = replacement.replace("$", "$$")
        text = text.str.replace_all(pattern, re.sub(r"\\(\d)", r"${\1}", literal_dollars))
    if rewrite.extract:
        groups = text.str.extract_groups(f"({rewrite.extract})").struct.unnest()
        text = groups.select(pl.coalesce(groups.columns[1:] or groups.columns)).to_series()
    return text


def _split(texts: Texts, node: Node, separator: str) -> Node:
    """Cut each text into the items of a list."""
    rows = numbered(len(node.text)) if node.rows is None else node.rows
    is_json = pl.lit(False if texts.is_json is None else texts.raw.spread(texts.is_json)).fill_null(
        False
    )
    text = pl.col("text")
    split = text.str.split(separator)
    if separator == ",":  # in `38, 38,5, 39` one comma is a decimal mark
        marked = text.str.replace_all(r"(\D),|,(\D)", "${1}\x1f${2}").str.split("\x1f")
        split = pl.when(text.str.contains(", ")).then(marked).otherwise(split)
    parts = pl.when(is_json).then(pl.concat_list(text)).otherwise(split)
    frame = pl.DataFrame({"row": rows, "text": texts.raw.spread(texts.cleaned)})
    frame = frame.with_columns(text=parts, is_json=is_json).explode("text")
    return Node(Cells(frame["text"], frame["is_json"]), frame["row"])


def refused_values(
    field: Field, refusals: dict[int, Refusal], distinct: Distinct, node: Node
) -> list[Problems]:
    """A problem for each value whose distinct text was refused. A hook's failure always rejects."""
    problems = []
    effects: dict[Effect, dict[int, Refusal]] = {}
    for at, refusal in refusals.items():
        effects.setdefault(_EFFECTS.get(refusal.code, field.effect), {})[at] = refusal
    for effect, own in effects.items():
        which = np.full(len(distinct.values), -1)
        which[list(own)] = np.arange(len(own))
        which = distinct.spread_array(which, -1)
        failing = np.flatnonzero(which >= 0)
        rows = failing if node.rows is None else node.rows.to_numpy()[failing]
        value = node.text[index(failing)]
        problems.append(
            Problems(rows, field.name, effect, [*own.values()], which[failing], value=value)
        )
    return problems


def _frame(result: LocationResult, rows: pl.Series) -> pl.DataFrame:
    return pl.DataFrame(result.values | {"present": pl.Series(result.is_present), "row": rows})


def _per_record(result: LocationResult, frame: pl.DataFrame, height: int) -> LocationResult:
    """The result with the values of a frame that has at most one row for each record."""
    is_present = np.zeros(height, bool)
    is_present[frame["row"].to_numpy()] = frame["present"].to_numpy()
    order = aligned(numbered(frame.height), frame["row"], height)
    return result._replace(
        values={name: frame[name][order] for name in result.values}, is_present=is_present
    )


def _as_lists(
    result: LocationResult, node: Node, height: int, whole: Node, keeps_nulls: bool
) -> LocationResult:
    frame = _frame(result, numbered(height) if node.rows is None else node.rows)
    lists = pl.exclude("row", "present", "raw")
    if not keeps_nulls:
        lists = lists.filter(pl.col("value").is_not_null())
    raw = pl.col("raw").drop_nulls().str.join(" | ")
    grouped = frame.group_by("row").agg(lists, pl.col("present").any(), raw).filter("present")
    result = _per_record(result, grouped, height)
    return (
        result
        if whole.rows is not None
        else result._replace(values=result.values | {"raw": whole.text})
    )


def _as_single(
    field: Field, result: LocationResult, rows: pl.Series, height: int
) -> LocationResult:
    """Take a list for its element, where all that say anything say the same."""
    frame = _frame(result, rows)
    if rows.n_unique() == len(rows):
        return _per_record(result, frame, height)
    frame = frame.sort("present", descending=True, maintain_order=True)
    compared = ["row", *field.type.parsed_columns]
    stated = frame.filter("present").unique(compared, maintain_order=True)
    clashing = stated.filter(pl.col("row").is_duplicated()).group_by("row", maintain_order=True)
    if (shown := clashing.agg(pl.col("raw").str.join(" | "))).height:
        hint = "take one with [0] after its path, or use join, list: true, or each on the source"
        refusal = Refusal("several_values", "a list of different values", hint)
        rows_at = shown["row"].to_numpy()
        result.problems.append(
            Problems(rows_at, field.name, field.effect, [refusal], value=shown["raw"])
        )
    return _per_record(result, frame.unique("row", keep="first"), height)
