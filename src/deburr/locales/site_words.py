"""What sites write and CLDR lacks: one TOML file per language, in words/."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).with_name("words")


@cache
def bundled_languages() -> tuple[str, ...]:
    return tuple(sorted({path.stem for path in _FOLDER.rglob("*.toml")}))


@cache
def site_words(language: str) -> dict[str, Any]:
    """The file's tables by name; empty for a language that has no file."""
    tables: dict[str, Any] = {}
    for path in _FOLDER.rglob(f"{language}.toml"):
        tables |= tomllib.loads(path.read_text(encoding="utf-8"))
    return tables
