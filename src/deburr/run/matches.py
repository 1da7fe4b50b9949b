"""Finds which of a run's records match, keeping the published groups that no change reaches."""

from contextlib import suppress
from functools import cache
from hashlib import sha256

import polars as pl

from deburr.clean.schema import Schema
from deburr.dedup.link import Evidence, find_links
from deburr.locales.stored import package_digest
from deburr.run.signature import code_digest
from deburr.store.frames import FrameStore


def evidence_of(schema: Schema) -> Evidence:
    """The fields that speak for or against a link, as their types declare."""
    roles: dict[str | None, list[str]] = {}
    for name, field in schema.fields.items():
        if not field.spec.is_list:
            roles.setdefault(field.type.link_role(name), []).append(name)
    gtin, brand, price = (next(iter(roles.get(r, ())), None) for r in ("gtin", "brand", "price"))
    sizes = tuple((name, schema.fields[name].type.scale) for name in roles.get("size", ()))
    return Evidence(gtin, brand, price, sizes)


def compared_columns(schema: Schema) -> list[str]:
    """All that linking reads of a record."""
    spec, (gtin, brand, price, sizes) = schema.config.link, evidence_of(schema)
    assert spec is not None
    names = [*spec.by, *spec.same, "_source", gtin, brand, price, *dict(sizes)]
    return list(dict.fromkeys(filter(None, [*names, price and f"{price}_currency"])))


def matches(
    records: pl.DataFrame, schema: Schema, storage: FrameStore, published: FrameStore | None
) -> pl.DataFrame:
    """For each record its `group`, `score` and `why`, and with `drop` its set of `repeats`."""
    digest, before = _digest(records, schema), None
    state = records.select("_key", *compared_columns(schema)).hash_rows().alias("state").to_frame()
    with suppress(FileNotFoundError):  # that run kept no links
        if published and published.get("links/digest").item() == digest:
            before = published.get("links/matches")
    if before is None:
        found = _found(records, schema, None)
    else:
        is_whole = pl.col("state").is_in(state["state"].implode()).all().over("group")
        kept = state.join(before.filter(is_whole), "state", "left", maintain_order="left")
        found = kept.drop("state")
        if kept["group"].has_nulls():
            found = _merged(_found(records, schema, kept["group"]), found)
    storage.put("links/matches", found.hstack(state))
    storage.put("links/digest", pl.DataFrame({"digest": [digest]}))
    return found


def _merged(new: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame:
    """The new matches, and the kept ones where there are none, with their groups numbered anew."""
    is_new = new["group"].is_not_null()
    either = new.select(pl.when(is_new).then(name).otherwise(kept[name]) for name in new.columns)
    groups = (name for name in ("group", "repeats") if name in new)
    return either.with_columns(pl.struct(name, new=is_new).rank("dense") for name in groups)


def _found(records: pl.DataFrame, schema: Schema, earlier: pl.Series | None) -> pl.DataFrame:
    spec, evidence = schema.config.link, evidence_of(schema)
    assert spec is not None
    if gtin := evidence.gtin:
        records = records.with_columns(
            schema.fields[gtin].type.identity(records[gtin], is_key=True)
        )
    judged = records.select("_id").with_row_index().filter(pl.col("_id").is_in(schema.verdicts.ids))
    return find_links(
        records,
        spec.by,
        spec.same,
        within=spec.across == "all",
        threshold=spec.threshold,
        evidence=evidence,
        verdicts=schema.verdicts.among({name: row for row, name in judged.iter_rows()}),
        earlier=earlier,
        repeats=spec.drop,
    )


def _digest(records: pl.DataFrame, schema: Schema) -> str:
    """A hash of all that decides the links, apart from the records."""
    columns, verdicts = records.select(compared_columns(schema)).schema, schema.verdicts
    pairs = verdicts.among({name: at for at, name in enumerate(verdicts.ids)})
    settings = schema.config.link, evidence_of(schema), columns, verdicts.ids, pairs
    return sha256(_scorer_digest() + repr(settings).encode()).hexdigest()


@cache
def _scorer_digest() -> bytes:
    """A hash of the code and the weights that find links."""
    return code_digest() + pl.__version__.encode() + package_digest("dedup") + package_digest("run")
