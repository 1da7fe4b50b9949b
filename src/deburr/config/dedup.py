"""The `dedup` and `link` sections."""

from typing import Annotated, Literal

from pydantic import Field

from deburr.config.base import Lower, OneOrMore, Section, Switchable


class DedupSpec(Section):
    enabled: bool = True
    key: OneOrMore[str] = ()
    # Each is complete, newest, cheapest or the name of a source. Later ones break ties.
    # Without any, the newer sighting wins, and then the more complete one.
    prefer: OneOrMore[str] = ()


DedupEntry = Switchable[DedupSpec]


class LinkSpec(Section):
    by: Annotated[OneOrMore[str], Field(min_length=1)]
    same: OneOrMore[str] = ()
    across: Lower[Literal["sources", "all"]] = "sources"
    drop: bool = False
    threshold: Annotated[float, Field(gt=0, le=1)] | None = None
    verdicts: str | None = None  # a file of pairs of `_id`, each the same or different
