"""What holds for the records of every source: rounding, checks, computed fields."""

from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from deburr.clean.checks import Check, checks_of
from deburr.clean.field import Field
from deburr.clean.problems import Effect, Problems
from deburr.clean.unit_price import UnitPriceExpression
from deburr.clean.working import WorkingBatch
from deburr.config.fields import Checks
from deburr.config.mistakes import ConfigPath
from deburr.config.model import Config
from deburr.config.prices import UnitPrice
from deburr.dataset import DTYPES, Column
from deburr.fields.base import Fix
from deburr.fields.evaluate import Refusal
from deburr.series import decimals
from deburr.series.rows import Positions, is_null, is_true, nulled

if TYPE_CHECKING:
    from deburr.clean.expressions import Expression

_EMPTY = Refusal("required", "it holds no value", "to keep such records, set required: false")
_KEY_FIX = Fix("With the site's key", (), "THE_KEY", "map", is_example=True)


class _Finish(NamedTuple):
    """What happens to a field once it is read."""

    rounded: dict[str, pl.Expr]  # by column, in its final type
    checks: list[Check]
    reads: list[str]


class Rules:
    """The rules of a config, as Polars expressions. Raises ConfigError."""

    def __init__(
        self, config: Config, fields: Mapping[str, Field], columns: Mapping[str, Column]
    ) -> None:
        self._config, self._fields, self._columns = config, fields, columns
        self._finishes = {name: _finish_of(field) for name, field in fields.items()}
        self._across = {
            name: self._expression(sql, ("checks", name), "boolean")
            for name, sql in config.checks.items()
        }
        self._computed = {
            name: self._formula(field, formula)
            for name, field in fields.items()
            if (formula := field.spec.compute)
        }
        needs = {
            name: set(one.reads) & self._computed.keys() for name, one in self._computed.items()
        }
        try:
            self._order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            location = ("fields", error.args[1][0], "compute")
            raise config.mistake(location, f"a circle: {' → '.join(error.args[1])}") from None

    def _formula(
        self, field: Field, formula: str | UnitPrice
    ) -> "Expression | UnitPriceExpression":
        location = (*field.location, "compute")
        if isinstance(formula, str):
            return self._expression(formula, location, field.type.kind)
        if not field.type.is_price:
            raise self._config.mistake(location, "a unit price needs type: money")
        try:
            return UnitPriceExpression(formula, self._fields)
        except ValueError as error:
            raise self._config.mistake(location, str(error)) from None

    def _expression(self, sql: str, location: ConfigPath, kind: str) -> "Expression":
        from deburr.clean.expressions import Expression  # sqlglot takes long to load

        try:
            expression = Expression(sql, self._columns)
        except ValueError as error:
            raise self._config.mistake(location, str(error)) from None
        if expression.kind not in (kind, None):
            raise self._config.mistake(location, f"this gives {expression.kind}, not {kind}")
        return expression

    def finish(self, batch: WorkingBatch, names: list[str], only: Positions | None = None) -> None:
        """Round and check these fields, give them their final types, and blank what failed."""
        finishes = [self._finishes[name] for name in names]
        rounded = {column: expr for one in finishes for column, expr in one.rounded.items()}
        checks = [
            (name, check) for name, one in zip(names, finishes, strict=True) for check in one.checks
        ]
        exprs = [*rounded.values(), *(check.fails for _, check in checks)]
        results = batch.evaluate(exprs, (column for one in finishes for column in one.reads))
        batch.columns.update(zip(rounded, results, strict=False))
        for (name, check), fails in zip(checks, results[len(rounded) :], strict=True):
            mask = (
                fails if only is None else is_true(fails) & np.isin(np.arange(batch.height), only)
            )
            batch.report(name, mask, check.refusal, check.effect)
        for name in names:
            batch.blank(self._fields[name])

    def compute(self, batch: WorkingBatch) -> None:
        for name in self._order:
            field, expression = self._fields[name], self._computed[name]
            value, faults = expression.expr.cast(DTYPES[field.type.kind]), list(expression.faults)
            if not field.type.rounds:
                faults.append((value != value.floor(), "it is no whole number"))
            columns = {name: value, **self._extra_columns(field, expression)}
            results = batch.evaluate(
                [*columns.values(), *(fails for fails, _ in faults)], batch.columns
            )
            for (_, message), fails in zip(faults, results[len(columns) :], strict=True):
                batch.report(name, fails, Refusal("compute", message), field.effect)
            if isinstance(expression, UnitPriceExpression):  # most records have no size
                is_absent = is_null(results[0])
                results = [nulled(result, is_absent) for result in results]
            batch.columns.update(zip(columns, results, strict=False))
            batch.exact[name] = batch.columns[name]
            self.finish(batch, [name])

    def _extra_columns(
        self, field: Field, expression: "Expression | UnitPriceExpression"
    ) -> dict[str, pl.Expr]:
        """The columns beside a computed value: a setting, or else that of its first input."""
        exprs = {}
        for part, (own, is_inherited) in field.type.computed_columns(field.spec).items():
            origins = [f"{name}_{part}" for name in expression.reads if is_inherited]
            known = [pl.col(name) for name in origins if name in self._columns]
            setting = pl.lit(own, DTYPES[field.type.extra_columns[part]])
            exprs[field.columns[part].name] = pl.coalesce(setting, *known)
        return exprs

    def check_record(self, batch: WorkingBatch) -> None:
        """Apply `required` and the config's `checks`, which need every field's final value."""
        for name, field in self._fields.items():
            levels: list[tuple[Checks, Effect]] = [
                (field.spec, "reject"),
                (field.spec.warn, "warn"),
            ]
            for checks, effect in levels:
                if checks.required:
                    _check_required(batch, name, effect)
        for name, expression in self._across.items():
            faults = [
                (~expression.expr, f"{self._config.checks[name]} is false"),
                *expression.faults,
            ]
            results = batch.evaluate([fails for fails, _ in faults], batch.columns)
            for (_, message), fails in zip(faults, results, strict=True):
                if len(rows := np.flatnonzero(is_true(fails))):
                    shown = batch.shown(expression.reads, rows)
                    batch.add(
                        [Problems(rows, name, "reject", [Refusal("check", message)], value=shown)]
                    )


