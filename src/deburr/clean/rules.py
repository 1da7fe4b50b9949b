"""What holds for the records of every source: rounding, checks, computed fields."""

from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

import polars as pl

from deburr.clean import decimals
from deburr.clean.checks import Check, checks_of
from deburr.clean.field import Field
from deburr.clean.problems import Effect
from deburr.clean.sheet import Sheet
from deburr.config.fields import Checks
from deburr.config.mistakes import Location
from deburr.config.model import Config
from deburr.dataset import DTYPES, Column

if TYPE_CHECKING:
    from deburr.clean.expressions import Expression

_OPTIONAL = "to keep such records, set required: false"


class Rules:
    def __init__(
        self, config: Config, fields: Mapping[str, Field], columns: Mapping[str, Column]
    ) -> None:
        self._config, self._fields, self._columns = config, fields, columns
        self._checks = {name: checks_of(field) for name, field in fields.items()}
        self._across = {
            name: self._expression(sql, ("checks", name), "boolean")
            for name, sql in config.checks.items()
        }
        self._computed = {
            name: self._expression(sql, (*field.location, "compute"), field.type.kind)
            for name, field in fields.items()
            if (sql := field.spec.compute)
        }
        needs = {
            name: set(one.reads) & self._computed.keys() for name, one in self._computed.items()
        }
        try:
            self._order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            location = ("fields", error.args[1][0], "compute")
            raise config.mistake(location, f"a circle: {' → '.join(error.args[1])}") from None

    def _expression(self, sql: str, location: Location, kind: str) -> "Expression":
        from deburr.clean.expressions import Expression  # sqlglot takes long to load

        try:
            expression = Expression(sql, self._columns)
        except ValueError as error:
            raise self._config.mistake(location, str(error)) from None
        if expression.kind not in (kind, None):
            raise self._config.mistake(location, f"this gives {expression.kind}, not {kind}")
        return expression

    def finish(self, sheet: Sheet, names: list[str], only: pl.Series | None = None) -> None:
        """Round and check these fields, and give their columns the final types."""
        fields = [self._fields[name] for name in names]
        sheet.update(expr for field in fields for expr in _each_decimal(field, _rounded))
        checks = [(name, check) for name in names for check in self._checks[name]]
        for (name, check), rows in zip(
            checks, sheet.where(c.fails for _, c in checks), strict=True
        ):
            if only is not None and len(rows):
                rows = rows.filter(rows.is_in(only.implode()))
            sheet.report(name, rows, check.code, check.message, check.effect)
        sheet.update(
            expr for field in fields if field.is_whole for expr in _each_decimal(field, _whole)
        )
        for field in fields:
            sheet.blank(field)

    def compute(self, sheet: Sheet) -> None:
        for name in self._order:
            field, expression = self._fields[name], self._computed[name]
            value = expression.expr.cast(DTYPES[field.type.kind])
            faults = list(expression.faults)
            if field.spec.type == "integer":
                faults.append((value != value.floor(), "it is no whole number"))
            for (_, message), rows in zip(faults, sheet.where(f for f, _ in faults), strict=True):
                sheet.report(name, rows, "compute", message, field.effect)
            sheet.update([value.alias(name), *self._beside(field, expression)])
            sheet.exact[name] = sheet.columns[name]
            self.finish(sheet, [name])

    def _beside(self, field: Field, expression: "Expression") -> list[pl.Expr]:
        """A computed price has the currency and tax of the first price in it."""
        exprs = []
        for part, kind in field.type.beside(field.spec).items():
            origins = [f"{name}_{part}" for name in expression.reads if part in field.type.always]
            known = [pl.col(name) for name in origins if name in self._columns]
            own = pl.lit(getattr(field.spec, part, None), DTYPES[kind])
            exprs.append(pl.coalesce(own, *known).alias(field.columns[part].name))
        return exprs

    def check_record(self, sheet: Sheet) -> None:
        for name, field in self._fields.items():
            levels: list[tuple[Checks, Effect]] = [
                (field.spec, "reject"),
                (field.spec.warn, "warn"),
            ]
            for checks, effect in levels:
                if checks.required and (rows := sheet.unexplained_nulls(name)) is not None:
                    hint = (
                        f"if the site has it under another key, name that in map: {{{name}: KEY}}"
                    )
                    is_absent = sheet.raw[name][rows].is_null() if name in sheet.raw else None
                    if is_absent is not None:
                        sheet.report(
                            name, rows.filter(is_absent), "required", "it is absent", effect, hint
                        )
                        rows = rows.filter(~is_absent)
                    sheet.report(name, rows, "required", "it holds no value", effect, _OPTIONAL)
        across = [
            (name, Check(fails, "check", message, "reject"), expression)
            for name, expression in self._across.items()
            for fails, message in [
                (~expression.expr, f"{self._config.checks[name]} is false"),
                *expression.faults,
            ]
        ]
        for (name, check, expression), rows in zip(
            across, sheet.where(c.fails for _, c, _ in across), strict=True
        ):
            sheet.report_across(name, rows, check.message, expression.reads)


def _each_decimal(field: Field, step: Callable[[Field, pl.Expr], pl.Expr]) -> list[pl.Expr]:
    if field.type.kind != "decimal" or (step is _rounded and field.spec.round is None):
        return []
    names = [field.columns[part].name for part in ("value", "max") if part in field.columns]
    if field.spec.is_list:
        return [pl.col(name).list.eval(step(field, pl.element())) for name in names]
    return [step(field, pl.col(name)) for name in names]


def _rounded(field: Field, number: pl.Expr) -> pl.Expr:
    return decimals.rounded(number, field.spec.round or 0)


def _whole(field: Field, number: pl.Expr) -> pl.Expr:
    return decimals.as_integer(number)
