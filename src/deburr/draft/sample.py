"""Some records of each source, and the columns in them."""

import contextlib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from deburr.clean.fetch_time import BOOKKEEPING_KEYS, FETCH_KEYS
from deburr.config.paths import fold_key
from deburr.errors import InputError
from deburr.read.files import ReadOptions, read_chunks
from deburr.read.inputs import Input, find_inputs
from deburr.values.text import clean_text, fold_words

MAX_RECORDS = 3000  # of each source
_MIN_HEAD = 5  # letters, of a word that ends a compound such as maandprijs
_FILES, _CHUNKS, _DEPTH = 20, 3, 2


@cache
def hint_words(kind: str) -> frozenset[str]:
    return frozenset(
        tomllib.loads(Path(__file__).with_name("hints.toml").read_text("utf-8"))[kind].split()
    )


def words_of(key: str) -> list[str]:
    return fold_words(re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", key))


@dataclass
class Column:
    path: str
    key: str
    values: Counter[str | Decimal] = field(default_factory=Counter)  # a Decimal was a JSON number
    is_list: bool = False

    @cached_property
    def texts(self) -> list[str]:
        """Up to 300 values, each about as often as the column has it."""
        texts = [str(value) for value in self.values.elements()]
        return texts[:: len(texts) // 300 + 1]

    def is_named(self, kind: str) -> bool:
        hints = hint_words(kind)
        heads = tuple(hint for hint in hints if len(hint) >= _MIN_HEAD and kind == "money")
        return any(word in hints or word.endswith(heads) for word in words_of(self.key))


@dataclass
class Sample:
    files: list[Input] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    wrapper: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def fetched_at(self) -> str | None:
        keys = (*(key for record in self.records[:50] for key in record), *self.wrapper)
        return next((key for key in keys if fold_key(key.rpartition(".")[2]) in FETCH_KEYS), None)

    @cached_property
    def columns(self) -> list[Column]:
        columns: dict[str, Column] = {}
        for record in self.records:
            for path, key, values in _leaves(record, "", _DEPTH):
                column = columns.get(fold_key(path)) or columns.setdefault(
                    fold_key(path), Column(path, key)
                )
                column.values.update(values)
                column.is_list |= len(set(values)) > 1
        return [
            column
            for column in columns.values()
            if column.values and not self._is_bookkeeping(column)
        ]

    def _is_bookkeeping(self, column: Column) -> bool:
        if fold_key(column.path) in BOOKKEEPING_KEYS or column.path.lower().startswith(
            tuple(hint_words("bookkeeping"))
        ):
            return True
        first = [str(value) for value in islice(column.values, 20)]
        counts_rows = any(first == list(map(str, range(start, start + 20))) for start in (0, 1))
        return counts_rows and not column.is_named("identifier")


def samples_of(patterns: Sequence[str], locale: str | None) -> dict[str, Sample]:
    samples: dict[str, Sample] = {}
    for file in find_inputs(patterns, Path()):
        samples.setdefault(file.source_name, Sample()).files.append(file)
    for sample in samples.values():
        files = sample.files[-_FILES:]
        for file in files:
            with file.open() as stream:
                chunks = list(
                    islice(read_chunks(stream, file.name, ReadOptions(locale=locale)), _CHUNKS)
                )
            for chunk in chunks:
                batch, wanted = chunk.decode(), MAX_RECORDS // len(files) // len(chunks) + 1
                raws = batch.raw(range(0, batch.height, batch.height // wanted + 1))
                sample.records += (json.loads(raw, parse_float=Decimal) for raw in raws)
                sample.wrapper |= chunk.wrapper
    if not any(sample.columns for sample in samples.values()):
        raise InputError("these files hold no record")
    return samples


def _leaves(record: dict[str, Any], above: str, depth: int) -> Iterator[tuple[str, str, list[Any]]]:
    for key, value in record.items():
        is_plain = not above or not re.search(r"[.\[]", key)
        path = key if not above else f"{above}.{key}" if is_plain else f'{above}["{key}"]'
        if isinstance(value, str) and value.startswith(('["', "[{", '{"', "[]")):
            with contextlib.suppress(ValueError):
                value = json.loads(value, parse_float=Decimal)
        items = value if isinstance(value, list) else [value]
        if isinstance(value, dict) and depth > 1 and len(value) < 50:
            yield from _leaves(value, path, depth - 1)
        elif not any(isinstance(item, dict | list) for item in items):
            yield path, f"{above} {key}".strip(), [v for v in map(_scalar, items) if v is not None]


def _scalar(value: Any) -> str | Decimal | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value.strip() if value.startswith("http") else clean_text(value)
    return None if value is None else Decimal(value)
