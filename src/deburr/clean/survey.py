"""Adds up what a source's records show, and has each field's type decide its conventions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from deburr.clean.field import SourceField
from deburr.clean.labels import BEFORE, decide_label
from deburr.clean.row_counter import COUNTERS, IndexRange
from deburr.clean.working import Conventions
from deburr.fields.survey import Finding, Survey, Tallies, Tally


@dataclass
class SourceEvidence:
    """What some records of a source show. It adds up to the same in any order."""

    tallies: dict[str, Tallies] = field(default_factory=dict)  # by field
    indexes: dict[str, IndexRange] = field(default_factory=dict)  # by key

    def add(self, other: "SourceEvidence") -> None:
        for name, tallies in other.tallies.items():
            own = self.tallies.setdefault(name, {})
            for question, tally in tallies.items():
                if question not in own:
                    own[question] = Tally()
                own[question].add(tally)
        for key, found in other.indexes.items():
            self.indexes[key] = self.indexes[key] + found if key in self.indexes else found

    def reads_differently(self, used: Conventions, decided: Conventions) -> bool:
        """Whether any of these records waits for an answer in which the two differ."""
        waiting = [(COUNTERS, key) for key in self.indexes] + [
            (name, question)
            for name, tallies in self.tallies.items()
            for question, tally in tallies.items()
            if tally.waiting
        ]
        return any(used.get(n, {}).get(q) != decided.get(n, {}).get(q) for n, q in waiting)


def decide_conventions(
    fields: Mapping[str, SourceField], evidence: SourceEvidence
) -> tuple[Conventions, dict[str, list[Finding]]]:
    """A source's conventions where they differ from its locale's, and the findings, by field."""

    def of_others(name: str, question: str) -> Tally:
        total, locale = Tally(), fields[name].settings.locale
        for other, tallies in evidence.tallies.items():
            if other != name and question in tallies and fields[other].settings.locale == locale:
                total.add(tallies[question])
        return total

    conventions: dict[str, dict[str, str]] = {}
    findings: dict[str, list[Finding]] = {}
    for name, own in fields.items():
        if own.field.type.questions:
            survey = Survey(evidence.tallies.get(name, {}), partial(of_others, name))
            conventions[name], findings[name] = own.field.type.decide(survey, own.settings)
        if BEFORE in evidence.tallies.get(name, ()):
            label = decide_label(evidence.tallies[name])
            conventions[name] = conventions.get(name, {}) | label.conventions
            findings[name] = findings.get(name, []) + label.findings
    conventions[COUNTERS] = {
        key: "counter" for key, one in evidence.indexes.items() if one.is_counter
    }
    return {name: own for name, own in conventions.items() if own}, findings
