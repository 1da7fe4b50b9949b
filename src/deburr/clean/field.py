"""A field of the dataset, and a field as one source gives it."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from deburr.clean.problems import Effect
from deburr.config.base import listed
from deburr.config.fields import FieldSpec
from deburr.config.mistakes import ConfigPath, suggestion
from deburr.config.model import Config
from deburr.config.parsing import Parsing, layered
from deburr.config.plugins import Plugins
from deburr.config.sources import MapSpec, SourceSpec
from deburr.dataset import Column
from deburr.errors import ParseError
from deburr.fields.base import FieldType, ParseContext
from deburr.fields.evaluate import Evaluator
from deburr.fields.setup import configured_type, settings_of
from deburr.kinds import Kind
from deburr.values.settings import Settings
from deburr.values.text import missing_markers, repair_text

_CONTEXTS = 1024  # for which a field keeps the parser


def _keys_of(model: type[Parsing]) -> list[str]:
    return [info.alias or name for name, info in model.model_fields.items()]


class Field:
    """A field apart from any source: its type, its columns and its hooks. Raises ConfigError."""

    def __init__(self, name: str, spec: FieldSpec, config: Config, plugins: Plugins) -> None:
        self.name, self.spec, self.config = name, spec, config
        self.location = ("fields", name)
        self.type = configured_type(
            spec.type, spec.type_options, config.origin, self.location, _keys_of(FieldSpec)
        )
        self.files = self.type.load(config.origin, self.location)
        self.before = plugins.hooks(spec.before, (*self.location, "before"))
        self.after = plugins.hooks(spec.after, (*self.location, "after"))
        self.effect: Effect = spec.on_error
        self._variants = {"{}": self.type}
        self._types: Mapping[str, FieldType] = {}
        self._evaluators = lru_cache(_CONTEXTS)(self._evaluator)

    def link(self, types: Mapping[str, FieldType]) -> None:
        """Let the type meet those of all fields that are read."""
        self._types = types
        self._link(self.type)
        if self.spec.find_in and "find" not in self.type.map_options:
            message = f"a field of type {self.spec.type} takes no find_in"
            raise self.config.mistake((*self.location, "find_in"), message)

    def _link(self, own: FieldType) -> None:
        try:
            own.link(self.name, self._types)
        except ValueError as error:
            raise self.config.mistake(self.location, str(error)) from None

    @property
    def needs(self) -> set[str]:
        """The fields that have to be read before this one."""
        return {name for one in self._variants.values() for name in one.needs}

    @cached_property
    def keeps_raw(self) -> bool:
        spec, config = self.spec, self.config
        if spec.compute or spec.keep_raw is not None:
            return bool(spec.keep_raw and not spec.compute)
        entries = (source.map.get(self.name) for source in config.source_specs.values())
        is_rewritten = any(entry and (entry.extract or entry.replace) for entry in entries)
        is_wanted = config.keep_raw if config.output.keep_raw is None else config.output.keep_raw
        return is_wanted and bool(self.type.keeps_raw or is_rewritten or spec.before or spec.after)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Its columns, by the name that the type gives each: `value`, `currency`, `raw`."""
        spec, kinds = self.spec, {"value": self.type.kind, **self.type.extra_columns}
        currency = f"{self.name}_currency" if "currency" in kinds and not spec.is_list else None
        columns = {
            part: Column(
                self.name if part == "value" else f"{self.name}_{part}",
                self._final_kind(kind),
                spec.is_list,
                required=spec.required and part == "value",
                currency_column=currency if kind == "decimal" else None,
                one_of=self.type.terms if part == "value" and not self.after else None,
                description=spec.description if part == "value" else "",
                scale=self.type.scale if kind == "decimal" else "",
            )
            for part, kind in kinds.items()
        }
        return columns | ({"raw": Column(f"{self.name}_raw", "text")} if self.keeps_raw else {})

    def _final_kind(self, kind: Kind) -> Kind:
        return "integer" if kind == "decimal" and self.type.decimals == 0 else kind

    def settings(self, parsing: Parsing, entry: MapSpec | None = None) -> Settings:
        words = self.config.words | (entry.words if entry else {})
        units = self.config.units | (entry.units if entry else {})
        return settings_of(
            parsing, in_file=True, words=tuple(words.items()), units=tuple(units.items())
        )

    def variant(self, options: Mapping[str, Any], location: ConfigPath) -> str:
        """Set up the type with the options of an entry of `map`, and give that variant's name."""
        for key in options.keys() - self.type.map_options:
            known = [*self.type.map_options, *_keys_of(MapSpec)]
            raise self.config.mistake((*location, key), "unknown key" + suggestion(key, known))
        name = repr(dict(sorted(options.items())))
        if name not in self._variants:
            merged = self.spec.type_options | dict(options)
            if "vocabulary" in options:  # it adds to the field's
                shared = self.spec.type_options.get("vocabulary") or []
                merged["vocabulary"] = [*listed(shared), *listed(options["vocabulary"])]
            self._variants[name] = configured_type(
                self.spec.type, merged, self.config.origin, location
            )
            self.files += self._variants[name].load_variant(
                self.type, self.config.origin, self.location
            )
            self._link(self._variants[name])
            if new := set(self._variants[name].terms or ()) - set(self.type.terms or ()):
                message = f"add the value {min(new)!r} to the field's own vocabulary first"
                raise self.config.mistake((*location, "vocabulary"), message)
        return name

    def evaluator(self, context: ParseContext, variant: str = "{}") -> Evaluator:
        """The parser for a context, shared with all contexts that the type reads alike."""
        try:
            return self._evaluators(self._variants[variant].narrowed(context), variant)
        except ValueError as error:
            raise self.config.mistake(self.location, str(error)) from None

    def _evaluator(self, context: ParseContext, variant: str) -> Evaluator:
        return Evaluator(self._variants[variant].parser(context))

    @cached_property
    def final_context(self) -> ParseContext:
        """For what the config or a hook supplies, where a dot is the decimal mark."""
        settings = self.settings(layered(self.config, self.spec))
        return ParseContext(settings._replace(decimal="."), key=None, is_final=True)

    def constant(self, text: str, *location: str) -> Any:
        """A limit or a default from the config, as a value of this field."""
        try:
            return self.evaluator(self.final_context).parser.constant(text)
        except ParseError as error:
            raise self.config.mistake((*self.location, *location), str(error)) from None


