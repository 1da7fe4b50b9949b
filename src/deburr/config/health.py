"""The `health` and `outliers` sections."""

from typing import Annotated, Literal

from pydantic import Field

from deburr.config.base import Lower, OneOrMore, Section, Switchable

CheckName = Literal[
    "count",
    "reject_rate",
    "fill",
    "median",
    "convention",
    "currency",
    "shapes",
    "missing",
    "group",
    "scale",
    "constant",
    "drift",
]


class HealthSpec(Section):
    enabled: bool = True
    on_failure: Lower[Literal["hold", "keep_last"]] = "hold"
    ignore: OneOrMore[Lower[CheckName]] = ()


HealthEntry = Switchable[HealthSpec]


class OutlierSpec(Section):
    by: OneOrMore[str] = ()
    factor: Annotated[float, Field(gt=1)] = 4
