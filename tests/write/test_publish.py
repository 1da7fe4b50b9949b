import errno
import itertools
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from deburr.errors import OutputError
from deburr.write.publish import Publication, recover

KEPT = {"notes.txt": "mine", "rejected_1.json": "old"}
BEFORE = {**KEPT, "clean.json": "old", "clean.csv": "old", "report.json": "old"}
STAGED = {"clean.json": "new", "rejected_2.json": "new", "report.json": "new"}
AFTER = {**KEPT, **STAGED}
CALLS = (
    "mkdir",
    "link",
    "symlink",
    "rename",
    "replace",
    "unlink",
    "rmdir",
    "fsync",
    "open",
    "chmod",
)


def fill(folder):
    folder.mkdir(exist_ok=True)
    for name, text in BEFORE.items():
        (folder / name).write_text(text)
    return folder


def publish(folder, files=STAGED, **options):
    with Publication(folder, replaces=["clean.json", "clean.csv"], **options) as publication:
        for name, text in files.items():
            publication.path(name).write_text(text)
        publication.commit()


def visible(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def is_tidy(folder):
    return all(stat.S_ISREG(path.lstat().st_mode) for path in folder.iterdir())


def test_a_commit_replaces_the_output_and_keeps_the_rest(tmp_path):
    publish(fill(tmp_path))
    assert visible(tmp_path) == AFTER
    assert is_tidy(tmp_path)


def test_leaving_without_a_commit_discards(tmp_path):
    with Publication(fill(tmp_path), replaces=["clean.csv"]) as publication:
        publication.path("clean.json").write_text("new")
    assert visible(tmp_path) == BEFORE
    assert is_tidy(tmp_path)


def test_after_prepare_the_names_show_the_old_files_and_leaving_keeps_them(tmp_path):
    with Publication(fill(tmp_path), replaces=["clean.csv"]) as publication:
        for name, text in STAGED.items():
            publication.path(name).write_text(text)
        publication.prepare()
        assert visible(tmp_path) == BEFORE
    assert visible(tmp_path) == BEFORE
    assert is_tidy(tmp_path)


def test_only_exact_names_are_replaced(tmp_path):
    with Publication(fill(tmp_path), replaces=["clean.*", "absent.json"]) as publication:
        publication.commit()
    assert visible(tmp_path) == BEFORE
    with pytest.raises(ValueError, match="plain file name"):
        Publication(tmp_path, replaces=["../notes.txt"])


def test_a_private_file_is_private_from_its_creation_on(tmp_path):
    with Publication(fill(tmp_path)) as publication:
        staged = publication.path("rejected_1.json", private=True)
        assert stat.S_IMODE(staged.stat().st_mode) == 0o600
        staged.write_text("new")
        publication.commit()
    assert stat.S_IMODE((tmp_path / "rejected_1.json").stat().st_mode) == 0o600


def test_recovery_makes_no_folder(tmp_path):
    recover(tmp_path / "absent")
    assert not list(tmp_path.iterdir())


def test_the_folder_may_be_new_or_the_current_one(tmp_path, monkeypatch):
    monkeypatch.chdir(fill(tmp_path))
    publish(Path())
    publish(Path("a/b"))
    assert visible(Path()) == AFTER
    assert visible(Path("a/b")) == STAGED


def test_permissions_are_ordinary_or_those_of_the_replaced_file(tmp_path):
    (fill(tmp_path) / "clean.json").chmod(0o600)
    publish(tmp_path)
    mode = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}
    assert mode["rejected_2.json"] == mode["report.json"] == mode["notes.txt"]
    assert mode["clean.json"] == 0o600


def test_an_input_is_not_overwritten_under_any_name(tmp_path):
    folder = fill(tmp_path / "out")
    (tmp_path / "raw.json").symlink_to(folder / "clean.json")
    with pytest.raises(OutputError, match="is an input"):
        publish(folder, inputs=[tmp_path / "raw.json", "s3://bucket/a.json"])
    assert visible(folder) == BEFORE


