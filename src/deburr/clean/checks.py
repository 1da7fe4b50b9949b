"""A field's checks, as Polars expressions that are true where a value fails."""

import operator
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl

from deburr.clean.field import Field
from deburr.clean.problems import Effect
from deburr.config.fields import Checks
from deburr.dataset import DTYPES
from deburr.fields.evaluate import Refusal
from deburr.series import decimals

_LIMITS = {
    "gt": (operator.le, "not above"),
    "ge": (operator.lt, "below"),
    "lt": (operator.ge, "not below"),
    "le": (operator.gt, "above"),
}
Test = Callable[[pl.Expr], pl.Expr]


class Check(NamedTuple):
    fails: pl.Expr
    refusal: Refusal
    effect: Effect


def checks_of(field: Field, column: pl.Expr) -> list[Check]:
    """A field's checks of these values, but for `required`, which waits for the whole record."""
    return [
        *_checks(field, column, field.spec, field.effect),
        *_checks(field, column, field.spec.warn, "warn", "warn"),
    ]


def _checks(
    field: Field, column: pl.Expr, checks: Checks, effect: Effect, *location: str
) -> Iterator[Check]:
    for code, test, message in _tests(field, checks, location):
        is_whole_list = not field.spec.is_list or code.endswith("length")
        fails = test(column) if is_whole_list else column.list.eval(test(pl.element())).list.any()
        yield Check(fails, Refusal(code, message), effect)


def _tests(
    field: Field, checks: Checks, location: tuple[str, ...]
) -> Iterator[tuple[str, Test, str]]:
    kind = field.type.kind

    def require(name: str, allowed: bool) -> None:
        if not allowed:
            message = f"{name} does not apply to type {field.spec.type}"
            raise field.config.mistake((*field.location, *location, name), message)

    for name, (fails, words) in _LIMITS.items():
        if (text := getattr(checks, name)) is not None:
            require(name, kind in ("decimal", "date", "datetime"))
            limit, unit = _limit(field, text, (*location, name))
            yield name, _compared(fails, limit), f"it is {words} {text}{unit}"
    for name, fails, words in (
        ("min_length", operator.lt, "least"),
        ("max_length", operator.gt, "most"),
    ):
        if (size := getattr(checks, name)) is not None:
            require(name, kind == "text" or field.spec.is_list)
            noun = "items" if field.spec.is_list else "characters"
            yield (
                name,
                _sized(fails, size, field.spec.is_list),
                f"it needs at {words} {size} {noun}",
            )
    if pattern := checks.pattern:
        require("pattern", kind == "text")
        yield "pattern", lambda v: ~v.str.contains(pattern), f"it does not match {pattern}"
    if checks.one_of:
        constants = [field.constant(text, *location, "one_of") for text in checks.one_of]
        allowed = pl.Series(constants, dtype=DTYPES[kind]).implode()
        yield "one_of", lambda v: ~v.is_in(allowed), f"it is not one of {', '.join(checks.one_of)}"


def _compared(fails: Callable[[Any, Any], Any], limit: pl.Expr) -> Test:
    return lambda value: fails(value, limit)


def _sized(fails: Callable[[Any, Any], Any], size: int, is_list: bool) -> Test:
    return lambda value: fails(value.list.len() if is_list else value.str.len_chars(), size)


def _limit(field: Field, text: str, location: tuple[str, ...]) -> tuple[pl.Expr, str]:
    """A limit, and the words that follow it in a message."""
    limit = field.constant(text, *location)
    if not field.spec.is_list and (by_record := field.type.limit(field.name, limit)):
        return by_record
    return decimals.literal(limit) if isinstance(limit, Decimal) else pl.lit(limit), ""
