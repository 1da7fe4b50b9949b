"""What all the values of a source show of how it writes them, and what follows from that."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from deburr.values.settings import CONFLICT, OPEN, UNSETTLED

EXAMPLES = 3  # that a tally keeps of each answer
_SHOWN = 40  # characters of an example


@dataclass
class Tally:
    """The answers that values give to one question, with OPEN from those that wait for it.

    Tallies add up to the same in any order.
    """

    votes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)  # the first few, in sort order

    def add(self, other: "Tally") -> None:
        self.votes.update(other.votes)
        for vote, texts in other.examples.items():
            self.examples[vote] = sorted({*texts, *self.examples.get(vote, ())})[:EXAMPLES]

    @property
    def waiting(self) -> int:
        return self.votes[OPEN]

    @property
    def proofs(self) -> dict[str, int]:
        """The votes for an answer, the commonest first."""
        ordered = sorted(self.votes.items(), key=lambda pair: (-pair[1], pair[0]))
        return {vote: count for vote, count in ordered if vote != OPEN}

    def described(self) -> str:
        return "; ".join(
            f"{count:,} show {vote!r}, such as {self.examples[vote][0].strip()[:_SHOWN]!r}"
            for vote, count in self.proofs.items()
        )


Tallies = dict[str, Tally]  # of one field, by question


class Survey(NamedTuple):
    tallies: Mapping[str, Tally]  # of this field, by question
    of_other_fields: Callable[[str], Tally]  # their sum for a question, within one locale

    def own(self, question: str) -> Tally:
        return self.tallies.get(question) or Tally()


class Finding(NamedTuple):
    """A convention and its evidence, for the report."""

    setting: str
    value: str | None  # None where it stays open
    basis: str  # setting, values, locale, usual, conflict or none
    evidence: str
    depending: int  # the values that were read by it


class Decision(NamedTuple):
    conventions: dict[str, str]  # by question; only where the answer is not the locale's
    findings: list[Finding]


class Quorum(NamedTuple):
    """What it takes for the values to decide a convention."""

    voters: int  # different values that show it; at most EXAMPLES
    agreement: float  # their share of all values that show any
    share_of_waiting: float  # so that they are no mere strays beside those that wait
    agreement_of_others: float  # among the source's other fields, to cast doubt on the locale

    def winner(self, tally: Tally, *, is_own: bool = True) -> str | None:
        proofs = tally.proofs
        best, count = next(iter(proofs.items()), (None, 0))
        needed = (self.agreement if is_own else self.agreement_of_others) * sum(proofs.values())
        is_enough = count >= max(needed, self.share_of_waiting * tally.waiting * is_own)
        return best if best and is_enough and len(tally.examples[best]) >= self.voters else None


def decide_by_vote(
    question: str, survey: Survey, configured: str | None, usual: str | None, quorum: Quorum
) -> Decision:
    """Decide a setting from the config, else the field's values, else the locale's `usual` one."""
    tally = survey.own(question)
    if configured:
        answer, basis, evidence = configured, "setting", "set in the config"
    else:
        answer, basis, evidence = _answer(question, survey, usual, quorum)
    value = None if answer in (CONFLICT, UNSETTLED, "") else answer
    conventions = {question: answer} if answer and answer != usual and not configured else {}
    finding = Finding(question, value, basis, evidence, tally.waiting)
    return Decision(conventions, [finding] if tally.votes else [])


def _answer(
    question: str, survey: Survey, usual: str | None, quorum: Quorum
) -> tuple[str, str, str]:
    """The answer or nothing, its basis, and the evidence in words."""
    tally = survey.own(question)
    proofs = tally.proofs
    if winner := quorum.winner(tally):
        return winner, "values", tally.described()
    if not usual:
        if len(proofs) > 1:
            return CONFLICT, "conflict", tally.described()
        return "", "none", tally.described() or "no value shows it, and no locale"
    # A few strays do not unseat the locale, but a column that mixes both ways does.
    dissent = sum(proofs.values()) - proofs.get(usual, 0)
    if dissent and dissent >= (1 - quorum.agreement) * tally.votes.total():
        return CONFLICT, "conflict", tally.described()
    if usual not in proofs:
        others = survey.of_other_fields(question)
        if quorum.winner(others, is_own=False) not in (None, usual):
            return (
                UNSETTLED,
                "conflict",
                f"other fields contradict the locale: {others.described()}",
            )
    return usual, "locale", tally.described() or "no value shows it"
