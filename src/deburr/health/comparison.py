"""Judges a night against the baseline, and moves the baseline on once a night is published."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

from msgspec.structs import replace

from deburr.health import item_checks
from deburr.health.baseline import TREND_NIGHTS, Baseline
from deburr.health.field_checks import (
    RECENT_NIGHTS,
    History,
    constant_findings,
    field_findings,
    median_ratio,
    restated,
)
from deburr.health.item_checks import Floats, Pairing, PriceStep, pairing_of
from deburr.health.night import Finding, Night, Volume
from deburr.health.volume_checks import volume_findings
from deburr.report.model import Alarm

_TURNOVER_NIGHTS = 30

_EMPTIED = 0.1  # times the published fill
_PAIRED = 0.9  # times the pairs that the other reading finds


class Reading(NamedTuple):
    """A field's past as one config reads it."""

    history: History
    amounts: dict[int, float]  # of the last night, by id
    doubts: tuple[Finding, ...] = ()  # about the edit that reads it so


class Verdict(NamedTuple):
    """One field tonight, against one reading of its past."""

    findings: list[Finding]
    history: History
    step: PriceStep | None  # of a price


def judge(
    source: str, tonight: Night, baseline: Baseline | None, reread: Night | None
) -> list[Alarm]:
    """The checks that tonight fails.

    After an edit, `reread` is the baseline's last input as today's config reads it.
    """
    baseline = baseline or Baseline()
    found = _source_findings(tonight, baseline, reread)
    for name in tonight.summaries:
        found += ((name, one) for one in _verdict(name, tonight, baseline, reread).findings)
    return [
        Alarm(source=source, field=field, check=check, message=message)
        for field, (check, message) in found
    ]


def advance(
    baseline: Baseline | None,
    tonight: Night,
    reread: Night | None,
    *,
    accepted: bool,
    is_new_input: bool,
) -> Baseline:
    """The baseline once tonight is published.

    An `accepted` night restarts the history of whatever failed. Input that is not new replaces
    the last night.
    """
    baseline = baseline or Baseline()
    volumes, turnover = baseline.volumes, baseline.turnover
    if accepted and _source_findings(tonight, baseline, reread):
        volumes = []
    if again := (reread if is_new_input else tonight):
        volumes = _without_recovered(volumes, again.volume)
    volumes = [tonight.volume, *(volumes if is_new_input else volumes[1:])][:TREND_NIGHTS]
    if not tonight.summaries:  # a night without valid records says nothing of fields or items
        return replace(baseline, volumes=volumes, items=tonight.items)
    if is_new_input and (pairing := _pairing(tonight, baseline, reread)).before:
        turnover = [pairing.turnover(accepted=accepted), *turnover][:_TURNOVER_NIGHTS]
    fields, price_steps = {}, {}
    for name, now in tonight.summaries.items():
        steps = baseline.price_steps.get(name, [])
        if not is_new_input:
            fields[name] = restated(baseline.fields.get(name, []), now)
        elif (verdict := _verdict(name, tonight, baseline, reread)).findings and accepted:
            fields[name], steps = [now], []
        else:
            fields[name] = [now, *verdict.history][:RECENT_NIGHTS]
            steps = [verdict.step, *steps][:TREND_NIGHTS] if verdict.step else []
        if steps:
            price_steps[name] = steps
    return Baseline(volumes, fields, tonight.items, turnover, price_steps)


def _source_findings(
    tonight: Night, baseline: Baseline, reread: Night | None
) -> list[tuple[str | None, Finding]]:
    """What is wrong with which records there are, each with its field if it has one."""
    evidence = _pairing(tonight, baseline, reread), tonight, baseline.turnover
    whole = *volume_findings(tonight, baseline.volumes), *item_checks.missing_findings(*evidence)
    return [*((None, finding) for finding in whole), *item_checks.group_findings(*evidence)]


def _without_recovered(volumes: list[Volume], reread: Volume) -> list[Volume]:
    """Rejects that an edit has recovered are no longer usual."""
    if not volumes or not volumes[0].read or not reread.read:
        return volumes
    recovered = max(0, volumes[0].rejected / volumes[0].read - reread.rejected / reread.read)
    return [
        replace(one, rejected=max(0, one.rejected - round(recovered * one.read))) for one in volumes
    ]


def _pairing(tonight: Night, baseline: Baseline, reread: Night | None) -> Pairing:
    """By the reading of the last night that shares the most ids with tonight."""
    readings = [baseline.items, *([reread.items] if reread else [])]
    pairings = (pairing_of(items, tonight.items) for items in readings)
    return max(pairings, key=lambda one: (one.kept, one.before > 0))


def _verdict(name: str, tonight: Night, baseline: Baseline, reread: Night | None) -> Verdict:
    """Against the reading of the field's past that fits tonight best."""
    now, steps = tonight.summaries[name], baseline.price_steps.get(name, [])
    field_type, verdicts = tonight.fields[name].type, []
    readings = _readings(name, baseline, reread)
    for (history, _, doubts), ratios in _with_ratios(readings, name, tonight):
        findings, step = [*doubts, *field_findings(now, history)], None
        if item_checks.are_unchanged(ratios, len(tonight.items.amounts.get(name, ()))):
            # A new wording of the same amounts shows that it is read right.
            findings = [finding for finding in findings if finding[0] != "shapes"]
        if field_type.is_varied and not tonight.fields[name].spec.is_list:
            findings += constant_findings(now, history)
        findings += item_checks.scale_findings(ratios)
        if field_type.is_price:
            step = item_checks.price_step(ratios, median_ratio(now, history[0]))
            findings = findings or list(item_checks.drift_findings([step, *steps]))
        verdicts.append(Verdict(findings, history, step))
    return min(
        reversed(verdicts),
        key=lambda one: (bool(one.findings), abs(log(median_ratio(now, one.history[0])))),
        default=Verdict([], [], None),
    )


def _readings(name: str, baseline: Baseline, reread: Night | None) -> list[Reading]:
    history = baseline.fields.get(name, [])
    readings = [Reading(history, baseline.items.amounts.get(name, {}))] if history else []
    if reread and (again := reread.summaries.get(name)):
        # A config that finds the field in neither input has not fixed it.
        was = history[0].filled / history[0].valid if history else 0
        if again.filled / again.valid >= _EMPTIED * was:
            amounts, doubts = reread.items.amounts.get(name, {}), list[Finding]()
            is_price = reread.fields[name].type.is_price
            if history and is_price and again.currencies.keys() == history[0].currencies.keys():
                doubts += item_checks.cents_findings(
                    item_checks.ratios_of(readings[0].amounts, amounts)
                )
            readings.append(Reading(restated(history, again), amounts, tuple(doubts)))
    return readings


def _with_ratios(
    readings: list[Reading], name: str, tonight: Night
) -> Iterator[tuple[Reading, Floats]]:
    """Each reading, with the ratios of tonight's amounts to its own.

    One whose ids do not pair up borrows the other's pairs, or it would pass for lack of evidence.
    """
    amounts = tonight.items.amounts.get(name, {})
    pairs = [(one, item_checks.ratios_of(one.amounts, amounts)) for one in readings]
    for one, ratios in pairs:
        other, most = max(pairs, key=lambda pair: len(pair[1]))
        is_paired = len(ratios) >= _PAIRED * len(most)
        yield one, ratios if is_paired else most * median_ratio(other.history[0], one.history[0])
