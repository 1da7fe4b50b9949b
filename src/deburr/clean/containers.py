"""Objects, lists and Python literals that stand where one value belongs."""

from typing import Any

import msgspec
import polars as pl

from deburr.fields.base import Parser
from deburr.fields.objects import text_of_object
from deburr.read.python_literals import as_json
from deburr.values.text import repair_text

_STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ONE_STRING = rf"^(?:\[\s*(?:[ub]?{_STRING})?\s*\]|b{_STRING})$"


def objects_as_text(
    texts: pl.Series, is_json: pl.Series | None, parser: Parser[Any]
) -> tuple[pl.Series, pl.Series | None, list[int]]:
    """Write each object as the text that it stands for. Also gives the rows that stand for none."""
    is_object = texts.str.starts_with("{").fill_null(False)
    if parser.type.kind == "text":  # in a string, a brace is text
        is_object &= False if is_json is None else is_json.fill_null(False)
    rows = is_object.arg_true()
    sources = texts[rows].to_list()
    different = list(set(sources))
    pairs = zip(different, as_json(different), strict=True)
    written = {source: text_of_object(json, parser) for source, json in pairs}
    own = [written[source] for source in sources]
    refused = [row for row, text in zip(rows, own, strict=True) if text is None]
    texts = texts.clone().scatter(rows, pl.Series(own, dtype=pl.String))
    return texts, None if is_json is None else is_json & ~is_object, refused


def literals_as_text(texts: pl.Series) -> pl.Series:
    """`['Lamp']` and `b'Lamp'` are Lamp, and `[]` is nothing, as scrapers print them to CSV."""
    rows = texts.str.contains(_ONE_STRING).arg_true()
    sources = texts[rows].to_list()
    lists = as_json([text if text[0] == "[" else f"[{text}]" for text in sources])
    own = [_only_string(json, text) for json, text in zip(lists, sources, strict=True)]
    return texts.clone().scatter(rows, pl.Series(own, dtype=pl.String))


def _only_string(json: str, otherwise: str) -> str:
    try:
        return repair_text("".join(msgspec.json.decode(json, type=list[str])))
    except msgspec.DecodeError:
        return otherwise
