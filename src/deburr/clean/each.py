"""Follows `each`: a batch of records becomes a batch of their items.

An item's columns are its own keys, and its ancestors' with a `../` for each level up. A record or
an object on the way that has no item is an item itself.
"""

from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from deburr.clean.hashing import text_hashes
from deburr.clean.locate import at_step
from deburr.clean.nodes import OBJECT, Members, Node
from deburr.clean.problems import Problems
from deburr.config.paths import UP, AnyKey, Key, fold_key, item_steps, levels_up
from deburr.fields.evaluate import Refusal
from deburr.read.batch import Cells, RawBatch
from deburr.read.json_columns import JSON_FAULTS, cells_of
from deburr.read.json_syntax import decode_object
from deburr.read.python_literals import as_json, is_readable
from deburr.series.rows import Mask, Positions, index, is_null, is_true, nulled, repeated

VALUE = "value"  # the key of an item that is no object
_LONG = 1000  # bytes
_NESTED = r"""^\s*(\[\s*[\[{'"]|\{\s*['"])"""  # how a printed list or object starts
_UNREADABLE = Refusal(
    "invalid",
    "its items cannot be read: the list or object is cut off or malformed",
    "have the scraper write it as JSON",
)

Keys = dict[str, Cells]


class _Level(NamedTuple):
    """The objects at one depth."""

    keys: Keys  # without the one that leads on
    owners: Positions  # for each item so far, the row of its ancestor here


class _Walk:
    """The values that the path has reached, each with its ancestors."""

    def __init__(self, batch: RawBatch) -> None:
        self._batch = batch
        self.records = np.arange(batch.height)
        self.levels: list[_Level] = []
        self.names: dict[str, pl.Series] = {}  # what `{name}` took
        self.values: Cells | None = None  # None at the records themselves
        self.unreadable = repeated(None, pl.String, batch.height)  # text that hides its items

    def open_lists(self) -> None:
        """Go to the elements of each list, and note what only starts like a list or an object."""
        assert self.values is not None
        self.follow(Node(self.values).opened)
        text, is_json = self.values
        is_text = (
            text.str.contains(_NESTED) if is_json is None else ~is_json & text.str.contains(_NESTED)
        )
        rows = np.flatnonzero(is_true(is_text))
        rows = rows[~np.array(is_readable(text[index(rows)].to_list()), bool)]
        if len(rows):
            self.unreadable = self.unreadable.scatter(index(rows), text[index(rows)])

    def members(self) -> Members:
        if self.values is None:
            return Members({key: Node(cells) for key, cells in self._batch.columns.items()})
        return Node(self.values).members

    def enter(self, name: str) -> None:
        """Go to the values under one key of each object."""
        members, count = self.members(), len(self.records)
        keys, text, is_json = members.named(name), repeated(None, pl.String, count), None
        for key in reversed(keys):
            own = _cells(members[key])
            text, is_json = _overlaid(Cells(text, is_json), own, ~is_null(own.text))
        others = {key: _cells(node) for key, node in members.items() if key not in keys}
        if self.values is not None:  # a value that is no object stays in sight
            others = _with_plain_values(others, self.values)
        self.levels.append(_Level(others, np.arange(count)))
        self.values = Cells(text, is_json)

    def enter_all(self, name: str) -> None:
        """Go to the values under every key of each object."""
        if self.values is None:
            self.values = Cells(
                pl.Series(self._batch.raw(range(len(self.records))), dtype=pl.String)
            )
        parents, keys, sources = _entries(self.values.text)
        plain, count = _with_plain_values({}, self.values), len(self.records)
        if plain:
            self.levels.append(_Level(plain, np.arange(count)))
        chosen = self.branch(np.array(parents, np.int64), cells_of(sources))
        self.names[name] = pl.Series(keys, dtype=pl.String)[chosen]

    def follow(self, node: Node) -> None:
        """Go to the values of a node that was made from `values`."""
        kept = ~is_null(node.text)
        parents = np.arange(len(kept)) if node.rows is None else node.rows.to_numpy()
        self.branch(parents[kept], _taken(_cells(node), index(np.flatnonzero(kept))))

    def branch(self, parents: Positions, children: Cells) -> pl.Series:
        """Put children in the place of their parents. Gives each one's row, null for no child."""
        childless = np.flatnonzero(np.bincount(parents, minlength=len(self.records)) == 0)
        every = np.concatenate([parents, childless])
        order = np.argsort(every, kind="stable")
        chosen, owners = nulled(index(order), order >= len(parents)), every[order]
        self.records = self.records[owners]
        self.unreadable = self.unreadable[index(owners)]
        self.levels = [level._replace(owners=level.owners[owners]) for level in self.levels]
        self.names = {name: keys[index(owners)] for name, keys in self.names.items()}
        self.values = _taken(children, chosen)
        return chosen


