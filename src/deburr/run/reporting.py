"""Gathers a run's report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import numpy as np
import polars as pl

from deburr.clean.convert import RATES_USED
from deburr.clean.problems import NO_VALUE
from deburr.clean.schema import Schema
from deburr.fields.meanings import NUMERIC
from deburr.report.figures import add_figures
from deburr.report.model import Convention, Counts, RateUsed, Report, SourceReport
from deburr.report.problems import grouped
from deburr.report.sample import RAW
from deburr.report.statistics import field_stats
from deburr.report.unread import unread_words
from deburr.run.clean_stage import SourceOutcome
from deburr.run.workers import Workers
from deburr.series.rows import is_null, nulled
from deburr.store.changes import change_records, keep_earlier_values
from deburr.store.record import StoredSegment
from deburr.store.run_data import RunData

MAX_UNMAPPED_KEYS = 100


def listed_changes(stored: RunData, previous: RunData) -> dict[str, int]:
    """Count the changes as their file lists them: a field's new type may change no value."""
    keep_earlier_values(stored, previous)
    counts = Counter(dict.fromkeys(("new", "changed", "gone"), 0))
    for batch in change_records(stored).batches():
        counts.update(dict(batch["change"].value_counts().iter_rows()))
    return dict(counts)


def source_reports(
    schema: Schema, outcomes: Mapping[str, SourceOutcome]
) -> dict[str, SourceReport]:
    """All that is known of each source before dedup. Its statistics are those of a sample."""
    samples = [one.sample for one in outcomes.values() if one.sample is not None]
    sample = pl.concat(samples, rechunk=True) if samples else pl.DataFrame()
    heights = [0 if one.sample is None else one.sample.height for one in outcomes.values()]
    filled = [one.total("filled") for one in outcomes.values()]
    stats = {
        name: field_stats(field, sample, heights, [own[name] for own in filled])
        for name, field in schema.fields.items()
    }
    reports = {}
    for at, (source, outcome) in enumerate(outcomes.items()):
        segments = outcome.segments()
        valid, rejected = sum(one.valid for one in segments), sum(one.rejected for one in segments)
        unmapped = outcome.total("unmapped")
        reports[source] = SourceReport(
            read=valid + rejected,
            clean=valid,
            rejected=rejected,
            unmapped_keys=dict(unmapped.most_common(MAX_UNMAPPED_KEYS)),
            more_unmapped_keys=max(len(unmapped) - MAX_UNMAPPED_KEYS, 0),
            fields={name: own[at] for name, own in stats.items()},
            rates=list(_rates_used(outcome)),
        )
        for field in schema.read_fields:
            tally = outcome.evidence.tallies.get(field.name, {}).get(NO_VALUE)
            stats[field.name][at].without_value = tally.votes.total() if tally else 0
    _add_unread_words(schema, reports, sample, heights)
    return reports


def _rates_used(outcome: SourceOutcome) -> Iterator[RateUsed]:
    """By each batch's last cleaning, since the survey may have settled a currency."""
    counts = Counter[tuple[str, str]]()
    for summary in outcome.summaries.values():
        for field, tallies in summary.evidence.tallies.items():
            if tally := tallies.get(RATES_USED):
                counts.update({(field, used): count for used, count in tally.votes.items()})
    for (field, used), count in sorted(counts.items()):
        code, rate, base, day = used.split(" ")
        yield RateUsed(
            field=field, currency=code, rate=rate, base=base, day=day or None, count=count
        )


def _add_unread_words(
    schema: Schema, reports: Mapping[str, SourceReport], sample: pl.DataFrame, heights: list[int]
) -> None:
    """Count for each field of numbers or dates the words that no rule explains."""
    owners = pl.Series(np.repeat(np.arange(len(heights)), heights))
    for field in (one for one in schema.read_fields if one.type.kind in NUMERIC):
        stats = [report.fields[field.name] for report in reports.values()]
        parsers = {
            at: schema.source(source).fields[field.name].evaluator("", (), False, None).parser
            for at, source in enumerate(reports)
            if any(map(str.isalpha, "".join(stats[at].shapes)))
        }
        if parsers:
            texts = nulled(sample[RAW + field.name], is_null(sample[field.name]))
            for at, words in unread_words(parsers, owners, texts):
                stats[at].unread_words = words


def conventions_of(source: str, outcome: SourceOutcome) -> list[Convention]:
    return [
        Convention(source=source, field=field, values_read_by_it=one.depending, **one._asdict())
        for field, findings in outcome.findings.items()
        for one in findings
    ] + _encodings(source, outcome)


def _encodings(source: str, outcome: SourceOutcome) -> list[Convention]:
    """The encodings other than UTF-8 that were detected. They belong to no one field."""
    files = Counter(outcome.by_file("encodings").values())
    return [
        Convention(
            source=source,
            field="",
            setting="encoding",
            value=encoding,
            basis="values",
            evidence=f"the bytes of {count:,} file{'s' * (count > 1)}; `encoding` overrides it",
            values_read_by_it=0,
        )
        for encoding, count in sorted(files.items())
        if encoding != "utf-8"
    ]


def report_of(
    sources: Mapping[str, SourceReport],
    conventions: Iterable[Convention],
    stored: RunData,
    workers: Workers | None = None,
) -> Report:
    """The report of a stored run, with the figures of its records in the place of the samples'."""
    workers = workers or Workers()
    groups = workers.call(partial(grouped, stored))
    report = Report(
        totals=Counts(),
        sources={name: source.model_copy() for name, source in sources.items()},
        failures=[group for group in groups if group.effect == "reject"],
        warnings=[group for group in groups if group.effect != "reject"],
        conventions=list(conventions),
    )
    _count(report, stored.manifest.segments)
    add_figures(report.sources, stored, workers.run)
    return report


def blame_rejects(report: Report) -> None:
    """Where no other cause of a rise in rejects is known, name the commonest refusal."""
    for alarm in report.health:
        if alarm.check == "reject_rate" and not alarm.cause:
            groups = report.warnings if alarm.field else report.failures
            own = (g for g in groups if g.source == alarm.source and alarm.field in (None, g.field))
            if group := next(own, None):
                value = next((f", as {e.value!r}" for e in group.examples if e.value), "")
                where = f"{group.field or 'the record'} in {group.count:,} records"
                alarm.cause = f"The commonest problem is with {where}{value}: {group.message}."


def _count(report: Report, segments: list[StoredSegment]) -> None:
    for counts in (report.totals, *report.sources.values()):
        counts.read = counts.clean = counts.rejected = counts.duplicates = 0
    for segment in segments:
        if segment.is_stale:
            report.sources[segment.source].stale += segment.valid - segment.duplicates
            continue
        if not segment.is_published:
            report.sources[segment.source].withheld += segment.valid - segment.duplicates
        for counts in (report.totals, report.sources[segment.source]):
            counts.read += segment.valid + segment.rejected
            counts.clean += segment.valid - segment.duplicates
            counts.rejected += segment.rejected
            counts.duplicates += segment.duplicates
