"""The values at one place in a batch of raw records, with nested places opened on demand."""

import re
from functools import cached_property
from typing import NamedTuple

import polars as pl

from deburr.clean.distinct import FEW, Distinct, distinct_if_repeating, nulled, numbered
from deburr.clean.text_column import repair_column
from deburr.config.paths import fold_key
from deburr.read.batch import Cells
from deburr.read.json_columns import elements_of, members_of

_PLACE_BASE = 1_000_003
_BRACKETED = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]\s*:?")


class Texts(NamedTuple):
    """A node's values with their text cleaned, each distinct one once."""

    raw: Distinct
    cleaned: pl.Series  # one for each of raw.values
    is_json: pl.Series | None


class Node:
    """Below a list a record has any number of values, and `rows` says whose each one is."""

    def __init__(
        self, cells: Cells, rows: pl.Series | None = None, places: pl.Series | None = None
    ) -> None:
        self.text = cells.text
        self.is_json = cells.is_json if cells.is_json is not None and cells.is_json.any() else None
        self.rows = rows  # None where there is one value for each record
        self.places = places  # stands for the list positions on the way here; None for all zero
        self.verbatim = False  # a field takes these values as they are, not as prose
        self._texts: dict[bool, Texts] = {}

    def texts(self, verbatim: bool) -> Texts:
        if verbatim not in self._texts:
            raw, is_json = self._distinct
            cleaned = raw.values.str.strip_chars() if verbatim else repair_column(raw.values)
            self._texts[verbatim] = Texts(raw, cleaned, is_json)
        return self._texts[verbatim]

    @cached_property
    def _distinct(self) -> tuple[Distinct, pl.Series | None]:
        if self.is_json is None:
            return distinct_if_repeating(self.text), None
        if self.is_json.sum() == self.text.count():
            raw = distinct_if_repeating(self.text)
            return raw, raw.values.is_not_null()
        # Mixed: a first character keeps the number 1.299 apart from the string "1.299".
        tagged = distinct_if_repeating(self.is_json.cast(pl.UInt8).cast(pl.String) + self.text)
        is_json = tagged.values.str.starts_with("1").fill_null(False)
        return Distinct(tagged.values.str.slice(1), tagged.positions), is_json

    def holds(self, opener: str) -> pl.Series | None:
        """Where the value is a JSON object or array; None where there is none."""
        if self.is_json is None:
            return None
        found = self.is_json & self.text.str.starts_with(opener)
        return found if found.any() else None

    @property
    def leaves(self) -> "Node":
        """Every list replaced by its elements."""
        return self._flattened or self

    @cached_property
    def _flattened(self) -> "Node | None":
        # Never `self`: such a cycle would keep the whole batch in memory until a collection.
        is_array = self.holds("[")
        return None if is_array is None else self._elements(is_array)[0].leaves

    @cached_property
    def items(self) -> tuple["Node", pl.Series]:
        """The elements, of JSON written in a string too, and the position of each one's list."""
        return self._elements(self.text.str.contains(r"^\s*\[").fill_null(False))

    @property
    def opened(self) -> "Node":
        """Like `leaves`, for JSON written in a string too."""
        return self.leaves.items[0].leaves if self.leaves._has_list_in_string else self.leaves

    @cached_property
    def _has_list_in_string(self) -> bool:
        values = self._distinct[0].values
        if len(values) <= FEW:
            return any(text.lstrip().startswith("[") for text in filter(None, values.to_list()))
        return bool(values.str.contains(r"^\s*\[").any())

    @cached_property
    def members(self) -> "Members":
        members = members_of(self.text).items()
        return Members({key: Node(cells, self.rows, self.places) for key, cells in members})

    def filter(self, mask: pl.Series) -> "Node":
        rows = numbered(len(mask)) if self.rows is None else self.rows
        is_json = None if self.is_json is None else self.is_json.filter(mask)
        return Node(Cells(self.text.filter(mask), is_json), rows.filter(mask))

    def masked(self, mask: pl.Series) -> "Node":
        """Null where the mask is false."""
        is_json = None if self.is_json is None else self.is_json & mask
        node = Node(Cells(nulled(self.text, ~mask), is_json), self.rows, self.places)
        node.verbatim = self.verbatim
        return node

    def _elements(self, is_array: pl.Series) -> tuple["Node", pl.Series]:
        parents, inner = elements_of(nulled(self.text, ~is_array))
        if len(parents) == len(self.text) and parents.n_unique() == len(parents):
            return Node(inner, self.rows, self.places), parents  # Scrapy's one-element lists
        own = pl.DataFrame({"parent": numbered(len(self.text)), "text": self.text}).with_columns(
            is_json=False if self.is_json is None else self.is_json,
            row=pl.col("parent") if self.rows is None else self.rows,
            place=pl.lit(0, pl.UInt64) if self.places is None else self.places,
        )
        position = pl.int_range(pl.len(), dtype=pl.UInt64) - pl.col("parent").search_sorted(
            pl.col("parent"), "left"
        )
        elements = own.gather(parents).with_columns(
            text=inner.text,
            is_json=False if inner.is_json is None else inner.is_json,
            place=pl.col("place") * _PLACE_BASE + position,
        )
        # What is no list, or only looks like one, is its own single element.
        single = own.filter(
            pl.col("text").is_not_null(),
            ~pl.col("parent").is_in(parents.implode()),
            ~pl.col("text").str.contains(r"^\s*\[\s*\]\s*$"),
        )
        flat = pl.concat([elements, single]).sort("parent", maintain_order=True)
        node = Node(Cells(flat["text"], flat["is_json"]), flat["row"], flat["place"])
        return node, flat["parent"]


class Members(dict[str, Node]):
    """The keys of the objects at one place."""

    @cached_property
    def _by_fold(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in sorted(self):
            keys.setdefault(fold_key(key), []).append(key)
        return keys

    @cached_property
    def with_brackets(self) -> list[tuple[str, str, str]]:
        """Each key such as `Weight (kg)`, with its two parts."""
        return [(key, parts[1], parts[2]) for key in self if (parts := _BRACKETED.fullmatch(key))]

    def like(self, name: str) -> list[str]:
        """The keys that equal `name` but for case, spacing and punctuation; itself first."""
        return sorted(self._by_fold.get(fold_key(name), ()), key=lambda key: key != name)

    def named(self, name: str) -> list[str]:
        return [name] if name in self else self.like(name)
