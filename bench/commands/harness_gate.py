#!/usr/bin/python3
"""How often a 3% gate on 30 Google Benchmarks is right, beside their repetitions with a rank test.

Needs libbenchmark-dev and python3-scipy. Exits with 1 if a target is missed.
"""
import argparse
import collections
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple

from scipy import stats

from bursts import bursts_on_every_cpu

HERE = Path(__file__).resolve().parent
LIMIT = 0.03
CHANGED = {"chain/2000", "search/256"}


class Answer(NamedTuple):
    over_limit: set[str]
    is_decided: bool = True


def ask_counterctl(program: Path, base: Path, new: Path) -> Answer:
    result = subprocess.run([program, "compare", "--state-dir", base.parent, "--json",
                             "--fail-above", f"{LIMIT:.0%}", base, new],
                            capture_output=True, text=True)
    if result.returncode not in (0, 3, 4):
        sys.exit(result.stderr)
    gates = {row["name"]: row["gate"] for row in json.loads(result.stdout)["rows"]
             if row["decides"]}
    return Answer({name for name, gate in gates.items() if gate == "EXCEEDED"},
                  "UNDECIDED" not in gates.values())


def repetitions(program: Path) -> dict[str, list[float]]:
    printed = subprocess.run([program, "--benchmark_repetitions=10", "--benchmark_min_time=0.05",
                              "--benchmark_format=json"], capture_output=True, check=True).stdout
    times = collections.defaultdict(list)
    for row in json.loads(printed)["benchmarks"]:
        if row["run_type"] == "iteration":
            times[row["name"]].append(row["real_time"])
    return times


def ask_rank_test(base: Path, new: Path) -> Answer:
    before, after = repetitions(base), repetitions(new)
    return Answer({name for name in before
                   if stats.mannwhitneyu(before[name], after[name]).pvalue < 0.05
                   and statistics.median(after[name])
                   > (1 + LIMIT) * statistics.median(before[name])})


class Score(NamedTuple):
    right: float
    false_alarms: float
    seconds: float


def score(who: str, ask: Callable[[], Answer], expected: set[str], trials: int) -> Score:
    answers, seconds = [], []
    for _ in range(trials):
        began = time.monotonic()
        answers.append(ask())
        seconds.append(time.monotonic() - began)
    right = sum(each.over_limit == expected and (each.is_decided or bool(expected))
                for each in answers)
    alarms = sum(bool(each.over_limit - expected) for each in answers)
    undecided = sum(not each.is_decided for each in answers)
    print(f"  {who:10} right in {right} of {trials}; {alarms} with a false alarm; {undecided} with "
          f"a benchmark undecided; median {statistics.median(seconds):.1f} s", flush=True)
    return Score(right / trials, alarms / trials, statistics.median(seconds))


def meets_target(part: str, folder: Path, arguments: argparse.Namespace) -> bool:
    base, new = folder / "base", folder / ("more" if part == "changed" else "same")
    expected = CHANGED if part == "changed" else set()
    print(part, flush=True)
    with bursts_on_every_cpu() if part == "bursts" else contextlib.nullcontext():
        ours = score("counterctl", lambda: ask_counterctl(arguments.counterctl, base, new),
                     expected, arguments.trials)
        if arguments.peer_trials:
            peer = score("rank test", lambda: ask_rank_test(base, new), expected,
                         arguments.peer_trials)
            print(f"  counterctl takes {ours.seconds / peer.seconds:.2f} of the rank test's time")
    if part == "bursts":
        return ours.false_alarms <= 0.05
    return ours.right >= 0.95 and ours.seconds <= 25


def main() -> int:
    parts = ["changed", "equal", "bursts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--peer-trials", type=int, default=20)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--source", type=Path, default=HERE / "micro.cpp")
    parser.add_argument("--counterctl", type=Path, default=HERE / "../../build/bin/counterctl")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, flag in (("base", "-UCHANGED"), ("same", "-UCHANGED"), ("more", "-DCHANGED")):
            subprocess.run(["c++", "-std=c++17", "-O2", flag, arguments.source, "-o",
                            Path(folder, name), "-lbenchmark"], check=True)
        missed = [part for part in arguments.only or parts
                  if not meets_target(part, Path(folder), arguments)]
    print("Missed: " + ", ".join(missed) if missed else "Every target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
