"""CSV and TSV. Regular rows go to Polars in bulk; only the others are looked at one by one."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import polars as pl

from deburr.read.batch import Broken, Cells, Chunk, RawBatch, cut_off_chunk, record_positions
from deburr.read.limits import MAX_RECORD_BYTES
from deburr.read.options import ReadOptions
from deburr.read.stream import Window
from deburr.read.table import SAMPLE_ROWS, column_names, header_at, looks_like_values

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(rb'"?sep=(.)"?[^\n]{0,200}\n', re.IGNORECASE)
# A possessive group has to be atomic too, or Python before 3.11.5 matches it wrongly.
_QUOTED = rb'"(?>[^"]++|"")*+"'
# After a line break, a quote behind a digit may be the inch mark of a later row.
_SURELY_QUOTED = rb'"(?>[^"\n]++|"")*+(?:"|(?>[^"]++|"")*+(?<![0-9])")'
_SAMPLE_BYTES = 500_000
_CUT_ROW, _OPEN_QUOTE = "the last row is cut off", "the last row ends in an open quote"
_QUOTE_HINT = "a quote inside a cell has to be doubled, and a cell with a separator needs quotes"

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))


def csv_chunks(window: Window, options: ReadOptions) -> Iterator[Chunk]:
    """Find the separator and the header, and cut the rows into chunks."""
    size = options.chunk_bytes
    window.fill(_SAMPLE_BYTES)
    ends_in_cr = b"\n" not in window.data[:_SAMPLE_BYTES] and b"\r" in window.data
    if ends_in_cr:
        window.data = window.whole("CSV with CR line ends").replace(b"\r", b"\n")
    declared = _DECLARED.match(window.data)
    window.take(declared.end() if declared else 0)
    sample = window.data[:_SAMPLE_BYTES].decode(errors="replace").replace("\0", "")
    separator = declared[1].decode("latin-1") if declared else _separator(sample)
    rows, line_counts = _sample_rows(sample, separator)
    if not any(cell.strip() for row in rows for cell in row):
        return
    at = header_at(rows)
    table = _Table(separator, rows[at:], window.name)
    lines = window.data[:_SAMPLE_BYTES].split(b"\n", line_counts[at])[: line_counts[at]]
    window.take(sum(map(len, lines)) + len(lines))
    while window.data or not window.is_last:
        window.fill(wanted := size)
        while not (chunk := table.next_chunk(window, wanted)):
            window.fill(wanted := 2 * wanted)
        yield chunk
    if table.cut_off:
        yield cut_off_chunk(table.cut_off)


def _sample_rows(sample: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and how many lines lie before the end of each."""
    lines = (line.replace("\r", "") + "\n" for line in sample.split("\n"))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    pairs = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
    return [row for row, _ in pairs], [count for _, count in pairs]


def _separator(sample: str) -> str:
    """The separator that makes the sample most like a table."""

    def fit(separator: str) -> tuple[bool, float, int]:
        rows = [row for row in _sample_rows(sample, separator)[0] if row] or [[""]]
        at = header_at(rows)
        width = len(rows[at])
        share = sum(len(row) >= width and not any(row[width:]) for row in rows[at:]) / len(rows)
        return width > 1 and not looks_like_values(rows[at]), round(share, 1), width

    fits = {separator: fit(separator) for separator in _SEPARATORS if separator in sample}
    best = max(fits, key=fits.__getitem__, default=",")
    first_line = sample.lstrip().partition("\n")[0]
    is_table = fits and ((fits[best][0] and fits[best][1] > 0.3) or best in first_line)
    return best if is_table else "\x1f"  # one column, whose cells may hold commas


