from datetime import date, datetime

import pytest

from deburr.read.file_dates import stamp_in, undated

DAY, NIGHT = date(2026, 4, 3), datetime.fromisoformat("2026-04-03T01:30")


@pytest.mark.parametrize(
    ("name", "stamp", "rest"),
    [
        ("shop_2026-04-03.json.gz", DAY, "shop.json.gz"),
        ("20260403-shop.csv", DAY, "shop.csv"),
        ("2026-04-03.shop.csv", DAY, "shop.csv"),
        ("a_2026_04_03_b.csv", DAY, "a_b.csv"),
        ("shop.2026.04.03.csv", DAY, "shop.csv"),
        ("raw/2026-04-03.json.gz", DAY, "raw/.json.gz"),
        ("raw/2026/04/03/shop.json", DAY, "raw/shop.json"),
        ("raw/2026-04-03/shop.json", DAY, "raw/shop.json"),
        ("s3://b/dt=2026-04-03/shop.json", DAY, "s3://b/dt/shop.json"),
        ("2025-01-01/2026-04-03/shop.json", DAY, "shop.json"),
        ("2025-01-01/shop 2026-04-03.json", DAY, "shop.json"),
        ("shop_20260403_0002.json", DAY, "shop.json"),
        ("shop_2026-04-03_7.json", DAY, "shop_7.json"),
        ("shop_20260403_013000.json", NIGHT, "shop.json"),
        ("shop_2026-04-03T01:30.json", NIGHT, "shop.json"),
        ("s/2026-04-03T01-30-00+00-00.jl", datetime.fromisoformat("2026-04-03T01:30Z"), "s/.jl"),
        ("s_20260403T013000.25Z.jl", datetime.fromisoformat("2026-04-03T01:30Z"), "s.jl"),
        ("s_2026-04-03T01-30-00-05-00.jl", datetime.fromisoformat("2026-04-03T06:30Z"), "s.jl"),
        ("shop_2026-04-01_2026-04-03.csv", None, "shop.csv"),
        ("shop_1775179800.json", None, "shop.json"),
        ("shop-1775179800123.json.gz", None, "shop.json.gz"),
        ("shop_20260403013000.json", None, "shop.json"),
    ],
)
def test_dated_names(name, stamp, rest):
    assert (stamp_in(name), undated(name)) == (stamp, rest)


@pytest.mark.parametrize(
    "name",
    [
        "shop.json",
        "shop_03-04-2026.csv",
        "shop_03_04_2026_01_30_00.csv",
        "shop_20042026.csv",
        "shop_2026-02-30.csv",
        "shop_2026-04.csv",
        "8712026040312.json",
        "item_202604031.json",
    ],
)
def test_names_without_a_year_first_date(name):
    assert (stamp_in(name), undated(name)) == (None, name)
