"""A config, made ready to clean with: its fields, rules and keys, and each source's share."""

import pickle
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from deburr.clean.convert import converters
from deburr.clean.fetch_time import FetchTime, fetch_time_field
from deburr.clean.field import Field, SourceField
from deburr.clean.keys import Keys
from deburr.clean.rules import Rules
from deburr.clean.schema_org import paths_for
from deburr.config.model import Config
from deburr.config.paths import UP, Key, fold_key, levels_up, steps_of
from deburr.config.plugins import Plugins
from deburr.config.rates import Rates
from deburr.config.verdicts import Verdicts
from deburr.dataset import Column
from deburr.locales.site_words import key_names

ORIGIN = (
    Column("_source", "text", required=True),
    Column("_file", "text"),
    Column("_row", "integer", required=True, description="The record's number in its file, from 1"),
    Column(
        "_item", "integer", required=True, description="The item's number in its record, from 1"
    ),
    Column("_fetched_at", "datetime"),
    Column("_warnings", "text", is_list=True, required=True),
)


class Schema:
    """All that is needed to clean a batch. It never changes, so threads share it.

    Building it raises ConfigError for all that can be known to be wrong without data.
    """

    def __init__(self, config: Config) -> None:
        self.config, self._token = config, uuid4()
        self.plugins = plugins = Plugins(config)
        self.fields = {n: Field(n, spec, config, plugins) for n, spec in config.fields.items()}
        # The fields that are read from the input. Those with hooks may fill the rest, so go first.
        self.read_fields = sorted(
            (field for field in self.fields.values() if not field.spec.compute),
            key=lambda field: not (field.before or field.after),
        )
        types = {field.name: field.type for field in self.read_fields}
        for field in self.fields.values():
            field.link(types)
        self.rates = Rates(config)
        self.verdicts = Verdicts(config)
        self.converters = converters(self.fields, self.rates)
        self.fetch_time = fetch_time_field(config, plugins)
        self.before = plugins.hooks(config.before, ("before",))
        self.after = plugins.hooks(config.after, ("after",))
        self.columns = self._columns()
        self.output_columns = [*self.columns.values(), *self._later_columns()]
        self.rules = Rules(config, self.fields, self.columns)
        self.keys = Keys(config, self.fields)
        self._sources = {name: SourceSchema(self, name) for name in ("", *config.source_specs)}
        self.read_fields = self._in_order(self.read_fields)
        self._check()
        # As they were read: a file may change or go while this schema is in use.
        self.contents = {path: path.read_bytes() for path in self.files if path.exists()}

    def __reduce__(self) -> tuple[Any, ...]:
        """Let another process build its own, once."""
        return _rebuilt, (self._token, pickle.dumps(self.config))

    @property
    def runs_user_code(self) -> bool:
        own = (
            field.before or field.after or not type(field.type).__module__.startswith("deburr.")
            for field in self.fields.values()
        )
        return bool(self.config.plugins or self.before or self.after or any(own))

    @property
    def files(self) -> list[Path]:
        """The user's files that this was built from."""
        origin, of_fields = self.config.origin, chain(*(f.files for f in self.fields.values()))
        paths = [origin.path, *origin.files, *of_fields, *self.plugins.files, self.rates.path]
        return list(dict.fromkeys(filter(None, [*paths, self.verdicts.path])))

    def source(self, name: str) -> "SourceSchema":
        """The sources that the config does not list all share one."""
        return self._sources.get(name) or self._sources[""]

    def _in_order(self, fields: list[Field]) -> list[Field]:
        """The fields in their order, but each after those whose values it needs."""
        waiting, ordered = {field.name: field for field in fields}, []
        while waiting:
            ready = next((f for f in waiting.values() if f.needs.isdisjoint(waiting)), None)
            if ready is None:
                message = f"within and without make a circle among {', '.join(waiting)}"
                raise self.config.mistake(("fields", next(iter(waiting))), message)
            ordered.append(waiting.pop(ready.name))
        return ordered

    def _columns(self) -> dict[str, Column]:
        columns: dict[str, Column] = {}
        for field in self.fields.values():
            for column in field.columns.values():
                if columns.setdefault(column.name, column) is not column:
                    raise self.config.mistake(
                        field.location, f"two columns would be called {column.name}"
                    )
        if "keep" in (
            self.config.extra,
            *(source.extra for source in self.config.source_specs.values()),
        ):
            columns["_extra"] = Column("_extra", "json", description="The keys that no field takes")
        has_each = any(spec.each for spec in (self.config, *self.config.source_specs.values()))
        return columns | {one.name: one for one in ORIGIN if has_each or one.name != "_item"}

    def _later_columns(self) -> Iterator[Column]:
        """The columns that the stages after cleaning add."""
        yield Column("_id", "text", required=True, description="The same from night to night")
        yield Column("_first_seen", "datetime")
        if self.config.link:
            yield Column(
                "_group", "text", required=True, description="Shared by the records of one item"
            )
            yield Column("_match_score", "decimal")
        if self.config.health.on_failure == "keep_last":
            yield Column("_stale", "boolean", required=True, description="From an earlier run")

    def _check(self) -> None:
        for name, field in self.fields.items():
            if field.spec.default is not None:
                field.constant(field.spec.default, "default")
            if name in self.config.outliers and (
                field.spec.is_list or field.type.kind != "decimal"
            ):
                raise self.config.mistake(("outliers", name), "only a number can be an outlier")


@lru_cache(maxsize=4)
def _rebuilt(token: UUID, config: bytes) -> Schema:
    return Schema(pickle.loads(config))


class SourceSchema:
    """The fields as one source gives them, and where it has its fetch time."""

    def __init__(self, schema: Schema, name: str) -> None:
        self.spec = schema.config.source(name)
        self.fields = {
            field.name: SourceField(field, self.spec, name) for field in schema.read_fields
        }
        try:
            self.fetch_time = FetchTime(schema.fetch_time, self.spec)
        except ValueError as error:
            location = (*schema.config.source_path(name), "fetched_at") if name else ("fetched_at",)
            raise schema.config.mistake(location, str(error)) from None

    @cached_property
    def named_keys(self) -> frozenset[str]:
        """Every key that the source may read, folded."""
        fields = (own.field for own in self.fields.values())
        names = [
            name
            for field in fields
            for name in (field.name, *field.spec.aliases, *field.spec.find_in)
        ]
        names += (name for entry in self.spec.map.values() for name in entry.aliases)
        paths = [
            *self._paths(),
            *paths_for(tuple(names)),
            self.spec.each or "",
            self.spec.fetched_at or "",
        ]
        steps = (step for path in paths for step in steps_of(levels_up(path)[1]))
        keys = (step.name for step in steps if isinstance(step, Key))
        return frozenset(map(fold_key, (*names, *paths, *keys)))

    @cached_property
    def wrapper_keys(self) -> frozenset[str]:
        """The folded keys that a file's wrapper may give its records."""
        named = self.named_keys if self.spec.each else ()
        asked = (path for path in self._paths() if path.startswith(UP))
        return frozenset(map(fold_key, (*key_names("currency"), *asked, *named)))

    def _paths(self) -> list[str]:
        return [path for entry in self.spec.map.values() for path in (*entry.paths, *entry.join)]
