"""The pytest plugin through which counterctl lists and executes pytest-benchmark's benchmarks.

It works in the folder that it was copied to. `wanted.json` there lists the ids of the tests to
execute. Without that file, the plugin lists the benchmarks. Each event is a line of `events.json`.
"""
import json
import sys
import time
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def tell(test: str, **fields: object) -> None:
    with (FOLDER / "events.json").open("a", encoding="ascii") as events:
        print(json.dumps({"id": test, **fields}), file=events)


def measures(config: Any) -> bool:
    """Whether pytest-benchmark is installed, and the project's options let it measure."""
    def is_set(name: str) -> bool:
        return bool(getattr(config.option, "benchmark_" + name, False))

    return (hasattr(config.option, "benchmark_only")
            and (is_set("only") or not is_set("skip"))
            and (is_set("enable") or not is_set("disable")))


def pytest_configure(config: Any) -> None:
    """Keeps pytest-benchmark from saving or comparing each slice."""
    if hasattr(config.option, "benchmark_storage"):
        config.option.benchmark_storage = str(FOLDER / "storage")
        for name in ("json", "save", "autosave", "histogram", "compare_fail"):
            setattr(config.option, "benchmark_" + name, None)
        config.option.benchmark_compare = []


def pytest_collection_finish(session: Any) -> None:
    if (FOLDER / "wanted.json").exists():
        wanted = set(json.loads((FOLDER / "wanted.json").read_text(encoding="utf-8")))
        session.items[:] = [item for item in session.items if item.nodeid in wanted]
        # Each process would otherwise spend a second on finding the timer's resolution.
        setattr(sys.modules["pytest_benchmark.fixture"], "compute_timer_precision",
                lambda timer: time.get_clock_info("perf_counter").resolution)
    elif measures(session.config):
        for item in session.items:
            if "benchmark" in getattr(item, "fixturenames", ()):
                tell(item.nodeid, name=item.name)


def pytest_runtest_logstart(nodeid: str) -> None:
    tell(nodeid)


def pytest_runtest_makereport(item: Any, call: Any) -> None:
    if call.when != "call" or call.excinfo is not None:
        return
    measured = item.funcargs["benchmark"].stats
    if measured is None or not measured.stats.data:
        tell(item.nodeid, failure="skipped: it timed nothing")
    else:
        tell(item.nodeid, seconds=measured.stats.mean,
             iterations=measured.iterations * measured.stats.rounds)


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        message = crash.message if crash else report.longreprtext
        tell(report.nodeid, failure="failed: " + message.strip().partition("\n")[0])
    elif report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
        tell(report.nodeid, failure="skipped: " + reason.replace("Skipped: ", "", 1))
