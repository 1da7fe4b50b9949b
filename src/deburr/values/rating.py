"""A rating, and the scale that it is on."""

import re
from collections.abc import Iterator, Mapping
from decimal import Context, Decimal, Inexact
from functools import cache
from typing import NamedTuple

from deburr.errors import ParseError
from deburr.locales.site_words import bundled_languages, site_words
from deburr.values.lexicon import VOWEL_SIGNS
from deburr.values.phrases import atoms_of, phrase_key, phrases_in
from deburr.values.quantity_words import number_words
from deburr.values.settings import Settings
from deburr.values.shape import Explanation

MAX_LENGTH = 300

_USUAL_SCALES = frozenset({4, 5, 6, 7, 10, 20, 100})
_SCALE_WORDS = ("5", "10", "100")
_WORD = rf"(?:[^\W\d]|[{VOWEL_SIGNS}])+"
_TOKEN = re.compile(
    r"(?P<number>\d{1,3}(?: \d{3})+(?!\d)|\d+(?:[.,٫]\d+)*½?|(?<!\w)[.]\d+)"
    r"|(?P<stars>[★⭐☆✩](?:[ \ufe0f]*[★⭐☆✩½])*\ufe0f?)|(?P<minus>(?<![\w )])[-−](?=\d))"
    r"|(?P<slash>/)|(?P<percent>%)|(?P<open>[(\[])|(?P<close>[)\]])|(?P<colon>:)"
    rf"|(?P<bound>[+<>≤≥])|(?P<words>{_WORD}(?:[ '’-]{_WORD})*)|(?P<sign>[$€£¥₹])"
)
_DECIMAL = re.compile(r"(\d{0,3})(?:([.,٫])(\d{1,20})|(½))?")
_PLAIN = re.compile(r"[0-9]{1,2}(?:[.,][0-9]{1,2})?")
_EXACT = Context(prec=60, traps=[Inexact])

# Each token is spelled as one letter, so that patterns can say what goes together.
_LETTERS = {"number": "n", "stars": "*", "slash": "/", "percent": "%", "open": "(", "close": ")"}
_LETTERS |= {"colon": ":", "out_of": "o", "scale_first": "f", "star": "s", "count": "c"}
_LETTERS |= {"label": "l", "thousand": "k", "bound": "+", "minus": "!", "sign": "!", "unknown": "w"}
# A number of reviews: "12 reviews", "(1.2k)", "reviews: 12".
_COUNT = re.compile(r"[/o]?nk?\+?[lwo]{0,2}c(?!:n)|\(nk?\+?\)|c:nk?\+?(?![/os*])")
# A rating with its scale: "4 out of 5", "5点満点中4", "80%", "%80".
_STATED = re.compile(
    r"(?P<value>n)[s*]?\(?[/o]{1,2}(?P<scale>n)|(?P<scale_first>n)s?f:?(?P<value_last>n)"
    r"|(?P<percent>n)%|%(?P<percent_last>n)"
)


class Rating(NamedTuple):
    """A score, and the top of its scale where that is known."""

    value: Decimal
    out_of: Decimal | None = None


class _Parsed(NamedTuple):
    rating: Rating
    explanations: list[Explanation]


