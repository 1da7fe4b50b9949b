"""The steps that need the records of all partitions: dedup, ids, links and outliers."""

from datetime import datetime

from deburr.clean.schema import Schema
from deburr.report.model import Links
from deburr.run.deduplicate import Deduplicate, Previous
from deburr.run.links import drops_linked, link, restate_changes
from deburr.run.outliers import flag_outliers
from deburr.run.workers import Workers
from deburr.store.frames import FrameStore
from deburr.store.record import InputFile, Manifest, StoredSegment
from deburr.store.run_data import RunData


def finalize(
    schema: Schema,
    storage: FrameStore,
    files: list[InputFile],
    segments: list[StoredSegment],
    workers: Workers,
    previous: Previous | None = None,
    now: datetime | None = None,
) -> tuple[RunData, dict[str, int], Links | None]:
    """Gives the run's records, the counts of their changes, and the links that were found."""
    stored = RunData(storage, Manifest(schema.output_columns, segments))
    stage = Deduplicate(schema, storage, files, now)
    stored.manifest.ledgers, changes = stage.run(stored.partitions, previous, workers)
    before = previous.stored if previous else None
    links = link(stored, schema, before) if schema.config.link else None
    if now and (drops_linked(stored) or (before and drops_linked(before))):
        changes = restate_changes(stored, before)
    if schema.config.outliers:
        flag_outliers(stored, schema)
    return stored, {name: changes[name] for name in ("new", "changed", "gone")}, links
