"""Columns that only look like a type, and ones that hardly do."""

from collections import Counter

import pytest

from deburr.draft.infer import guess_of
from deburr.fields.recognition import SampledColumn


@pytest.mark.parametrize(
    ("key", "values", "locale", "expected"),
    [
        ("quartos", ["1", "2", "3", "2"], "pt_BR", "integer"),
        ("pietro", ["1/4", "2/4", "3/5", "1/3"], "pl_PL", "text"),
        ("x", ["8000円", "10500円", "6000円"], "ja_JP", "money"),
        ("providerzipcode", ["82166", "80337", "80538"], "de_DE", "identifier"),
        ("chipset", ["AMD 970", "AMD 990", "AMD 760", "AMD B450", "AMD X570"], "en_US", "text"),
    ],
)
def test_a_column_gets_its_type(key, values, locale, expected):
    assert guess_of(SampledColumn(key, key, Counter(values)), locale).spec["type"] == expected
