#!/usr/bin/python3
"""How often `counterctl compare` is wrong on real processes, beside hyperfine with a rank test.

Needs hyperfine and python3-scipy. Exits with 1 if a target is missed.
"""
import argparse
import collections
import contextlib
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator

from scipy import stats

BUILD = Path(__file__).resolve().parents[2] / "build"
PROGRAM_SECONDS = 0.007


def command(steps: float) -> str:
    return f"{BUILD}/bench-bin/bench-steps {round(steps)}"


def hyperfine_times(folder: str, *commands: str) -> list[list[float]]:
    report = Path(folder, "hyperfine.json")
    subprocess.run(["hyperfine", "-N", "--warmup", "1", "--runs", "30", "--export-json", report,
                    *commands], check=True, capture_output=True)
    return [result["times"] for result in json.loads(report.read_text())["results"]]


def steps_for_a_program(folder: str) -> float:
    short, long = (statistics.median(times)
                   for times in hyperfine_times(folder, command(1e6), command(4e6)))
    steps = round(1e6 + 3e6 * (PROGRAM_SECONDS - short) / (long - short), -3)
    print(f"{steps:.0f} steps take {PROGRAM_SECONDS * 1000:.0f} ms here")
    return steps


def ask_hyperfine(folder: str, base: str, new: str) -> str:
    before, after = hyperfine_times(folder, base, new)
    if stats.mannwhitneyu(before, after).pvalue >= 0.05:
        return "no change"
    return "WORSE" if statistics.median(after) > statistics.median(before) else "BETTER"


def ask_counterctl(folder: str, base: str, new: str) -> str:
    printed = subprocess.run([BUILD / "bin/counterctl", "compare", "--state-dir", folder, "--json",
                              base, new], check=True, capture_output=True).stdout
    return str(json.loads(printed)["verdict"])


def load_in_bursts(cpu: int) -> None:
    """Busy for about a third of the time, in bursts of 20 to 300 ms."""
    os.sched_setaffinity(0, {cpu})
    seeded = random.Random(cpu)
    while True:
        end = time.monotonic() + seeded.uniform(0.02, 0.3)
        while time.monotonic() < end:
            pass
        time.sleep(seeded.uniform(0.04, 0.6))


@contextlib.contextmanager
def bursts_on_every_cpu() -> Iterator[None]:
    loads = [multiprocessing.Process(target=load_in_bursts, args=(cpu,))
             for cpu in os.sched_getaffinity(0)]
    for load in loads:
        load.start()
    try:
        yield
    finally:
        for load in loads:
            load.kill()


def run_trials(title: str, trials: int, folder: str, base: str,
               new: str) -> tuple[collections.Counter[str], float]:
    """Prints both tools' verdicts, and returns ours with their median seconds."""
    tools: dict[str, Callable[[str, str, str], str]] = {"counterctl": ask_counterctl,
                                                        "hyperfine": ask_hyperfine}
    verdicts = {name: collections.Counter[str]() for name in tools}
    seconds: dict[str, list[float]] = {name: [] for name in tools}
    for _ in range(trials):
        for name, ask in tools.items():
            began = time.monotonic()
            verdicts[name][ask(folder, base, new)] += 1
            seconds[name].append(time.monotonic() - began)
    print(f"{title}, {trials} trials")
    for name in tools:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts[name].most_common())
        print(f"  {name:<11}{counts}; median {statistics.median(seconds[name]):.1f} s", flush=True)
    return verdicts["counterctl"], statistics.median(seconds["counterctl"])


def meets_target(part: str, trials: int, folder: str, steps: float) -> bool:
    if part == "slower":
        found, seconds = run_trials("2% more work", trials // 2, folder, command(steps),
                                    command(steps * 1.02))
        return found["WORSE"] >= 0.95 * (trials // 2) and not found["BETTER"] and seconds <= 3
    with bursts_on_every_cpu() if part == "bursts" else contextlib.nullcontext():
        title = "Same against same" + (" under bursts of load" if part == "bursts" else "")
        found, _ = run_trials(title, trials, folder, command(steps), command(steps))
    return found["WORSE"] + found["BETTER"] <= 0.01 * trials


def main() -> int:
    parts = ["slower", "same", "bursts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200, help="half as many for `slower`")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        steps = steps_for_a_program(folder)
        missed = [part for part in ([arguments.only] if arguments.only else parts)
                  if not meets_target(part, arguments.trials, folder, steps)]
    print("Missed: " + ", ".join(missed) if missed else "Every target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
