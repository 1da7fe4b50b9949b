"""The `sources` section: where each site's files are, and which of its keys is which field."""

import codecs
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from deburr.config.base import Lower, OneOrMore, Pattern, Shorthand, Text
from deburr.config.parsing import Parsing, ValueParsing

Extra = Lower[Literal["ignore", "keep", "reject"]]


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding such as utf-8 or cp1252") from None
    return codecs.lookup(name).name


def paired(rewrites: Any) -> Any:
    """`[pattern, replacement]` is short for one entry; an empty replacement deletes."""
    if isinstance(rewrites, list) and len(rewrites) == 2 and isinstance(rewrites[0], str):
        rewrites = {rewrites[0]: rewrites[1]}
    if isinstance(rewrites, dict):
        return {old: "" if new is None else new for old, new in rewrites.items()}
    return rewrites


class MapSpec(ValueParsing):
    paths: OneOrMore[str] = Field((), alias="from")
    join: OneOrMore[str] = ()
    joiner: str = Field(" ", alias="with")
    value: Text | None = None
    replace: Annotated[
        dict[Pattern, str], BeforeValidator(paired), Shorthand({"type": "array"})
    ] = {}
    extract: Pattern | None = None
    aliases: OneOrMore[str] = ()  # more keys, tried after the others
    blank: OneOrMore[Lower[str]] = ()  # the codes of the problems that keep the record
    words: dict[str, Lower[str]] = {}
    units: dict[str, str] = {}

    @model_validator(mode="after")
    def _one_origin(self) -> "MapSpec":
        if bool(self.paths) + bool(self.join) + (self.value is not None) > 1:
            raise ValueError("give only one of from, join and value")
        return self


def _spelled_out(entry: Any) -> Any:
    return entry if isinstance(entry, dict | MapSpec) or entry is None else {"from": entry}


MapEntry = Annotated[
    MapSpec, BeforeValidator(_spelled_out), Shorthand({"type": ["string", "array"]})
]


class SourceDefaults(Parsing):
    """Valid on a source, and at the top for every source that does not set it."""

    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    fetched_at: Text | None = None
    records: str | None = None
    each: str | None = None
    columns: tuple[Text | None, ...] | None = None
    escapes: bool | None = None
    extra: Extra | None = None
    snapshots: bool | None = None
    vat_rate: Annotated[Decimal, Field(ge=0, le=100)] | None = None  # percent


class SourceSpec(SourceDefaults):
    path: OneOrMore[Text] = ()
    map: dict[str, MapEntry] = {}


def _with_path(source: Any) -> Any:
    return {"path": source} if isinstance(source, str | list) else source


SourceEntry = Annotated[
    SourceSpec, BeforeValidator(_with_path), Shorthand({"type": ["string", "array"]})
]
