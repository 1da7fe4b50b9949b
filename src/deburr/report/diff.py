"""What differs between the datasets of two runs."""

from itertools import chain
from typing import NamedTuple

import polars as pl

from deburr.dataset import unpacked
from deburr.report.model import Model
from deburr.store.run_data import REJECTS, RunData
from deburr.values.decimals import unpadded

_EXAMPLES = 3
_CELLS = 2_000_000  # compared at a time
_LABELS = 3  # the fields that name a record in an example


class FieldChange(Model):
    count: int
    examples: list[tuple[str, str | None, str | None]]  # the record, the old value and the new


class Diff(Model):
    added: int
    gone: int
    changed: int
    added_examples: list[str]
    gone_examples: list[str]
    fields: dict[str, FieldChange]
    added_columns: list[str]
    gone_columns: list[str]
    recovered: int | None  # only where both read the same input


def _rejected(stored: RunData) -> pl.DataFrame:
    frames = [pl.DataFrame(schema=REJECTS), *stored.rejects()]
    return pl.concat(frames).select("file", "row", pl.col("item").fill_null(1))


def recovered(before: RunData, after: RunData) -> int:
    """Of two runs over the same input."""
    return _rejected(before).join(_rejected(after), ["file", "row", "item"], "anti").height


class _Records(NamedTuple):
    """The published records of some of a run's sources."""

    stored: RunData
    sources: set[str]

    def columns(self, names: list[str]) -> pl.DataFrame:
        kinds = {c.name: c.dtype for c in self.stored.manifest.columns} | {"_item": pl.Int64()}
        frames, wanted = [pl.DataFrame(schema={n: kinds[n] for n in names})], {*names, "_source"}
        for partition in self.stored.partitions:
            if any(segment.source in self.sources for segment in partition.segments):
                rows = self.stored.packed_clean(partition, list(wanted))
                is_wanted = rows["_source"].cast(pl.String).is_in(self.sources)
                frames.append(unpacked(rows.select(names).filter(is_wanted)))
        return pl.concat(frames)


def _differing_sources(before: RunData, after: RunData) -> set[str]:
    """All but those of which both runs publish the same rows of the same stored batches."""
    return {source for source, *_ in _shares(before) ^ _shares(after)}


def _shares(stored: RunData) -> set[tuple[str, object, int, bytes]]:
    found = set()
    for partition in stored.partitions:
        place = stored.storage.place(f"rows/{partition.name}")
        stays = stored.marks(partition)["_survivor_row"].is_null() if partition.duplicates else None
        for one in partition.segments:
            dropped = b""
            if stays is not None and one.duplicates:
                own = stays.slice(one.start - partition.first.start, one.valid)
                dropped = own.to_numpy().tobytes()
            found.add((one.source, place, one.start, dropped))
    return found


def _values(stored: RunData) -> list[str]:
    return [column.name for column in stored.fields]


def diff(before: RunData, after: RunData, *, same_input: bool) -> Diff:
    """The same input is matched by place, and other input by id."""
    key = ["_source", "_file", "_row", "_item"] if same_input else ["_id"]
    sources = _differing_sources(before, after)
    earlier, later = _Records(before, sources), _Records(after, sources)
    old, new = (one.columns(key).with_row_index("at") for one in (earlier, later))
    pairs = old.join(new, key, maintain_order="left")
    added, gone = (
        new.join(old, key, "anti", maintain_order="left")["at"],
        old.join(new, key, "anti", maintain_order="left")["at"],
    )
    old_labels, labels = _labels(earlier), _labels(later)
    is_changed, fields = pl.repeat(False, pairs.height, eager=True), {}
    shared = [name for name in _values(after) if name in _values(before)]
    width = max(_CELLS // max(old.height, new.height, 1), 1)
    groups = (shared[start : start + width] for start in range(0, len(shared), width))
    loaded = (
        zip(
            earlier.columns(names)[pairs["at"]],
            later.columns(names)[pairs["at_right"]],
            strict=True,
        )
        for names in groups
    )
    for was, now in chain.from_iterable(loaded):
        differs = _comparable(was, now).ne_missing(_comparable(now, was))
        if rows := differs.arg_true().head(_EXAMPLES).to_list():
            examples = [
                (labels[pairs["at_right"][at]], _shown(was, at), _shown(now, at)) for at in rows
            ]
            fields[now.name] = FieldChange(count=int(differs.sum()), examples=examples)
            is_changed |= differs
    return Diff(
        added=len(added),
        gone=len(gone),
        changed=int(is_changed.sum()),
        added_examples=labels[added.head(_EXAMPLES)].to_list(),
        gone_examples=old_labels[gone.head(_EXAMPLES)].to_list(),
        fields=fields,
        added_columns=[name for name in _values(after) if name not in _values(before)],
        gone_columns=[name for name in _values(before) if name not in _values(after)],
        recovered=recovered(before, after) if same_input else None,
    )


def _labels(records: _Records) -> pl.Series:
    stored = records.stored
    texts = {c.name for c in stored.manifest.columns if c.kind == "text" and not c.is_list}
    names = [
        name
        for name in _values(stored)
        if name in texts and not name.endswith(("_currency", "_tax", "_family", "_bound"))
    ][:_LABELS]
    where = pl.format("({} row {})", pl.coalesce("_file", "_source"), "_row")
    label = pl.concat_str(
        *(pl.col(n).str.slice(0, 40) for n in names), where, separator=" ", ignore_nulls=True
    )
    return records.columns([*names, "_source", "_file", "_row"]).select(label).to_series()


def _comparable(values: pl.Series, other: pl.Series) -> pl.Series:
    if values.dtype == other.dtype:
        return values
    return pl.Series(
        [None if v is None else str(unpadded(v)) for v in values.to_list()], dtype=pl.String
    )


def _shown(values: pl.Series, at: int) -> str | None:
    value = values[at : at + 1].to_list()[0]
    return None if value is None else str(unpadded(value))[:80]
