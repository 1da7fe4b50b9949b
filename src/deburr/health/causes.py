"""The likely cause of an alarm, with the entries of `map` that may mend it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from deburr.clean.locate import locations_of
from deburr.clean.nodes import Members, Node
from deburr.clean.schema import SourceSchema
from deburr.health.item_checks import Floats, ratios_of
from deburr.health.night import Night
from deburr.read.batch import RawBatch
from deburr.report.model import Alarm

_MOST = 0.5  # of the values
_NEARLY_ALL = 0.95
_NEAR = 1.5  # a price within this factor of the expected one fits it
_NAMED_KEYS = 5
_OF_ITEMS = ("missing", "reject_rate", "fill", "count")  # a fault of any field can fail these
_MARKS = {".": "a dot", ",": "a comma"}
_DECIMAL_MARK = r"\d([.,])\d\d?(?:[^\d.,]|$)"
# Pads a whole number to three digits, and puts a dot before its last two.
_FROM_CENTS = {r"^([^\d.,]*)(\d\d?)(\D*)$": r"\100\2\3", r"^(\D*)(\d+)(\d\d)(\D*)$": r"\1\2.\3\4"}
_USUAL = {
    "count": "The crawl may have stopped early, been blocked, or taken in other pages.",
    "missing": "The crawl may have skipped pages, or the site may have renamed its items.",
    "group": "The crawl may have skipped a category, or the site may have dropped it.",
    "fill": "The scraper may no longer find this value on the page.",
    "constant": "The scraper may take a placeholder or a banner for the value.",
    "currency": "The site may show another country's prices, as it does to a crawler abroad.",
    "shapes": "The site writes this value in a new way. If the items are read right, accept it.",
    "drift": "The site may really have changed, or the scraper may find other items or amounts.",
    "median": "The site may use another unit or period, or the scraper may take another amount.",
    "scale": "Some amounts may be in another unit, or have lost their decimal mark.",
}

Entries = dict[str, dict[str, Any]]  # what to add to a source's `map`, by field


class Cause(NamedTuple):
    text: str
    entries: Entries | None = None


@dataclass
class Scrape:
    """A source's night, with its first raw records."""

    night: Night
    batch: RawBatch
    source: SourceSchema

    @cached_property
    def record(self) -> Members:
        return Members({key: Node(cells) for key, cells in self.batch.columns.items()})

    @cached_property
    def keys(self) -> dict[str, pl.Series]:
        """The texts of each key that has any."""
        texts = {key: cells.text.drop_nulls() for key, cells in self.batch.columns.items()}
        return {key: own for key, own in texts.items() if len(own)}

    @cached_property
    def places(self) -> dict[str, dict[str, pl.Series]]:
        """For each field the paths at which it is found, with their texts."""
        return {
            name: {
                one.path: one.node.text.drop_nulls()
                for one in locations_of(field, self.record, self.batch.height)
                if one.path and one.node.text.count()
            }
            for name, field in self.source.fields.items()
        }

    def decimal_mark(self, name: str) -> str | None:
        """The mark that most of a field's texts have before their last one or two digits."""
        texts = next(iter(self.places.get(name, {}).values()), pl.Series(dtype=pl.String))
        marks = texts.str.extract(_DECIMAL_MARK)
        return next((mark for mark in _MARKS if (marks == mark).sum() > _MOST * len(texts)), None)


def likely_cause(alarm: Alarm, before: Scrape, tonight: Scrape) -> Cause | None:
    """The first cause that the two inputs show, or else what usually fails this check."""
    names = [alarm.field] if alarm.field else list(tonight.source.fields)
    found = list(_moved_keys(before, tonight, names)) if alarm.check in _OF_ITEMS else []
    for name in names if alarm.field or alarm.check == "reject_rate" else ():
        for find in (_other_notation, _cents) if alarm.check != "currency" else ():
            found += find(name, before, tonight)
    usual = _USUAL.get(alarm.check)
    return found[0] if found else Cause(usual) if usual else None


def _moved_keys(before: Scrape, tonight: Scrape, names: list[str]) -> Iterator[Cause]:
    lost = {name: own for name, own in before.places.items() if own and not tonight.places[name]}
    if not tonight.batch.height or lost.keys().isdisjoint(names):
        return
    new = {key: texts for key, texts in tonight.keys.items() if key not in before.keys}
    sentences, entries = [], {}
    for name, places in lost.items():
        path, texts = next(iter(places.items()))
        if key := _successor(texts, new):
            sentences.append(f"The key {path!r} was renamed to {key!r}.")
            entries[name] = {"from": [key, *places]}
        else:
            sentences.append(f"The key {path!r} is gone, or empty.")
    if len(entries) < len(lost) and new:
        rest = f" and {len(new) - _NAMED_KEYS:,} more" * (len(new) > _NAMED_KEYS)
        sentences.append(f"New keys: {', '.join(list(new)[:_NAMED_KEYS])}{rest}.")
    yield Cause(" ".join(dict.fromkeys(sentences)), entries)


def _successor(old: pl.Series, new: Mapping[str, pl.Series]) -> str | None:
    """The one new key that has mostly the texts that the old one had."""
    known = old.unique().implode()
    alike = [key for key, texts in new.items() if texts.is_in(known).sum() > _MOST * len(texts)]
    return alike[0] if len(alike) == 1 else None


def _other_notation(name: str, before: Scrape, tonight: Scrape) -> Iterator[Cause]:
    settings = tonight.night.fields[name].type.site_settings
    was, now = before.decimal_mark(name), tonight.decimal_mark(name)
    if "decimal" in settings and was and now and was != now:
        text = f"The decimal mark of {name} went from {_MARKS[was]} to {_MARKS[now]}."
        yield Cause(text, {name: {"decimal": now}})
    old, new = (
        {one.setting: one.value for one in side.night.conventions if one.field == name}
        for side in (before, tonight)
    )
    for setting in ("decimal", "date_order"):
        if (was := old.get(setting)) and (now := new.get(setting)) and was != now:
            text = f"The site now writes {name} with {setting} {now!r}, not {was!r}."
            yield Cause(text, {name: {setting: now}})


def _cents(name: str, before: Scrape, tonight: Scrape) -> Iterator[Cause]:
    if not tonight.night.fields[name].type.is_price:
        return
    ratios = amount_ratios(name, before.night, tonight.night)
    if _are_near(ratios, 100):
        entry = {"replace": _FROM_CENTS, "decimal": "."}
        yield Cause(f"{name} is now in cents, or has lost its decimal mark.", {name: entry})
    elif _are_near(ratios, 1 / 100):
        yield Cause(f"{name} is a hundredth of what it was, as when it is no longer in cents.")


def amount_ratios(name: str, before: Night, tonight: Night) -> Floats:
    return ratios_of(*(night.items.amounts.get(name, {}) for night in (before, tonight)))


def _are_near(ratios: Floats, factor: float) -> bool:
    is_near = (ratios > factor / _NEAR) & (ratios < factor * _NEAR)
    return len(ratios) > 0 and float(np.mean(is_near)) >= _NEARLY_ALL


def keeps_amounts(entries: Entries, before: Night, mended: Night) -> bool:
    """Whether the same items have about their old amounts in the fields that were mended."""
    ratios = (amount_ratios(name, before, mended) for name in entries)
    return all(_are_near(own, 1) for own in ratios if len(own))
