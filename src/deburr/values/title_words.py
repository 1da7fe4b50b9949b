"""Which words of a title can change the quantity that is found in it."""

from enum import IntEnum
from functools import cache, lru_cache

from deburr.locales.site_words import notation
from deburr.values.lexicon import Entry, keys_of
from deburr.values.qualifiers import FAR_REACHING, NEAR
from deburr.values.quantity_words import containers
from deburr.values.text import repair_text
from deburr.values.units import Units

APART = NEAR - 1  # unknown words, across which it no longer matters what else stands between
_REMEMBERED = 100_000  # words


class Weight(IntEnum):
    """How far a word without digits can act on a number."""

    FILLER = 0  # an unknown word; any other would do in its place
    LOCAL = 1  # acts only on its own side of the nearest filler, or between two close anchors
    ANCHOR = 2  # acts across fillers, as numbers do


class TitleWords:
    """Weighs words by what the lexicon of a locale could make of them."""

    def __init__(self, units: Units) -> None:
        self._known = set(notation("units")["raised_decimal_mark"])
        self._anchors = {":", *containers()}  # a colon ends the label of a duration
        for entry in units.lexicon.near_entries():
            keys = keys_of(entry.phrase)
            self._known.update(keys)
            if keys and _reaches_far(entry):
                self._anchors.add(max(keys, key=len))  # one word keeps its whole phrase
        self.weight = lru_cache(_REMEMBERED)(self._weight)
        self.filler = "qq"
        while self.weight(self.filler) != Weight.FILLER:
            self.filler += "q"

    def _weight(self, word: str) -> Weight:
        keys = keys_of(word)
        if not self._anchors.isdisjoint(keys) or repair_text(word) != word:
            return Weight.ANCHOR
        is_word = word.isalpha() and len(keys) == 1 and len(word) > 1
        return Weight.FILLER if is_word and keys[0] not in self._known else Weight.LOCAL


title_words = cache(TitleWords)


def _reaches_far(entry: Entry) -> bool:
    return entry.role in FAR_REACHING or (entry.role, entry.value) == ("unit", "dozen")