def items_of(
    batch: RawBatch, each: str, needed: Container[str] | None
) -> tuple[RawBatch, list[Problems]]:
    """The items, and a problem for each list or object on the way that cannot be read.

    `needed` has the folded keys that fields may read; None stands for all.
    """
    if not batch.height:
        return batch, []
    walk = _Walk(batch)
    for step in item_steps(each):
        if walk.values is not None and isinstance(step, Key | AnyKey):
            walk.open_lists()
        if isinstance(step, Key):
            walk.enter(step.name)
        elif isinstance(step, AnyKey):
            walk.enter_all(step.name)
        elif walk.values is not None:
            walk.follow(at_step(Node(walk.values), step))
    walk.open_lists()
    columns = _columns(walk, needed)
    positions = batch.positions[index(walk.records)]
    raw = partial(_raw_items, columns)
    items = replace(
        batch, positions=positions, columns=columns, raw=raw, raw_as_read=None, has_items=True
    )
    rows, texts = np.flatnonzero(~is_null(walk.unreadable)), walk.unreadable.drop_nulls()
    problem = Problems(rows, None, "reject", [_UNREADABLE], path=each, value=texts)
    return items, [problem] if len(rows) else []


def _entries(objects: pl.Series) -> tuple[list[int], list[str], list[msgspec.Raw]]:
    """For each member of each object: the object's row, the key and the value."""
    parents, keys, values = list[int](), list[str](), list[msgspec.Raw]()
    for row, text in enumerate(objects.fill_null("{}").to_list()):
        with suppress(*JSON_FAULTS):
            members = _decoded(text)
            parents += [row] * len(members)
            keys += members
            values += members.values()
    return parents, keys, values


def _decoded(text: str) -> dict[str, msgspec.Raw]:
    try:
        return decode_object(text)
    except JSON_FAULTS:
        return decode_object(as_json([text])[0])


def _columns(walk: _Walk, needed: Container[str] | None) -> Keys:
    assert walk.values is not None
    own = _with_plain_values({k: _cells(node) for k, node in walk.members().items()}, walk.values)
    inherited, is_bare = {}, is_null(walk.values.text)
    for names in walk.names.values():  # a key whose value is null is still an item
        is_bare &= is_null(names)
    for depth, level in enumerate(reversed(walk.levels), 1):
        rows, has_keys = index(level.owners), np.zeros(len(is_bare), bool)
        for key, cells in level.keys.items():
            is_needed = needed is None or fold_key(key) in needed
            inherited[UP * depth + key] = spread = _taken(
                cells if is_needed else _short(cells), rows
            )
            if is_bare.any():
                takes = is_bare & ~is_null(spread.text)
                own[key] = _overlaid(own.get(key), spread, takes)
                has_keys |= takes
        is_bare &= ~has_keys
    for name, keys in walk.names.items():
        own[name] = _overlaid(own.get(name), Cells(keys), ~is_null(keys))
    return {key: cells for key, cells in (own | inherited).items() if cells.text.count()}


def _short(cells: Cells) -> Cells:
    """With a hash for each long value, which only has to tell items of different parents apart."""
    is_long = is_true(cells.text.str.len_bytes() > _LONG)
    if not is_long.any():
        return cells
    hashes = "(long, see the archive) " + pl.Series(text_hashes([cells.text])[0]).cast(pl.String)
    return _overlaid(cells, Cells(hashes), is_long)


def _with_plain_values(keys: Keys, values: Cells) -> Keys:
    """Add the values that are no objects, under `value`."""
    is_plain = ~is_true(values.text.str.contains(OBJECT)) & ~is_null(values.text)
    return keys | {VALUE: _overlaid(keys.get(VALUE), values, is_plain)} if is_plain.any() else keys


def _cells(node: Node) -> Cells:
    return Cells(node.text, node.is_json)


def _taken(cells: Cells, rows: pl.Series) -> Cells:
    return Cells(
        cells.text[rows], None if cells.is_json is None else cells.is_json[rows].fill_null(False)
    )


def _overlaid(under: Cells | None, over: Cells, mask: Mask) -> Cells:
    """`over` where the mask is true, and else `under`."""
    chosen, no = pl.Series(mask), repeated(False, pl.Boolean, len(mask))
    under = under or Cells(repeated(None, pl.String, len(mask)))
    above, below = (no if one.is_json is None else one.is_json for one in (over, under))
    return Cells(over.text.zip_with(chosen, under.text), above.zip_with(chosen, below))


def _raw_items(columns: Keys, rows: Sequence[int]) -> list[str]:
    """Each item as JSON, with the keys of its ancestors. A hidden key keeps its `../`."""
    items: list[dict[str, object]] = [{} for _ in rows]
    for key, cells in columns.items():
        texts, is_json = _taken(cells, pl.Series(rows, dtype=pl.UInt32))
        flags = [False] * len(rows) if is_json is None else is_json.to_list()
        name = levels_up(key)[1]
        for item, text, flag in zip(items, texts.to_list(), flags, strict=True):
            if text is not None:
                item[key if name in item else name] = msgspec.Raw(text) if flag else text
    return [
        msgspec.json.encode(item).replace(b"\n", b" ").replace(b"\r", b" ").decode()
        for item in items
    ]
