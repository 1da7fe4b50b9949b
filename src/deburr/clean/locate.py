"""Finds a field's values in the raw records: by name or alias, or as the source's `map` says."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from deburr.clean import schema_org
from deburr.clean.field import SourceField
from deburr.clean.nodes import OBJECT, Members, Node
from deburr.config.fields import Unless
from deburr.config.paths import UP, Key, Position, Step, Where, fold_key, levels_up, steps_of
from deburr.config.sources import MapSpec
from deburr.read.batch import Cells
from deburr.series.rows import Mask, aligned, is_null, nulled, numbered, repeated
from deburr.values.text import fold


class Location(NamedTuple):
    """Where some records have a value for a field."""

    path: str
    node: Node
    keys: tuple[str, ...] = ()  # the top-level keys that it takes
    label: str | None = ""  # the name that it stands under; None for a value that we supply
    misfits: tuple[Node, ...] = ()  # values on the way that should have been objects
    trail: tuple[str, ...] = ()  # the keys below the top-level one that lead here
    origin: Literal["input", "hook", "default"] = "input"
    finds: bool = False  # it is a longer text, of which the field takes its part


def constant(text: str | None, height: int) -> Node:
    return Node(Cells(repeated(text, pl.String, height)))


def locations_of(source_field: SourceField, record: Members, height: int) -> list[Location]:
    """Where the records have the field, in the order to try."""
    found, entry = _usual_locations(source_field, record, height), source_field.entry
    return found + _named(entry.aliases, record) if entry and entry.aliases else found


def _usual_locations(source_field: SourceField, record: Members, height: int) -> list[Location]:
    entry, field = source_field.entry, source_field.field
    inherits = field.type.is_inherited
    if entry is None or not _is_placed(entry):
        find = partial(_by_name, (field.name, *field.spec.aliases), source_field.names_unit)
        found = list(_nearest(record, find, inherits=inherits))
        return _unless(field.spec.unless, found, record, height) if field.spec.unless else found
    if entry.value is not None:
        return [Location("", constant(entry.value, height), label=None)]
    if entry.join:
        return [_joined(record, entry, height, source_field.markers, field.type.is_price)]
    return [one for path in entry.paths for one in at_path(record, path, inherits=inherits)]


def _is_placed(entry: MapSpec | None) -> bool:
    return bool(entry and (entry.paths or entry.join or entry.value is not None))


def _named(names: tuple[str, ...], record: Members) -> list[Location]:
    return list(_nearest(record, partial(_by_name, names, lambda _: False), inherits=True))


def _unless(rule: Unless, found: list[Location], record: Members, height: int) -> list[Location]:
    """Hide the rule's aliases in the records that have its other keys, or match its pattern."""
    others = [per_record(one.node.leaves, height, " ", "^$") for one in _named(rule.beside, record)]
    if not (others or rule.pattern):
        return found
    is_free = np.logical_and.reduce([np.ones(height, bool), *map(is_null, others)])
    doubtful = set(map(fold_key, rule.aliases))

    def shown(one: Location) -> Location:
        is_shown = is_free
        if rule.pattern:
            texts = per_record(one.node.leaves, height, " ", "^$")
            is_shown = is_free & ~texts.str.contains(rule.pattern).fill_null(False).to_numpy()
        return one if is_shown.all() else one._replace(node=one.node.of_records(is_shown))

    return [
        shown(one) if fold_key((one.label or "").partition("(")[0]) in doubtful else one
        for one in found
    ]


def longer_texts(
    name: str,
    fields: Mapping[str, SourceField],
    record: Members,
    located: Mapping[str, list[Location]],
) -> list[Location]:
    """Where a field's `find_in` leads. Another field's name stands for that field's locations."""
    if _is_placed(fields[name].entry):
        return []
    seen, found = {one.path for one in located[name]}, []
    others = {key: field for key, field in fields.items() if key != name}
    for key in fields[name].field.spec.find_in:
        if key in others:
            texts = located[key] + longer_texts(key, others, record, located)
        else:
            texts = _named((key,), record)
        for one in texts:
            if one.path not in seen:
                seen.add(one.path)
                found.append(one._replace(label="", misfits=(), finds=True))
    return found


def _nearest(
    record: Members, find: Callable[[Members], Iterator[Location]], up: int = 0, *, inherits: bool
) -> Iterator[Location]:
    """What `find` gives among an item's keys, else among those of its nearest ancestor with any."""
    levels = record.levels
    if len(levels) == 1:
        yield from () if up else find(record)
        return
    is_hidden: Mask | None = None
    for depth in range(up, len(levels) if inherits or up else 1):
        prefix, found = UP * depth, list(find(levels[depth]))
        for one in found:
            hides = is_hidden is not None and is_hidden.any()
            yield one._replace(
                path=prefix + one.path,
                keys=tuple(prefix + key for key in one.keys),
                node=one.node.of_records(~is_hidden) if hides else one.node,  # type: ignore[operator]
                misfits=() if hides else one.misfits,
            )
        for key in (key for one in found for key in one.keys):
            is_present = ~is_null(levels[depth][key].text)
            is_hidden = is_present if is_hidden is None else is_hidden | is_present


