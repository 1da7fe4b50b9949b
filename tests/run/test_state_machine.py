"""Random nights, edits and failures, beside a plain model of what has to be published."""

import errno
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from deburr import DeburrError, Pipeline
from deburr.run.commit import writing

SOURCES = ("a", "b")
ITEMS = 40
GROWING = {"os.mkdir", "os.symlink", "os.link"}
CHANGING = GROWING | {"os.rename", "os.remove", "os.rmdir", "os.chmod", "sqlite3.connect"}


class Killed(BaseException):
    pass


class Saboteur:
    """From a chosen change to the disk on, the process is as good as dead, or the disk is full."""

    def __init__(self):
        self.how, self.steps = None, 0
        sys.addaudithook(self.hear)

    def hear(self, event, arguments):
        if self.how is None:
            return
        writes = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if writes or event in (CHANGING if self.how == "kill" else GROWING):
            self.steps -= 1
            if self.steps < 0:
                raise Killed if self.how == "kill" else OSError(errno.ENOSPC, "No space left")

    @contextmanager
    def at(self, how, step):
        self.how, self.steps = how, step
        try:
            with suppress(Killed, DeburrError, OSError):
                yield
        finally:
            self.how = None


@pytest.fixture(scope="module")
def saboteur():
    return Saboteur()


@dataclass(frozen=True)
class Scrape:
    """What a site's file holds on one night."""

    prices: tuple  # of (sku, euros)
    scale: int = 1
    is_cut: bool = False

    def write(self, path):
        records = [
            {"sku": f"s{n}", "price": f"€ {price * self.scale}", "weight": f"{500 + n} g"}
            for n, price in self.prices
        ]
        text = json.dumps(records)
        path.write_text(text[:-1] + ', {"sku": "s9' if self.is_cut else text)


@dataclass(eq=False)
class Run:
    id: str
    scrapes: dict  # by source; None for an absent file
    good: dict  # what stands for each source once it is published
    failed: set
    is_published: bool
    previous: "Run | None"
    rows: dict
    scales: dict  # by source, of the prices that its baseline knows
    unit: str
    reading: tuple  # the edits of the config that had been made


@dataclass
class Dataset:
    runs: list = field(default_factory=list)
    published: Run | None = None
    ids: dict = field(default_factory=dict)
    unit: str = "g"
    copy: dict = field(default_factory=dict)  # by id, kept current from changes.json alone


