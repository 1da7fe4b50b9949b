"""Scraped text: repair it, tell whether it says nothing, and fold it for comparison."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import data_file, site_words

# The character classes and patterns in capitals are also run by Polars.
INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f"
    "\ufeff\ufff9-\ufffc"
)
# Forms that differ from their plain letters in looks alone. Fractions, superscripts, circled
# numbers and ™ are not among them.
COMPATIBLE = (
    "Ĳĳ\u01c4-\u01cc\u01f1-\u01f3\u2010\u2011℃℉ℓ\u2160-\u217f\u2f00-\u2fd5\u3300-\u33ff"
    "\ufb00-\ufdfb\ufe50-\ufefc\uff01-\uffee\U0001d400-\U0001d7ff"
)
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: no spaces between words
ENTITY = "&(?:amp;)*(?:#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|nbsp;?|[A-Za-z][A-Za-z0-9]{1,30};)"
ESCAPE = r"\\u[0-9a-fA-F]{4}"  # left by a scraper that cut a string out of a script
BLANKS = "\u2800\u3164\uffa0"  # they show as a space, though Unicode does not call them one

# The gate: a character outside a safe set (printable ASCII but &, most Latin letters, a few signs).
# Outside ASCII, mojibake needs two characters in a row, or Ã or Â before a space.
_NEEDS_WORK = re.compile("[^ -%'-~¡-¬®-ÁÄ-ıĴ-ž€–’₹\xa0\u202f]|[^ -~][^ -~]")
_ODD_FORM = f"[{INVISIBLE}{COMPATIBLE}{BLANKS}\x80-\x9f]"
_SURROGATE = "[\ud800-\udfff]"
_OTHER_BACKSLASH = r"""\\(?!u[0-9a-fA-F]{4}|[/"'])"""  # as in a Windows path
_ESCAPE_ROUNDS = 4
_SIGNS_OF_NOTHING = {sign * count for sign in "-–—―−_?" for count in range(6)}
_SIGNS_OF_NOTHING |= {"- -", "-/-", "...", "…"}


def repair_text(text: str) -> str:
    """Mend mojibake and entities, drop invisible characters, fold forms, collapse whitespace."""
    if "\\u" in text and not _pattern(_OTHER_BACKSLASH).search(text):
        text = _pattern(ESCAPE).sub(lambda escape: chr(int(escape[0][2:], 16)), text)
    if text.isascii():
        if "&" not in text and text.isprintable():
            return " ".join(text.split()) if "  " in text else text.strip()
    elif not _NEEDS_WORK.search(text):
        return " ".join(text.split())
    return " ".join(_repair_characters(text).split())


def clean_text(text: str, *, locale: str | None = None) -> str | None:
    """The repaired text, or None where it only marks a missing value."""
    repaired = repair_text(text)
    return None if is_missing(repaired, locale) else repaired


def is_missing(text: str, locale: str | None = None) -> bool:
    """Whether repaired text is `n/a`, `-` or their kin, in English or the locale's language."""
    return text.lower() in missing_markers(locale)


@cache
def missing_markers(locale: str | None = None) -> frozenset[str]:
    """The texts that stand for no value, in lower case, the empty text included."""
    markers = set(_SIGNS_OF_NOTHING)
    for language in {"en", resolve_locale(locale).language if locale else "en"}:
        for word in site_words(language).get("text", {}).get("missing", ()):
            # Through capitals too, since Turkish ı and German ß do not come back from them.
            for form in (word.lower(), word.upper().lower(), word.replace("i", "İ").lower()):
                markers |= {form, f"{form}.", f"({form})"}
    return frozenset(markers)


def _repair_characters(text: str) -> str:
    for _ in range(_ESCAPE_ROUNDS):  # mojibake may hide in entities, and entities in entities
        if not text.isascii():
            text = _fix_mojibake()(text)
        if "&" not in text:
            break
        escaped, text = text, _pattern(ENTITY).sub(_unescape, text)
        if text == escaped:
            break
    if "\x1b" in text:
        text = _ftfy_fixes().remove_terminal_escapes(text)
    if _pattern(_SURROGATE).search(text):
        text = _ftfy_fixes().fix_surrogates(text)
    if _pattern(_ODD_FORM).search(text):
        text = text.translate(_PLAIN_FORMS)
    if "\u200c" in text or "\u200d" in text:
        text = _pattern(_IDLE_JOINERS).sub("", text)
    return unicodedata.normalize("NFC", text)


# A joiner means something only in Arabic and Indic scripts, and inside an emoji.
_JOINING = "\u0600-\u109f\u1780-\u18af\u2190-\u2bff\ufe0f\U0001f000-\U0001faff"
_IDLE_JOINERS = f"(?<![{_JOINING}])[\u200c\u200d](?![\u0620-\u06d3])"


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use: wide character classes cost milliseconds each."""
    return re.compile(source)


@cache
def _fix_mojibake() -> Callable[[str], str]:
    from deburr.values.mojibake import fix_mojibake

    return fix_mojibake


@cache
def _ftfy_fixes() -> Any:
    """ftfy's single repairs, imported only once a text needs one."""
    from ftfy import fixes

    return fixes


def _unescape(match: re.Match[str]) -> str:
    """Decode one entity. ftfy leaves `&#59;` and loses escaped surrogates, so it gets the names."""
    from html import unescape

    name = match[0].removesuffix(";").rpartition(";")[2].lstrip("&")
    if name.startswith("#"):
        code = int(name[2:], 16) if name[1] in "xX" else int(name[1:])
        # Some sites escape each half of a surrogate pair.
        return chr(code) if 0xD800 <= code <= 0xDFFF or code == 0 else unescape(f"&{name};")
    return str(_ftfy_fixes().unescape_html(f"&{name};"))


class _Table(dict[int, str]):
    """A table for str.translate that works out each character when it first meets it."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


def _plain_form(character: str) -> str:
    if character in BLANKS:
        return " "
    if character in "\u2010\u2011":
        return "-"
    if "\x80" <= character <= "\x9f":
        return ""  # ftfy has replaced those that Windows-1252 gives a meaning
    if _pattern(f"[{INVISIBLE}]").match(character):
        return ""
    if _pattern(f"[{COMPATIBLE}]").match(character):
        # One step at a time, so that ㎡ becomes m² and not m2.
        codes = [code for code in unicodedata.decomposition(character).split() if code[0] != "<"]
        return "".join(_plain_form(chr(int(code, 16))) for code in codes) or character
    return character


_PLAIN_FORMS = _Table(_plain_form)

# What is left of spacing and punctuation after `fold_character`. It counts only beside digits.
MARKS = " .,:/*'-"
_KEPT_MARKS = {"–": "-", "—": "-", "−": "-", "’": "'", "·": ".", "٫": ".", "٬": ",", "⁄": "/"}
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_LETTERS |= {"ё": "е", "º": "o", "ª": "a"}
_IDLE_SYMBOLS = "™®©℠´`^|~¨¦●■►▶"
_OPTIONAL_SIGNS = "[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u0652\u200c\u200d\ufe00-\ufe0f]"
_MARK_RUNS = re.compile(f"[{MARKS}]+")
_KEY_SEAM = re.compile("_|(?<=[a-z])(?=[A-Z])")


def fold(text: str) -> str:
    """A key that ignores case, accents, spacing and idle punctuation.

    `+`, `#`, signs such as `€` and `%`, a minus and the marks between digits are kept, and so is
    every mark that makes another letter, as in й, が and ี.
    """
    return fold_repaired(repair_text(text))


@cache
def own_letters(locale: str | None) -> str:
    """The letters that `fold` takes for accented forms, and this language for letters apart."""
    letters = data_file("column_words")["letters"]
    return str(letters.get(resolve_locale(locale).language, "")) if locale else ""


def letters_in(text: str, letters: str) -> str:
    """Those of `letters` that a repaired text has, in its order and in lower case."""
    return "".join(letter for letter in text.lower() if letter in letters)


def fold_repaired(text: str) -> str:
    """`fold` for text that is already repaired."""
    folded = text.translate(_FOLDED)
    if folded.isalnum():
        return folded
    return _MARK_RUNS.sub(_telling_marks, folded) or text


def fold_words(text: str) -> list[str]:
    """The words of repaired text, each folded, without any punctuation."""
    return _MARK_RUNS.sub(" ", text.translate(_FOLDED)).split()


def spaced_key(key: str) -> str:
    """A key in snake case or camel case, with single spaces between its words."""
    return " ".join(_KEY_SEAM.sub(" ", key).split())


def _telling_marks(run: re.Match[str]) -> str:
    """What to keep of a run of marks: only what changes a number."""
    text, start, stop = run.string, run.start(), run.end()
    if not "0" <= text[stop : stop + 1] <= "9":
        return ""
    if start and "0" <= text[start - 1] <= "9":
        return run[0].replace(" ", "") or " "
    # A minus or a bare decimal point starts a word: -5 and .5, but not CX-5 or No.5.
    sign = run[0].rpartition(" ")[2]
    return sign if sign in ("-", ".") and (sign != run[0] or not start) else ""


def fold_character(character: str) -> str:
    """One character's part in a key: plain small letters, one of MARKS, or nothing."""
    category = unicodedata.category(character)
    if character in MARKS or character in "#%":
        return character
    if character in _KEPT_MARKS:
        return _KEPT_MARKS[character]
    if category[0] in "PZ" or character in _IDLE_SYMBOLS:
        return " "
    if category == "Nd":
        return str(unicodedata.digit(character))
    if _pattern(_OPTIONAL_SIGNS).match(character):
        return ""
    small = character.casefold()
    if character < "\u0400" or "\u1e00" <= character <= "\u1fff":  # Latin and Greek
        parts = unicodedata.normalize("NFD", small)
        small = "".join(part for part in parts if not unicodedata.combining(part))
    return "".join(_LETTERS.get(letter, letter) for letter in small)


_FOLDED = _Table(fold_character)
