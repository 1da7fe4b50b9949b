"""Warns of values that lie far from the median of their group."""

import numpy as np
import polars as pl

from deburr.clean.problems import Problems, problem_frame
from deburr.clean.schema import Schema
from deburr.fields.evaluate import Refusal
from deburr.run.survivors import by_partition, survivors
from deburr.run.task import located_problems
from deburr.series.decimals import plain_values
from deburr.store.partition import Partition
from deburr.store.run_data import RunData

_MIN_PEERS = 5


def flag_outliers(stored: RunData, schema: Schema) -> None:
    specs = schema.config.outliers
    groups = {
        name: [*spec.by, *(f"{name}_{part}" for part in schema.fields[name].type.comparable_within)]
        for name, spec in specs.items()
    }
    records = survivors(stored, [*specs, *(name for names in groups.values() for name in names)])
    if records is None:
        return
    messages, problems = [], []
    for name, spec in specs.items():
        value, group = pl.col(name).cast(pl.Float64), groups[name] or pl.lit(0)
        usual = value.median().over(group)
        is_far = (value > usual * spec.factor) | (value < usual / spec.factor)
        is_telling = (value.count().over(group) >= _MIN_PEERS) & (usual > 0)
        message = pl.format("{} times the median of its group", (value / usual).round_sig_figs(2))
        messages.append(pl.when(is_far & is_telling).then(message).alias(name))
    for partition, old, new in by_partition(stored, records.select("_at", *messages)):
        lines = pl.concat_list(f"{name}: " + pl.col(name) for name in specs).list.drop_nulls()
        stored.put_marks(partition, old.hstack(new.select(_outliers=lines)))
        if any(column.count() for column in new) and not partition.first.is_stale:
            problems.append(_as_problems(stored, partition, new))
    if problems:
        stored.storage.put("outliers", pl.concat(problems))
        stored.manifest.has_outliers = True


def _as_problems(stored: RunData, partition: Partition, messages: pl.DataFrame) -> pl.DataFrame:
    names = ["_source", "_file", "_row", *messages.columns]
    rows, blocks = partition.own_rows(stored.storage.get(f"rows/{partition.name}", names)), []
    for message in (column for column in messages if column.count()):
        at = message.is_not_null().arg_true()
        shown = pl.Series(list(map(str, plain_values(rows[message.name][at]))))
        causes = [Refusal("outlier", text) for text in message[at]]
        blocks.append(
            Problems(at.to_numpy(), message.name, "warn", causes, np.arange(len(at)), value=shown)
        )
    return located_problems(problem_frame(blocks), rows)
