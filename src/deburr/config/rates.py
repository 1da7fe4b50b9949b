"""Exchange rates: those in the config, or a file in the layout of the European Central Bank."""

import csv
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NamedTuple

from deburr.config.model import Config
from deburr.config.parsing import known_currency

_ECB_BASE = "EUR"
_NO_RATE = ("", "N/A")
_FIRST_HEADING = "DATE"
_MAX_EXPONENT = 18


class DayRates(NamedTuple):
    day: date | None  # None for the rates in the config, which hold on every day
    units: Mapping[str, Decimal]  # by currency, for one of the base


class Rates:
    """The rates that a config gives. Raises ConfigError."""

    def __init__(self, config: Config) -> None:
        self.path: Path | None = None
        self.base, self._fixed = _ECB_BASE, DayRates(None, {})
        self._dated: list[DayRates] = []
        try:
            if isinstance(config.rates, str):
                self.path = config.base / config.rates
                self._dated = _read_file(self.path)
            elif config.rates:
                self.base, self._fixed = _read_inline(config.rates)
        except OSError as error:
            raise config.mistake(("rates",), f"cannot read {self.path}: {error.strerror}") from None
        except (ValueError, csv.Error) as error:
            raise config.mistake(("rates",), str(error)) from None

    def on(self, day: date | None) -> DayRates | None:
        """The rates of the latest day on or before this one, if there are any."""
        if not self.path:
            return self._fixed
        at = bisect_right(self._dated, day, key=lambda one: one.day or date.min) if day else 0
        return self._dated[at - 1] if at else None


def _read_inline(given: Mapping[str, str]) -> tuple[str, DayRates]:
    if "base" not in given:
        raise ValueError("name the base, as in {base: EUR, GBP: 0.8}")
    base = known_currency(given["base"].upper())
    units = {known_currency(k.upper()): _rate(v) for k, v in given.items() if k != "base"}
    if units.setdefault(base, Decimal(1)) != 1:
        raise ValueError(f"{base} is the base, so its rate is 1")
    return base, DayRates(None, units)


def _read_file(path: Path) -> list[DayRates]:
    """The file's days, the oldest first."""
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines)]
    if not rows or not rows[0] or rows[0][0].upper() != _FIRST_HEADING:
        raise ValueError(f"{path.name} has to start with a line such as Date,USD,GBP")
    codes, days = [code.upper() for code in rows[0][1:]], dict[date, DayRates]()
    for number, row in enumerate(rows[1:], 2):
        if not any(row):
            continue
        try:
            day, cells = _day(row[0]), list(zip(codes, row[1:], strict=False))
            named = sum(map(bool, codes))
            if len(cells) < named or any(row[1 + named :]):
                raise ValueError("it does not have one cell for each currency")
            units = {code: _rate(cell) for code, cell in cells if cell not in _NO_RATE}
            own = DayRates(day, {_ECB_BASE: Decimal(1)} | units)
            if own.units[_ECB_BASE] != 1:
                raise ValueError(f"the rates have to be for one {_ECB_BASE}")
            if days.setdefault(day, own) != own:
                raise ValueError(f"{day} has other rates on an earlier line")
        except ValueError as error:
            raise ValueError(f"{path.name}, line {number}: {error}") from None
    return [days[day] for day in sorted(days)]


def _day(text: str) -> date:
    with suppress(ValueError):
        return date.fromisoformat(text)
    with suppress(ValueError):  # as the bank's file of one day has it
        return datetime.strptime(f"{text} Z", "%d %B %Y %z").date()
    raise ValueError(f"{text!r} is not a date such as 2026-01-31")


def _rate(text: str) -> Decimal:
    with suppress(InvalidOperation):
        rate = Decimal(text)
        if rate.is_finite() and rate > 0 and abs(rate.adjusted()) <= _MAX_EXPONENT:
            return rate
    raise ValueError(f"{text!r} is not a rate such as 0.85")
