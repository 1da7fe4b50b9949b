"""Splits names into weighted terms: words, numbers, model codes, sizes and character trigrams."""

import re

import numpy as np
import polars as pl
from scipy import sparse

from deburr.locales.site_words import bundled_languages, notation, site_words
from deburr.values.settings import Settings
from deburr.values.text import UNSPACED, fold_character
from deburr.values.units import Unit, units_for

_MAX_LENGTH = 300  # of a name; the rest is not compared
_MIN_NAMES = 1000  # a handful of names says little, so terms are weighed as if among so many
_TOKEN = r"(?:\d[.]\d+|[\w+#])+(?:[-/.](?:\w|[+#])+)*"
_SIZE = r"^(\d+(?:\.\d+)?)(\D+)$"


class Terms:
    """The TF-IDF matrices of a list of names, with a row for each name."""

    def __init__(self, names: pl.Series) -> None:
        self.count = len(names)
        tokens, self.sizes = _tokens(names)
        distinct, holds = incidence(tokens["name"], tokens["token"], self.count)
        token = distinct.alias("token").to_frame().with_row_index()
        joined = pl.col("token").str.replace_all(r"[-/.]", "")
        parts = pl.col("token").str.extract_all(r"\d+(?:\.\d+)?|[^\d/.-]+")
        is_code = joined.str.contains(r"\d") & joined.str.contains(r"\D.|.\D|.{4}")
        padded = " " + joined + " "
        starts = token.with_columns(at=pl.int_ranges(joined.str.len_chars())).explode("at")
        split = token.select("index", term=parts).explode("term").drop_nulls()
        is_number = pl.col("term").str.contains(r"\d")
        self.vocabulary: dict[str, pl.Series] = {}
        self.weights: dict[str, sparse.csr_array] = {}
        for kind, table in {
            "gram": starts.select("index", term=padded.str.slice(pl.col("at"), 3)),
            "word": split.filter(~is_number),
            "digits": split.filter(is_number),
            "code": token.filter(is_code).select("index", term=joined),
        }.items():
            self.vocabulary[kind], has = incidence(table["index"], table["term"], token.height)
            self.weights[kind] = weighed(holds @ has)
        self.grams = unit_rows(self.weights.pop("gram"))
        listed = tokens.group_by("name").agg(joined)
        every = pl.DataFrame({"name": np.arange(self.count, dtype=np.uint32)})
        words = pl.col("token").fill_null([])
        text = words.list.join(" ")
        self.names = every.join(listed, "name", "left", maintain_order="left").select(
            squashed=words.list.join(""),
            bag=words.list.sort().list.join(""),
            first=words.list.first(),
            before_for=text.str.extract(rf"^(.+?) (?:{_any_of('made_for')}) "),
            before_to=text.str.extract(rf"(\S+) (?:{_any_of('towards')}) "),
        )


def incidence(rows: pl.Series, terms: pl.Series, count: int) -> tuple[pl.Series, sparse.csr_array]:
    """The distinct terms, and a matrix that says which of `count` rows has which."""
    distinct = terms.unique().sort()
    numbered = distinct.alias("term").to_frame().with_row_index()
    columns = terms.alias("term").to_frame().join(numbered, "term", maintain_order="left")["index"]
    at = rows.to_numpy().astype(np.int32), columns.to_numpy().astype(np.int32)
    return distinct, sparse.csr_array((np.ones(len(rows), np.float32), at), (count, len(distinct)))


def weighed(matrix: sparse.csr_array) -> sparse.csr_array:
    """The matrix with each term's rarity, from 0 to 1, in the place of its count."""
    matrix.sort_indices()
    total = max(matrix.shape[0], _MIN_NAMES) + 1
    rarity = 1 - np.log(np.bincount(matrix.indices).clip(1)) / np.log(total)
    matrix.data = rarity.astype(np.float32)[matrix.indices]
    return matrix


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """The matrix, with its rows scaled in place to length 1."""
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix


def role_words(role: str) -> list[str]:
    """The words of all bundled languages that play a role in names, such as `edition`."""
    tables = (site_words(language).get("names", {}) for language in bundled_languages())
    words = (word for table in tables for word in table.get(role, ()))
    return sorted({"".join(map(fold_character, word)) for word in words})


def _any_of(role: str) -> str:
    return "|".join(map(re.escape, role_words(role)))


def _tokens(names: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tokens of each name, and apart from them its sizes."""
    text = names.str.head(_MAX_LENGTH).str.replace_all("''|\"", "inch ")
    foreign = text.str.extract_all(r"[^ -~]").explode().drop_nulls().unique()
    folded = {c: fold_character(c) for c in foreign} | {"'": "", "’": ""}
    text = text.str.replace_many(folded).str.to_lowercase()
    for pattern, replacement in (
        (f"[{UNSPACED}]", " $0 "),
        (r"([1-9])[.,]000\b", "${1}000"),
        (r"(\d),(\d)", "$1.$2"),
        (r"\b([a-z])\.([a-z])\b", "$1$2"),  # B.V. is BV
        (r"([a-z]\d\d?)\+(\s|$)", "$1 plus "),
        (r"\b(\d+) ?x ?(\d)", "$1 x $2"),
    ):
        text = text.str.replace_all(pattern, replacement)
    after_numbers = text.str.extract_all(r"\d[ -]?[a-z]+").explode().drop_nulls().unique()
    words = after_numbers.str.extract("([a-z]+)").unique().sort()
    units = {word: unit for word in words if (unit := _unit(word))}
    if units:
        text = text.str.replace_all(rf"\b(\d+)[ -]({'|'.join(units)})\b", "$1$2")
    tokens = text.str.extract_all(_TOKEN).alias("token").to_frame().with_row_index("name")
    tokens = tokens.explode("token").filter(pl.col("token").str.contains(r"\w"))
    networks = notation("not_grams")
    not_sizes = [f"{number}{networks['symbol'].lower()}" for number in networks["networks"]]
    token = pl.col("token")
    number, word = token.str.extract(_SIZE, 1), token.str.extract(_SIZE, 2)
    factors = {word: float(unit.factor) for word, unit in units.items()}
    dimensions = {word: unit.dimension for word, unit in units.items()}
    sizes = tokens.select(token.unique()).filter(word.is_in(list(units)), ~token.is_in(not_sizes))
    sizes = sizes.with_columns(
        dimension=word.replace_strict(dimensions, default=None, return_dtype=pl.String),
        amount=number.cast(pl.Float64, strict=False)
        * word.replace_strict(factors, default=None, return_dtype=pl.Float64),
    )
    rest = tokens.join(sizes, "token", "anti", maintain_order="left")
    return rest, tokens.join(sizes, "token").drop("token").unique()


def _unit(word: str) -> Unit | None:
    units = units_for(Settings())
    tokens = units.cut(word, widely=False)
    is_unit = len(tokens) == 1 and word not in notation("units")["words_in_names"]
    return units.unit_at(tokens, 0)[0] if is_unit else None
