import gzip
import io
import json

import pytest
import zstandard

from deburr import InputError
from deburr.read.files import read_chunks
from deburr.read.options import ReadOptions

SIZES = pytest.mark.parametrize("size", [30, 1 << 20])
RECORDS = [
    {"sku": f"s{n}", "name": name, "parts": [{"sku": "x", "name": "]"}]}
    for n, name in enumerate(["a}]", 'é"[', "c"])
]
LINES = [json.dumps(record) for record in RECORDS]


def read(content, name, size, **how):
    """Whether the file ends early, and its records."""
    content = content.encode() if isinstance(content, str) else content
    chunks = read_chunks(io.BytesIO(content), name, ReadOptions(chunk_bytes=size, **how))
    batches = [chunk.decode() for chunk in chunks]
    records = [json.loads(raw) for batch in batches for raw in batch.raw(range(batch.height))]
    return any(batch.cut_off for batch in batches), records


@SIZES
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=1),
        "[\n" + ",\n".join(LINES) + "\n]",
        json.dumps({"n": 3, "data": {"offers": RECORDS}, "next": "x"}),
    ],
    ids=["compact", "indented", "scrapy", "wrapper"],
)
def test_a_json_document_cut_at_any_byte_ends_early(content, size):
    counts = []
    for stop in range(1, len(content)):
        is_cut, records = read(content[:stop], "a.json", size)
        assert is_cut, content[:stop]
        assert records == RECORDS[: len(records)], content[:stop]
        counts.append(len(records))
    assert counts == sorted(counts)
    assert counts[-1] == len(RECORDS)
    assert read(content, "a.json", size) == (False, RECORDS)


@SIZES
def test_json_lines_end_early_unless_cut_between_records(size):
    content = "\n".join(LINES) + "\n"
    for stop in range(len(content) + 1):
        lines = content[:stop].splitlines()
        whole = [json.loads(line) for line in lines if line in LINES]
        assert read(content[:stop], "a.jsonl", size) == (len(whole) < len(lines), whole), lines


@SIZES
def test_csv_ends_early_where_a_cut_shows(size):
    header, rows = "sku,name,price\n", ['a,"x\ny z",1\n', "b,tea,1019.95\n", 'c,"p, q","2,50"\n']
    for count, row in enumerate(rows):
        for stop in range(len(row) + 1):
            piece = row[:stop]
            is_cut, records = read(header + "".join(rows[:count]) + piece, "a.csv", size)
            shows = piece.count('"') % 2 == 1 or piece.replace("p,", "").count(",") < 2
            assert is_cut == (shows and bool(piece)), piece
            assert len(records) == count + (bool(piece) and not is_cut), piece


@SIZES
@pytest.mark.parametrize(
    ("content", "is_cut"),
    [
        ('[{"a":1},{"a":2},[{"a":3},{"a":4}]', False),
        ('[{"a":1},{"a":"x[{"a":3},{"a":4}]', False),
        ('[{"a":1},{"a":2}][{"a":3},{"a":4}', True),
        ('[{"a":1},{"a":2}]\n[', True),
        ('[{"a":1},{"a":2}]\n{"a":3}\n{"a":4}\n', False),
        ('{"a":1}\n{"a":2}\n[\n{"a":3},\n{"a":4}', True),
        ('[{"a":1},{"a":2}]\n' + "[INFO] closed [done]\n" * 9, False),
        ('[{"a":1},{"a":2}\n' + "[INFO] killed [9]\n" * 9, True),
        ('[INFO] started\n{"a":1}\n', False),
        ('[INFO] started\n[{"a":1},{"a":2}', True),
        ('{"a":1}\n{"a":\n{"a":3}\n{"a":4}', False),
        ('{"a":1}\n{"a":2}\nSpider closed', False),
        ('{"a":1}\n{"a":2}\n' + "{'items': 2}\n", False),
        ('{"a":1}\n{"a":"x\nKilled\n', True),
        ('{"a":1},\n{"a":2},\n', False),
        ('[{"a":1},{"a" 2}]', False),
        ('[{"a":1}, oops]', False),
        ('{"offers":[{"a":1},{"a":2}]}\ndone\n', False),
        ('{"offers":[{"a":1},{"a":"x" "b":{]},{"a":2}]}', False),
        ('{"a":{"0":1,"1":2', True),
        ("[]", False),
        ("", False),
    ],
)
def test_only_the_end_of_json_counts(content, is_cut, size):
    assert read(content, "a.json", size)[0] == is_cut


@pytest.mark.parametrize(("end", "is_cut"), [("]", False), ("", True), (",", True)])
def test_an_array_of_wrappers(end, is_cut):
    content = '[{"offers":[{"a":1}]},{"offers":[{"a":2}]}' + end
    assert read(content, "a.json", 99, records="offers") == (is_cut, [{"a": 1}, {"a": 2}])


@SIZES
@pytest.mark.parametrize(
    "rows",
    ['a,"x,1\nb,y,2\nc,z,3\n', "a,x\nb,y,2", "a,x,1\nb,y,2\nSpider closed\n", "a,x,1\nb,y\n"],
)
def test_other_faults_of_csv_are_no_early_end(rows, size):
    assert not read("sku,name,price\n" + rows, "a.csv", size)[0]


def zstd_by_byte(content):
    """With a block for each byte, so that a cut can fall anywhere."""
    packer = zstandard.ZstdCompressor(write_checksum=True).compressobj()
    flush = zstandard.COMPRESSOBJ_FLUSH_BLOCK
    blocks = [packer.compress(bytes([byte])) + packer.flush(flush) for byte in content]
    return b"".join(blocks) + packer.flush()


PACKERS = pytest.mark.parametrize(
    "pack", [lambda content: gzip.compress(content, 0, mtime=0), zstd_by_byte], ids=["gzip", "zstd"]
)
PRICES = [{"sku": "a", "price": "1019.95"}, {"sku": "b\nc", "price": "25"}]


@PACKERS
@pytest.mark.parametrize(
    ("name", "content", "whole"),
    [
        ("a.csv", 'sku,price\na,1019.95\n"b\nc",25\n', PRICES),
        ("a.jsonl", "\n".join(LINES[:2]), RECORDS[:2]),
        ("a.json", json.dumps({"offers": RECORDS[:2]}), RECORDS[:2]),
    ],
    ids=["csv", "lines", "wrapper"],
)
def test_a_compressed_file_cut_at_any_byte_gives_only_whole_records(pack, name, content, whole):
    packed = pack(content.encode())
    for stop in range(1, len(packed)):
        is_cut, records = read(packed[:stop], name, 1 << 20)
        assert (is_cut, records) == (True, whole[: len(records)]), stop
    assert records == whole
    assert read(packed, name, 1 << 20) == (False, whole)


@PACKERS
def test_a_failed_checksum_fails_the_file(pack):
    packed = pack(b"sku,price\na,7\n")
    at = packed.rindex(b"7", 0, -4)
    with pytest.raises(InputError, match=r"a\.csv: the compressed data is corrupt"):
        read(packed[:at] + b"8" + packed[at + 1 :], "a.csv", 1 << 20)
