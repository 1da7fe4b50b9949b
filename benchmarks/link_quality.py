"""Precision and recall of linking, on names alone, for two CSV tables and their true pairs.

python benchmarks/link_quality.py LEFT.csv RIGHT.csv TRUTH.csv [--show]
"""

import sys

import polars as pl

from deburr.dedup.link import find_links


def main(left, right, truth, *flags):
    tables = [
        pl.read_csv(path, infer_schema=False, encoding="utf8-lossy").select(
            "id", "name", _source=pl.lit(side)
        )
        for side, path in (("left", left), ("right", right))
    ]
    records = pl.concat(tables)
    records = records.hstack(find_links(records, ["name"], [], within=False))
    pairs = records.filter(_source="left").join(records.filter(_source="right"), "group")
    found = set(pairs.select("id", "id_right").iter_rows())
    true = set(pl.read_csv(truth, infer_schema=False).iter_rows())
    precision, recall = len(found & true) / len(found), len(found & true) / len(true)
    if "--show" in flags:
        lefts, rights = (dict(table.select("id", "name").iter_rows()) for table in tables)
        for label, some in (("false", found - true), ("missed", true - found)):
            for one, other in sorted(some):
                print(label, lefts[one], "|", rights[other])
    f1 = 2 * precision * recall / (precision + recall)
    print(f"precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
