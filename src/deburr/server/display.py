"""Published records as the pages show them: each field's clean value beside its raw text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from deburr.dataset import Column
from deburr.report.charts import Step, StepChart, step_chart
from deburr.report.formats import place, shown

_TITLE_FIELDS = 3  # at most this many text fields name a record
_TITLE_LENGTH = 14  # characters that are enough to recognise one
_TABLE_FIELDS = 5

Row = Mapping[str, Any]


class Cell(NamedTuple):
    clean: str
    raw: str


class Record(NamedTuple):
    id: str
    source: str
    title: str
    place: str
    group: str | None
    is_stale: bool
    warnings: list[str]
    cells: dict[str, Cell]


class Event(NamedTuple):
    time: datetime
    name: str
    changes: dict[str, tuple[str, str]]  # by field: before and after


class Layout:
    """Decides from a dataset's fields how its records are named and shown."""

    def __init__(self, fields: Sequence[Column]) -> None:
        currencies = {column.currency_column for column in fields}
        self.fields = [column for column in fields if column.name not in currencies]
        self.prices = [c for c in fields if c.currency_column and not c.is_list]
        texts = [c for c in self.fields if c.kind == "text" and not c.is_list]
        self._naming = [c.name for c in sorted(texts, key=lambda c: not c.required)]

    def record(self, row: Row) -> Record:
        cells = {
            c.name: Cell(_with_unit(c, row), shown(row.get(f"{c.name}_raw"))) for c in self.fields
        }
        return Record(
            id=row["_id"],
            source=row["_source"],
            title=" ".join(row[name] for name in self._title_fields(row)) or row["_id"],
            place=place(row["_file"], row["_row"]) if "_row" in row else "",
            group=row.get("_group"),
            is_stale=bool(row.get("_stale")),
            warnings=row.get("_warnings") or [],
            cells=cells,
        )

    def _title_fields(self, row: Row) -> Iterator[str]:
        title = ""
        for name in [name for name in self._naming if row[name]][:_TITLE_FIELDS]:
            is_of_use = row[name] not in title and not (title and "://" in row[name])
            if is_of_use and len(title) < _TITLE_LENGTH:
                title += f" {row[name]}"
                yield name

    def table_fields(self, rows: Sequence[Row], asked: Iterable[str] = ()) -> list[str]:
        """The few fields that a table of these rows shows: those asked for, then the prices."""
        known = [column.name for column in self.fields]
        filled = set[str]()
        for row in rows:
            filled |= {n for n in known if row[n] is not None} - {*self._title_fields(row)}
        parsed = [c for c in self.fields if c.kind != "text"]
        ordered = (column.name for column in (*self.prices, *parsed, *self.fields))
        names = [*(n for n in asked if n in known), *(n for n in ordered if n in filled)]
        return list(dict.fromkeys(names))[:_TABLE_FIELDS]

    def events(self, versions: Sequence[Row]) -> Iterator[Event]:
        """What happened to an item, from its versions, oldest first."""
        for at, now in enumerate(versions):
            if at == 0:
                yield Event(now["_valid_from"], "First seen", {})
            else:
                old, new = self.record(versions[at - 1]).cells, self.record(now).cells
                changes = {n: (old[n].clean, new[n].clean) for n in new if old[n] != new[n]}
                is_back = versions[at - 1]["_valid_to"] != now["_valid_from"]
                yield Event(now["_valid_from"], "Back again" if is_back else "", changes)
            following = versions[at + 1]["_valid_from"] if at + 1 < len(versions) else None
            if now["_valid_to"] not in (None, following):
                yield Event(now["_valid_to"], "Gone", {})

    def charts(self, versions: Sequence[Row], until: datetime) -> dict[str, StepChart]:
        """A chart for each price and currency, since two currencies share no scale."""
        steps: dict[str, list[Step]] = {}
        for column in self.prices:
            for row in versions:
                if (value := row[column.name]) is not None:
                    currency, start = row[column.currency_column or ""], row["_valid_from"]
                    name = f"{column.name} in {currency}" if currency else column.name
                    step = Step(start, row["_valid_to"] or max(start, until), Decimal(value))
                    steps.setdefault(name, []).append(step)
        return {name: step_chart(own) for name, own in steps.items()}


def _with_unit(column: Column, row: Row) -> str:
    value = shown(row[column.name])
    unit = shown(row[column.currency_column]) if column.currency_column else column.scale
    return value and f"{value} {unit}".rstrip()
