"""Text is repaired and folded alike in a column and one by one."""

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from deburr.series.text import fold_column, repair_column
from deburr.values.text import fold, repair_text

BITS = [*"aB1 .,-+#é\t\xa0\u200b\u200d½²™Ｓﬁ中й", "Ã©", "&amp;", "&#39;", "â‚¬", "e\u0301", "&copy"]


@given(st.lists(st.lists(st.sampled_from(BITS), max_size=8).map("".join), min_size=1, max_size=30))
def test_text_columns_read_as_their_values_do(monkeypatch, texts):
    monkeypatch.setattr("deburr.series.text.FEW", 0)
    assert repair_column(pl.Series(texts)).to_list() == list(map(repair_text, texts))
    assert fold_column(pl.Series(texts)).to_list() == list(map(fold, texts))
