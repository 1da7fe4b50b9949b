"""The copies of the config's files that a run keeps, and whether the config has changed since."""

from pathlib import Path

from deburr.clean.schema import Schema
from deburr.run.signature import recorded_config, signatures
from deburr.store.files import write_whole
from deburr.store.record import RunRecord
from deburr.store.runs import RunStore

_IDLE_KEYS = {"output", "store", "health"}  # they change no value


def _copies(schema: Schema, folder: Path) -> dict[Path, Path]:
    return {path: folder / "config" / f"{n}-{path.name}" for n, path in enumerate(schema.contents)}


def save_config(schema: Schema, folder: Path) -> None:
    for path, copy in _copies(schema, folder).items():
        write_whole(copy, schema.contents[path])


def is_edited_since(schema: Schema, store: RunStore, run: RunRecord) -> bool:
    """Whether today's config, or today's deburr, may make other records of the run's input."""
    now, copies = recorded_config(schema.config), _copies(schema, store.run_folder(run.id))
    copies.pop(schema.config.origin.path or Path(), None)  # its comments change nothing
    keys = (now.keys() | run.config.keys()) - _IDLE_KEYS
    return (
        any(now.get(key) != run.config.get(key) for key in keys)
        or schema.config.output.keep_raw != run.config.get("output", {}).get("keep_raw")
        or any(not c.exists() or c.read_bytes() != schema.contents[p] for p, c in copies.items())
        # These also cover hooks and deburr's own rules. Store format 1 has none.
        or run.signatures not in ({}, signatures(schema, run.sources))
    )