class Nights(RuleBasedStateMachine):
    def __init__(self, saboteur):
        super().__init__()
        self.saboteur, self.nights = saboteur, count(1)
        os.chdir(tempfile.mkdtemp(dir=Path.cwd()))
        self.datasets = {"out": Dataset(), "try": Dataset()}
        self.unit, self.note, self.is_fixed = "g", 0, False

    def teardown(self):
        os.chdir("..")

    def pipeline(self, folder="out"):
        rewrite = {"map": {"price": {"replace": {"00$": ""}}}} if self.is_fixed else {}
        config = {
            "sources": {name: {"path": f"{name}.json", **rewrite} for name in SOURCES},
            "fields": {
                "sku": "identifier",
                "price": {"type": "money", "description": f"Edit {self.note}"},
                "weight": {"type": "quantity", "unit": self.unit},
            },
            "health": {"on_failure": self.policy},
            "output": {"database": "sqlite:///offers.db"},
        }
        return Pipeline(config, output={"dir": folder})

    @property
    def reading(self):
        return self.unit, self.note, self.is_fixed

    def scale(self, scrape):
        return 1 if self.is_fixed else scrape.scale

    def rows(self, good):
        return {
            (source, f"s{n}"): (
                price * self.scale(scrape),
                Decimal(500 + n) / (1000 if self.unit == "kg" else 1),
            )
            for source, scrape in good.items()
            if scrape
            for n, price in scrape.prices
        }

    def fails(self, source, scrape, reference):
        """Whether a source has to fail. None where the design leaves that open."""
        last = reference and reference.good[source]
        if scrape is None:
            was_accepted = reference and not last and source not in reference.failed
            return not was_accepted
        if not last:
            return None if reference else False
        if scrape.is_cut and scrape != last and dict(last.prices).keys() - dict(scrape.prices):
            return True
        return self.scale(scrape) not in (self.scale(last), reference.scales[source])

    def record(self, folder, scrapes, reference, *, accepted=()):
        """Bring the model up to date with a run that the product has recorded, and judge it."""
        dataset, made = self.datasets[folder], self.pipeline(folder).latest()
        failed = set(made.failed)
        for source, scrape in scrapes.items():
            expected = False if source in accepted else self.fails(source, scrape, reference)
            assert expected in (None, source in failed), (source, scrape)
        good = {s: reference and reference.good[s] if s in failed else scrapes[s] for s in SOURCES}
        is_published = made.status == "published"
        if self.policy == "hold" or not failed:
            assert is_published == (not failed and any(scrapes.values()))
        elif not self.is_fixed:  # else the kept prices may read differently, which holds the run
            assert is_published == any(good.values())
        good = good if is_published else scrapes
        scales = {
            s: reference.scales[s] if s in failed and is_published else self.scale(good[s])
            for s in SOURCES
            if good[s]
        }
        run = Run(
            made.id,
            scrapes,
            good,
            failed,
            False,
            dataset.published,
            self.rows(good),
            scales,
            self.unit,
            self.reading,
        )
        dataset.runs.append(run)
        if is_published:
            self.publish(folder, run)

    def publish(self, folder, run):
        dataset = self.datasets[folder]
        before = dataset.published.rows if dataset.published else {}
        dataset.published, run.is_published = run, True
        if dataset.unit != run.unit:  # only the published items can be read again
            dataset.ids, dataset.unit = {item: dataset.ids[item] for item in before}, run.unit
        for record in read(folder, "clean"):
            item = record["_source"], record["sku"]
            assert dataset.ids.setdefault(item, record["_id"]) == record["_id"]
        expected = {
            (
                "new" if item not in before else "gone" if item not in run.rows else "changed",
                dataset.ids[item],
            )
            for item in before | run.rows
            if before.get(item) != run.rows.get(item)
        }
        assert sorted((c["change"], c["_id"]) for c in read(folder, "changes")) == sorted(expected)
        for change in read(folder, "changes"):
            old = dataset.copy.pop(change["_id"], {})
            assert (change["before"] or {}).items() <= old.items()
            if change["after"]:
                dataset.copy[change["_id"]] = old | change["after"]
        assert dataset.copy == {r["_id"]: fields_of(r) for r in read(folder, "clean")}

    def versions(self, folder):
        """Each version's item and time."""
        if not self.datasets[folder].published:
            return set()
        return set(self.pipeline(folder).history().select("_id", "_valid_from", "_valid_to").rows())

    def attempt(self, folder, command, mishap):
        """Run a command, perhaps with a mishap, and tell whether the history has changed."""

        def history():
            return [(run.id, run.status) for run in self.pipeline(folder).dataset.runs()]

        before, pipeline = history(), self.pipeline(folder)
        if mishap is None:
            command(pipeline)
        else:
            with self.saboteur.at(*mishap):
                command(pipeline)
            self.was_spared = self.saboteur.steps >= 0
            with self.saboteur.at("kill", mishap[1] % 12):  # the recovery is cut short too
                history()
        return history() != before

    policies = st.sampled_from(["hold", "keep_last"])
    folders = st.sampled_from(["out", "out", "out", "try"])
    kinds = st.sampled_from(["good", "good", "good", "cents", "cut", "missing"])
    mishaps = (
        st.none()
        | st.tuples(st.just("kill"), st.sampled_from(range(20, 160)))
        | st.tuples(st.just("full"), st.sampled_from(range(10, 100)))
    )

    @initialize(policy=policies)
    def start(self, policy):
        self.policy = policy

    @rule(kinds=st.tuples(kinds, kinds), folder=folders, mishap=mishaps)
    def night(self, kinds, folder, mishap):
        night, scrapes = next(self.nights), {}
        for source, kind in zip(SOURCES, kinds, strict=True):
            prices = [(n, 11 + n + (n == night % ITEMS)) for n in range(ITEMS) if n != night % 3]
            scrapes[source] = {
                "good": Scrape(tuple(prices)),
                "cents": Scrape(tuple(prices), scale=100),
                "cut": Scrape(tuple(prices[:-2]), is_cut=True),
            }.get(kind)
            Path(f"{source}.json").unlink(missing_ok=True)
            if scrapes[source]:
                scrapes[source].write(Path(f"{source}.json"))
        reference = self.datasets[folder].published
        if not reference and not any(scrapes.values()):
            with pytest.raises(DeburrError, match="no such file"):
                self.pipeline(folder).run()
        elif self.attempt(folder, lambda pipeline: pipeline.run(workers=1), mishap):
            self.record(folder, scrapes, reference)

    @rule(what=st.sampled_from(["description", "unit", "fix", "policy"]))
    def edit(self, what):
        self.note += what == "description"
        self.is_fixed |= what == "fix"
        if what == "unit":
            self.unit = "kg" if self.unit == "g" else "g"
        if what == "policy":
            self.policy = "hold" if self.policy == "keep_last" else "keep_last"

    @precondition(lambda self: self.datasets["out"].runs)
    @rule(back=st.integers(0, 3), folder=folders, mishap=mishaps)
    def replay(self, back, folder, mishap):
        dataset = self.datasets[folder]
        if not dataset.runs:
            return
        run = dataset.runs[-1 - back % len(dataset.runs)]
        reference = run if run.is_published else dataset.published
        published, versions = dataset.published, self.versions(folder)
        if self.attempt(folder, lambda pipeline: pipeline.replay(run.id, workers=1), mishap):
            self.record(folder, run.scrapes, reference)
        if run is published and dataset.published.good == run.good:
            assert len(self.versions(folder)) <= len(versions)
            assert {one[:2] for one in self.versions(folder)} <= {one[:2] for one in versions}

    @precondition(lambda self: any(run.failed for d in self.datasets.values() for run in d.runs))
    @rule(folder=folders, mishap=mishaps)
    def accept(self, folder, mishap):
        dataset = self.datasets[folder]
        run = next((run for run in reversed(dataset.runs) if run.failed), None)
        if run is None:
            return
        if dataset.published is not (run if run.is_published else run.previous):
            with pytest.raises(DeburrError, match="newer"):
                self.pipeline(folder).accept(run.id)
        elif self.attempt(folder, lambda pipeline: pipeline.accept(run.id), mishap):
            if run.is_published:
                self.record(folder, run.scrapes, run, accepted=run.failed)
            elif run.reading != self.reading:
                self.record(folder, run.scrapes, dataset.published, accepted=run.failed)
            else:
                run.failed = set()
                self.publish(folder, run)

    @precondition(lambda self: len(self.datasets["out"].runs) > 1)
    @rule(keep=st.integers(1, 2))
    def prune(self, keep):
        with writing(store := self.pipeline().store):
            store.prune(keep)
        for one in self.datasets.values():
            one.runs = [r for r in one.runs if r in one.runs[-keep:] or r is one.published]
        assert store.faults() == []

    @invariant()
    def files_table_and_history_agree(self):
        for folder, dataset in self.datasets.items():
            history = self.pipeline(folder).dataset
            runs = [(run.id, run.status == "published") for run in history.runs()]
            assert runs[::-1] == [(run.id, run.is_published) for run in dataset.runs]
            run, records = dataset.published, read(folder, "clean")
            assert history.state.published == (run and run.id)
            values = [((r["_source"], r["sku"]), (r["price"], r["weight"])) for r in records]
            assert sorted(values) == sorted(run.rows.items() if run else ())
            assert not run or read(folder, "report")["run"] == run.id
            if run:
                versions = self.pipeline(folder).history()
                assert not (versions["_valid_to"] < versions["_valid_from"]).any()
                current = versions.filter(versions["_valid_to"].is_null())
                assert [(r["_id"], fields_of(r)) for r in current.sort("_id").to_dicts()] == sorted(
                    (r["_id"], fields_of(r)) for r in records
                )
            assert not Path(folder, ".deburr-publishing").exists()
        assert table() == sorted((r["_id"], r["price"]) for r in read("out", "clean"))


