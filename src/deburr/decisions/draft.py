"""The config, its verdicts and its list of decisions, while decisions are added or taken back."""

from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any
from uuid import uuid4

from deburr.config.decision_log import Decision, log_path, log_text, read_log
from deburr.config.edit import Setting, applied, data_of, holds, lines_of, reverted, with_data
from deburr.config.model import Config
from deburr.decisions.advice import Answer
from deburr.decisions.files import TextFile
from deburr.decisions.verdict_file import Pair, verdicts_name, with_verdicts
from deburr.errors import ConfigError, NotFound


class Draft:
    """Nothing is written until its `files` are saved."""

    def __init__(self, config: Config) -> None:
        path, log = config.origin.path, log_path(config)
        if path is None or log is None:
            raise ConfigError("decisions need a config file; start with -c FILE")
        self._verdicts_name = verdicts_name(config)
        self.config, self._log = TextFile(path), TextFile(log)
        self.verdicts = TextFile(config.base / self._verdicts_name)
        self.files = [self.verdicts, self.config, self._log]
        self.decisions = read_log(config)
        self.made: list[Decision] = []

    def version(self, run: str) -> str:
        """Tells whether the run or a file has changed."""
        state = (run, self.config.content, self.verdicts.content)
        return sha256(repr(state).encode()).hexdigest()[:16]

    def add(self, answer: Answer) -> None:
        question, settings = answer.question, list(answer.settings)
        if answer.verdicts:
            settings.append(Setting(("link", "verdicts"), self._verdicts_name))
            self._edit_verdicts(answer.verdicts, ())
        data, changes = data_of(self.config.text), []
        for setting in settings:
            self._check_agreement(setting, data, question.title)
            data, change = applied(data, setting)
            changes.append(change)
        self.config.text = with_data(self.config.text, data, question.title)
        decision = Decision(
            id=uuid4().hex[:12],
            made_at=datetime.now(UTC).isoformat(timespec="seconds"),
            question=question.id,
            title=question.title,
            option=answer.option,
            answer=answer.text,
            sources=question.sources,
            lines=lines_of(answer.settings) + list(map(" ".join, answer.verdicts)),
            changes=changes,
            verdicts=list(answer.verdicts),
        )
        self.made.append(decision)
        self._list([*self.decisions, decision])

    def _check_agreement(self, setting: Setting, data: Any, title: str) -> None:
        """Refuse to overwrite what another decision set."""
        for other in () if isinstance(setting.value, list) else self.decisions:
            for change in other.changes:
                old = change.setting
                if old.path == setting.path and old.value != setting.value and holds(data, change):
                    advice = "choose one" if other in self.made else "undo that first"
                    raise ConfigError(
                        f"{title}: this sets {'.'.join(old.path)} to {setting.value}, but the"
                        f" answer to “{other.title}” sets it to {old.value}; {advice}"
                    )

    def undo(self, name: str) -> Decision:
        """Take back this decision and all later ones, and make the later ones again."""
        at = next((at for at, one in enumerate(self.decisions) if one.id == name), None)
        if at is None:
            raise NotFound("there is no such decision; it may have been undone already")
        undone, *later = self.decisions[at:]
        data = data_of(self.config.text)
        for one in later:  # what a person has changed by hand since is theirs
            one.changes = [change for change in one.changes if holds(data, change)]
        for change in reversed([change for one in (undone, *later) for change in one.changes]):
            data = reverted(data, change)
        for one in later:
            for number, change in enumerate(one.changes):
                data, one.changes[number] = applied(data, change.setting)
        self.config.text = with_data(self.config.text, data, undone.title)
        others = [*self.decisions[:at], *later]
        if undone.verdicts:
            kept = {pair for one in others for pair in one.verdicts}
            self._edit_verdicts((), [pair for pair in undone.verdicts if pair not in kept])
            is_named = "verdicts" in (data.get("link") or ()) or undone.changes[0].before
            if not is_named and not any(dict(data_of(self.verdicts.text)).values()):
                self.verdicts.text = ""
        self._list(others)
        return undone

    def _edit_verdicts(self, added: Sequence[Pair], removed: Sequence[Pair]) -> None:
        file = self.verdicts
        file.text = with_verdicts(file.text, file.path, added, removed) or "\n"

    def _list(self, decisions: list[Decision]) -> None:
        self.decisions = decisions
        self._log.text = log_text(decisions) if decisions else ""
