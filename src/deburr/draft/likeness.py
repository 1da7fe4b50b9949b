"""Decides whether columns of two sources hold the same thing, and so make one field."""

from collections.abc import Sequence

from deburr.config.paths import fold_key
from deburr.draft.presets import concepts_of
from deburr.fields.base import WORDS, FieldType
from deburr.fields.recognition import HALF, Member, hints, mentions
from deburr.fields.registry import type_named

_MAX_PRICE_RATIO = 10  # between the usual prices of two columns


def type_of(member: Member) -> type[FieldType]:
    """The field type that the member was recognised as."""
    return type_named(member.guess.spec["type"])


def same_by_name(first: Member, second: Member) -> bool:
    """Whether the keys mean the same, and the values do not belie that."""
    one, other = type_of(first), type_of(second)
    is_bare = one.bare_family in other.families or other.bare_family in one.families
    bare, marked = (second, first) if one.bare_family in other.families else (first, second)
    if is_bare and not concepts_of(bare.column.key) <= concepts_of(marked.column.key):
        return False  # a bare number under `engine` may be the power, or the size
    is_plain_match = _period(first) == _period(second) and (
        fold_key(first.column.key) == fold_key(second.column.key)
    )
    return (
        (is_bare or one.is_like(other))
        and first.guess.spec.get("list") == second.guess.spec.get("list")
        and one.can_line_up(first.guess, second.guess)
        and bool(_meanings(first) & _meanings(second))
        and (is_plain_match or _cost_alike(first, second))
    )


def same_by_content(first: Member, second: Member) -> bool:
    """Whether the values show it, and the keys do not belie that."""
    one, other = type_of(first), type_of(second)
    if first.column.is_list != second.column.is_list:
        return False
    if WORDS in one.families and WORDS in other.families:
        # Columns of small numbers overlap whatever they count.
        has_words = all(m.column.matching(r"[\d\W]+$") < HALF for m in (first, second))
        is_code = one.id_preference and other.id_preference
        return bool(has_words or is_code) and one.has_same_content(first, second)
    known, others = (concepts_of(member.column.key) for member in (first, second))
    return bool(
        one is other
        and not (known and others and known.isdisjoint(others))
        and (first.guess.dimension or one.is_price or not one.is_measured)
        and not (one.is_measured and (first.has_sibling or second.has_sibling))
        and first.guess.dimension not in hints("vague_dimensions")
        and _period(first) == _period(second)
        and _cost_alike(first, second)
        and one.has_same_content(first, second)
    )


def mark_siblings(members: Sequence[Member]) -> None:
    """Mark the columns whose source has another of their kind: only a key tells those apart."""
    kinds = [(type_of(one), one.guess.dimension, _period(one)) for one in members]
    for member, kind in zip(members, kinds, strict=True):
        member.has_sibling = kinds.count(kind) > 1


def _meanings(member: Member) -> frozenset[str]:
    return concepts_of(member.column.key) | {fold_key(member.column.key)}


def _period(member: Member) -> str | None:
    is_monthly = type_of(member).is_price and mentions(member.column.key, "monthly")
    return member.guess.spec.get("per") or ("month" if is_monthly else None)


def _cost_alike(first: Member, second: Member) -> bool:
    """False for prices as far apart as a car's list price and its monthly rate."""
    one, other = first.usual_price, second.usual_price
    return not one or not other or max(one, other) <= _MAX_PRICE_RATIO * min(one, other)
