"""Windows' rules for files, locks and streams, simulated where the tests run elsewhere."""

import errno
import io
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from deburr.errors import OutputError
from deburr.write import lock, publish
from deburr.write.lock import locked
from deburr.write.publish import Publication

fcntl = pytest.importorskip("fcntl")

OLD = {"changes.json": "old", "clean.csv": "old", "clean.json": "old", "report.json": "old"}
NEW = {"changes.json": "new", "clean.csv": "new", "report.json": "new"}


def locking(descriptor, mode, size):
    try:
        fcntl.flock(descriptor, mode)
    except BlockingIOError:
        raise PermissionError(errno.EACCES, "Permission denied") from None


@pytest.fixture
def windows(monkeypatch):
    """Gives the set of paths that another program has open, which cannot be moved or removed."""
    opened = set()

    def refusing(call):
        def wrapper(*paths, **options):
            if opened & set(map(Path, paths)):
                raise PermissionError(errno.EACCES, "The file is being used by another process")
            return call(*paths, **options)

        return wrapper

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    monkeypatch.setattr(os, "symlink", lambda *_, **__: pytest.fail("Windows has no links"))
    for module in (lock, publish):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))
    modes = {"LK_NBLCK": fcntl.LOCK_EX | fcntl.LOCK_NB, "LK_UNLCK": fcntl.LOCK_UN}
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, **modes))
    return opened


@pytest.fixture
def staged(windows, write):
    for name, text in OLD.items():
        write(f"out/{name}", text)
    publication = Publication("out", replaces=OLD).__enter__()
    for name, text in NEW.items():
        publication.path(name).write_text(text)
    return publication


def shown():
    return {path.name: path.read_text() for path in Path("out").glob("[!.]*")}


def test_files_that_nobody_has_open_are_replaced(staged):
    staged.prepare()
    assert shown() == OLD
    staged.commit()
    staged.__exit__(None, None, None)
    assert shown() == NEW


@pytest.mark.parametrize("name", OLD)
def test_prepare_finds_an_open_file(staged, windows, name):
    windows.add(Path("out", name))
    with pytest.raises(OutputError, match=f"{name}: it is open in another program"):
        staged.prepare()
    assert shown() == OLD
    staged.__exit__(None, None, None)
    assert shown() == OLD


@pytest.mark.parametrize("name", OLD)
def test_a_file_that_is_opened_after_prepare_leaves_no_mix(staged, windows, name):
    staged.prepare()
    windows.add(Path("out", name))
    with pytest.raises(OutputError, match=f"{name}: it is open in another program"):
        staged.commit()
    staged.__exit__(None, None, None)
    assert shown() == OLD


@pytest.mark.parametrize("system", ["posix", "windows"])
def test_a_held_lock_is_refused_or_waited_for(system, request, tmp_path):
    if system == "windows":
        request.getfixturevalue("windows")
    events = []

    def second():
        with locked(tmp_path) as is_held:
            events.append(("second", is_held))

    waiter = threading.Thread(target=second)
    with locked(tmp_path, wait=False) as is_held:
        with locked(tmp_path, wait=False) as is_held_twice:
            assert not is_held_twice
        waiter.start()
        waiter.join(0.2)
        events.append(("first", is_held))
    waiter.join()
    assert events == [("first", True), ("second", True)]


HOLDER = """
from pathlib import Path
from deburr.write.lock import locked
with locked(Path()):
    print(flush=True)
    input()
"""


def test_a_kill_releases_the_lock():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as holder:
        holder.stdout.readline()
        with locked(Path(), wait=False) as is_held:
            assert not is_held
        holder.kill()
    with locked(Path(), wait=False) as is_held:
        assert is_held


def redirected(*arguments):
    """What deburr prints to a file or a pipe, where Python would use the ANSI code page."""
    command = [sys.executable, "-m", "deburr", *arguments]
    ansi = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.check_output(command, env=ansi).decode("utf-8")


def test_redirected_output_keeps_every_character(write):
    write("pl.jsonl", [{"name": "Stół", "cena": p} for p in ("12,50 zł", "od 10 do 20 zł")])
    write("deburr.yaml", "locale: pl_PL\nfields: {name: {description: Stół é 💰}, cena: money}")
    assert "Stół é 💰" in json.dumps(json.loads(redirected("schema")), ensure_ascii=False)
    write("Łódź.jsonl", [{"name": "Stół"}])
    assert "Łódź" in yaml.safe_load(redirected("init", "Łódź.jsonl", "-c", "-"))["sources"]
    assert "od 10 do 20 zł" in redirected("run", "pl.jsonl")
    assert "od 10 do 20 zł" in str(json.loads(redirected("rejects", "--json")))


def test_a_terminal_gets_escapes_for_what_its_code_page_lacks(command, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", terminal)
    assert command("parse", "money", "12,50 zł é")[0] == 0
    assert b"z\\u0142" in terminal.buffer.getvalue()
