"""Keeps what is derived from the bundled data on disk, as Python keeps byte code.

To read the word files and CLDR takes longer than to clean a small file. The results lie in this
package's `__pycache__`, and count only while the code and data that gave them are unchanged.
"""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from hashlib import sha256
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any, TypeVar, cast

import babel

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parents[1]
_FOLDER = Path(cache_from_source(__file__)).parent
_PACKAGES = ("locales", "values")  # all that a stored function may depend on


@cache
def package_digest(package: str) -> bytes:
    """A hash of the code and the data files in one of deburr's packages."""
    digest = sha256()
    for folder, _, names in sorted(os.walk(_ROOT / package)):
        for name in sorted(names):
            if name.endswith((".py", ".toml", ".yaml", ".json")):
                digest.update(Path(folder, name).read_bytes())
    return digest.digest()


@cache
def _stamp() -> bytes:
    versions = f"{sys.version} {babel.__version__}".encode()
    return sha256(versions + b"".join(map(package_digest, _PACKAGES))).digest()


def stored(function: Function) -> Function:
    """Like `functools.cache`, and for later processes too.

    The arguments name a file: they are functions, CLDR's locales or bundled names, never input.
    """

    @cache
    @wraps(function)
    def load(*arguments: Any) -> Any:
        parts = (getattr(one, "__name__", str(one)) for one in (function, *arguments))
        path = _FOLDER / f"{'.'.join(parts).replace('/', '.')}.{sys.implementation.cache_tag}.data"
        with suppress(OSError):
            saved = path.read_bytes()
            if saved.startswith(_seal(content := saved[len(_stamp()) :])):
                return pickle.loads(content)
        result = function(*arguments)
        if not sys.dont_write_bytecode:
            with suppress(OSError):  # the installation may be read-only
                _FOLDER.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    file.write(_seal(content := pickle.dumps(result)) + content)
        return result

    return cast(Function, load)


def _seal(content: bytes) -> bytes:
    """The start of a file, by which one that is outdated, damaged or half written is known."""
    return sha256(_stamp() + content).digest()
