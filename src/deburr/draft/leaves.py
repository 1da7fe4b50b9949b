"""The places in a record that could be fields, each with its path and its values."""

import contextlib
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from deburr.clean.schema_org import TYPE
from deburr.config.paths import levels_up
from deburr.fields.objects import Unclear, ValueObject
from deburr.fields.recognition import SampledColumn, hints, words_of
from deburr.locales.site_words import data_file
from deburr.read.python_literals import as_json
from deburr.values.text import clean_text

_DEPTH = 5
MAX_MEMBERS = 50  # an object with more is a table, not a group of fields
_MAX_PAIR_KEYS = 4  # a label, a value, and perhaps a unit and an id
_LITERAL = re.compile(r"""\[[\]{"']|\{["']""")
_PRICE_ROLES = ("amount", "low", "high", "currency", "unit", "unit_code")
_NO_DATA = (TYPE, "@context", "__typename")

Record = dict[str, Any]


class Leaf(NamedTuple):
    path: str
    key: str  # the words to name and recognise it by
    values: list[str | Decimal]


def leaves_of(record: Record) -> Iterator[Leaf]:
    """The record's leaves. An ancestor's key that the item has too is called `parent ...`."""
    known = data_file("schema_org")["paths"] if TYPE in record else {}
    names = {path: name for name, paths in known.items() for path in paths if name not in record}
    for path, value in record.items():
        up, key = levels_up(path)
        if key not in _NO_DATA:
            for leaf in _leaves(
                value, path, f"parent {key}" if up and key in record else key, _DEPTH
            ):
                yield leaf._replace(key=names.get(leaf.path.removesuffix(".name"), leaf.key))


def opened(value: Any) -> Any:
    """The list or object that a text holds as JSON or as a Python literal, or else the value."""
    if isinstance(value, str) and _LITERAL.match(value):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(as_json([value])[0], parse_float=Decimal)
    return value


def path_to(above: str, key: str) -> str:
    if not above:
        return key
    return f'{above}["{key}"]' if re.search(r"[.\[]", key) else f"{above}.{key}"


def price_text(members: Record) -> str | None:
    """The price that an object such as `{"amount": 3, "currency": "EUR"}` stands for."""
    value = ValueObject(members)
    with contextlib.suppress(Unclear):
        is_known = value.has_only(*_PRICE_ROLES)
        if is_known and (currency := value.text("currency")) and (amount := value.amount()):
            unit = value.unit()
            return f"{amount} {currency.upper()}" + (f" per {unit.lower()}" if unit else "")
    return None


def is_labelled(items: list[Any]) -> bool:
    """Whether it is a list of labels and values."""
    return bool(items) and all(map(_pair_keys, items))


def _pair_keys(item: Any) -> tuple[str, str] | None:
    if not isinstance(item, dict) or len(item) > _MAX_PAIR_KEYS:
        return None
    labels, values = (
        [key for word in hints(role) for key in item if key.lower() == word]
        for role in ("label_keys", "value_keys")
    )
    if not labels or not values:
        return None
    # A label that ends the value, as in `80 m²`, is a unit: another key says what is measured.
    naming = (key for key in labels if not str(item[values[0]]).endswith(str(item[key])))
    return next(naming, labels[0]), values[0]


def _leaves(value: Any, path: str, key: str, depth: int) -> Iterator[Leaf]:
    value = opened(value)
    items = value if isinstance(value, list) else [value]
    if not any(isinstance(item, dict | list) for item in items):
        yield Leaf(path, key, [one for one in map(_scalar, items) if one is not None])
    elif not depth or key.lower() in hints("tracking_keys"):
        return
    elif pairs := [(item, keys) for item in items if (keys := _pair_keys(item))]:
        for item, (label, inner) in pairs:
            name = item[label]
            if isinstance(name, str) and re.fullmatch(r"""[^\]"']*\w[^\]"']*""", name):
                where = f"{path}[{label}={name.strip()}].{inner}"
                bound = hints("bound_labels").get(name.lower())
                yield from _leaves(item[inner], where, f"{key} {bound}" if bound else name, 0)
    elif isinstance(value, dict) and len(value) < MAX_MEMBERS:
        yield from _members(value, path, key, depth)


def _members(members: Record, path: str, key: str, depth: int) -> Iterator[Leaf]:
    if price := price_text(members):
        yield Leaf(path, key, [price])
    for name, value in members.items():
        is_taken = price and name != TYPE and ValueObject({name: value}).has_only(*_PRICE_ROLES)
        if name not in _NO_DATA and not is_taken:
            # A long path would bury the last key, which says the most.
            above = key if depth == _DEPTH else re.split(r"[.\[]", path)[-1].strip('"]')
            if not set(words_of(name)[-1:]).isdisjoint(hints("beside_prices")):
                is_price = SampledColumn(path, above).is_named("money")
                above = "" if is_price else above  # `price.discount` is no price
            words = key if name == "name" and TYPE in members else f"{above} {name}".strip()
            yield from _leaves(value, path_to(path, name), words, depth - 1)


def _scalar(value: Any) -> str | Decimal | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value.strip() if value.startswith("http") else clean_text(value)
    return None if value is None else Decimal(value)
