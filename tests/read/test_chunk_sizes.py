import io
import json
import sqlite3
from contextlib import closing

import openpyxl
import polars as pl
import pytest

from deburr.read import json_records, limits
from deburr.read.files import read_chunks
from deburr.read.options import ReadOptions

ROWS = 100


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_ROWS", ROWS)
    monkeypatch.setattr(json_records, "CHUNK_ROWS", ROWS)
    monkeypatch.setattr(limits, "CHUNK_CELLS", 4 * ROWS)


def xml(frame, path):
    items = ("".join(f"<{k}>{v}</{k}>" for k, v in row.items()) for row in frame.to_dicts())
    path.write_text("<items>" + "".join(f"<item>{item}</item>" for item in items) + "</items>")


def xlsx(frame, path):
    book = openpyxl.Workbook()
    for row in [frame.columns, *frame.rows()]:
        book.active.append(row)
    book.save(path)


def sqlite(frame, path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE t ({', '.join(frame.columns)})")
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * frame.width)})", frame.rows())


TABLES = [pl.DataFrame.write_csv, pl.DataFrame.write_parquet, xml, xlsx, sqlite]


@pytest.mark.parametrize(
    ("write", "width", "most"),
    [(write, 2, ROWS) for write in [*TABLES, pl.DataFrame.write_ndjson, pl.DataFrame.write_json]]
    + [(write, 20, ROWS // 5) for write in TABLES],
)
def test_a_chunk_of_short_records_is_bounded_by_rows_and_cells(write, width, most, tmp_path):
    ids = [str(number) for number in range(1000, 2000)]
    write(pl.DataFrame({f"key{at}": ids for at in range(width)}), tmp_path / "file")
    chunks = list(read_chunks(io.BytesIO((tmp_path / "file").read_bytes()), "file"))
    batches = [chunk.decode() for chunk in chunks]
    assert [text for batch in batches for text in batch.columns["key0"].text] == ids
    assert max(batch.height for batch in batches) <= 1.25 * most
    assert chunks[0].size > limits.CHUNK_BYTES / 2  # so it is not joined to many others


def test_one_object_of_many_items_is_not_cut(monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_BYTES", 1000)
    content = json.dumps({"variants": [{"sku": at} for at in range(1000)]}).encode()
    (chunk,) = read_chunks(io.BytesIO(content), "file.json", ReadOptions(each="variants"))
    assert chunk.decode().raw([0]) == [content.decode()]
