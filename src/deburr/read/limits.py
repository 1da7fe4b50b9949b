"""What a reader refuses, so that a bad file cannot take all memory."""

MB = 1 << 20

CHUNK_BYTES = 16 * MB
MAX_RECORD_BYTES = 32 * MB
MAX_DEPTH = 100
MAX_KEYS = 5_000  # different keys among the records of one chunk
MAX_CELLS = 6_000_000  # objects times different keys, above which a chunk is cut smaller
MAX_WHOLE_BYTES = 1024 * MB  # a wrapper, column-oriented JSON or a workbook cannot be streamed
MAX_EXPANSION = 1_000  # of a compressed file, once it has given MAX_RECORD_BYTES
