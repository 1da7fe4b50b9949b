"""What sites write and CLDR lacks: one TOML file per language, in words/."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent


@cache
def bundled_languages() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("words/*.toml")))


def site_words(language: str) -> dict[str, Any]:
    """The file's tables by name; empty for a language that has no file."""
    return data_file(f"words/{language}") if language in bundled_languages() else {}


@cache
def data_file(name: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
