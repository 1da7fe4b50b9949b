"""Finds the path for `each`: the list or keyed object inside the records that holds the items."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from deburr.config.vocabulary import load_vocabulary
from deburr.draft.leaves import Record, is_labelled, opened, path_to, price_text
from deburr.fields.recognition import HALF, SampledColumn, hints, words_of

_MAX_DEPTH = 6
_MAX_OBJECTS = 300  # that are looked at on each level
_PRICE_DEPTH = 3  # how far below an object its own price may stand
_FEW_VALUES = 5  # that a page may have beside its records
_MIN_ENTRIES = 3  # to tell an object of prices by name from a price's parts
_SIGN = re.compile(r"[€$£¥₹]\s?\d|\d\s?[€$£¥₹]")


class _Candidate(NamedTuple):
    path: str
    items: list[Any]


def likely_each(records: list[Record]) -> str | None:
    """The path to the items, or None if the records are the items themselves."""
    found = _best(records, "", _MAX_DEPTH)
    return found.path if found else None


def with_named_keys(each: str, items: list[Record]) -> str:
    """The path with `{make}` and `{model}`, where its keys are car makes with their models."""
    keys = {str(item["key"]) for item in items if "key" in item}
    if "{key}.{key_2}" not in each or any("make" in item or "model" in item for item in items):
        return each
    makes = load_vocabulary(["make"], Path())
    are_makes = sum(makes.lookup(key) is not None for key in keys) > HALF * len(keys)
    return each.replace("{key}.{key_2}", "{make}.{model}") if are_makes else each


def is_listed(key: str, role: str) -> bool:
    """Whether the key has a word of this list in recognition.toml."""
    return not set(words_of(key)).isdisjoint(hints(role))


def are_priced(items: list[Any]) -> bool:
    """Whether most items have a price of their own."""
    some = items[:_MAX_OBJECTS]
    return sum(_has_price(item, _PRICE_DEPTH) for item in some) > HALF * len(some)


def _best(parents: list[Any], above: str, depth: int) -> _Candidate | None:
    objects = [one for one in parents[:_MAX_OBJECTS] if isinstance(one, dict)]
    if not objects or not depth:
        return None
    is_priced = are_priced(objects)
    is_page = not is_priced and all(map(_is_page, objects))
    found = []
    for key, (path, items) in _collections(objects, above, depth):
        inner = _best(items, path, depth - 1)
        if are_priced(items):
            is_variant = words_of(key)[-1:] in [[word] for word in hints("variant_lists")]
            is_main = is_page or is_listed(key, "record_lists") or not _is_money(key)
            if is_variant or (not is_priced and is_main):
                found.append(inner or _Candidate(path, items))
        elif inner and not is_priced:
            found.append(inner)
        elif is_page and is_listed(key, "record_lists") and _is_bulk(items, objects):
            found.append(_Candidate(path, items))
    return max(found, key=lambda one: (are_priced(one.items), len(one.items)), default=None)


def _collections(objects: list[Record], above: str, depth: int) -> Iterator[tuple[str, _Candidate]]:
    """Each list of objects and each keyed object that is no decoy, with its key."""
    by_key: dict[str, list[Any]] = {}
    for one in objects:
        for key, value in one.items():
            by_key.setdefault(key, []).append(opened(value))
    for key, values in by_key.items():
        if is_listed(key, "decoy_lists") or (not above and re.search(r"[.\[]", key)):
            continue
        path = path_to(above, key)
        inner = [value for value in values if isinstance(value, dict) and value]
        listed = [v for one in values if isinstance(one, list) for v in one if isinstance(v, dict)]
        if listed:
            if not is_labelled(listed):
                yield (
                    key,
                    _of_one_type(path, listed + inner)
                    if key == "@graph"
                    else _Candidate(path, listed + inner),
                )
        elif keyed := _keyed(inner, path):
            yield key, keyed
        elif inner and depth > 1:
            yield from _collections(inner, path, depth - 1)


def _of_one_type(path: str, nodes: list[Record]) -> _Candidate:
    """A graph also describes its page, so take the nodes of the type that has the prices."""
    kinds = Counter(str(node.get("@type")) for node in nodes if _has_price(node, _PRICE_DEPTH))
    kind = max(kinds, key=kinds.__getitem__, default="")
    own = [node for node in nodes if node.get("@type") == kind]
    return _Candidate(f"{path}[@type={kind}]", own) if own else _Candidate(path, nodes)


def _keyed(objects: list[Record], path: str) -> _Candidate | None:
    """The entries of objects whose keys are data, such as ids or makes."""
    keys = [key for one in objects for key in one]
    values = [value for one in objects for value in one.values() if value is not None]
    if len(values) < 2 or sum(map(_is_money, keys)) > HALF * HALF * len(keys):
        return None
    has_many = len(values) >= _MIN_ENTRIES
    is_varied = len(objects) == 1 or len(set(keys)) > HALF * len(keys)
    name = f"key_{path.count('{') + 1}" if "{" in path else "key"
    if not all(isinstance(value, dict) for value in values):
        is_prices = is_varied and has_many and not any(isinstance(v, dict | list) for v in values)
        return (
            _Candidate(f"{path}.{{{name}}}", values) if is_prices and are_priced(values) else None
        )
    inner = Counter(key for value in values for key in value)
    are_alike = sum(n for n in inner.values() if n > HALF * len(values)) > HALF * inner.total()
    if not are_alike:
        return _keyed(values, f"{path}.{{{name}}}") if is_varied else None
    are_ids = all(re.search(r"\d", key) for key in keys)
    return _Candidate(f"{path}.{{{name}}}", values) if (is_varied and has_many) or are_ids else None


@lru_cache(maxsize=4096)
def _is_money(key: str) -> bool:
    column = SampledColumn(key, key)
    return column.is_named("money") and not is_listed(key, "decoy_lists")


def _is_bulk(items: list[Any], parents: list[Record]) -> bool:
    return len(str(items)) > HALF * len(str(parents))


def _is_page(record: Record) -> bool:
    plain = [key.lower() for key, value in record.items() if not isinstance(value, dict | list)]
    return len(plain) <= _FEW_VALUES and set(plain).isdisjoint(hints("naming_keys"))


def _has_price(item: Any, depth: int, is_named: bool = False) -> bool:
    if not isinstance(item, dict):
        is_amount = is_named and not isinstance(item, list) and re.search(r"\d", str(item))
        return bool(is_amount or (depth == _PRICE_DEPTH and _SIGN.search(str(item))))
    if price_text(item):
        return True
    if not depth or (depth < _PRICE_DEPTH and _keyed([item], "")):
        return False
    return any(
        _has_price(value, depth - 1, is_named or _is_money(key))
        for key, value in item.items()
        if not is_listed(key, "decoy_lists")
    )
