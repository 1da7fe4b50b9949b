"""Pairs tonight's records with the ledger's entries, so that an id never moves to another item.

A record and an entry with an identity that nothing else has are one item. Twins, which share an
identity, are paired by their other values, and only where those leave no doubt.
"""

import polars as pl

from deburr.clean.keys import (
    DESCRIPTIVE_TRAITS,
    SLOT_BITS,
    SLOT_MASK,
    SLOTS_IN_WORD,
    TRAITS,
)
from deburr.series.rows import nulls

_ENOUGH_ITEMS = 10  # to learn from which of a source's values change from night to night
_PAIR = ["record", "entry"]
_ALIKE = ["identity", *(f"steady {word}" for word in TRAITS)]


def matched_entries(records: pl.DataFrame, entries: pl.DataFrame) -> pl.Series:
    """For each record the position of its entry, or null for a new item.

    Both have `identity`, `source`, `values`, `price` and the traits; entries have `gone_at` too.
    """
    shared = ["identity", "source", "values", "price", *TRAITS]
    new = records.select(shared).with_row_index("record")
    old = entries.select(*shared, is_gone=pl.col("gone_at").is_not_null()).with_row_index("entry")
    pairs = _unique_pairs(new, old, ["identity"])
    twins = new.join(pairs, "record", "anti").join(old, "identity", "semi")
    if twins.height:
        changing = _changing_slots(new[pairs["record"]], old[pairs["entry"]])
        rivals = old.join(twins, "identity", "semi")
        twins, rivals = _apart_by_source(twins, rivals), _apart_by_source(rivals, twins)
        pairs = pl.concat([pairs, _pair_twins(twins, rivals, changing)])
    unmatched = nulls(pl.UInt32, records.height)
    return unmatched.scatter(pairs["record"], pairs["entry"])


def _unique_pairs(new: pl.DataFrame, old: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """The records and entries that agree in these columns with each other, and with no third."""
    new, old = (
        side.select(name, *by).unique(by, keep="none")
        for side, name in zip((new, old), _PAIR, strict=True)
    )
    return new.join(old, by).select(_PAIR)


def _apart_by_source(side: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    """Give twins an identity of their source's own, where the other side has them there too."""
    own = pl.struct("identity", "source").hash()
    is_on_both = own.is_in(other.select(own).to_series().implode())
    return side.with_columns(identity=pl.when(is_on_both).then(own).otherwise("identity"))


def _changing_slots(new: pl.DataFrame, old: pl.DataFrame) -> pl.DataFrame:
    """By source, masks of the traits that changed in items that are paired for certain."""

    def mask(word: str) -> pl.Expr:
        changed = pl.col(word).bitwise_or()
        slots = (pl.lit(SLOT_MASK << at * SLOT_BITS, pl.UInt64) for at in range(SLOTS_IN_WORD))
        masks = (pl.when(changed & slot != 0).then(slot) for slot in slots)
        return pl.sum_horizontal(masks).alias(f"changing {word}")

    differences = pl.DataFrame([new["source"], *(new[word] ^ old[word] for word in TRAITS)])
    return differences.group_by("source").agg(*map(mask, TRAITS), evidence=pl.len())


def _pair_twins(new: pl.DataFrame, old: pl.DataFrame, changing: pl.DataFrame) -> pl.DataFrame:
    steady = [
        (pl.col(word) & ~pl.col(f"changing {word}").fill_null(0)).alias(f"steady {word}")
        for word in TRAITS
    ]
    new, old = (side.join(changing, "source", "left").with_columns(steady) for side in (new, old))
    present, gone = old.filter(~pl.col("is_gone")), old.filter("is_gone")
    unlearned = new.filter(pl.col("evidence").fill_null(0) < _ENOUGH_ITEMS)
    pairs = _unique_pairs(new, old, ["identity"])  # alone within its source
    pairs = _extended(pairs, _unique_pairs(new, old, ["identity", *TRAITS]))
    pairs = _extended(pairs, _unique_pairs(new, old, _ALIKE))
    by_description = _unique_pairs(new, old, ["identity", *DESCRIPTIVE_TRAITS])
    pairs = _extended(pairs, by_description.join(unlearned, "record", "semi"))

    # What is left differs in nothing but prices and values that come and go.
    rest, waiting = new.join(pairs, "record", "anti"), present.join(pairs, "entry", "anti")
    equal = _equal_pairs(rest, waiting)
    rest = rest.join(_shifted(rest, waiting, equal), _ALIKE, "anti")
    pairs = _extended(pairs, equal.join(rest, "record", "semi"))
    rest = rest.join(pairs, "record", "anti")
    pairs = _extended(pairs, _equal_pairs(rest, gone))
    rest, waiting = rest.join(pairs, "record", "anti"), waiting.join(pairs, "entry", "anti")
    pairs = _extended(pairs, _unique_pairs(rest, waiting, _ALIKE))
    return _extended(pairs, _unique_pairs(new, present, ["identity"]))


def _extended(pairs: pl.DataFrame, more: pl.DataFrame) -> pl.DataFrame:
    """Add the pairs of which neither side is taken."""
    return pl.concat([pairs, more.join(pairs, "record", "anti").join(pairs, "entry", "anti")])


def _equal_pairs(new: pl.DataFrame, old: pl.DataFrame) -> pl.DataFrame:
    """Pair the records and entries whose values are all equal; exact copies in turn."""
    by = [*_ALIKE, "values"]
    new, old = (
        side.sort(*TRAITS, name).with_columns(turn=pl.int_range(pl.len()).over(by))
        for side, name in zip((new, old), _PAIR, strict=True)
    )
    return new.join(old, [*by, "turn"]).select(_PAIR)


def _shifted(new: pl.DataFrame, old: pl.DataFrame, equal: pl.DataFrame) -> pl.DataFrame:
    """The sets of twins in which an equal price proves nothing.

    After 300 and 305 rise to 305 and 310, tonight's 305 is not last night's. Such a shift leaves
    both sides with an unpaired twin, and changes the paired one's rank by price.
    """
    rank = pl.col("price").rank("min").over(_ALIKE).alias("rank")
    ranked = equal.join(new.select("record", *_ALIKE, rank), "record").join(
        old.select("entry", rank), "entry"
    )
    return (
        ranked.filter(pl.col("rank") != pl.col("rank_right"))
        .join(new.join(equal, "record", "anti"), _ALIKE, "semi")
        .join(old.join(equal, "entry", "anti"), _ALIKE, "semi")
    )
