"""All that is remembered of a source's published nights, and its stored form."""

from collections.abc import Sequence
from typing import Self

import msgspec
from msgspec import Struct

from deburr.errors import InputError
from deburr.health.field_checks import continued
from deburr.health.item_checks import PriceStep, Turnover
from deburr.health.night import FieldSummary, Items, Volume, summaries_of, volume_of
from deburr.report.model import Convention, SourceReport

TREND_NIGHTS = 60


class Baseline(Struct, frozen=True, tag_field="format", tag=1):
    """A source's recent published nights, of bounded size. Every list has the latest first.

    It is stored as MessagePack under these names, so a change needs a default or a new `format`.
    """

    volumes: list[Volume] = []
    fields: dict[str, list[FieldSummary]] = {}
    items: Items = Items()  # of the latest night
    turnover: list[Turnover] = []
    price_steps: dict[str, list[PriceStep]] = {}

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            return msgspec.msgpack.decode(data, type=cls)
        except msgspec.DecodeError as error:
            message = f"a stored baseline is damaged, or from a newer version: {error}"
            raise InputError(message) from None

    @classmethod
    def from_reports(cls, nights: Sequence[tuple[SourceReport, list[Convention]]]) -> Self:
        """A baseline without items, from the reports of published nights, the latest first."""
        nights, fields = nights[:TREND_NIGHTS], dict[str, list[FieldSummary]]()
        for report, conventions in reversed(nights):
            for name, summary in summaries_of(report, conventions).items():
                fields[name] = continued(fields.get(name, []), summary)
        return cls([volume_of(report) for report, _ in nights], fields)
