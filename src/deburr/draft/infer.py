"""Finds a column's type and settings, by asking each field type whether it recognises it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from deburr.draft.presets import concepts_of
from deburr.draft.views import is_scale, one_of_each_form, without_label, without_remarks
from deburr.fields.base import NUMBERS, WORDS, FieldType, ParseContext
from deburr.fields.recognition import Guess, SampledColumn, hints, words_of
from deburr.fields.registry import all_types
from deburr.values.settings import Settings

FALLBACK_TYPE = "text"

_MAJORITY, _NEARLY = 0.6, 0.3  # the shares of a column to read, for a type and for a question
_MODEL_NAME = r"^[A-Z]{2,} [A-Z]?\d{3,4}[A-Z]*$|\b[A-Z]\d{2,}"  # GTX 1060, or B450
_NAME_AND_YEAR = r"[^\W\d]\D*, \d{4}$"  # no comma stands between a label and its value
_MIN_SERIES = 5  # numbered names, to tell them from labelled numbers


@cache
def _recognizers() -> list[tuple[str, type[FieldType]]]:
    return sorted(all_types().items(), key=lambda named: named[1].recognition_order)


def guess_of(column: SampledColumn, locale: str | None) -> Guess:
    """The type of most of the column's values, with a doubt if that was a close call."""
    if column.is_graded:
        return Guess({"type": FALLBACK_TYPE})
    # A lenient reader tells the type. What is ambiguous stays so in the config.
    settings = Settings(locale, decimal=".", date_order=None)
    plain = _first_guess(column, settings)
    if _is_value(plain, column):
        return _with_rare_parts(plain, column, settings)
    if _is_numeric(plain):
        return Guess({"type": FALLBACK_TYPE} | ({"list": True} if column.is_list else {}))
    has_own_terms = isinstance(plain.spec.get("vocabulary"), dict)
    if is_scale(column) or not (has_own_terms or _type_of(plain).reads_anything):
        return plain
    for view in _views(column, settings):
        guess = _first_guess(view, settings)
        if not _is_value(guess, column):
            continue
        name = guess.spec["type"]
        if view.needed == _NEARLY:
            plain.doubt = f"stays {plain.spec['type']}, but many of its values read as {name}"
            return plain
        if view.needed == _MAJORITY:
            guess.doubt = f"is typed {name}, but many of its values do not read as that"
        return _with_rare_parts(guess, view, settings)
    return plain


def _views(column: SampledColumn, settings: Settings) -> Iterator[SampledColumn]:
    """The column without what hides its type, and then with ever fewer values having to fit."""
    views = [without_remarks(column)]
    if (bare := without_label(column)) is not column:
        # What may be cut off depends on the type, and the type shows only after a cut.
        likely = _first_guess(replace(without_remarks(bare), needed=_NEARLY), settings)
        if _is_value(likely, column):
            bare = without_label(column, _type_of(likely)().parser(ParseContext(settings)))
            views += [bare, without_remarks(bare)]
    yield from (view for view in views if view is not column)
    for needed in (_MAJORITY, _NEARLY):
        if views[-1].containing(r"\d") >= needed:
            yield replace(views[-1], needed=needed)


def _first_guess(column: SampledColumn, settings: Settings) -> Guess:
    for name, field_type in _recognizers():
        if guess := field_type.recognize(column, settings):
            guess.spec = {"type": name} | guess.spec | ({"list": True} if column.is_list else {})
            return guess
    return Guess({"type": FALLBACK_TYPE})


def _type_of(guess: Guess) -> type[FieldType]:
    return dict(_recognizers())[guess.spec["type"]]


def _is_numeric(guess: Guess) -> bool:
    return NUMBERS in _type_of(guess).families


def _is_value(guess: Guess, column: SampledColumn) -> bool:
    """Whether the guess makes more of the column than words, and rightly so."""
    if WORDS in _type_of(guess).families:
        return False
    return not (_is_numeric(guess) and _holds_names(column))


def _holds_names(column: SampledColumn) -> bool:
    """Whether its numbers are parts of names, as in the titles `Size 1` and `Size 2`."""
    words = {*words_of(column.key)[-1:], *concepts_of(column.key)}
    if not words.isdisjoint(hints("naming_keys")):
        return True
    if column.containing(_MODEL_NAME) > _NEARLY or column.matching(_NAME_AND_YEAR) > _NEARLY:
        return True
    found = [re.fullmatch(r"[^\W\d]\D*(\d{1,9})", str(value)) for value in column.values]
    numbers = [int(one[1]) for one in found if one]
    is_series = len(numbers) == column.values.total() >= _MIN_SERIES
    return is_series and max(numbers) - min(numbers) < len(numbers)


def _with_rare_parts(guess: Guess, column: SampledColumn, settings: Settings) -> Guess:
    """Add the ranges, bounds and periods that too few values show to be among the texts tried."""
    if column.values.total() <= len(column.texts):
        return guess
    forms = replace(one_of_each_form(column), needed=_NEARLY)
    rare = _first_guess(forms, settings).spec
    if rare["type"] == guess.spec["type"]:
        parts = [*rare.get("parts", ()), *(["per"] if "per" in rare else [])]
        parts = [part for part in parts if part not in guess.spec]
        if kept := list(dict.fromkeys([*guess.spec.get("parts", ()), *parts])):
            guess.spec["parts"] = kept
    return guess
