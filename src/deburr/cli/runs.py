"""The commands that look at earlier runs."""

import json
import shutil
import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deburr.cli import options, printable
from deburr.cli.summary import table
from deburr.config import DEFAULT_STORE
from deburr.errors import ConfigError, DeburrError

if TYPE_CHECKING:
    from deburr.report.questions import Question
    from deburr.store.runs import RunStore

_VALUES_SHOWN, _CHOICES_SHOWN = 6, 15

runs = typer.Typer(rich_markup_mode=None)


def _store(config: Path | None) -> "RunStore":
    """From the one key that matters, so that a mistake in the config locks nobody out."""
    from deburr.config.yaml_file import load_yaml
    from deburr.run.commit import opened
    from deburr.store.files import path_of

    path = config or options.DEFAULT_CONFIG
    data = load_yaml(path).data if config or path.exists() else None
    store = data.get("store") if isinstance(data, dict) else None
    return opened(path_of(store or DEFAULT_STORE, path.parent))


@runs.callback(invoke_without_command=True)
def list_runs(
    context: typer.Context, config: options.ConfigFile = None, as_json: options.AsJson = False
) -> None:
    """List the history; restore, verify, prune, accept or refuse."""
    if context.invoked_subcommand:
        return
    from deburr.report.saved import run_summaries

    store = _store(config)
    rows = run_summaries(store, store.runs())
    if as_json:
        print(json.dumps(rows, indent=2))
    else:
        print(
            printable("\n".join(table([list(rows[0]), *(list(r.values()) for r in rows)])))
            if rows
            else "No run yet."
        )


@runs.command()
def restore(
    run: Annotated[str, typer.Argument(help="The start or end of a run's id, or latest.")],
    file: Annotated[
        str | None, typer.Argument(help="One of its input files. Default: all.", show_default=False)
    ] = None,
    out: Annotated[
        str, typer.Option("--out", "-o", help="A folder, or - for standard output.", metavar="DIR")
    ] = "restored",
    config: options.ConfigFile = None,
) -> None:
    """Write a run's raw input back, byte for byte."""
    store = _store(config)
    inputs = store.find(run).inputs
    wanted = [one for one in inputs if file in (None, one.name, Path(one.name or "").name)]
    if not wanted:
        raise ConfigError(
            f"that run has no file {file}; it has {', '.join(str(one.name) for one in inputs[:20])}"
        )
    names = [Path(one.name or "input").name for one in wanted]
    for number, (one, name) in enumerate(zip(wanted, names, strict=True)):
        if not store.archive.is_whole(one.sha256):
            raise DeburrError(f"the archived copy of {one.name} is missing or damaged")
        with store.archive.open(one.sha256) as stream:
            if out == "-":
                shutil.copyfileobj(stream, sys.stdout.buffer)
                continue
            target = Path(out, name if names.count(name) == 1 else f"{number}-{name}")
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as copy:  # never over a file that exists
                shutil.copyfileobj(stream, copy)
        print(printable(f"Restored {target}"))


@runs.command()
def verify(config: options.ConfigFile = None) -> None:
    """Check every archived file against its hash."""
    store = _store(config)
    if faults := store.faults():
        raise DeburrError("\n".join(faults))
    print(f"All {len(store.archive.digests()):,} archived files are whole.")


@runs.command()
def prune(
    keep: Annotated[int, typer.Option(min=1, help="How many of each dataset's latest runs stay.")],
    config: options.ConfigFile = None,
) -> None:
    """Remove older runs, and the raw files that only they used."""
    from deburr.run.commit import writing

    with writing(store := _store(config)):
        removed, files = store.prune(keep)
    print(f"Removed {removed:,} runs and {files:,} archived files.")


