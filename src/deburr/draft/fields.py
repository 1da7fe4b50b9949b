"""Lines the columns of several sources up as fields, on a preset where one truly fits."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from deburr.config.fields import FieldSpec
from deburr.config.load import config_from_data
from deburr.config.paths import fold_key
from deburr.draft.infer import Guess, guess_of
from deburr.draft.sample import Column, Sample, hint_words, words_of
from deburr.values.text import fold

_WORDY = {"text", "category", "identifier"}
_NUMERIC = {"integer", "number"}


@dataclass
class Member:
    column: Column
    guess: Guess


@dataclass
class DraftField:
    name: str
    members: dict[str, Member] = field(default_factory=dict)  # by source
    is_preset: bool = False

    @property
    def spec(self) -> dict[str, Any]:
        specs = [member.guess.spec for member in self.members.values()]
        spec = {key: value for own in reversed(specs) for key, value in own.items()}
        kinds = {own["type"] for own in specs}
        if len(kinds) > 1:
            spec["type"] = next(
                (kind for kind in ("money", "quantity", "number", "datetime") if kind in kinds),
                "text",
            )
        if parts := list(dict.fromkeys(part for own in specs for part in own.get("parts", ()))):
            spec["parts"] = parts
        if len({own.get("per") for own in specs} - {None}) > 1 or "per" in parts:
            spec.pop("per", None)
            spec["parts"] = list(dict.fromkeys([*parts, "per"]))
        if any("unit" not in own for own in specs if own["type"] == "quantity"):
            spec.pop("unit", None)
        if spec["type"] != "category":
            spec.pop("vocabulary", None)
        elif any(own["vocabulary"] != spec["vocabulary"] for own in specs):
            terms = {
                fold(t): t
                for own in specs
                if isinstance(own["vocabulary"], dict)
                for t in own["vocabulary"]
            }
            names = {own["vocabulary"] for own in specs if isinstance(own["vocabulary"], str)}
            spec["vocabulary"] = [
                *sorted(names),
                *[{term: [] for term in terms.values()}] * bool(terms),
            ]
        return {"type": spec.pop("type")} | spec


@cache
def preset_fields(name: str) -> dict[str, FieldSpec]:
    return config_from_data({"preset": name}).fields


def members_of(sample: Sample, locale: str | None) -> list[Member]:
    members = [Member(column, guess_of(column, locale)) for column in sample.columns]
    for cents in [m for m in members if m.column.is_named("cents")]:
        stem = [word for word in words_of(cents.column.key) if word not in hint_words("cents")]
        wholes = (
            m
            for m in members
            if m.guess.spec["type"] == "money"
            and stem in (words_of(m.column.key), words_of(m.column.key)[:-1])
        )
        whole = next(wholes, None)
        if whole and all(len(text) == 2 for text in cents.column.texts):
            mark = "." if any("," in text for text in whole.column.texts) else ","
            whole.guess.entry |= {"join": [whole.column.path, cents.column.path], "with": mark}
            whole.column.key = " ".join(stem)
            members.remove(cents)
    return members


def fitting_preset(sources: dict[str, list[Member]]) -> str | None:
    for preset, fits in (("car-lease", _is_lease), ("product", _is_product)):
        if all(fits(name, _by_alias(members, preset)) for name, members in sources.items()):
            return preset
    return None


def _by_alias(members: list[Member], preset: str) -> dict[str, Member]:
    by_key = {fold_key(re.sub(r"\s*\(.*\)$", "", member.column.path)): member for member in members}
    return {
        name: found
        for name, spec in preset_fields(preset).items()
        if (
            found := next(
                (by_key[key] for key in map(fold_key, (name, *spec.aliases)) if key in by_key), None
            )
        )
    }


def _is_lease(source: str, found: dict[str, Member]) -> bool:
    """A sale price is no monthly price, so something has to say that it is one."""
    if not {"make", "model", "price_per_month"} <= found.keys():
        return False
    price = found["price_per_month"]
    says_month = price.guess.spec.get("per") == "month" or re.search(
        "(?i)month|maand|lease|pm$", price.column.key
    )
    is_lease = "lease_duration" in found or any(
        word in source.lower() for word in hint_words("lease")
    )
    return (
        price.guess.spec["type"] == "money"
        and "join" not in price.guess.entry
        and bool(says_month or is_lease)
    )


def _is_product(source: str, found: dict[str, Member]) -> bool:
    if (
        not {"name", "price"} <= found.keys()
        or not {"sku", "gtin", "brand", "rating", "in_stock"} & found.keys()
    ):
        return False
    types = {
        name: (preset_fields("product")[name].type, member.guess.spec)
        for name, member in found.items()
    }
    is_plain = all(
        not spec.keys() & {"per", "parts", "list", "out_of"} for _, spec in types.values()
    )
    return is_plain and all(_compatible(kind, spec["type"]) for kind, spec in types.values())


def _compatible(one: str, other: str) -> bool:
    kinds = {one, other}
    families = (_WORDY, _NUMERIC, {"date", "datetime"}, {"identifier", "integer"})
    return one == other or any(kinds <= family for family in families)


def lined_up(sources: dict[str, list[Member]], preset: str | None) -> list[DraftField]:
    fields = {
        name: DraftField(name, is_preset=True) for name in (preset_fields(preset) if preset else ())
    }
    for source, members in sources.items():
        taken = _by_alias(members, preset) if preset else {}
        for name, member in taken.items():
            fields[name].members[source] = member
        rest = [member for member in members if member not in taken.values()]
        for test in (_same_name, _same_content):
            for member in list(rest):
                matches = [
                    f
                    for f in fields.values()
                    if not f.is_preset and source not in f.members and test(f, member)
                ]
                if len(matches) == 1 and sum(test(matches[0], other) for other in rest) == 1:
                    matches[0].members[source] = member
                    rest.remove(member)
        for member in rest:
            name = _free_name(member.column.key, fields)
            fields[name] = DraftField(name, {source: member})
    return list(fields.values())


def _free_name(key: str, fields: dict[str, DraftField]) -> str:
    stem = "_".join(words_of(re.sub(r"[^\w ]", " ", key)))[:40] or "field"
    names = (stem, *(f"{stem}_{number}" for number in range(2, len(fields) + 3)))
    suffixes = ("raw", "currency", "tax", "max", "per", "bound", "count", "unit")
    taken = {*fields, *(f"{field}_{suffix}" for field in fields for suffix in suffixes)}
    taken |= {field.removesuffix(f"_{suffix}") for field in fields for suffix in suffixes}
    return next(name for name in names if name not in taken)


@cache
def _concepts(key: str) -> frozenset[str]:
    """The preset fields that know this key, by which `prijs` is `price`."""
    fields = {**preset_fields("car-lease"), **preset_fields("product")}
    known = (
        name
        for name, spec in fields.items()
        if fold_key(key) in map(fold_key, (name, *spec.aliases))
    )
    return frozenset({fold_key(key), *known})


def _same_name(field: DraftField, member: Member) -> bool:
    first = next(iter(field.members.values()))
    kinds = first.guess.spec["type"], member.guess.spec["type"]
    is_bare = bool(_NUMERIC & {*kinds} and {"money", "quantity"} & {*kinds})  # in one of them
    if not (is_bare or _compatible(*kinds)) or first.guess.spec.get(
        "list"
    ) != member.guess.spec.get("list"):
        return False
    if kinds[0] == "quantity" and "unit" in first.guess.spec and "unit" in member.guess.spec:
        if first.guess.dimension != member.guess.dimension:
            return False
    return bool(_concepts(first.column.key) & _concepts(member.column.key))


def _same_content(field: DraftField, member: Member) -> bool:
    first = next(iter(field.members.values()))
    kind = first.guess.spec["type"]
    if kind != member.guess.spec["type"] and not {kind, member.guess.spec["type"]} <= _WORDY:
        return False
    if first.column.is_list != member.column.is_list:
        return False
    if kind == "quantity" or isinstance(first.guess.spec.get("vocabulary"), str):
        return first.guess.dimension == member.guess.dimension
    if kind in _WORDY:
        mine, theirs = (
            {fold(str(value)) for value in one.column.values} for one in (first, member)
        )
        return len(mine & theirs) >= max(2, 0.4 * min(len(mine), len(theirs)))
    if kind == "url":
        return _is_image(first) == _is_image(member)
    return kind in ("money", "gtin", "rating") and first.guess.spec.get(
        "per"
    ) == member.guess.spec.get("per")


def _is_image(member: Member) -> bool:
    return bool(
        re.search(
            r"(?i)\.(?:jpe?g|png|webp|gif|avif)|image|img",
            member.column.texts[0] + member.column.key,
        )
    )
