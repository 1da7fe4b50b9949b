"""Adds verdicts to the text of their file or removes them, in the form that it has."""

import re
from collections.abc import Sequence
from pathlib import Path

from deburr.config.edit import data_of, with_data
from deburr.config.model import Config
from deburr.config.yaml_file import YAML_SUFFIXES

Pair = tuple[str, str, str]  # two ids, and same or different


def verdicts_name(config: Config) -> str:
    """The config's file of verdicts. A new one is YAML, which no pattern for input takes."""
    own = config.link and config.link.verdicts
    return own or f"{(config.origin.path or Path('deburr')).stem}.verdicts.yaml"


def with_verdicts(text: str, path: Path, added: Sequence[Pair], removed: Sequence[Pair]) -> str:
    if path.suffix.lower() not in YAML_SUFFIXES:
        return _with_lines(text, added, removed)
    data = data_of(text)
    if isinstance(data, list):
        gone = list(map(list, removed))
        return with_data(text, [e for e in data if e not in gone] + [*map(list, added)], path.name)
    for *ids, verdict in removed:
        data[verdict] = [entry for entry in data.get(verdict) or () if entry != ids]
    for *ids, verdict in added:
        data[verdict] = [*(data.get(verdict) or ()), ids]
    return with_data(text, data, path.name)


def _with_lines(text: str, added: Sequence[Pair], removed: Sequence[Pair]) -> str:
    beside = re.search(r'(?i)[0-9a-f]{16}"? *([,;\t])', text)
    delimiter, end = beside[1] if beside else ",", "\r\n" if "\r\n" in text else "\n"
    gone = set(map(delimiter.join, removed))
    text = "".join(line for line in text.splitlines(keepends=True) if line.strip() not in gone)
    if added and text and not text.endswith("\n"):
        text += end
    return text + "".join(delimiter.join(pair) + end for pair in added)
