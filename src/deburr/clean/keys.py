"""What dedup and the history need to know of a record: who it is, what it says, how good it is."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import polars as pl

from deburr.clean.field import Field
from deburr.clean.fingerprint import raw_hashes
from deburr.clean.hashing import Hashes, path_factor, value_hashes
from deburr.clean.nodes import Members
from deburr.clean.working import WorkingBatch
from deburr.config.mistakes import suggestion
from deburr.config.model import Config
from deburr.series.rows import is_null, nulled, nulls
from deburr.values.text import own_letters

_ORDERS = ("complete", "newest", "cheapest")

# A record's other values, kept so that records with one identity can be told apart next night.
# Each word has four slots of 16 bits, and a field or key always goes to the same slot.
DESCRIPTIVE_TRAITS = ("traits 0", "traits 1")  # from the types that identify
OTHER_TRAITS = ("traits 2", "traits 3")  # from the other types but money, and from unmapped keys
TRAITS = (*DESCRIPTIVE_TRAITS, *OTHER_TRAITS)
SLOT_BITS, SLOTS_IN_WORD = 16, 4
SLOT_MASK = (1 << SLOT_BITS) - 1


@lru_cache(maxsize=4096)
def _slot(name: str, *, is_descriptive: bool) -> tuple[int, np.uint64]:
    """The word of the traits that a field or a path goes to, and the mask of its slot."""
    slots = len(DESCRIPTIVE_TRAITS) * SLOTS_IN_WORD
    word, slot = divmod(crc32(name.encode("utf-8", "replace")) % slots, SLOTS_IN_WORD)
    return word + (0 if is_descriptive else len(DESCRIPTIVE_TRAITS)), np.uint64(
        SLOT_MASK << slot * SLOT_BITS
    )


def _letters_of(field: Field) -> str:
    """The own letters of all languages in which a field is read, so that sources compare alike."""
    config = field.config
    entries = (source.map.get(field.name) for source in config.source_specs.values())
    layers = (config, field.spec, *config.source_specs.values(), *filter(None, entries))
    return "".join(sorted({letter for one in layers for letter in own_letters(one.locale)}))


class Keys:
    """Computes the hashes and ranks that dedup and the ledger go by. Raises ConfigError."""

    def __init__(self, config: Config, fields: Mapping[str, Field]) -> None:
        self._config, self._fields = config, fields
        self.key = config.dedup.key if config.dedup.enabled else ()
        usual = [name for name, field in fields.items() if field.type.identifies]
        self.identity = sorted(self.key or config.id or ["_source", *(usual or fields)])
        stated = [
            (c.name, f) for f in fields.values() for part, c in f.columns.items() if part != "raw"
        ]
        self._stated = [name for name, _ in stated]
        self._trait_slots = [
            (at, *_slot(name, is_descriptive=field.type.identifies))
            for at, (name, field) in enumerate(stated)
            if not (field.name in self.identity or field.type.is_price or field.spec.compute)
        ]
        self.price = next(
            (n for n, f in fields.items() if f.type.is_price and not f.spec.is_list), None
        )
        for order in config.dedup.prefer:
            if order == "cheapest" and self.price is None:
                raise config.mistake(("dedup", "prefer"), "cheapest needs a field of type money")
            if order not in (*_ORDERS, *config.sources) and config.sources:
                message = f"{order!r} is no order or source" + suggestion(
                    order, (*_ORDERS, *config.sources)
                )
                raise config.mistake(("dedup", "prefer"), message)
        self.letters = {
            name: _letters_of(field)
            for name, field in fields.items()
            if name in self.key and field.type.kind == "text" and not field.spec.is_list
        }
        self._orders = config.dedup.prefer or ("complete",)
        self.ranks = [f"rank {at}" for at in range(len(self._orders))]

    def of(self, batch: WorkingBatch, records: Sequence[Members]) -> pl.DataFrame:
        """The keys of a batch, whose segments have these raw `records`.

        Records are repeats where `id` and `key` are both equal. A null `key` matches nothing.
        """
        height = batch.height
        stated = [(name, batch.columns[name]) for name in self._stated]
        parts = [part for name in self.identity for part in self._identifying(batch, name)]
        hashes = value_hashes(stated + parts, height)
        traits = np.zeros((len(TRAITS), height), np.uint64)
        for at, word, mask in self._trait_slots:
            traits[word] ^= hashes[at] & mask
        self._add_blanked(batch, traits)
        identity = pl.Series("id", hashes[len(stated) :].sum(axis=0))
        fingerprints = self._fingerprints(batch, records, traits)
        if self.key:
            key = self._chosen_key(parts + self._own_letters(batch))
        else:
            key = (
                pl.Series(fingerprints) if self._config.dedup.enabled else nulls(pl.UInt64, height)
            )
        price = (
            batch.columns[self.price].cast(pl.Float32) if self.price else nulls(pl.Float32, height)
        )
        return pl.DataFrame(
            [
                identity,
                key.alias("key"),
                pl.Series("content", hashes[: len(stated)].sum(axis=0)),
                price.alias("price"),
                *map(pl.Series, TRAITS, traits),
                batch.columns["_fetched_at"].alias("_fetched_at"),
                *(
                    self._rank(batch, order).alias(n)
                    for n, order in zip(self.ranks, self._orders, strict=True)
                ),
            ]
        )

    def _add_blanked(self, batch: WorkingBatch, traits: Hashes) -> None:
        """Add the texts that were blanked to the traits: they may be all that tells twins apart."""
        for name in {block.field for block in batch.problems if block.effect == "blank"}:
            if name in batch.raw and (failed := batch.failed(name)) is not None:
                word, mask = _slot(name, is_descriptive=False)
                texts = batch.raw[name].filter(failed)
                traits[word, failed] ^= value_hashes([(name, texts)], len(texts))[0] & mask

    def _fingerprints(
        self, batch: WorkingBatch, records: Sequence[Members], traits: Hashes
    ) -> Hashes:
        """Hash each whole raw record with its source, and add its unmapped keys to the traits."""
        segments, total = batch.segments, np.zeros(batch.height, np.uint64)
        if self.key or not self._config.dedup.enabled:  # then only the traits are needed
            pairs = zip(segments, records, strict=True)
            records = [
                Members({k: n for k, n in own.items() if k not in s.taken}) for s, own in pairs
            ]
        for segment in segments:
            total[segment.rows] = path_factor((segment.source,))
        for segment, path, hashes in raw_hashes(segments, records):
            total[segment.rows] += hashes
            if path[0] not in segment.taken:
                word, mask = _slot("\0".join(path), is_descriptive=False)
                traits[word, segment.rows] ^= hashes & mask
        return total

    def _own_letters(self, batch: WorkingBatch) -> list[tuple[str, pl.Series]]:
        """The letters in the key's texts that a source's language tells apart. Ids ignore them."""
        return [
            (name, batch.exact[name].str.to_lowercase().str.replace_all(f"[^{letters}]+", ""))
            for name, letters in self.letters.items()
            if letters
        ]

    def _chosen_key(self, parts: list[tuple[str, pl.Series]]) -> pl.Series:
        """A second hash of `dedup.key`, which is null where its fields say nothing."""
        frame = pl.DataFrame([column.alias(str(at)) for at, (_, column) in enumerate(parts)])
        own = [str(at) for at, (name, _) in enumerate(parts) if not name.startswith("_")]
        says_something = pl.any_horizontal(pl.col(own or frame.columns).is_not_null())
        return frame.select(pl.when(says_something).then(pl.struct(pl.all()).hash())).to_series()

    def _identifying(self, batch: WorkingBatch, name: str) -> Iterator[tuple[str, pl.Series]]:
        """The named columns with which a field enters the identity."""
        if (field := self._fields.get(name)) is None:
            yield name, batch.columns[name]
            return
        value = batch.exact[name]
        yield (
            name,
            value if field.spec.is_list else field.type.identity(value, is_key=bool(self.key)),
        )
        for part in field.type.extra_columns:
            column = f"{name}_{part}"
            yield column, batch.stated.get(column, batch.columns[column])
        if "per" not in field.type.extra_columns and f"{name}_per" in batch.stated:
            yield f"{name}_per", batch.stated[f"{name}_per"]
        if self.key and field.effect == "blank" and name in batch.raw:  # compared by its raw text
            failed = batch.failed(name)
            yield (
                f"{name}_raw",
                nulled(batch.raw[name], np.ones(batch.height, bool) if failed is None else ~failed),
            )

    def _rank(self, batch: WorkingBatch, order: str) -> pl.Series:
        """Each record's rank in an order of `dedup.prefer`: the lower, the more preferred."""
        if order == "complete":
            columns = (batch.columns[name] for name in self._fields)
            gaps = (is_null(column) for column in columns if column.null_count())
            return pl.Series(sum(gaps, np.zeros(batch.height, np.uint16)))
        if order == "newest":
            return -batch.columns["_fetched_at"].to_physical()
        if order == "cheapest" and self.price:
            return batch.columns[self.price].cast(pl.Float64)
        return batch.columns["_source"] != order