class _Table:
    """Cuts one CSV file into chunks, and repairs or refuses the rows that do not fit its header."""

    def __init__(self, separator: str, rows: list[list[str]], file: str) -> None:
        widths = Counter(len(row) for row in rows[1:] if row)
        self._header = [cell.strip() for cell in rows[0]]
        if widths and min(widths) == len(rows[0]) + 1 and not any(r[-1] for r in rows[1:] if r):
            rows[0].append("")  # every row ends in a separator
        self._names = column_names(rows, file)
        self._separator = separator
        mark = re.escape(separator.encode("latin-1"))
        cell = rb'(?:%s|(?![ ]++")[^"%s\r\n]*+)' % (_SURELY_QUOTED, mark)
        row = rb"%s(?:%s%s){%d}\r?\n" % (cell, mark, cell, len(self._names) - 1)
        self._regular = re.compile(rb"(?>(?![%s\s\"]*\n)%s)*+" % (mark, row))
        loose = rb'(?:[ ]*+%s[ ]*+|(?![ ]*+")[^%s\n]*+)' % (_QUOTED, mark)
        self._loose = re.compile(rb"%s(?>%s%s)*+\r*(?:\n|\Z)" % (loose, mark, loose))
        self._open_quote = re.compile(rb'(?>%s%s)*+[ ]*"(?>[^"]++|"")*+\Z' % (loose, mark))
        self._rest_follows = False
        self._usual_widths = {len(row) for row in rows[1:-1] if len(row) > 1}
        self.cut_off = ""  # the reason, once the file is known to end early

    def next_chunk(self, window: Window, size: int) -> Chunk | None:
        """Take the next whole rows from the window, or return None where more data is needed."""
        data = window.data
        is_whole = window.is_last and len(data) <= size
        stop = len(data) if is_whole else data.rfind(b"\n", 0, size) + 1
        if not stop and size > MAX_RECORD_BYTES:
            raise window.too_large()
        parts: list[bytes | Broken] = []
        at, is_valid = 0, _is_utf8(data[:stop])
        while at < stop:
            end = self._regular.match(data, at, stop).end() if is_valid else at  # type: ignore[union-attr]
            if end > at:
                parts.append(data[at:end])
                at = end
            elif (
                not is_whole and size <= MAX_RECORD_BYTES and self._open_quote.match(data, at, stop)
            ):
                break
            elif is_whole and (reason := self._cut_row(data, at, bool(window.damage))):
                parts.append(Broken(0, window.offset + at, data[at:], "invalid_csv", reason, ""))
                self.cut_off, at = reason, stop
            else:
                part, end = self._irregular(data, at, stop, window.offset)
                parts += filter(None, [part])
                at = end
        if not window.take(at) and not is_whole:
            return None
        return Chunk(partial(_decode, parts, self._separator, self._names, self._header), at)

    def _cut_row(self, data: bytes, start: int, is_stream_cut: bool) -> str:
        """The reason, if all from `start` to the end of the file is one row that is cut off."""
        if self._open_quote.match(data, start):
            lines = [line for line in data[start:].split(b"\n")[1:] if line.strip()]
            whole = sum(len(self._cells(line)) == len(self._names) for line in lines)
            # Where rows follow, the quote is only a stray one.
            return "" if 2 * whole >= len(lines) > 0 else _OPEN_QUOTE
        row = self._loose.match(data, start)
        if row is None:
            return _CUT_ROW if is_stream_cut and data.find(b"\n", start) < 0 else ""
        if row[0].endswith(b"\n"):
            return ""
        cells = self._cells(row[0])
        is_short = len(cells) < len(self._names) and len(cells) not in self._usual_widths
        is_cut = (is_short and not _is_blank(cells)) or _ends_inside_character(row[0])
        return _CUT_ROW if is_cut or is_stream_cut else ""

    def _irregular(
        self, data: bytes, start: int, stop: int, offset: int
    ) -> tuple[bytes | Broken | None, int]:
        """Read one odd row: rewritten, refused, or None if it is skipped. Also gives its end."""
        width, line_end = len(self._names), data.find(b"\n", start, stop) + 1 or stop

        def refused(end: int, message: str, hint: str = _QUOTE_HINT) -> tuple[Broken, int]:
            content = data[start:end].rstrip(b"\r\n")
            return Broken(0, offset + start, content, "invalid_csv", message, hint), end

        row = self._loose.match(data, start, stop)
        cells = self._cells(row[0]) if row else []
        if row is None or (
            row.end() > line_end and (len(cells) != width or self._are_rows(row[0]))
        ):
            return refused(line_end, "a quote is never closed")
        is_rest, self._rest_follows = self._rest_follows, False
        if _is_blank(cells) or self._is_header(cells):
            return None, row.end()
        if not _is_utf8(row[0]):
            return refused(row.end(), "not valid UTF-8", "set encoding if the file has another")
        if len(cells) < width:
            following = self._loose.match(data, row.end(), stop)
            rest = len(self._cells(following[0])) if following else 0
            self._rest_follows = not is_rest and len(cells) + rest == width + 1
        is_cut = not row[0].endswith(b"\n") or (len(cells) == 1 and width > 2)
        if len(cells) > width or (len(cells) < width and (is_cut or is_rest or self._rest_follows)):
            return refused(row.end(), f"the row has {len(cells)} cells, and the header {width}")
        line = io.StringIO()
        writer = csv.writer(line, delimiter=self._separator, quoting=csv.QUOTE_ALL)
        writer.writerow(cells + [""] * (width - len(cells)))
        return line.getvalue().encode(), row.end()

    def _are_rows(self, lines: bytes) -> bool:
        """Whether the lines of one quoted cell are each a whole row."""
        unquoted = (re.sub(_QUOTED, b"", line) for line in lines.splitlines() if line.strip())
        widths = [line.count(self._separator.encode("latin-1")) + 1 for line in unquoted]
        return set(widths) == {len(self._names)} and widths[0] > 1 and len(widths) + widths[0] > 4

    def _cells(self, row: bytes) -> list[str]:
        text = row.decode(errors="replace").rstrip("\r\n").replace("\r\n", "\n").replace("\r", " ")
        return next(csv.reader([text], delimiter=self._separator, skipinitialspace=True), [])

    def _is_header(self, cells: list[str]) -> bool:
        return [cell.strip(' \ufeff"') for cell in cells] == self._header


