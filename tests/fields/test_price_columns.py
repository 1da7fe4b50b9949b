"""What a price's column and key add to its text."""

import pytest

from deburr import Pipeline

TEN = [f"€ {lead},500" for lead in range(21, 31)]


def column(texts, part="v", key="v", field="money", **config):
    source = {"map": {"v": key}}
    config |= {"fields": {"v": field}, "sources": {"s": source}, "dedup": False}
    rows = Pipeline(config).clean([{key: text} for text in texts]).to_dicts()
    found = {row["_row"] - 1: row[part] for row in rows}
    return [found.get(at) for at in range(len(texts))]


@pytest.mark.parametrize(
    ("texts", "first"),
    [
        (TEN, 21500),
        (["€ 875,000", "€ 1,250,000"], 875000),
        (TEN[:9], None),
        ([*TEN, "€ 3,50"], None),
        ([f"€ 1,7{n}9" for n in range(10)], None),
        ([f"{text} mln" for text in TEN], 21500000),
    ],
)
def test_a_column_can_prove_grouping_against_its_locale(texts, first):
    assert column(texts, locale="nl_NL")[0] == first


def test_only_most_of_a_column_gives_its_currency():
    assert column(["5", "6", "7 €"], "v_currency", locale="pl_PL") == ["PLN", "PLN", "EUR"]
    assert column(["5", "6 €", "7 €"], "v_currency", locale="pl_PL") == ["EUR"] * 3


def test_a_total_is_no_rate():
    field = {"type": "money", "per": "night"}
    assert column(["$980 total", "$980 for 7 nights", "$98"], field=field) == [None, None, 98]


@pytest.mark.parametrize(
    ("key", "value"), [("shipping_cost", 0), ("price", None), ("price_incl_shipping", None)]
)
def test_a_word_for_zero_needs_its_key(key, value):
    assert column(["Free delivery", "Free delivery over £30"], key=key) == [value, None]


@pytest.mark.parametrize(
    ("key", "value"), [("price", None), ("salePrice", None), ("shipping_price", 5), ("extra", 5)]
)
def test_a_lone_side_cost_is_no_price(key, value):
    texts = ["Shipping $5", "+$5 delivery", "Shipping cost: $5", "Deposit $5"]
    assert column(texts, key=key) == [value] * 4


def test_a_price_may_mention_shipping():
    texts = ["$20 + shipping", "$20 free shipping", "$20 shipping included", "$20, shipping $5"]
    assert column([*texts, "Fee: $20"], key="price") == [20] * 5


def test_own_words_can_mean_zero_or_missing():
    config = {"fields": {"v": "integer"}, "words": {"studio": "zero", "ask": "missing"}}
    rows = Pipeline(config).clean([{"v": "Studio"}, {"v": "Ask"}]).to_dicts()
    assert [(row["v"], row["_warnings"]) for row in rows] == [(0, []), (None, [])]
