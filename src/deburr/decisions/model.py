"""What a preview shows, and what saving did."""

from deburr.config.decision_log import Decision
from deburr.errors import ConfigError
from deburr.report.diff import Diff
from deburr.report.model import Alarm, Counts, Model
from deburr.report.questions import Trial


class Conflict(ConfigError):
    """The config or the run is no longer the one that the choices were made for."""


class Preview(Model):
    version: str  # pass it to `apply`, which refuses if the config or the run has changed since
    yaml_diff: str  # unified, of the config and the file of verdicts
    diff: Diff | None  # against the published dataset, if there is one
    totals: Counts
    would_publish: bool
    releases_held: bool  # the run is held now, and saving would publish it
    restores: str | None = None  # the earlier run whose input an undo publishes again
    alarms: list[Alarm]
    trials: dict[str, Trial] = {}  # by question


class Applied(Model):
    run: str | None
    status: str
    totals: Counts
    recovered: int | None
    alarms: list[Alarm]
    decisions: list[Decision] = []  # those that were made
