"""Applies date plans to a whole column. What is in any way unusual stays null, for Python."""

from datetime import date, datetime
from typing import Any

import polars as pl

from deburr.dataset import INSTANT
from deburr.errors import ParseError
from deburr.fields.base import Now
from deburr.fields.plans import Plan, PlanTable, shapes_of
from deburr.values.date_shape import DatePlan, Slot
from deburr.values.settings import OPEN
from deburr.values.temporal import DAYS, MONTHS, SECONDS, DateReader, DatetimeReader

_SLOTS = (
    "year",
    "month",
    "day",
    "hour",
    "minute",
    "second",
    "micro",
    "shift_h",
    "shift_m",
    "count",
)
_SCHEMA: dict[str, Any] = {
    f"{slot}_{part}": pl.Int32 for slot in _SLOTS for part in ("at", "size", "is")
}
_SCHEMA |= dict.fromkeys(
    ("sign", "half", "weekday", "scale", "months", "days", "seconds"), pl.Int32
)
_SCHEMA |= {"has_clock": pl.Boolean, "may_swap": pl.Boolean, "is_unix": pl.Boolean}
_SCHEMA["sole_order"] = pl.String  # the one order that a setting or the shape leaves: its vote
_SECOND, _DAY = 1_000_000, 86_400_000_000
# Within these years, every source of zone rules agrees.
_FIRST_YEAR, _LAST_YEAR = 1971, 2036


