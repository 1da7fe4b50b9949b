"""Fits the weights of the link scorer, and measures it with each set left out of training in turn.

python benchmarks/link_train.py FOLDER

FOLDER has abt.csv, buy.csv, abt-buy-truth.csv, amazon.csv, google.csv, amazon-google-truth.csv
and pricerunner.csv.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from deburr.dedup import scorer
from deburr.dedup.candidates import candidate_pairs
from deburr.dedup.features import describe, graph_features, with_context
from deburr.dedup.link import find_links
from deburr.dedup.terms import Terms

CREDIT = (
    "Fitted by benchmarks/link_train.py to Abt-Buy and Amazon-Google (Database Group Leipzig) "
    "and to PriceRunner offers (L. Akritidis, CC BY 4.0)."
)
WEIGHTS = Path(scorer.__file__).with_name("weights.json")
SAMPLE = 8000  # pairs of each set
RIDGE = 3.0


def read_sets(folder):
    """Each set's records, with a `name`, a `_source` and the true `product`, and its true pairs."""

    def read(name):
        return pl.read_csv(Path(folder, f"{name}.csv"), infer_schema=False, encoding="utf8-lossy")

    sets = {}
    for sides in (("abt", "buy"), ("amazon", "google")):
        records = pl.concat(read(s).select("id", "name", _source=pl.lit(s)) for s in sides)
        row = {key: at for at, key in enumerate(records.select("_source", "id").iter_rows())}
        truth = read("-".join(sides) + "-truth").iter_rows()
        a, b = np.array([[row[key] for key in zip(sides, ids, strict=True)] for ids in truth]).T
        graph = sparse.coo_array((np.ones(len(a)), (a, b)), (len(row), len(row)))
        sets["-".join(sides)] = records.with_columns(product=connected_components(graph)[1])
    for (category,), offers in read("pricerunner").group_by("category", maintain_order=True):
        sets[category] = offers.select("product", name="title", _source="shop")
    return sets


def alike_shops(records):
    """Two invented shops that word things alike, each with a part of one set's products."""
    chance, rows = random.Random(1), []
    products = records.unique("product", keep="first", maintain_order=True)
    for name, product in products.select("name", "product").iter_rows():
        for shop in "ab":
            words, at = name.split(), chance.randrange(len(name.split()))
            if shop == "b" and chance.random() < 0.4:
                word = words.pop(at) if at and words[at].isalpha() else None
                if word and chance.random() < 0.5:
                    words.append(word)
            if chance.random() < 0.5:
                rows.append((" ".join(words), shop, product))
    return pl.DataFrame(rows, ["name", "_source", "product"], orient="row")


def examples(records):
    """A set's candidate pairs with their features and whether they are `true`, and its sources."""
    records = records.unique(["name", "_source"], keep="first", maintain_order=True)
    terms, sources = Terms(records["name"]), records["_source"].rank("dense").to_numpy()
    pairs = with_context(candidate_pairs(terms, sources, within=False), terms, sources)
    product = records["product"]
    pairs = describe(pairs, terms).with_columns(true=product[pairs["a"]] == product[pairs["b"]])
    return pairs, sources


def regression(tables):
    """Ridge logistic regression by Newton's method. Each table of examples counts alike."""
    picks = [np.random.default_rng(1).permutation(len(y))[:SAMPLE] for _, y in tables]
    x, y = (np.concatenate([t[i][p] for t, p in zip(tables, picks, strict=True)]) for i in (0, 1))
    weights, ridge = np.zeros(x.shape[1]), RIDGE * np.eye(x.shape[1])
    for _ in range(8):
        p = expit(x @ weights.astype(np.float32))
        slope = x.T @ (p - y) + ridge @ weights
        weights -= np.linalg.solve((x.T * (p * (1 - p))) @ x + ridge, slope)
    return weights.round(3)


def fit(sets):
    left_out = {"a", "b", "strict", "veto", "true"}
    names = [n for n, kind in sets[0][0].schema.items() if kind != pl.String and n not in left_out]
    tables = []
    for pairs, _ in sets:
        pairs = pairs.filter(~pl.col("veto"))
        pairs = pairs.sample(min(SAMPLE, pairs.height), seed=1)
        x = pairs.select(pl.lit(1), *names).cast(pl.Float32).to_numpy()
        tables.append(
            (np.hstack([x, x * pairs.select("strict").to_numpy()]), pairs["true"].to_numpy())
        )
    first = dict(zip(["bias", *names], regression(tables).reshape(2, -1).T.tolist(), strict=True))
    logit = scorer.name_logit(first).clip(-scorer.MAX_LOGIT, scorer.MAX_LOGIT)
    logit = pl.when("veto").then(-scorer.MAX_LOGIT).otherwise(logit)
    tables = [
        (graph_features(p, p.select(logit).to_series().to_numpy(), sources), p["true"].to_numpy())
        for p, sources in sets
    ]
    return {"credit": CREDIT, "names": first, "rivals": regression(tables).tolist()}


def quality(records):
    """Precision, recall and F1 over the pairs of records from different sources."""
    records = records.hstack(find_links(records, ["name"], [], within=False))

    def pairs(*keys):
        every, own = (records.group_by(*keys, *more).len()["len"] for more in ((), ("_source",)))
        return ((every**2).sum() - (own**2).sum()) / 2

    right, found, true = pairs("group", "product"), pairs("group"), pairs("product")
    return right / found, right / true, 2 * right / (found + true)


def save(model):
    WEIGHTS.write_text(json.dumps(model).replace('], "', '],\n"') + "\n")


def main(folder):
    sets, results = read_sets(folder), {}
    tables = {name: [examples(r), examples(alike_shops(r))] for name, r in sets.items()}
    try:
        for name, records in sets.items():
            save(fit([table for other in sets if other != name for table in tables[other]]))
            results[name] = quality(records)
    finally:
        save(fit([table for both in tables.values() for table in both]))
    results["mean"] = np.mean(list(results.values()), axis=0)
    for name, result in results.items():
        print("{:18} precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(name, *result))


if __name__ == "__main__":
    main(*sys.argv[1:])
