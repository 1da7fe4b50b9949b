"""What is recorded of a run, in its run.json."""

from datetime import datetime
from typing import Any, Literal

import msgspec

from deburr.dataset import Column

Status = Literal["published", "held", "preview"]


class InputFile(msgspec.Struct, frozen=True):
    name: str | None
    source: str
    sha256: str = ""
    size: int = 0
    modified: datetime | None = None


class Part(msgspec.Struct):
    """The records of one batch, all of one source."""

    name: str
    source: str
    first_file: str | None
    row_offset: int  # the records of that file that earlier parts hold
    valid: int
    rejected: int
    problems: int
    duplicates: int = 0
    is_published: bool = True  # not where last good records stand in for its source
    is_stale: bool = False  # it holds such records


class Manifest(msgspec.Struct):
    columns: list[Column]
    parts: list[Part]
    ledgers: int = 0


class RunRecord(msgspec.Struct, kw_only=True):
    id: str
    version: str
    status: Status
    started_at: datetime
    published_at: datetime | None = None
    accepted: bool = False
    replay_of: str | None = None
    output: str  # runs with the same output are one job, and share their history
    inputs: list[InputFile]
    sources: list[str]
    failures: dict[str, str]  # why the input of a source could not be read
    config: dict[str, Any]
    conventions: dict[str, dict[str, tuple[str | None, str | None]]]
    manifest: Manifest
