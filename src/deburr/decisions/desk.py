"""Where a person answers a run's questions. The server and `deburr rejects` both use it."""

import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from deburr.clean.schema import Schema
from deburr.config.decision_log import Decision, read_log
from deburr.config.edit import with_setting
from deburr.decisions.advice import FIX, Advice, Answer
from deburr.decisions.draft import Draft
from deburr.decisions.files import saved
from deburr.decisions.model import Applied, Conflict, Preview
from deburr.errors import ConfigError, NotFound
from deburr.pipeline import Pipeline
from deburr.report.diff import diff
from deburr.report.model import Report
from deburr.report.questions import Choice, Question
from deburr.report.questions.causes import question
from deburr.report.saved import load_report
from deburr.run.signature import signatures
from deburr.store.record import RunRecord
from deburr.values.text import fold

_REFUSE = "refuse"  # the option of a decision against a held run
_ACCEPT = "accept"  # and of one for it


class Desk:
    """The questions of a dataset's latest run, or of `run`. Threads can share it.

    Every method raises DeburrError with a plain message, and then has changed nothing.
    """

    def __init__(self, pipeline: Pipeline, run: str | None = None) -> None:
        self._pipeline, self._run = pipeline, run
        self._lock = threading.RLock()
        self._cached: tuple[object, Advice] | None = None

    def run(self) -> RunRecord:
        """The run that the questions are about. A refused one gives way to the published one."""
        dataset = self._pipeline.dataset
        run = dataset.find(self._run)
        return (dataset.published or run) if run.refused and not self._run else run

    def questions(self, tried: int | None = None) -> list[Question]:
        """All open questions. The first `tried` have their options, or as many as is quick."""
        with self._lock:
            return self._advice().questions(tried)

    def question(self, id: str) -> Question:
        """One open question, with its options."""
        with self._lock:
            return self._advice().question(id)

    def decisions(self) -> list[Decision]:
        """Those in force, the latest first."""
        return read_log(self._pipeline.config)[::-1]

    def preview(self, choices: Sequence[Choice]) -> Preview:
        """What saving these choices would do. Nothing is written."""
        with self._lock:
            draft = self._draft()
            return self._preview(draft, self._add(draft, choices), self.run())

    def preview_undo(self, id: str) -> Preview | None:
        """What `undo` would do, or None where it changes neither the config nor the data."""
        with self._lock:
            draft = self._draft()
            if (undone := draft.undo(id)).option == _REFUSE:
                return None
            if (earlier := self._published_before(undone)) is None:
                return self._preview(draft, [], self.run())
            preview = self._preview(draft, [], earlier)
            restored = {"would_publish": True, "alarms": [], "restores": earlier.id}
            return preview.model_copy(update=restored)

    def _preview(self, draft: Draft, answers: list[Answer], run: RunRecord) -> Preview:
        with TemporaryDirectory() as folder:
            dataset = self._pipeline.dataset
            edited = self._checked(draft, Path(folder))
            touched = (
                _touched(answers, run, self._pipeline.schema, edited.schema) if answers else None
            )
            result, changes = edited.preview(run.id, touched=touched), None
            if published := dataset.published:
                same_input = published.was_given_the_files_of(run) and not (
                    published.kept or run.kept
                )
                changes = diff(
                    dataset.store.stored(published), result.stored, same_input=same_input
                )
            would_publish = result.would_publish
            return Preview(
                version=draft.version(run.id),
                yaml_diff=draft.config.diff() + draft.verdicts.diff(),
                diff=changes,
                totals=result.report.totals,
                would_publish=would_publish,
                releases_held=would_publish and run.status == "held",
                alarms=result.report.health,
                trials={one.question.id: one.trial for one in answers if one.trial},
            )

    def apply(self, choices: Sequence[Choice], version: str | None = None) -> Applied:
        """Save the choices and replay the run. `version` is that of their preview."""
        with self._lock:
            draft = self._draft()
            if version not in (None, draft.version(self.run().id)):
                raise Conflict("the config or the run has changed since the preview; preview again")
            self._add(draft, choices)
            return self._replayed(draft)

    def undo(self, id: str) -> Applied:
        """Take one decision out of the config, and replay the run."""
        with self._lock:
            draft = self._draft()
            if earlier := self._published_before(undone := draft.undo(id)):
                return self._republished(draft, earlier)
            if undone.option != _REFUSE:
                return self._replayed(draft)
            with saved(draft.files):
                self._pipeline.refuse(undone.question, undo=True)
            return _applied(load_report(self._pipeline.store, undone.question), [])

    def accept(self, run: str | None = None) -> Applied:
        """Publish a held run as it is."""
        with self._lock:
            self._check_config()
            held = self._pipeline.dataset.find(run)
            can_be_undone = held.status == "held" and held.previous
            draft = self._listing(held.id, _ACCEPT, "Accept it") if can_be_undone else None
            with saved(draft.files if draft else ()):
                return _applied(self._pipeline.accept(run).report, draft.made if draft else [])

    def _published_before(self, decision: Decision) -> RunRecord | None:
        """The run that was published until this decision released a held one, if it did."""
        dataset = self._pipeline.dataset
        if decision.option == FIX:
            held = self._released_by(decision)
            if held and held.status == "published":  # with a stand-in for the failed source
                return held
            return dataset.find(held.previous) if held and held.previous else None
        if decision.option != _ACCEPT:
            return None
        accepted = dataset.find(decision.question)
        if not accepted.was_given_the_files_of(self._pipeline.latest(published=True)):
            raise Conflict("other input has been published since, so this can no longer be undone")
        return dataset.find(accepted.previous)

    def _released_by(self, fix: Decision) -> RunRecord | None:
        """The run whose alarm this fix ended, while its input is the published one."""
        dataset = self._pipeline.dataset
        run = dataset.published
        with suppress(NotFound):  # it was pruned
            while run and run.replay_of:
                run = dataset.find(run.replay_of)
                is_held = (run.status == "held" or run.failed) and not run.accepted
                if is_held and fix.title in map(str, load_report(dataset.store, run.id).health):
                    return run
        return None

    def _republished(self, draft: Draft, earlier: RunRecord) -> Applied:
        with saved(draft.files):
            report = self._pipeline.replay(earlier.id).report
            # It differs from the accepted run as much as that did from it.
            if report.health and not earlier.failed:
                report = self._pipeline.accept(report.run).report
            return _applied(report, [])

    def _listing(self, run: str, option: str, answer: str) -> Draft | None:
        """A draft that lists a decision about a held run, if there is a config file."""
        draft = self._draft() if self._pipeline.config.origin.path else None
        if draft and all(one.question != run for one in draft.decisions):
            held = question("alarm", f"Run {run} was held", None)
            held.id = run
            draft.add(Answer(held, option, answer))
        return draft

    def refuse(self, run: str | None = None) -> Applied:
        """Decide against a held run. What is published stays."""
        with self._lock:
            pipeline, name = self._pipeline, self._pipeline.dataset.find(run).id
            draft = self._listing(name, _REFUSE, "Refuse it")
            with saved(draft.files if draft else ()):
                pipeline.refuse(name)
            return _applied(load_report(pipeline.store, name), draft.made if draft else [])

    def judge(self, one_id: str, other_id: str, is_same: bool) -> Applied:
        """Say whether two records are the same item, and replay the run."""
        with self._lock:
            title = f"Are {one_id} and {other_id} the same item?"
            return self._replayed(self._judged(title, one_id, [other_id], is_same))

    def preview_split(self, id: str, others: Sequence[str], name: str) -> Preview:
        """What `split` would do."""
        with self._lock:
            return self._preview(self._split(id, others, name), [], self.run())

    def split(self, id: str, others: Sequence[str], name: str) -> Applied:
        """Take the record called `name` away from those it is linked to, and replay the run."""
        with self._lock:
            return self._replayed(self._split(id, others, name))

    def _split(self, id: str, others: Sequence[str], name: str) -> Draft:
        return self._judged(f"Is {name} the same item as its other offers?", id, others, False)

    def _judged(self, title: str, id: str, others: Sequence[str], is_same: bool) -> Draft:
        if not all(re.fullmatch("[0-9a-f]{16}", one) for one in (id, *others)):
            raise ConfigError("name two records by their _id")
        draft, verdict = self._draft(), "same" if is_same else "different"
        if self._pipeline.config.link is None:
            raise ConfigError("the config has no link, so a verdict would change nothing")
        asked = question("link", title, None, subject=" ".join([id, *others]))
        pairs = [(id, other, verdict) for other in others]
        draft.add(Answer(asked, verdict, verdict.capitalize(), verdicts=pairs))
        return draft

    def _advice(self) -> Advice:
        schema, store, run = self._pipeline.schema, self._pipeline.store, self.run()
        key = (
            schema,
            run.id,
            run.status,
            run.accepted,
            [one.id for one in read_log(schema.config)],
        )
        if self._cached is None or self._cached[0] != key:
            self._cached = key, Advice(schema, store, run, load_report(store, run.id))
        return self._cached[1]

    def _check_config(self) -> None:
        if error := self._pipeline.config_error:
            raise Conflict(f"the config has a mistake, so mend that first: {error}")

    def _draft(self) -> Draft:
        self._check_config()
        return Draft(self._pipeline.config)

    def _add(self, draft: Draft, choices: Sequence[Choice]) -> list[Answer]:
        advice, answers = self._advice(), list[Answer]()
        spellings: dict[tuple[str | None, str], str] = {}  # of the values that these choices add
        for choice in choices:
            asked = advice.untried(choice.question)
            if asked.kind == "term" and choice.option in ("means", "new"):
                value = (choice.value or "") if choice.option == "means" else asked.subject
                first = spellings.setdefault((asked.field, fold(value)), value)
                if first != value:
                    choice = choice.model_copy(update={"option": "means", "value": first})
            answer = advice.answer(choice)
            if not any(_repeats(answer, other) for other in answers):
                draft.add(answer)
                answers.append(answer)
        return answers

    def _checked(self, draft: Draft, folder: Path) -> Pipeline:
        """The pipeline as it would be once the draft is saved."""
        text, verdicts = draft.config.text, draft.verdicts
        if verdicts.text != verdicts.old and verdicts.new_content:
            (copy := folder / verdicts.path.name).write_bytes(verdicts.new_content)
            text = with_setting(text, ("link", "verdicts"), str(copy))
        try:
            return self._pipeline.with_text(text)
        except ConfigError as error:
            cause = str(error).replace(str(folder / verdicts.path.name), verdicts.path.name)
            raise ConfigError(
                f"these decisions contradict each other or the config: {cause}"
            ) from None

    def _replayed(self, draft: Draft) -> Applied:
        with TemporaryDirectory() as folder:
            self._checked(draft, Path(folder))
        run = self.run()
        with saved(draft.files):
            self._check_config()
            return _applied(self._pipeline.replay(run.id).report, draft.made)


