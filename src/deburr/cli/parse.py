"""deburr parse: one value, and how each of its tokens was read."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

import typer

from deburr.cli import options, printable
from deburr.cli.options import option
from deburr.cli.summary import table
from deburr.errors import ConfigError, DeburrError, ParseError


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
    find: Annotated[bool, option("--find", help="Take the quantity out of a longer text.")] = False,
    date_order: Annotated[str | None, option(help="DMY, MDY or YMD.", metavar="ORDER")] = None,
    timezone: options.Timezone = None,
    now: Annotated[
        str | None,
        option("--now", "--fetched-at", help="The fetch time. Default: the clock.", metavar="TIME"),
    ] = None,
    base_url: Annotated[str | None, option(help="For a relative URL.", metavar="URL")] = None,
    vocabulary: Annotated[str | None, option(help="For a category.", metavar="NAME")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Read one value, and show how."""
    from deburr.clean.cleaner import Cleaner
    from deburr.clean.decimals import unpadded
    from deburr.clean.fields import TYPES
    from deburr.config.load import config_from_data
    from deburr.config.parsing import layered
    from deburr.values.temporal import parse_datetime
    from deburr.values.text import repair_text

    type = {"bool": "boolean"}.get(type.lower(), type.lower())
    spec: dict[str, Any] = {
        "type": type,
        "locale": locale,
        "currency": currency,
        "decimal": decimal,
        "unit": unit,
    }
    spec |= {
        "find": find,
        "date_order": date_order,
        "timezone": timezone,
        "base_url": base_url,
        "vocabulary": vocabulary,
    }
    spec["parts"] = list(TYPES[type].parts) if type in TYPES else None
    try:
        field = Cleaner(config_from_data({"fields": {"value": spec}})).fields["value"]
        fetched = parse_datetime(now, timezone=timezone) if now else datetime.now(UTC)
    except (ConfigError, ParseError) as error:
        raise ConfigError(
            str(error).replace("fields.value.", "").removeprefix("fields.value: ")
        ) from None
    reader = field.reader(field.settings(layered(field.spec))._replace(in_file=False), "")
    text = text.strip() if reader.verbatim else repair_text(text)
    try:
        row = () if reader.says_nothing(text) else reader.read(text, False, fetched)
        tokens = [(one.text, one.wording) for one in reader.explain(text)] if row else []
    except ParseError as error:
        raise DeburrError(f"{error} [{error.code}]") from None
    parts = {
        name: unpadded(cell)
        for name, cell in zip(reader.schema, row, strict=False)
        if name != "vote"
    }
    shown = {
        name: cell.isoformat() if hasattr(cell, "isoformat") else cell
        for name, cell in parts.items()
        if cell is not None
    }
    shown = {"value": None} | {
        name: cell for name, cell in shown.items() if (name, cell) != ("assumed", False)
    }
    if as_json:
        print(json.dumps(shown | {"tokens": tokens}, default=str, ensure_ascii=False))
        return
    lines = table([(name, "null" if cell is None else str(cell)) for name, cell in shown.items()])
    print(
        printable(
            "\n".join(
                [*lines, *(["", *table([(f"  {t}", r) for t, r in tokens])] if tokens else [])]
            )
        )
    )
