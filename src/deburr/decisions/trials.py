"""Tries a fix by cleaning some of its question's records with the edited config."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl

from deburr.clean.batch import SourceRecords, clean_batch
from deburr.clean.schema import Schema
from deburr.config.edit import Setting, applied
from deburr.config.load import config_from_data
from deburr.config.mistakes import Origin
from deburr.decisions.remedies import Remedy
from deburr.decisions.samples import Sample, SourceSamples, samples_of, word_pattern
from deburr.errors import ConfigError, ParseError
from deburr.report.questions import Question, Trial
from deburr.report.questions.causes import ANSWERABLE_CODES
from deburr.store.archive import Archive
from deburr.store.record import RunRecord, by_source
from deburr.values.decimals import unpadded

_SOURCES = 3  # of a question, on which a fix is tried
_LEXICON_COST = 10  # a new word has the parser build its lexicon again
_FAR = 10  # times the least or the greatest of a field's other values
_EXAMPLES, _LONGEST = 3, 120
# These keys do not change what a field makes of a text.
_LATER = {"preset", "id", "dedup", "link", "outliers", "checks", "health", "output"}


class Reading(NamedTuple):
    """What one field made of one record."""

    raw: str | None
    parts: dict[str, Any]  # the value and the columns beside it, where they are not null
    problems: list[tuple[str, str]]  # each as its code and effect
    shown: str

    @property
    def is_read(self) -> bool:
        return "value" in self.parts and all(effect == "warn" for _, effect in self.problems)


class Trials:
    """The trials for the questions of one run, by one config."""

    def __init__(
        self, schema: Schema, archive: Archive, run: RunRecord, questions: Sequence[Question]
    ) -> None:
        self._schema, self._archive, self._run, self._questions = schema, archive, run, questions
        self._data = schema.config.model_dump(by_alias=True, exclude_unset=True, warnings=False)
        self._samples: dict[str, SourceSamples] = {}
        self._before: dict[tuple[str, ...], list[Reading]] = {}
        self.cost = 0  # so far, in plain trials

    def group(self, question: Question, field: str) -> dict[int, Reading]:
        """The sampled records that have the question's cause today, by their position."""
        samples, readings = self._sampled(question), self._unedited(question, field)
        is_group = [own for _, one, own in samples for _ in range(one.items.batch.height)]
        pattern = word_pattern(question.subject)
        texts = {place.value for places in question.places.values() for place in places}

        def has_cause(one: Reading) -> bool:
            if question.code:
                is_ours = not question.subject or None in texts or (one.raw or "")[:200] in texts
                is_item = one.raw and any(text and text in one.raw for text in texts)  # of a list
                return bool(is_ours or is_item) and question.code in dict(one.problems)
            if question.kind == "unmapped_key":
                return "value" not in one.parts
            if question.kind == "currency":
                return one.is_read and "currency" not in one.parts
            return bool(pl.Series([one.raw or ""]).str.contains(pattern)[0])

        return {at: one for at, one in enumerate(readings) if is_group[at] and has_cause(one)}

    def outcome(self, question: Question, remedy: Remedy, value: str) -> Trial:
        """Raises ConfigError where the fix is invalid, mends nothing or harms other records."""
        field = remedy.target(value) if remedy.target else question.field or ""
        group, before = self.group(question, field), self._unedited(question, field)
        after = self._cleaned(question, field, remedy.settings(value))
        mended = [at for at in group if _is_mended(after[at], question, remedy)]
        if remedy.may_change:  # a word that is taken for a label can leave any number behind
            mended = [at for at in mended if _is_like_others(after[at], before)]
        if remedy.id == "map" and _is_stray_address(mended, after, before, self._schema, field):
            mended = []
        uncovered = [] if mended else _uncovered(group, after, question, remedy)
        # Text takes any key, but a key that another type mostly refuses is not that field's.
        if not (mended or uncovered) or (remedy.target and 2 * len(mended) <= len(group)):
            raise ConfigError(f"it mends {len(mended)} of the {len(group)} records that were tried")
        for at, (old, new) in enumerate(zip(before, after, strict=True)):
            is_same = remedy.may_change or old.parts.items() <= new.parts.items()
            if old.is_read and at not in group and not (new.is_read and is_same):
                raise ConfigError(f"it would change {old.raw!r} from {old.shown} to {new.shown}")
        pairs = {(group[at].raw or "")[:_LONGEST]: after[at].shown[:_LONGEST] for at in mended}
        examples = [] if remedy.target else list(pairs.items())[:_EXAMPLES]  # a key may be private
        return Trial(
            tried=len(group), mended=len(mended), examples=examples, next_problems=uncovered
        )

    def _sampled(self, question: Question) -> list[tuple[str, Sample, bool]]:
        """Each with its source, and whether it was taken for the question."""
        samples = []
        for source in question.sources[:_SOURCES]:
            if source not in self._samples:
                files = by_source(self._run.inputs).get(source, [])
                own = [q for q in self._questions if source in q.sources and q.kind != "alarm"]
                self._samples[source] = samples_of(self._schema, self._archive, files, own)
            groups, others = self._samples[source]
            samples += [(source, one, True) for one in groups.get(question.id, ())]
            samples += [(source, one, False) for one in others]
        return samples

    def _unedited(self, question: Question, field: str) -> list[Reading]:
        key = (question.id, field, *question.sources)
        if key not in self._before:
            self._before[key] = self._cleaned(question, field, [])
        return self._before[key]

    def _cleaned(self, question: Question, field: str, settings: list[Setting]) -> list[Reading]:
        samples = self._sampled(question)
        if not samples:
            return []
        is_slow = any(setting.path[-2:-1] in (("words",), ("units",)) for setting in settings)
        self.cost += _LEXICON_COST if is_slow else 1
        schema = self._edited(field, question.sources[:_SOURCES], settings)
        try:
            result = clean_batch(
                schema,
                [
                    SourceRecords(name, [one.records(schema)], self._run.conventions.get(name, {}))
                    for name, one, _ in samples
                ],
            )
        except ParseError as error:  # of a wrapper's fetch time
            raise ConfigError(str(error)) from None
        own, rows = schema.fields.get(field), result.rows
        names = {part: column.name for part, column in own.columns.items()} if own else {}
        names = {p: n for p, n in (names or {"value": field}).items() if p != "raw" and n in rows}
        raw = result.raw[field].to_list() if field in result.raw else [None] * rows.height
        problems: list[list[tuple[str, str]]] = [[] for _ in raw]
        if result.problems is not None:
            listed = result.problems.filter(field=field).select("row", "code", "effect")
            for at, code, effect in listed.iter_rows():
                problems[at].append((code, effect))
        columns = {part: rows[name].to_list() for part, name in names.items()}
        scale = own.type.scale if own else ""
        scale = f"per {scale}" if own and own.type.is_price and scale else scale
        parts = (
            {p: c[at] for p, c in columns.items() if c[at] is not None} for at in range(len(raw))
        )
        return [
            Reading(text, values, found, _shown(values, scale))
            for text, values, found in zip(raw, parts, problems, strict=True)
        ]

    def _edited(self, field: str, sources: list[str], settings: list[Setting]) -> Schema:
        """The schema with these settings, of only these sources and the fields that matter."""
        config, needed = self._schema.config, self._needed(field)
        section = config.source_path("")[0]
        data = {key: value for key, value in self._data.items() if key not in _LATER}
        data["fields"] = {name: spec for name, spec in data["fields"].items() if name in needed}
        data[section] = {
            name: spec | {"map": {k: v for k, v in spec.get("map", {}).items() if k in needed}}
            for name, spec in data.get(section, {}).items()
            if name in sources
        }
        for setting in settings:
            if setting.path[0] != section or setting.path[1] in sources:
                data, _ = applied(data, setting)
        return Schema(config_from_data(data, origin=Origin(config.base)))

    def _needed(self, name: str) -> set[str]:
        """A field and those that can change its value. A hook can change any."""
        schema, fields = self._schema, self._schema.fields
        if name not in fields:
            return self._needed(schema.read_fields[0].name) if schema.read_fields else set(fields)
        has_hooks = schema.after or any(one.before or one.after for one in fields.values())
        if has_hooks or fields[name].spec.compute:
            return set(fields)
        needed, waiting = set[str](), [name]
        while waiting:
            own = fields[waiting.pop()]
            needed.add(own.name)
            waiting += (
                other.name
                for other in schema.read_fields
                if other.name not in needed
                and (
                    other.name in (*own.needs, *own.type.leaves_out, *own.spec.find_in)
                    or (own.name in other.needs and own.spec.find_in)
                    or (own.type.sharing_codes and other.spec.type == own.spec.type)
                )
            )
        return needed


