"""Tables that are kept on disk count only while they are whole and up to date."""

import sys

import pytest

from deburr.locales import stored as module


@pytest.fixture
def calls(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_FOLDER", tmp_path / "cache")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    return []


def in_new_process(calls, language):
    @module.stored
    def words(language):
        calls.append(language)
        return {"language": language}

    return words(language)


def test_a_later_process_finds_the_result(calls):
    for language in ("words/nl", "words/de", "words/nl"):
        assert in_new_process(calls, language) == {"language": language}
    assert calls == ["words/nl", "words/de"]


def test_other_code_or_data_makes_it_again(calls, monkeypatch):
    in_new_process(calls, "nl")
    monkeypatch.setattr(module, "_stamp", lambda: bytes(32))
    in_new_process(calls, "nl")
    assert calls == ["nl", "nl"]


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-3], lambda b: b[:-8] + b"x" * 8])
def test_a_damaged_file_is_made_again(calls, tmp_path, damage):
    in_new_process(calls, "nl")
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert in_new_process(calls, "nl") == in_new_process(calls, "nl") == {"language": "nl"}
    assert calls == ["nl", "nl"]


def test_it_works_where_nothing_can_be_written(calls, tmp_path):
    (tmp_path / "cache").touch()
    assert in_new_process(calls, "nl") == {"language": "nl"}


def test_nothing_is_written_where_byte_code_is_not(calls, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    in_new_process(calls, "nl")
    assert not list(tmp_path.iterdir())