def _repeats(answer: Answer, other: Answer) -> bool:
    """Whether an answer was given already. Raises ConfigError where another one was."""
    one, two = answer.question, other.question
    if one.id != two.id or (one.sources and set(one.sources).isdisjoint(two.sources)):
        return False
    if (one.sources, answer.text) != (two.sources, other.text):
        raise ConfigError(f"{one.title}: choose one of “{other.text}” and “{answer.text}”")
    return True


def _touched(answers: list[Answer], run: RunRecord, old: Schema, new: Schema) -> set[str] | None:
    """The sources that have to be cleaned again, or None to let their signatures tell."""
    if list(old.columns) != list(new.columns):
        return None
    now = signatures(old, run.signatures)
    touched = {name for name, then in run.signatures.items() if now[name] != then}
    for answer in answers:
        for path in (setting.path for setting in answer.settings):
            if path[0] in ("sources", "per_source") and path[-1] != "locale":
                touched.add(path[1])
            elif path[2:3] == ("vocabulary",) and _is_only_looked_up(path[1], old):
                touched.update(answer.question.sources)
            else:
                return None
    return touched


def _is_only_looked_up(name: str, schema: Schema) -> bool:
    """Whether a new term changes nothing where it was not refused: no text is searched for it."""
    entries = (source.map.get(name) for source in schema.config.source_specs.values())
    is_searched = any(entry and entry.type_options.get("find") for entry in entries)
    is_needed = any(name in field.needs for field in schema.fields.values())
    return not (is_searched or is_needed or schema.fields[name].spec.find_in)


def _applied(report: Report, made: list[Decision]) -> Applied:
    return Applied(
        run=report.run,
        status=report.status,
        totals=report.totals,
        recovered=report.recovered,
        alarms=report.health,
        decisions=made,
    )
