#!/usr/bin/python3
"""How often `counterctl compare` is wrong on real processes, beside hyperfine with a rank test.

Needs hyperfine and python3-scipy. Exits with 1 if a target is missed.
"""
import argparse
import collections
import dataclasses
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scipy import stats

from bursts import bursts_on_every_cpu

BUILD = Path(__file__).resolve().parents[2] / "build"
PROGRAM_SECONDS = 0.007
# One execution in so many does so many times the work.
SOMETIMES_SLOW = {"one-in-ten": (10, 4), "one-in-five": (5, 2.5)}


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


def ask_counterctl(folder: str, base: str, new: str, options: list[str]) -> tuple[str, int]:
    """The verdict and the exit status."""
    result = subprocess.run([BUILD / "bin/counterctl", "compare", "--state-dir", folder, "--json",
                             *options, base, new], capture_output=True, text=True)
    if result.returncode not in (0, 3, 4):
        sys.exit(result.stderr)
    return json.loads(result.stdout)["verdict"], result.returncode


@dataclasses.dataclass
class Outcome:
    """Of counterctl, in shares of the trials."""
    verdicts: dict[str, float]
    statuses: dict[int, float]
    seconds: float

    def alarms(self) -> float:
        return self.verdicts["WORSE"] + self.verdicts["BETTER"]


def listed(counts: collections.Counter[str]) -> str:
    return ", ".join(f"{count} {answer}" for answer, count in counts.most_common())


def run_trials(title: str, trials: int, folder: str, base: str, new: str,
               options: list[str]) -> Outcome:
    """Asks the two tools in turn, and prints their answers."""
    ours, theirs = [], collections.Counter[str]()
    seconds = []
    for _ in range(trials):
        began = time.monotonic()
        ours.append(ask_counterctl(folder, base, new, options))
        seconds.append(time.monotonic() - began)
        theirs[ask_hyperfine(folder, base, new)] += 1
    verdicts = collections.Counter(verdict for verdict, _ in ours)
    exits = collections.Counter(f"exit {status}" for _, status in ours)
    print(f"{' '.join([title, *options])}, {trials} trials\n"
          f"  counterctl {listed(verdicts)}; {listed(exits)}; "
          f"median {statistics.median(seconds):.2f} s\n"
          f"  hyperfine  {listed(theirs)}", flush=True)
    return Outcome({each: verdicts[each] / trials for each in ("WORSE", "BETTER")},
                   {each: exits[f"exit {each}"] / trials for each in (0, 3)},
                   statistics.median(seconds))


def meets_target(part: str, trials: int, folder: str, steps: float) -> bool:
    base, gate = command(steps), ["--fail-above", "5%"]
    if part == "slower":
        found = run_trials("2% more work", trials // 2, folder, base, command(steps * 1.02), [])
        return found.verdicts["WORSE"] >= 0.95 and not found.verdicts["BETTER"] \
            and found.seconds <= 1
    if part in SOMETIMES_SLOW:
        one_in, factor = SOMETIMES_SLOW[part]
        found = run_trials(f"{factor} times the work in 1 execution of {one_in}", trials // 2,
                           folder, base, f"{base} {one_in} {factor}", gate)
        return found.statuses[3] >= 0.95 and found.statuses[0] <= 0.01
    if part == "same":
        found = run_trials("Same against same", trials, folder, base, base, gate)
        return found.alarms() <= 0.01 and found.statuses[0] >= 0.95 and found.seconds <= 2
    with bursts_on_every_cpu():
        return run_trials("Same against same under bursts of load", trials, folder, base, base,
                          gate).alarms() <= 0.01


def main() -> int:
    parts = ["slower", *SOMETIMES_SLOW, "same", "bursts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200,
                        help="of equal programs; the others get half as many")
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        steps = steps_for_a_program(folder)
        missed = [part for part in arguments.only or parts
                  if not meets_target(part, arguments.trials, folder, steps)]
    print("Missed: " + ", ".join(missed) if missed else "Every target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
