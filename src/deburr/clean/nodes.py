"""The values at one path in a batch of raw records, with nested paths opened on demand."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from deburr.config.paths import fold_key, levels_up
from deburr.read.batch import Cells
from deburr.read.json_columns import elements_of, members_of
from deburr.series.distinct import Distinct, distinct_if_repeating
from deburr.series.rows import FEW, Mask, nulled, numbered, repeated
from deburr.series.text import fold_column, repair_column

_POSITION_BASE = 1_000_003  # a prime, with which the positions in nested lists make one number
# What Polars trims: Python's whitespace, less four separator controls.
_WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
OBJECT = r"(?s)^\s*\{.*\}\s*$"  # in JSON, or written in a string
_OPENER = re.compile(r"""^\s{0,10}([\[{]|b['"])""")
_BRACKETED = re.compile(r"(.+?)\s*(?:[(\[]([^()\[\]]+)[)\]]|([^\w\s()\[\].:*?!]+))\s*:?")


class Texts(NamedTuple):
    """A node's values with their text cleaned, each distinct one once."""

    raw: Distinct
    cleaned: pl.Series  # one for each of raw.values
    is_json: pl.Series | None


class Node:
    """The values at one path. In a list a record has any number; `rows` says whose each is."""

    def __init__(
        self, cells: Cells, rows: pl.Series | None = None, list_positions: pl.Series | None = None
    ) -> None:
        self.text = cells.text
        self.is_json = cells.is_json if cells.is_json is not None and cells.is_json.any() else None
        self.rows = rows  # None where there is one value for each record
        self.list_positions = list_positions  # on the way here, as one number; None for all zero
        self._texts: dict[bool, Texts] = {}
        self._stack: tuple[Node, int] | None = (
            None  # a node that has these values from an offset on
        )

    @staticmethod
    def stacked(nodes: Sequence["Node"], heights: Sequence[int]) -> "Node":
        """The nodes of several segments as one. They share its work from then on."""
        if len(nodes) == 1:
            return nodes[0]
        is_json = rows = None
        if any(node.is_json is not None for node in nodes):
            flags = (
                repeated(False, pl.Boolean, len(n.text)) if n.is_json is None else n.is_json
                for n in nodes
            )
            is_json = pl.concat(list(flags), rechunk=True)
        if any(node.rows is not None for node in nodes):
            each = zip(nodes, accumulate(heights, initial=0), strict=False)
            own = [
                (numbered(len(n.text)) if n.rows is None else n.rows) + start for n, start in each
            ]
            rows = pl.concat(own, rechunk=True)
        stack = Node(Cells(pl.concat([node.text for node in nodes], rechunk=True), is_json), rows)
        for node, offset in zip(
            nodes, accumulate((len(n.text) for n in nodes), initial=0), strict=False
        ):
            node._stack = stack, offset
        return stack

    def texts(self, verbatim: bool) -> Texts:
        """The values trimmed if `verbatim`, and else repaired."""
        if verbatim not in self._texts:
            raw, is_json = self._distinct
            cleaned = _trimmed(raw.values) if verbatim else repair_column(raw.values)
            self._texts[verbatim] = Texts(raw, cleaned, is_json)
        return self._texts[verbatim]

    @cached_property
    def folded(self) -> pl.Series:
        """`fold` of each of the distinct `texts`."""
        return fold_column(self.texts(verbatim=False).cleaned)

    def shared_texts(self, verbatim: bool) -> tuple[Texts, slice]:
        """Texts that may be of a whole stack, and the rows of them that are this node's."""
        if self._stack and verbatim in self._stack[0]._texts:
            stack, offset = self._stack
            return stack.texts(verbatim), slice(offset, offset + len(self.text))
        return self.texts(verbatim), slice(None)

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
        if self.is_json is None:
            return None
        if self._stack and self.rows is None and (whole := self._stack[0].leaves).rows is None:
            return None if whole is self._stack[0] else whole._share(self._stack[1], len(self.text))
        is_array = self.holds("[")
        return None if is_array is None else self._elements(is_array)[0].leaves

    def _share(self, offset: int, count: int) -> "Node":
        is_json = None if self.is_json is None else self.is_json.slice(offset, count)
        node = Node(Cells(self.text.slice(offset, count), is_json))
        node._stack = self, offset
        return node

    @cached_property
    def items(self) -> tuple["Node", pl.Series]:
        """The elements, of JSON written in a string too, and the position of each one's list."""
        return self._elements(self.text.str.contains(r"^\s*\[").fill_null(False))

    @property
    def opened(self) -> "Node":
        """Like `leaves`, for JSON written in a string too."""
        return self.leaves.items[0].leaves if "[" in self.leaves.openers else self.leaves

    @cached_property
    def openers(self) -> set[str]:
        """Which of `[`, `{` and the `b` of Python's bytes any value starts with."""
        values = self._distinct[0].values
        if len(values) > FEW:
            if not (opens := values.str.contains(_OPENER.pattern)).any():
                return set()
            values = values.filter(opens).str.head(20).unique()
        matches = map(_OPENER.match, filter(None, values.to_list()))
        return {match[1][0] for match in matches if match}

    @cached_property
    def members(self) -> "Members":
        members = members_of(self.text).items()
        return Members({key: Node(cells, self.rows, self.list_positions) for key, cells in members})

    def filter(self, mask: pl.Series) -> "Node":
        rows = numbered(len(mask)) if self.rows is None else self.rows
        is_json = None if self.is_json is None else self.is_json.filter(mask)
        return Node(Cells(self.text.filter(mask), is_json), rows.filter(mask))

    def masked(self, mask: pl.Series) -> "Node":
        """Null where the mask is false."""
        is_json = None if self.is_json is None else self.is_json & mask
        return Node(Cells(nulled(self.text, ~mask), is_json), self.rows, self.list_positions)

    def of_records(self, mask: Mask) -> "Node":
        """Null for the records where the mask is false."""
        return self.masked(pl.Series(mask if self.rows is None else mask[self.rows.to_numpy()]))

    def _elements(self, is_array: pl.Series) -> tuple["Node", pl.Series]:
        parents, inner = elements_of(nulled(self.text, ~is_array))
        if len(parents) == len(self.text) and parents.n_unique() == len(parents):
            return Node(
                inner, self.rows, self.list_positions
            ), parents  # Scrapy's one-element lists
        own = pl.DataFrame({"parent": numbered(len(self.text)), "text": self.text}).with_columns(
            is_json=False if self.is_json is None else self.is_json,
            row=pl.col("parent") if self.rows is None else self.rows,
            list_position=pl.lit(0, pl.UInt64)
            if self.list_positions is None
            else self.list_positions,
        )
        position = pl.int_range(pl.len(), dtype=pl.UInt64) - pl.col("parent").search_sorted(
            pl.col("parent"), "left"
        )
        elements = own.gather(parents).with_columns(
            text=inner.text,
            is_json=False if inner.is_json is None else inner.is_json,
            list_position=pl.col("list_position") * _POSITION_BASE + position,
        )
        # What is no list, or only looks like one, is its own single element.
        single = own.filter(
            pl.col("text").is_not_null() | (self.rows is not None),  # a gap in a list stays
            ~pl.col("parent").is_in(parents.implode()),
            ~pl.col("text").str.contains(r"^\s*\[\s*\]\s*$").fill_null(False),
        )
        flat = pl.concat([elements, single]).sort("parent", maintain_order=True)
        node = Node(Cells(flat["text"], flat["is_json"]), flat["row"], flat["list_position"])
        return node, flat["parent"]


def _trimmed(texts: pl.Series) -> pl.Series:
    if len(texts) > FEW:
        return texts.str.strip_chars()
    return pl.Series(
        [text and text.strip(_WHITESPACE) for text in texts.to_list()], dtype=pl.String
    )


class Members(dict[str, Node]):
    """The keys of the objects at one path."""

    @cached_property
    def _by_fold(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in sorted(self):
            keys.setdefault(fold_key(key), []).append(key)
        return keys

    @cached_property
    def with_brackets(self) -> list[tuple[str, str, str]]:
        """Each key such as `Weight (kg)` or `Price €`, with its two parts."""
        matches = filter(None, map(_BRACKETED.fullmatch, self))
        return [(parts[0], parts[1], parts[2] or parts[3]) for parts in matches]

    @property
    def levels(self) -> list["Members"]:
        """An item's own keys, and then each ancestor's without their `../`."""
        return self._levels or [self]

    @cached_property
    def _levels(self) -> list["Members"]:
        split = [(*levels_up(key), node) for key, node in self.items()]
        if not (depth := max((up for up, _, _ in split), default=0)):
            return []
        return [
            Members({key: node for up, key, node in split if up == level})
            for level in range(depth + 1)
        ]

    def like(self, name: str) -> list[str]:
        """The keys that equal `name` but for case, spacing and punctuation; itself first."""
        return sorted(self._by_fold.get(fold_key(name), ()), key=lambda key: key != name)

    def named(self, name: str) -> list[str]:
        """The key of this name, and its other spellings unless a record has both."""
        if name in self:
            own, *others = self.like(name)
            is_filled = self[own].text.is_not_null() if others else None
            return [own, *(k for k in others if not (self[k].text.is_not_null() & is_filled).any())]
        # The XML reader drops a prefix that tells no two names apart.
        prefixed = re.fullmatch(r"\w+:([\w-]+)", name)
        return self.like(name) or ([prefixed[1]] if prefixed and prefixed[1] in self else [])
