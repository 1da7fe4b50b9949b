"""The type `datetime`: an instant, in UTC."""

from datetime import datetime

from pydantic import AwareDatetime

from deburr.fields.date import Date
from deburr.values.temporal import DatetimeReader


class Datetime(Date):
    kind = "datetime"
    python_types = (datetime, AwareDatetime)
    reader_class = DatetimeReader
