"""Renders a run's page: report.html, and the server's pages from the same templates."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

import polars as pl

from deburr.report.model import Alarm, Report
from deburr.report.questions import Question
from deburr.store.run_data import RunData
from deburr.values.decimals import unpadded

if TYPE_CHECKING:
    from jinja2 import Environment

QUESTIONS_PER_PAGE = 40
_WORRYING_REJECT_RATE = 0.05  # from here on in any source, the verdict is not green


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

    from deburr.report.formats import FILTERS

    class Compiled(FileSystemBytecodeCache):
        """Compiling takes longer than rendering, so it is done once for each user, if it can be."""

        def dump_bytecode(self, bucket: Any) -> None:
            with suppress(OSError):
                super().dump_bytecode(bucket)

        def load_bytecode(self, bucket: Any) -> None:
            with suppress(OSError, EOFError, ValueError):
                super().load_bytecode(bucket)

    environment = Environment(
        loader=PackageLoader("deburr.report"),
        autoescape=True,
        undefined=StrictUndefined,
        optimized=False,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= FILTERS
    with suppress(OSError, RuntimeError):  # there is no private temporary folder
        environment.bytecode_cache = Compiled()
    return environment


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(**values)


def run_view(
    report: Report,
    earlier: Sequence[Report],
    stored: RunData | None,
    questions: Sequence[Question],
    offset: int = 0,
) -> dict[str, Any]:
    """What the template of a run needs. `earlier` has the oldest first."""
    verdict = report.model_copy(update={"replay_of": None}).verdict
    heading, explanation = re.split(r"[.:](?: |$)", verdict, maxsplit=1)
    order = report.worst_first()
    asked = [one for one in questions if one.kind != "alarm"]
    return {
        "report": report,
        "heading": heading,
        "tone": _tone(report),
        "explanation": explanation,
        "order": order,
        "alarmed": {alarm.source for alarm in report.health},
        "alarms": _by_cause(report.health, order),
        "conventions": _by_source(report.conventions),
        "nights": {n: [r.sources[n] for r in (*earlier, report) if n in r.sources] for n in order},
        "columns": {column.name: column for column in stored.manifest.columns} if stored else {},
        "fixes": {one.subject: one for one in questions if one.kind == "alarm"},
        "questions": asked[offset : offset + QUESTIONS_PER_PAGE],
        "question_count": len(asked),
    }


def report_page(
    report: Report, earlier: Sequence[Report], stored: RunData, questions: Sequence[Question] = ()
) -> str:
    """report.html: one file without scripts."""
    return render("report.html", live=None, **run_view(report, earlier, stored, questions))


def notebook_view(report: Report, first: pl.DataFrame) -> str:
    names = [name for name in first.columns if first[name].count() and not name.startswith("_")]
    rows = [[unpadded(row[name]) for name in names] for row in first.iter_rows(named=True)]
    return render("notebook.html", report=report, names=names, rows=rows)


def _tone(report: Report) -> str:
    if report.status in ("held", "failed"):
        return "bad"
    rejects = any(one.reject_rate >= _WORRYING_REJECT_RATE for one in report.sources.values())
    return "warn" if rejects or report.stale or (report.health and not report.accepted) else "good"


def _by_cause(alarms: list[Alarm], order: list[str]) -> list[list[Alarm]]:
    """Several checks can notice one cause, which is shown once. The worst source comes first."""
    groups: dict[tuple[str | None, ...], list[Alarm]] = {}
    by_source = _by_source(alarms)
    for alarm in (alarm for name in (*order, None) for alarm in by_source.get(name, ())):
        groups.setdefault((alarm.source, alarm.cause or str(alarm)), []).append(alarm)
    return list(groups.values())


def _by_source(items: Iterable[Any]) -> dict[str | None, list[Any]]:
    groups: dict[str | None, list[Any]] = {}
    for item in items:
        groups.setdefault(item.source, []).append(item)
    return groups
