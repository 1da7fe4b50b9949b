"""The option `parts`: what a value says beside its number, kept in columns of its own."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import field_validator

from deburr.config.base import Lower, OneOrMore
from deburr.errors import ParseError
from deburr.fields.base import FieldType, Fix
from deburr.kinds import Kind

_PART_BY_REFUSAL = {
    "range": "max",
    "bound": "bound",
    "multi_buy": "count",
    "unexpected_period": "per",
}


def refused_bound(text: str) -> ParseError:
    return ParseError("bound", text, "it is only a bound", "keep that with parts: [bound]")


class WithParts(FieldType):
    possible_parts: ClassVar[dict[str, Kind]]

    parts: OneOrMore[Lower[str]] = ()

    @field_validator("parts")
    @classmethod
    def _are_possible(cls, parts: tuple[str, ...]) -> tuple[str, ...]:
        for part in set(parts) - cls.possible_parts.keys():
            raise ValueError(
                f"this type has no {part}; choose from {', '.join(cls.possible_parts)}"
            )
        return parts

    @classmethod
    def keeping_all(cls) -> dict[str, Any]:
        return {"parts": list(cls.possible_parts)}

    @classmethod
    def merged_options(cls, specs: list[dict[str, Any]]) -> dict[str, Any]:
        parts = list(dict.fromkeys(part for own in specs for part in own.get("parts", ())))
        return super().merged_options(specs) | ({"parts": parts} if parts else {})

    @property
    def extra_columns(self) -> dict[str, Kind]:
        return {part: kind for part, kind in self.possible_parts.items() if part in self.parts}

    def keeping_fixes(self, error: ParseError) -> Iterator[Fix]:
        """The part that would keep what a refused value says."""
        if (part := _PART_BY_REFUSAL.get(error.code)) in self.possible_parts:
            yield Fix(f"Keep it in a column that ends in _{part}", ("parts",), [*self.parts, part])
