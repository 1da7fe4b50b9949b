"""`repair_text` and `fold` for a whole column. Python sees only what Polars cannot do."""

from collections.abc import Callable
from functools import cache

import polars as pl

from deburr.series.rows import FEW
from deburr.values import text as rules
from deburr.values.mojibake import TRACE, fix_mojibake

_ODD_SPACE = "\t-\r\x1c-\x1f\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
# A superset of what NFC changes.
_UNCOMPOSED = (
    "[\\p{M}\u0374\u037e\u0387\u0958-\u095f\u09dc-\u09df\u0a33\u0a36\u0a59-\u0a5e\u0b5c\u0b5d"
    "\u0f43-\u0f69\u1160-\u11ff\u1f71-\u1ffd\u2126\u212a\u212b\u2329\u232a\u2adc\uf900-\ufaff"
    "\U0001d15e-\U0001d1c0\U0002f800-\U0002fa1d]"
)
_ODD_FORM = f"[{rules.INVISIBLE}{rules.COMPATIBLE}{rules.BLANKS}]"
_FOR_PYTHON = f"{TRACE}|{rules.ENTITY}|{rules.ESCAPE}|[\x1b\u200c\u200d]"
_BEYOND_SPACING = f"{_FOR_PYTHON}|{_ODD_FORM}|{_UNCOMPOSED}"
_ANY_FAULT = f"^ | $|  |[{_ODD_SPACE}]|{_BEYOND_SPACING}"
_COMMON_ENTITIES = {
    "&amp;": "&",
    "&nbsp;": "\xa0",
    "&quot;": '"',
    "&#39;": "'",
    "&#039;": "'",
    "&euro;": "€",
    "&pound;": "£",
}
_COMMON_FORMS = "[\xad\u200b\u200e\u200f\ufeff\uff01-\uff5e]"
_RARE_FORM = f"[{_ODD_FORM}--{_COMMON_FORMS}]"

_MARK = f"[{rules.MARKS}]"
_NUMBER_OR_WORD = f"(?:(?:^| )[-.])?[0-9]+(?:{_MARK}+[0-9]+)*|[^0-9{rules.MARKS}]+"
_TABLED = ((0x21, 0x24F), (0x386, 0x45F), (0x1EA0, 0x1EF9), (0x2013, 0x2026), (0x3001, 0x3011))
_CASELESS = "€\u0900-\u0963\u0e01-\u0e3a\u0e40-\u0e4e\u3041-\u3096\u30a1-\u30faー一-鿿가-힣"
_UNTABLED = f"[^ {''.join(f'{chr(low)}-{chr(high)}' for low, high in _TABLED)}{_CASELESS}]"

Step = Callable[[pl.Series], pl.Series]


def repair_column(texts: pl.Series) -> pl.Series:
    """`repair_text` of every value. Nulls stay."""
    return _screened(texts, _ANY_FAULT, _repair_faulty)


def fix_mojibake_column(texts: pl.Series) -> pl.Series:
    """`fix_mojibake` of every value. Nulls stay."""
    if texts.str.len_bytes().sum() == texts.str.len_chars().sum():  # all ASCII
        return texts
    return _by_match(texts, TRACE, _each(fix_mojibake))


def fold_column(texts: pl.Series) -> pl.Series:
    """`fold` of every value. Nulls stay."""
    distinct = texts.unique() if texts.head(1000).n_unique() < 500 else texts
    repaired = repair_column(distinct)
    folded = _by_match(repaired, _UNTABLED, _each(rules.fold_repaired), _fold_tabled)
    return folded if distinct is texts else texts.replace(distinct, folded)


def _by_match(
    texts: pl.Series, pattern: str, matching: Step, others: Step = lambda texts: texts
) -> pl.Series:
    """Send the rows that match through one step, and the rest through another."""
    matches = texts.str.contains(pattern)
    if not matches.any():
        return others(texts)
    rows = matches.arg_true()
    if len(rows) == len(texts):
        return matching(texts)
    return others(texts).clone().scatter(rows, matching(texts.gather(rows)))


def _each(rule: Callable[[str], str]) -> Step:
    def step(texts: pl.Series) -> pl.Series:
        values = texts.to_list()
        results = {text: rule(text) for text in set(values) - {None}}
        changed = list(map(results.get, values))
        return texts if changed == values else pl.Series(texts.name, changed, dtype=pl.String)

    return step


def _repair_faulty(texts: pl.Series) -> pl.Series:
    return _screened(texts, _BEYOND_SPACING, _repair_characters, _collapse_spaces)


def _screened(texts: pl.Series, pattern: str, *steps: Step) -> pl.Series:
    if len(texts) <= FEW:
        return _each(rules.repair_text)(texts)
    return _by_match(texts, pattern, *steps)


def _collapse_spaces(texts: pl.Series) -> pl.Series:
    runs = f"[ {_ODD_SPACE}]{{2,}}|[{_ODD_SPACE}]"
    return texts.str.replace_all(runs, " ").str.strip_chars(" ")


def _repair_characters(texts: pl.Series) -> pl.Series:
    unescaped = texts.str.replace_many(_COMMON_ENTITIES)
    is_hard = unescaped.str.contains(f"{_FOR_PYTHON}|{_RARE_FORM}")
    easy_rows, hard_rows = (~is_hard).arg_true(), is_hard.arg_true()
    repaired = texts.clone().scatter(hard_rows, _each(rules.repair_text)(texts.gather(hard_rows)))
    if easy_rows.is_empty():
        return repaired
    plain = unescaped.gather(easy_rows).str.replace_many(_common_forms())
    composed = _by_match(plain, _UNCOMPOSED, lambda rows: rows.str.normalize("NFC"))
    return repaired.scatter(easy_rows, _collapse_spaces(composed))


@cache
def _common_forms() -> dict[str, str]:
    characters = [*"\xad\u200b\u200e\u200f\ufeff", *map(chr, range(0xFF01, 0xFF5F))]
    return {character: rules.repair_text(character) for character in characters}


def _fold_tabled(texts: pl.Series) -> pl.Series:
    folded = _by_match(
        texts,
        f"[^A-Za-z0-9{rules.MARKS}]",
        lambda rows: rows.str.replace_many(_fold_table()),
        lambda rows: rows.str.to_lowercase(),
    )
    joined = folded.str.extract_all(_NUMBER_OR_WORD).list.join("")
    keys = _by_match(joined, " ", _drop_spaces_beside_marks)
    return keys.zip_with(keys != "", texts)


def _drop_spaces_beside_marks(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all("  +", " ").str.replace_all(r"(?-u:\B) | (?-u:\B)", "")


@cache
def _fold_table() -> dict[str, str]:
    characters = (chr(code) for low, high in _TABLED for code in range(low, high + 1))
    folded = {character: rules.fold_character(character) for character in characters}
    return {old: new for old, new in folded.items() if old != new}
