"""The whole config."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PrivateAttr

from deburr.config import DEFAULT_STORE
from deburr.config.base import HookName, Lower, OneOrMore, Text
from deburr.config.dedup import DedupEntry, DedupSpec, LinkSpec
from deburr.config.fields import FieldEntry
from deburr.config.health import HealthEntry, HealthSpec, OutlierSpec
from deburr.config.mistakes import ConfigPath, Origin
from deburr.config.output import OutputSpec
from deburr.config.sources import SourceDefaults, SourceEntry, SourceSpec
from deburr.errors import ConfigError


class Config(SourceDefaults):
    preset: str | None = None
    sources: dict[str, SourceEntry] = {}
    per_source: dict[str, SourceSpec] = {}  # settings for sources that are named after their files
    fields: dict[str, FieldEntry] = {}
    checks: dict[str, Text] = {}
    dedup: DedupEntry = DedupSpec.model_construct()
    output: OutputSpec = OutputSpec.model_construct()
    store: Text = DEFAULT_STORE
    keep_raw: bool = True
    words: dict[str, Lower[str]] = {}
    units: dict[str, str] = {}
    rates: str | dict[str, Text] | None = None
    hours_per_week: Annotated[Decimal, Field(gt=0, le=7 * 24)] | None = None
    days_per_week: Annotated[Decimal, Field(gt=0, le=7)] | None = None
    plugins: OneOrMore[str] = ()
    before: OneOrMore[HookName] = ()
    after: OneOrMore[HookName] = ()
    id: OneOrMore[str] = ()
    link: LinkSpec | None = None
    outliers: dict[str, OutlierSpec] = {}
    health: HealthEntry = HealthSpec.model_construct()

    _origin: Origin = PrivateAttr(default_factory=Origin)

    @property
    def origin(self) -> Origin:
        return self._origin

    def model_post_init(self, context: Any) -> None:
        if isinstance(context, Origin):
            self._origin = context

    @property
    def base(self) -> Path:
        """The folder that relative paths start from."""
        return self._origin.base

    def mistake(self, location: ConfigPath, message: str) -> ConfigError:
        return ConfigError(self._origin.describe(location, message))

    @property
    def source_specs(self) -> dict[str, SourceSpec]:
        """The sources that have settings of their own."""
        return self.sources or self.per_source

    def source_path(self, name: str) -> tuple[str, str]:
        """Where a source's own settings stand, or would."""
        return "sources" if self.sources else "per_source", name

    def source(self, name: str) -> SourceSpec:
        """A source's settings over the top-level ones. A name that is not listed gets those."""
        own = self.source_specs.get(name) or SourceSpec.model_construct()
        inherited = {
            key: getattr(self, key)
            for key in SourceDefaults.model_fields
            if getattr(own, key) is None
        }
        return own.model_copy(update=inherited | {"missing": self.missing + own.missing})
