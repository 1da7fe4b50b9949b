"""What a reader refuses, so that a bad file cannot take all memory."""

MB = 1 << 20

CHUNK_BYTES = 10 * MB
CHUNK_ROWS = 100_000  # cleaning takes memory for each record and cell, however short
CHUNK_CELLS = 2_000_000
MAX_RECORD_BYTES = 32 * MB
MAX_DEPTH = 100
MAX_KEYS = 5_000  # different keys among the records of one chunk
MAX_CELLS = 6_000_000  # objects times different keys, above which a chunk is cut smaller
MAX_WHOLE_BYTES = 1024 * MB  # a wrapper, column-oriented JSON or a workbook cannot be streamed
MAX_EXPANSION = 1_000  # of a compressed file, once it has given MAX_RECORD_BYTES
_SAMPLES, _SAMPLE_BYTES = 32, 4096


def chunk_rows(width: int) -> int:
    """The most records of this many cells that a chunk should hold."""
    return min(CHUNK_ROWS, CHUNK_CELLS // max(width, 1)) or 1


def chunk_size(size: int, rows: int, width: int = 1) -> int:
    """A chunk's bytes, or more for short records: CHUNK_BYTES if it is full by rows or cells."""
    return max(size, CHUNK_BYTES * rows // chunk_rows(width))


def estimated_count(mark: bytes, data: bytes, stop: int) -> int:
    """About how often a byte occurs before `stop`, from samples."""
    step = max(stop // _SAMPLES, _SAMPLE_BYTES)
    found = (data.count(mark, at, min(at + _SAMPLE_BYTES, stop)) for at in range(0, stop, step))
    return sum(found) * step // _SAMPLE_BYTES
