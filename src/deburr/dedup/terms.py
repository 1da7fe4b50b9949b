"""Splits names into terms: words, numbers, model codes, phrases, character n-grams and sizes."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from deburr.locales.site_words import bundled_languages, notation, site_words
from deburr.values.settings import Settings
from deburr.values.text import UNSPACED, fold_character
from deburr.values.units import Unit, units_for

Array = NDArray[Any]
_MAX_LENGTH = 300  # of a name; the rest is not compared
_MIN_NAMES = 1000  # a handful of names says little, so terms are weighed as if among so many
_TOKEN = r"(?:\d[.]\d+|[\w+#])+(?:[-/.](?:\w|[+#])+)*"
_SYMBOL = r"[\p{Sc}\p{So}\p{No}*--®™©°]|(?:^| )[+-]\d"
_SIZE = r"^(\d+(?:\.\d+)?)(\D+)$"


class Index:
    """Which names hold which terms of one kind.

    The terms are numbered from the rarest up, and -1 is no term, with a rarity of 0.
    """

    def __init__(self, terms: pl.Series, holds: sparse.csr_array) -> None:
        holders = np.bincount(holds.indices, minlength=len(terms))
        order = np.argsort(holders, kind="stable")
        self.terms, self.holders = terms[order].extend_constant(None, 1), holders[order]
        holds.indices = np.argsort(order).astype(np.int32)[holds.indices]
        self.holds = holds.tocsc().tocsr()  # sorts each row, in linear time
        total = max(holds.shape[0], _MIN_NAMES) + 1
        self.rarity = np.r_[1 - np.log(self.holders.clip(1)) / np.log(total), 0].astype(np.float32)
        self.weight = self.rarity[:-1] ** 2
        self.mass = self.holds @ self.weight + np.float32(1e-6)


class Terms:
    """An index of a list of names for each kind of term, and the names' sizes."""

    def __init__(self, names: pl.Series, sizes: Iterable[tuple[pl.Series, str]] = ()) -> None:
        """`sizes` are the records' size fields, each with its unit."""
        count = len(names)
        tokens, named = _tokens(names)
        self.sizes = pl.concat([named, *(part for size in sizes for part in _field_sizes(*size))])
        self.names_a_size = np.bincount(named["name"], minlength=count) > 0
        hashes = self.sizes["dimension", "amount"].hash_rows().to_numpy() % 2**32 + 1
        self.size_hash = np.bincount(self.sizes["name"], hashes, count)  # 0 without a size
        distinct, holds = _incidence(tokens["name"], tokens["token"], count)
        token = distinct.alias("token").to_frame().with_row_index()
        joined = pl.col("token").str.replace_all(r"(\d\.\d)|[-/.]", "$1")
        parts = pl.col("token").str.extract_all(r"\d+(?:\.\d+)?|[^\d/.-]+")
        split = token.select("index", term=parts).explode("term").drop_nulls()
        # An edition tells models apart as a number does.
        is_number = pl.col("term").str.contains(r"\d") | pl.col("term").is_in(role_words("edition"))
        codes = token.filter(joined.str.contains(r"\d")).select("index", term=joined)
        self.index: dict[str, Index] = {}
        for kind, table in {
            "code": codes.filter(pl.col("term").str.contains(r"\D.|.\D|.{4}")),
            "numeral": split.filter(is_number),
            "word": split.filter(~is_number),
            "gram": _grams(token.select("index", term=joined), 3),
            "piece": _grams(codes, 4),
        }.items():
            terms, has = _incidence(table["index"], table["term"], token.height)
            self.index[kind] = Index(terms, holds @ has)
        name, code = pl.col("name"), pl.col("token").hash()
        phrases = tokens.select(name, term=code // 2 + code.shift() // 3).filter(
            tokens["name"] == tokens["name"].shift()
        )
        self.index["phrase"] = Index(*_incidence(phrases["name"], phrases["term"], count))
        listed = tokens.with_columns(joined).group_by(name).agg("token", bag=code.sum())
        every = pl.DataFrame({"name": np.arange(count, dtype=np.uint32)})
        words = pl.col("token").fill_null([])
        text = words.list.join(" ")
        self.names = every.join(listed, "name", "left", maintain_order="left").select(
            pl.col("bag").fill_null(0),
            squashed=words.list.join(""),
            # What the terms leave out, and still tells items apart.
            rest=pl.lit(
                names.str.extract_all(_SYMBOL).list.join("") + names.str.slice(_MAX_LENGTH)
            ),
            first=words.list.first(),
            before_for=_before(text, "made_for", "^(.+?)"),
            before_to=_before(text, "towards", r"(\S+)"),
        )
        self.index["name"] = Index(*_incidence(every["name"], self.names["bag"], count))


def _incidence(rows: pl.Series, terms: pl.Series, count: int) -> tuple[pl.Series, sparse.csr_array]:
    """The distinct terms, and a matrix that says which of `count` rows has which."""
    distinct = terms.unique().sort()
    numbered = distinct.alias("term").to_frame().with_row_index()
    columns = terms.alias("term").to_frame().join(numbered, "term", maintain_order="left")["index"]
    at = rows.to_numpy().astype(np.int32), columns.to_numpy().astype(np.int32)
    return distinct, sparse.csr_array((np.ones(len(rows), bool), at), (count, len(distinct)))


def _grams(terms: pl.DataFrame, length: int) -> pl.DataFrame:
    padded = " " + pl.col("term") + " "
    starts = pl.int_ranges((padded.str.len_chars() - length + 1).clip(1))
    each = terms.with_columns(padded.alias("term"), at=starts).explode("at")
    return each.select("index", pl.col("term").str.slice(pl.col("at"), length).hash())


def _before(text: pl.Expr, role: str, part: str) -> pl.Expr:
    """The `part` of a text that stands before a word of that role."""
    word = f" (?:{'|'.join(map(re.escape, role_words(role)))}) "
    return pl.when(text.str.contains(word)).then(text).str.extract(part + word)


def role_words(role: str) -> list[str]:
    """The words of all bundled languages that play a role in names, such as `edition`."""
    tables = (site_words(language).get("names", {}) for language in bundled_languages())
    words = (word for table in tables for word in table.get(role, ()))
    return sorted({"".join(map(fold_character, word)) for word in words})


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


def _field_sizes(amounts: pl.Series, unit_name: str) -> list[pl.DataFrame]:
    """A field's sizes, once to meet those in names and once to meet only that field's."""
    unit = units_for(Settings()).named(unit_name)
    sizes = (amounts * float(unit.factor)).alias("amount").to_frame().with_row_index("name")
    return [
        sizes.drop_nulls().select("name", pl.lit(dimension).alias("dimension"), "amount")
        for dimension in (unit.dimension, amounts.name)
    ]


def _unit(word: str) -> Unit | None:
    units = units_for(Settings())
    tokens = units.cut(word, widely=False)
    is_unit = len(tokens) == 1 and word not in notation("units")["words_in_names"]
    return units.unit_at(tokens, 0)[0] if is_unit else None
