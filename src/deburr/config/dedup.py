"""The `dedup` section."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from deburr.config.base import OneOrMore, Section, Shorthand


class DedupSpec(Section):
    enabled: bool = True
    key: OneOrMore[str] = ()


def _spelled_out(dedup: Any) -> Any:
    return {"enabled": dedup} if isinstance(dedup, bool | str) else dedup


DedupEntry = Annotated[DedupSpec, BeforeValidator(_spelled_out), Shorthand({"type": "boolean"})]
