"""What a run leaves for a person to decide: one question for each cause."""

import logging
from collections.abc import Iterator

from deburr.clean.schema import Schema
from deburr.config.model import Config
from deburr.errors import ConfigError
from deburr.report.model import Report
from deburr.report.questions.causes import Left, merged, problem_questions, question
from deburr.report.questions.model import LEAVE, Choice, Needs, Option, Question, Record, Trial
from deburr.report.questions.records import add_records
from deburr.store.run_data import RunData

__all__ = ["LEAVE", "Choice", "Needs", "Option", "Question", "Record", "Trial", "questions"]

log = logging.getLogger("deburr")

_ORDER = ("hold", "reject", "blank", "warn", "none")
_SURE_LINK = 0.95  # a link with a lower score is worth a look
_QUICK_QUESTIONS, _QUICK_PARTITIONS = 30, 1  # that get records, and that are opened for them


def questions(
    stored: RunData, schema: Schema, report: Report, *, all_records: bool = False
) -> list[Question]:
    """The open questions, the gravest first, each with only the option to leave it.

    This is cheap enough for every run. A `Desk` tries the fixes, and adds those that work.
    """
    left = _left(schema.config)
    found = merged([*_alarms(report), *_unread_words(report), *_unmapped_keys(report)], left)
    found += merged([*_without_currency(report), *_links(report)], left)
    found += problem_questions(stored, schema.config, left)
    found.sort(key=lambda one: (_ORDER.index(one.effect), one.kind == "unmapped_key", -one.count))
    if all_records:
        add_records(found, stored, schema, report, None)
    else:
        add_records(found[:_QUICK_QUESTIONS], stored, schema, report, _QUICK_PARTITIONS)
    return found


def _left(config: Config) -> Left:
    """The questions that were left, each with a source. A broken list stops no run."""
    from deburr.config.decision_log import read_log

    try:
        left = [one for one in read_log(config) if one.option == LEAVE]
    except ConfigError as error:
        log.warning("%s", error)
        return set()
    return {(one.question, source) for one in left for source in one.sources or [""]}


def _alarms(report: Report) -> Iterator[Question]:
    for alarm in () if report.accepted else report.health:
        yield question(
            "alarm",
            str(alarm),
            alarm.source,
            field=alarm.field,
            code=alarm.check,
            subject=str(alarm),
            effect="hold",
            message=alarm.message,
            note=alarm.cause or "",
            evidence=[alarm],
        )


def _unread_words(report: Report) -> Iterator[Question]:
    for source, own in report.sources.items():
        for field, stats in own.fields.items():
            for word, count in stats.unread_words.items():
                title = f"{field}: {word!r} stands beside the value, and is not read"
                yield question("unread_word", title, source, field=field, subject=word, count=count)


def _unmapped_keys(report: Report) -> Iterator[Question]:
    for source, own in report.sources.items():
        for key, count in own.unmapped_keys.items():
            title = f"No field takes the key {key!r}"
            yield question("unmapped_key", title, source, subject=key, path=key, count=count)


def _without_currency(report: Report) -> Iterator[Question]:
    for one in report.conventions:
        if (one.setting, one.basis) == ("currency", "none"):
            stats = report.sources[one.source].fields.get(one.field)
            if stats and (count := stats.filled) and not stats.currencies:
                title = f"{one.field}: the prices name no currency, and are published without one"
                yield question("currency", title, one.source, field=one.field, count=count)


def _links(report: Report) -> Iterator[Question]:
    for group in report.links.least_certain if report.links else ():
        if group.ids and group.score < _SURE_LINK:
            yield question(
                "link",
                "Are these the same item?",
                None,
                subject=" ".join(sorted(group.ids)),
                ids=group.ids,
                evidence=group.members,
                count=len(group.ids),
                values=dict.fromkeys(group.members, 1),
                note=f"Score {group.score}: {group.why}",
            )
