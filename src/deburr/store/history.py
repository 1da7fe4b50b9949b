"""Every version of every item of a dataset.

Each published run adds its changes as events, which are never rewritten. They count from the moment
that the dataset's state lists them, so they share its commit. Versions are made when they are read.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import polars as pl

from deburr.dataset import INSTANT, Column, unpacked
from deburr.store.changes import changed_rows, gone_rows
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
_ID = re.compile("[0-9a-fA-F]{16}")


def history_columns(stored: RunData) -> tuple[Column, ...]:
    """The published run's fields, none of them required, since earlier versions may lack them."""
    fields = (replace(column, required=False, one_of=None) for column in stored.fields)
    return (Column("_id", "text", required=True), Column("_source", "text"), *fields, *VALID)


def _frames(store: RunStore, state: DatasetState) -> FolderFrames:
    return FolderFrames(store.folder / "history" / state.token)


def add_run(store: RunStore, state: DatasetState, record: RunRecord) -> HistoryEntry:
    """Write the events of a run that is about to be published."""
    stored, last = store.stored(record), state.history[-1] if state.history else None
    if last and record.replay_of and record.replay_of in {one.run for one in state.history}:
        night = last.night  # it puts right what is published, and is no news
    else:
        night = last.night + 1 if last else 1
    times = _source_times(stored, record.started_at)
    time = max([*times.values()] or [record.started_at])
    if last and night == last.night and time < last.time:  # an older night takes the last's place
        times, time = {}, last.time
    return add_events(store, state, record.id, night, time, _events(stored, times, time))


def add_events(
    store: RunStore,
    state: DatasetState,
    run: str,
    night: int,
    time: datetime,
    events: Iterable[pl.DataFrame],
) -> HistoryEntry:
    """Each frame has `_key`, `_source`, `_time`, `_event` (set, correct or gone) and any fields."""
    parts = 0
    for frame in events:
        if frame.height:
            _frames(store, state).put(f"{run}/{parts}", frame)
            parts += 1
    return HistoryEntry(run, night, time, parts)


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


def _events(stored: RunData, times: dict[str, datetime], time: datetime) -> Iterator[pl.DataFrame]:
    source = pl.col("_source").cast(pl.String)
    of_night = pl.lit(time, INSTANT)
    if times:
        of_night = source.replace_strict(times, default=of_night, return_dtype=INSTANT)
    corrects = (pl.col("_change") == "changed") & pl.col("_by_config")
    for partition in stored.partitions:
        rows = changed_rows(stored, partition, ["_fetched_at"])
        yield rows.with_columns(
            _time=pl.coalesce("_fetched_at", of_night) if times else of_night,
            _event=pl.when(corrects).then(pl.lit("correct")).otherwise(pl.lit("set")),
        ).drop("_change", "_by_config", "_fetched_at")
    for number in range(stored.manifest.ledgers):
        rows = gone_rows(stored, number).drop("_by_config")
        yield rows.with_columns(_time=of_night, _event=pl.lit("gone"))


def versions(
    store: RunStore, state: DatasetState, stored: RunData, ids: Sequence[str] | None = None
) -> pl.DataFrame:
    """The versions of these items or of all, each item's oldest first, with `stored`'s fields."""
    fields = {column.name: column.dtype for column in stored.fields}
    keys = None if ids is None else [int(one, 16) for one in ids if _ID.fullmatch(one)]
    schema: dict[str, Any] = _EVENT | fields | {"_night": pl.Int64}
    found = [pl.DataFrame(schema=schema)]
    for entry in state.history:
        for part in range(entry.parts):
            events = _frames(store, state).rows_with(f"{entry.run}/{part}", "_key", keys)
            if events.height:
                found.append(_conformed(events.with_columns(_night=entry.night), schema))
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
            column = events[name].cast(dtype, strict=False)
        columns.append(column)
    return pl.DataFrame(columns)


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
