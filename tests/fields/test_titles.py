"""A column of titles, which is read in shortened form, gives what each whole title gives."""

import random

import polars as pl
import pytest

from deburr.fields import ParseContext
from deburr.fields.evaluate import Evaluator
from deburr.fields.single import ValueReader
from deburr.fields.titles import shortened
from deburr.values.settings import Settings
from deburr.values.title_words import title_words
from deburr.values.units import units_for

FILLERS = ["Zorbo", "crunchy", "FIZZ", "crème"]
NUMBERS = "1|2|6|330|1,5|1.500|½|500 g|2kg|5G|33 cl|36 months|27M|10000 km|1:30|P1Y2D|A4|€5|1'5"
WORDS = "x|-|(|)|,|+|/|&|of|per|each|pack|cans|dozen|in total|free|save|was|now|off|over|max|up to"
MORE = "g|l|m|fl oz|min|Size:|incl.|shipping|per month|warranty|voor|korting|litros|M&M's|ca.|"


def parser_of(unit, locale):
    keys = {"unit": unit, "find": True, "parts": ["max", "bound", "count"]}
    kind = ValueReader("quantity", keys).type
    return kind.parser(kind.narrowed(ParseContext(Settings(locale), key="title")))


def titles(count, seed):
    chance = random.Random(seed)
    pools = [FILLERS, NUMBERS.split("|"), f"{WORDS}|{MORE}".split("|")]
    for _ in range(count):
        weights = chance.choice([(1, 1, 1), (6, 1, 2)])
        yield " ".join(map(chance.choice, chance.choices(pools, weights, k=chance.randint(1, 14))))


@pytest.mark.parametrize("locale", [None, "nl_NL"])
@pytest.mark.parametrize("unit", ["g", "ml", "m", "piece", "minute", "month", "km/year"])
def test_a_column_of_titles_reads_as_each_title_does(unit, locale):
    parser = parser_of(unit, locale)
    texts = pl.Series([*titles(300, f"{unit} {locale}"), None] * 3)
    assert parser.parse_bulk(texts, None, None).values["is_read"].sum() > len(texts) / 3
    evaluator = Evaluator(parser)
    column, each = evaluator.evaluate(texts, None, None), evaluator.one_by_one(texts, None, None)
    rows = [pl.DataFrame(one.values | one.evidence | {"text": texts}) for one in (column, each)]
    assert rows[0].rows() == rows[1].rows()
    assert column.refusals == each.refusals


def test_titles_that_differ_only_in_their_names_become_one():
    texts = pl.Series(["Zorbo with Fizz 6 x 33 cl", "Crunchy 6 x 33 cl", "Zorbo for Fizz", ""])
    short = shortened(texts, title_words(units_for(Settings())))
    assert short.to_list() == ["qq 6 x 33 cl", "qq 6 x 33 cl", "qq", ""]
