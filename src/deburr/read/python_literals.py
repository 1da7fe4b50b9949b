"""Rewrites printed Python values as JSON. Nothing is evaluated, and numbers stay as written."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import accumulate
from operator import add

import msgspec

from deburr.read.json_syntax import decode_value
from deburr.read.limits import MAX_DEPTH, MAX_WHOLE_BYTES
from deburr.read.stream import CutOff, Window

_STRING = r"""(?:'[^'\\\n]*+(?>\\.[^'\\\n]*+)*+'|"[^"\\\n]*+(?>\\.[^"\\\n]*+)*+")"""
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<mark>[][(){{}},:])
      | (?P<strings>(?>u?{_STRING}\s*+)++)
      | (?P<bytes>b{_STRING})
      | (?P<number>{_NUMBER})
      | (?:Decimal|np\.(?:float|int)[0-9]+)\('?(?P<wrapped>{_NUMBER}|nan|NaN)'?\)
      | datetime\.(?P<moment>date(?:time)?\([0-9, ]{{5,40}})\)
      | (?P<word>set\(\)|-?[A-Za-z]+)
      | (?P<other>.))""",
    re.VERBOSE,
)
_STRINGS = re.compile(_STRING)
_SPECIAL = re.compile(r'\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|["\x00-\x1f]')
_OWN_ESCAPE = re.compile(r"\\[^nrt]")  # one that JSON may read differently
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_WORDS = {
    **_CONSTANTS,
    **{word: word for word in _CONSTANTS.values()},
    **{"nan": "null", "NaN": "null", "inf": '"Infinity"', "-inf": '"-Infinity"', "set()": "[]"},
}
_CLOSERS = {"[": "]", "(": ")", "{": "}"}
# Up to the next brace. It stops early at a string that is not closed on its line.
_TO_BRACE = re.compile(rf"""[^'"{{}}]*+(?>{_STRING}[^'"{{}}]*+)*+""")
_APOSTROPHE = "\x01"  # stands in for one inside a string
_FAULTS = (msgspec.DecodeError, UnicodeError, RecursionError)


def as_json(texts: Sequence[str]) -> list[str]:
    """Each Python literal as JSON. Any other text, JSON included, stays as it is."""
    results = _requoted(list(map(_single_quoted, texts)))
    for at, source in enumerate(results):
        is_plain = not _OWN_ESCAPE.search(source) and (
            len(source) < 2 * MAX_DEPTH or _is_shallow(source)
        )
        if not (is_plain and _is_json(source)):
            text = texts[at]
            results[at] = text if _is_json(text) else _translated(text) or text
    return results


def is_readable(texts: Sequence[str]) -> list[bool]:
    """Whether each text is JSON or a Python literal."""
    return list(map(_is_json, as_json(texts)))


def _is_shallow(source: str) -> bool:
    return source.count("[") + source.count("{") <= MAX_DEPTH


def _is_json(text: str) -> bool:
    try:
        decode_value(text)
    except _FAULTS:
        return False
    return True


def _single_quoted(text: str) -> str:
    """The text with apostrophes only around its strings, or "" if that takes escapes."""
    if "\0" in text or _APOSTROPHE in text:
        return ""
    if '"' not in text:
        return "" if text.count("'") % 2 else text
    pieces = text.split('"')
    if not len(pieces) % 2 or any(piece.count("'") % 2 for piece in pieces[::2]):
        return ""
    pieces[1::2] = [piece.replace("'", _APOSTROPHE) for piece in pieces[1::2]]
    return "'".join(pieces)


def _requoted(texts: list[str]) -> list[str]:
    """The quick way for texts in which every apostrophe opens or closes a string."""
    joined = "\0".join(texts)
    for word, constant in _CONSTANTS.items():
        *pieces, last = joined.split(word)
        quotes = accumulate(piece.count("'") for piece in pieces)  # odd inside a string
        words = (word if count % 2 else constant for count in quotes)
        joined = "".join([*map(add, pieces, words), last])
    return joined.replace("'", '"').replace(_APOSTROPHE, "'").split("\0") if texts else []


def _translated(text: str) -> str | None:
    """A list, tuple, set or dict as JSON, or None if the text is anything else."""
    if text.lstrip()[:1] not in _CLOSERS:
        return None
    tokens = _TOKEN.finditer(text.strip())
    try:
        source = _value(next(tokens), tokens, 0)
    except (ValueError, TypeError, OverflowError, StopIteration):
        return None
    return source if next(tokens, None) is None and source[0] in "[{" else None


def _value(token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> str:
    """Translate the value that starts at `token`. Raises ValueError."""
    opener = token["mark"]
    if opener not in _CLOSERS:
        return _scalar(token)
    if depth >= MAX_DEPTH:
        raise ValueError("too deep")
    items: list[str] = []
    pairs, closer, mark, after = 0, _CLOSERS[opener], None, token
    while mark != closer:
        token = after if mark == "{" else next(tokens)
        if token["mark"] == closer:
            break
        item, after = _value(token, tokens, depth + 1), next(tokens)
        mark = after["mark"]
        if opener == "[" and item[0] == mark == "{":  # NumPy prints no comma between dicts
            items.append(item)
            continue
        if mark == ":" and opener == "{" and item[0] not in "[{":
            key = item if item[0] == '"' else f'"{token[0].strip()}"'
            item, mark = f"{key}: {_value(next(tokens), tokens, depth + 1)}", next(tokens)["mark"]
            pairs += 1
        if mark not in (",", closer) or 0 < pairs <= len(items):
            raise ValueError("not a literal")
        items.append(item)
    if opener == "(" and len(items) == 1 and mark == closer:
        return items[0]  # only parentheses
    inside = ", ".join(items)
    return f"{{{inside}}}" if pairs or (opener == "{" and not items) else f"[{inside}]"


def _scalar(token: re.Match[str]) -> str:
    if strings := token["strings"]:  # pprint breaks a long string into several
        parts = (_SPECIAL.sub(_escaped, part[1:-1]) for part in _STRINGS.findall(strings))
        return '"' + "".join(parts) + '"'
    if number := token["number"] or token["wrapped"]:
        return _WORDS.get(number, number)
    if data := token["bytes"]:
        text = msgspec.json.decode('"' + _SPECIAL.sub(_escaped, data[2:-1]) + '"')
        return msgspec.json.encode(text.encode("latin-1").decode()).decode()
    if moment := token["moment"]:
        kind, numbers = moment.split("(")
        make = date if kind == "date" else datetime
        return f'"{make(*map(int, numbers.split(","))).isoformat()}"'
    if token["word"] not in _WORDS:
        raise ValueError("not a literal")
    return _WORDS[token["word"]]


def _escaped(match: re.Match[str]) -> str:
    """One of Python's escapes, or a character that JSON escapes, as JSON writes it."""
    text = match[0]
    if len(text) > 2:
        text = chr(int(text[2:], 16))
    elif text[1:] and text[1] in '"\\bfnrt':
        return text
    elif text == "\\'":
        return "'"
    elif text[1:] and text[1] in "01234567avxuUN":  # malformed, or never printed by Python
        raise ValueError("unknown escape")
    return msgspec.json.encode(text).decode()[1:-1]


def json_blocks(window: Window, size: int) -> Iterator[bytes]:
    """A stream of printed dicts, with each whole one as JSON and all else as it is."""
    wanted = size
    while window.data or not window.is_last:
        window.fill(wanted)
        text = window.data.decode(errors="surrogateescape")
        pieces, rest = _cut_at_dicts(text)
        pieces[1::2] = as_json(pieces[1::2])
        if window.is_last or len(rest) > MAX_WHOLE_BYTES:
            pieces, rest = [*pieces, rest], ""
        left = len(rest.encode(errors="surrogateescape"))
        window.take(len(window.data) - left)
        wanted = max(size, 2 * left)
        yield "".join(pieces).encode(errors="surrogateescape")
    if window.damage:
        raise CutOff(window.damage)


def _cut_at_dicts(text: str) -> tuple[list[str], str]:
    """What lies between the dicts and the dicts in turn, and the unfinished one at the end."""
    pieces: list[str] = []
    done = 0
    while (start := text.find("{", done)) >= 0:
        if (stop := _dict_end(text, start)) < 0:
            return [*pieces, text[done:start]], text[start:]
        pieces += text[done:start], text[start:stop]
        done = stop
    return [*pieces, text[done:]], ""


def _dict_end(text: str, at: int) -> int:
    """Where a dict ends, or the line on which it breaks off; -1 if the text ends first."""
    depth = 0
    while at < len(text):
        if text[at] not in "{}":
            return text.find("\n", at)
        if depth and text[at - 1 : at + 1] == "\n{":
            return at
        depth += 1 if text[at] == "{" else -1
        if not depth:
            return at + 1
        at = _TO_BRACE.match(text, at + 1).end()  # type: ignore[union-attr]
    return -1
