"""Files enter the archive whole, or not at all."""

from io import BytesIO

import pytest

from deburr.store.archive import Archive


@pytest.mark.parametrize("count", [3, 60])
def test_files_enter_together_and_each_content_once(tmp_path, count):
    archive = Archive(tmp_path)
    archive.add(BytesIO(b"0"))
    with archive.adding() as add:
        digests = [add(BytesIO(b"%d" % (number % count)))[0] for number in range(2 * count)]
        assert archive.digests() == digests[:1]
    assert archive.digests() == sorted(digests[:count])
    assert all(map(archive.is_whole, digests))
    assert not list(tmp_path.glob(".incoming-*"))


def test_a_failure_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), Archive(tmp_path).adding() as add:
        add(BytesIO(b"records"))
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
