"""The options that several commands share."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from deburr.config import DEFAULT_STORE
from deburr.errors import ConfigError

if TYPE_CHECKING:
    from deburr.pipeline import Pipeline
    from deburr.store.datasets import DatasetHistory

DEFAULT_CONFIG = Path("deburr.yaml")
HELD_BACK = 3  # the exit code


def option(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


ConfigFile = Annotated[
    Path | None, option("--config", "-c", help="The config. Default: ./deburr.yaml", metavar="FILE")
]
Preset = Annotated[
    str | None,
    option(help="car-lease, car-listing, product, job, property or a YAML file.", metavar="NAME"),
]
Locale = Annotated[str | None, option(help="The sites' locale, such as nl_NL.", metavar="LOCALE")]
Source = Annotated[str | None, option(help="The source that the files belong to.", metavar="NAME")]
Timezone = Annotated[str | None, option(help="The zone of local times.", metavar="ZONE")]
Out = Annotated[
    str | None,
    option("--out", "-o", help="The output folder, or - for standard output.", metavar="DIR"),
]
OtherOutput = Annotated[
    str | None,
    option("--out", "-o", help="The dataset in this folder, not the config's.", metavar="DIR"),
]
Formats = Annotated[
    list[str] | None,
    option(
        "--format", help="json, jsonl, csv, parquet or xlsx. May be repeated.", metavar="FORMAT"
    ),
]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", min=1, help="Batches to clean at once.", show_default=False),
]
Cluster = Annotated[str | None, option(help="A Dask scheduler to run on.", metavar="ADDRESS")]
Log = Annotated[Path | None, option(help="Log every problem to this file.", metavar="FILE")]
Verbose = Annotated[bool, option("--verbose", "-v", help="Log every problem to the terminal.")]
AsJson = Annotated[bool, option("--json", help="Print JSON.")]
RunId = Annotated[
    str | None,
    typer.Argument(
        metavar="[RUN]",
        help="The start or end of a run's id. Default: the latest.",
        show_default=False,
    ),
]


def overrides(
    out: str | None = None, formats: list[str] | None = None, **settings: Any
) -> dict[str, Any]:
    """An option's path starts from the working folder, and a config's from the config."""
    folder = out if out is None or out == "-" or "://" in out else str(Path(out).absolute())
    names = [name for entry in formats or () for name in entry.split(",")]
    output = {key: value for key, value in (("dir", folder), ("formats", names)) if value}
    return {key: value for key, value in (settings | {"output": output}).items() if value}


def pipeline_of(config: Path | None, settings: dict[str, Any]) -> "Pipeline":
    """A preset by itself ignores ./deburr.yaml."""
    from deburr.config.presets import is_file_name
    from deburr.pipeline import Pipeline

    if config and is_file_name(preset := settings.get("preset", "")):  # typed from this folder
        settings = settings | {"preset": str(Path(preset).expanduser().absolute())}
    if config is None and "preset" in settings:
        return Pipeline(settings)
    if config is None and not DEFAULT_CONFIG.exists():
        raise ConfigError("no deburr.yaml here; draft one with deburr init FILES, or use --preset")
    return Pipeline(config or DEFAULT_CONFIG, **settings)


def pipeline_for_history(
    config: Path | None, settings: dict[str, Any], run: str | None = None
) -> "Pipeline":
    """By today's config, or where there is none, by the options that the run had."""
    from deburr.config.output import DEFAULT_FOLDER
    from deburr.pipeline import Pipeline
    from deburr.run.commit import opened
    from deburr.store.datasets import DatasetHistory

    if config or DEFAULT_CONFIG.exists():
        return Pipeline(config or DEFAULT_CONFIG, **settings)
    store = opened(Path(DEFAULT_STORE))
    record = store.find(run)
    if run in (None, "latest") and len(store.states()) > 1:
        wanted = (settings.get("output", {}).get("dir", DEFAULT_FOLDER), DEFAULT_FOLDER)
        datasets = [DatasetHistory(store, folder, Path()) for folder in wanted]
        record = next((one for one in datasets if not one.is_new), datasets[0]).find()
    return Pipeline(record.config | {"preset": None}, **settings)  # it has the preset's fields


def dataset_of(config: Path | None, settings: dict[str, Any]) -> "DatasetHistory":
    """The dataset of `pipeline_for_history`, without loading what only cleaning needs."""
    from deburr.config.load import config_from_file
    from deburr.run.commit import dataset_of

    if config or DEFAULT_CONFIG.exists():
        return dataset_of(config_from_file(config or DEFAULT_CONFIG, settings))
    return pipeline_for_history(config, settings).dataset


def start_logging(file: Path | None, verbose: bool) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()] * verbose
    handlers += [logging.FileHandler(file, encoding="utf-8")] if file else []
    if handlers:
        logging.basicConfig(
            level=logging.INFO, format="%(levelname)s %(message)s", handlers=handlers
        )
