"""Every version of every item of a dataset.

Each published run adds its changes as events, which are never rewritten. They count from the moment
that the dataset's state lists them, so they share its commit. Versions are made when they are read.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import polars as pl

from deburr.dataset import INSTANT, Column, Runner, in_turn, unpacked
from deburr.store.changes import Changes, marked_changes
from deburr.store.frames import FolderFrames
from deburr.store.record import DatasetState, HistoryEntry, RunRecord
from deburr.store.run_data import RunData, hex_ids
from deburr.store.runs import RunStore
from deburr.write.json_text import values_of

VALID = (Column("_valid_from", "datetime", required=True), Column("_valid_to", "datetime"))
_EVENT: dict[str, Any] = {
    "_key": pl.UInt64,
    "_source": pl.String,
    "_time": INSTANT,
    "_event": pl.String,
}
_EVENTS = pl.Enum(["set", "correct", "gone"])
_ID = re.compile("[0-9a-fA-F]{16}")


def history_columns(stored: RunData) -> tuple[Column, ...]:
    """The published run's fields, none of them required, since earlier versions may lack them."""
    fields = (replace(column, required=False, one_of=None) for column in stored.fields)
    return (Column("_id", "text", required=True), Column("_source", "text"), *fields, *VALID)


def _frames(store: RunStore, state: DatasetState) -> FolderFrames:
    return FolderFrames(store.folder / "history" / state.token)


def add_run(
    store: RunStore,
    state: DatasetState,
    record: RunRecord,
    changes: Changes | None = None,
    run: Runner = in_turn,
) -> HistoryEntry:
    """Write the events of a run that is about to be published. By default its marks give them."""
    stored, last = store.stored(record), state.history[-1] if state.history else None
    if changes is None and last and last.scales.items() - _scales(stored).items():
        changes = marked_changes(stored, with_unchanged=True)  # earlier numbers no longer count
    if last and record.replay_of and record.replay_of in {one.run for one in state.history}:
        night = last.night  # it puts right what is published, and is no news
    else:
        night = last.night + 1 if last else 1
    times = _source_times(stored, record.started_at)
    time = max([*times.values()] or [record.started_at])
    if last and night == last.night and time < last.time:  # an older night takes the last's place
        times, time = {}, last.time
    loads = enumerate(marked_changes(stored) if changes is None else changes)
    write = partial(_write_events, _frames(store, state), record.id, times, time)
    parts = sum(1 for _ in run(partial(write, number, load) for number, load in loads))
    return HistoryEntry(record.id, night, time, parts, _scales(stored))


def _write_events(
    frames: FolderFrames,
    run: str,
    times: dict[str, datetime],
    time: datetime,
    number: int,
    load: Callable[[], pl.DataFrame],
) -> None:
    frames.put(f"{run}/{number}", _events(load(), times, time))


def _scales(stored: RunData) -> dict[str, str]:
    return {column.name: column.scale for column in stored.fields if column.scale}


def _source_times(stored: RunData, otherwise: datetime) -> dict[str, datetime]:
    """When each source was last fetched."""
    times: dict[str, datetime] = {}
    for partition in stored.partitions:
        rows = stored.storage.get(f"rows/{partition.name}", ["_fetched_at"])
        for segment in partition.segments:
            latest = rows["_fetched_at"].slice(segment.start, segment.valid).max()
            own = latest if isinstance(latest, datetime) else otherwise
            times[segment.source] = max(own, times.get(segment.source, own))
    return times


def _events(rows: pl.DataFrame, times: dict[str, datetime], time: datetime) -> pl.DataFrame:
    """The rows with a `_time` and an `_event`, which is set, correct or gone."""
    at, change = pl.lit(time, INSTANT), pl.col("_change").cast(pl.String)
    if times and rows["_fetched_at"].has_nulls():
        source = pl.col("_source").cast(pl.String)
        at = source.replace_strict(times, default=at, return_dtype=INSTANT)
    event = (
        pl.when(change == "gone")
        .then(pl.lit("gone", _EVENTS))
        .when(change == "changed", "_by_config")
        .then(pl.lit("correct", _EVENTS))
        .otherwise(pl.lit("set", _EVENTS))
    )
    rows = rows.with_columns(_time=pl.coalesce("_fetched_at", at) if times else at, _event=event)
    return rows.drop("_change", "_by_config", "_fetched_at")


def versions(
    store: RunStore, state: DatasetState, stored: RunData, ids: Sequence[str] | None = None
) -> pl.DataFrame:
    """The versions of these items or of all, each item's oldest first, with `stored`'s fields."""
    fields = {column.name: column.dtype for column in stored.fields}
    keys = None if ids is None else [int(one, 16) for one in ids if _ID.fullmatch(one)]
    schema: dict[str, Any] = _EVENT | fields | {"_night": pl.Int64}
    found = [pl.DataFrame(schema=schema)]
    frames, scales = _frames(store, state), _scales(stored)
    nights = {f"{one.run}/{part}": one for one in state.history for part in range(one.parts)}
    for name in frames.candidates(list(nights), "_key", keys):
        events = frames.rows_with(name, "_key", keys)
        # A number from before an edit of its unit would pass for one in today's.
        rescaled = (n for n, scale in nights[name].scales.items() if scales.get(n, scale) != scale)
        events = events.drop(rescaled, strict=False).with_columns(_night=nights[name].night)
        found.append(_conformed(events, schema))
    result = _versions_of(pl.concat(found), list(fields))
    return result.with_columns(hex_ids(result["_key"])).select(
        c.name for c in history_columns(stored)
    )


def _conformed(events: pl.DataFrame, schema: dict[str, Any]) -> pl.DataFrame:
    """In today's columns. A value that its field's new type cannot hold shows as null."""
    events, columns = unpacked(events), []
    for name, dtype in schema.items():
        column = pl.Series(name, [None], dtype).new_from_index(0, events.height)
        with suppress(pl.exceptions.PolarsError):
            column = _converted(events[name], dtype)
        columns.append(column)
    return pl.DataFrame(columns)


def _converted(values: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Null where a cast would lose something, as it does from 19.99 to a whole number."""
    cast = values.cast(dtype, strict=False)
    if values.dtype in (dtype, pl.String):
        return cast
    is_exact = cast.cast(values.dtype, strict=False) == values
    return pl.select(pl.when(is_exact).then(cast)).to_series().alias(values.name)


def _versions_of(events: pl.DataFrame, fields: list[str]) -> pl.DataFrame:
    """`events` are in the order of their runs."""
    key, event = pl.col("_key"), pl.col("_event")
    is_first = key.ne_missing(key.shift())
    # A correction, or a later event of the same night, takes the place of the one before it.
    opens = is_first | ((event != "correct") & (pl.col("_night") != pl.col("_night").shift()))
    events = events.sort("_key", maintain_order=True).with_columns(_opens=opens)
    events = events.with_columns(_time=pl.when("_opens").then("_time").forward_fill())
    events = events.filter(pl.col("_opens").shift(-1, fill_value=True))
    events = events.with_columns(pl.col("_time").cum_max().over("_key"), _gone=event == "gone")
    differs = (
        values_of(events, n).ne_missing(values_of(events, n).shift()) for n in ("_gone", *fields)
    )
    events = events.filter(pl.any_horizontal(is_first, *differs))
    ends = pl.when(key == key.shift(-1)).then(pl.col("_time").shift(-1))
    return events.with_columns(_valid_from="_time", _valid_to=ends).filter(~pl.col("_gone"))
