"""Bytes become the right text, or their record is refused."""

import gzip
import io

import pytest

from deburr import Pipeline
from deburr.read.files import read_chunks
from deburr.read.options import ReadOptions


def names_in(content, **how):
    batches = [c.decode() for c in read_chunks(io.BytesIO(content), "a.csv", ReadOptions(**how))]
    names = [name for one in batches if one.height for name in one.columns["name"][0]]
    return names, [part for one in batches for part in one.broken]


def csv(names, encoding):
    return ("name,price\n" + "".join(f"{name},5\n" for name in names)).encode(encoding)


@pytest.mark.parametrize("size", [1024, 1 << 20])
@pytest.mark.parametrize(
    ("encoding", "locale", "names"),
    [
        ("cp1252", None, ["£199", "£12.50"]),
        ("cp1252", None, ["Citroën C3", "Škoda Fabia", "£199"]),
        ("cp1252", None, ["Sofa – grå", "Æble"]),
        ("cp1250", None, ["Łyżka", "Patelnia żeliwna"]),
        ("cp1250", "hu", ["Hűtőszekrény", "Főzőlap"]),
        ("cp1251", None, ["Чайник с крышкой", "Иголка и нить"]),
        ("cp874", None, ["กาต้มน้ำไฟฟ้า", "กระทะ"]),
        ("cp932", None, ["電気ケトル", "フライパン①"]),
        ("gbk", None, ["电热水壶", "平底锅"]),
        ("big5", "zh_TW", ["電熱水壺", "平底鍋"]),
        ("utf-16", None, ["電熱水壺"]),
        ("utf-16-be", None, ["Łyżka"]),
        ("utf-8-sig", None, ["Łyżka"]),
    ],
)
def test_the_encoding_is_detected_at_any_chunk_size(encoding, locale, names, size):
    names = ["plain"] * 300 + names * 100
    assert names_in(csv(names, encoding), locale=locale, chunk_bytes=size) == (names, [])


@pytest.mark.parametrize("size", [1024, 1 << 20])
@pytest.mark.parametrize("at", [0, 300, 302])
def test_a_stray_byte_in_utf8_rejects_only_its_record(at, size):
    names = ["plain"] * 300 + ["Чайник", "電気ケトル"]
    content = csv([*names[:at], "Caf@", *names[at:]], "utf-8").replace(b"@", b"\xe9")
    found, (broken,) = names_in(content, chunk_bytes=size)
    assert found == names
    assert "encoding" in broken.hint


def test_a_byte_that_the_given_encoding_lacks_rejects_its_record():
    content = csv(["Café", "a@b"], "cp1252").replace(b"@", b"\x81")
    found, (broken,) = names_in(content, encoding="cp1252")
    assert found == ["Café"]
    assert "encoding" in broken.hint


def test_a_cut_off_file_keeps_what_detection_read_ahead():
    names = [f"Чайник {n}" for n in range(2000)]
    found, broken = names_in(gzip.compress(csv(names, "cp1251"))[:-100], chunk_bytes=1024)
    assert len(found) > 1500
    assert found[:-1] == names[: len(found) - 1]
    assert broken


@pytest.mark.parametrize("count", [1, 200])
@pytest.mark.parametrize(
    ("type_name", "text", "expected"),
    [
        ("text", "Ã…land", "Åland"),
        ("text", "Sofa – grÃ¥", "Sofa – grå"),
        ("text", "ATÉ AMANHÃ…", "ATÉ AMANHÃ…"),
        ("identifier", "GRÃ–SSE-", "GRÖSSE-"),
        ("url", "https://example.com/straÃŸe", "https://example.com/straße"),
    ],
)
def test_mojibake_is_mended(type_name, text, expected, count):
    records = [{"v": f"{text}{n}"} for n in range(count)]
    result = Pipeline({"fields": {"v": type_name}}).clean(records)
    assert [record["v"] for record in result.to_dicts()] == [f"{expected}{n}" for n in range(count)]


def test_the_report_shows_a_detected_code_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.csv").write_bytes(csv(["Чайник с крышкой", "Иголка и нить"], "cp1251"))
    report = Pipeline({"fields": {"name": "text"}, "sources": {"shop": "shop.csv"}}).run().report
    assert [(one.setting, one.value) for one in report.conventions] == [("encoding", "cp1251")]
