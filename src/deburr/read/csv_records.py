"""CSV and TSV. Regular rows go to Polars in bulk; only the others are looked at one by one."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from deburr.errors import InputError
from deburr.read.batch import Broken, Cells, Chunk, RawBatch, cut_off_chunk, record_positions
from deburr.read.csv_dialect import (
    NULL,
    QUOTED,
    Dialect,
    ends_lines_in_cr,
    find_separator,
    sample_lines,
    uses_escapes,
)
from deburr.read.limits import MAX_RECORD_BYTES, chunk_rows, chunk_size, estimated_count
from deburr.read.options import ReadOptions
from deburr.read.stream import Window, is_utf8
from deburr.read.table import (
    column_names,
    column_shapes,
    find_header,
    header_at,
    is_header,
    respelled,
    shape,
)

_DECLARED = re.compile(rb'"?sep=(.)"?[^\n]{0,200}\n', re.IGNORECASE)
_SAMPLE_BYTES = 500_000
_SMALL_BYTES = 20_000  # below which a call to Polars costs more than it saves
_MAX_PATTERN = 10_000  # characters, well within what Polars compiles
_CUT_ROW, _OPEN_QUOTE = "the last row is cut off", "the last row ends in an open quote"
_QUOTE_HINT = "a quote inside a cell has to be doubled, and a cell with a separator needs quotes"
_ESCAPE_HINT = "set escapes: true if a backslash escapes quotes and separators"


def csv_chunks(window: Window, options: ReadOptions) -> Iterator[Chunk]:
    """Find the separator and the header, and cut the rows into chunks."""
    size = options.chunk_bytes
    window.fill(2 * _SAMPLE_BYTES)  # a whole sample, also after a line that declares the separator
    if ends_lines_in_cr(window.data[:_SAMPLE_BYTES]):
        window.data = window.whole("CSV with CR line ends").replace(b"\r", b"\n")
    declared = _DECLARED.match(window.data)
    window.take(declared.end() if declared else 0)
    sample = window.data[:_SAMPLE_BYTES]
    lines = sample_lines(sample)
    separator = (
        declared[1].decode("latin-1") if declared else find_separator(lines, len(options.columns))
    )
    rows, line_counts = Dialect(separator).rows(lines)
    if not any(cell.strip() for row in rows for cell in row):
        return
    first = rows[header_at(rows)]
    if all(re.fullmatch("'.*'", cell) for cell in first):
        raise InputError(f"{window.name}: its cells are in single quotes; write double quotes")
    escapes = options.escapes
    if escapes is None:
        whole = sample if len(sample) < _SAMPLE_BYTES else sample[: sample.rfind(b"\n") + 1]
        escapes = uses_escapes(whole, separator, len(options.columns or first), window.name)
    if escapes:
        rows, line_counts = Dialect(separator, escapes).rows(lines)
    header, start = find_header(rows, options.columns, window.name)
    nulls = [""] if options.escapes is False else ["", NULL]
    table = _Table(separator, escapes, nulls, header, rows[start:])
    count = line_counts[start - 1] if start else 0
    window.take(sum(map(len, sample.split(b"\n", count)[:count])) + count)
    while window.data or not window.is_last:
        window.fill(size)
        wanted = table.fitting_bytes(window.data, size)
        while not (chunk := table.next_chunk(window, wanted)):
            window.fill(wanted := 2 * wanted)
        yield chunk
    if table.cut_off:
        yield cut_off_chunk(table.cut_off)


class _Table:
    """Cuts one CSV file into chunks, and repairs or refuses the rows that do not fit its header."""

    def __init__(
        self,
        separator: str,
        escapes: bool | None,
        nulls: list[str],
        header: list[str],
        rows: list[list[str]],
    ) -> None:
        self._dialect, self._nulls = Dialect(separator, bool(escapes)), nulls
        self._fallback = Dialect(separator, escapes=True) if escapes is None else None
        self._shapes = column_shapes(rows)
        self._rest_follows = False
        self._usual_widths = {len(row) for row in rows[:-1] if len(row) > 1}
        widths = [len(row) for row in rows if row]
        # Every row may end in a separator.
        self._is_padded = min(widths, default=0) == len(header) + 1 and not any(
            row[-1] for row in rows if row
        )
        self._set_header(header)
        self.cut_off = ""  # the reason, once the file is known to end early

    def _set_header(self, header: list[str]) -> None:
        self._header = header
        self._names = column_names(header + [""] * self._is_padded)
        self._regular_row = self._dialect.regular_row(len(self._names))
        mark = f"\\x{ord(self._dialect.separator):02x}"
        words = (cell.replace("\ufeff", "").replace('"', '""').split() for cell in header)
        names = sorted({r"\s+".join(map(pl.escape_regex, name)) for name in words if name})
        cell = f'(?:[ "]|\ufeff)*(?:{"|".join(names) or mark})[ "]*'
        others = f"(?:[^{mark}\\n]*{mark})*?"
        # A line with two of the names may be a header. Python and Polars both read this pattern.
        second = f"{mark}{others}{cell}" if len(names) > 1 else ""
        self._header_like = f"(?im:^{others}{cell}{second}(?:{mark}|\\r*$))"

    def _regular_rows(self, data: bytes) -> re.Pattern[bytes]:
        """A pattern for a run of rows that need no closer look."""
        # Polars searches far quicker than Python checks each row.
        is_small = len(data) < _SMALL_BYTES or len(self._header_like) > _MAX_PATTERN
        may_have_header = is_small or (
            pl.Series([data]).cast(pl.String).str.contains(self._header_like).item()
        )
        guard = b"(?!%s)" % self._header_like.encode() if may_have_header else b""
        return re.compile(b"(?>%s%s)*+" % (guard, self._regular_row))

    def fitting_bytes(self, data: bytes, size: int) -> int:
        """`size`, or less where that many bytes hold too many rows or cells for one chunk."""
        stop, most = min(size, len(data)), chunk_rows(len(self._names))
        lines = estimated_count(b"\n", data, stop)
        return size if lines <= most else stop * most // lines

    def next_chunk(self, window: Window, size: int) -> Chunk | None:
        """Take the next whole rows from the window, or return None where more data is needed."""
        data = window.data
        is_whole = window.is_last and len(data) <= size
        stop = len(data) if is_whole else data.rfind(b"\n", 0, size) + 1
        if not stop and size > MAX_RECORD_BYTES:
            raise window.too_large()
        parts: list[bytes | Broken] = []
        at, is_valid = 0, is_utf8(data[:stop])
        regular = self._regular_rows(data[:stop]) if is_valid else None
        names = self._names
        while at < stop and self._names is names:  # another header ends the chunk
            end = regular.match(data, at, stop).end() if regular else at  # type: ignore[union-attr]
            if end > at:
                parts.append(data[at:end])
                at = end
            elif (
                not is_whole
                and size <= MAX_RECORD_BYTES
                and self._dialect.open_row.match(data, at, stop)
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
        decode = partial(_decode, parts, self._dialect.separator, names, self._nulls)
        return Chunk(decode, chunk_size(at, estimated_count(b"\n", data, at), len(names)))

    def _cut_row(self, data: bytes, start: int, is_stream_cut: bool) -> str:
        """The reason, if all from `start` to the end of the file is one row that is cut off."""
        if self._dialect.open_row.match(data, start):
            lines = [line for line in data[start:].split(b"\n")[1:] if line.strip()]
            whole = sum(len(self._dialect.cells(line)) == len(self._names) for line in lines)
            # Where rows follow, the quote is only a stray one.
            return "" if 2 * whole >= len(lines) > 0 else _OPEN_QUOTE
        row = self._dialect.row.match(data, start)
        if row is None:
            return _CUT_ROW if is_stream_cut and data.find(b"\n", start) < 0 else ""
        if row[0].endswith(b"\n"):
            return ""
        cells = self._dialect.cells(row[0])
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
            if hint == _QUOTE_HINT and b"\\" in content and not self._dialect.escapes:
                hint = _ESCAPE_HINT
            return Broken(0, offset + start, content, "invalid_csv", message, hint), end

        row = self._dialect.row.match(data, start, stop)
        cells = self._dialect.cells(row[0]) if row else []
        is_faulty = row is None or len(cells) > width or b"\n" in row[0][:-1]
        if is_faulty and (escaped := self._escaped_row(data[start:line_end])):
            return self._rewritten(escaped), line_end
        if row is None or (
            row.end() > line_end and (len(cells) != width or self._are_rows(row[0]))
        ):
            return refused(line_end, "a quote is never closed")
        is_rest, self._rest_follows = self._rest_follows, False
        if _is_blank(cells) or self._takes_as_header(cells):
            return None, row.end()
        if not is_utf8(row[0]):
            return refused(row.end(), "not valid UTF-8", "set encoding if the file has another")
        if len(cells) < width:
            following = self._dialect.row.match(data, row.end(), stop)
            rest = len(self._dialect.cells(following[0])) if following else 0
            self._rest_follows = not is_rest and len(cells) + rest == width + 1
        is_cut = not row[0].endswith(b"\n") or (len(cells) == 1 and width > 2)
        if len(cells) > width or (len(cells) < width and (is_cut or is_rest or self._rest_follows)):
            return refused(row.end(), f"the row has {len(cells)} cells, and the header {width}")
        return self._rewritten(cells), row.end()

    def _escaped_row(self, line: bytes) -> list[str] | None:
        """The cells of a faulty line, if escaped quotes explain it and the sample had no say."""
        if not (self._fallback and b'\\"' in line and self._fallback.row.fullmatch(line)):
            return None
        cells = self._fallback.cells(line)
        return cells if len(cells) == len(self._names) and is_utf8(line) else None

    def _rewritten(self, cells: list[str]) -> bytes:
        line = io.StringIO()
        writer = csv.writer(line, delimiter=self._dialect.separator, quoting=csv.QUOTE_ALL)
        writer.writerow(cells + [""] * (len(self._names) - len(cells)))
        return line.getvalue().encode()

    def _are_rows(self, text: bytes) -> bool:
        """Whether the lines of one quoted cell are each a whole row with the usual values."""
        lines = (re.sub(QUOTED, b"", line) for line in text.splitlines() if line.strip())
        rows = [line.decode(errors="replace").split(self._dialect.separator) for line in lines]
        width = len(self._names)
        if {*map(len, rows)} != {width} or len(rows) + width <= 4:
            return False
        shapes = {at: form for at, form in self._shapes.items() if at < width and "\n" not in form}
        fits = [
            [shape(row[at].strip('"')) == form for at, form in shapes.items() if row[at]]
            for row in rows
        ]
        return all(map(all, fits)) and 2 * sum(map(any, fits)) > len(rows)

    def _takes_as_header(self, cells: list[str]) -> bool:
        """Whether the row is a header. If so, it names the rows from here on."""
        if not is_header(cells, self._header, has_values=bool(self._shapes)):
            return False
        if (header := respelled(cells, self._header)) != self._header:
            before = {
                self._names[at]: form for at, form in self._shapes.items() if at < len(self._names)
            }
            self._set_header(header)
            self._shapes = {at: before[n] for at, n in enumerate(self._names) if n in before}
        return True


def _is_blank(cells: list[str]) -> bool:
    return not any(cell.strip(" \t\x1a\x00") for cell in cells)


def _ends_inside_character(data: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    decoder.decode(data)
    return bool(decoder.getstate()[0])


def _decode(
    parts: list[bytes | Broken], separator: str, names: list[str], nulls: list[str]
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
            frames.append(_frame(b"".join(run), separator, names, nulls))
            height, run = height + frames[-1].height, []
        if part:
            broken.append(part._replace(position=height + len(broken)))
    frame = pl.concat(frames, rechunk=True)

    def raw(rows: Sequence[int]) -> list[str]:
        return frame[list(rows)].write_ndjson().split("\n")[:-1]

    columns = {column.name: Cells(column.alias("")) for column in frame}
    return RawBatch(record_positions(broken, height), columns, broken, raw)


def _frame(data: bytes, separator: str, names: list[str], nulls: list[str]) -> pl.DataFrame:
    """Parse valid rows into columns of text."""
    schema = {str(at): pl.String for at in range(len(names))}
    # The line in front keeps Polars from taking the first bytes for a compression header.
    frame = pl.read_csv(
        separator.join(schema).encode() + b"\n" + data,
        separator=separator,
        schema=schema,
        null_values=nulls,
    )
    return pl.DataFrame([c.alias(n) for c, n in zip(frame, names, strict=True)])