class RatingReader:
    """Reads a rating, and converts it to the scale `out_of` if that is given."""

    def __init__(self, settings: Settings, out_of: Decimal | None = None) -> None:
        self._decimal = settings.decimal
        self._out_of = out_of
        self._number_words = number_words(settings.locale)

    def read(self, text: str) -> Rating:
        """The rating in the text. Raises ParseError where it holds no single one."""
        if _PLAIN.fullmatch(text):
            return self._on_scale(text, Decimal(text.replace(",", ".")), None)
        return self._parse(text).rating

    def read_number(self, number: Decimal) -> Rating:
        """Take a number that the input already gave as one."""
        return self._on_scale(str(number), number, None)

    def explain(self, text: str) -> list[Explanation]:
        """How each token of the text was read."""
        return self._parse(text).explanations

    def _parse(self, text: str) -> _Parsed:
        if len(text) > MAX_LENGTH:
            raise _refusal(text, f"longer than {MAX_LENGTH} characters")
        tokens = list(_tokens(text, self._number_words))
        words = [word for word, _ in tokens]
        spelled = _without_counts("".join(letter for _, letter in tokens), words)
        if "!" in spelled or "+" in spelled:
            raise _refusal(text, "a bound, a price or a negative number is no rating")
        value_at, scale_at, scale = self._locate(text, spelled)
        if spelled[:value_at].endswith(("/", "o")) and words[value_at] in _SCALE_WORDS:
            raise _refusal(text, "it holds a scale, but no rating")
        if spelled[value_at] == "*":
            value, scale = _count_stars(text, words[value_at])
        else:
            is_marked = bool(scale) or scale_at is not None or bool({"s", "*"} & set(spelled))
            value = self._number(text, words[value_at], is_marked)
        if scale_at is not None:
            scale = self._scale(text, words[scale_at])
        is_in_stars = any(letter == "*" for letter in spelled) or any(map(_is_star, words))
        if scale is None and is_in_stars and value <= 5 < (self._out_of or 0):
            message = f"stars may be out of 5 or out of {self._out_of}"
            raise ParseError("rating_scale", text, message, "set `out_of` to the site's scale")
        roles = {at: "count" for at, letter in enumerate(spelled) if letter == "-"}
        roles[value_at] = "rating"
        if scale_at is not None:
            roles[scale_at] = "scale"
        explanations = [
            Explanation(word, role, "review count" if role == "count" else role)
            for at, word in enumerate(words)
            for role in [roles.get(at, "label")]
        ]
        return _Parsed(self._on_scale(text, value, scale), explanations)

    def _locate(self, text: str, spelled: str) -> tuple[int, int | None, Decimal | None]:
        """Where the value and the scale stand, and the scale that a percent sign gives."""
        stated = _STATED.search(spelled)
        if stated and spelled.count("n") == stated[0].count("n"):
            at = {name.partition("_")[0]: stated.start(name) for name in _matched(stated)}
            if "percent" not in at:
                is_tally = stated[0] == "non" and spelled[stated.end() :].startswith("w")
                if is_tally and not re.search(r"\d[.,]\d", text):  # 3 of 4 people
                    raise _refusal(text, "it counts something")
                return at["value"], at["scale"], None
            if "w" not in spelled:
                return at["percent"], None, Decimal(100)
        elif spelled.count("n") > 1:
            raise _refusal(text, "it holds more than one number that could be the rating")
        elif "n" in spelled:
            if "w" not in spelled or re.search(r"n[s*]|\*\(?n|l[:o]?n(?!w)", spelled):
                return spelled.index("n"), None, None
        elif spelled.count("*") == 1:
            return spelled.index("*"), None, None
        raise _refusal(text, "it holds no rating")

    def _number(self, text: str, word: str, is_marked: bool) -> Decimal:
        number = _DECIMAL.fullmatch(word)
        if not number or re.match(r"0\d", word):
            raise _refusal(text, f"{word} is no rating")
        whole, mark, decimals, half = number.groups("")
        if len(decimals) == 3 and not is_marked and mark != (self._decimal or "."):
            message = f"{word} may be a rating or a count of reviews"
            raise ParseError("ambiguous_number", text, message, "set `decimal`")
        return Decimal(f"{whole or 0}.{decimals or ('5' if half else '')}")

    def _scale(self, text: str, word: str) -> Decimal:
        scale = self._number(text, word, is_marked=True)
        if scale not in _USUAL_SCALES and scale != self._out_of:
            message = f"{word} is no usual scale"
            raise ParseError(
                "rating_scale", text, message, f"set `out_of: {word}` if it is one", (word,)
            )
        return Decimal(int(scale)) if scale == int(scale) else scale

    def _on_scale(self, text: str, value: Decimal, stated: Decimal | None) -> Rating:
        scale = stated or self._out_of
        if not value.is_finite() or not 0 <= value <= (scale or 100):
            message = f"a rating lies between 0 and {scale or 100}"
            raise ParseError("rating_scale", text, message, "set `out_of` to the site's scale")
        if self._out_of is None or scale is None or scale == self._out_of:
            return Rating(value, scale)
        try:
            converted = _EXACT.divide(_EXACT.multiply(value, self._out_of), scale)
        except Inexact:
            message = f"out of {scale}, it has no exact value out of {self._out_of}"
            raise ParseError(
                "rating_scale", text, message, f"set `out_of: {scale}`", (str(scale),)
            ) from None
        return Rating(converted, self._out_of)


def _matched(match: re.Match[str]) -> list[str]:
    return [name for name, group in match.groupdict().items() if group]


def _without_counts(spelled: str, words: list[str]) -> str:
    """Blank out the number of reviews, so that it is no candidate."""
    for count in _COUNT.finditer(spelled):
        start, stop = count.span()
        at = spelled.index("n", start)
        if not re.fullmatch(r"\d+(?:[., ]\d{2,3})*", words[at]) and "k" not in count[0]:
            continue  # "(4.5)" and "4.5 rating" are ratings
        if re.fullmatch(r"\d[.,]\d\d", words[at]) and "k" not in count[0]:
            continue
        if _is_scale(spelled, at, words[at]):
            continue
        spelled = spelled[:at] + "-" + spelled[at + 1 : stop].replace("+", "l") + spelled[stop:]
    return spelled


def _is_scale(spelled: str, at: int, word: str) -> bool:
    """Whether a number that looks like a count of reviews is the scale.

    5 is the scale in "4 out of 5 from our reviews", but not in "4 out of 5 reviews".
    """
    is_after_value = re.search(r"n[s*]?[/o]$", spelled[:at])
    return bool(is_after_value) and spelled[at + 1] not in "ck+" and word in _SCALE_WORDS


def _count_stars(text: str, stars: str) -> tuple[Decimal, Decimal | None]:
    full = stars.count("★") + stars.count("⭐")
    empty = stars.count("☆") + stars.count("✩")
    halves = stars.count("½")
    total = full + empty + halves
    if halves > 1 or (total not in (5, 10) if empty else total > 5):
        raise _refusal(text, "the stars make no usual scale")
    return full + Decimal(halves) / 2, Decimal(total) if empty else None


def _is_star(word: str) -> bool:
    return word.replace(" ", "") in _star_words()


def _tokens(text: str, numbers: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for token in _TOKEN.finditer(text):
        if token.lastgroup != "words":
            yield token[0], _LETTERS[str(token.lastgroup)]
            continue
        for phrase, role in phrases_in(atoms_of(token[0]), _roles()):
            if role is None and phrase in numbers:
                yield numbers[phrase], _LETTERS["number"]
            else:
                yield phrase, _LETTERS["star" if role == "point" else role or "unknown"]


@cache
def _roles() -> Mapping[str, str]:
    """The role of each rating phrase in any language; no phrase has two."""
    return {
        phrase_key(phrase): role
        for language in bundled_languages()
        for role, phrases in site_words(language).get("rating", {}).items()
        for phrase in phrases
    }


@cache
def _star_words() -> frozenset[str]:
    return frozenset(word for word, role in _roles().items() if role == "star")


def _refusal(text: str, message: str) -> ParseError:
    return ParseError("not_a_rating", text, message, "use `extract` to take the rating out")
