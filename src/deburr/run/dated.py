"""Health checks for a source whose dated files pile up.

Among many earlier nights a broken one hardly shows, yet its sightings are the ones that win. So
each new date is also compared, alone, with the newest published date.
"""

from collections.abc import Iterable, Iterator, Sequence

from deburr import health
from deburr.read.file_dates import stamp_in
from deburr.report.model import Alarm
from deburr.run.sources import CleanedSource, Sources
from deburr.store.record import InputFile

_MIN_RECORDS = 5  # a date with fewer says nothing alone
# A date may hold only its own few items, so their number and their wording prove nothing.
_VALUE_CHECKS = ("median", "scale", "drift", "constant", "currency")
_LOSS_CHECKS = ("reject_rate", "fill")


def by_day(files: Iterable[InputFile]) -> dict[str, list[InputFile]]:
    """The dated files by their ISO date, the oldest first."""
    days: dict[str, list[InputFile]] = {}
    for file in files:
        if stamp := stamp_in(file.name or ""):
            days.setdefault(f"{stamp:%Y-%m-%d}", []).append(file)
    return dict(sorted(days.items()))


def new_day_alarms(
    sources: Sources, source: CleanedSource, published: Sequence[InputFile]
) -> Iterator[Alarm]:
    """The checks that fail on a date with files that are not among the `published`."""
    name, days, known = source.name, by_day(source.files.values()), {f.sha256 for f in published}
    new = {day: own for day, own in days.items() if any(f.sha256 not in known for f in own)}
    if len(days) < 2 or not new:
        return
    earlier = (sources.clean({name: own})[name] for own in reversed(by_day(published).values()))
    last = next((one for one in earlier if one.report.clean >= _MIN_RECORDS), None)
    if last is None:
        return
    baseline = health.advance(None, last.night, None, accepted=False, is_new_input=True)
    for day, own in new.items():
        alone = sources.clean({name: own})[name]
        if alone.report.read < _MIN_RECORDS:
            continue
        # One date may be too little to prove a convention, and then loses values only when alone.
        is_read_alike = alone.outcome.conventions == source.outcome.conventions
        for alarm in health.judge(name, alone.night, baseline, None):
            if alarm.check in _VALUE_CHECKS or (is_read_alike and alarm.check in _LOSS_CHECKS):
                yield alarm.model_copy(update={"message": f"on {day}, {alarm.message}"})
