"""The command that turns old scrapes into history."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from deburr.cli import options, printable

if TYPE_CHECKING:
    from deburr.run.backfill import Night


def backfill(
    folder: Annotated[str, typer.Argument(help="A folder or glob of dated files.")],
    config: options.ConfigFile = None,
    preset: options.Preset = None,
    locale: options.Locale = None,
    source: options.Source = None,
    out: options.Out = None,
    workers: options.WorkerCount = None,
) -> None:
    """Run dated files as nights, oldest first. Broken nights are skipped and listed."""
    pipeline = options.pipeline_of(config, options.overrides(out, preset=preset, locale=locale))
    nights = pipeline.backfill(folder, source=source, workers=workers, on_night=_show)
    counts = Counter(night.status for night in nights)
    print(", ".join(f"{count:,} {status}" for status, count in sorted(counts.items())))
    if set(counts) == {"skipped"}:
        raise typer.Exit(options.HELD_BACK)


def _show(night: "Night") -> None:
    if night.status != "already published":
        run = f" (run {night.run})" if night.run and night.reason else ""
        reason = f": {night.reason}" if night.reason else ""
        print(printable(f"{night.day or night.files[0]}  {night.status}{run}{reason}"), flush=True)
