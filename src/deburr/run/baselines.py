"""Each source's baseline for the health checks, as it is stored with a run.

A run stores the baselines that hold once it is published. So held runs never touch the baseline
in force, and neither does pruning, which spares the published run.
"""

from collections.abc import Iterator
from itertools import islice

import msgspec

from deburr.health import Baseline
from deburr.report.model import Convention, Report, SourceReport
from deburr.report.saved import load_report
from deburr.store.files import write_whole
from deburr.store.record import RunRecord
from deburr.store.runs import RunStore

_FILE = "baselines.msgpack"
_REPORTS = 10  # of format 1, that make a baseline


class StoredBaseline(msgspec.Struct, frozen=True):
    signature: str  # of the config that read its last night
    content: bytes

    def loaded(self) -> Baseline:
        return Baseline.from_bytes(self.content)


Baselines = dict[str, StoredBaseline]  # by source


def save_baselines(store: RunStore, run: str, baselines: Baselines) -> None:
    write_whole(store.run_folder(run) / _FILE, msgspec.msgpack.encode(baselines))


def load_baselines(store: RunStore, run: RunRecord) -> Baselines:
    path = store.run_folder(run.id) / _FILE
    if path.exists():
        return msgspec.msgpack.decode(path.read_bytes(), type=Baselines)
    return _from_reports(store, run)


def _from_reports(store: RunStore, run: RunRecord) -> Baselines:
    """Make the baselines of a run of store format 1, from its report and those before it."""
    earlier = (one for one in store.runs() if one.output == run.output and one.id < run.id)
    published = [run, *(one for one in earlier if one.status == "published")]
    reports: dict[str, Report] = {}

    def healthy_nights(source: str) -> Iterator[tuple[SourceReport, list[Convention]]]:
        for one in published:
            is_accepted = one.accepted or one.status == "held"
            if source in one.sources and (is_accepted or source not in one.failed):
                report = reports.get(one.id) or reports.setdefault(
                    one.id, load_report(store, one.id)
                )
                yield report.sources[source], [c for c in report.conventions if c.source == source]
                if any(alarm.source == source for alarm in report.health):
                    return  # this change was accepted, so what came before no longer counts

    nights = {source: list(islice(healthy_nights(source), _REPORTS)) for source in run.sources}
    return {
        source: StoredBaseline("", Baseline.from_reports(own).to_bytes())
        for source, own in nights.items()
        if own
    }
