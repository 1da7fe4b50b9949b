"""What dedup and the history need to know of a record: who it is, what it says, how good it is."""

from collections.abc import Iterator, Mapping

import polars as pl
import polars_hash

from deburr.clean.distinct import distinct_if_repeating
from deburr.clean.field import Field
from deburr.clean.sheet import Sheet
from deburr.clean.text_column import fold_column
from deburr.config.mistakes import suggestion
from deburr.config.model import Config

_IDENTIFYING = ("identifier", "gtin", "url", "text", "category", "quantity")
_ORDERS = ("complete", "newest", "cheapest")


def stable_hash(columns: list[pl.Expr]) -> pl.Expr:
    """The same in every version of Polars, unlike its own hash."""
    return polars_hash.hash_rows(columns).nchash.xxh3_64()  # type: ignore[no-any-return]


class Keys:
    def __init__(self, config: Config, fields: Mapping[str, Field]) -> None:
        self._config, self._fields = config, fields
        self.key = config.dedup.key if config.dedup.enabled else ()
        usual = [name for name, field in fields.items() if field.spec.type in _IDENTIFYING]
        self.identity = sorted(self.key or config.id or ["_source", *(usual or fields)])
        self._stated = sorted(
            column.name for field in fields.values() for part, column in field.columns.items() if part != "raw"
        )
        self.price = next((n for n, f in fields.items() if f.spec.type == "money" and not f.spec.is_list), None)
        for order in config.dedup.prefer:
            if order == "cheapest" and self.price is None:
                raise config.mistake(("dedup", "prefer"), "cheapest needs a field of type money")
            if order not in (*_ORDERS, *config.sources) and config.sources:
                message = f"{order!r} is no order or source" + suggestion(order, (*_ORDERS, *config.sources))
                raise config.mistake(("dedup", "prefer"), message)
        self.ranks = [f"rank {at}" for at in range(len(config.dedup.prefer))]

    def of(self, sheet: Sheet, fingerprint: pl.Series | None) -> pl.DataFrame:
        """Records are repeats where `id` and `key` are both equal; a null `key` matches nothing."""
        parts = [part for name in self.identity for part in self._identifying(sheet, name)]
        names = [f"_own {at}" for at in range(len(parts))]
        frame = sheet.frame.hstack([part.alias(n) for part, n in zip(parts, names, strict=True)])
        key = pl.lit(None, pl.UInt64) if fingerprint is None else pl.lit(fingerprint)
        if self.key:
            own = [n for n, part in zip(names, parts, strict=True) if not part.name.startswith("_")]
            says_something = pl.any_horizontal(pl.col(own or names).is_not_null())
            key = pl.when(says_something).then(pl.struct(names).hash())
        ranks = map(self._rank, self._config.dedup.prefer)
        return frame.select(
            stable_hash([pl.col(name) for name in names]).alias("id"),
            key.alias("key"),
            stable_hash([pl.col(name) for name in self._stated]).alias("content"),
            "_fetched_at",
            *(rank.alias(name) for rank, name in zip(ranks, self.ranks, strict=True)),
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
        yield from (sheet.columns[c.name].alias(name) for p, c in field.columns.items() if p not in ("value", "raw"))
        if self.key and field.effect == "blank" and name in sheet.raw:
            blanked, rows = sheet.raw[name].clear(sheet.height), sheet.failed(name)
            yield (blanked if rows is None else blanked.scatter(rows, sheet.raw[name][rows])).alias(name)

    def _rank(self, order: str) -> pl.Expr:
        """The lower, the more preferred."""
        if order == "complete":
            return pl.sum_horizontal(pl.col(list(self._fields)).is_null()).cast(pl.UInt16)
        if order == "newest":
            return -pl.col("_fetched_at").to_physical()
        if order == "cheapest" and self.price:
            return pl.col(self.price).cast(pl.Float64)
        return pl.col("_source") != order
