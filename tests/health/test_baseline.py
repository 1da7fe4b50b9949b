import msgspec
import pytest

from deburr import InputError
from deburr.health import Baseline, Night, advance, judge
from deburr.report.model import SourceReport


def report(median, read=100):
    stats = {
        "filled": read,
        "signature": "of an earlier version",
        "sampled": read,
        "quantiles": [median * (0.5 + step / 20) for step in range(21)],
        "median_range": (median * 0.9, median * 1.1),
    }
    return SourceReport.model_validate({"read": read, "fields": {"weight": stats}})


def test_old_reports_make_a_baseline_in_the_latest_unit():
    baseline = Baseline.from_reports([(report(size), []) for size in (0.5, 0.6, 500, 500, 500)])
    assert [one.median[1] for one in baseline.fields["weight"]] == [0.5, 0.6]
    assert Baseline.from_bytes(baseline.to_bytes()) == baseline


@pytest.mark.parametrize("data", [b"", b"\xc1", msgspec.msgpack.encode({"format": 99})])
def test_an_unreadable_baseline_is_refused(data):
    with pytest.raises(InputError, match="baseline"):
        Baseline.from_bytes(data)


def test_a_baseline_stops_growing():
    night, baseline, sizes = Night(SourceReport(read=9), [], None, iter, {}), None, []
    for _ in range(100):
        assert not judge("shop", night, baseline, None)
        baseline = advance(baseline, night, None, accepted=False, is_new_input=True)
        sizes.append(len(baseline.to_bytes()))
    assert sizes[-1] == sizes[70]
