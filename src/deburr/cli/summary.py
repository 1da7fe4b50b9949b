"""What the terminal shows of a run."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from deburr.cli import printable

if TYPE_CHECKING:
    from deburr.report.model import Alarm, ProblemGroup, Report

_SHOWN = 5
_ITEMS = 2  # of an alarm
_SOURCES = 25
_PATIENCE = 0.5  # seconds before progress shows


@contextmanager
def progress() -> Iterator[Callable[[str, int], None]]:
    started, status = time.monotonic(), list[Any]()
    with ExitStack() as stack:

        def show(stage: str, count: int) -> None:
            if not sys.stderr.isatty() or time.monotonic() - started < _PATIENCE:
                return
            if not status:
                from rich.console import Console

                status.append(stack.enter_context(Console(stderr=True).status("")))
            status[0].update(f"{stage}: {count:,} records" if count else stage)

        yield show


def table(rows: Sequence[Sequence[Any]]) -> list[str]:
    """Numbers, and the headings above them, are aligned to the right."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    is_number = [isinstance(cell, int) for cell in rows[-1]]
    return [
        "  ".join(
            c.rjust(w) if n else c.ljust(w) for c, w, n in zip(row, widths, is_number, strict=True)
        ).rstrip()
        for row in cells
    ]


def problem_lines(group: "ProblemGroup", *, examples: int = 1) -> list[str]:
    blanked = " (blanked)" if group.effect == "blank" else ""
    lines = [
        f"{group.count:>7,}  {group.source}: {group.field or 'record'}: {group.message}{blanked}"
    ]
    for example in group.examples[:examples]:
        value = (
            ""
            if example.value is None
            else f"{group.path or group.field} = {example.value[:70]!r}, "
        )
        lines.append(f"{'':9}{value}{example.file} row {example.row}")
    return lines + ([f"{'':9}Fix: {group.hint}"] if group.hint else [])


def _alarm_lines(alarms: list["Alarm"]) -> Iterator[str]:
    """Alarms of one source often share their cause and fix, which are then given once."""
    told: set[tuple[str | None, str]] = set()
    for alarm in alarms:
        yield f"  {alarm}"
        lines = [
            f"{item.label}: {item.before or 'nothing'} → {item.after or 'nothing'}"
            for item in alarm.items[:_ITEMS]
        ]
        lines += [f"Likely cause: {alarm.cause}"] if alarm.cause else []
        if fix := alarm.fix:
            lines.append(f"Fix: {'.'.join(fix.path)}: {json.dumps(fix.value, ensure_ascii=False)}")
        yield from (f"    {line}" for line in lines if (alarm.source, line) not in told)
        told.update((alarm.source, line) for line in lines)


def summary(report: "Report", files: list[str], page: str, accept: str) -> str:
    rows: list[Sequence[Any]] = [("source", "read", "clean", "rejected", "duplicates")]
    sources = [(name, report.sources[name]) for name in report.worst_first()]
    shown = [*sources[:_SOURCES], *[(f"all {len(sources)}", report.totals)] * (len(sources) > 1)]
    rows += ((name, c.read, c.clean, c.rejected, c.duplicates) for name, c in shown)
    lines = table(rows)
    if len(sources) > _SOURCES:
        lines.insert(-1, f"and {len(sources) - _SOURCES:,} more that did no worse; see the report")
    for title, groups in (("Commonest failures", report.failures), ("Warnings", report.warnings)):
        if groups:
            lines += [
                "",
                title,
                *(line for group in groups[:_SHOWN] for line in problem_lines(group)),
            ]
        if len(groups) > _SHOWN:
            lines.append(f"{'':9}and {len(groups) - _SHOWN} more; see deburr rejects")
    for one in report.conventions:
        if one.basis == "usual":
            lines += [
                "",
                f"Assumed: {one.source}: {one.field} is in "
                f"{one.value or 'the usual currency'}; it has {one.evidence}",
            ]
    if report.recovered is not None:
        lines += ["", f"{report.recovered:,} rejects recovered"]
    if report.health:
        rank = {name: at for at, (name, _) in enumerate(sources)}
        alarms = sorted(report.health, key=lambda alarm: rank.get(alarm.source or "", -1))
        lines += ["", "Health checks failed", *_alarm_lines(alarms)]
    lines += ["", report.verdict]
    if report.stale or report.withheld:
        lines.append(f"Stale records are marked _stale. If the change is right: {accept}")
    if report.status == "held":
        lines += [
            f"Held back: nothing was published. See {page}",
            f"If this run is right: {accept}",
            f"If it is wrong: {accept.replace('accept', 'refuse', 1)}",
        ]
    elif files:
        clean = ", ".join(file for file in files if PurePath(file).name.startswith("clean."))
        lines += [f"Published {clean}; the report is {files[-1]}"]
    return printable("\n".join(lines))
