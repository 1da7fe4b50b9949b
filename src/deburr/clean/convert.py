"""Brings a field's prices to one currency, period and tax basis, before rounding and checks."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from deburr.clean.field import Field
from deburr.clean.problems import Problems
from deburr.clean.working import WorkingBatch
from deburr.config.paths import fold_key
from deburr.config.presets import key_lists
from deburr.config.prices import Convert
from deburr.config.rates import Rates
from deburr.dataset import DECIMAL
from deburr.errors import ParseError
from deburr.fields.evaluate import Refusal
from deburr.fields.survey import Tally
from deburr.series.decimals import series_of
from deburr.series.rows import Columns, Positions, index, nulled, repeated
from deburr.values.decimals import INTEGER_LIMIT, fitted
from deburr.values.periods import WorkingWeek, period_factor
from deburr.values.text import spaced_key

RATES_USED = "rates used"  # among a field's tallies, each as "GBP 0.8 EUR 2026-01-02"
_REMEMBERED = 4096
_SHORT_WORD = 4  # letters; `pay` says little as a part of a key


class Terms(NamedTuple):
    """All that decides a price's factor."""

    currency: str | None
    per: str | None
    tax: str | None
    payments: int | None
    vat_rate: Decimal | None
    day: date | None
    source: str
    path: str


class Factor(NamedTuple):
    number: Fraction = Fraction(1)
    rates: tuple[str, ...] = ()
    refusal: Refusal | None = None


