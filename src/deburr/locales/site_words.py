"""What sites write and CLDR lacks: one TOML file per language, in words/."""

import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

from deburr.locales.stored import stored

_FOLDER = Path(__file__).parent


@cache
def bundled_languages() -> tuple[str, ...]:
    """The codes of the languages that have a word file."""
    return tuple(sorted(path.stem for path in _FOLDER.glob("words/*.toml")))


def fallback_languages(text: str) -> list[str]:
    """The languages to ask about a text that the locale's language and English do not know."""
    rules = notation("fallback")
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in set(text)}
    absent = [name for name, script in rules["only_for_script"].items() if script not in scripts]
    skipped = {*rules["never"], *absent}
    return [language for language in bundled_languages() if language not in skipped]


def site_words(language: str) -> dict[str, Any]:
    """The tables of a language's word file, by name; empty for a language that has none."""
    return data_file(f"words/{language}") if language in bundled_languages() else {}


@cache
def key_names(role: str) -> tuple[str, ...]:
    """The input keys that hold `role`, such as "currency", in every language, English first."""
    tables = (site_words(language).get("keys", {}) for language in ("en", *bundled_languages()))
    return tuple(dict.fromkeys(key for table in tables for key in table.get(role, ())))


def notation(table: str) -> Any:
    """A table of notation.toml: ways of writing that belong to no one language."""
    return data_file("notation")[table]


@stored
def data_file(name: str) -> dict[str, Any]:
    """The contents of a TOML file in this package, by its name without the extension."""
    import tomllib

    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
