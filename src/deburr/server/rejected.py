"""Finds rejected records by their text."""

from typing import Any, NamedTuple

import polars as pl

from deburr.pipeline import Pipeline
from deburr.report.formats import place
from deburr.report.questions.records import rejected_values
from deburr.report.saved import load_report
from deburr.store.record import RunRecord


class Reject(NamedTuple):
    source: str
    place: str
    problems: list[dict[str, Any]]
    texts: dict[str, str]

    def mentions(self, words: list[str]) -> bool:
        text = "\n".join(self.texts.values()).lower()
        return all(word in text for word in words)


def find_rejected(
    pipeline: Pipeline, run: RunRecord, search: str, source: str, wanted: range
) -> tuple[list[Reject], int]:
    """The matches at the wanted places, and the number of all.

    Only what some field reads is shown or searched, since other keys may be private.
    """
    store, schema, words = pipeline.store, pipeline.schema, search.lower().split()
    report = load_report(store, run.id)

    def reject(row: dict[str, Any]) -> Reject:
        texts = rejected_values(schema, report, row["source"], row["raw"], row["problems"])
        return Reject(row["source"], place(row["file"], row["row"]), row["problems"], texts)

    found: list[Reject] = []
    total = 0
    for frame in store.stored(run).rejects():
        if source:
            frame = frame.filter(source=source)
        if words:
            frame = frame.filter(*map(_may_hold, words))
            frame = frame.filter([reject(row).mentions(words) for row in frame.to_dicts()])
        page = frame[max(wanted.start - total, 0) : max(wanted.stop - total, 0)]
        found += map(reject, page.to_dicts())
        total += frame.height
    return found, total


def _may_hold(word: str) -> pl.Expr:
    """A quick first test on the JSON source, in which an escape could stand for anything."""
    raw = pl.col("raw").str.to_lowercase()
    return raw.str.contains(word, literal=True) | raw.str.contains("\\", literal=True)
