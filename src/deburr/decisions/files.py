"""Edits the config and the files beside it together, or not at all."""

import codecs
import difflib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from deburr.decisions.model import Conflict
from deburr.errors import ConfigError, OutputError

_BY_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class TextFile:
    """A file as it was read, and the `text` that it is to hold. Without text it is removed."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()  # so that a symbolic link stays one
        self.content = self._read()
        self._encoding = _BY_MARK.get((self.content or b"")[:2], "utf-8")  # these keep a BOM
        self.old = self.text = (self.content or b"").decode(self._encoding, "surrogateescape")

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes() if self.path.exists() else None
        except OSError as error:
            raise ConfigError(f"{self.path}: cannot be read: {error.strerror}") from None

    @property
    def new_content(self) -> bytes | None:
        return self.text.encode(self._encoding, "surrogateescape") or None

    def diff(self) -> str:
        """Only the lines that change, since those around them may hold a password."""
        old, new = (
            text.removeprefix("\ufeff").encode(errors="replace").decode().splitlines()
            for text in (self.old, self.text)
        )
        name = self.path.name
        return "".join(
            f"{line}\n" for line in difflib.unified_diff(old, new, name, name, n=0, lineterm="")
        )

    @contextmanager
    def written(self) -> Iterator[None]:
        """Write it, and put the old one back after an error. That needs no free space."""
        path, new = self.path, self.new_content
        backup, draft = (path.with_name(f".{path.name}.{uuid4().hex}") for _ in range(2))
        if self._read() != self.content:
            raise Conflict(f"{path.name} was edited in the meantime; preview again")
        if self.content is not None and not os.access(path, os.W_OK):
            raise OutputError(f"{path.name} is read-only")
        try:
            if self.content is not None:
                shutil.copy2(path, backup)
                shutil.copy2(path, draft)  # for its mode
            if new is None:
                path.unlink(missing_ok=True)
            else:
                draft.write_bytes(new)
                draft.replace(path)
            try:
                yield
            except BaseException:
                if self._read() == new:  # else someone has saved their own version since
                    path.unlink(missing_ok=True) if self.content is None else backup.replace(path)
                raise
        finally:
            backup.unlink(missing_ok=True)
            draft.unlink(missing_ok=True)


@contextmanager
def saved(files: Sequence[TextFile]) -> Iterator[None]:
    """The files hold their new text from now on, unless the block fails."""
    try:
        with ExitStack() as stack:
            for file in files:
                if file.text != file.old:
                    stack.enter_context(file.written())
            yield
    except (OSError, OutputError) as error:
        raise OutputError(f"Nothing was saved: {error}") from error
