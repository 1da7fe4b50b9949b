"""A batch of raw records to clean rows and rejects, as a pure function of the conventions."""

import pickle
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid4

import polars as pl

from deburr.clean.distinct import numbered, patched
from deburr.clean.fetch_time import FETCH_KEYS, NAME_DAY, NAME_TIME, FetchTime, with_name_dates
from deburr.clean.field import Field
from deburr.clean.fields.base import Now
from deburr.clean.hooks import node_for
from deburr.clean.keys import Keys
from deburr.clean.locate import Found
from deburr.clean.nodes import Members, Node
from deburr.clean.problems import problems_at
from deburr.clean.record_hooks import after_cleaning, before_cleaning
from deburr.clean.row_counter import counts_rows, index_tallies, settle_indexes
from deburr.clean.rules import Rules
from deburr.clean.sheet import Sheet
from deburr.clean.source_field import Context, SourceField
from deburr.clean.survey import Finding, Settled, Tally, settle
from deburr.clean.unmapped import extra_json, extra_problems
from deburr.config.model import Config
from deburr.config.paths import fold_key
from deburr.config.plugins import Plugins
from deburr.config.sources import SourceSpec
from deburr.dataset import Column
from deburr.read.batch import RawBatch

Conventions = Mapping[str, Settled]  # by field, and by index column

ORIGIN = (
    Column("_source", "text", required=True),
    Column("_file", "text"),
    Column("_row", "integer", required=True, description="The record's number in its file, from 1"),
    Column("_fetched_at", "datetime"),
    Column("_warnings", "text", is_list=True, required=True),
)


class CleanBatch(NamedTuple):
    """With a row for every record, the rejected ones too."""

    rows: pl.DataFrame
    keys: pl.DataFrame
    raw: dict[str, pl.Series]  # by field
    problems: pl.DataFrame
    tallies: dict[str, Tally]
    unmapped: Counter[str]


