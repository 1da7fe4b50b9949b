"""How a CSV file is written: its separator, and whether a backslash escapes."""

import csv
import re
from itertools import islice

from deburr.errors import InputError
from deburr.read.limits import MAX_RECORD_BYTES
from deburr.read.table import SAMPLE_ROWS, header_at, is_header, looks_like_values

NULL = r"\N"  # as databases write it
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # for one column, whose cells may hold commas
# A possessive group has to be atomic too, or Python before 3.11.5 matches it wrongly.
QUOTED = rb'"(?>[^"]++|"")*+"'
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "0": ""}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


class Dialect:
    """The patterns for the rows of one way to write CSV."""

    def __init__(self, separator: str, escapes: bool = False) -> None:
        self.separator, self.escapes = separator, escapes
        self.mark = mark = re.escape(separator.encode("latin-1"))
        inside, bare = rb'(?>[^"]++|"")*+', rb"[^%s\n]*+" % mark
        if escapes:
            inside, bare = rb'(?>[^"\\]++|""|\\[\s\S])*+', rb"(?>[^%s\n\\]++|\\[\s\S]?)*+" % mark
        cell = rb'(?:[ ]*+"%s"[ ]*+|(?![ ]*+")%s)' % (inside, bare)
        self.row = re.compile(rb"%s(?>%s%s)*+\r*(?:\n|\Z)" % (cell, mark, cell))
        self.open_row = re.compile(
            rb'(?>%s%s)*+(?:[ ]*"%s\\?|(?![ ]*+")%s(?<=\n))\Z' % (cell, mark, inside, bare)
        )

    def regular_row(self, width: int) -> bytes:
        """A pattern for a row that Polars reads right as it stands."""
        escape = rb"\\" if self.escapes else b""
        # After a line break, a quote behind a digit may be the inch mark of a later row.
        quoted = rb'"(?>[^"\n%s]++|"")*+(?:"|(?>[^"%s]++|"")*+(?<![0-9])")' % (escape, escape)
        null = rb"|\\N" if self.escapes else b""
        cell = rb'(?:%s|(?![ ]++")[^"%s\r\n%s]*+%s)' % (quoted, self.mark, escape, null)
        row = rb"%s(?:%s%s){%d}\r?\n" % (cell, self.mark, cell, width - 1)
        return rb"(?![%s\s\"]*\n)%s" % (self.mark, row)

    def cells(self, row: bytes) -> list[str]:
        """Split one row into its cells."""
        text = row.decode(errors="replace").removesuffix("\n").rstrip("\r")
        return self.rows([text.replace("\r\n", "\n").replace("\r", " ")])[0][0]

    def rows(self, lines: list[str]) -> tuple[list[list[str]], list[int]]:
        """The first rows, and how many lines lie before the end of each."""
        reader = csv.reader(
            (_ESCAPE.sub(_for_csv_module, line) for line in lines) if self.escapes else lines,
            delimiter=self.separator,
            skipinitialspace=True,
            escapechar="\\" if self.escapes else None,
        )
        pairs = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
        return [row for row, _ in pairs], [count for _, count in pairs]

    def faults(self, sample: bytes, width: int) -> int:
        """Count the rows with a backslash that are not whole, or not as wide as those above."""
        at = count = 0
        above = b""  # the last row without one, such as the header of an appended run
        while at < len(sample):
            row = self.row.match(sample, at)
            end = row.end() if row else sample.find(b"\n", at) + 1 or len(sample)
            if b"\\" not in sample[at:end]:
                above = row[0] if row else above
            elif row is None:
                count += 1
            elif (found := len(self.cells(row[0]))) != width:
                count += found != len(self.cells(above))
            at = end
        return count


def _for_csv_module(escape: re.Match[str]) -> str:
    """The csv module drops every backslash, and knows no `\\n`."""
    if escape[1] in _CONTROLS:
        return _CONTROLS[escape[1]] and "\\" + _CONTROLS[escape[1]]
    return "\\" + escape[0] if escape[1].isalnum() else escape[0]


def ends_lines_in_cr(sample: bytes) -> bool:
    """Whether the first row ends in a bare CR. A cell or a later row may still have a LF."""
    if b"\n" not in sample:
        return b"\r" in sample
    ends_row = rb"\r++(?![\n%s])" % re.escape(_SEPARATORS.encode())
    return bool(re.match(rb"(?>%s|[^\n])*?%s" % (QUOTED, ends_row), sample))


def sample_lines(sample: bytes) -> list[str]:
    """The lines of a sample, as the csv module takes them."""
    text = sample.decode(errors="replace").replace("\0", "").replace("\r", "")
    return [line + "\n" for line in text.split("\n")]


def find_separator(lines: list[str], known_width: int) -> str:
    """The separator that makes the sample most like a table, of this width if it is not 0."""

    def fit(separator: str, escapes: bool) -> tuple[bool, float, int]:
        rows = [row for row in Dialect(separator, escapes).rows(lines)[0] if row] or [[""]]
        at = 0 if known_width else header_at(rows)
        width = known_width or len(rows[at])
        later = (n for n in range(at + 1, len(rows)) if _is_other_header(rows[n], rows[at]))
        rows = rows[: next(later, None)]  # an appended run may have another width
        share = sum(len(row) >= width and not any(row[width:]) for row in rows[at:]) / len(rows)
        is_table = share > 0 if known_width else not looks_like_values(rows[at])
        return width > 1 and is_table, round(share, 1), len(rows[at])

    if known_width == 1:
        return _NO_SEPARATOR
    sample = "".join(lines)
    first_line = sample.lstrip().partition("\n")[0]
    readings = {False, "\\" in sample}
    fits = {
        separator: max(fit(separator, escapes) for escapes in readings)
        for separator in _SEPARATORS
        if separator in sample
    }
    has_other = any(separator in first_line for separator in fits if separator != ",")
    if has_other and "," in first_line and not re.search(r"(?<!\d),|,(?![\d-])", first_line):
        del fits[","]  # these are decimal commas
    best = max(fits, key=fits.__getitem__, default=",")
    is_table = fits and ((fits[best][0] and fits[best][1] > 0.3) or best in first_line)
    return best if is_table else _NO_SEPARATOR


def _is_other_header(row: list[str], header: list[str]) -> bool:
    return len(row) < len(header) and row[0] in header and is_header(row, header, has_values=False)


def uses_escapes(sample: bytes, separator: str, width: int, file: str) -> bool | None:
    """Whether a backslash escapes in the sample's whole lines, or None if nothing shows it."""
    if b"\\" not in sample:
        return None
    plain, escaped = Dialect(separator), Dialect(separator, escapes=True)
    if gain := plain.faults(sample, width) - escaped.faults(sample, width):
        return gain > 0
    rest, nulls = re.subn(
        rb"(?m)(?<![^%s\n])\\N(?=%s|\r?$)" % (plain.mark, plain.mark), b"", sample
    )
    marks = set(re.findall(rb"(?s)\\(.)", rest))
    if not marks <= {bytes([byte]) for byte in b"nrt0\\\"'\r\n" + separator.encode("latin-1")}:
        return False  # a path, for instance
    if nulls and marks:
        return True
    if b'"' in marks and b'""' not in sample and not re.search(rb'[{\[]"', sample):
        raise InputError(
            f'{file}: \\" may be an escaped quote, or a backslash and a quote; '
            "set escapes to true or false"
        )
    return None
