"""Fits the weights of the link scorer, and measures it with each set left out of training in turn.

python benchmarks/link_train.py FOLDER

FOLDER has abt.csv, buy.csv, abt-buy-truth.csv, amazon.csv, google.csv, amazon-google-truth.csv
and pricerunner.csv.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from deburr.dedup import scorer
from deburr.dedup.candidates import Search
from deburr.dedup.features import Features
from deburr.dedup.link import find_links
from deburr.dedup.rivals import rival_features
from deburr.dedup.terms import Terms

CREDIT = (
    "Fitted by benchmarks/link_train.py to Abt-Buy and Amazon-Google (Database Group Leipzig) "
    "and to PriceRunner offers (L. Akritidis, CC BY 4.0)."
)
WEIGHTS = Path(scorer.__file__).with_name("weights.json")
SAMPLE = 15_000  # pairs of each set
NETWORKS = 3
TRAINING = {"alpha": 0.1, "batch_size": 1024, "learning_rate_init": 0.008, "max_iter": 12}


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


def examples(records):
    """A set's candidate pairs with their features and whether they are `true`, and its sources."""
    offers = records.select("name", "_source", "product")
    records = offers.group_by("name", "_source", maintain_order=True).len()
    terms, sources = Terms(records["name"]), records["_source"].rank("dense").to_numpy()
    search = Search(terms, sources, within=False)
    features = Features(search, np.ones(records.height, bool), records["len"].to_numpy())
    pairs = pl.concat(features.chunks()).filter(~pl.col("veto"))
    offers = offers.sample(fraction=1, shuffle=True, seed=1).unique(
        ["name", "_source"], keep="first"
    )
    product = records.join(offers, ["name", "_source"], maintain_order="left")["product"]
    return pairs.with_columns(true=product[pairs["a"]] == product[pairs["b"]]), sources


def network(tables, units):
    """The mean of several networks, each fitted to its own sample, as one wider network."""
    parts = []
    for seed in range(NETWORKS):
        table = pl.concat(t.sample(SAMPLE, seed=seed, with_replacement=True) for t in tables)
        inputs = table.drop("a", "b", "veto", "doubt", "verbatim", "true", strict=False)
        x = inputs.cast(pl.Float32).to_numpy()
        mean, spread = x.mean(axis=0), x.std(axis=0) + 0.1
        model = MLPClassifier((units,), random_state=seed, **TRAINING)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit((x - mean) / spread, table["true"].to_numpy())
        hidden = model.coefs_[0] / spread[:, None]
        first, last = model.intercepts_
        parts.append((hidden, first - mean @ hidden, model.coefs_[1][:, 0], last))
    hidden, biases, output, bias = (
        np.hstack(one).astype(float) for one in zip(*parts, strict=True)
    )
    return {
        "hidden": dict(zip(inputs.columns, hidden.round(3).tolist(), strict=True)),
        "biases": biases.round(3).tolist(),
        "output": (output / NETWORKS).round(4).tolist(),
        "bias": round(bias.mean(), 3),
    }


def rivals(names, pairs, sources):
    """The examples for the second network, from the scores of the first."""
    pairs = pairs.with_columns(logit=scorer.predict(names, pairs))
    pairs = pairs.filter(pl.col("logit") > scorer.HOPELESS)
    ends = (pairs[name].to_numpy() for name in ("a", "b", "logit"))
    return rival_features(*ends, sources, np.ones(len(sources), bool)).with_columns(pairs["true"])


def fit(sets):
    names = network([pairs for pairs, _ in sets], 16)
    second = network([rivals(names, *table) for table in sets], 8)
    return {"credit": CREDIT, "names": names, "rivals": second}


def quality(records):
    """Precision, recall and F1 over the pairs of records from different sources."""
    records = records.hstack(find_links(records, ["name"], [], within=False))

    def pairs(*keys):
        every, own = (records.group_by(*keys, *more).len()["len"] for more in ((), ("_source",)))
        return ((every**2).sum() - (own**2).sum()) / 2

    right, found, true = pairs("group", "product"), pairs("group"), pairs("product")
    return right / found, right / true, 2 * right / (found + true)


def calibration(pairs, sources):
    """For each fifth of the scores, their mean and the share of those pairs that are true."""
    table = rivals(scorer.networks()["names"], pairs, sources)
    table = table.select("true", score=expit(scorer.predict(scorer.networks()["rivals"], table)))
    return table.group_by(fifth=(pl.col("score") * 5).floor().clip(0, 4)).mean()


def save(model):
    WEIGHTS.write_text(json.dumps(model).replace('], "', '],\n"') + "\n")
    scorer.networks.cache_clear()


def main(folder):
    sets, results, fifths = read_sets(folder), {}, []
    tables = {name: examples(r) for name, r in sets.items()}
    try:
        for name, records in sets.items():
            save(fit([tables[other] for other in sets if other != name]))
            results[name] = quality(records)
            fifths.append(calibration(*tables[name]))
    finally:
        save(fit(list(tables.values())))
    results["mean"] = np.mean(list(results.values()), axis=0)
    for name, result in results.items():
        print("{:18} precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(name, *result))
    for _, true, score in pl.concat(fifths).group_by("fifth").mean().sort("fifth").iter_rows():
        print(f"mean score {score:.2f}: {true:.2f} are true")


if __name__ == "__main__":
    main(*sys.argv[1:])
