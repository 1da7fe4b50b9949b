"""Gives each question the options that were tried on its records and found to work."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, pairwise
from typing import NamedTuple

from deburr.clean.schema import Schema
from deburr.config.edit import Setting, applied, as_written, lines_of
from deburr.config.sources import SourceSpec
from deburr.decisions.model import Conflict
from deburr.decisions.remedies import UNCHOSEN, Remedies, Remedy
from deburr.decisions.trials import Trials
from deburr.decisions.verdict_file import Pair
from deburr.errors import ConfigError
from deburr.report.model import Report
from deburr.report.questions import LEAVE, Choice, Needs, Option, Question, Trial, questions
from deburr.store.record import RunRecord
from deburr.store.runs import RunStore

FIX = "fix"  # the id of the option that ends an alarm
_MAX_TRIALS = 400  # for a whole list; a question after that is tried when it is asked for
_SOURCES_NAMED = 5
_SOURCE_SECTIONS = ("sources", "per_source")


class Answer(NamedTuple):
    """A choice that was checked, with all that it would write."""

    question: Question  # with only the chosen sources
    option: str
    text: str
    settings: Sequence[Setting] = ()
    verdicts: Sequence[Pair] = ()
    trial: Trial | None = None


class Advice:
    """The questions of one run, by one config."""

    def __init__(self, schema: Schema, store: RunStore, run: RunRecord, report: Report) -> None:
        self._schema, self._report = schema, report
        found = questions(store.stored(run), schema, report, all_records=True)
        self._questions = {one.id: one for one in found}
        self._trials = Trials(schema, store.archive, run, found)
        self._unitless = [one for one in found if one.code == "no_unit"]
        for one in self._unitless:
            if rivals := self._rivals(one):
                one.note = (
                    f"The key {one.path!r} is also read for {', '.join(rivals)}. A bare number is"
                    " at most one of these, and may be none: check it before you name a unit."
                )

    def questions(self, tried: int | None) -> list[Question]:
        """All of them, of which the first `tried` have their options, or as many as is quick."""
        for name in list(self._questions)[:tried]:
            if tried is not None or self._trials.cost < _MAX_TRIALS:
                self.question(name)
        return list(self._questions.values())

    def untried(self, name: str) -> Question:
        """A question as it is, without trying its fixes."""
        if (one := self._questions.get(name)) is None:
            raise Conflict("that question is no longer open; load the page again")
        return one

    def question(self, name: str) -> Question:
        if not (one := self.untried(name)).is_tried:
            one.options, one.is_tried = [*self._options(one), *one.options], True
        return one

    def _options(self, question: Question) -> list[Option]:
        if question.kind == "link":
            return _link_options(question)
        if question.kind == "alarm":
            settings = self._alarm_settings(question)
            return [_option(FIX, "Fix the cause", settings, question)] if settings else []
        if question.field in self._schema.fields:
            group = self._trials.group(question, question.field or "")
            if not group and question.code:
                question.note = "Today's config no longer gives this on the archived input; replay."
                return []
            if not question.code:
                question.values = dict.fromkeys(filter(None, (r.raw for r in group.values())), 1)
                question.distinct = len(question.values)
        return [option for option, _ in self._working(question).values()]

    def _rivals(self, question: Question) -> list[str]:
        """The other fields that want a unit for the numbers under the same key."""
        return [
            other.field or ""
            for other in self._unitless
            if other.code == question.code
            and other.path == question.path
            and other.field != question.field
            and not set(other.sources).isdisjoint(question.sources)
        ]

    def _alarm_settings(self, question: Question) -> list[Setting]:
        """The health check has tried this fix on the whole source."""
        if (fix := question.evidence[0].fix) is None:
            return []
        setting, config = Setting(tuple(fix.path), as_written(fix.value), True), self._schema.config
        if setting.path[0] not in _SOURCE_SECTIONS:
            return [setting]
        # Only the entries that change are written, so that the others keep their comments.
        source = question.sources[0]
        entries = applied({}, setting)[0][setting.path[0]][source]["map"]
        return [
            Setting((*config.source_path(source), "map", name), entry, replaces=True)
            for name, entry in entries.items()
            if SourceSpec(map={name: entry}).map[name] != config.source(source).map.get(name)
        ]

    def _working(
        self, question: Question, only: str | None = None
    ) -> dict[str, tuple[Option, Remedy]]:
        found: dict[str, tuple[Option, Remedy]] = {}
        for remedy in Remedies(question, self._schema, self._report, bool(self._rivals(question))):
            first = found[remedy.id][0] if remedy.id in found else None
            if only in (None, remedy.id) and (first is None or _is_partial(first)):
                option = self._tried(question, remedy)
                if option and not (first and _is_partial(option)):
                    found[remedy.id] = option, remedy
        return found

    def _tried(self, question: Question, remedy: Remedy) -> Option | None:
        needs, trials = remedy.needs, {}
        for value in needs.choices if needs and not remedy.stand_in else [remedy.stand_in or ""]:
            with suppress(ConfigError):
                trials[value] = self._trials.outcome(question, remedy, value)
        if not trials:
            return None
        if not all(trial.next_problems for trial in trials.values()):  # some choices do it all
            trials = {value: trial for value, trial in trials.items() if not trial.next_problems}
        option = _option(remedy.id, remedy.label, remedy.settings(UNCHOSEN), question)
        option.trial = max(trials.values(), key=lambda trial: trial.mended)
        if needs:  # an example would suggest a value that nobody has chosen
            option.trial.examples = []
            choices = needs.choices if remedy.stand_in else list(trials)
            option.needs = needs.model_copy(update={"choices": choices})
        return option

    def answer(self, choice: Choice) -> Answer:
        """Check a choice, and try it with its value. Raises ConfigError."""
        question = (self.untried if choice.option == LEAVE else self.question)(choice.question)
        try:
            option = next((one for one in question.options if one.id == choice.option), None)
            if option is None:
                raise ConfigError(f"there is no option {choice.option!r}")
            return self._answer(_narrowed(question, option, choice), option, _value(option, choice))
        except ConfigError as error:
            raise ConfigError(f"{question.title}: {error}") from None

    def _answer(self, question: Question, option: Option, value: str) -> Answer:
        answer = Answer(question, option.id, f"{option.label}: {value}" if value else option.label)
        if option.id == LEAVE:
            return answer
        if question.kind == "link":
            return answer._replace(verdicts=_pairs(question, option, value))
        if question.kind == "alarm":
            return answer._replace(settings=self._alarm_settings(question))
        if not (working := self._working(question, option.id)):
            raise ConfigError("that option does not work for these sources")
        remedy = working[option.id][1]
        trial = self._trials.outcome(question, remedy, value)
        return answer._replace(settings=remedy.settings(value), trial=trial)


def _option(id: str, label: str, settings: list[Setting], question: Question) -> Option:
    is_own = all(one.path[0] in _SOURCE_SECTIONS for one in settings)
    fields = {one.path[3] for one in settings if one.path[2:3] == ("map",) and one.path[3:]}
    fields |= {one.path[1] for one in settings if one.path[0] == "fields"}
    names = question.sources
    sources = ", ".join(names) if len(names) <= _SOURCES_NAMED else f"these {len(names)} sources"
    what = f"the field {', '.join(sorted(fields))}" if fields else "all fields"
    return Option(
        id=id,
        label=label,
        lines=lines_of(settings),
        reach=f"Applies to {what} in {sources if is_own else 'every source'}.",
        by_source=is_own or question.kind == "term",
    )


def _is_partial(option: Option) -> bool:
    return bool(option.trial and option.trial.next_problems)


def _narrowed(question: Question, option: Option, choice: Choice) -> Question:
    if choice.sources is None or set(choice.sources) == set(question.sources):
        return question
    if not choice.sources or set(choice.sources) - set(question.sources):
        raise ConfigError(f"choose from the sources {', '.join(question.sources)}")
    if not option.by_source:
        raise ConfigError("this answer holds for every source, and cannot be given for only some")
    sources = [name for name in question.sources if name in choice.sources]
    return question.model_copy(update={"sources": sources, "has_all_sources": False})


def _value(option: Option, choice: Choice) -> str:
    if (needs := option.needs) is None:
        return ""
    if choice.value in needs.choices:
        return choice.value or ""
    if not (value := " ".join((choice.value or "").split())):
        raise ConfigError(f"this answer needs a value: {needs.prompt}")
    if not needs.free_text:
        raise ConfigError(f"choose from {', '.join(needs.choices)}")
    return value


def _link_options(question: Question) -> list[Option]:
    reach = "Applies to these records only."
    options = [
        Option(id="same", label="They are the same item", reach=reach),
        Option(id="different", label="They are different items", reach=reach),
    ]
    if len(question.ids) > len(options):
        members = [f"{at}. {label}" for at, label in enumerate(question.evidence, 1)]
        needs = Needs(prompt="The record", choices=members)
        options.append(Option(id="apart", label="One does not belong", reach=reach, needs=needs))
    return options


def _pairs(question: Question, option: Option, value: str) -> list[Pair]:
    ids = question.ids
    if option.needs:
        odd = ids[option.needs.choices.index(value)]
        return [(odd, other, "different") for other in ids if other != odd]
    pairs = pairwise(ids) if option.id == "same" else combinations(ids, 2)
    return [(one, other, option.id) for one, other in pairs]
