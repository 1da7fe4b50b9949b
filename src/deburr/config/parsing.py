"""The settings that say how a site writes its values."""

from typing import Annotated, Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from babel.core import get_global
from pydantic import AfterValidator, ConfigDict

from deburr.config.base import Lower, OneOrMore, Section, Text, Upper
from deburr.locales.resolve import resolve_locale
from deburr.values.settings import DateOrder, DecimalMark, Tax


def _known_locale(locale: str) -> str:
    resolve_locale(locale)
    return locale


def known_currency(code: str) -> str:
    if code not in get_global("all_currencies"):
        raise ValueError(f"{code!r} is not an ISO 4217 code such as EUR or GBP")
    return code


def _known_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        for zone in available_timezones():
            if zone.lower() == name.lower():
                return zone
    raise ValueError(f"{name!r} is not a time zone such as Europe/Amsterdam or UTC")


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise ValueError(f"{url!r} does not start with http:// or https://")
    return url


Currency = Annotated[Upper[str], AfterValidator(known_currency)]


class Parsing(Section):
    """Valid at the top, on a source, on a field and on an entry of `map`; the last one wins."""

    locale: Annotated[str, AfterValidator(_known_locale)] | None = None
    currency: Currency | None = None
    tax: Lower[Tax] | None = None
    decimal: DecimalMark | None = None
    date_order: Upper[DateOrder] | None = None
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None
    base_url: Annotated[str, AfterValidator(_web_address)] | None = None
    missing: OneOrMore[Text] = ()


class ValueParsing(Parsing):
    """The settings of a field or an entry of `map`. Keys that it does not know are the type's."""

    model_config = ConfigDict(extra="allow")

    separator: str | None = None

    @property
    def type_options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


def layered(*levels: Parsing) -> ValueParsing:
    """Later levels override earlier ones; their missing markers add up."""
    settings = {
        name: value
        for level in levels
        for name in _LAYERED
        if (value := level.__dict__.get(name)) is not None
    }
    settings["missing"] = tuple(marker for level in levels for marker in level.missing)
    return ValueParsing.model_construct(**settings)


_LAYERED = tuple(ValueParsing.model_fields)
