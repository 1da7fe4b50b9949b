import polars as pl

from deburr.report.sample import MAX_ID, SIZE, limit_of, merged_samples


def sample(part, ids, limit=MAX_ID):
    ids = pl.Series(ids, dtype=pl.UInt64)
    return pl.DataFrame({"_id": ids, "_content": ids}).with_columns(
        _part=pl.lit(part), _limit=pl.lit(limit, pl.UInt64)
    )


def test_a_part_that_is_cleaned_again_leaves_no_stale_id():
    first = merged_samples(sample("b", [2, 3]), sample("a", [1, 2]))
    assert sorted(merged_samples(sample("a", [2, 7]), first)["_id"]) == [2, 2, 3, 7]


def test_no_id_below_the_limit_is_left_out():
    both = merged_samples(sample("b", range(SIZE)), sample("a", range(SIZE), SIZE - 1))
    assert (both.height, limit_of(both)) == (SIZE, SIZE // 2 - 1)
    again = merged_samples(sample("b", [3, SIZE]), both)
    assert set(again["_id"]) == set(range(limit_of(again) + 1))