def _is_mended(reading: Reading, question: Question, remedy: Remedy) -> bool:
    if remedy.gives_value:
        return reading.is_read and question.code not in dict(reading.problems)
    effects = {effect for _, effect in reading.problems}
    return "reject" not in effects and (question.effect == "reject" or "blank" not in effects)


def _uncovered(
    group: dict[int, Reading], after: list[Reading], question: Question, remedy: Remedy
) -> list[str]:
    """The problems that the cause hid, where the fix ends it and each of them can be answered."""
    if not (remedy.gives_value and question.code) or remedy.target or remedy.may_change:
        return []
    left = [{code for code, _ in after[at].problems} for at in group]
    answerable = ANSWERABLE_CODES - {question.code}
    return sorted({code for codes in left if codes <= answerable for code in codes})


def _is_stray_address(
    mended: list[int], after: list[Reading], before: list[Reading], schema: Schema, field: str
) -> bool:
    """Whether web addresses would fill a field that is not for them and has none so far."""

    def is_address(one: Reading) -> bool:
        return (one.raw or "").startswith(("http://", "https://"))

    is_expected = schema.fields[field].type.is_verbatim or any(map(is_address, before))
    return not is_expected and all(is_address(after[at]) for at in mended)


def _is_like_others(reading: Reading, others: list[Reading]) -> bool:
    value = reading.parts["value"]
    usual = [one.parts["value"] for one in others if one.is_read]
    if not usual or not isinstance(value, Decimal | int):
        return True
    low, high = min(usual), max(usual)
    return bool(low <= 0 or low / _FAR <= value <= high * _FAR)


def _shown(parts: dict[str, Any], scale: str) -> str:
    if "value" not in parts:
        return "no value"
    leads = {"max": "to ", "per": "per ", "tax": "tax ", "count": "for "}
    words = [f"{leads.get(part, '')}{unpadded(value)}" for part, value in parts.items()]
    return " ".join([*words, scale]).strip()
