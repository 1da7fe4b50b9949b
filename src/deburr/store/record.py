"""What is recorded of a run and of a dataset."""

from collections.abc import Iterable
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
    unfinished: str | None = None  # why the crawl that wrote it did not finish


class StoredSegment(msgspec.Struct):
    """The records of one source in one partition, which is a batch as it is stored."""

    name: str  # of the partition
    source: str
    first_file: str | None
    row_offset: int  # the records of that file that earlier partitions hold
    valid: int
    rejected: int
    problems: int
    duplicates: int = 0
    is_published: bool = True  # not where last good records stand in for its source
    is_stale: bool = False  # it holds such records
    start: int = 0  # of its valid records, among the partition's
    has_items: bool = False  # the partition's rows have `_item`
    file_shift: int = 0  # from the file numbers of the run that cleaned it to this run's


class Manifest(msgspec.Struct):
    columns: list[Column]
    segments: list[StoredSegment] = msgspec.field(name="parts")
    ledgers: int = 0
    has_outliers: bool = False
    same_input: list[str] = []  # the sources whose input is that of the run published before


class RunRecord(msgspec.Struct, kw_only=True):
    id: str
    version: str
    status: Status
    started_at: datetime
    published_at: datetime | None = None
    accepted: bool = False
    refused: bool = False
    replay_of: str | None = None
    previous: str | None = None  # the published run that its ids and changes build on
    output: str  # the name of its dataset
    inputs: list[InputFile]
    kept: list[InputFile] = []  # earlier input that stands in for the failed sources
    sources: list[str]
    failures: dict[str, str]  # why the input of a source could not be read
    failed: list[str] = []  # the sources with an alarm that nobody has accepted
    signatures: dict[str, str] = {}  # by source: a hash of all that decides how it is read
    config: dict[str, Any]
    conventions: dict[str, dict[str, Any]]  # the survey's answers, by source, field and question
    manifest: Manifest

    def good_inputs(self) -> dict[str, list[InputFile]]:
        """By source, the files that the run's dataset was made from."""
        healthy = (file for file in self.inputs if file.source not in self.failed)
        return by_source([*healthy, *self.kept])

    def same_input_as(self, other: "RunRecord | None") -> list[str]:
        """The sources whose records both runs made from the same files."""
        old = other._hashes() if other else {}
        return [name for name, own in self._hashes().items() if own == old.get(name)]

    def was_given_the_files_of(self, other: "RunRecord") -> bool:
        own, others = ([(file.name, file.sha256) for file in run.inputs] for run in (self, other))
        return own == others

    def _hashes(self) -> dict[str, list[tuple[str | None, str]]]:
        inputs = self.good_inputs().items()
        return {name: [(file.name, file.sha256) for file in files] for name, files in inputs}


class HistoryEntry(msgspec.Struct, frozen=True, array_like=True):
    """What one published run added to its dataset's history."""

    run: str
    night: int  # counts new input, so a replay has the number of the night that it corrects
    time: datetime  # of the night
    parts: int
    scales: dict[str, str] = {}  # by column


class DatasetState(msgspec.Struct, frozen=True):
    """A dataset's one published state. Nothing but a commit changes it."""

    name: str  # its output folder, from the config's
    token: str  # random; its table knows it by this
    folder: str  # absolute, as of the last commit
    published: str | None = None  # a run's id
    files: tuple[str, ...] = ()  # those in the folder that the next commit replaces
    history: tuple[HistoryEntry, ...] = ()


def by_source(files: Iterable[InputFile]) -> dict[str, list[InputFile]]:
    groups: dict[str, list[InputFile]] = {}
    for file in files:
        groups.setdefault(file.source, []).append(file)
    return groups
