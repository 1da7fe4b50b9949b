"""Checks that follow the same items from the last published night to tonight."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from math import exp, log, sqrt
from statistics import median
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from deburr.health.night import MIN_GROUP, Finding, Items, Night
from deburr.report.sample import MAX_ID

_MIN_MISSING, _MIN_REPLACED = 5, 20  # items
_MARGIN, _FIRST_MARGIN = 0.1, 0.25  # shares of the items, after many nights and after one
_ALL = 0.95  # of the items
_FLEETING = 0.4  # with this turnover, a night may well replace every item
_ALIKE = 0.8  # of two nights' amounts
_LIVELY = 0.25  # with this turnover, whole groups come and go
_GROUP_SHARE, _LARGE_GROUP = 0.02, 20  # of the items, or so many
_GROUP_CHANCE = 1e-4
_MIN_MOVED, _MOVED_SHARE = 3, 0.05
_NEAR_POWER = 0.1  # in powers of ten: within about a quarter
_CENTS = 100
_MIN_PAIRS = 5
_UNCHANGED = 0.8  # of the pairs
_DRIFT = log(1.5)
_WILD = log(5)  # a move that says nothing of the price level

Floats = NDArray[np.float64]


class Turnover(Struct, frozen=True):
    """The items that went and came in one night, as shares of those before."""

    missing: float
    added: float
    accepted: bool


class PriceStep(Struct, frozen=True):
    """One night's change of a price, as logarithms, so that it holds in any unit."""

    same_items: float
    median: float


class Pairing(NamedTuple):
    """An earlier night's items against tonight's, over the ids that both samples cover."""

    items: Items  # the earlier night's
    limit: int
    kept: int
    missing: set[int]
    added: int

    @property
    def before(self) -> int:
        return self.kept + len(self.missing)

    def turnover(self, *, accepted: bool = False) -> Turnover:
        return Turnover(len(self.missing) / self.before, self.added / self.before, accepted)


def pairing_of(then: Items, now: Items) -> Pairing:
    limit = min(then.limit, now.limit)
    old, new = (set(one.ids[: bisect_right(one.ids, limit)]) for one in (then, now))
    kept = len(old & new)
    return Pairing(then, limit, kept, old - new, len(new) - kept)


def _usual(past: list[Turnover]) -> tuple[float, float]:
    """The highest ordinary share of missing items, and the widest swing of their number."""
    accepted = [one for one in past if one.accepted]
    if accepted and len(past) > 1:  # once is an event, twice is a habit
        event = max(accepted, key=lambda one: one.missing)
        past = [one for one in past if one is not event]
    return (
        max((one.missing for one in past), default=0),
        max((abs(one.missing - one.added) for one in past), default=0),
    )


def missing_findings(pairing: Pairing, tonight: Night, past: list[Turnover]) -> Iterator[Finding]:
    if len(pairing.missing) < _MIN_MISSING or not tonight.items.ids:
        return
    now, (usual, swing) = pairing.turnover(), _usual(past)
    margin = _MARGIN + (_FIRST_MARGIN - _MARGIN) / (len(past) + 1)
    chance = 3 * sqrt((len(pairing.missing) if past else 0) * usual + 2 * pairing.added)
    loss = len(pairing.missing) - pairing.added
    has_shrunk = (
        now.missing > usual + margin
        and now.missing - now.added > swing + margin
        and loss > max(chance, _MIN_MISSING - 1)
    )
    if past:
        is_many = len(pairing.missing) >= _MIN_REPLACED
        is_unusual = is_many and now.missing >= 2 * usual + _FIRST_MARGIN + 0.5 / len(past)
        is_replaced = usual < _FLEETING and (is_unusual or now.missing >= _ALL)
    else:
        is_replaced = now.missing >= _ALL and _may_be_renamed(pairing.items, tonight.items)
    if has_shrunk or (is_replaced and len(pairing.missing) >= 2 * _MIN_MISSING):
        message = f"{now.missing:.0%} of the items are missing"
        message += f", where at most {usual:.0%} usually are" if past else ""
        yield "missing", message + ("" if has_shrunk else "; have their names or ids changed?")


