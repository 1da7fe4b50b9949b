"""Decides how each location of a field is read: by which parser, after which rewriting."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.clean.field import Field, SourceField
from deburr.clean.labels import AFTER, BEFORE, Label
from deburr.clean.locate import Location, at_path, per_record
from deburr.clean.read_location import (
    Method,
)
from deburr.clean.working import Segment
from deburr.config.paths import UP, levels_up
from deburr.fields.evaluate import Evaluator
from deburr.fields.money import IN_SCHEMA_ORG
from deburr.series.distinct import coded
from deburr.series.rows import (
    Positions,
    coalesced,
    is_null,
)

_NOT_FOUND = ("no_unit",)  # under `find_in`, a bare number is another field's
_FEW_STARTS = 1000  # texts whose first characters Python sees sooner than a query


class Candidate(NamedTuple):
    """A location of one segment, and how to read it."""

    segment: Segment
    location: Location
    method: Method


def candidates_of(
    segment: Segment,
    source_field: SourceField,
    locations: Sequence[Location],
    shared: Collection[str] = (),
) -> list[Candidate]:
    """How to read each location. `shared` has the paths that another field of its type reads."""
    field, candidates = source_field.field, []
    decided = dict(segment.conventions.get(field.name, {}))
    label = Label(decided.pop(BEFORE, ""), decided.pop(AFTER, ""))
    conventions = tuple(sorted(decided.items()))
    siblings = _siblings(segment, source_field, locations)
    for location in locations:
        ignored = field.type.sharing_codes if location.path in shared else ()
        ignored += _NOT_FOUND if location.finds else ()
        keeps_nulls = field.spec.is_list and bool(location.trail)  # members of objects
        is_input = location.origin == "input"
        rewrite = (
            source_field.rewrite
            if is_input and not location.finds
            else source_field.rewrite._replace(replace=(), extract=None)
        )
        for notation, part in _by_notation(segment, field, location):
            is_final = location.origin == "default"
            choose = partial(
                source_field.evaluator,
                part.label,
                conventions + notation,
                is_final,
                finds=location.finds,
            )
            for evaluator, own in _by_evaluator(part, siblings, choose):
                method = Method(
                    evaluator,
                    rewrite,
                    ignored,
                    bool(field.before) and is_input and not location.finds,
                    keeps_nulls,
                    label,
                    location.finds,
                )
                candidates.append(Candidate(segment, own, method))
    return candidates


def _by_notation(
    segment: Segment, field: Field, location: Location
) -> Iterator[tuple[tuple[tuple[str, str], ...], Location]]:
    """Split a price's location into the records that are schema.org data and the others."""
    is_schema = np.zeros(segment.height, bool)
    if field.type.is_price and location.origin == "input" and len(location.keys) == 1:
        up, path = levels_up(location.path)
        parent = path.rpartition(".")[0] if location.trail else ""
        is_object = _holds_container(location.node.text)
        for above in {"", parent and f"{parent}.", f"{path}." if is_object else ""}:
            for key in ("@type", "priceCurrency"):
                with suppress(ValueError):  # a key that is no path
                    for one in at_path(segment.record, UP * up + above + key):
                        if (one.trail or one.keys)[-1].endswith(key):  # not `type`
                            texts = per_record(one.node.leaves, segment.height, " ", "^$")
                            is_schema |= ~is_null(texts)
    if is_schema.all() or not is_schema.any():
        yield (IN_SCHEMA_ORG,) if is_schema.any() else (), location
        return
    yield (), location._replace(node=location.node.of_records(~is_schema))
    yield (IN_SCHEMA_ORG,), location._replace(node=location.node.of_records(is_schema), misfits=())


def _holds_container(texts: pl.Series) -> bool:
    """Whether any text starts as an object or a list."""
    if len(texts) > _FEW_STARTS:
        return texts.str.contains(r"^[\[{]").any()
    return any(text[0] in "[{" for text in texts.to_list() if text)


def _siblings(
    segment: Segment, source_field: SourceField, locations: Sequence[Location]
) -> tuple[list[str | None], Positions] | None:
    """What each record has under the first of the type's sibling keys, as distinct texts."""
    field = source_field.field
    paths = field.type.sibling_keys([one.path for one in locations], source_field.settings)
    found = [one for path in paths for one in at_path(segment.record, path)]
    if not found or not locations or field.spec.is_list:
        return None
    texts = per_record(found[0].node.leaves, segment.height, " ", source_field.markers)
    for one in found[1:]:
        texts = coalesced(
            texts, per_record(one.node.leaves, segment.height, " ", source_field.markers)
        )
    labels, codes = coded(texts)
    return [None, *labels], codes + 1


def _by_evaluator(
    location: Location,
    siblings: tuple[list[str | None], Positions] | None,
    choose: "partial[Evaluator]",
) -> Iterator[tuple[Evaluator, Location]]:
    """Split a location where its records' siblings call for different parsers."""
    if siblings is None:
        yield choose(None), location
        return
    labels, codes = siblings
    groups: dict[Evaluator, list[int]] = {}
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        groups.setdefault(choose(labels[code]), []).append(code)
    for number, (evaluator, own) in enumerate(groups.items()):
        node = location.node.of_records(np.isin(codes, own)) if len(groups) > 1 else location.node
        yield evaluator, location._replace(node=node, misfits=() if number else location.misfits)
