"""Brings a store of an earlier format up to date. It may be cut short, and then starts again."""

from itertools import groupby
from typing import Any

import msgspec

from deburr.report.saved import load_report
from deburr.run.baselines import load_baselines, save_baselines
from deburr.run.outputs import Output
from deburr.store.changes import compared_changes
from deburr.store.datasets import new_state
from deburr.store.files import remove_tree
from deburr.store.history import add_run
from deburr.store.record import DatasetState, InputFile, RunRecord, by_source
from deburr.store.runs import RunStore


def migrate(store: RunStore) -> None:
    if store.format == 1:
        _from_format_1(store)
    store.mark_format()  # format 3 only adds that runs share batches


def _from_format_1(store: RunStore) -> None:
    """Give each output a state and a history, and each run what format 1 left to other runs."""
    remove_tree(store.folder / "history")  # of an attempt that was cut short
    runs = sorted(store.runs(), key=lambda run: (run.output, run.id))
    for name, group in groupby(runs, key=lambda run: run.output):
        own = list(group)
        published = _complete_records(store, own)
        for run in own:
            if run is published or (run.status == "held" and run.previous == _id_of(published)):
                save_baselines(store, run.id, load_baselines(store, run))
        state = _with_history(store, new_state(name, folder=""), own)
        if published:
            formats = published.config.get("output", {}).get("formats") or ["json"]
            files = Output(name, published.id, tuple(formats), has_parts=False).replaceable
            state = msgspec.structs.replace(state, published=published.id, files=files)
        store.save_state(state)
    (store.folder / "last-run").unlink(missing_ok=True)


def _with_history(store: RunStore, state: DatasetState, runs: list[RunRecord]) -> DatasetState:
    """Compares the runs' records, since a run's own changes may count from one that is pruned."""
    before = None
    for run in (run for run in runs if run.status == "published"):
        previous = store.stored(before) if before else None
        changes = compared_changes(store.stored(run), previous, run.same_input_as(before))
        entry = add_run(store, state, run, (r.clone for r in changes if r.height))
        state, before = msgspec.structs.replace(state, history=(*state.history, entry)), run
    return state


def _id_of(run: RunRecord | None) -> str | None:
    return run.id if run else None


def _complete_records(store: RunStore, runs: list[RunRecord]) -> RunRecord | None:
    """Fill in `previous`, `failed` and `kept`, and give the last published run."""
    published, good = None, dict[str, list[InputFile]]()
    for run in runs:
        alarmed = {alarm.source for alarm in load_report(store, run.id).health}
        left_out = {p.source for p in run.manifest.segments if p.is_stale or not p.is_published}
        stale = dict.fromkeys(part.source for part in run.manifest.segments if part.is_stale)
        run.previous = _id_of(published)
        run.failed = [
            s for s in run.sources if s in left_out or (s in alarmed and not run.accepted)
        ]
        run.kept = [file for source in stale for file in good.get(source, ())]
        run.conventions = {source: _by_question(own) for source, own in run.conventions.items()}
        store.save(run)
        if run.status == "published":
            published = run
            good |= by_source(file for file in run.inputs if file.source not in run.failed)
    return published


def _by_question(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has a pair for each field: a decimal mark or date order, and a currency."""
    conventions = {}
    for name, own in fields.items():
        if isinstance(own, list):  # a type looks only at its own questions
            answers = {"decimal": own[0], "date_order": own[0], "currency": own[1]}
            own = {question: answer for question, answer in answers.items() if answer}
        conventions[name] = own
    return conventions
