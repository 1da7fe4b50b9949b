"""Decides for each source whether tonight's input may be published, and what stands in if not."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial

import polars as pl
from msgspec.structs import replace

from deburr import health
from deburr.read.file_dates import undated
from deburr.report.model import Alarm
from deburr.run.baselines import Baselines, StoredBaseline
from deburr.run.dated import by_day, new_day_alarms
from deburr.run.sources import CleanedSource, Sources
from deburr.store.record import InputFile, RunRecord

_FEW_RECORDS = 2  # a file with no more is the page of one item, which may have gone
_LOSSES = ("count", "reject_rate", "fill")  # checks that show records or values to be lost
_LEFT_SOURCES = 20  # so many keep their baseline after they left the dataset


@dataclass
class Verdict:
    alarms: list[Alarm] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # the sources with an alarm that counts
    stand_ins: dict[str, CleanedSource] = field(default_factory=dict)
    is_held: bool = False
    baselines: Baselines = field(default_factory=dict)  # that hold once the run is published


@dataclass
class Judge:
    """Compares a night with the `reference`, a published run, and with that run's baselines."""

    sources: Sources
    signatures: Mapping[str, str]
    reference: RunRecord | None
    baselines: Baselines

    def __post_init__(self) -> None:
        self._spec = self.sources.stage.schema.config.health
        self._good = self.reference.good_inputs() if self.reference else {}
        self._loaded = lru_cache(1)(StoredBaseline.loaded)  # a source is judged, then advanced

    def verdict(
        self,
        tonight: Mapping[str, CleanedSource],
        failures: Mapping[str, str],
        accepted: Collection[Alarm] = (),
    ) -> Verdict:
        """`failures` says why a source's input is absent or unreadable."""
        verdict, excused = Verdict(), {_kind(alarm) for alarm in accepted}
        self._follow_renames(tonight)
        self._last_good([name for name in tonight if self._is_edited(name)])  # all in one go
        for name, source in tonight.items():
            alarms = list(self._input_alarms(source, failures.get(name)))
            is_readable = name not in failures or not alarms  # or its failure was accepted
            if is_readable and not self._is_as_published(source):
                alarms += self._health_alarms(source)
            verdict.alarms += (alarm for alarm in alarms if _kind(alarm) not in excused)
            if any(_kind(alarm) not in excused for alarm in alarms):
                verdict.failed.append(name)
            verdict.baselines[name] = self._advanced(source, is_accepted=bool(alarms))
        self._diagnose(verdict.alarms, tonight)
        left = [name for name in self.baselines if name not in tonight][:_LEFT_SOURCES]
        verdict.baselines |= {name: self.baselines[name] for name in left}
        verdict.is_held = bool(verdict.failed)
        if verdict.failed and self._spec.on_failure == "keep_last":
            self._keep_last(verdict)
        return verdict

    def _diagnose(self, alarms: list[Alarm], tonight: Mapping[str, CleanedSource]) -> None:
        """An alarm about the input names its cause itself."""
        by_source: dict[str, list[Alarm]] = {}
        for alarm in alarms:
            if alarm.source and alarm.check != "input":
                by_source.setdefault(alarm.source, []).append(alarm)
        for name, before in self._last_good(by_source).items():
            if not before.unreadable and not tonight[name].unreadable:
                from deburr.run.diagnosis import diagnose

                judge = partial(health.judge, name, baseline=self._baseline(name), reread=None)
                archive = self.sources.archive
                diagnose(by_source[name], before, tonight[name], archive, judge)

    def _follow_renames(self, tonight: Mapping[str, CleanedSource]) -> None:
        """A new source with the files of one that has left takes over its past."""
        left = [name for name in self._good if name not in tonight and name in self.baselines]
        for name in (name for name in tonight if name not in self.baselines):
            files = _undated_names(tonight[name].files.values())
            if old := next((one for one in left if files & _undated_names(self._good[one])), None):
                self.baselines[name] = replace(self.baselines[old], signature="")
                self._good[name] = [replace(file, source=name) for file in self._good[old]]

    def _last_good(self, names: Iterable[str]) -> dict[str, CleanedSource]:
        """The input that these sources were last published from, as today's config reads it."""
        return self.sources.clean({name: self._good[name] for name in names if name in self._good})

    def _is_edited(self, name: str) -> bool:
        return name in self.baselines and self.baselines[name].signature != self.signatures[name]

    def _is_new_input(self, source: CleanedSource) -> bool:
        hashes = [file.sha256 for file in source.files.values()]
        return hashes != [file.sha256 for file in self._good.get(source.name, ())]

    def _is_as_published(self, source: CleanedSource) -> bool:
        is_known = source.name in self.baselines and not self._is_edited(source.name)
        return is_known and not self._is_new_input(source)

    def _reread(self, name: str) -> health.Night | None:
        last = self._last_good([name]).get(name) if self._is_edited(name) else None
        return last.night if last and not last.unreadable else None

    def _baseline(self, name: str) -> health.Baseline | None:
        return self._loaded(self.baselines[name]) if name in self.baselines else None

    def _health_alarms(self, source: CleanedSource) -> list[Alarm]:
        if not self._spec.enabled:
            return []
        name = source.name
        alarms = health.judge(name, source.night, self._baseline(name), self._reread(name))
        published = self._good.get(name, [])
        if len(by_day(published)) > 1 and source.report.clean:
            # The number of records follows that of the dates kept; `missing` follows the items.
            alarms = [one for one in alarms if one.field or one.check not in ("count", "drift")]
        kinds = set(map(_kind, alarms))
        alarms += (
            a for a in new_day_alarms(self.sources, source, published) if _kind(a) not in kinds
        )
        return [alarm for alarm in alarms if alarm.check not in self._spec.ignore]

    def _advanced(self, source: CleanedSource, *, is_accepted: bool) -> StoredBaseline:
        name = source.name
        if self._is_as_published(source):
            return self.baselines[name]
        baseline = health.advance(
            self._baseline(name),
            source.night,
            self._reread(name),
            accepted=is_accepted,
            is_new_input=self._is_new_input(source),
        )
        return StoredBaseline(self.signatures[name], baseline.to_bytes())

    def _input_alarms(self, source: CleanedSource, failure: str | None) -> Iterator[Alarm]:
        """Unseen is not gone: input that is absent or incomplete fails its source."""
        name, last = source.name, self.reference
        if failure is None:
            failure = (
                self._ended_early(source) or self._lacks_file(source) or self._is_older(source)
            )
        elif last and last.failures.get(name) == failure and name not in last.failed:
            return  # it was accepted
        if failure:
            yield Alarm(source=name, check="input", message=failure)

    def _ended_early(self, source: CleanedSource) -> str | None:
        published = {file.sha256 for file in self._good.get(source.name, ())}
        cut_off = source.outcome.by_file("cut_off")
        for number, file in source.files.items():
            why = file.unfinished or (number in cut_off and f"{file.name}: {cut_off[number]}")
            if why and published and file.sha256 not in published:
                unseen = self._items(source)["is_unseen"].sum()
                return f"{why}, and {unseen:,} published records are not in it" if unseen else None
        return None

    def _lacks_file(self, source: CleanedSource) -> str | None:
        """One of a source's several files is absent, and most of its records with it."""
        last = self._good.get(source.name, [])
        names, before = (_undated_names(files) for files in (source.files.values(), last))
        if before <= names or not before & names:
            return None
        by_file = self._items(source).group_by("file", maintain_order=True)
        counts = by_file.agg(unseen=pl.col("is_unseen").sum(), records=pl.len())
        for number, unseen, records in counts.iter_rows():
            name = self.sources.files[number].name or ""
            if undated(name) not in names and unseen > max(records / 2, _FEW_RECORDS):
                return f"{name} was there last time and is absent now, with {unseen:,} records"
        return None

    def _is_older(self, source: CleanedSource) -> str | None:
        """The newest date is absent, so an older one would bring back old values."""
        now, then = (
            _newest_day(f) for f in (source.files.values(), self._good.get(source.name, ()))
        )
        return (
            f"its newest file is of {now}, and {then} is published" if now and now < then else None
        )

    def _items(self, source: CleanedSource) -> pl.DataFrame:
        """The `file` of each published record, and whether tonight's input lacks the record."""
        last, now = (
            self._keys(one) for one in (self._last_good([source.name])[source.name], source)
        )
        counts = now.group_by("id").agg(found=pl.len())
        return last.join(counts, "id", "left", maintain_order="left").select(
            "file", is_unseen=pl.int_range(pl.len()).over("id") >= pl.col("found").fill_null(0)
        )

    def _keys(self, source: CleanedSource) -> pl.DataFrame:
        schema = {"id": pl.UInt64, "key": pl.UInt64, "file": pl.UInt32}
        keys = pl.concat([pl.DataFrame(schema=schema), *source.load("keys", list(schema))])
        return keys.filter(pl.col("key").is_null() | pl.struct("id", "key").is_last_distinct())

    def _keep_last(self, verdict: Verdict) -> None:
        """Let the last good input stand in for each failed source, unless some of it cannot."""
        stand_ins = self._last_good(verdict.failed)
        unfit = [
            alarm for name in verdict.failed for alarm in self._unfit(name, stand_ins.get(name))
        ]
        verdict.alarms += unfit
        if not unfit:
            verdict.is_held, verdict.stand_ins = False, stand_ins
            for name in verdict.failed:
                del verdict.baselines[name]
            verdict.baselines |= {
                n: self.baselines[n] for n in verdict.failed if n in self.baselines
            }

    def _unfit(self, name: str, stand_in: CleanedSource | None) -> Iterator[Alarm]:
        segments = self.reference.manifest.segments if self.reference else ()
        if stand_in is None:
            has_records = any(s.source == name and s.is_published and s.valid for s in segments)
            causes = ["it is no longer in the archive"] * has_records
        elif stand_in.unreadable:
            causes = [stand_in.unreadable]
        elif self._is_edited(name):
            fields = self.sources.stage.schema.fields
            causes = [
                f"by today's config, {alarm.field or name}: {alarm.message}"
                for alarm in health.judge(name, stand_in.night, self._baseline(name), None)
                if alarm.check in _LOSSES or (alarm.field and fields[alarm.field].type.is_price)
            ]
        else:
            return
        for cause in causes[:1]:
            message = f"its last good input cannot stand in: {cause}"
            yield Alarm(source=name, check="input", message=message)


def _kind(alarm: Alarm) -> tuple[str | None, ...]:
    return alarm.source, alarm.field, alarm.check


def _undated_names(files: Iterable[InputFile]) -> set[str]:
    return {undated(file.name or "") for file in files}


def _newest_day(files: Iterable[InputFile]) -> str:
    return max(by_day(files), default="")