def rejects(
    run: options.RunId = None,
    config: options.ConfigFile = None,
    out: options.OtherOutput = None,
    limit: Annotated[int, typer.Option(min=1, help="How many questions to show.")] = 20,
    as_json: options.AsJson = False,
) -> None:
    """List a run's open questions, with the config lines that were found to settle each."""
    from deburr.decisions import Desk

    pipeline = options.pipeline_for_history(config, options.overrides(out), run)
    found = Desk(pipeline, run or "latest").questions(tried=None if as_json else limit)
    if as_json:
        print(json.dumps([one.model_dump() for one in found], indent=2, ensure_ascii=False))
        return
    lines = [line for one in found[:limit] for line in _question_lines(one)]
    if len(found) > limit:
        lines.append(f"and {len(found) - limit:,} more questions; use --limit")
    print(printable("\n".join(lines).rstrip() or "No open questions."))


def _question_lines(question: "Question") -> list[str]:
    from deburr.report.questions import LEAVE

    effect = {"blank": " (blanked)", "warn": " (warning)", "hold": " (alarm)"}
    where = "" if question.kind == "alarm" or not question.sources else ", ".join(question.sources)
    title = ": ".join(filter(None, (where, question.title))) + effect.get(question.effect, "")
    details = [
        ("" if one.value is None else f"{question.path or question.field} = {one.value[:70]!r}, ")
        + f"{one.file} row {one.row}"
        for one in question.examples
    ] or list(question.values)[:_VALUES_SHOWN]
    details += filter(None, [question.note])
    for option in (one for one in question.options if one.id != LEAVE):
        trial, needs = option.trial, option.needs
        result = f" (mends {trial.mended} of {trial.tried} tried)" if trial else ""
        details += [f"{option.label}{result}:", *(f"  {line}" for line in option.lines)]
        if needs:
            choices = f": {', '.join(needs.choices)}" * (0 < len(needs.choices) <= _CHOICES_SHOWN)
            details.append(f"  # {needs.prompt}{choices}")
        details += (f"  # {raw} → {clean}" for raw, clean in (trial.examples[:1] if trial else ()))
    return [f"{question.count or '':>7}  {title}", *(f"{'':9}{line}" for line in details), ""]


def diff(
    run: options.RunId = None,
    other: Annotated[
        str | None,
        typer.Argument(
            metavar="[OTHER]",
            help="A later run. Default: today's config on RUN's input.",
            show_default=False,
        ),
    ] = None,
    config: options.ConfigFile = None,
    out: options.OtherOutput = None,
    as_json: options.AsJson = False,
) -> None:
    """Show what changed between two runs, or what an edited config would change.

    With no run and an unchanged config, it compares the last two runs.
    """
    from deburr.run.signature import recorded_config

    pipeline = options.pipeline_for_history(config, options.overrides(out), run)
    latest = pipeline.dataset.find(run)
    ids = [one.id for one in islice(pipeline.dataset.runs(), 2)]
    title, changes = (
        f"From {latest.id} to {other or 'the config as it is now'}",
        pipeline.diff(run, other),
    )
    is_same = not (
        changes.added
        or changes.gone
        or changes.changed
        or changes.added_columns
        or changes.gone_columns
    )
    if (
        run is None
        and len(ids) > 1
        and is_same
        and recorded_config(pipeline.config)["fields"] == latest.config["fields"]
    ):
        title, changes = f"From {ids[1]} to {ids[0]}", pipeline.diff(ids[1], ids[0])
    if as_json:
        print(changes.model_dump_json(indent=2))
        return
    lines = [
        f"{title}: {changes.added:,} added, {changes.gone:,} gone, {changes.changed:,} changed"
    ]
    lines += [f"{changes.recovered:,} rejects recovered"] if changes.recovered else []
    lines += (
        f"  + {label}"
        for label in (*changes.added_examples, *(f"column {c}" for c in changes.added_columns))
    )
    lines += (
        f"  - {label}"
        for label in (*changes.gone_examples, *(f"column {c}" for c in changes.gone_columns))
    )
    for name, change in changes.fields.items():
        lines += [
            f"{name}: {change.count:,} changed",
            *(f"  {old} → {new}  {label}" for label, old, new in change.examples),
        ]
    print(printable("\n".join(lines)))
