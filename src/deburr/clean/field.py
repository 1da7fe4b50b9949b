"""A field of the dataset, apart from any source: its type, its columns and its hooks."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from deburr.clean.fields import type_of
from deburr.clean.fields.base import FieldType
from deburr.config.fields import FieldSpec
from deburr.config.model import Config
from deburr.config.parsing import RegionalUnit, ValueParsing, layered
from deburr.config.plugins import Plugins
from deburr.config.vocabulary import load_vocabulary
from deburr.dataset import Column, Kind
from deburr.errors import ParseError
from deburr.locales.place import place_of
from deburr.values.settings import Settings

_TYPE_OPTIONS = [
    "round",
    "per",
    "unit",
    "parts",
    "limits_in",
    "out_of",
    "vocabulary",
    "case",
    "strip_html",
    "pretty_print",
    "assume_unit",
    "find",
    "precision",
    "tense",
]


class Field:
    def __init__(self, name: str, config: Config, plugins: Plugins) -> None:
        self.name, self.config = name, config
        self.spec: FieldSpec = config.fields[name]
        self.type = type_of(self.spec)
        self.location = ("fields", name)
        self._check_options()
        refs, where = (
            self.spec.vocabulary,
            config.origin.describe((*self.location, "vocabulary"), ""),
        )
        self.vocabulary = load_vocabulary(refs, config.base, where) if refs else None
        self.before = plugins.hooks(self.spec.before, (*self.location, "before"))
        self.after = plugins.hooks(self.spec.after, (*self.location, "after"))
        self.reader = lru_cache(maxsize=256)(self._reader)
        self.is_whole = self.spec.round == 0 or self.spec.type == "integer"
        self.effect = self.spec.on_error

    def _check_options(self) -> None:
        for option in _TYPE_OPTIONS:
            value = getattr(self.spec, option)
            if value not in (None, ()) and value is not False and option not in self.type.options:
                message = f"a field of type {self.spec.type} takes no {option}"
                raise self.config.mistake((*self.location, option), message)
        for part in set(self.spec.parts) - self.type.parts.keys():
            message = (
                f"type {self.spec.type} has no {part}; choose from {', '.join(self.type.parts)}"
            )
            raise self.config.mistake((*self.location, "parts"), message)

    @cached_property
    def keeps_raw(self) -> bool:
        if self.spec.compute:
            return False
        entries = (source.map.get(self.name) for source in self.config.sources.values())
        is_rewritten = any(entry and (entry.extract or entry.replace) for entry in entries)
        usual = (
            self.config.keep_raw
            if self.config.output.keep_raw is None
            else self.config.output.keep_raw
        )
        if self.spec.keep_raw is None:
            return usual and (self.type.keeps_raw(self.spec) or is_rewritten)
        return self.spec.keep_raw

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By the name that the type gives each: `value`, `currency`, `raw` and so on."""
        spec, kinds = self.spec, {"value": self.type.kind, **self.type.beside(self.spec)}
        currency = f"{self.name}_currency" if "currency" in kinds and not spec.is_list else None
        is_closed = spec.type == "category" and self.vocabulary and not self.after
        columns = {
            part: Column(
                self.name if part == "value" else f"{self.name}_{part}",
                self._final_kind(kind),
                spec.is_list,
                required=spec.required and part == "value",
                currency_column=currency if kind == "decimal" else None,
                one_of=self.vocabulary.values if self.vocabulary and is_closed else None,
                description=spec.description if part == "value" else "",
            )
            for part, kind in kinds.items()
        }
        return columns | ({"raw": Column(f"{self.name}_raw", "text")} if self.keeps_raw else {})

    def _final_kind(self, kind: Kind) -> Kind:
        return "integer" if kind == "decimal" and self.is_whole else kind

    def settings(self, parsing: ValueParsing) -> Settings:
        assumed = parsing.assume_unit
        if isinstance(assumed, RegionalUnit):
            region = place_of(parsing.locale).region if parsing.locale else None
            assumed = assumed.unit if region and region not in assumed.except_regions else None
        return Settings(
            parsing.locale,
            parsing.currency,
            parsing.tax,
            parsing.decimal,
            parsing.date_order,
            parsing.timezone,
            parsing.base_url,
            unit=self.spec.unit,
            assume_unit=assumed,
            per=self.spec.per,
            whole=self.spec.round == 0,
            find=bool(parsing.find),
            precision=parsing.precision or "day",
            tense=parsing.tense or "past",
            in_file=True,
            words=tuple(self.config.words.items()),
            units=tuple(self.config.units.items()),
        )

    def _reader(self, settings: Settings, key: str | None) -> FieldType:
        try:
            return self._typed(self.type.for_key(key, self.spec, settings))
        except ValueError as error:
            raise self.config.mistake(self.location, str(error)) from None

    @cached_property
    def _typed(self) -> Callable[[Settings], FieldType]:
        return lru_cache(maxsize=256)(
            lambda settings: self.type(self.spec, settings, self.vocabulary)
        )

    @cached_property
    def own_reader(self) -> FieldType:
        """For what the config or a hook supplies, where a dot is the decimal mark."""
        settings = self.settings(layered(self.config, self.spec))
        return self.reader(settings._replace(decimal=".", assume_unit=None, whole=False), None)

    def constant(self, text: str, *location: str) -> Any:
        """A limit or a default from the config, as a value of this field."""
        if self.spec.type in ("url", "gtin", "html", "text"):
            return text
        is_number = self.type.kind == "decimal" and text.lstrip("-").replace(".", "", 1).isdecimal()
        try:
            return (*self.own_reader.read(text, is_number, None), None)[0]
        except ParseError as error:
            raise self.config.mistake((*self.location, *location), str(error)) from None
