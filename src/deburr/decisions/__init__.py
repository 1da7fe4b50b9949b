"""Tries the fixes for a run's questions, and previews, saves and undoes a person's decisions."""

from deburr.config.decision_log import Decision
from deburr.decisions.desk import Desk
from deburr.decisions.model import Applied, Conflict, Preview

__all__ = ["Applied", "Conflict", "Decision", "Desk", "Preview"]
