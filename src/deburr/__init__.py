"""Turn raw scraper output into one typed, validated dataset."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from deburr.errors import ConfigError, DeburrError, InputError, OutputError, ParseError

if TYPE_CHECKING:
    from deburr.column import parse_column
    from deburr.pipeline import Pipeline
    from deburr.result import Result
    from deburr.values.boolean import parse_bool
    from deburr.values.html import html_to_text, repair_html
    from deburr.values.money import Money, parse_money
    from deburr.values.number import parse_integer, parse_number
    from deburr.values.quantity import Quantity, parse_quantity
    from deburr.values.temporal import parse_date, parse_datetime
    from deburr.values.text import clean_text

__version__ = "0.1.0"

__all__ = [
    "ConfigError",
    "DeburrError",
    "InputError",
    "Money",
    "OutputError",
    "ParseError",
    "Pipeline",
    "Quantity",
    "Result",
    "clean_text",
    "html_to_text",
    "parse_bool",
    "parse_column",
    "parse_date",
    "parse_datetime",
    "parse_integer",
    "parse_money",
    "parse_number",
    "parse_quantity",
    "repair_html",
]

# Each loads on first use, so that reading one price does not wait for Polars.
_HOMES = {
    "column": ("parse_column",),
    "pipeline": ("Pipeline",),
    "result": ("Result",),
    "values.boolean": ("parse_bool",),
    "values.html": ("html_to_text", "repair_html"),
    "values.money": ("Money", "parse_money"),
    "values.number": ("parse_integer", "parse_number"),
    "values.quantity": ("Quantity", "parse_quantity"),
    "values.temporal": ("parse_date", "parse_datetime"),
    "values.text": ("clean_text",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"deburr.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'deburr' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
