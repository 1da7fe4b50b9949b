"""Rows as people save them: where the header is, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from deburr.errors import InputError
from deburr.read.limits import MAX_KEYS

SAMPLE_ROWS = 100
INDEX_KEY = "_index"  # a record's key in a JSON object, or pandas' index in JSON and Parquet
UNNAMED_FIRST = "column 1"
_VALUE = re.compile(r"[€£$]?\s*-?\d[\d.,:/\- ]*[€%]?|https?://.*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*")
_DATE_SHAPES = ("99", "999", "9/9", "9/9/9")  # a hyphen counts as a number's sign


class MissingHeader(InputError):
    """A table starts with a record. `width` is its number of columns."""

    def __init__(self, file: str, width: int) -> None:
        super().__init__(file, width)
        self.file, self.width = file, width

    def __str__(self) -> str:
        return (
            f"{self.file}: the first row holds values, not names; "
            f"set columns to the names of its {self.width} columns"
        )


def shape(cell: str) -> str:
    """A cell with each number as 9, or `url`. Empty for text without digits."""
    if cell.startswith(("http://", "https://")):
        return "url"
    text, numbers = _NUMBER.subn("9", cell)
    return text if numbers else ""


def column_shapes(rows: Sequence[Sequence[str]]) -> dict[int, str]:
    """The shape that most cells of a column have, for the columns of numbers, dates and URLs."""
    shapes = {}
    for at, column in enumerate(zip_longest(*rows, fillvalue="")):
        counts = Counter(shape(cell.strip()) for cell in column if cell.strip())
        for form, count in counts.most_common(1):
            if form and 2 * count > counts.total():
                shapes[at] = form
    return shapes


def looks_like_values(row: Sequence[str]) -> bool:
    """Whether a row holds a number, a date or a URL, which a header would not."""
    return any(_VALUE.fullmatch(cell.strip()) and not _YEAR.fullmatch(cell) for cell in row)


def header_at(rows: Sequence[Sequence[str]]) -> int:
    """The index of the header row. A title above it fills far fewer cells than the table does."""
    filled = [len(row) - [*map(str.strip, row)].count("") for row in rows]
    usual = Counter(count for count in filled if count > 1).most_common(1)
    needed = max(2, (usual[0][0] * 2 + 2) // 3) if usual else 1
    first = next((at for at, count in enumerate(filled) if count >= needed), 0)
    above = rows[first - 1] if first else ()
    if len(above) == len(rows[first]) == 2 and not above[0].strip() and above[1].strip():
        return first if _votes(rows[first:])[1] else first - 1  # over an unnamed index
    if looks_like_values(rows[first]):  # so the header is a narrow one above it
        return next((at for at in reversed(range(first)) if filled[at]), first)
    return first


def _votes(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """How many cells of the first row have the shape of the values below, and how many differ."""
    first = [cell.strip() for cell in rows[0]]
    years = sorted(int(cell) for cell in first if _YEAR.fullmatch(cell))
    is_series = len(years) > 1 and years == [*range(years[0], years[0] + len(years))]
    like = unlike = 0
    for at, form in column_shapes(rows[1:]).items():
        cell = first[at] if at < len(first) else ""
        if _YEAR.fullmatch(cell):  # a name, unless it stands above other years
            below = [row[at].strip() for row in rows[1:] if at < len(row) and row[at].strip()]
            like += not is_series and all(map(_YEAR.fullmatch, below))
        elif cell:
            like += shape(cell) == form
            unlike += shape(cell) != form
    return like, unlike


def _starts_with_record(rows: Sequence[Sequence[str]]) -> bool:
    first = [cell.strip() for cell in rows[0]]
    numbered = first if first[0] else first[1:]
    if numbered == [str(at) for at in range(len(numbered))]:  # as pandas names columns
        return False
    like, unlike = _votes(rows)
    if like and like >= unlike:
        return True
    values = [cell for cell in first if looks_like_values([cell])]
    if unlike and all(shape(cell) in _DATE_SHAPES for cell in values):  # a column for each day
        return False
    return 4 * len(values) >= len(first) and first[-1] != str(len(numbered) - 1)


def find_header(
    rows: Sequence[Sequence[str]], columns: Sequence[str], file: str
) -> tuple[list[str], int]:
    """The header of a table, which is `columns` if given, and the index of the row after it."""
    at = header_at(rows)
    if columns:
        if is_header(rows[at], columns, has_values=False):
            named = {_key(name): name for name in columns}
            return [named.get(_key(cell), "") for cell in rows[at]], at + 1
        filled = [row for row in rows if any(row)]
        width = len(columns)
        if not any(len(row) >= width and not any(row[width:]) for row in filled):
            found = len(rows[at])
            raise InputError(f"{file}: it has {found} columns, but columns names {width}")
        return list(columns), 0
    if len(rows[at]) > MAX_KEYS:
        raise InputError(f"{file}: it has more than {MAX_KEYS:,} columns")
    if _starts_with_record(rows[at:]):
        raise MissingHeader(file, len(rows[at]))
    return list(rows[at]), at + 1


def _name(cell: str) -> str:
    return " ".join(cell.replace("\ufeff", "").split())


def _key(cell: str) -> str:
    return _name(cell).strip('"').lower()


def is_header(row: Sequence[str], header: Sequence[str], *, has_values: bool) -> bool:
    """Whether a row repeats the header, perhaps in another order or with other columns.

    `has_values` says that the table's records hold numbers, dates or URLs.
    """
    cells, names = [*map(_key, row)], [*map(_key, header)]
    known, unknown = {*cells} & {*names} - {""}, {*cells} - {*names} - {""}
    if not known or looks_like_values([*unknown]):
        return False
    is_aligned = len(cells) == len(names)
    if is_aligned and all(name in ("", cell) for cell, name in zip(cells, names, strict=True)):
        return not unknown or len(known) > 1 or has_values
    if len(known) < 2 or not all(cells[1:-1]):
        return False
    if not unknown:
        return len(known) == len({*names} - {""}) or has_values or not is_aligned
    return (has_values or not is_aligned) and 2 * len(known) >= min(len(cells), len(names))


def respelled(row: Sequence[str], header: Sequence[str]) -> list[str]:
    """A later header, with the names that it shares spelled as in the earlier one."""
    keys, names = [*map(_key, row)], [*map(_key, header)]
    if len(keys) == len(names) and all(n in ("", k) for k, n in zip(keys, names, strict=True)):
        return list(header)
    spellings = dict(zip(names, header, strict=True))
    return [spellings.get(key, cell) for key, cell in zip(keys, row, strict=True)]


def column_names(header: Sequence[str]) -> list[str]:
    """A distinct name for each column. The second `price` is `price (2)`."""
    written = [_name(cell) or f"column {at + 1}" for at, cell in enumerate(header)]
    taken, names = set(written), []
    seen: Counter[str] = Counter()
    for name in written:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