def test_an_input_is_not_removed_as_stale(tmp_path):
    publish(fill(tmp_path), inputs=[tmp_path / "clean.csv"])
    assert visible(tmp_path) == {**AFTER, "clean.csv": "old"}


def test_something_else_in_the_way_is_named(tmp_path):
    (tmp_path / "report.json").mkdir()
    with pytest.raises(OutputError, match=r"report\.json is a folder"):
        publish(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(OutputError, match="file is a file"):
        publish(tmp_path / "file")


def test_a_failed_write_is_an_output_error(tmp_path):
    with pytest.raises(OutputError, match="No space"), Publication(fill(tmp_path)):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert visible(tmp_path) == BEFORE


def test_a_full_disk_at_any_step_leaves_one_whole_output(tmp_path, monkeypatch):
    def failing(call):
        def wrapper(*args, **options):
            if next(countdown) == 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return call(*args, **options)

        return wrapper

    for step in itertools.count():
        folder, countdown = fill(tmp_path / str(step)), itertools.count(step, -1)
        with monkeypatch.context() as patch:
            for name in CALLS:
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                publish(folder)
                allowed = [AFTER]
            except OutputError:
                allowed = [BEFORE]
        assert visible(folder) in allowed
        if next(countdown) >= 0:
            break
    assert step > 20


# Forks a publication for each step, and kills it there. Run apart: pytest's process has threads.
KILLER = f"""
import itertools, os, signal, sys
from pathlib import Path
from deburr.write.publish import Publication

def dying(call):
    def wrapper(*args, **options):
        if next(countdown) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return call(*args, **options)
    return wrapper

def unsupported(*args, **options):
    raise PermissionError

for step in itertools.count():
    folder, countdown = Path(sys.argv[1], f"{{step:03}}"), itertools.count(step, -1)
    folder.mkdir()
    for name, text in {BEFORE}.items():
        (folder / name).write_text(text)
    if os.fork() == 0:
        for name in sys.argv[2:]:
            setattr(os, name, unsupported)
        for name in {CALLS}:
            setattr(os, name, dying(getattr(os, name)))
        with Publication(folder, replaces=["clean.json", "clean.csv"]) as publication:
            for name, text in {STAGED}.items():
                publication.path(name).write_text(text)
            publication.commit()
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(status != 0)
"""


def killed_at_each_step(parent, *unsupported):
    subprocess.run([sys.executable, "-c", KILLER, parent, *unsupported], check=True)
    return sorted(parent.iterdir())


def recovered(folder):
    recover(folder)
    assert is_tidy(folder)
    return visible(folder)


def changes(states):
    return [state for state, _ in itertools.groupby(states)]


def test_a_kill_at_any_step_leaves_all_old_files_or_all_new_ones(tmp_path):
    folders = killed_at_each_step(tmp_path)
    states = [visible(folder) for folder in folders]
    assert changes(states) == [BEFORE, AFTER]
    assert [recovered(folder) for folder in folders] == states


@pytest.mark.parametrize("unsupported", ["link", "symlink"])
def test_without_links_the_next_run_completes_a_killed_commit(tmp_path, unsupported):
    folders = killed_at_each_step(tmp_path, unsupported)
    for state in map(visible, folders):
        assert state.items() <= BEFORE.items() or state.items() <= AFTER.items()
    assert changes(recovered(folder) for folder in folders) == [BEFORE, AFTER]


def test_a_second_run_waits_for_the_first(tmp_path):
    later = dict.fromkeys(STAGED, "later")
    second = threading.Thread(target=publish, args=(tmp_path, later))
    with Publication(tmp_path) as first:
        first.path("clean.json").write_text("first")
        second.start()
        second.join(0.2)
        first.commit()
        assert visible(tmp_path) == {"clean.json": "first"}
    second.join()
    assert visible(tmp_path) == later