class Converter:
    """Converts one field. Each distinct price is multiplied once. Raises ConfigError."""

    def __init__(self, field: Field, target: Convert, rates: Rates) -> None:
        if field.spec.is_list or field.spec.compute:
            message = "a list or a computed field cannot be converted"
            raise field.config.mistake((*field.location, "convert"), message)
        self._field, self._target, self._rates = field, target, rates
        self._week = WorkingWeek(field.config.hours_per_week, field.config.days_per_week)
        self._factor = lru_cache(_REMEMBERED)(self._factor_of)

    def apply(self, batch: WorkingBatch, read: Columns) -> None:
        """Replace the field's columns in the batch. `read` has all that its parser gave."""
        field, columns = self._field, self._field.columns
        batch.stated |= {one.name: batch.columns[one.name] for one in columns.values()}
        if self._target.per:
            batch.stated[f"{field.name}_per"] = read["per"]
        terms, of_terms = _distinct(self._terms(batch, read))
        factors = [self._factor(Terms(*row)) for row in terms.iter_rows()]
        amounts: Columns = {part: read[part] for part in ("value", "max") if part in columns}
        prices, of_price = _distinct(pl.DataFrame({"terms": of_terms, **amounts}))
        outcomes = [self._converted(factors[at], own) for at, *own in prices.iter_rows()]
        for at, part in enumerate(amounts):
            values = series_of(
                [None if isinstance(o, Refusal) else o[at] for o in outcomes], DECIMAL
            )
            batch.columns[columns[part].name] = values[index(of_price)]
        is_empty = batch.columns[field.name].is_null()
        for part, value in self._target:
            if value and part in columns:
                column = repeated(value, pl.String, batch.height)
                batch.columns[columns[part].name] = nulled(column, is_empty)
        self._refuse(batch, [o if isinstance(o, Refusal) else None for o in outcomes], of_price)
        self._count_rates(batch, factors, of_terms)

    def _terms(self, batch: WorkingBatch, read: Columns) -> pl.DataFrame:
        days = batch.columns["_fetched_at"].dt.date()
        return pl.DataFrame(
            {
                **{part: read[part] for part in ("currency", "per", "tax", "payments", "vat_rate")},
                "day": days if self._rates.path else days.clear(batch.height),
                "source": batch.columns["_source"],
                "path": batch.paths[self._field.name](np.arange(batch.height)),
            }
        )

    def _converted(
        self, factor: Factor, amounts: list[Decimal | None]
    ) -> list[Decimal | None] | Refusal:
        if not any(amounts):  # nothing is nothing on any terms
            return amounts
        if factor.refusal:
            return factor.refusal
        places = self._field.type.decimals
        exact = [None if one is None else Fraction(one) * factor.number for one in amounts]
        if any(one and abs(one) >= INTEGER_LIMIT for one in exact):
            return Refusal("too_large", "it is too large once converted")
        return [None if n is None else fitted(n, "", will_round=places is not None) for n in exact]

    def _factor_of(self, terms: Terms) -> Factor:
        try:
            exchange = self._exchange(terms)
            return exchange._replace(
                number=exchange.number * self._period(terms) * self._tax(terms)
            )
        except ParseError as error:
            return Factor(refusal=Refusal(error.code, error.message, error.hint))

    def _exchange(self, terms: Terms) -> Factor:
        own, wanted, base = terms.currency, self._target.currency, self._rates.base
        if not wanted or own == wanted:
            return Factor()
        if not own:
            raise ParseError("no_currency", "", "its currency is not known", "set currency")
        if (rates := self._rates.on(terms.day)) is None:
            if terms.day is None:
                raise ParseError(
                    "no_rate", "", "the day of its rate is not known", "set fetched_at"
                )
            message = f"there are no rates on or before {terms.day}"
            raise ParseError("no_rate", "", message, "add that day to the file in rates")
        for code in (own, wanted):
            if code not in rates.units:
                message = f"there is no rate for {code}" + (f" on {rates.day}" if rates.day else "")
                raise ParseError("no_rate", "", message, f"add {code} to rates")
        used = (
            f"{c} {rates.units[c]:f} {base} {rates.day or ''}" for c in (own, wanted) if c != base
        )
        return Factor(Fraction(rates.units[wanted]) / Fraction(rates.units[own]), tuple(used))

    def _period(self, terms: Terms) -> Fraction:
        if not (wanted := self._target.per):
            return Fraction(1)
        if not terms.per:
            hint = "set per on the field, for the prices that name no period"
            raise ParseError("no_period", "", "it names no period", hint)
        return period_factor(terms.per, wanted, terms.payments, self._week)

    def _tax(self, terms: Terms) -> Fraction:
        wanted = self._target.tax
        if not wanted or terms.tax == wanted:
            return Fraction(1)
        if not terms.tax:
            message = "it does not say whether tax is included"
            raise ParseError("no_tax_status", "", message, "set tax on the source")
        if terms.payments or _names_pay(self._field.name) or _names_pay(terms.path):
            message = "gross and net pay do not differ by a VAT rate"
            raise ParseError("income_tax", "", message, "leave tax out of convert")
        usual = self._field.config.source(terms.source).vat_rate
        if (rate := usual if terms.vat_rate is None else terms.vat_rate) is None:
            raise ParseError("no_vat_rate", "", "the VAT rate is not known", "set vat_rate")
        with_tax = 1 + Fraction(rate) / 100
        return with_tax if wanted == "included" else 1 / with_tax

    def _refuse(self, batch: WorkingBatch, refusals: list[Refusal | None], at: Positions) -> None:
        causes = {one: code for code, one in enumerate(dict.fromkeys(filter(None, refusals)))}
        which = np.array([causes[one] if one else -1 for one in refusals], np.int64)[at]
        if len(rows := np.flatnonzero(which >= 0)):
            name, effect = self._field.name, self._field.effect
            path, raw = batch.paths[name](rows), batch.raw[name][index(rows)]
            batch.add([Problems(rows, name, effect, list(causes), which[rows], path, raw)])

    def _count_rates(self, batch: WorkingBatch, factors: list[Factor], at: Positions) -> None:
        name = self._field.name
        is_converted = batch.columns[name].is_not_null().to_numpy()
        for segment in batch.segments:
            tally = segment.tallies.setdefault(name, {}).setdefault(RATES_USED, Tally())
            used = np.unique(at[segment.rows][is_converted[segment.rows]], return_counts=True)
            for code, count in zip(*used, strict=True):
                tally.votes.update(dict.fromkeys(factors[code].rates, int(count)))


def converters(fields: Mapping[str, Field], rates: Rates) -> dict[str, Converter]:
    """One for each field that has `convert`."""
    return {
        name: Converter(field, target, rates)
        for name, field in fields.items()
        if (target := field.type.conversion)
    }


def _distinct(frame: pl.DataFrame) -> tuple[pl.DataFrame, Positions]:
    """The distinct rows, and each row's position among them."""
    rows = frame.unique(maintain_order=True)
    found = frame.join(
        rows.with_row_index("at"),
        on=frame.columns,
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )
    return rows, found["at"].to_numpy().astype(np.int64)


@cache
def _pay_names() -> frozenset[str]:
    return frozenset(map(fold_key, key_lists()["salary"]))


def _names_pay(key: str) -> bool:
    """Whether a key is one for wages, such as `pay` or `net_salary`."""
    words = [word for word in re.split(r"\W+", spaced_key(key)) if len(word) > _SHORT_WORD]
    return not _pay_names().isdisjoint(map(fold_key, (key, *words)))
