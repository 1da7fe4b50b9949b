"""How to read a source's files."""

from collections.abc import Iterable
from typing import NamedTuple

from deburr.config.sources import SourceDefaults
from deburr.errors import InputError
from deburr.read.limits import CHUNK_BYTES


class ReadOptions(NamedTuple):
    encoding: str | None = None
    locale: str | None = None
    records: str | None = None
    chunk_bytes: int = CHUNK_BYTES
    each: str | None = None  # readers do not follow it, but it shows where the records are
    columns: tuple[str, ...] = ()  # the names, for a table without a header
    escapes: bool | None = None  # whether a backslash escapes in CSV; None finds out


class UnclearRecords(InputError):
    """A file does not show where its records are. `choices` holds the values for `records`."""

    def __init__(self, message: str, choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choices = tuple(choices)


def options_of(source: SourceDefaults) -> ReadOptions:
    columns = tuple(name or "" for name in source.columns or ())
    return ReadOptions(
        source.encoding,
        source.locale,
        source.records,
        CHUNK_BYTES,
        source.each,
        columns,
        source.escapes,
    )
