"""What differs between the datasets of two runs."""

import polars as pl

from deburr.report.model import Model
from deburr.series.decimals import unpadded
from deburr.store.run_data import REJECTS, RunData

_EXAMPLES = 3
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


def _columns(stored: RunData, names: list[str]) -> pl.DataFrame:
    frames = [stored.clean(partition, names) for partition in stored.partitions]
    schema = {c.name: c.dtype for c in stored.manifest.columns} | {"_item": pl.Int64()}
    return pl.concat(frames) if frames else pl.DataFrame(schema={n: schema[n] for n in names})


def _values(stored: RunData) -> list[str]:
    return [column.name for column in stored.fields]


def diff(before: RunData, after: RunData, *, same_input: bool) -> Diff:
    """Column by column, to save memory. The same input is matched by place, other input by id."""
    key = ["_source", "_file", "_row", "_item"] if same_input else ["_id"]
    old, new = (_columns(one, key).with_row_index("at") for one in (before, after))
    pairs = old.join(new, key, maintain_order="left")
    added, gone = (
        new.join(old, key, "anti", maintain_order="left")["at"],
        old.join(new, key, "anti", maintain_order="left")["at"],
    )
    old_labels, labels = _labels(before), _labels(after)
    is_changed, fields = pl.repeat(False, pairs.height, eager=True), {}
    for name in (name for name in _values(after) if name in _values(before)):
        was, now = (
            _columns(before, [name])[name][pairs["at"]],
            _columns(after, [name])[name][pairs["at_right"]],
        )
        differs = _comparable(was, now).ne_missing(_comparable(now, was))
        if rows := differs.arg_true().head(_EXAMPLES).to_list():
            examples = [
                (labels[pairs["at_right"][at]], _shown(was, at), _shown(now, at)) for at in rows
            ]
            fields[name] = FieldChange(count=int(differs.sum()), examples=examples)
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


def _labels(stored: RunData) -> pl.Series:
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
    return _columns(stored, [*names, "_source", "_file", "_row"]).select(label).to_series()


def _comparable(values: pl.Series, other: pl.Series) -> pl.Series:
    if values.dtype == other.dtype:
        return values
    return pl.Series(
        [None if v is None else str(unpadded(v)) for v in values.to_list()], dtype=pl.String
    )


def _shown(values: pl.Series, at: int) -> str | None:
    value = values[at : at + 1].to_list()[0]
    return None if value is None else str(unpadded(value))[:80]
