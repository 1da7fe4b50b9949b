"""Numbers as a sheet shows them. Calamine gives neither a cell's format nor its stored digits."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple
from zipfile import ZipFile

SHOWN_DIGITS = 15  # a spreadsheet keeps no more of a number
LONG = 10.0**SHOWN_DIGITS
_BUILT_IN = {"9": "0%", "10": "0.00%"} | dict.fromkeys(("5", "6", "7", "8"), "$0")
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|.', re.IGNORECASE)
_PLACEHOLDERS = ("0", "#", "?", "General")
_STYLES = "xl/styles.xml"


class NumberFormat(NamedTuple):
    """The parts of a number format that carry meaning, such as a currency or leading zeros."""

    prefix: str
    digits: str  # such as 000-000 where the number is a code; else empty
    suffix: str
    is_percent: bool

    def show(self, value: float) -> str:
        """The number in this format, not rounded."""
        number = Decimal(f"{abs(value):.{SHOWN_DIGITS}g}") * (100 if self.is_percent else 1)
        whole, _, fraction = f"{number.normalize():f}".partition(".")
        if self.digits:
            rest = list(whole.zfill(self.digits.count("0")))
            tail = [rest.pop() if mark == "0" else mark for mark in reversed(self.digits)]
            whole = "".join([*rest, *reversed(tail)])
        if len(fraction) == len("000"):
            fraction += "0"  # so that no locale reads thousands
        text = f"{whole}.{fraction}" if fraction else whole
        return f"{'-' if value < 0 else ''}{self.prefix}{text}{self.suffix}".strip()


def number_format(code: str) -> NumberFormat | None:
    """Read a format code. None where it adds nothing to the bare number."""
    tokens = _TOKEN.findall(code)
    tokens = tokens[: [*tokens, ";"].index(";")]
    places = [at for at, token in enumerate(tokens) if token in _PLACEHOLDERS]
    if not places or {"E", "e", "/", "@"} & {*tokens}:
        return None
    before, inside, after = (
        "".join(map(_literal, part))
        for part in (
            tokens[: places[0]],
            tokens[places[0] : places[-1] + 1],
            tokens[places[-1] + 1 :],
        )
    )
    if after.startswith(","):  # shown in thousands, so a suffix such as K is not the value's
        after = "".join(re.findall(r"[$€£¥]", after))
    digits = inside if re.fullmatch(r"0[0\- ]*0", inside) else ""
    before, after = before.lstrip("+ ").removesuffix("."), after.lstrip(".").rstrip()
    return NumberFormat(before, digits, after, "%" in tokens) if before or digits or after else None


def _literal(token: str) -> str:
    if token.startswith("["):  # a currency, a colour or a condition
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return "" if token[0] in "_*" else token.strip('"').removeprefix("\\")


def cell_formats(archive: ZipFile) -> dict[str, NumberFormat]:
    """The workbook's formats that carry meaning, by the number of the cell style."""
    if _STYLES not in archive.namelist():
        return {}
    styles = _parsed(archive, _STYLES)
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN | {item.get("numFmtId"): item.get("formatCode", "") for item in own}
    return {
        str(at): found
        for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (found := number_format(codes.get(style.get("numFmtId"), "")))
    }


def show_numbers(
    archive: ZipFile,
    title: str,
    rows: list[list[Any]],
    start: tuple[int, int],
    formats: dict[str, NumberFormat],
) -> None:
    """Replace formatted and long numbers in `rows`, which begin at the sheet's cell `start`."""
    long: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for row, column, cell in _sheet_cells(archive, title):
        row, column = row - start[0], column - start[1]
        is_inside = 0 <= row < len(rows) and 0 <= column < len(rows[row])
        if not is_inside or type(value := rows[row][column]) not in (int, float):
            continue
        if abs(value) >= LONG:
            long[column][row] = cell.findtext("{*}v", "").strip()
        elif found := formats.get(cell.get("s", "0")):
            rows[row][column] = found.show(value)
    for column, stored in long.items():
        whole = {row: text for row, text in stored.items() if text.isdecimal()}
        # Excel turns all digits after the 15th to zeros. Such numbers stay floats, and no ids.
        if any(text[SHOWN_DIGITS:].strip("0") for text in whole.values()):
            for row, text in whole.items():
                rows[row][column] = int(text)


def _parsed(archive: ZipFile, path: str) -> Any:
    from lxml import etree  # slow to import

    return etree.fromstring(archive.read(path), etree.XMLParser(resolve_entities=False))


def _sheet_cells(archive: ZipFile, title: str) -> Iterator[tuple[int, int, Any]]:
    """Each cell's row and column, from 0, and its element."""
    from lxml import etree

    sheets = _parsed(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
    ids = {s.get("name"): value for s in sheets for key, value in s.items() if key.endswith("}id")}
    links = _parsed(archive, "xl/_rels/workbook.xml.rels")
    target = {link.get("Id"): link.get("Target") for link in links}[ids[title]]
    with archive.open(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")) as part:
        row = 0
        for _, element in etree.iterparse(part, tag="{*}row", resolve_entities=False):
            row, column = int(element.get("r", row + 1)), 0
            for cell in element.iterchildren("{*}c"):
                letters = cell.get("r", "").rstrip("0123456789")
                column = _column_number(letters) if letters else column + 1
                yield row - 1, column - 1, cell
            element.clear()


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**at for at, letter in enumerate(letters.upper()[::-1]))
