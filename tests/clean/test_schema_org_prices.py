"""The decimal dot of schema.org."""

import pytest

from deburr import Pipeline

OFFER = {"@type": "Offer", "price": "85.000", "priceCurrency": "EUR"}


def prices(records, source, **config):
    config |= {"fields": {"price": "money"}, "sources": {"s": source}, "dedup": False}
    return [row["price"] for row in Pipeline(config).clean(records).to_dicts()]


@pytest.mark.parametrize(
    "source", [{"map": {"price": "offers.price"}}, {"map": {"price": "offers"}}, {"each": "offers"}]
)
def test_the_dot_is_decimal_unless_the_locale_groups_with_it(source):
    assert prices([{"offers": [OFFER]}], source) == [85]
    assert prices([{"offers": [OFFER]}], source, locale="nl_NL") == []


def test_the_column_can_settle_it():
    assert prices([OFFER, OFFER | {"price": "1.250.000"}], {}, locale="nl_NL") == [85000, 1250000]


def test_other_records_are_read_as_usual():
    plain = {"type": "Offer", "price": "85.000", "price_currency": "EUR"}
    assert prices([OFFER, plain], {}) == [85, 85000]
