"""What every field type does: read one text, and with that a whole column."""

from abc import ABC, abstractmethod
from datetime import date, datetime
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple

import polars as pl

from deburr.clean.decimals import series_of
from deburr.clean.distinct import FEW, numbered, patched
from deburr.config.fields import FieldSpec
from deburr.config.vocabulary import Vocabulary
from deburr.dataset import DTYPES, Kind
from deburr.errors import ParseError
from deburr.values.settings import OPEN, Settings
from deburr.values.shape import Explanation
from deburr.values.text import missing_markers

Row = tuple[Any, ...]  # in the order of the type's schema; what is left out is null
# The fetch time, or only its date. Where records differ, structs with a `time` or a `day`.
Now = datetime | date | pl.Series | None

VOTE = pl.Enum([".", ",", "DMY", "MDY", OPEN])
_REMEMBERED = 20_000


class Evaluated(NamedTuple):
    frame: pl.DataFrame
    errors: dict[int, ParseError]  # by position


def _each_fetch(now: Now, positions: pl.Series) -> list[date | None]:
    if not isinstance(now, pl.Series):
        return [now] * len(positions)
    return [time or day for time, day in now[positions].struct.unnest().iter_rows()]


class FieldType(ABC):
    kind: ClassVar[Kind] = "text"
    options: ClassVar[frozenset[str]] = frozenset()  # the keys that only some types take
    parts: ClassVar[dict[str, Kind]] = {}  # what `parts` can keep
    always: ClassVar[dict[str, Kind]] = {}  # the columns that always stand beside the value
    verbatim: ClassVar[bool] = False  # the text is trimmed, never repaired
    convention: ClassVar[Literal["decimal", "date_order"] | None] = None

    def __init__(self, spec: FieldSpec, settings: Settings, vocabulary: Vocabulary | None) -> None:
        """Raises ValueError for a setting that is not valid."""
        self.spec, self.settings, self.vocabulary = spec, settings, vocabulary
        self._memory: dict[tuple[str, bool, date | None], Row | ParseError] = {}

    @classmethod
    def beside(cls, spec: FieldSpec) -> dict[str, Kind]:
        """The columns beside the value, by suffix."""
        return cls.always | {part: kind for part, kind in cls.parts.items() if part in spec.parts}

    @classmethod
    def keeps_raw(cls, spec: FieldSpec) -> bool:
        return True

    @classmethod
    def for_key(cls, key: str | None, spec: FieldSpec, settings: Settings) -> Settings:
        """What an input key's name adds to the settings. None for a value that we supply."""
        return settings

    @cached_property
    def schema(self) -> dict[str, pl.DataType]:
        kinds = {"value": self.kind, **self.beside(self.spec)}
        schema = {name: DTYPES[kind] for name, kind in kinds.items()}
        return schema | {"vote": VOTE} if self.convention else schema

    @abstractmethod
    def read(self, text: str, is_json: bool, now: date | None) -> Row:
        """Raises ParseError. With `is_json`, the text is a JSON number, true or false."""

    def shortcut(
        self, texts: pl.Series, is_json: pl.Series | None, now: Now
    ) -> pl.DataFrame | None:
        """The rows that Polars can read alone. Where the value is null, `read` decides."""
        return None

    def explain(self, text: str) -> list[Explanation]:
        return []

    def is_missing(self, marker: str) -> bool:
        """False where a usual missing marker is a value of this field."""
        return True

    def says_nothing(self, text: str) -> bool:
        is_marker = text.lower() in missing_markers(self.settings.locale)
        return is_marker and (not text or self.is_missing(text))

    def evaluate(self, texts: pl.Series, is_json: pl.Series | None, now: Now) -> Evaluated:
        frame = self.shortcut(texts, is_json, now) if len(texts) > FEW else None
        if frame is None:
            positions = numbered(len(texts))
        elif frame["value"].count() == texts.count():
            return Evaluated(frame, {})
        else:
            positions = (frame["value"].is_null() & texts.is_not_null()).arg_true()
        count = len(positions)
        keys = zip(
            texts[positions].to_list(),
            [False] * count if is_json is None else is_json[positions].to_list(),
            _each_fetch(now, positions),
            strict=True,
        )
        rows = [self._remembered(key) if key[0] is not None else () for key in keys]
        pairs = zip(positions.to_list(), rows, strict=True)
        errors = {at: row for at, row in pairs if isinstance(row, ParseError)}
        patch = self.frame_of([() if isinstance(row, ParseError) else row for row in rows])
        return Evaluated(patch if frame is None else patched(frame, positions, patch), errors)

    def frame_of(self, rows: list[Row]) -> pl.DataFrame:
        return pl.DataFrame(
            [
                series_of(name, [row[at] if at < len(row) else None for row in rows], dtype)
                for at, (name, dtype) in enumerate(self.schema.items())
            ]
        )

    def _remembered(self, key: tuple[str, bool, date | None]) -> Row | ParseError:
        row = self._memory.get(key)
        if row is None:
            try:
                row = self.read(*key)
            except ParseError as error:
                row = error.with_traceback(None)
            if len(self._memory) >= _REMEMBERED:
                self._memory.clear()
            if len(key[0]) < 200:
                self._memory[key] = row
        return row
