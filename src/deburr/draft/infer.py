"""A column's type and settings, found by reading its values with the real parsers."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

from deburr.config.vocabulary import Vocabulary, load_vocabulary
from deburr.draft.sample import Column
from deburr.errors import ParseError
from deburr.fields.money import currency_named
from deburr.values.boolean import BooleanReader
from deburr.values.gtin import GtinReader
from deburr.values.money import MoneyReader
from deburr.values.number import NumberReader
from deburr.values.quantity import QuantityReader
from deburr.values.rating import RatingReader
from deburr.values.settings import Settings
from deburr.values.shape import Explanation
from deburr.values.temporal import DateReader
from deburr.values.text import fold
from deburr.values.units import units_for

_MOST = 0.8
_MAX_TERMS = 8
_ANY_TIME = datetime(2026, 1, 15, tzinfo=UTC)
_DOUBLED = r"^https?://[^/]+/?(https?://)"


@dataclass
class Guess:
    spec: dict[str, Any]  # for the field
    entry: dict[str, Any] = field(default_factory=dict)  # for this source's map
    dimension: str | None = None


def guess_of(column: Column, locale: str | None) -> Guess:
    # A lenient reader tells the type. What is ambiguous stays so in the config.
    settings = Settings(locale, decimal=".", date_order=None)
    if _is_graded(column):
        return Guess({"type": "text"})
    tests = (
        _url,
        _gtin,
        _boolean,
        _date,
        _money,
        _rating,
        _identifier,
        _quantity,
        _number,
        _category,
    )
    guess = next(filter(None, (test(column, settings) for test in tests)), None)
    if guess is None:
        has_tags = _share(column, lambda text: re.search(r"</\w+>|<br ?/?>", text)) > 0.2
        guess = Guess({"type": "text", "strip_html": True} if has_tags else {"type": "text"})
    guess.spec |= {"list": True} if column.is_list else {}
    return guess


def _is_graded(column: Column) -> bool:
    """34B, 18K and 5G are grades and sizes as often as they are amounts."""
    is_measured = column.is_named("count") or column.is_named("money") or column.is_named("measure")
    return not is_measured and _share(column, re.compile(r"\d{1,3}[A-Z]$").match) > _MOST


def _share(column: Column, test: Callable[[str], object]) -> float:
    return sum(bool(test(text)) for text in column.texts) / len(column.texts)


def _readings(column: Column, read: Callable[[str], Any], *forgiven: str) -> list[Any] | None:
    """What was read, if most values can be. A forgiven refusal still shows the type."""
    values, counted = [], 0
    for seen, text in enumerate(column.texts):
        try:
            values.append(read(text))
        except ParseError as error:
            counted += error.code in forgiven
        if seen > 30 and len(values) + counted < seen / 4:
            return None
    return values if len(values) + counted >= _MOST * len(column.texts) else None


def _url(column: Column, settings: Settings) -> Guess | None:
    if _share(column, re.compile(r"(?:https?:)?//\S|/[\w%-]+[/.?-]\S*$").match) < _MOST:
        return None
    is_doubled = _share(column, re.compile(_DOUBLED).match)
    return Guess({"type": "url"}, {"replace": {_DOUBLED: r"\1"}} if is_doubled else {})


def _gtin(column: Column, settings: Settings) -> Guess | None:
    is_sure = len(column.values) > 2 or re.search("(?i)ean|gtin|upc|barcode", column.key)
    return (
        Guess({"type": "gtin"})
        if is_sure and _readings(column, GtinReader(settings).read)
        else None
    )


def _boolean(column: Column, settings: Settings) -> Guess | None:
    if (
        len(column.values) > 30
        or _share(column, lambda text: len(text) == 1 or text[0].isdecimal()) > 0.5
    ):
        return None
    return Guess({"type": "boolean"}) if _readings(column, BooleanReader(settings).read) else None


def _explained_date(reader: DateReader, text: str) -> tuple[Any, list[Explanation]]:
    return reader.read(text, _ANY_TIME), reader.explain(text)


def _date(column: Column, settings: Settings) -> Guess | None:
    is_bare = (
        _share(column, re.compile(r"[\d.]+$").match) > 0.5
        and _share(column, lambda t: t.count(".") < 2) > 0.5
    )
    if is_bare and not (column.is_named("time") and len(column.texts[0]) >= 8):
        return None
    if _share(column, lambda text: len(text) > 70) > 0.2:
        return None
    if _share(column, re.compile(r"\D*(?:0[1-9]|1[0-2])/\d\d$").match) == 1 and not settings.locale:
        return None  # a month and its year, or its day
    for precision in ("day", "month"):
        tense: Any = "future" if column.is_named("ahead") else "past"
        reader = DateReader(settings._replace(precision=precision, tense=tense))
        found = _readings(column, partial(_explained_date, reader), "ambiguous")
        if found is None:
            continue
        readings = {token.wording for _, tokens in found for token in tokens}
        if readings <= {"weekday", "label"} and found:
            return None
        spec: dict[str, Any] = {"type": "datetime" if readings & {"time", "Unix time"} else "date"}
        spec |= {"tense": tense} if tense == "future" else {}
        spec |= {"precision": precision} if precision != "day" else {}
        return Guess(spec | _parts(bound=any(moment.bound for moment, _ in found)))
    return None


def _money(column: Column, settings: Settings) -> Guess | None:
    if (
        column.is_named("count")
        or column.is_named("cents")
        or _share(column, lambda text: len(text) > 80) > 0.2
    ):
        return None
    reader = MoneyReader(settings._replace(in_file=True))
    prices = _readings(
        column, reader.read, "ambiguous_currency", "on_request", "ambiguous", "no_amount"
    )
    if prices is None or _share(column, lambda text: any(map(str.isdigit, text))) < 0.5:
        return None
    is_signed = (
        _share(
            column,
            lambda text: (
                currency_named(text, settings._replace(currency=None)) or _has_sign(reader, text)
            ),
        )
        > 0.5
    )
    is_labelled = column.is_named("money") or currency_named(column.key, settings)
    looks_priced = (
        len(column.values) > 20 and _share(column, re.compile(r"\d+[.,]\d9$").match) > 0.4
    )
    if not (is_signed or (prices and (is_labelled or looks_priced))) or (
        len(prices) < len(column.texts) / 2 and not is_signed
    ):
        return None
    if not is_labelled and all(price.amount in range(10) for price in prices) and prices:
        return None  # Euro 6
    periods = Counter(price.per for price in prices if price.per not in (None, "each"))
    spec = {"type": "money"} | ({"per": next(iter(periods))} if len(periods) == 1 else {})
    return Guess(spec | _parts(prices, per=len(periods) > 1, count=any(p.count for p in prices)))


def _has_sign(reader: MoneyReader, text: str) -> bool:
    pieces = reader.units.cut(text[:80])
    return len(pieces) < 12 and any(
        "currency" in piece and "unit" not in piece and len(piece.key) > 1 for piece in pieces
    )


def _rating(column: Column, settings: Settings) -> Guess | None:
    if not column.is_named("rating") or (
        column.is_named("count") and not _share(column, re.compile(r"\d[.,]\d$").match)
    ):
        return None
    for scale in (5, 10, 100):
        ratings = _readings(column, RatingReader(settings, Decimal(scale)).read)
        if ratings and len(ratings) >= 0.98 * len(column.texts):
            return Guess({"type": "rating"} | ({"out_of": scale} if scale != 5 else {}))
    return None


def _identifier(column: Column, settings: Settings) -> Guess | None:
    is_code = _share(column, re.compile(r"0\d+$|\d{13,}$").match) > 0.01
    is_named = column.is_named("identifier") and not (
        column.is_named("count") or " of " in column.key.lower().replace("_", " ")
    )
    is_short = _share(column, lambda text: " " not in text) > _MOST
    is_many = len(column.values) > 10 or len(column.values) == column.values.total()
    return (
        Guess({"type": "identifier"}) if is_short and (is_code or (is_named and is_many)) else None
    )


def _quantity(column: Column, settings: Settings) -> Guess | None:
    reader, units = QuantityReader(settings), units_for(settings)

    def read(text: str) -> tuple[Any, str]:
        tokens = reader.explain(text)
        if sum(token.wording == "label" and token.text[0].isalpha() for token in tokens) > 2:
            raise ParseError("prose", text, "")
        unit = next(
            (
                t.wording.partition(" ")[2]
                for t in tokens
                if t.wording.startswith(("unit ", "one "))
            ),
            "piece",
        )
        return reader.read(text), unit

    sizes = _readings(column, read)
    if not sizes:
        named = [
            unit for unit in units.in_key(column.key) if not unit.dimension.startswith("count")
        ]
        is_clear = (
            len(named) == 1
            and len(column.key) > 2
            and not re.fullmatch("(?i)(build)?.?(year|month|day|week|jaar)", column.key)
        )
        if not is_clear or not _readings(column, NumberReader(settings).read) or _are_years(column):
            return None
        return Guess(
            {"type": "quantity", "unit": named[0].name}, _grouping(column, True), named[0].dimension
        )
    dimension, count = Counter(units.named(unit).dimension for _, unit in sizes).most_common(1)[0]
    if dimension == "count" and count == len(sizes) and not any(size.count for size, _ in sizes):
        return None
    spec: dict[str, Any] = {"type": "quantity"}
    if count >= 0.95 * len(sizes):
        spec["unit"] = Counter(unit for _, unit in sizes).most_common(1)[0][0]
    is_distance = spec.get("unit", "").partition("/")[0] in ("km", "mile")
    return Guess(
        spec | _parts([size for size, _ in sizes]),
        _grouping(column, is_distance) if "unit" in spec else {},
        dimension,
    )


def _are_years(column: Column) -> bool:
    return _share(column, re.compile(r"(19|20)\d\d$").match) > _MOST


def _number(column: Column, settings: Settings) -> Guess | None:
    numbers = _readings(column, NumberReader(settings).read)
    nouns = {re.sub(r"[\d\W]", "", text)[:4] for text in column.texts}
    if not numbers or (len(nouns) > 3 and _share(column, re.compile(r"[\d\W]+$").match) < _MOST):
        return None
    grouping = _grouping(column, column.is_named("count"))
    has_decimals = _share(column, re.compile(r"[.,](?:\d{1,2}|\d{4,})(?!\d)|\b0[.,]").search)
    is_open = _share(column, re.compile(r"\d[.,]\d{3}").search) and not grouping
    kind = "number" if has_decimals or is_open else "integer"
    return Guess({"type": kind} | _parts(numbers), grouping if kind == "number" else {})


def _grouping(column: Column, is_whole: bool) -> dict[str, str]:
    """Where a mark only ever stands before three digits, it groups thousands."""
    texts = [value for value in column.values if isinstance(value, str)]
    marks = Counter(
        mark
        for text in texts
        for mark in re.findall(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![\d.,])", text)
    )
    if len(marks) != 1 or any(
        re.search(r"[.,](?:\d{1,2}|\d{4,})(?![\d.,])|\b0[.,]0*[1-9]", text) for text in texts
    ):
        return {}
    mark, count = marks.popitem()
    has_hundreds = any(re.match(r"\D*[1-9]\d\d(?![\d.,])", text) for text in texts)
    is_round = all(re.search(r"[.,]\d00\b", text) for text in texts if mark in text)
    is_sure = (is_whole and (count >= 5 or is_round)) or (count >= 5 and has_hundreds)
    return {"decimal": "," if mark == "." else "."} if is_sure else {}


def _parts(values: list[Any] | None = None, **kept: bool) -> dict[str, list[str]]:
    kept["max"] = any(value.max is not None for value in values or ())
    kept["bound"] = kept.get("bound") or any(
        value.bound in ("up_to", "at_least") for value in values or ()
    )
    parts = [part for part in ("max", "per", "bound", "count") if kept.get(part)]
    return {"parts": parts} if parts else {}


@cache
def _bundled(name: str) -> Vocabulary:
    return load_vocabulary([name], Path())


def _category(column: Column, settings: Settings) -> Guess | None:
    if len(column.values) > 60:
        return None
    for name in ("fuel", "transmission", "body", "condition"):
        if _share(column, lambda text: _bundled(name).lookup(text, settings.locale)) > 0.9:  # noqa: B023
            return Guess({"type": "category", "vocabulary": name}, dimension=name)
    terms = {fold(str(value)): str(value) for value, _ in reversed(column.values.most_common())}
    is_settled = min(column.values.values()) > 2 and column.values.total() >= 20 * len(terms)
    if not 1 < len(terms) <= _MAX_TERMS or not is_settled or max(map(len, terms.values())) > 30:
        return None
    if {"extends", "ignore"} & {*terms.values()}:
        return None
    return Guess({"type": "category", "vocabulary": {term: [] for term in sorted(terms.values())}})
