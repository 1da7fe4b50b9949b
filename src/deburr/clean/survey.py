"""What the values of a source show of its conventions, and what follows from that."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from deburr.locales.cldr_amounts import decimal_mark
from deburr.locales.cldr_dates import date_order_of
from deburr.locales.currencies import region_currency
from deburr.locales.place import place_of
from deburr.values.settings import CONFLICT, OPEN, UNSETTLED, Settings

# The quorum: so many different values vote, so many of them agree, and they are no mere strays
# beside the values that wait for the answer.
MIN_VOTERS = 3
MIN_AGREEMENT = 0.95
MIN_SHARE = 0.2


@dataclass
class Tally:
    """Of one field. Tallies add up to the same in any order."""

    votes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)  # the first few, in sort order
    currencies: Counter[str] = field(default_factory=Counter)  # those written beside a price
    unsigned: int = 0
    assumed: int = 0
    # Of an index column: how many values each file has, and their range.
    by_file: Counter[str] = field(default_factory=Counter)
    lowest: float = math.inf
    highest: float = -math.inf

    def add(self, other: "Tally") -> None:
        self.votes += other.votes
        self.currencies += other.currencies
        self.unsigned += other.unsigned
        self.assumed += other.assumed
        self.by_file.update(other.by_file)
        self.lowest, self.highest = min(self.lowest, other.lowest), max(self.highest, other.highest)
        for vote, texts in other.examples.items():
            self.examples[vote] = sorted({*texts, *self.examples.get(vote, ())})[:MIN_VOTERS]

    @property
    def proofs(self) -> Counter[str]:
        return Counter({vote: count for vote, count in sorted(self.votes.items()) if vote != OPEN})


class Settled(NamedTuple):
    """Where a field differs from its locale. The default holds until a survey says otherwise."""

    convention: str | None = None
    currency: str | None = None

    def matters(self, other: "Settled", tally: Tally) -> bool:
        """Whether values with this tally are read differently under the other."""
        by_convention = self.convention != other.convention and tally.votes[OPEN]
        return bool(by_convention or (self.currency != other.currency and tally.unsigned))


class Finding(NamedTuple):
    """A convention and its evidence, for the report."""

    setting: str
    value: str | None  # None where it stays unsettled
    basis: str  # setting, values, locale, usual, conflict or none
    evidence: str
    depending: int  # the values that were read by it


def tally_of(votes: pl.Series, raw: pl.Series) -> Tally:
    tally = Tally()
    if votes.count():
        voters = pl.DataFrame({"vote": votes, "raw": raw}).drop_nulls("vote")
        examples = pl.col("raw").unique().bottom_k(MIN_VOTERS)
        for vote, count, texts in voters.group_by("vote").agg(pl.len(), examples).iter_rows():
            tally.votes[vote], tally.examples[vote] = count, sorted(texts)
    return tally


def settle(
    tallies: Mapping[str, Tally], asked: Mapping[str, tuple[str, Settings]]
) -> tuple[dict[str, Settled], dict[str, list[Finding]]]:
    """`asked` has each field's kind of convention, and its settings."""
    settled, findings = {}, {}
    for name, (setting, settings) in asked.items():
        tally = tallies.get(name, Tally())
        others = Tally()
        for other, (kind, own) in asked.items():
            if other != name and kind == setting and own.locale == settings.locale:
                others.add(tallies.get(other, Tally()))
        usual = _by_locale(setting, settings.locale)
        convention, finding = _convention(setting, getattr(settings, setting), usual, tally, others)
        currency, about_currency = _currency(settings, tally)
        settled[name] = Settled(None if convention == usual else convention, currency)
        findings[name] = [finding] * bool(tally.votes) + about_currency
    return settled, findings


def _by_locale(setting: str, locale: str | None) -> str | None:
    if locale is None:
        return None
    return decimal_mark(place_of(locale).cldr) if setting == "decimal" else date_order_of(locale)


def _convention(
    setting: str, explicit: str | None, usual: str | None, tally: Tally, others: Tally
) -> tuple[str | None, Finding]:
    proofs, waiting = tally.proofs, tally.votes[OPEN]

    def finding(value: str | None, basis: str, evidence: str) -> Finding:
        return Finding(setting, value, basis, evidence, waiting)

    if explicit:
        return None, finding(explicit, "setting", "set in the config")
    if winner := _winner(setting, tally, waiting):
        return winner, finding(winner, "values", _evidence(tally))
    dissent = proofs.total() - proofs[usual or ""]
    # A few strays do not unseat the locale, but a column that mixes both ways does.
    is_stray = setting == "decimal" and dissent < (1 - MIN_AGREEMENT) * tally.votes.total()
    if (usual and dissent and not is_stray) or (not usual and len(proofs) > 1):
        return CONFLICT, finding(None, "conflict", _evidence(tally))
    if (
        usual
        and not proofs[usual]
        and _winner(setting, others, 0, lenient=True) not in (None, usual)
    ):
        evidence = f"other fields contradict the locale: {_evidence(others)}"
        return UNSETTLED, finding(None, "conflict", evidence)
    if usual:
        return usual, finding(usual, "locale", _evidence(tally) or "no value shows it")
    return None, finding(None, "none", _evidence(tally) or "no value shows it, and no locale")


def _winner(setting: str, tally: Tally, waiting: int, *, lenient: bool = False) -> str | None:
    proofs = tally.proofs
    if not proofs:
        return None
    best, count = proofs.most_common(1)[0]
    if setting == "date_order":  # one impossible month is proof
        return best if len(proofs) == 1 else None
    has_voters = len(tally.examples[best]) >= MIN_VOTERS
    agreement = 0.5 if lenient else MIN_AGREEMENT
    is_quorum = has_voters and count >= agreement * proofs.total() and count >= MIN_SHARE * waiting
    return best if is_quorum else None


def _evidence(tally: Tally) -> str:
    return "; ".join(
        f"{count:,} show {vote!r}, such as {tally.examples[vote][0].strip()[:40]!r}"
        for vote, count in tally.proofs.most_common()
    )


def regional_currency(settings: Settings) -> str | None:
    return region_currency(place_of(settings.locale).region) if settings.locale else None


def _currency(settings: Settings, tally: Tally) -> tuple[str | None, list[Finding]]:
    findings, regional = [], regional_currency(settings)
    only = next(iter(tally.currencies)) if len(tally.currencies) == 1 else None
    if tally.assumed:
        evidence = "a sign that several currencies share; set currency or a locale with a region"
        findings.append(Finding("currency", only, "usual", evidence, tally.assumed))
    if tally.unsigned:
        basis = "values" if only else "locale" if regional else "none"
        evidence = (
            f"{tally.currencies.total():,} prices name it" if only else "prices without a sign"
        )
        findings.append(Finding("currency", only or regional, basis, evidence, tally.unsigned))
    return (only if only != regional else None), findings