class Cleaner:
    """Raises ConfigError for all that can be known to be wrong without data."""

    def __init__(self, config: Config) -> None:
        self.config, self._token = config, uuid4()
        self.plugins = Plugins(config)
        self.fields = {name: Field(name, config, self.plugins) for name in config.fields}
        self.before = self.plugins.hooks(config.before, ("before",))
        self.after = self.plugins.hooks(config.after, ("after",))
        self.columns = self._columns()
        self.rules = Rules(config, self.fields, self.columns)
        self.keys = Keys(config, self.fields)
        self._source = lru_cache(maxsize=None)(lambda name: SourceCleaner(self, name))
        for name in config.sources or [""]:
            self.source(name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process builds its own, once."""
        return _rebuilt, (self._token, pickle.dumps(self.config))

    @property
    def files(self) -> list[Path]:
        """The user's files that this was built from."""
        vocabularies = (f.vocabulary.files for f in self.fields.values() if f.vocabulary)
        paths = [self.config.origin.path, *chain(*vocabularies), *self.plugins.files]
        return list(dict.fromkeys(filter(None, paths)))

    def _columns(self) -> dict[str, Column]:
        columns: dict[str, Column] = {}
        for field in self.fields.values():
            for column in field.columns.values():
                if columns.setdefault(column.name, column) is not column:
                    raise self.config.mistake(
                        field.location, f"two columns would be called {column.name}"
                    )
        if "keep" in (
            self.config.extra,
            *(source.extra for source in self.config.sources.values()),
        ):
            columns["_extra"] = Column("_extra", "json", description="The keys that no field takes")
        return columns | {column.name: column for column in ORIGIN}

    def source(self, name: str) -> "SourceCleaner":
        """The sources that the config does not list all share one."""
        return self._source(name if name in self.config.sources else "")


@lru_cache(maxsize=4)
def _rebuilt(token: UUID, config: bytes) -> Cleaner:
    return Cleaner(pickle.loads(config))


class SourceCleaner:
    def __init__(self, cleaner: Cleaner, name: str) -> None:
        self._cleaner = cleaner
        self.spec: SourceSpec = cleaner.config.source(name)
        parsed = [field for field in cleaner.fields.values() if not field.spec.compute]
        parsed.sort(key=lambda field: not (field.before or field.after))  # these may fill the rest
        self.fields = {field.name: SourceField(field, self.spec) for field in parsed}
        try:
            self.fetch_time = FetchTime(self.spec)
        except ValueError as error:
            raise cleaner.config.mistake(
                ("sources", name, "fetched_at") if name else ("fetched_at",), str(error)
            ) from None

    def settle(
        self, tallies: Mapping[str, Tally]
    ) -> tuple[dict[str, Settled], dict[str, list[Finding]]]:
        asked = {
            name: (kind, one.settings)
            for name, one in self.fields.items()
            if (kind := one.field.type.convention)
        }
        settled, findings = settle(tallies, asked)
        return settled | settle_indexes(tallies), findings

    def clean(self, batch: RawBatch, origin: pl.DataFrame, conventions: Conventions) -> CleanBatch:
        """`origin` has `_source`, `_file`, `_row`, and the columns of `FetchTime.of_file`."""
        cleaner, sheet = self._cleaner, Sheet(batch.height)
        sheet.columns = origin.to_dict()
        if cleaner.before:
            batch, problems = before_cleaning(cleaner.before, batch)
            sheet.add("", [problems])
        record = Members({key: Node(cells) for key, cells in batch.columns.items()})
        places = {name: field.places(record, batch.height) for name, field in self.fields.items()}
        now, time_keys = self._fetch_times(record, sheet)
        context = Context(batch.height, now, shared=self._shared(places))
        tallies = self._read_fields(record, places, sheet, context, conventions)
        cleaner.rules.finish(sheet, list(self.fields))
        cleaner.rules.compute(sheet)
        if cleaner.after:
            self._after_hooks(sheet, context)
        cleaner.rules.check_record(sheet)

        taken = {key for found in places.values() for place in found for key in place.keys}
        tallies |= index_tallies(record, origin["_file"])
        aside = {k for k in record if fold_key(k) in FETCH_KEYS or counts_rows(k, conventions)}
        aside = aside - taken | time_keys
        extra = {key: node for key, node in record.items() if key not in taken and key not in aside}
        if self.spec.extra == "reject":
            sheet.add("", extra_problems(extra))
        if "_extra" in cleaner.columns:
            sheet.columns["_extra"] = extra_json(
                extra if self.spec.extra == "keep" else {}, batch.height
            )
        # After hooks, a computed field may have the same problem twice.
        problems = sheet.problems.unique(maintain_order=True) if cleaner.after else sheet.problems
        sheet.columns["_warnings"] = _warnings(problems, batch.height)
        compared = {key: node for key, node in record.items() if key not in aside}
        keys = cleaner.keys.of(sheet, compared, extra.keys())
        rows = pl.DataFrame({name: sheet.columns[name] for name in cleaner.columns})
        unmapped = +Counter({key: node.text.count() for key, node in extra.items()})
        return CleanBatch(rows, keys, sheet.raw, problems, tallies, unmapped)

    def _shared(self, places: Mapping[str, list[Found]]) -> frozenset[str]:
        quantities = (
            found for n, found in places.items() if self.fields[n].field.spec.type == "quantity"
        )
        readers = Counter(place.path for found in quantities for place in found)
        return frozenset(path for path, count in readers.items() if count > 1)

    def _fetch_times(self, record: Members, sheet: Sheet) -> tuple[Now, set[str]]:
        def warn(rows: pl.Series, **cells: Any) -> None:
            place = {"field": "_fetched_at", "path": self.fetch_time.key, "effect": "warn"}
            sheet.add("", [problems_at(rows, **place, **cells)])

        times, keys = sheet.columns["_fetched_at"], set()
        if (found := self.fetch_time.place(record)) and (read := self.fetch_time.of_records(found)):
            own, failed, error = read
            times = own.zip_with(own.is_not_null(), times)
            keys = set(found.keys) if found.path in record else set()
            if error and self.fetch_time.key:
                cells = {"code": error.code, "message": error.message, "hint": error.hint}
                warn(failed, value=found.node.leaves.text[failed], **cells)
        if self.fetch_time.key and times.null_count():
            is_absent = times.is_null()
            if found and found.node.leaves.rows is None:
                is_absent &= found.node.leaves.text.is_null()
            message = f"the record has no key {self.fetch_time.key!r}"
            warn(is_absent.arg_true(), code="required", message=message, hint="check fetched_at")
        by_name = sheet.columns.pop(NAME_TIME), sheet.columns.pop(NAME_DAY)
        sheet.columns["_fetched_at"], now = with_name_dates(times, *by_name)
        return now, keys

    def _read_fields(
        self,
        record: Members,
        places: Mapping[str, list[Found]],
        sheet: Sheet,
        context: Context,
        conventions: Conventions,
    ) -> dict[str, Tally]:
        tallies: dict[str, Tally] = {}
        given: dict[str, Node] = {}
        for name, field in self.fields.items():
            own = context._replace(settled=conventions.get(name, Settled()))
            cleaned = field.clean(record, places[name], given.get(name), own)
            sheet.put(field.field, cleaned.frame)
            sheet.add(name, cleaned.problems)
            sheet.paths[name], tallies[name] = cleaned.path, cleaned.tally
            given = cleaned.supplied | given
        return tallies

    def _after_hooks(self, sheet: Sheet, context: Context) -> None:
        cleaner, problems = self._cleaner, sheet.problems
        rejected = set(problems.filter(effect="reject")["row"])
        for name, field in self.fields.items():
            if field.field.spec.required:  # so that a hook can count on these
                rejected |= set(sheet.columns[name].is_null().arg_true())
        changes, problems = after_cleaning(cleaner.after, sheet.frame, rejected, self.fields)
        sheet.add("", [problems])
        for name, values in changes.items():
            rows = pl.Series(list(values), dtype=pl.UInt32)
            read = self.fields[name].supplied(
                node_for([values.get(at) for at in range(sheet.height)]), context
            )
            sheet.add(name, read.problems)
            current = sheet.columns[name].cast(read.frame["value"].dtype).to_frame("value")
            sheet.exact[name] = sheet.columns[name] = patched(
                current, rows, read.frame.select("value")[rows]
            )["value"]
            cleaner.rules.finish(sheet, [name], only=rows)
        if changes:
            cleaner.rules.compute(sheet)


def _warnings(problems: pl.DataFrame, height: int) -> pl.Series:
    none = pl.Series([[]], dtype=pl.List(pl.String))
    kept = problems.filter(problems["effect"] != "reject")
    if kept.is_empty():
        return none.new_from_index(0, height)
    lines = kept.group_by("row").agg(pl.format("{}: {}", "field", "message").alias("lines"))
    order = (numbered(height) * 0).scatter(lines["row"], numbered(lines.height) + 1)
    return pl.concat([none, lines["lines"]], rechunk=True)[order]
