"""Groups a run's problems by their cause, across sources."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

import polars as pl

from deburr.clean.problems import NO_VALUE, fixes_from
from deburr.config.model import Config
from deburr.report.model import Example
from deburr.report.questions.model import LEAVE, Kind, Option, Question
from deburr.store.run_data import RunData
from deburr.values.text import fold, repair_text

Left = set[tuple[str, str]]  # a question's id, and a source or ""

TERM_CODES = ("unknown_term", "ambiguous_term")
WORD_CODES = ("unknown_word", "unknown_unit")
# For these, two texts, words or messages can be two causes. For the rest, the code is the cause.
_BY_MESSAGE = ("ambiguous_currency", "no_rate", "no_working_week", "required", "unexpected_key")
TEXT_CODES = (*TERM_CODES, NO_VALUE, "unknown_country", "ambiguous_country", "not_a_boolean")
SPLIT_CODES = (*WORD_CODES, *_BY_MESSAGE, *TEXT_CODES)

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(TERM_CODES, "term"),
    **dict.fromkeys(("unknown_unit", "no_unit", "ambiguous_duration"), "unit"),
    **dict.fromkeys(
        ("wrong_period", "unexpected_period", "no_period", "no_working_week"), "period"
    ),
    **dict.fromkeys(("ambiguous_currency", "no_currency"), "currency"),
    **dict.fromkeys(("no_timezone", "ambiguous_zone"), "zone"),
    "relative_url": "base_url",
    "ambiguous": "decimal",
    "unknown_word": "unread_word",
    NO_VALUE: "no_value",
}
ANSWERABLE_CODES = _KINDS.keys() - {NO_VALUE}  # a setting can give these their value
_VALUES = 50  # that a question lists
_PLACES = 20  # records of each source, to try a fix on
_EXAMPLES = _MESSAGES = 3
_LONGEST = 200  # characters of a value
_SUBJECTS_IN_PARTITION = 200  # of one source, field and code; the rarer ones count as one
_OWN_QUESTIONS = 50  # of one field and code
_RARE, _FEW_RARE = 3, 5  # more than a few texts that each stand less often are one question


def question(kind: Kind, title: str, source: str | None, **details: Any) -> Question:
    """A question about one source. Building a validator would cost every run some milliseconds."""
    leave = Option.model_construct(id=LEAVE, label="Leave it, and do not ask again")
    sources = [source] if source else []
    one = Question.model_construct(
        kind=kind, title=title, sources=sources, options=[leave], **{"id": "", **details}
    )
    one.id = _id_of(one)
    return one


def _id_of(one: Question) -> str:
    subject = fold(one.subject) or one.subject if one.code in TEXT_CODES else one.subject
    cause = (one.code or one.kind, one.field, subject, one.effect == "warn")
    return sha256(repr(cause).encode()).hexdigest()[:16]


def merged(parts: Iterable[Question], left: Left) -> list[Question]:
    """Make one question of those with one id, without the sources for which it was left."""
    found: dict[str, Question] = {}
    partly_left = set()
    for part in parts:
        if (part.id, next(iter(part.sources), "")) in left:
            partly_left.add(part.id)
        elif (one := found.setdefault(part.id, part)) is not part:
            _absorb(one, part)
    for one in found.values():
        one.has_all_sources = one.id not in partly_left
    return list(found.values())


def _absorb(one: Question, part: Question) -> None:
    one.count += part.count
    one.sources = list(dict.fromkeys([*one.sources, *part.sources]))
    one.values = dict(Counter(one.values) + Counter(part.values))
    one.distinct = max(one.distinct, part.distinct, len(one.values))
    one.messages = list(dict.fromkeys([*one.messages, *part.messages]))[:_MESSAGES]
    one.evidence = [*one.evidence, *(new for new in part.evidence if new not in one.evidence)]
    if part.effect == "reject":
        one.effect = part.effect
    for source, places in part.places.items():
        one.places[source] = [*one.places.get(source, ()), *places][:_PLACES]
    if len(one.values) > 2 * _VALUES:
        one.values = dict(Counter(one.values).most_common(_VALUES))


def problem_questions(stored: RunData, config: Config, left: Left) -> list[Question]:
    rows = (row for frame in stored.problems() for row in _grouped(frame).iter_rows(named=True))
    parts = [_question_of(row) for row in rows if _is_open(row, config)]
    crowded = set(_crowded(part for part in parts if (part.id, part.sources[0]) not in left))
    for part in parts:
        if part.id in crowded and (part.id, part.sources[0]) not in left:
            part.subject, part.evidence = "", []
            part.id = _id_of(part)
    found = merged(parts, left)
    for one in found:
        _word(one)
    return found


def _is_open(row: dict[str, Any], config: Config) -> bool:
    """Not where `blank` is the answer already, nor for a key, which has a question of its own."""
    spec = config.source_specs.get(row["source"])
    entry = spec.map.get(row["field"]) if spec else None
    is_answered = entry and row["effect"] == "blank" and row["code"] in entry.blank
    return not is_answered and row["code"] != "unexpected_key"


def _grouped(frame: pl.DataFrame) -> pl.DataFrame:
    code, value, cause = pl.col("code"), pl.col("value"), ["source", "field", "code", "effect"]
    subject = (
        pl.when(code.is_in(TERM_CODES))
        .then(pl.coalesce("fixes", value))  # the fixes have the term as `extract` left it
        .when(code.is_in(TEXT_CODES))
        .then(value)
        .when(code.is_in([*WORD_CODES, *_BY_MESSAGE]))
        .then("message")
    )
    frame = frame.with_columns(value.str.slice(0, _LONGEST)).with_columns(subject=subject)
    if frame["subject"].n_unique() > _SUBJECTS_IN_PARTITION:
        common = frame.group_by(*cause, "subject", maintain_order=True).len()
        rank = pl.col("len").rank("ordinal", descending=True).over(cause)
        common = common.filter(rank <= _SUBJECTS_IN_PARTITION)
        frame = frame.join(
            common, [*cause, "subject"], "left", nulls_equal=True, maintain_order="left"
        ).with_columns(subject=pl.when(pl.col("len").is_not_null()).then("subject"))
    keys = [*cause, "subject"]
    by_value = frame.group_by(*keys, "value", maintain_order=True).agg(
        pl.col("path", "message", "fixes", "file", "row").first(), count=pl.len()
    )
    return (
        by_value.sort("count", descending=True, maintain_order=True)
        .group_by(keys, maintain_order=True)
        .agg(
            pl.col("path").first(),
            pl.col("count").sum(),
            pl.col("value", "file", "row", "message", "fixes").head(_VALUES),
            counts=pl.col("count").head(_VALUES),
            distinct=pl.col("value").count(),
        )
    )


def _question_of(row: dict[str, Any]) -> Question:
    fixes = [fix for stored in dict.fromkeys(row["fixes"]) for fix in fixes_from(stored)]
    code, subject = row["code"], row["subject"] or ""
    if code in TERM_CODES and subject and fixes:
        subject = fixes[0].value[0]
    elif code in WORD_CODES:
        word = re.match(r"""(['"])(.+)\1 """, subject)
        subject = word[2].lower() if word else ""
    elif code in TEXT_CODES:
        subject = repair_text(subject)
    is_date_order = any(fix.keys == ("date_order",) for fix in fixes)
    places = zip(row["value"][:_PLACES], row["file"], row["row"], strict=False)
    counts = zip(row["value"], row["counts"], strict=True)
    return question(
        "date_order" if is_date_order else _KINDS.get(code, "other"),
        "",
        row["source"],
        subject=subject,
        values={text: count for text, count in counts if text is not None},
        messages=list(dict.fromkeys(row["message"]))[:_MESSAGES],
        places={row["source"]: [Example(value=v, file=f, row=n) for v, f, n in places]},
        evidence=fixes if subject or code not in SPLIT_CODES else [],
        **{key: row[key] for key in ("field", "code", "effect", "count", "distinct", "path")},
    )


def _crowded(parts: Iterable[Question]) -> Iterator[str]:
    """The ids of the rarest texts and words, where a field has too many to ask about each."""
    counts: dict[tuple[str | None, str], Counter[str]] = {}
    for part in parts:
        if part.subject:
            counts.setdefault((part.field, part.code), Counter())[part.id] += part.count
    for (_, code), own in counts.items():
        yield from (name for name, _ in own.most_common()[_OWN_QUESTIONS:])
        rare = [name for name, count in own.items() if count < _RARE]
        if code == NO_VALUE and len(rare) > _FEW_RARE:
            yield from rare


def _word(one: Question) -> None:
    """Give a whole question its title and examples."""
    one.values = dict(Counter(one.values).most_common(_VALUES))
    by_shape = {re.sub(r"[\d.,]+", "9", message): message for message in reversed(one.messages)}
    one.message = "; ".join(reversed(by_shape.values()))
    cause = one.message
    if one.code in TEXT_CODES:
        cause = f"{one.subject!r}: {cause}" if one.subject else f"{cause} (its rarer texts)"
    one.title = f"{one.field or 'record'}: {cause}"
    by_turns = sorted(
        (at, n) for n, own in enumerate(one.places.values()) for at in range(len(own))
    )
    places = list(one.places.values())
    one.examples = [places[n][at] for at, n in by_turns[:_EXAMPLES]]
