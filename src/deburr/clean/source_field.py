"""One field as one source gives it: the first place that has a value, read."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from deburr.clean.decimals import plain_values
from deburr.clean.distinct import Distinct, distinct, nulled, patched
from deburr.clean.field import Field
from deburr.clean.fields.base import Now
from deburr.clean.fields.money import currency_named
from deburr.clean.hooks import node_for, run_hooks
from deburr.clean.locate import Found, at_path, by_map, by_name, constant, per_record
from deburr.clean.nodes import Members, Node
from deburr.clean.problems import problems_at, worded
from deburr.clean.reading import How, Read, marker_pattern, read_place, supplied_nodes
from deburr.clean.survey import Settled, Tally, regional_currency, tally_of
from deburr.config.parsing import layered
from deburr.config.sources import SourceSpec
from deburr.read.batch import Cells, filled
from deburr.values.settings import Settings
from deburr.values.text import missing_markers
from deburr.values.units import units_for

_CURRENCY_KEYS = (
    "currency",
    "currency code",
    "price currency",
    "valuta",
    "währung",
    "devise",
    "moneda",
    "moeda",
    "waluta",
    "měna",
)


class Context(NamedTuple):
    height: int
    now: Now
    settled: Settled = Settled()
    shared: frozenset[str] = frozenset()  # the paths that quantities of several dimensions read


class Cleaned(NamedTuple):
    frame: pl.DataFrame  # the type's columns and `raw`, before rounding and checks
    path: str | pl.Series
    problems: list[pl.DataFrame]
    supplied: dict[str, Node]
    tally: Tally


class SourceField:
    def __init__(self, field: Field, source: SourceSpec) -> None:
        self.field = field
        self.entry = source.map.get(field.name)
        self.parsing = layered(source, field.spec, *filter(None, [self.entry]))
        self.settings = field.settings(self.parsing)
        self._markers = marker_pattern(missing_markers(self.settings.locale), self.parsing.missing)
        self._is_unit = lru_cache(maxsize=1024)(self._names_unit)
        self._currency_named = lru_cache(maxsize=1024)(currency_named)
        field.reader(self.settings, "")  # so that a mistake shows before any file is read
        if field.spec.default is not None:
            field.constant(field.spec.default, "default")

    def places(self, record: Members, height: int) -> list[Found]:
        entry = self.entry
        if entry and (entry.paths or entry.join or entry.value is not None):
            is_price = self.field.spec.type == "money"
            return list(by_map(record, entry, height, self._markers, is_price=is_price))
        return list(by_name(record, (self.field.name, *self.field.spec.aliases), self._is_unit))

    def _names_unit(self, text: str) -> bool:
        if self.field.spec.type == "money":
            return currency_named(text, self.settings) is not None
        return self.field.spec.type == "quantity" and bool(
            units_for(self.settings).in_key(f"({text})")
        )

    def clean(
        self,
        record: Members,
        places: list[Found],
        given: Node | None,
        context: Context,
    ) -> Cleaned:
        read, path = self._first_present(places, given, context)
        frame, problems = read.frame, read.problems
        tally = tally_of(frame["vote"], frame["raw"]) if "vote" in frame else Tally()
        if self.field.spec.default is not None:
            frame = self._with_default(frame, problems, context)
        if "currency" in frame:
            frame = self._with_currency(frame, record, places, problems, tally, context.settled)
        cleaned = Cleaned(frame, path, problems, read.supplied, tally)
        return self._after_hooks(cleaned, context) if self.field.after else cleaned

    def _reads(
        self, places: list[Found], given: Node | None, context: Context
    ) -> Iterator[tuple[str, Read]]:
        settings, field = self.settings, self.field
        if convention := context.settled.convention:
            settings = settings._replace(**{f"surveyed_{field.type.convention}": convention})  # type: ignore[arg-type]
        for found in places:
            skipped = ("wrong_dimension",) if found.path in context.shared else ()
            how = How(field.reader(settings, found.label), self.parsing, self.entry, skipped)
            yield found.path, read_place(field, found, how, context.height, context.now)
        if given is not None:
            yield "", self.supplied(given, context, settings=settings)

    def supplied(self, node: Node, context: Context, settings: Settings | None = None) -> Read:
        """Values from the config or from a hook."""
        reader = self.field.reader(settings, None) if settings else self.field.own_reader
        how = How(reader, self.parsing, has_hooks=False)
        return read_place(self.field, Found("", node), how, context.height, context.now)

    def _first_present(
        self, places: list[Found], given: Node | None, context: Context
    ) -> tuple[Read, str | pl.Series]:
        reads = self._reads(places, given, context)
        first = next(reads, None)
        if first is None:
            return Read(self._absent(context.height), [], {}), self.field.name
        path: str | pl.Series = first[0]
        frame, problems, supplied = first[1]
        while (is_open := ~filled(frame["present"], False)).any() and (later := next(reads, None)):
            other = later[1].frame
            says_more = other["present"].fill_null(False) | (
                frame["raw"].is_null() & other["raw"].is_not_null()
            )
            rows = (is_open & says_more).arg_true()
            frame = patched(frame, rows, other[rows])
            paths = path if isinstance(path, pl.Series) else constant(path, context.height).text
            path = paths.clone().scatter(rows, later[0])
            is_given = pl.col("row").is_in(rows.implode())
            problems = [part.filter(~is_given) for part in problems]
            problems += [
                part.filter(pl.col("row").is_in(is_open.arg_true().implode()))
                for part in later[1].problems
            ]
            for name, node in later[1].supplied.items():
                supplied[name] = _filled(supplied.get(name), node, is_open)
        return Read(frame, problems, supplied), path

    def _absent(self, height: int) -> pl.DataFrame:
        schema = self.field.own_reader.schema
        if self.field.spec.is_list:
            schema = {n: t if n in ("vote", "assumed") else pl.List(t) for n, t in schema.items()}
        return pl.DataFrame(schema=schema | {"present": pl.Boolean, "raw": pl.String}).clear(height)

    def _with_default(
        self, frame: pl.DataFrame, problems: list[pl.DataFrame], context: Context
    ) -> pl.DataFrame:
        is_absent = frame["value"].is_null()
        for part in problems:  # a value that cannot be read is not absent
            is_absent = is_absent.scatter(part["row"], False)
        if not len(rows := is_absent.arg_true()):
            return frame
        default = self.supplied(
            constant(self.field.spec.default, len(rows)),
            context._replace(height=len(rows), now=None),
        )
        return patched(frame, rows, default.frame.with_columns(frame["raw"][rows]))

    def _with_currency(
        self,
        frame: pl.DataFrame,
        record: Members,
        places: list[Found],
        problems: list[pl.DataFrame],
        tally: Tally,
        settled: Settled,
    ) -> pl.DataFrame:
        """A price without a sign takes its record's currency, its column's, or its region's."""
        usual = settled.currency or regional_currency(self.settings)
        currency, is_list = frame["currency"], self.field.spec.is_list
        if (
            not is_list
            and not self.settings.currency
            and (named := self._stated(record, places, frame.height)) is not None
        ):
            written, stated = named
            is_unclear = frame["value"].is_not_null() & currency.is_null() & stated.is_null()
            if len(rows := (is_unclear & written.is_not_null()).arg_true()):
                problems.append(
                    problems_at(
                        rows, field=self.field.name, value=written[rows], effect=self.field.effect,
                        code="ambiguous_currency", message="the record's currency is not clear",
                        hint="set currency or locale",
                    )
                )  # fmt: skip
            is_open = (currency.is_null() | frame["assumed"]) & stated.is_not_null()
            currency = stated.zip_with(is_open.fill_null(False), currency).alias("currency")
            frame = frame.with_columns(nulled(frame["assumed"], is_open.fill_null(False)))
        has_value = frame["value"].is_not_null()
        flat = currency.filter(has_value).explode() if is_list else currency.filter(has_value)
        tally.unsigned, tally.assumed = flat.null_count(), int(frame["assumed"].sum())
        tally.currencies.update(dict(flat.drop_nulls().value_counts().iter_rows()))
        if tally.unsigned and usual:
            currency = (
                currency.list.eval(pl.element().fill_null(usual))
                if is_list
                else currency.fill_null(usual)
            )
        return frame.with_columns(nulled(currency, ~has_value))

    def _stated(
        self, record: Members, places: list[Found], height: int
    ) -> tuple[pl.Series, pl.Series] | None:
        """What each record writes under a currency key, nearest the price first, and its code."""
        parents = (found.path.rpartition(".")[0] for found in places)
        paths = (
            *(f"{found.path} currency" for found in places),
            *(f"{parent}.{key}" for parent in filter(None, parents) for key in _CURRENCY_KEYS),
            *_CURRENCY_KEYS,
        )
        nodes = (found.node.leaves for path in paths for found in at_path(record, path))
        texts = [per_record(node, height, " ", self._markers) for node in nodes]
        if not texts:
            return None
        written = pl.select(pl.coalesce(texts)).to_series()
        found = distinct(written)
        codes = [self._currency_named(text[:40].upper(), self.settings) for text in found.values]
        return written, found.spread(pl.Series(codes, dtype=pl.String))

    def _after_hooks(self, cleaned: Cleaned, context: Context) -> Cleaned:
        field, frame = self.field, cleaned.frame
        outcome = run_hooks(
            field.after, plain_values(frame["value"]), field.name, field.config.fields.__contains__
        )
        read = self.supplied(node_for(outcome.values), context)
        problems = cleaned.problems + read.problems
        if outcome.errors:
            rows = pl.Series(list(outcome.errors), dtype=pl.UInt32)
            cells = worded(outcome.errors, rows)
            problems.append(
                problems_at(
                    rows, field=field.name, value=frame["raw"][rows], effect="reject", **cells
                )
            )
        supplied = cleaned.supplied | supplied_nodes(outcome.others, Distinct(frame["raw"], None))
        return cleaned._replace(
            frame=frame.with_columns(read.frame["value"]), problems=problems, supplied=supplied
        )


def _filled(earlier: Node | None, later: Node, is_open: pl.Series) -> Node:
    if earlier is None or later.rows is not None or earlier.rows is not None:
        return earlier or later
    flags = [is_open & False if n.is_json is None else n.is_json for n in (later, earlier)]
    return Node(
        Cells(later.text.zip_with(is_open, earlier.text), flags[0].zip_with(is_open, flags[1]))
    )
