"""The commands that clean, and the wiring of all."""

import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deburr import __version__
from deburr.cli import backfill, history, options, parse, runs
from deburr.cli.options import option
from deburr.cli.summary import progress, summary
from deburr.errors import ConfigError

if TYPE_CHECKING:
    from deburr.pipeline import Pipeline
    from deburr.result import Result

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Files = Annotated[
    list[str] | None,
    typer.Argument(
        help="Files, globs, folders, URLs, or - for standard input.", show_default=False
    ),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"deburr {__version__}")
        raise typer.Exit


@app.callback()
def deburr(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn raw scraper output into one typed, validated dataset."""


def _shown(location: str) -> str:
    """A path from the working folder, if it lies within that."""
    path, here = Path(location), Path.cwd().resolve()
    return str(path.relative_to(here)) if path.is_relative_to(here) else location


def _finish(pipeline: "Pipeline", work: Callable[[], "Result"]) -> None:
    with progress() as pipeline.progress:
        result = work()
    report = result.report
    page = pipeline.store.run_folder(report.run or "") / "report.html"
    dataset = pipeline.config.origin.own_output and pipeline.dataset.state.name
    accept = "deburr runs accept" + (f" -o {shlex.quote(dataset)}" if dataset else "")
    print(
        summary(report, list(map(_shown, result.files)), _shown(str(page)), accept),
        file=sys.stderr if pipeline.config.output.dir == "-" else sys.stdout,
    )
    if report.status == "held":
        raise typer.Exit(options.HELD_BACK)


@app.command()
def run(
    files: Files = None,
    config: options.ConfigFile = None,
    preset: options.Preset = None,
    locale: options.Locale = None,
    timezone: options.Timezone = None,
    fetched_at: Annotated[
        str | None, option(help="A key, a timestamp, or mtime.", metavar="WHEN")
    ] = None,
    encoding: Annotated[str | None, option(help="The files' encoding.", metavar="NAME")] = None,
    source: options.Source = None,
    out: options.Out = None,
    formats: options.Formats = None,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    log: options.Log = None,
    verbose: options.Verbose = False,
) -> None:
    """Clean the config's sources, or these files, and publish the dataset."""
    options.start_logging(log, verbose)
    settings = options.overrides(
        out,
        formats,
        preset=preset,
        locale=locale,
        timezone=timezone,
        fetched_at=fetched_at,
        encoding=encoding,
    )
    pipeline = options.pipeline_of(config, settings)
    _finish(
        pipeline, lambda: pipeline.run(files or (), source=source, workers=workers, cluster=cluster)
    )


@app.command()
def init(
    files: Annotated[
        list[str], typer.Argument(help="Files, globs or folders.", show_default=False)
    ],
    config: Annotated[
        str,
        option("--config", "-c", "-o", help="Where to write it, or - to print it.", metavar="FILE"),
    ] = "deburr.yaml",
    locale: options.Locale = None,
    preset: Annotated[
        str | None,
        option("--preset", help="Build on this preset: a name or a file.", metavar="NAME"),
    ] = None,
    force: Annotated[bool, option("--force", help="Replace a config that exists.")] = False,
) -> None:
    """Draft deburr.yaml from the files."""
    from deburr.draft.config_text import draft_config

    if config != "-" and Path(config).exists() and not force:
        raise ConfigError(f"{config} exists; use --force to replace it, or -c for another name")
    text = draft_config(files, Path(config).parent, locale, preset)
    if config == "-":
        print(text, end="")
        return
    Path(config).write_text(text, encoding="utf-8")
    questions = text.count("# Question:")
    asked = f" with {questions} open question{'s' * (questions > 1)}" if questions else ""
    print(
        f"Wrote {config}{asked}. Read it, then: deburr run"
        + f" -c {config}" * (config != "deburr.yaml")
    )


@app.command()
def replay(
    run: options.RunId = None,
    config: options.ConfigFile = None,
    locale: options.Locale = None,
    out: options.Out = None,
    formats: options.Formats = None,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    log: options.Log = None,
    verbose: options.Verbose = False,
) -> None:
    """Clean a run's archived input with today's config, and publish that."""
    options.start_logging(log, verbose)
    pipeline = options.pipeline_for_history(
        config, options.overrides(out, formats, locale=locale), run
    )
    _finish(pipeline, lambda: pipeline.replay(run, workers=workers, cluster=cluster))


@runs.runs.command()
def accept(
    run: options.RunId = None, config: options.ConfigFile = None, out: options.OtherOutput = None
) -> None:
    """Publish a run that was held back, and take it for the new normal."""
    pipeline = options.pipeline_for_history(config, options.overrides(out), run)
    _finish(pipeline, lambda: pipeline.accept(run))


@runs.runs.command()
def refuse(
    run: options.RunId = None,
    config: options.ConfigFile = None,
    out: options.OtherOutput = None,
    undo: Annotated[bool, option("--undo", help="Take the refusal back.")] = False,
) -> None:
    """Record that a run that was held back is wrong, so that nobody accepts it."""
    pipeline = options.pipeline_for_history(config, options.overrides(out), run)
    record = pipeline.refuse(run, undo=undo)
    print(f"Run {record.id} is {'refused' if record.refused else 'held back again'}.")


@app.command()
def schema(
    config: options.ConfigFile = None,
    preset: options.Preset = None,
    of_config: Annotated[
        bool, option("--of-config", help="The schema of deburr.yaml instead, for editors.")
    ] = False,
) -> None:
    """Print the JSON Schema of a clean record."""
    from deburr.fields.setup import config_schema
    from deburr.write.schema import DIALECT, json_schema

    if of_config:
        described = DIALECT | config_schema()
    else:
        described = json_schema(options.pipeline_of(config, options.overrides(preset=preset)).model)
    print(json.dumps(described, indent=2, ensure_ascii=False))


@app.command()
def serve(
    config: options.ConfigFile = None,
    preset: options.Preset = None,
    locale: options.Locale = None,
    out: options.OtherOutput = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port.")] = 8000,
    host: Annotated[
        str, typer.Option(help="Any address but loopback needs DEBURR_TOKEN in the environment.")
    ] = "127.0.0.1",
) -> None:
    """Serve the HTTP API and the review page."""
    try:
        from deburr.server.app import serve
    except ImportError:
        raise ConfigError("the server needs FastAPI: pip install 'deburr[server]'") from None
    serve(
        options.pipeline_of(config, options.overrides(out, preset=preset, locale=locale)),
        host,
        port,
    )


app.command(context_settings={"ignore_unknown_options": True})(parse.parse)
app.command()(runs.rejects)
app.command()(runs.diff)
app.command()(history.history)
app.command()(backfill.backfill)
app.add_typer(runs.runs, name="runs")
