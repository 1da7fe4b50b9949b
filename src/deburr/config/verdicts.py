"""A person's verdicts on pairs of records, from the file that `link.verdicts` names."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from deburr.config.model import Config
from deburr.config.yaml_file import YAML_SUFFIXES, load_yaml
from deburr.errors import ConfigError

_IS_SAME = {"same": True, "different": False}
_DELIMITERS = ",;\t"
_ID = re.compile("[0-9a-f]{16}")
_PART_OF_ID = re.compile(r"[0-9a-f]{8}|\d{3}|\de\+\d")  # which no heading has
_NUMBER = re.compile(r"\d{10,15}|\d(?:[.,]\d+)?e\+\d+")  # what a spreadsheet makes of an id

Line = tuple[int, list[str]]  # its number, and its cells


class _Verdict(NamedTuple):
    line: int
    one: str
    other: str
    is_same: bool


class Verdicts:
    """Which records are the same and which are not, by `_id`. Raises ConfigError."""

    def __init__(self, config: Config) -> None:
        name = config.link.verdicts if config.link else None
        self.path = config.base / name if name else None
        self._leaders: dict[str, str] = {}  # ids that are the same lead to one of them
        self._different: list[_Verdict] = []
        if self.path is None:
            return
        is_yaml = self.path.suffix.lower() in YAML_SUFFIXES
        try:
            for line in (_yaml_lines if is_yaml else _csv_lines)(self.path):
                self._add(_verdict(*line))
            self._check()
        except OSError as error:
            message = f"cannot read {self.path}: {error.strerror}"
            raise config.mistake(("link", "verdicts"), message) from None
        except ValueError as error:
            raise ConfigError(f"{self.path}, {error}") from None

    @property
    def ids(self) -> list[str]:
        """Every id that has a verdict."""
        return sorted(self._leaders)

    def among(self, rows: Mapping[str, int]) -> list[tuple[int, int, bool]]:
        """The verdicts as pairs of rows, given the row of each of `ids` that is present.

        What follows through an absent record holds too: if a is b and b is c, then a is c.
        """
        first: dict[str, int] = {}
        pairs = []
        for name, row in sorted(rows.items()):
            if (other := first.setdefault(self._leader(name), row)) != row:
                pairs.append((other, row, True))
        apart = [sorted(map(self._leader, (v.one, v.other))) for v in self._different]
        return pairs + [
            (first[a], first[b], False) for a, b in sorted(apart) if a in first and b in first
        ]

    def _add(self, verdict: _Verdict) -> None:
        low, high = sorted((self._leader(verdict.one), self._leader(verdict.other)))
        if verdict.is_same:
            self._leaders[high] = low
        else:
            self._different.append(verdict)

    def _leader(self, name: str) -> str:
        while (above := self._leaders.setdefault(name, name)) != name:
            self._leaders[name] = self._leaders[above]
            name = above
        return name

    def _check(self) -> None:
        for line, one, other, _ in self._different:
            if self._leader(one) == self._leader(other):
                raise ValueError(
                    f"line {line}: {one} and {other} are different here, but other lines make"
                    " them the same, directly or through other records"
                )


def _verdict(line: int, cells: list[str]) -> _Verdict:
    """Read two ids and a verdict, in any order. Other cells are notes."""
    cells = [cell.strip().lstrip("'").lower() for cell in cells]
    ids = [cell for cell in cells if _ID.fullmatch(cell)]
    said = {_IS_SAME[cell] for cell in cells if cell in _IS_SAME}
    match ids:
        case [one, other] if one == other:
            problem = f"it names {one} twice"
        case [one, other] if len(said) == 1:
            return _Verdict(line, one, other, said.pop())
        case [_, _]:
            problem = "say either same or different"
        case _:
            problem = f"expected two values of _id, each of 16 characters, and found {len(ids)}"
            if number := next(filter(_NUMBER.fullmatch, cells), None):
                problem += f"; a spreadsheet may have made {number} of one, so keep ids as text"
    raise ValueError(f"line {line}: {problem}")


def _csv_lines(path: Path) -> Iterator[Line]:
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        raise ValueError("line 1: this is a workbook; save it as CSV")
    text = content.decode(json.detect_encoding(content), "replace")  # only notes are not ASCII
    # A note may hold any of them, so the delimiter is the first that stands beside an id.
    beside = re.search(rf"(?i){_ID.pattern}\"? *([{_DELIMITERS}])", text)
    lines = ("\n" if one.lstrip().startswith("#") else one for one in io.StringIO(text, None))
    delimiter = beside[1] if beside else ","
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    is_first = True
    try:
        for cells in reader:
            if not (whole := " ".join(cells).strip().lower()) or whole.startswith("sep="):
                continue
            if not is_first or _PART_OF_ID.search(whole):
                yield reader.line_num, cells
            is_first = False
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: check its quotes ({error})") from None


def _yaml_lines(path: Path) -> Iterator[Line]:
    """Pairs listed under `same` and `different`, or one list whose entries say which."""
    document = load_yaml(path)
    data = document.data
    for key, entries in data.items() if isinstance(data, dict) else [("", data)]:
        place = (key,) if key else ()
        if (key and key.lower() not in _IS_SAME) or not isinstance(entries, list | None):
            line = document.line_of(place)
            raise ValueError(f"line {line}: expected a list of pairs under same or different")
        for at, entry in enumerate(entries or ()):
            yield document.line_of((*place, at)), [key, *_cells(entry)]


def _cells(entry: Any) -> Iterator[str]:
    if isinstance(entry, dict):  # a key counts in `same: [a, b]`, and not in `same: false`
        for key, value in entry.items():
            yield from _cells([key, value] if isinstance(value, list) else value)
    elif isinstance(entry, list):
        for item in entry:
            yield from _cells(item)
    elif entry:
        yield from entry.split(",") if _ID.search(entry) else [entry]