def _by_name(
    names: tuple[str, ...], is_unit: Callable[[str], bool], record: Members
) -> Iterator[Location]:
    """Find the keys with these names. `Weight (kg)` is a weight, but `Price (old)` is no price."""
    with_unit: dict[str, list[str]] = {}
    for key, name, bracketed in record.with_brackets:
        if is_unit(bracketed):
            with_unit.setdefault(fold_key(name), []).append(key)
    keys = (key for name in names for key in record.like(name) + with_unit.get(fold_key(name), []))
    paths = schema_org.paths_for(names) if schema_org.TYPE in record else ()
    for key in dict.fromkeys(keys):
        # A town inside `address` goes before the object that holds it.
        yield from _at_schema_paths([path for path in paths if path.startswith(f"{key}.")], record)
        yield Location(key, record[key], (key,), key)
    yield from _at_schema_paths(list(paths), record)


def _at_schema_paths(paths: list[str], record: Members) -> Iterator[Location]:
    return (one._replace(misfits=()) for path in paths for one in _at_own_path(path, record))


def at_path(record: Members, path: str, *, inherits: bool = True) -> Iterator[Location]:
    """Where a path leads. One that starts with `../` skips the item's own keys."""
    up, rest = levels_up(path)
    return _nearest(record, partial(_at_own_path, rest), up, inherits=inherits)


def _at_own_path(path: str, record: Members) -> Iterator[Location]:
    # A CSV column can be called `pricing.monthly`.
    steps = (Key(path),) if path in record else steps_of(path)
    assert isinstance(steps[0], Key)
    keys = record.named(steps[0].name)
    for key in keys:
        start = Location(path if len(steps) > 1 else key, record[key], (key,), key)
        yield from _followed(start, steps[1:])
    if not keys and len(steps) > 1:
        yield from (Location(key, record[key], (key,), key) for key in record.like(path))


def _followed(found: Location, steps: tuple[Step, ...]) -> Iterator[Location]:
    if not steps:
        yield found
        return
    step = steps[0]
    if isinstance(step, Position):
        yield from _followed(found._replace(node=_nth(found.node, step.number)), steps[1:])
        return
    objects = found.node.opened
    is_misfit = ~objects.text.str.contains(OBJECT).fill_null(True)
    if is_misfit.any():
        found = found._replace(misfits=(*found.misfits, objects.filter(is_misfit)))
    keys = objects.members.named(step.key if isinstance(step, Where) else step.name)
    for key in keys:
        member = objects.members[key]
        if isinstance(step, Where):
            inner = found._replace(node=_labelled(objects, member, step.value), label=step.value)
        else:
            inner = found._replace(
                node=member,
                label=f"{found.label} {key}",
                trail=(*found.trail, key),
            )
        yield from _followed(inner, steps[1:])
    if not keys and found.misfits:
        yield found._replace(node=objects.filter(is_misfit & False))


def at_step(node: Node, step: Position | Where) -> Node:
    """The elements of each list that a step in brackets chooses."""
    if isinstance(step, Position):
        return _nth(node, step.number)
    objects = node.opened
    keys = objects.members.named(step.key)
    if not keys:
        return objects.filter(repeated(False, pl.Boolean, len(objects.text)))
    return _labelled(objects, objects.members[keys[0]], step.value)


def _nth(node: Node, number: int) -> Node:
    items, parents = node.items
    edge = parents.search_sorted(parents, "left" if number >= 0 else "right")
    return items.filter(numbered(len(parents)).cast(pl.Int64) - edge == number)


def _labelled(objects: Node, labels: Node, wanted: str) -> Node:
    matches = labels.texts(verbatim=False).raw.spread(labels.folded == fold(wanted))
    return objects.filter(matches.fill_null(False))


def _joined(record: Members, entry: MapSpec, height: int, markers: str, is_price: bool) -> Location:
    parts = [found for path in entry.join for found in at_path(record, path)]
    texts = [per_record(part.node.leaves, height, entry.joiner, markers) for part in parts]
    if is_price and entry.joiner in (",", ".") and len(entry.join) == 2:
        texts = _as_units_and_cents(parts, texts, entry.join[1], record)
    node = constant(None, height)
    if texts:
        joined = pl.concat_str(map(pl.lit, texts), separator=entry.joiner, ignore_nulls=True)
        node = Node(Cells(pl.select(joined).to_series().replace("", None)))
    keys = tuple(key for part in parts for key in part.keys)
    misfits = tuple(misfit for part in parts for misfit in part.misfits)
    return Location(" + ".join(entry.join), node, keys, entry.join[0].replace(".", " "), misfits)


def _as_units_and_cents(
    parts: list[Location], texts: list[pl.Series], cents_path: str, record: Members
) -> list[pl.Series]:
    """Complete the two halves of a price: cents alone get 0 units, and the number 5 becomes 05."""
    if not any(at_path(record, cents_path)):
        return texts
    *units, cents = texts
    leaves = parts[-1].node.leaves
    if leaves.is_json is not None and leaves.rows is None:
        cents = cents.str.zfill(2).zip_with(leaves.is_json, cents)
    zero = pl.when(pl.lit(cents).is_not_null()).then(pl.lit("0"))
    return [pl.select(pl.coalesce(*units, zero)).to_series(), cents]


def per_record(node: Node, height: int, joiner: str, markers: str) -> pl.Series:
    """One cleaned text for each record, with a list's elements joined."""
    texts = node.texts(verbatim=False)
    text = texts.raw.spread(nulled(texts.cleaned, texts.cleaned.str.contains(markers)))
    if node.rows is None:
        return text
    parts = pl.DataFrame({"row": node.rows, "text": text}).drop_nulls()
    joined = parts.group_by("row").agg(pl.col("text").str.join(joiner))
    return aligned(joined["text"], joined["row"], height)
