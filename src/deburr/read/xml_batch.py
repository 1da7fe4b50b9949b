"""The sources of XML records to a batch."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from xml.parsers.expat import ErrorString, ExpatError

import polars as pl

from deburr.read.batch import Broken, Cells, RawBatch, record_positions
from deburr.read.json_records import decode_json
from deburr.read.limits import MAX_DEPTH
from deburr.read.objects import record_as_json
from deburr.read.xml_objects import Owners, TooDeep, keys_of, parse_leniently, record_of

Part = tuple[int, bytes]  # the offset and source of a record, or of what stands in its place

_HINT = "the program that wrote the file stopped here, or did not escape its text"
_FLAT_CHILD = re.compile(rb"<([\w:-]+)>[^<]*</\1>")
_ATTRIBUTE = re.compile(rb' (?!xmlns)([A-Za-z_][\w:-]*)="')
_NEEDS_PARSER = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|\r[^<]*</[^>]*>\s*<"
_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_FEW_RECORDS = 200  # up to here, parsing each beats the fixed cost of Polars' queries


def decode_xml(parts: Sequence[Part], name: bytes, owners: Owners, cut_off: str) -> RawBatch:
    """Decode records called `name`. Each part that is no whole record is one broken part."""
    if len(parts) > _FEW_RECORDS and (batch := _flat_batch(parts, name, owners)):
        return replace(batch, cut_off=cut_off)
    records, broken = [], []
    for position, (offset, source) in enumerate(parts):
        try:
            if (element := parse_leniently(source)).tag.encode() == name:
                records.append(record_as_json(record_of(element, owners)))
                continue
            code, message = "wrong_structure", f"<{element.tag}> stands where a record belongs"
        except ExpatError as error:
            code, message = "invalid_xml", f"this is not well-formed XML: {ErrorString(error.code)}"
        except (TooDeep, RecursionError):
            code, message = "too_deep", f"the record is nested more than {MAX_DEPTH} deep"
        broken.append(Broken(position, offset, source, code, message, _HINT))
    batch = decode_json(b"\n".join(records), 0)
    # Lists add levels, so a record may be too deep only as JSON.
    positions = record_positions(broken, len(records))
    for part in batch.broken:
        offset, source = parts[position := positions[part.position]]
        broken.append(part._replace(position=position, offset=offset, content=source))
    positions = record_positions(broken, batch.height)
    return RawBatch(positions, batch.columns, sorted(broken), batch.raw, cut_off)


def _flat_batch(parts: Sequence[Part], name: bytes, owners: Owners) -> RawBatch | None:
    """Decode by column, if all records have the same attributes and plain children."""
    first = parts[0][1]
    tags = [tag.decode() for tag in _FLAT_CHILD.findall(first)]
    attributes = [key.decode() for key in _ATTRIBUTE.findall(first[: first.find(b">")])]
    names = [*attributes, *tags]
    if not tags or len(set(names)) < len(names) or not re.fullmatch(rb"[\w:-]+", name):
        return None
    start = name.decode() + "".join(rf' {key}="[^<"\t\r\n]*"' for key in attributes)
    children = "".join(rf"<{tag}>[^<]*</{tag}>[ \t\r\n]*" for tag in tags)
    try:
        sources = pl.Series([source for _, source in parts], dtype=pl.Binary).cast(pl.String)
        if not sources.str.contains(rf"^<{start}>\s*{children}</{name.decode()}>$").all():
            return None
    except pl.exceptions.PolarsError:  # not UTF-8, or too many children for one pattern
        return None
    if sources.str.contains(_NEEDS_PARSER).any():
        return None
    pieces, columns = sources.str.split("<"), {}
    quoted = pieces.list.get(1).str.split('"')
    texts = [quoted.list.get(2 * at + 1) for at in range(len(attributes))]
    for at, tag in enumerate(tags):
        texts.append(pieces.list.get(2 * at + 2).str.strip_prefix(f"{tag}>").str.strip_chars())
    for key, text in zip(keys_of(names, owners), texts, strict=True):
        if (count := text.str.count_matches("&", literal=True)).sum():
            if (count != text.str.count_matches("|".join(_ESCAPES))).any():
                return None
            text = text.str.replace_many(_ESCAPES)
        columns[key] = Cells(text)
    return RawBatch(record_positions([], len(parts)), columns, [], partial(_raw, columns))


def _raw(columns: dict[str, Cells], rows: Sequence[int]) -> list[str]:
    frame = pl.DataFrame({key: cells.text.gather(list(rows)) for key, cells in columns.items()})
    return [record_as_json(row).decode() for row in frame.iter_rows(named=True)]
