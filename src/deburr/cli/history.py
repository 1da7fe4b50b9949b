"""The command that shows how items changed."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from deburr.cli import options, printable
from deburr.cli.options import option
from deburr.cli.summary import table
from deburr.errors import ConfigError, NotFound

if TYPE_CHECKING:
    import polars as pl

    from deburr.dataset import Column

_SHOWN = 20  # items or moves in a table, unless --limit says otherwise


def history(
    terms: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID | FIELD=VALUE]...", help="The items to show.", show_default=False
        ),
    ] = None,
    moves: Annotated[
        str | None, option(help="List this field's largest moves.", metavar="FIELD")
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="Leave out what ended earlier."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"How many items. Default: {_SHOWN}; all as JSON.")
    ] = None,
    config: options.ConfigFile = None,
    out: options.OtherOutput = None,
    as_json: options.AsJson = False,
) -> None:
    """Show items' versions, oldest first, or the largest moves of a field."""
    import polars as pl

    from deburr.cli.moves import largest_moves
    from deburr.server.records import versions_of
    from deburr.write.json_text import json_lines

    if not terms and not moves:
        raise ConfigError("give an item's _id, terms such as make=Kia, or --moves FIELD")
    dataset = options.dataset_of(config, options.overrides(out))
    parts = [term.partition("=") for term in terms or ()]
    ids = [name for name, equals, _ in parts if not equals]
    filters = [(name, value) for name, equals, value in parts if equals]
    rows, columns = versions_of(dataset, ids or None, filters)
    if rows.is_empty() and filters and not as_json:
        raise NotFound("no item has had these values; FIELD__contains=TEXT finds part of a text")
    if since:
        rows = rows.filter((pl.col("_valid_to") >= since.replace(tzinfo=UTC)).fill_null(True))
    if moves:
        rows, columns = largest_moves(rows, columns, moves)
    items = rows["_id"].unique(maintain_order=True)
    shown = items.head(limit or (len(items) if as_json else _SHOWN))
    rows = rows.filter(rows["_id"].is_in(shown.implode()))
    if as_json:
        print("[" + json_lines(rows, columns, ",\n").decode().removesuffix(",\n") + "]")
        return
    lines = _table(rows, columns) if rows.height else ["No moves." if moves else "No versions."]
    if more := len(items) - len(shown):
        lines.append(f"and {more:,} more items; use --limit")
    print(printable("\n".join(lines)))


def _table(rows: "pl.DataFrame", columns: Sequence["Column"]) -> list[str]:
    """The columns that have a value, with numbers as the JSON output writes them."""
    from deburr.write.json_text import json_source

    filled = [one for one in columns if rows[one.name].count()]
    texts = rows.select(json_source(rows, one).alias(one.name) for one in filled)
    cells = [list(map(_cell, row, filled)) for row in texts.rows()]
    return table([[one.name for one in filled], *cells])


def _cell(source: str | None, column: "Column") -> str:
    if source is None or not source.startswith('"'):
        return source or ""
    text = " ".join(json.loads(source).split())
    if column.kind == "datetime":
        return text.removesuffix("+00:00").removesuffix("T00:00:00")
    return text
