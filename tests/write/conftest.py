from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest

from deburr.dataset import Column, RecordSet

COLUMNS = (
    Column("make", "text", required=True),
    Column("price", "decimal", currency_column="price_currency"),
    Column("price_currency", "text"),
    Column("used", "boolean"),
    Column("km", "integer"),
    Column("built", "date"),
    Column("seen at", "datetime"),
    Column("fuel", "text", one_of=("Diesel", "Electric")),
    Column("extra", "json"),
    Column("sizes", "decimal", is_list=True),
    Column("_warnings", "text", is_list=True, required=True),
)
ROWS = [
    (
        'Škoda "RS",\\\n\t😀',
        Decimal("19.90"),
        "EUR",
        True,
        -5,
        date(2026, 4, 3),
        datetime(2026, 4, 3, 9, 30, tzinfo=UTC),
        "Diesel",
        '{"n":1790000000000000123,"p":19.90}',
        [Decimal("1.5"), None, Decimal(100)],
        [],
    ),
    ("=1+1", None, None, None, None, None, None, None, None, None, ['a,"b"', "{c}\\", "NULL"]),
    (
        "",
        Decimal("-12345678901234567890.123456789012345678"),
        "JPY",
        False,
        2**63 - 1,
        date(1, 1, 1),
        datetime(9999, 12, 31, 23, 59, 59, 999999, tzinfo=UTC),
        "Electric",
        "[-1]",
        [],
        [""],
    ),
]


def _dataset(columns, rows, batch=2):
    frame = pl.DataFrame(
        [
            # Named last, as Polars takes a name such as ^a.*$ for a pattern while it builds one.
            pl.Series([row[place] for row in rows], dtype=column.dtype).alias(column.name)
            for place, column in enumerate(columns)
        ]
    )
    empty = frame.clear()
    parts = [part.clone for part in (empty, *frame.iter_slices(batch), empty)]
    return RecordSet(tuple(columns), len(rows), parts)


@pytest.fixture(scope="session")
def make_dataset():
    """Build a dataset from columns and row tuples, with an empty batch at either end."""
    return _dataset


@pytest.fixture(scope="session")
def sample():
    """Every kind of column, with ordinary values, nulls and extremes."""
    return _dataset(COLUMNS, ROWS)


@pytest.fixture(scope="session")
def sample_records():
    return [dict(zip([column.name for column in COLUMNS], row, strict=True)) for row in ROWS]