def read(folder, name):
    path = Path(folder, f"{name}.json")
    return json.loads(path.read_bytes(), parse_float=Decimal) if path.exists() else []


def fields_of(record):
    return {k: v for k, v in record.items() if not k.startswith("_") and not k.endswith("_raw")}


def table():
    with closing(sqlite3.connect("offers.db")) as connection:
        if not connection.execute("SELECT 1 FROM pragma_table_info('clean')").fetchone():
            return []
        return connection.execute("SELECT _id, price FROM clean ORDER BY _id").fetchall()


def test_files_table_and_history_follow_the_model(saboteur):
    # Shrinking would take minutes, and a failure prints its steps anyway.
    options = settings(max_examples=60, stateful_step_count=20, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Nights(saboteur), settings=options)


@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_night_is_whole_or_absent_wherever_it_stops(saboteur, how):
    nights, outcomes = Nights(saboteur), set()
    nights.start("hold")
    nights.night(("good", "good"), "out", None)
    for step in count(0, 2 if how == "kill" else 3):
        before = nights.datasets["out"].published
        nights.night(("good", "good"), "out", (how, step))
        nights.files_table_and_history_agree()
        outcomes.add(nights.datasets["out"].published is before)
        nights.prune(1)
        if nights.was_spared:
            break
    assert outcomes == {True, False}