def _may_be_renamed(then: Items, now: Items) -> bool:
    """Whether the amounts suggest the same items under new ids, not a feed of the newest."""
    shares = []
    for name in then.amounts.keys() & now.amounts.keys():
        old, new = Counter(then.amounts[name].values()), Counter(now.amounts[name].values())
        if old and new:
            shares.append((old & new).total() / old.total())
    is_whole = then.limit == now.limit == MAX_ID  # or the samples hold other items in any case
    return bool(shares) and (not is_whole or max(shares) >= _ALIKE)


def group_findings(
    pairing: Pairing, tonight: Night, past: list[Turnover]
) -> Iterator[tuple[str, Finding]]:
    """Each with its field: the values whose items are all gone, and not replaced."""
    if len(pairing.missing) < MIN_GROUP or not tonight.items.ids:
        return
    usual = median(one.missing for one in past) if past else 0
    for name, groups in pairing.items.groups.items():
        gone = [
            value
            for value, ids in groups.items()
            if name in tonight.fields
            and _is_gone(ids[: bisect_right(ids, pairing.limit)], pairing, usual)
            and not tonight.has_value(name, value)
        ]
        if gone:
            shown = ", ".join(map(repr, gone[:3])) + (" and more" if gone[3:] else "")
            yield name, ("group", f"every item with {shown} is missing")


def _is_gone(ids: list[int], pairing: Pairing, usual: float) -> bool:
    size = len(ids)
    if size < MIN_GROUP or not pairing.missing.issuperset(ids):
        return False
    # Ids are spread evenly, so a sample's share of their range is its share of the items.
    is_large = size >= min(_GROUP_SHARE * pairing.before, _LARGE_GROUP * pairing.limit / MAX_ID)
    others = len(pairing.missing) - size
    rate = max(usual, others / max(pairing.before - size, 1))
    is_replaced = pairing.added >= others + size / 2 + 3 * sqrt(others)
    return is_large and not is_replaced and rate < _LIVELY and rate**size < _GROUP_CHANCE


def ratios_of(then: dict[int, float], now: dict[int, float]) -> Floats:
    """Tonight's amount over the earlier one, for each item that had a positive one."""
    return np.array([now[item] / old for item, old in then.items() if old > 0 and item in now])


def are_unchanged(ratios: Floats, items: int) -> bool:
    """Whether most of tonight's items are known, and nearly all of those have their old amount."""
    return len(ratios) > items / 2 and int((ratios == 1).sum()) >= _UNCHANGED * len(ratios)


def scale_findings(ratios: Floats) -> Iterator[Finding]:
    far = ratios[(ratios < 1 / 3) | (ratios > 3)]
    if len(far) < _MIN_MOVED:
        return
    powers = np.log10(far[far > 0])
    nearest = powers.round()[abs(powers - powers.round()) < _NEAR_POWER]
    moves = Counter(
        f"{'rose' if power > 0 else 'fell'} by a factor of {10 ** abs(int(power)):,}"
        for power in nearest
    )
    moves["fell to 0"] = int((far == 0).sum())
    ((move, count),) = moves.most_common(1)
    # Where amounts jump about anyway, some land on a power of ten.
    if count >= max(_MIN_MOVED, _MOVED_SHARE * len(ratios), len(far) / 3):
        yield "scale", f"{count / len(ratios):.0%} of the same items {move}"


def cents_findings(ratios: Floats) -> Iterator[Finding]:
    """Given what an edit does to the published prices: whether it takes their cents for units.

    A fall by as much is what a first fix for cents does, so that passes.
    """
    count = int(np.isclose(ratios, _CENTS).sum())
    if count >= max(_MIN_MOVED, _MOVED_SHARE * len(ratios)):
        share = f"{count / len(ratios):.0%} of the published prices"
        yield "scale", f"the edited config makes {share} {_CENTS} times as high"


def price_step(ratios: Floats, median_ratio: float) -> PriceStep:
    moves = np.log(ratios[ratios > 0])
    moves = moves[abs(moves) < _WILD]
    return PriceStep(float(moves.mean()) if len(moves) >= _MIN_PAIRS else 0, log(median_ratio))


def drift_findings(steps: list[PriceStep]) -> Iterator[Finding]:
    """The median must move too: items that are marked down and then replaced are no drift."""
    same_items = level = 0.0
    for nights, step in enumerate(steps, 1):
        same_items, level = same_items + step.same_items, level + step.median
        if abs(same_items) > _DRIFT and level / same_items > 0.5:
            span = "one night" if nights == 1 else f"{nights} nights"
            yield "drift", f"the same items moved by {exp(same_items) - 1:+.0%} in {span}"
            return
