"""Cut text into known phrases, in scripts with spaces and without."""

import re
from collections.abc import Iterator, Mapping, Sequence

from deburr.values.text import fold_words

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(f"[0-9]+|[{_UNSPACED}]|[^0-9{_UNSPACED}]+")
_LONGEST_PHRASE = 12  # pieces


def pieces_of(text: str) -> list[str]:
    """Folded words and numbers; in Chinese, Japanese and Thai, single characters."""
    return [piece for word in fold_words(text) for piece in _PIECE.findall(word)]


def phrase_key(text: str) -> str:
    return "".join(fold_words(text))


def phrases_in(pieces: Sequence[str], roles: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each longest phrase with its role, and each other piece with None."""
    start = 0
    while start < len(pieces):
        stop = min(len(pieces), start + _LONGEST_PHRASE)
        while stop > start + 1 and "".join(pieces[start:stop]) not in roles:
            stop -= 1
        phrase = pieces[start:stop]
        yield " ".join(phrase), roles.get("".join(phrase))
        start = stop
