"""Reads one value at a time as a field of a pipeline would, but without one."""

from collections.abc import Mapping
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from pydantic import ValidationError

from deburr.config.mistakes import Origin, describe_all
from deburr.config.parsing import Parsing
from deburr.errors import ConfigError
from deburr.fields.base import ParseContext
from deburr.fields.setup import configured_type, settings_of
from deburr.values.numeral import EXACT
from deburr.values.text import repair_text


class ValueReader:
    """`options` are a field's parsing settings and its type's own. Raises ConfigError.

    With no survey, the locale decides. With no zone or fetch time, UTC and the clock do.
    """

    def __init__(self, type_name: str, options: Mapping[str, Any]) -> None:
        given = {key: value for key, value in options.items() if value is not None}
        site = {key: given.pop(key) for key in Parsing.model_fields if key in given}
        try:
            parsing = Parsing.model_validate(site)
        except ValidationError as error:
            raise ConfigError(describe_all(error, Parsing, Origin())) from None
        self.type = configured_type(type_name, given, Origin(), (), Parsing.model_fields)
        self.type.load(Origin(), ())
        self._markers = {repair_text(marker).lower() for marker in parsing.missing}
        try:
            self.parser = self.type.parser(self.type.narrowed(ParseContext(settings_of(parsing))))
        except ValueError as error:
            raise ConfigError(str(error)) from None

    def prepared(self, text: str) -> str:
        """The text as the parser gets it."""
        return text.strip() if self.type.is_verbatim else repair_text(text)

    def is_marker(self, text: str) -> bool:
        """Whether the text stands for no value."""
        text = self.prepared(text)
        return text.lower() in self._markers or self.parser.says_nothing(text)

    def read(self, text: str, now: date | None = None) -> Mapping[str, Any] | None:
        """The value and its parts by name, or None where it states none. Raises ParseError."""
        if self.type.conversion:
            raise ConfigError("convert needs a pipeline, which has the rates")
        if self.is_marker(text):
            return None
        values = self.parser.parse(self.prepared(text), False, now).values
        if values.get("value") is None:
            return None
        return values if self.type.decimals is None else _rounded(values, self.type.decimals)


def _rounded(values: Mapping[str, Any], decimals: int) -> dict[str, Any]:
    def rounded(number: Decimal) -> Decimal | int:
        exact = number.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, EXACT)
        return exact if decimals else int(exact)

    return {name: rounded(v) if isinstance(v, Decimal) else v for name, v in values.items()}
