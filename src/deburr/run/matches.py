"""Finds which of a run's records match, or takes that from the published run where it holds."""

from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

import polars as pl

import deburr.dedup
from deburr.clean.schema import Schema
from deburr.dedup.link import Evidence, find_links
from deburr.run.signature import code_digest
from deburr.store.frames import FrameStore

NEAR_CERTAIN = 0.98  # the score from which `drop` takes a match for a repeat


def evidence_of(schema: Schema) -> Evidence:
    """The fields that speak for or against a link, as their types declare."""
    roles: dict[str | None, list[str]] = {}
    for name, field in schema.fields.items():
        if not field.spec.is_list:
            roles.setdefault(field.type.link_role(name), []).append(name)
    gtin, brand, price = (next(iter(roles.get(r, ())), None) for r in ("gtin", "brand", "price"))
    return Evidence(gtin, brand, price, tuple(roles.get("size", ())))


def compared_columns(schema: Schema) -> list[str]:
    """All that linking reads of a record."""
    spec, (gtin, brand, price, sizes) = schema.config.link, evidence_of(schema)
    assert spec is not None
    names = [*spec.by, *spec.same, "_source", gtin, brand, price, *sizes]
    return list(dict.fromkeys(filter(None, [*names, price and f"{price}_currency"])))


def matches(
    records: pl.DataFrame, schema: Schema, storage: FrameStore, published: FrameStore | None
) -> pl.DataFrame:
    """For each record its `group`, `score` and `why`, and with `drop` its set of `repeats`.

    A word's rarity and a match's rivals depend on all records, so one change finds all anew.
    """
    digest, found = _digest(records, schema), None
    with suppress(FileNotFoundError):  # that run kept no links
        if published and published.get("links/digest").item() == digest:
            kept = published.get("links/matches")
            found = records.select("_key").join(kept, "_key", "left", maintain_order="left")
    if found is None:
        found = _found(records, schema).with_columns(records["_key"])
    storage.put("links/matches", found)
    storage.put("links/digest", pl.DataFrame({"digest": [digest]}))
    return found.drop("_key")


def _found(records: pl.DataFrame, schema: Schema) -> pl.DataFrame:
    spec, evidence = schema.config.link, evidence_of(schema)
    assert spec is not None
    if gtin := evidence.gtin:
        records = records.with_columns(
            schema.fields[gtin].type.identity(records[gtin], is_key=True)
        )
    judged = records.select("_id").with_row_index().filter(pl.col("_id").is_in(schema.verdicts.ids))
    find = partial(
        find_links,
        records,
        spec.by,
        spec.same,
        within=spec.across == "all",
        evidence=evidence,
        verdicts=schema.verdicts.among({name: row for row, name in judged.iter_rows()}),
    )
    found = find(threshold=spec.threshold)
    if not spec.drop:
        return found
    # In a larger group a record's score may be for another member than the one that stays,
    # so the near-certain matches are grouped by themselves.
    is_sure = (found["score"] >= NEAR_CERTAIN).fill_null(False)
    has_chains = found.filter(is_sure).select((pl.len().over("group") > 2).any()).item()
    sure = find(threshold=NEAR_CERTAIN) if has_chains else found
    is_sure &= (sure["score"] >= NEAR_CERTAIN).fill_null(False)
    alone = pl.when(~is_sure).then(pl.int_range(pl.len()))
    return found.with_columns(
        repeats=pl.struct("group", sure=sure["group"], alone=alone).rank("dense")
    )


def _digest(records: pl.DataFrame, schema: Schema) -> str:
    """A hash of all that decides the links. The order of the records is no part of it."""
    compared, verdicts = records.select("_key", *compared_columns(schema)), schema.verdicts
    pairs = verdicts.among({name: at for at, name in enumerate(verdicts.ids)})
    settings = schema.config.link, evidence_of(schema), compared.schema, verdicts.ids, pairs
    digest = sha256(_scorer_digest() + repr(settings).encode())
    digest.update(compared.hash_rows().sort().to_numpy().tobytes())
    return digest.hexdigest()


@cache
def _scorer_digest() -> bytes:
    """A hash of the code and the weights that find links."""
    digest = sha256(code_digest() + pl.__version__.encode())
    for path in (Path(__file__), *sorted(Path(deburr.dedup.__file__).parent.glob("*.*"))):
        digest.update(path.read_bytes())
    return digest.digest()
