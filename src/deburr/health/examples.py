"""The items that show an alarm: the same ones in the last good input and in tonight's."""

from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import Any

from deburr.health.night import Night
from deburr.report.model import Alarm, AlarmItem
from deburr.report.sample import RAW
from deburr.values.decimals import unpadded

_ITEMS = 5
_LABEL_FIELDS = 3
_SHOWN = 200  # characters
_OF_ABSENCE = ("count", "missing", "group", "reject_rate", "fill", "drift")

Row = dict[str, Any]  # of a sample


def example_items(alarm: Alarm, before: Night, tonight: Night) -> list[AlarmItem]:
    """Those that changed most, or else those that are missing."""
    old, new = _by_id(before), _by_id(tonight)
    prices = (name for name, field in tonight.fields.items() if field.type.is_price)
    name = alarm.field or next(prices, None) or next(iter(tonight.fields), "")
    pairs: list[tuple[Row, Row | None]] = []
    if alarm.field and alarm.check != "group":
        pairs += _changed(name, old, new)
        if alarm.check in ("fill", "reject_rate"):
            pairs = [(was, now) for was, now in pairs if now and now[name] is None]
    if not pairs and (alarm.check in _OF_ABSENCE or not old.keys() & new.keys()):
        pairs += ((row, None) for row in islice(_missing(alarm, old, new, tonight), _ITEMS))
    return [
        AlarmItem(
            label=_label(was, before),
            before=_shown(was, name),
            after=_shown(now, name) if now else None,
            raw_before=_raw(was, name),
            raw_after=_raw(now, name) if now else None,
        )
        for was, now in pairs[:_ITEMS]
    ]


def _by_id(night: Night) -> dict[int, Row]:
    if night.sample is None or night.sample.is_empty():
        return {}
    return {row["_id"]: row for row in night.sample.sort("_id", "_content").to_dicts()}


def _changed(name: str, old: dict[int, Row], new: dict[int, Row]) -> list[tuple[Row, Row]]:
    def distance(pair: tuple[Row, Row]) -> tuple[float, bool]:
        was, now = (row[name] for row in pair)
        try:
            ratio = round(abs(float(now) / float(was)), 1)
        except (TypeError, ValueError, ZeroDivisionError):
            ratio = 1
        factor = max(ratio, 1 / ratio) if ratio else inf
        return factor, _shown(pair[0], name) != _shown(pair[1], name)

    def seen(row: Row) -> tuple[str | None, ...]:
        return _shown(row, name), _raw(row, name)

    pairs = ((was, new[item]) for item, was in old.items() if item in new)
    return sorted((p for p in pairs if seen(p[0]) != seen(p[1])), key=distance, reverse=True)


def _missing(
    alarm: Alarm, old: dict[int, Row], new: dict[int, Row], tonight: Night
) -> Iterator[Row]:
    """The items that tonight's sample would hold if they were there and valid."""
    rows = (row for item, row in old.items() if item not in new and item <= tonight.items.limit)
    if alarm.check != "group" or not (name := alarm.field):
        return rows
    present = {None, *(row[name] for row in new.values())}
    return (row for row in rows if row[name] not in present)


def _shown(row: Row, name: str) -> str | None:
    if (value := unpadded(row.get(name))) is None:
        return None
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    currency = row.get(f"{name}_currency")
    return _shortened(f"{text} {currency}" if isinstance(currency, str) else text)


def _raw(row: Row, name: str) -> str | None:
    text = row.get(RAW + name)
    return None if text is None else _shortened(str(text))


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"


def _label(row: Row, night: Night) -> str:
    """Its first few values that say which item it is."""
    names = [name for name, field in night.fields.items() if field.type.identifies]
    texts = filter(None, (_shown(row, name) for name in names or night.fields))
    return " · ".join(islice(texts, _LABEL_FIELDS))
