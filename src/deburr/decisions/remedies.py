"""The fixes that may settle a question. None is shown until `trials` has found that it works."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import polars as pl

from deburr.clean.read_location import rewritten_text
from deburr.clean.schema import Schema
from deburr.config.edit import Setting, as_written
from deburr.config.paths import levels_up
from deburr.config.vocabulary import RESERVED_KEYS
from deburr.decisions.prompts import CURRENCY, DAYS, HOURS, LOCALE, PERIODS, PROMPTS, Prompt
from deburr.errors import ConfigError
from deburr.fields.base import FieldType, Fix
from deburr.report.model import Report
from deburr.report.questions import Needs, Question
from deburr.report.questions.causes import SPLIT_CODES, TEXT_CODES
from deburr.values.text import repair_text, spaced_key
from deburr.values.units import units_for

UNCHOSEN = "…"  # stands in the lines for a value that is still to choose
_FEW_VALUES = 10  # that are worth listing under `missing`
_MAX_PICKS = 12  # keys or fields that are tried for one question
_NEW_TYPES = (
    "text",
    "integer",
    "number",
    "money",
    "quantity",
    "date",
    "datetime",
    "url",
    "boolean",
)
_UNITS = ("piece", "g", "kg", "ml", "l", "cm", "m", "km", "mile", "minute", *PERIODS)
_AMOUNT_MEANINGS = ("label", "about", "from", "up_to")
_PRICE_MEANINGS = (*_AMOUNT_MEANINGS, "tax_included", "tax_excluded", *PERIODS)
_DATE_MEANINGS = ("label", "ago", "today", "yesterday", "tomorrow", "now")


@dataclass(frozen=True)
class Remedy:
    """A possible fix. Of several with one id, the first that works is offered."""

    id: str
    label: str
    settings: Callable[[str], list[Setting]]  # from the chosen value
    needs: Needs | None = None
    stand_in: str | None = None  # tried in the place of a typed value; else each choice is tried
    gives_value: bool = True  # else it only keeps the record, or ends a warning
    may_change: bool = False  # values that were read before may now be read otherwise
    target: Callable[[str], str] | None = None  # the field that it fills from an unmapped key


class Remedies:
    """The fixes for one question, in the sources that it names."""

    def __init__(
        self, question: Question, schema: Schema, report: Report, shares_key: bool = False
    ) -> None:
        self._shares_key = shares_key  # other fields ask the same about the same texts
        self._question, self._schema, self._report = question, schema, report
        self._name = question.field or ""
        self._field = schema.fields.get(self._name)

    def __iter__(self) -> Iterator[Remedy]:
        question = self._question
        if question.kind == "unmapped_key":
            yield from self._for_key()
            return
        if self._shares_key:
            yield from self._not_stated()
        if question.kind == "currency" and not question.code:
            yield self._typed(CURRENCY)
        yield from self._for_term() if question.kind == "term" else self._from_parser()
        yield from map(self._typed, PROMPTS.get(question.code, ()))
        if self._field is None:
            return
        if question.code == "required":
            yield from self._for_absent()
        if question.kind == "period":
            yield from self._for_period()
        if question.kind == "currency":
            yield from self._for_sign()
        meanings = self._for_word() if question.subject and question.code != "required" else ()
        both = meanings, self._without_value()
        yield from chain(*(both[::-1] if question.kind == "no_value" else both))

    def _at(self, level: str, keys: Sequence[str], value: Any) -> list[Setting]:
        """The setting at `top`, on the `field`, on each `source`, or in each source's `map`."""
        if isinstance(value, dict):  # so that the other keys there stay
            return [one for k, v in value.items() for one in self._at(level, (*keys, k), v)]
        places: list[tuple[str, ...]] = [("fields", self._name) if level == "field" else ()]
        if level in ("source", "map"):
            below = ("map", self._name) if level == "map" and self._field else ()
            places = [(*self._schema.config.source_path(n), *below) for n in self._question.sources]
        return [Setting((*place, *keys), as_written(value)) for place in places]

    def _typed(self, typed: Prompt) -> Remedy:
        choices = list(typed.choices())
        is_free = bool(typed.stand_in) or typed is LOCALE
        return Remedy(
            typed.key,
            typed.label,
            lambda value: self._at(typed.level, [typed.key], value),
            Needs(prompt=typed.prompt, choices=choices, free_text=is_free),
            typed.stand_in,
        )

    def _not_stated(self) -> Iterator[Remedy]:
        """Stop reading a field that got no value at all from its key."""
        stats = (self._report.sources[n].fields.get(self._name) for n in self._question.sources)
        if not any(one and one.filled for one in stats):
            label = f"This is not {self._name}: leave that empty"
            yield replace(
                _fixed("unread", label, self._at("map", ["value"], "")), gives_value=False
            )

    def _from_parser(self) -> Iterator[Remedy]:
        for fix in self._question.evidence:
            if not fix.is_example:
                is_own = self._field and fix.keys[0] in self._field.type.map_options
                settings = self._at("map" if is_own else fix.level, fix.keys, fix.value)
                yield _fixed(_id_of(fix), fix.label, settings)
        if self._question.code == "ambiguous_currency" and not self._question.evidence:
            yield self._typed(CURRENCY)

    def _for_sign(self) -> Iterator[Remedy]:
        """Spell the sign out, where `currency` would also change the source's other prices."""
        units = units_for(
            self._schema.source(self._question.sources[0]).fields[self._name].settings
        )
        tokens = (token for text in self._question.values for token in units.cut(repair_text(text)))
        signs = sorted({token.text for token in tokens if "currency" in token}, key=len)[::-1]
        pattern = "|".join(map(pl.escape_regex, signs))
        for fix in self._question.evidence if signs else ():
            settings = self._at("map", ["replace", pattern], f" {fix.value} ")
            yield _fixed(_id_of(fix), fix.label, settings)

    def _for_term(self) -> Iterator[Remedy]:
        question, own = self._question, self._field and self._field.type
        if not (own and own.known and own.terms and question.evidence):
            return
        known, term = own.known, question.subject
        is_shared = question.has_all_sources and question.code == "unknown_term"

        def settings(typed: str) -> list[Setting]:
            value = typed if typed in known.values else known.lookup(typed) or repair_text(typed)
            if value in (*RESERVED_KEYS, "<<", ""):  # these would be read as settings
                raise ConfigError(f"{typed!r} cannot be a value; choose another name")
            if is_shared:
                return self._at("field", ["vocabulary", value], [term])
            new = [] if value in known.values else self._at("field", ["vocabulary", value], [])
            return new + self._at("map", ["vocabulary", value], [term])

        for fix in question.evidence:
            if (value := fix.keys[-1]) in known.values:
                yield _fixed(f"means-{value}", f"It means {value}", settings(value))
        needs = Needs(prompt="A value, or a new one", choices=list(own.terms), free_text=True)
        yield Remedy("means", "Say what it means", settings, needs, own.terms[0])
        if question.code == "unknown_term":
            yield Remedy("new", "It is a value of its own", lambda _: settings(term))

    def _for_period(self) -> Iterator[Remedy]:
        if not (self._field and (own := self._field.type).is_price):
            return
        if self._question.code not in ("wrong_period", "unexpected_period"):
            return
        for rounds in (True, False) if own.decimals is None else (False,):
            cents = self._at("field", ["round"], 2) * rounds
            end = ", rounded to cents" * rounds
            if per := own.expected_per:
                settings = self._converting(own, per) + cents
                yield _fixed("convert", f"Convert to a price per {per}{end}", settings)
                for week in (HOURS, DAYS):
                    yield self._converting_work(week, settings, f"a price per {per}{end}")
                continue
            yield Remedy(
                "convert",
                f"Convert to the period of the prices that name none{end}",
                lambda per, cents=cents: (  # type: ignore[misc]
                    self._at("field", ["per"], per) + self._converting(own, per) + cents
                ),
                Needs(prompt="They are per", choices=list(PERIODS)),
            )

    def _converting(self, own: FieldType, per: str) -> list[Setting]:
        """With all of `convert`, since a config's replaces its preset's."""
        terms = own.conversion.model_dump(exclude_none=True) if own.conversion else {}
        return self._at("field", ["convert"], terms | {"per": per})

    def _converting_work(self, week: Prompt, settings: list[Setting], result: str) -> Remedy:
        """Pay by the hour or day needs the length of a week."""
        typed = self._typed(week)
        return replace(
            typed,
            id="convert",
            label=f"Convert to {result}",
            settings=lambda value: settings + typed.settings(value),
        )

    def _for_word(self) -> Iterator[Remedy]:
        assert self._field
        question, own = self._question, self._field.type
        word = question.subject
        if question.code == "unknown_unit":
            yield Remedy(
                "unit",
                f"Say how much one {word!r} is",
                lambda size: self._at("map", ["units", word], size),
                Needs(
                    prompt="A number and a unit", choices=[f"1 {u}" for u in _UNITS], free_text=True
                ),
            )
        elif question.code == "not_a_boolean":
            for meaning, label in (("true", "It means yes"), ("false", "It means no")):
                yield _fixed(meaning, label, self._at("map", ["words", word], meaning))
        elif question.code == "no_value" and own.kind in ("decimal", "integer"):
            yield _fixed("zero", "It means zero", self._at("map", ["words", word], "zero"))
        elif question.kind == "unread_word":
            amounts = _PRICE_MEANINGS if own.is_price else _AMOUNT_MEANINGS
            meanings = _DATE_MEANINGS if own.kind in ("date", "datetime") else amounts
            needs = Needs(
                prompt="A meaning; a label says nothing of the value", choices=[*meanings]
            )
            yield Remedy("word", f"Say what {word!r} means", self._meaning, needs, may_change=True)

    def _meaning(self, meaning: str) -> list[Setting]:
        """A word's meaning, with what the field needs to keep it."""
        assert self._field
        own, part = self._field.type, None
        settings = self._at("map", ["words", self._question.subject], meaning)
        if meaning in ("from", "up_to"):
            part = "bound"
        elif meaning in PERIODS and own.is_price and meaning != own.expected_per:
            if own.expected_per:
                return settings + self._converting(own, own.expected_per)
            part = "per"
        parts = getattr(own, "parts", ())
        is_new = part and part not in parts
        return settings + (self._at("field", ["parts"], [*parts, part]) if is_new else [])

    def _without_value(self) -> Iterator[Remedy]:
        assert self._field
        question, is_reject = self._question, self._question.effect == "reject"
        if question.effect not in ("reject", "blank") or self._field.spec.required:
            return
        texts = pl.Series(list(map(repair_text, question.values)), dtype=pl.String)
        is_words = question.code in TEXT_CODES or (
            question.kind == "other" and not texts.str.contains(r"\d").any()
        )
        is_listable = is_words or (is_reject and len(texts) <= _FEW_VALUES)
        if is_listable and 0 < len(texts) == question.distinct:
            label = "It means no value" if question.subject else "These texts mean no value"
            settings = [self._markers(source, texts) for source in question.sources]
            yield replace(_fixed("missing", label, settings), gives_value=False)
        if is_reject and not (question.code in SPLIT_CODES and question.subject):
            label = f"Keep the record without the value, whenever its problem is {question.code}"
            settings = self._at("map", ["blank"], [question.code])
            yield replace(_fixed("blank", label, settings), gives_value=False)

    def _markers(self, source: str, texts: pl.Series) -> Setting:
        """`missing` is compared with the text that `replace` and `extract` leave."""
        own = self._schema.source(source).fields.get(self._name)
        texts = rewritten_text(texts, own.rewrite).str.strip_chars() if own else texts
        path = (*self._schema.config.source_path(source), "map", self._name, "missing")
        return Setting(path, list({text.lower(): text for text in texts.drop_nulls()}.values()))

    def _for_absent(self) -> Iterator[Remedy]:
        reports = (self._report.sources[name] for name in self._question.sources)
        keys = [levels_up(key)[1] for report in reports for key in report.unmapped_keys]
        yield Remedy(
            "key",
            "It stands under another key",
            lambda key: self._at("map", ["aliases"], [key]),
            Needs(prompt="The key", choices=_most_alike(self._name, keys)),
            target=lambda _: self._name,
        )
        if self._question.effect == "reject":
            settings = self._at("field", ["required"], "false")
            yield replace(_fixed("optional", "Keep such records", settings), gives_value=False)

    def _for_key(self) -> Iterator[Remedy]:
        key, config = levels_up(self._question.subject)[1], self._schema.config
        sources = self._question.sources
        gaps = [
            field.name
            for field in self._schema.read_fields
            for own in (self._report.sources[source] for source in sources)
            if field.name in own.fields
            and own.fields[field.name].filled < own.read - own.duplicates
        ]
        yield Remedy(
            "map",
            "Read it into a field, where that has no value",
            lambda name: [
                Setting((*config.source_path(source), "map", name, "aliases"), [key])
                for source in sources
            ],
            Needs(prompt="The field", choices=_most_alike(key, gaps)),
            target=lambda name: name,
        )
        name = re.sub(r"\W+", "_", spaced_key(key)).strip("_").lower() or "field"
        while name in self._schema.columns:
            name += "_2"

        def new_field(kind: str) -> list[Setting]:
            spec = {"type": kind, "aliases": [key], "on_error": "blank"}
            return [Setting(("fields", name), spec)]

        needs = Needs(prompt="Its type", choices=list(_NEW_TYPES))
        yield Remedy("add", f"Add it as the field {name}", new_field, needs, target=lambda _: name)


def _fixed(id: str, label: str, settings: list[Setting]) -> Remedy:
    return Remedy(id, label, lambda _: settings)


def _id_of(fix: Fix) -> str:
    value = fix.value[-1] if isinstance(fix.value, list) else fix.value
    return f"{fix.keys[0]}-{value}" if isinstance(value, str) else fix.keys[0]


def _most_alike(name: str, others: list[str]) -> list[str]:
    from rapidfuzz import process, utils

    distinct = list(dict.fromkeys(others))
    found = process.extract(name, distinct, processor=utils.default_process, limit=_MAX_PICKS)
    return [one[0] for one in found]
