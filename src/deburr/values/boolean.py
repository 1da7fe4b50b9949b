"""Yes and no, in stock and sold out, and the third state between them."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Final, NamedTuple, TypeVar

from deburr.errors import ParseError
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import fallback_languages, notation, site_words
from deburr.values.phrases import atoms_of, phrase_key, phrases_in
from deburr.values.settings import Settings
from deburr.values.shape import Explanation
from deburr.values.text import fold, is_missing, repair_text

Missing = TypeVar("Missing")

WORD_MEANINGS: Final = frozenset({"true", "false", "undecided"})
MAX_LENGTH = 300

_VALUES = {"true": True, "false": False, "undecided": None}
_OPPOSITE = {"true": "false", "false": "true"}
_STATES = {"in_stock": "true", "out_of_stock": "false", "undecided": "undecided"}
_ANSWERS = notation("answers")
_SIGNS = {sign: state for state in _OPPOSITE for sign in _ANSWERS[state]}
_PREFIX = re.compile(r"(?:(?:https?://)?(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)
_PLURAL = re.compile(rf"(?<=[a-z])\((?:{'|'.join(_ANSWERS['plural_endings'])})\)")
_CLAUSE_END = re.compile(r"[;|()\[\]!。、•·]|[.,](?![0-9])| [-–—/] ")
_THOUSANDS = re.compile(r"(?<=[0-9])[., ](?=[0-9]{3}\b)")
_YEAR = re.compile("20[2-9][0-9]")
_HINT = "give it a meaning under `words`: true, false or undecided"


class _Phrases(NamedTuple):
    """The yes, no and stock phrases of one language and English."""

    answers: Mapping[str, str]  # what counts only as a whole: yes, no
    roles: Mapping[str, str]  # what counts inside a sentence


class _Parsed(NamedTuple):
    state: str  # one of WORD_MEANINGS, or "missing"
    explanations: list[Explanation]


class BooleanReader:
    """Reads yes or no, and whether an item is in stock."""

    def __init__(self, settings: Settings) -> None:
        self._locale = settings.locale
        self._language = resolve_locale(settings.locale).language if settings.locale else "en"
        self._words = tuple(pair for pair in settings.words if pair[1] in WORD_MEANINGS)
        self._parse = lru_cache(maxsize=1024)(self._parse_anew)

    def read(self, text: str) -> bool | None:
        """True or False; None for a missing marker, and for a third state such as a pre-order."""
        return _VALUES.get(self._parse(text).state)

    def explain(self, text: str) -> list[Explanation]:
        """How each clause of the text was read."""
        return list(self._parse(text).explanations)

    def is_missing(self, text: str) -> bool:
        """Whether the text marks a missing value.

        `Not available` marks a missing value elsewhere, but here it is an answer.
        """
        return is_missing(text, self._locale) and self._parse(text).state == "missing"

    def _parse_anew(self, text: str) -> _Parsed:
        if len(text) > MAX_LENGTH:
            message = f"longer than {MAX_LENGTH} characters"
            raise ParseError("too_long", text, message, "use `extract` to take the answer out")
        if parsed := _read(text, _phrases_of(self._language, self._words)):
            return parsed
        if is_missing(text, self._locale):
            return _Parsed("missing", [Explanation(text, "missing", "no value")])
        by_state = {
            parsed.state: parsed
            for language in fallback_languages(text)
            # A lone letter says too little in a language that the site may not use.
            if not (len(text) == 1 and text.isascii())
            and (parsed := _read(text, _phrases_of(language, self._words)))
        }
        if len(by_state) > 1:
            raise ParseError("ambiguous_word", text, "languages disagree on it", "set the locale")
        if not by_state:
            raise ParseError("not_a_boolean", text, "it says neither yes nor no", _HINT)
        return by_state.popitem()[1]


def parse_bool(
    text: str, *, locale: str | None = None, missing: Missing | None = None
) -> bool | Missing | None:
    """Read a yes or a no.

    True or False; `missing` for a missing marker, and None for a third state.
    """
    reader, text = _reader(locale), repair_text(text)
    value = reader.read(text)
    return missing if value is None and reader.is_missing(text) else value


@cache
def _reader(locale: str | None) -> BooleanReader:
    return BooleanReader(Settings(locale=locale))


@cache
def _phrases_of(language: str, words: tuple[tuple[str, str], ...]) -> _Phrases:
    answers = dict(_SIGNS)
    roles: dict[str, str] = {}
    for table in (site_words(name).get("boolean", {}) for name in ("en", language)):
        for role, phrases in table.items():
            if role in _OPPOSITE:
                answers |= {fold(phrase): role for phrase in phrases}
            else:
                roles |= {phrase_key(phrase): _STATES.get(role, role) for phrase in phrases}
    answers |= {fold(word): meaning for word, meaning in words}
    roles |= {phrase_key(word): meaning for word, meaning in words}
    return _Phrases(answers, roles)


def _read(text: str, known: _Phrases) -> _Parsed | None:
    if answer := _answer(text, known):
        return _Parsed(answer, [Explanation(text, answer, answer)])
    if "?" in text:
        return None
    sentence = _THOUSANDS.sub("", _PREFIX.sub("", _PLURAL.sub("", text)))
    clauses = [clause.strip() for clause in _CLAUSE_END.split(sentence) if atoms_of(clause)]
    states = [_clause_state(clause, known) for clause in clauses]
    stated = {state for state in states if state}
    if len(stated) != 1:
        return None
    state = stated.pop()
    remarks = [clause for clause, own in zip(clauses, states, strict=True) if not own]
    # Anything may follow a no, but "Available (from May)" is no yes.
    if (state == "true" or not states[0]) and not all(_is_idle(one, known) for one in remarks):
        return None
    pairs = zip(clauses, states, strict=True)
    return _Parsed(
        state, [Explanation(clause, own or "remark", own or "remark") for clause, own in pairs]
    )


def _answer(text: str, known: _Phrases) -> str | None:
    return None if "?" in text else known.answers.get(fold(text))


def _is_idle(remark: str, known: _Phrases) -> bool:
    """Whether a remark leaves the state as it is: an amount, or a word on delivery."""
    phrases = list(phrases_in(atoms_of(remark), known.roles))
    roles = {role for _, role in phrases}
    if roles & {"negation", "later", "alert", "false", "undecided"}:
        return False
    numbers = [phrase for phrase, _ in phrases if phrase.isdecimal()]
    is_amount = len(numbers) < 2 and all(role or word in numbers for word, role in phrases)
    return "delivery" in roles or (is_amount and all(map(_is_some, numbers)))


def _is_some(number: str) -> bool:
    return bool(number.strip("0")) and not _YEAR.fullmatch(number)


def _clause_state(clause: str, known: _Phrases) -> str | None:
    """The state that one clause gives, which may have the form `label: value`."""
    label, colon, value = clause.rpartition(":")
    answer = _answer(value, known)
    if not colon:
        return answer if answer and not value.isdecimal() else _phrase_state(clause, known)
    if answer and not value.strip().isdecimal():  # "Sold out: no"
        asked = _phrase_state(f"{label} 1", known) or _phrase_state(label, known)
        return _OPPOSITE.get(answer) if asked == "false" else answer if asked == "true" else None
    if state := _phrase_state(clause, known):
        return state
    roles = {role for _, role in phrases_in(atoms_of(label), known.roles)}
    if roles <= {None, "filler", "stock", "delivery"}:  # "Size M: sold out"
        return _phrase_state(value, known)
    return None


def _phrase_state(clause: str, known: _Phrases) -> str | None:
    """The state that a clause gives, if every word of it is known."""
    phrases = list(phrases_in(atoms_of(clause), known.roles))
    numbers = [phrase for phrase, role in phrases if not role and phrase.isdecimal()]
    roles = [role for phrase, role in phrases if role != "filler" and phrase not in numbers]
    kinds = set(roles)
    if None in kinds or len(numbers) > 1 or roles.count("negation") > 1:
        return None
    if "alert" in kinds:  # only what cannot be had offers one
        return "false" if kinds <= {"alert", "later", "true", "stock"} and not numbers else None
    if kinds - {"stock", "delivery"} in ({"false"}, {"undecided"}):
        return None if numbers else "false" if "false" in kinds else "undecided"
    if not kinds & {"true", "stock"} or not kinds <= {"true", "stock", "negation", "later"}:
        return None
    if "negation" in kinds:
        return None if numbers else "false"
    if "later" in kinds:
        return "undecided"
    if not numbers:
        return "true" if "true" in kinds else None
    if re.search(r"(?<!\S)[-−][0-9]", clause) or _YEAR.fullmatch(numbers[0]):
        return None
    return "true" if _is_some(numbers[0]) else "false"
