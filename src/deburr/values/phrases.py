"""Cut text into known phrases, in scripts with spaces and without."""

import re
from collections.abc import Iterator, Mapping, Sequence

from deburr.values.text import UNSPACED, fold_words

_ATOM = re.compile(f"[0-9]+|[{UNSPACED}]|[^0-9{UNSPACED}]+")
_LONGEST_PHRASE = 12  # atoms


def atoms_of(text: str) -> list[str]:
    """Split text into folded words and numbers; Chinese, Japanese and Thai into characters."""
    return [atom for word in fold_words(text) for atom in _ATOM.findall(word)]


def phrase_key(text: str) -> str:
    """The folded form under which a phrase is looked up."""
    return "".join(fold_words(text))


def phrases_in(atoms: Sequence[str], roles: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each longest phrase with its role, and each other atom with None."""
    start = 0
    while start < len(atoms):
        stop = min(len(atoms), start + _LONGEST_PHRASE)
        while stop > start + 1 and "".join(atoms[start:stop]) not in roles:
            stop -= 1
        phrase = atoms[start:stop]
        yield " ".join(phrase), roles.get("".join(phrase))
        start = stop
