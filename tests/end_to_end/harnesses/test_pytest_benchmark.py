"""pytest-benchmark."""
import sys

import pytest

from harness import deciding, unmatched

PYTEST = f"{sys.executable} -B -m pytest"
SOURCE = """
import os, pytest

def test_plain():
    assert False

def test_crashes(benchmark):
    if ODD:
        os.abort()
    benchmark(int)

@pytest.mark.parametrize("name", ["a b"])
def test_sum(benchmark, name):
    benchmark(sum, range(STEPS))

def test_fails(benchmark):
    assert benchmark(int) == ODD, "wrong answer"

def test_skips(benchmark):
    if ODD:
        pytest.skip("no device")
    benchmark(int)
"""


@pytest.fixture(autouse=True)
def projects(site):
    for name, steps, odd in (("old", 1000, 0), ("new", 9000, 1)):
        (site.folder / name).mkdir()
        (site.folder / name / "test_it.py").write_text(f"STEPS, ODD = {steps}, {odd}" + SOURCE)


def test_benchmarks_are_judged_and_failures_listed(site):
    result = site.json("compare", "-r", 1, f"{PYTEST} old", f"{PYTEST} -x new", status=1)
    rows = deciding(result)
    assert list(rows) == ["test_sum[a b]"] and rows["test_sum[a b]"]["ratio"] > 2
    assert 1000 < rows["test_sum[a b]"]["base"] < 1e6
    failures = unmatched(result)
    assert "signal 6" in failures["test_crashes", 1] and "wrong answer" in failures["test_fails", 1]
    assert failures["test_skips", 1] == "skipped: no device"
    assert sorted(path.name for path in site.folder.iterdir()) == ["new", "old", "state"]


def test_its_filter_is_honoured_and_tests_alone_are_timed(site):
    run = site.json("run", "-r", 1, "--", *PYTEST.split(), "old", "-k", "sum")
    assert [case["name"] for case in run["cases"]] == ["test_sum[a b]"]
    case, = site.json("run", "-r", 1, "--", *PYTEST.split(), "old", "-k", "sum",
                      "--benchmark-disable")["cases"]
    assert "benchmark" not in case