def _is_blank(cells: list[str]) -> bool:
    return not any(cell.strip(" \t\x1a\x00") for cell in cells)


def _ends_inside_character(data: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    decoder.decode(data)
    return bool(decoder.getstate()[0])


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or data.decode() is not None
    except UnicodeDecodeError:
        return False


def _decode(
    parts: list[bytes | Broken], separator: str, names: list[str], header: list[str]
) -> RawBatch:
    """Turn runs of valid rows, and the broken parts between them, into a batch."""
    frames: list[pl.DataFrame] = []
    broken: list[Broken] = []
    run: list[bytes] = []
    height = 0
    for part in [*parts, None]:
        if isinstance(part, bytes):
            run.append(part)
            continue
        if run or not frames:
            frames.append(_frame(b"".join(run), separator, names, header))
            height, run = height + frames[-1].height, []
        if part:
            broken.append(part._replace(position=height + len(broken)))
    frame = pl.concat(frames, rechunk=True)

    def raw(rows: Sequence[int]) -> list[str]:
        return frame[list(rows)].write_ndjson().split("\n")[:-1]

    columns = {column.name: Cells(column.alias("")) for column in frame}
    return RawBatch(record_positions(broken, height), columns, broken, raw)


def _frame(data: bytes, separator: str, names: list[str], header: list[str]) -> pl.DataFrame:
    """Parse valid rows into columns of text."""
    schema = {str(at): pl.String for at in range(len(names))}
    # The line in front keeps Polars from taking the first bytes for a compression header.
    frame = pl.read_csv(
        separator.join(schema).encode() + b"\n" + data,
        separator=separator,
        schema=schema,
        null_values=[""],
    )
    last = len(header) - 1
    may_repeat = header[last].partition('"')[0].encode() in data  # cheaper than asking Polars
    if may_repeat and (frame[:, last].str.strip_chars() == header[last]).any():
        # The header, repeated among the rows, is no record.
        cells = (pl.nth(at).fill_null("").str.strip_chars(" \ufeff") for at in range(len(header)))
        frame = frame.filter(~pl.all_horizontal(c == n for c, n in zip(cells, header, strict=True)))
    return pl.DataFrame([c.alias(n) for c, n in zip(frame, names, strict=True)])
