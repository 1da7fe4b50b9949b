"""The type `datetime`: an instant, in UTC."""

from datetime import datetime
from typing import TYPE_CHECKING, ClassVar

from pydantic import AwareDatetime

from deburr.fields.date import Date
from deburr.kinds import Kind
from deburr.values.settings import Settings
from deburr.values.temporal import DatetimeReader

if TYPE_CHECKING:
    from deburr.fields.recognition import Guess, SampledColumn


class Datetime(Date):
    kind = "datetime"
    python_types = (datetime, AwareDatetime)
    possible_parts: ClassVar[dict[str, Kind]] = {"max": "datetime", "bound": "text"}
    reader_class = DatetimeReader
    breadth = 1

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Nothing: `Date` recognises both types in one pass."""
        return None
