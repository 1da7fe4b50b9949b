"""Rows as people save them: where the header is, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence

from deburr.errors import InputError
from deburr.read.limits import MAX_KEYS

SAMPLE_ROWS = 100
INDEX_KEY = "_index"  # a record's key in a JSON object, or pandas' index in JSON and Parquet
UNNAMED_FIRST = "column 1"
_VALUE = re.compile(r"[€£$]?\s*-?\d[\d.,:/\- ]*[€%]?|https?://.*")
_YEAR = re.compile(r"(?:19|20)\d\d")


def looks_like_values(row: Sequence[str]) -> bool:
    """Whether a row holds a number, a date or a URL, which a header would not."""
    return any(_VALUE.fullmatch(cell.strip()) and not _YEAR.fullmatch(cell) for cell in row)


def header_at(rows: Sequence[Sequence[str]]) -> int:
    """The index of the header row. A title above it fills far fewer cells than the table does."""
    filled = [len(row) - [*map(str.strip, row)].count("") for row in rows]
    usual = Counter(count for count in filled if count > 1).most_common(1)
    needed = max(2, (usual[0][0] * 2 + 2) // 3) if usual else 1
    first = next((at for at, count in enumerate(filled) if count >= needed), 0)
    if looks_like_values(rows[first]):  # so the header is a narrow one above it
        return next((at for at in reversed(range(first)) if filled[at]), first)
    return first


def column_names(rows: Sequence[Sequence[str]], file: str) -> list[str]:
    """A distinct name for each column, from the header, which is the first of `rows`."""
    header = [" ".join(cell.replace("\ufeff", "").split()) for cell in rows[0]]
    if len(header) > MAX_KEYS:
        raise InputError(f"{file}: it has more than {MAX_KEYS:,} columns")
    values = sum(looks_like_values([cell]) for cell in header)
    if (
        values
        and 4 * values >= len(header)
        and header[-1] != str(len(header) - 1 - (not header[0]))
    ):
        raise InputError(f"{file}: the first row holds values; put a header with names above it")
    names: list[str] = []
    seen: Counter[str] = Counter()
    for at, cell in enumerate(header):
        name = cell or f"column {at + 1}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