def _check_required(batch: WorkingBatch, name: str, effect: Effect) -> None:
    if (is_empty := batch.unexplained_nulls(name)) is None:
        return
    if name in batch.raw:
        is_absent = is_empty & is_null(batch.raw[name])
        hint = f"if the site has it under another key, name that in map: {{{name}: KEY}}"
        batch.report(
            name, is_absent, Refusal("required", "it is absent", hint, (_KEY_FIX,)), effect
        )
        is_empty = is_empty & ~is_absent
    batch.report(name, is_empty, _EMPTY, effect)


def _finish_of(field: Field) -> _Finish:
    def each(values: pl.Expr, step: Callable[[pl.Expr], pl.Expr]) -> pl.Expr:
        return values.list.eval(step(pl.element())) if field.spec.is_list else step(values)

    places, kinds = field.type.decimals, {"value": field.type.kind, **field.type.extra_columns}
    rounded = {}
    if places is not None:
        for name in (field.columns[part].name for part, kind in kinds.items() if kind == "decimal"):
            # After a hook, a column that is whole already holds integers.
            exact = each(pl.col(name), lambda number: number.cast(DTYPES["decimal"]))
            rounded[name] = each(exact, lambda number: decimals.rounded(number, places))
    checks = checks_of(field, rounded.get(field.name, pl.col(field.name)))
    if places == 0:
        rounded = {name: each(values, decimals.as_integer) for name, values in rounded.items()}
    reads = [field.columns[part].name for part in kinds] if rounded or checks else []
    return _Finish(rounded, checks, reads)