class DateColumn:
    """The column path of the types date and datetime."""

    def __init__(self, reader: DateReader | DatetimeReader) -> None:
        self._reader = reader
        self._is_date = isinstance(reader, DateReader)
        self._plans = PlanTable(self._plan, _SCHEMA)

    def _plan(self, shape: str) -> Plan:
        plan = self._reader.plan(shape.encode())
        if isinstance(plan, ParseError) or plan.bound or plan.half == "night":
            return {}
        if plan.calendar or plan.year_zero:
            return {}
        if plan.zone not in (None, 0) or (plan.shifts and (plan.zone == 0 or plan.offset)):
            return {}
        is_zoned = plan.offset or plan.zone == 0 or self._reader.zone_name
        if plan.clock and not (is_zoned or plan.unix or self._is_date):
            return {}
        slots: dict[str, Slot] = dict(plan.clock)
        cells = self._day_cells(plan, slots)
        if cells is None:
            return {}
        if fraction := plan.clock.get("fraction"):
            size = min(fraction.stop - fraction.start, 6)
            slots["micro"], cells["scale"] = (
                slice(fraction.start, fraction.start + size),
                10 ** (6 - size),
            )
        if plan.offset:
            cells["sign"], slots["shift_h"], slots["shift_m"] = (one or 0 for one in plan.offset)
        elif plan.zone == 0:
            cells["sign"] = 1
        for name, slot in slots.items():
            if isinstance(slot, int):
                cells[f"{name}_is"] = slot
            else:
                cells |= {f"{name}_at": slot.start, f"{name}_size": slot.stop - slot.start}
        half = {"am": 0, "pm": 12}.get(plan.half or "")
        return cells | {"half": half, "weekday": plan.weekday, "has_clock": "hour" in plan.clock}

    def _day_cells(self, plan: DatePlan, slots: dict[str, Slot]) -> Plan | None:
        if plan.unix:
            slots["count"] = plan.unix
            return None if self._is_date else {"is_unix": True}
        if len(plan.shifts) == 1 and plan.weekday is None:
            slots["count"], direction, unit = plan.shifts[0]
            sizes = {"months": MONTHS, "days": DAYS, "seconds": SECONDS}
            if unit in SECONDS and plan.clock:
                return None
            return {name: direction * size.get(unit, 0) for name, size in sizes.items()}
        orders = self._reader.orders_of(plan)
        parts = plan.candidates.get(orders[0]) if orders else None
        if parts is None or not isinstance(parts[0], slice) or parts[0].stop - parts[0].start != 4:
            return None
        if len(orders) > 1 and plan.weekday is not None:
            return None
        slots["year"], slots["month"], slots["day"] = parts[0], parts[1], parts[2]
        sole = orders[0] if orders in (["DMY"], ["MDY"]) else None
        return {"may_swap": len(orders) > 1, "sole_order": sole}

    def evaluate(self, texts: pl.Series, now: Now) -> pl.DataFrame | None:
        """The `value` and the `vote` of each text."""
        if (used := self._plans.join(shapes_of(texts))) is None:
            return None
        frame = pl.DataFrame(used | {"text": texts})

        def cell(name: str, otherwise: Any = None) -> pl.Expr:
            return pl.col(name) if name in used else pl.lit(otherwise, _SCHEMA[name])

        def number(slot: str) -> pl.Expr:
            digits = pl.col("text").str.slice(cell(f"{slot}_at"), cell(f"{slot}_size"))
            written = [digits.cast(pl.Int64, strict=False)] if f"{slot}_at" in used else []
            return pl.coalesce(*written, cell(f"{slot}_is").cast(pl.Int64), 0).alias(slot)

        rows = frame.lazy().with_columns(
            *map(number, _SLOTS),
            *(cell(n).alias(n) for n in _SCHEMA if n not in used and "_" not in n),
        )
        rows = rows.with_columns(clock=_clock(), has_clock=cell("has_clock"))
        rows = self._written_days(rows, cell("may_swap"))
        instant = pl.lit(None, pl.Int64)
        if "days" in used and now is not None:
            rows = self._shifted_days(rows, *_time_and_day(now))
            instant = pl.col("instant")
        if "is_unix" in used:
            unix = pl.col("count") * _SECOND + pl.col("micro") * pl.col("scale").fill_null(0)
            instant = (
                pl.when("is_unix", ~pl.col("text").str.starts_with("0"))
                .then(unix)
                .otherwise(instant)
            )
        vote = pl.coalesce("vote", cell("sole_order"))
        return rows.select(self._value(instant).alias("value"), vote).collect(engine="in-memory")

    def _written_days(self, rows: pl.LazyFrame, may_swap: pl.Expr) -> pl.LazyFrame:
        """`days` since 1970. Where the order is open, the plan has the day first."""
        first, second, order = pl.col("day"), pl.col("month"), self._reader.order
        is_open = may_swap & (first <= 12) & (second <= 12) & (first != second)
        swaps = (may_swap & (second > 12)) | (is_open & (order == "MDY"))
        vote = pl.when(is_open).then(pl.lit(OPEN))
        vote = vote.when(may_swap & (second > 12)).then(pl.lit("MDY"))  # type: ignore[assignment]
        rows = rows.with_columns(
            day=pl.when(swaps).then(second).otherwise(first),
            month=pl.when(swaps).then(first).otherwise(second),
            vote=vote.when(may_swap & (first > 12)).then(pl.lit("DMY")),
            is_refused=(is_open & (order not in ("DMY", "MDY"))).fill_null(False),
        )
        year, month, day = pl.col("year"), pl.col("month"), pl.col("day")
        index = (year - _FIRST_YEAR) * 12 + month - 1
        is_known = year.is_between(_FIRST_YEAR, _LAST_YEAR) & month.is_between(1, 12) & (day > 0)
        rows = rows.with_columns(index=pl.when(is_known & ~pl.col("is_refused")).then(index))
        starts = pl.lit(_MONTH_STARTS)
        rows = rows.with_columns(date=starts.gather(pl.col("index")) + day - 1)
        is_real = pl.col("date") < starts.gather(pl.col("index") + 1)
        is_weekday = ((pl.col("date") + 3) % 7 == pl.col("weekday")).fill_null(True)
        return rows.with_columns(date=pl.when(is_real & is_weekday).then("date"))

    def _shifted_days(self, rows: pl.LazyFrame, now: pl.Expr, today: pl.Expr) -> pl.LazyFrame:
        """Where only `today` is known, what needs the time of day stays null."""
        zone, count = self._reader.zone_name or "UTC", pl.col("count")
        local = now.dt.convert_time_zone(zone).dt.replace_time_zone(None)
        rows = rows.with_columns(
            now=now.to_physical(), local=pl.coalesce(local, today.cast(pl.Datetime("us")))
        )
        local = pl.col("local")
        index = (
            (local.dt.year() - _FIRST_YEAR) * 12 + local.dt.month() - 1 + count * pl.col("months")
        )
        index = pl.when(index.is_between(0, len(_MONTH_STARTS) - 2)).then(index)
        rows = rows.with_columns(index=index)
        start, end = (pl.lit(_MONTH_STARTS).gather(pl.col("index") + step) for step in (0, 1))
        day = (start + local.dt.day() - 1).clip(upper_bound=end - 1) + count * pl.col("days")
        is_exact = pl.col("seconds") != 0
        instant = pl.when(is_exact).then(pl.col("now") + count * pl.col("seconds") * _SECOND)
        if self._is_date:
            day = (
                pl.when(is_exact)
                .then(instant.cast(INSTANT).dt.convert_time_zone(zone).dt.date().to_physical())
                .otherwise(day)
            )
        else:
            day = pl.when(~is_exact, pl.col("now").is_not_null() | pl.col("has_clock")).then(day)
        takes_clock = pl.col("days").is_not_null() & ~pl.col("has_clock")
        is_known = day.is_between(_MONTH_STARTS[0], _MONTH_STARTS[-1])
        return rows.with_columns(
            date=pl.coalesce("date", pl.when(is_known).then(day)),
            clock=pl.when(takes_clock).then(local.to_physical() % _DAY).otherwise("clock"),
            instant=instant,
        )

    def _value(self, instant: pl.Expr) -> pl.Expr:
        hours, minutes = pl.col("shift_h"), pl.col("shift_m")
        is_valid = pl.col("clock").is_not_null() & (hours <= 14) & (minutes < 60)
        if self._is_date:
            return pl.when(is_valid).then(pl.col("date").cast(pl.Int32).cast(pl.Date))
        wall: pl.Expr = pl.when(is_valid).then(pl.col("date") * _DAY + pl.col("clock"))
        by_offset = wall - pl.col("sign") * (hours * 60 + minutes) * 60 * _SECOND
        if zone := self._reader.zone_name:
            wall = pl.when(pl.col("sign").is_null()).then(wall).cast(pl.Datetime("us"))
            wall = wall.dt.replace_time_zone(
                zone, ambiguous="null", non_existent="null"
            ).to_physical()
        return pl.coalesce(instant, by_offset, wall).cast(INSTANT)


def _time_and_day(now: date | pl.Series) -> tuple[pl.Expr, pl.Expr]:
    if isinstance(now, pl.Series):
        return pl.lit(now.struct["time"]), pl.lit(now.struct["day"])
    time, day = (now, None) if isinstance(now, datetime) else (None, now)
    return pl.lit(time, INSTANT), pl.lit(day, pl.Date)


def _clock() -> pl.Expr:
    """Microseconds since midnight; null for a time that does not exist."""
    hour, minute, second, half = map(pl.col, ("hour", "minute", "second", "half"))
    on_dial = pl.when(hour.is_between(1, 12)).then(hour % 12 + half)
    hour = pl.when(half.is_null()).then(hour).otherwise(on_dial)
    micros = ((hour * 60 + minute) * 60 + second) * _SECOND + pl.col("micro") * pl.col(
        "scale"
    ).fill_null(0)
    return pl.when((hour < 24) & (minute < 60) & (second < 60)).then(micros)


_MONTH_STARTS = pl.Series(
    [
        date(year, month, 1).toordinal() - date(1970, 1, 1).toordinal()
        for year in range(_FIRST_YEAR, _LAST_YEAR + 2)
        for month in range(1, 13)
    ]
)