class Rewrite(NamedTuple):
    """What happens to a text between the input and the parser."""

    replace: tuple[tuple[str, str], ...] = ()
    extract: str | None = None
    separator: str | None = None
    missing: frozenset[str] = frozenset()  # the user's own markers, in lower case


@lru_cache(maxsize=256)
def marker_pattern(usual: frozenset[str], own: frozenset[str]) -> str:
    """A pattern for Polars that matches these missing markers in any case."""
    escaped = (re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text) for text in sorted(usual | own))
    return f"(?i)^(?:{'|'.join(escaped)})$"


class SourceField:
    """A field with one source's settings and entry of `map`. Raises ConfigError."""

    def __init__(self, field: Field, source: SourceSpec, source_name: str) -> None:
        self.field = field
        self.entry = entry = source.map.get(field.name)
        parsing = layered(source, field.spec, *filter(None, [entry]))
        self.settings = field.settings(parsing, entry)
        self.rewrite = Rewrite(
            tuple(entry.replace.items()) if entry else (),
            entry.extract if entry else None,
            parsing.separator if field.spec.is_list else None,
            frozenset(repair_text(marker).lower() for marker in parsing.missing),
        )
        location = (*field.config.source_path(source_name), "map", field.name)
        self._variant = field.variant(entry.type_options, location) if entry else "{}"
        self._finding = self._variant
        self.evaluator = lru_cache(_CONTEXTS)(self._evaluator)
        if field.spec.find_in:
            options = (entry.type_options if entry else {}) | {"find": True}
            if "assume_unit" in field.type.map_options:  # a bare number there is another field's
                options["assume_unit"] = None
            self._finding = field.variant(options, location)
            self.evaluator("", (), False, None, finds=True)
        parser = self.evaluator(
            "", (), False, None
        ).parser  # a mistake shows before any file is read
        self.names_unit = lru_cache(_CONTEXTS)(parser.names_unit)

    @property
    def markers(self) -> str:
        return marker_pattern(missing_markers(self.settings.locale), self.rewrite.missing)

    def _evaluator(
        self,
        key: str | None,
        conventions: tuple[tuple[str, str], ...],
        is_final: bool,
        sibling: str | None,
        finds: bool = False,
    ) -> Evaluator:
        settings = self.settings._replace(decimal=".") if is_final else self.settings
        context = ParseContext(settings, key, conventions, sibling, is_final)
        return self.field.evaluator(context, self._finding if finds else self._variant)
