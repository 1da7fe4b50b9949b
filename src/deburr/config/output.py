"""The `output` section."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from deburr.config.base import Lower, OneOrMore, Section, Text
from deburr.config.database_url import check_database_url

Format = Literal["json", "jsonl", "csv", "parquet", "xlsx"]

STANDARD_OUTPUT = "-"
DEFAULT_FOLDER = "out"


def is_local_folder(output: str) -> bool:
    return "://" not in output and output != STANDARD_OUTPUT


def absolute_folder(output: str, base: Path) -> str:
    if not is_local_folder(output):
        return output.rstrip("/")
    return str((base / Path(output).expanduser()).resolve())


def folder_name(output: str, base: Path) -> str:
    """A name that is the same for every spelling of a folder, and once the project has moved."""
    if not is_local_folder(output):
        return output
    path = base / Path(output).expanduser()
    try:
        return Path(os.path.relpath(path, base)).as_posix()
    except ValueError:  # on another drive
        return path.absolute().as_posix()


def _usable(url: str) -> str:
    check_database_url(url)
    return url


class OutputSpec(Section):
    dir: Text = DEFAULT_FOLDER
    formats: Annotated[OneOrMore[Lower[Format]], Field(min_length=1)] = ("json",)
    keep_raw: bool | None = None
    database: Annotated[str, AfterValidator(_usable)] | None = None
    table: str = "clean"
    history: bool = False
    escape_formulas: bool = True
