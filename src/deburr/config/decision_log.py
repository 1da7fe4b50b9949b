"""The file beside the config that lists what a person decided, and which questions they left."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from deburr.config.edit import Change
from deburr.config.model import Config
from deburr.config.yaml_file import load_yaml
from deburr.errors import ConfigError

_HEADING = "# Decisions made with deburr serve. Remove one with option: leave to be asked again.\n"


class Decision(BaseModel):
    """One answer to one question."""

    model_config = ConfigDict(defer_build=True)

    id: str
    made_at: str
    question: str
    title: str
    option: str
    answer: str
    sources: list[str] = []
    lines: list[str] = []  # that it added to the config or to the verdicts
    # These two are for undoing it. They quote the config, so no route gives them out.
    changes: list[Change] = Field([], exclude=True)
    verdicts: list[tuple[str, str, str]] = Field([], exclude=True)


def log_path(config: Config) -> Path | None:
    """`deburr.decisions.yaml` for `deburr.yaml`."""
    path = config.origin.path
    return path and path.with_suffix(".decisions.yaml")


def read_log(config: Config) -> list[Decision]:
    """The decisions, oldest first. Raises ConfigError."""
    path = log_path(config)
    if path is None or not path.exists():
        return []
    document = load_yaml(path)
    decisions = []
    for at, entry in enumerate(document.data or ()):
        try:
            decisions.append(Decision.model_validate(entry))
        except ValidationError:
            line = document.line_of((at,))
            raise ConfigError(f"{path}, line {line}: this is no decision; remove it") from None
    return decisions


def log_text(decisions: list[Decision]) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(one) for key, one in value.items()}
        return list(map(plain, value)) if isinstance(value, list | tuple) else value

    entries = [{key: plain(value) for key, value in one if value != []} for one in decisions]
    return _HEADING + yaml.safe_dump(
        entries, allow_unicode=True, sort_keys=False, default_flow_style=None, width=100
    )
