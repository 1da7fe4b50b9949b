"""The `output` section."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from deburr.config.base import Lower, OneOrMore, Section, Text
from deburr.config.database_url import check_database_url

Format = Literal["json", "jsonl", "csv", "parquet", "xlsx"]

STANDARD_OUTPUT = "-"


def _usable(url: str) -> str:
    check_database_url(url)
    return url


class OutputSpec(Section):
    dir: Text = "out"
    formats: Annotated[OneOrMore[Lower[Format]], Field(min_length=1)] = ("json",)
    keep_raw: bool | None = None
    database: Annotated[str, AfterValidator(_usable)] | None = None
    table: str = "clean"
