"""What a date field adds to reading one date: ranges and placeholders."""

import pytest

from deburr import Pipeline


def clean(texts, locale="en_GB", **field):
    config = {"locale": locale, "fields": {"v": {"type": "date", **field}}, "dedup": False}
    return Pipeline(config).clean([{"v": text} for text in texts])


@pytest.mark.parametrize(
    ("text", "locale", "start", "end"),
    [
        ("3-5 May 2026", "en_GB", "2026-05-03", "2026-05-05"),
        ("May 3-5, 2026", "en_US", "2026-05-03", "2026-05-05"),
        ("28 Dec - 3 Jan 2026", "en_GB", "2025-12-28", "2026-01-03"),
        ("03/04/2026 - 25/04/2026", "en_US", "2026-04-03", "2026-04-25"),
        ("05.05. - 31.12.2025", "de_DE", "2025-05-05", "2025-12-31"),
        ("du 3 au 5 mai 2026", "fr_FR", "2026-05-03", "2026-05-05"),
        ("2026年5月3日～5月5日", "ja_JP", "2026-05-03", "2026-05-05"),
    ],
)
def test_a_range_keeps_its_end(text, locale, start, end):
    (row,) = clean([text], locale, parts=["max"]).to_dicts()
    assert (str(row["v"]), str(row["v_max"])) == (start, end)


def test_a_range_of_times_shares_its_day_and_half():
    texts = ["3 Jan 2026 7:00-9:00 pm", *["2026-01-03T10:00:00Z"] * 300]
    first, *_, last = clean(texts, type="datetime", parts=["max"]).to_dicts()
    assert (first["v"].hour, first["v_max"].hour, last["v_max"]) == (19, 21, None)


def test_a_range_is_refused_unless_its_end_is_kept():
    assert clean(["3-5 May 2026"]).to_dicts() == []
    assert clean(["5 May 2026 - 3 May 2026", "Mon-Fri"], parts=["max"]).to_dicts() == []


@pytest.mark.parametrize("type", ["date", "datetime"])
def test_placeholders_are_null(type):
    texts = ["1970-01-01T01:00:00+01:00", "1899-12-30", "1753-01-01", "9999-12-31", "0000-00-00"]
    assert [row["v"] for row in clean(texts * 60, type=type).to_dicts()] == [None] * 300


def test_a_year_is_no_placeholder():
    rows = clean(["1753", "1970"], precision="year").to_dicts()
    assert [row["v"].year for row in rows] == [1753, 1970]
