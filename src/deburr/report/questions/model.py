"""A question that a run raises, and the answers that a person can give."""

from typing import Any, Literal

from pydantic import Field

from deburr.report.model import Example, Model

Kind = Literal[
    "term",
    "unit",
    "period",
    "currency",
    "zone",
    "base_url",
    "decimal",
    "date_order",
    "no_value",
    "unread_word",
    "unmapped_key",
    "alarm",
    "link",
    "other",
]
LEAVE = "leave"  # the id of the option that changes nothing


class Needs(Model):
    """What a person has to pick or type for an option."""

    prompt: str
    choices: list[str] = []
    free_text: bool = False


class Trial(Model):
    """What an option made of some of its question's records."""

    tried: int
    mended: int
    examples: list[tuple[str, str]] = []  # raw and clean; none while the value is still to choose
    next_problems: list[str] = []  # codes, where it ends the cause and uncovers another


class Option(Model):
    id: str
    label: str
    lines: list[str] = []  # for the config, with … where the chosen value goes
    reach: str = ""  # in a sentence, all that it applies to
    by_source: bool = True  # it can be chosen for only some of the question's sources
    needs: Needs | None = None
    trial: Trial | None = None


class Record(Model):
    """A record as the site wrote it, less the keys that no field takes."""

    source: str
    file: str | None
    row: int
    values: dict[str, str]


class Question(Model):
    """One cause, in all the sources that have it."""

    id: str  # the same in every run
    kind: Kind
    title: str
    sources: list[str]
    field: str | None = None
    effect: Literal["reject", "blank", "warn", "hold", "none"] = "none"
    count: int = 0
    values: dict[str, int] = {}  # the commonest
    distinct: int = 0  # there are at least so many values
    records: list[Record] = []
    options: list[Option] = []
    is_tried: bool = False  # until then, its only option is to leave it
    note: str = ""

    code: str = ""
    message: str = ""
    path: str | None = None
    examples: list[Example] = []
    subject: str = ""  # the term, word or key that it is about
    ids: list[str] = []  # of the records of a link
    places: dict[str, list[Example]] = Field({}, exclude=True)  # by source: the records to try
    evidence: list[Any] = Field([], exclude=True)  # the parser's own fixes, or the alarm
    messages: list[str] = Field([], exclude=True)
    has_all_sources: bool = Field(True, exclude=True)  # it was left for none


class Choice(Model):
    """An answer. It picks an option that was offered, so it cannot set anything else."""

    question: str
    option: str
    value: str | None = Field(None, max_length=200)
    sources: list[str] | None = None  # some of the question's; by default all of them
