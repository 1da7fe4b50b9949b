"""One place in the raw records, read as one field."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from deburr.clean.distinct import FEW, Distinct, aligned, nulled, numbered
from deburr.clean.field import Field
from deburr.clean.fields.base import FieldType, Now
from deburr.clean.hooks import cells_for, run_hooks
from deburr.clean.locate import Found
from deburr.clean.nodes import Node, Texts
from deburr.clean.problems import problems_at, worded
from deburr.config.parsing import ValueParsing
from deburr.config.sources import MapSpec
from deburr.errors import ParseError
from deburr.read.batch import Cells
from deburr.values.text import missing_markers, repair_text

_OBJECT = ParseError(
    "wrong_structure",
    "",
    "an object stands where a value belongs",
    "give the path to the value in map",
)


class Read(NamedTuple):
    """With one row for each record."""

    frame: pl.DataFrame  # the type's columns, `raw`, and `present`
    problems: list[pl.DataFrame]
    supplied: dict[str, Node]  # what hooks gave to other fields


class How(NamedTuple):
    reader: FieldType
    parsing: ValueParsing
    entry: MapSpec | None = None
    skipped: tuple[str, ...] = ()  # the codes that are no complaint here
    has_hooks: bool = True


@lru_cache(maxsize=256)
def marker_pattern(markers: frozenset[str], own: tuple[str, ...] = ()) -> str:
    texts: Iterable[str] = {*markers, *(repair_text(marker).lower() for marker in own)}
    escaped = (re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text) for text in sorted(texts))
    return f"(?i)^(?:{'|'.join(escaped)})$"


def read_place(field: Field, found: Found, how: How, height: int, now: Now) -> Read:
    is_prose = field.type.kind == "text" and not field.spec.is_list
    node = found.node.leaves if is_prose else found.node.opened
    raw_node = node
    if how.parsing.separator and field.spec.is_list:
        node = _split(_rewritten_node(node, how), how.parsing.separator)
        how = how._replace(entry=None)
    for marked in (node, raw_node, found.node):
        marked.verbatim = marked.verbatim or how.reader.verbatim
    values, errors, spread, supplied = _read_values(field, node, how, now)
    values = spread.spread(values).hstack([node.text.alias("raw")])
    rows = numbered(height) if node.rows is None else node.rows
    problems = [_problems(field, found, errors, spread, node.text, rows)] if errors else []
    problems += (
        problems_at(
            misfit.rows if misfit.rows is not None else rows, field=field.name, path=found.path,
            value=misfit.text, code="wrong_structure", effect=field.effect,
            message="a value stands where an object belongs", hint="check the path in map",
        )
        for misfit in found.misfits
    )  # fmt: skip
    if field.spec.is_list:
        values = _as_lists(values, rows, height, found.node)
    elif node.rows is not None:
        values = _as_single(field, found, values, rows, height, problems)
    if node.rows is not None:
        supplied = {name: Node(Cells(n.text, n.is_json), node.rows) for name, n in supplied.items()}
    return Read(values, problems, supplied)


def _read_values(
    field: Field, node: Node, how: How, now: Now
) -> tuple[pl.DataFrame, dict[int, ParseError], Distinct, dict[str, Node]]:
    """Each distinct value once."""
    reader = how.reader
    spread, texts, is_json = _rewritten(node.texts(reader.verbatim), how)
    if isinstance(now, pl.Series) and reader.convention == "date_order":
        now = now if node.rows is None else now[node.rows]
        texts, is_json = spread.spread(texts), None if is_json is None else spread.spread(is_json)
        spread = Distinct(node.text, None)
    elif reader.convention != "date_order":
        now = None
    texts = _without_markers(texts, how)
    present = texts.is_not_null().alias("present")
    errors: dict[int, ParseError] = {}
    if is_json is not None:
        is_json = is_json.fill_null(False)
        is_object = (is_json & texts.str.starts_with("{")).fill_null(False)
        errors = dict.fromkeys(is_object.arg_true().to_list(), _OBJECT)
        texts = nulled(texts, is_object)
    supplied = {}
    if field.before and how.has_hooks:
        outcome = run_hooks(
            field.before, texts.to_list(), field.name, field.config.fields.__contains__
        )
        (texts, is_json), errors = cells_for(outcome.values), errors | outcome.errors
        texts = nulled(texts, texts == "")
        supplied = supplied_nodes(outcome.others, spread)
    frame, refusals = reader.evaluate(texts, is_json, now)
    errors |= {at: error for at, error in refusals.items() if error.code not in how.skipped}
    if reader.convention and (asking := [at for at, e in errors.items() if e.code == "ambiguous"]):
        frame = frame.with_columns(frame["vote"].clone().scatter(asking, "open"))
    if how.skipped or reader.settings.find:  # so that another place may still give the value
        present = frame["value"].is_not_null().scatter(list(errors), True).alias("present")
    return frame.hstack([present]), errors, spread, supplied


def _without_markers(texts: pl.Series, how: How) -> pl.Series:
    reader, own = how.reader, how.parsing.missing
    usual, listed = missing_markers(reader.settings.locale), {repair_text(m).lower() for m in own}
    suspects = texts
    if len(texts) > FEW:
        suspects = texts.filter(texts.str.contains(marker_pattern(usual, own))).unique()
    markers = [
        text
        for text in suspects.to_list()
        if text is not None and (text.lower() in listed or reader.says_nothing(text))
    ]
    return nulled(texts, texts.is_in(markers)) if markers else texts


def supplied_nodes(others: list[dict[str, object]], spread: Distinct) -> dict[str, Node]:
    nodes = {}
    for name in dict.fromkeys(name for given in others for name in given):
        text, is_json = cells_for([given.get(name) for given in others])
        is_json = None if is_json is None else spread.spread(is_json).fill_null(False)
        nodes[name] = Node(Cells(spread.spread(text), is_json))
    return nodes


def _rewritten(texts: Texts, how: How) -> Texts:
    entry, text = how.entry, texts.cleaned
    if entry is None or not (entry.replace or entry.extract):
        return texts
    for pattern, replacement in entry.replace.items():
        literal_dollars = replacement.replace("$", "$$")
        text = text.str.replace_all(pattern, re.sub(r"\\(\d)", r"${\1}", literal_dollars))
    if entry.extract:
        groups = text.str.extract_groups(f"({entry.extract})").struct.unnest()
        text = groups.select(pl.coalesce(groups.columns[1:] or groups.columns)).to_series()
    is_json = None if texts.is_json is None else texts.is_json & (text == texts.cleaned)
    return Texts(texts.raw, text.str.strip_chars(), is_json)


def _rewritten_node(node: Node, how: How) -> Node:
    spread, text, is_json = _rewritten(node.texts(how.reader.verbatim), how)
    is_json = None if is_json is None else spread.spread(is_json).fill_null(False)
    return Node(Cells(spread.spread(text), is_json), node.rows)


def _split(node: Node, separator: str) -> Node:
    rows = numbered(len(node.text)) if node.rows is None else node.rows
    is_json = pl.lit(False) if node.is_json is None else pl.lit(node.is_json)
    text = pl.col("text")
    split = text.str.split(separator)
    if separator == ",":  # in `38, 38,5, 39` one comma is a decimal mark
        marked = text.str.replace_all(r"(\D),|,(\D)", "${1}\x1f${2}").str.split("\x1f")
        split = pl.when(text.str.contains(", ")).then(marked).otherwise(split)
    parts = pl.when(is_json).then(pl.concat_list(text)).otherwise(split)
    frame = pl.DataFrame({"row": rows, "text": node.text}).with_columns(text=parts, is_json=is_json)
    frame = frame.explode("text")
    return Node(Cells(frame["text"], frame["is_json"]), frame["row"])


def _problems(
    field: Field,
    found: Found,
    errors: dict[int, ParseError],
    spread: Distinct,
    raw: pl.Series,
    rows: pl.Series,
) -> pl.DataFrame:
    positions = numbered(len(raw)) if spread.positions is None else spread.positions
    failing = positions.is_in(list(errors)).arg_true()
    cells = worded(errors, positions[failing])
    effect: str | pl.Series = field.effect
    if field.before:  # a hook's failure always rejects
        codes = cells["code"]
        assert isinstance(codes, pl.Series)
        effect = codes.replace_strict({"hook_failed": "reject"}, default=field.effect)
    return problems_at(
        rows[failing], field=field.name, path=found.path, value=raw[failing], effect=effect, **cells
    )


def _as_lists(values: pl.DataFrame, rows: pl.Series, height: int, origin: Node) -> pl.DataFrame:
    has_value = pl.col("value").is_not_null()
    summaries = [pl.col("present").any(), pl.col("raw").drop_nulls().str.join(" | ")]
    singles = [name for name in ("vote", "assumed") if name in values.columns]
    summaries += (pl.col(name).max() for name in singles)  # "open" is the last vote
    lists = pl.exclude("row", "present", "raw", *singles).filter(has_value)
    grouped = values.with_columns(row=rows).group_by("row").agg(lists, *summaries).filter("present")
    frame = aligned(grouped.drop("row"), grouped["row"], height).select(values.columns)
    return frame if origin.rows is not None else frame.with_columns(origin.text.alias("raw"))


def _as_single(
    field: Field,
    found: Found,
    values: pl.DataFrame,
    rows: pl.Series,
    height: int,
    problems: list[pl.DataFrame],
) -> pl.DataFrame:
    """A list is its element, where all that say anything say the same."""
    values = values.with_columns(row=rows).sort(
        "present", descending=True, nulls_last=True, maintain_order=True
    )
    stated = values.filter("present").unique(
        ["row", *field.type.beside(field.spec), "value"], maintain_order=True
    )
    clashing = (
        stated.filter(pl.col("row").is_duplicated())
        .group_by("row")
        .agg(pl.col("raw").str.join(" | "))
    )
    firsts = values.unique("row", keep="first")
    if clashing.height:
        problems.append(
            problems_at(
                clashing["row"], field=field.name, path=found.path, value=clashing["raw"],
                code="several_values", message="a list of different values", effect=field.effect,
                hint=f"take one with {found.path}[0], or use join or list: true",
            )
        )  # fmt: skip
    return aligned(firsts.drop("row"), firsts["row"], height)
