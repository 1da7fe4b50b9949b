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


class AnyKey(NamedTuple):
    """`{make}` in `each`: every key of an object, which the item gets under this name."""

    name: str


Step = Key | Position | Where
UP = "../"  # before a key of an ancestor
_ANY_KEY = re.compile(r"\{([^{}]+)\}")
_MEANINGFUL = {"%": "percent", "#": "number"}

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


def item_steps(each: str) -> list[Step | AnyKey]:
    """The steps of `each`."""
    named = (
        (step, isinstance(step, Key) and _ANY_KEY.fullmatch(step.name)) for step in steps_of(each)
    )
    return [AnyKey(match[1].strip()) if match else step for step, match in named]


def levels_up(path: str) -> tuple[int, str]:
    """How many `../` a path starts with, and the rest of it."""
    count = 0
    while path.startswith(UP, count * len(UP)):
        count += 1
    return count, path[count * len(UP) :]


@lru_cache(maxsize=65536)
def fold_key(key: str) -> str:
    """`Fuel Type`, `fuelType` and `fuel_type` are one key. `Price %` is no `Price`."""
    kept: list[str] = []
    for letter in unicodedata.normalize("NFKD", key.casefold()):
        category = unicodedata.category(letter)
        if letter.isalnum() or (letter > "\u036f" and category[0] == "M"):
            kept.append(letter)
        elif letter == "%" or (kept and (letter == "#" or category == "Sc")):  # but $id is id
            kept.append(_MEANINGFUL.get(letter, letter))
    return "".join(kept) or key
