"""deburr parse: one value, and how each of its tokens was read."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from deburr.cli import options, printable
from deburr.cli.options import option
from deburr.cli.summary import table
from deburr.errors import ConfigError, DeburrError, ParseError

_SHORT_NAMES = {"bool": "boolean"}


def parse(
    type: Annotated[str, typer.Argument(help="A field type, such as money, quantity or date.")],
    text: Annotated[str, typer.Argument(help="The value as the site wrote it.")],
    locale: options.Locale = None,
    currency: Annotated[
        str | None, option(help="For a shared sign, or none.", metavar="CODE")
    ] = None,
    decimal: Annotated[str | None, option(help="The decimal mark.", metavar="MARK")] = None,
    unit: Annotated[
        str | None, option("--unit", help="The unit to convert to.", metavar="UNIT")
    ] = None,
    find: Annotated[bool, option("--find", help="Take the value out of a longer text.")] = False,
    date_order: Annotated[str | None, option(help="DMY, MDY or YMD.", metavar="ORDER")] = None,
    timezone: options.Timezone = None,
    now: Annotated[
        str | None,
        option("--now", "--fetched-at", help="The fetch time. Default: the clock.", metavar="TIME"),
    ] = None,
    base_url: Annotated[str | None, option(help="For a relative URL.", metavar="URL")] = None,
    vocabulary: Annotated[str | None, option(help="For a category.", metavar="NAME")] = None,
    keys: Annotated[
        list[str] | None, option("--set", help="Any other key of a field.", metavar="KEY=VALUE")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Read one value, and show how."""
    from deburr.fields.registry import type_named
    from deburr.fields.single import ValueReader
    from deburr.values.temporal import parse_datetime

    type = _SHORT_NAMES.get(type.lower(), type.lower())
    settings = {"locale": locale, "currency": currency, "decimal": decimal, "timezone": timezone}
    settings |= {"date_order": date_order, "base_url": base_url}
    own = {"unit": unit, "find": find or None, "vocabulary": vocabulary} | _options(keys or [])
    try:
        reader = ValueReader(type, type_named(type).keeping_all() | settings | own)
        fetched = parse_datetime(now, timezone=timezone) if now else datetime.now(UTC)
    except ValueError as error:
        raise ConfigError(str(error)) from None
    try:
        values = reader.read(text, fetched) or {}
        tokens = reader.parser.explain(reader.prepared(text)) if values else []
    except ParseError as error:
        raise DeburrError(f"{error} [{error.code}]") from None
    names = (name for name in reader.type.extra_columns if values.get(name) is not None)
    shown = {name: _shown(values.get(name)) for name in ("value", *names)}
    shown |= {"assumed": True} if values.get("assumed") else {}
    explained = [(token.text, token.wording) for token in tokens]
    if as_json:
        print(json.dumps(shown | {"tokens": explained}, default=str, ensure_ascii=False))
        return
    lines = table([(name, "null" if cell is None else str(cell)) for name, cell in shown.items()])
    if explained:
        lines += ["", *table([(f"  {piece}", wording) for piece, wording in explained])]
    print(printable("\n".join(lines)))


def _options(pairs: list[str]) -> dict[str, str]:
    if stray := next((pair for pair in pairs if "=" not in pair), None):
        raise ConfigError(f"--set {stray}: write KEY=VALUE")
    return {key: value for key, _, value in (pair.partition("=") for pair in pairs)}


def _shown(value: Any) -> Any:
    from deburr.values.decimals import unpadded

    return value.isoformat() if hasattr(value, "isoformat") else unpadded(value)
