"""Takes the items out of schema.org's containers: graphs, item lists, and extruct's output."""

from collections.abc import Container, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any

import msgspec

from deburr.config.paths import fold_key
from deburr.locales.site_words import data_file
from deburr.read.batch import RawBatch
from deburr.read.objects import batch_of_items

TYPE = "@type"
_GRAPH, _ELEMENTS, _PROPERTIES, _OFFERS = "@graph", "itemListElement", "properties", "offers"
_SYNTAXES = ("json-ld", "microdata")  # extruct's keys, the more complete first
_CONTAINERS = (_GRAPH, _ELEMENTS, _PROPERTIES, *_SYNTAXES)
_SUMMARY = "AggregateOffer"

Thing = dict[str, Any]

_decode = msgspec.json.Decoder(float_hook=Decimal).decode


@lru_cache(maxsize=1024)
def paths_for(names: tuple[str, ...]) -> tuple[str, ...]:
    """Where a field with these names stands in an item, beside the keys of those names."""
    known = {fold_key(name): paths for name, paths in data_file("schema_org")["paths"].items()}
    return tuple(path for name in names for path in known.get(fold_key(name), ()))


def opened(batch: RawBatch, named: Container[str]) -> RawBatch:
    """The batch with a record for each item. A config that `named` a container goes its own way."""
    if any(fold_key(key) in named for key in _CONTAINERS):
        return batch
    records = map(_decode, batch.raw(range(batch.height)))
    return batch_of_items(batch, [list(_items(_as_json_ld(one))) or [one] for one in records])


def may_hold_items(batch: RawBatch, *, has_each: bool) -> bool:
    """A quick look at the keys, which spares other batches the work of `opened`."""
    columns = batch.columns
    if any(key in columns for key in (_GRAPH, _ELEMENTS, *_SYNTAXES)):
        return True
    if _PROPERTIES in columns and "type" in columns:
        return bool(columns["type"].text.str.contains("schema.org", literal=True).any())
    offers = columns.get(_OFFERS) if has_each else None
    return offers is not None and bool(offers.text.str.contains(_SUMMARY, literal=True).any())


def _as_json_ld(value: Any) -> Any:
    """Microdata as extruct writes it, in the form of JSON-LD."""
    if isinstance(value, list):
        return list(map(_as_json_ld, value))
    if not isinstance(value, dict):
        return value
    if isinstance(value.get(_PROPERTIES), dict) and "schema.org" in str(value.get("type")):
        others = {f"@{k}" if k == "id" else k: v for k, v in value.items() if k != _PROPERTIES}
        kinds = [_name(kind) for kind in _listed(others.pop("type"))]
        value = others | {TYPE: kinds if len(kinds) > 1 else kinds[0]} | value[_PROPERTIES]
    return {key: _as_json_ld(member) for key, member in value.items()}


def _items(thing: Thing) -> Iterator[Thing]:
    """The items in a record, each with what its container says of the fetch and the page."""
    if (members := _members(thing)) is None:
        yield _with_single_offers(thing)
        return
    beside = {key: value for key, value in thing.items() if key not in _CONTAINERS}
    beside = {} if TYPE in thing else {k: v for k, v in beside.items() if not k.startswith("@")}
    for member in members:
        yield from (beside | item for item in _items(member))


def _members(thing: Thing) -> list[Thing] | None:
    """What a container holds; None for anything else."""
    if _GRAPH in thing:
        return _without_furniture(_linked(_things(thing[_GRAPH])))
    if _ELEMENTS in thing and not _is_furniture(thing):
        return [_listed_item(one) for one in _listed(thing[_ELEMENTS]) if one is not None]
    if TYPE in thing or not any(key in thing for key in _SYNTAXES):
        return None
    # Both syntaxes describe the same page, so only one of them counts.
    found = (_without_furniture(_things(thing.get(key))) for key in _SYNTAXES)
    return next((own for own in found if any(any(_items(one)) for one in own)), [])


def _listed_item(element: Any) -> Thing:
    if not isinstance(element, dict):
        return {"value": element}
    if isinstance(item := element.get("item"), dict):
        return {key: value for key, value in element.items() if key != "item"} | item
    return element


def _linked(nodes: list[Thing]) -> list[Thing]:
    """The nodes of a graph that no item refers to, each with those that it refers to inside."""
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
    inner: set[int] = set()

    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(resolved, value))
        is_reference = isinstance(value, dict) and value.keys() <= {"@id", TYPE}
        if not is_reference or (node := by_id.get(str(value.get("@id")))) is None:
            return value
        if any(kind.endswith(("Offer", "Rating", "Brand", "Place")) for kind in _kinds(node)):
            inner.add(id(node))
        return node

    whole = [{key: resolved(value) for key, value in node.items()} for node in nodes]
    return [own for own, node in zip(whole, nodes, strict=True) if id(node) not in inner]


def _without_furniture(things: list[Thing]) -> list[Thing]:
    """Leave out what describes the page. A page's main entity counts in its place."""
    items = [thing for thing in things if not _is_furniture(thing)]
    mains = (main for thing in things for main in _things(thing.get("mainEntity")))
    return items or [main for main in mains if not _is_furniture(main)]


def _with_single_offers(thing: Thing) -> Thing:
    """An AggregateOffer only sums up the offers that stand in it or beside it."""
    offers = _things(thing.get(_OFFERS))
    if not any(_SUMMARY in _kinds(offer) for offer in offers):
        return thing
    single = [offer for offer in offers if _SUMMARY not in _kinds(offer)]
    for summary in (offer for offer in offers if _SUMMARY in _kinds(offer)):
        currency = {key: summary[key] for key in ("priceCurrency",) if key in summary}
        single += (currency | offer for offer in _things(summary.get(_OFFERS)))
    return thing | {_OFFERS: single} if single else thing


def _is_furniture(thing: Thing) -> bool:
    kinds = _kinds(thing)
    return bool(kinds) and kinds <= set(data_file("schema_org")["furniture"])


def _kinds(thing: Thing) -> set[str]:
    return {_name(kind) for kind in _listed(thing.get(TYPE, []))}


def _name(kind: object) -> str:
    return str(kind).rpartition("/")[2].rpartition(":")[2]


def _listed(value: Any) -> Iterable[Any]:
    return value if isinstance(value, list) else [value]


def _things(value: Any) -> list[Thing]:
    return [one for one in _listed(value) if isinstance(one, dict)]
