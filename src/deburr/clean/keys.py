"""What dedup and the history need to know of a record: who it is, what it says, how good it is."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from zlib import crc32

import numpy as np
import polars as pl
import polars_hash
from numpy.typing import NDArray

from deburr.clean.distinct import distinct_if_repeating
from deburr.clean.field import Field
from deburr.clean.fingerprint import fingerprints, key_hashes
from deburr.clean.nodes import Node
from deburr.clean.sheet import Sheet
from deburr.clean.text_column import fold_column
from deburr.config.mistakes import suggestion
from deburr.config.model import Config

_IDENTIFYING = ("identifier", "gtin", "url", "text", "category", "quantity")
_SEED, _MIX = 0x243F6A8885A308D3, 0x9E3779B97F4A7C15
_ORDERS = ("complete", "newest", "cheapest")


# A record's other values, kept so that records with one identity can be told apart next night.
# Each word has four slots of 16 bits, and a field or key always goes to the same slot.
DESCRIPTIVE_TRAITS = ("traits 0", "traits 1")  # from the types that identify
OTHER_TRAITS = ("traits 2", "traits 3")  # from the other types but money, and from unmapped keys
TRAITS = (*DESCRIPTIVE_TRAITS, *OTHER_TRAITS)
SLOT_BITS, SLOTS_IN_WORD = 16, 4
SLOT_MASK = (1 << SLOT_BITS) - 1

Hashes = NDArray[np.uint64]


def stable_hashes(columns: list[pl.Series]) -> Iterator[Hashes]:
    """Each column's values, hashed with its name; 0 for a null. Stored ids depend on this.

    It is the same in every version of Polars, unlike its own hash.
    """
    frame = pl.DataFrame([column.alias(str(at)) for at, column in enumerate(columns)])
    all_bits = frame.select_seq(_bits(pl.col(column.name), column.dtype) for column in frame)
    for column, bits in zip(columns, all_bits, strict=True):
        mixed = bits.to_numpy() + (_SEED ^ crc32(column.name.encode()) << 32)
        for _ in range(2):
            mixed *= _MIX
            mixed ^= mixed >> 32
        yield mixed * column.is_not_null().to_numpy() if column.null_count() else mixed


def _summed(hashes: Iterable[Hashes], height: int) -> pl.Series:
    """One hash for each record, to which an empty field more makes no difference."""
    return pl.Series(sum(hashes, np.zeros(height, np.uint64)))


def _traits(hashes: Mapping[str, Hashes], words: tuple[str, ...], height: int) -> dict[str, Hashes]:
    traits = {word: np.zeros(height, np.uint64) for word in words}
    for name, values in hashes.items():
        word, slot = divmod(crc32(name.encode()) % (len(words) * SLOTS_IN_WORD), SLOTS_IN_WORD)
        traits[words[word]] ^= values & np.uint64(SLOT_MASK << slot * SLOT_BITS)
    return traits


def _bits(values: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype == pl.String:
        values = values.nchash.xxh3_64()  # type: ignore[attr-defined]
    elif dtype == pl.List:
        values = polars_hash.hash_rows([values]).nchash.xxh3_64().alias(values.meta.output_name())
    return values.to_physical().cast(pl.UInt64, wrap_numerical=True).fill_null(0)


class Keys:
    def __init__(self, config: Config, fields: Mapping[str, Field]) -> None:
        self._config, self._fields = config, fields
        self.key = config.dedup.key if config.dedup.enabled else ()
        usual = [name for name, field in fields.items() if field.spec.type in _IDENTIFYING]
        self.identity = sorted(self.key or config.id or ["_source", *(usual or fields)])
        self._stated = {
            column.name: field
            for field in fields.values()
            for part, column in field.columns.items()
            if part != "raw"
        }
        self.price = next(
            (n for n, f in fields.items() if f.spec.type == "money" and not f.spec.is_list), None
        )
        for order in config.dedup.prefer:
            if order == "cheapest" and self.price is None:
                raise config.mistake(("dedup", "prefer"), "cheapest needs a field of type money")
            if order not in (*_ORDERS, *config.sources) and config.sources:
                message = f"{order!r} is no order or source" + suggestion(
                    order, (*_ORDERS, *config.sources)
                )
                raise config.mistake(("dedup", "prefer"), message)
        self._orders = config.dedup.prefer or ("complete",)
        self.ranks = [f"rank {at}" for at in range(len(self._orders))]

    def of(
        self, sheet: Sheet, record: Mapping[str, Node], unmapped: Collection[str]
    ) -> pl.DataFrame:
        """Records are repeats where `id` and `key` are both equal; a null `key` matches nothing."""
        parts = [part for name in self.identity for part in self._identifying(sheet, name)]
        identity = _summed(stable_hashes(parts), sheet.height)
        compares_all = self._config.dedup.enabled and not self.key
        raw = key_hashes(
            {k: record[k] for k in (record if compares_all else unmapped)}, sheet.height
        )
        key = identity.clear(sheet.height)
        if compares_all:
            key = fingerprints(raw, sheet.columns["_source"])
        elif self.key:
            frame = pl.DataFrame([part.alias(str(at)) for at, part in enumerate(parts)])
            own = [str(at) for at, part in enumerate(parts) if not part.name.startswith("_")]
            says_something = pl.any_horizontal(pl.col(own or frame.columns).is_not_null())
            key = frame.select(pl.when(says_something).then(pl.struct(pl.all()).hash())).to_series()
        stated = [sheet.columns[name].alias(name) for name in self._stated]
        values = dict(zip(self._stated, stable_hashes(stated), strict=True))
        price = sheet.columns[self.price] if self.price else identity.clear(sheet.height)
        others = {path: hashes for (top, path), hashes in raw.items() if top in unmapped}
        columns = {
            "id": identity,
            "key": key,
            "content": _summed(values.values(), sheet.height),
            "price": price.cast(pl.Float32),
            **self._traits(values, others, sheet.height),
            "_fetched_at": sheet.columns["_fetched_at"],
        }
        orders = zip(self.ranks, self._orders, strict=True)
        return pl.DataFrame(columns | {name: self._rank(sheet, order) for name, order in orders})

    def _traits(
        self, values: Mapping[str, Hashes], unmapped: Mapping[str, Hashes], height: int
    ) -> dict[str, Hashes]:
        descriptive, others = dict[str, Hashes](), dict(unmapped)
        for name, field in self._stated.items():
            if field.name in self.identity or field.spec.type == "money" or field.spec.compute:
                continue
            (descriptive if field.spec.type in _IDENTIFYING else others)[name] = values[name]
        return _traits(descriptive, DESCRIPTIVE_TRAITS, height) | _traits(
            others, OTHER_TRAITS, height
        )

    def _identifying(self, sheet: Sheet, name: str) -> Iterator[pl.Series]:
        if name not in self._fields:
            yield sheet.columns[name].alias(name)
            return
        field, value = self._fields[name], sheet.exact[name].alias(name)
        if self.key and field.spec.type in ("text", "category") and not field.spec.is_list:
            texts = distinct_if_repeating(value)
            value = texts.spread(fold_column(texts.values)).alias(name)
        elif field.spec.type == "gtin" and not field.spec.is_list:
            value = value.str.zfill(14)
        yield value
        yield from (
            sheet.columns[c.name].alias(c.name)
            for p, c in field.columns.items()
            if p not in ("value", "raw")
        )
        if self.key and field.effect == "blank" and name in sheet.raw:
            blanked, rows = sheet.raw[name].clear(sheet.height), sheet.failed(name)
            yield (blanked if rows is None else blanked.scatter(rows, sheet.raw[name][rows])).alias(
                f"{name}_raw"
            )

    def _rank(self, sheet: Sheet, order: str) -> pl.Series:
        """The lower, the more preferred."""
        if order == "complete":
            columns = (sheet.columns[name] for name in self._fields)
            gaps = (column.is_null().to_numpy() for column in columns if column.null_count())
            return pl.Series(sum(gaps, np.zeros(sheet.height, np.uint16)))
        if order == "newest":
            return -sheet.columns["_fetched_at"].to_physical()
        if order == "cheapest" and self.price:
            return sheet.columns[self.price].cast(pl.Float64)
        return sheet.columns["_source"] != order
