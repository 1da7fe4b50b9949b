"""A place in a raw record: `pricing.monthly`, `images[0]`, `specs[label=Looptijd].value`."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple


class Key(NamedTuple):
    name: str


class Position(NamedTuple):
    number: int  # from 0; negative counts from the end


class Where(NamedTuple):
    key: str
    value: str


Step = Key | Position | Where

_STEP = re.compile(
    r"""\[(?P<position>-?\d{1,9})\]
      | \[\*?\]
      | \[(?P<quote>["'])(?P<quoted>.*?)(?P=quote)\]
      | \[(?P<key>[^\]=]+)=(?P<value>[^\]]*)\]
      | (?:^|\.)(?P<name>[^.\[]+)""",
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def steps_of(path: str) -> tuple[Step, ...]:
    """Text that is not a path, such as `Offerta n.`, is the name of one key."""
    steps: list[Step] = []
    at = 0
    while match := _STEP.match(path, at):
        at = match.end()
        if match["position"]:
            steps.append(Position(int(match["position"])))
        elif match["key"]:
            steps.append(Where(match["key"].strip(), match["value"].strip().strip("\"'")))
        elif name := match["name"] or match["quoted"]:
            steps.append(Key(name))
    is_path = at == len(path) and steps and isinstance(steps[0], Key)
    return tuple(steps) if is_path else (Key(path),)


@lru_cache(maxsize=65536)
def fold_key(key: str) -> str:
    """`Fuel Type`, `fuelType` and `fuel_type` are one key."""
    letters = unicodedata.normalize("NFKD", key.casefold())
    kept = (
        letter
        for letter in letters
        if letter.isalnum() or (letter > "\u036f" and unicodedata.category(letter)[0] == "M")
    )
    return "".join(kept) or key
