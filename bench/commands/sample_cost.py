#!/usr/bin/python3
"""What measuring `true` costs, beside `perf stat -r` and hyperfine.

"counting" also counts instructions without a PMU, which perf cannot, so the targets are without.
Needs linux-perf and hyperfine. Exits with 1 if a sample costs more than with perf, if a run of ten
takes more than twice as long as perf's, or if a benchmark of a suite adds more than 5 ms.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COUNTERCTL = str(Path(__file__).resolve().parents[2] / "build/bin/counterctl")
FEW, MANY = 10, 1010


def timed(tool: str, repeats: int, folder: str) -> tuple[float, int]:
    """The seconds that the tool takes, and how many samples it took."""
    ours = [COUNTERCTL, "run", "--state-dir", folder, "-r", str(repeats)]
    command = {
        "counterctl": [*ours, "--no-simulate", "--", "true"],
        "counting": [*ours, "--", "true"],
        "perf stat": ["perf", "stat", "-r", str(repeats), "-e",
                      "cycles,instructions,page-faults,task-clock", "true"],
        "hyperfine": ["hyperfine", "-N", "--runs", str(repeats), "true"]}[tool]
    began = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.monotonic() - began
    if command[0] != COUNTERCTL:
        return seconds, repeats
    run = subprocess.check_output([COUNTERCTL, "show", "--state-dir", folder, "--json", "last"],
                                  stderr=subprocess.DEVNULL)
    return seconds, len(json.loads(run)["cases"][0]["samples"])


def suite_seconds(benchmarks: int, folder: str) -> float:
    """The seconds that a suite takes whose benchmarks each execute `true` once."""
    suite = Path(folder) / "suite.toml"
    suite.write_text("".join(f'[[benchmark]]\nname = "b{index}"\ncommand = "true"\nrepeat = 1\n'
                             for index in range(benchmarks)))
    began = time.monotonic()
    subprocess.run([COUNTERCTL, "run", "--state-dir", folder, "--suite", suite], check=True,
                   capture_output=True)
    return time.monotonic() - began


def main() -> int:
    tools = ["counterctl", "counting", "perf stat", "hyperfine"]
    costs: dict[str, list[float]] = {tool: [] for tool in tools}
    runs: dict[str, list[float]] = {tool: [] for tool in tools}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(9):
            for tool in tools:
                (short, few), (long, many) = timed(tool, FEW, folder), timed(tool, MANY, folder)
                costs[tool].append((long - short) / (many - few))
                runs[tool].append(short)
        added = statistics.median((suite_seconds(51, folder) - suite_seconds(1, folder)) / 50
                                  for _ in range(5))
    cost = {tool: statistics.median(costs[tool]) for tool in tools}
    run = {tool: statistics.median(runs[tool]) for tool in tools}
    for tool in tools:
        print(f"{tool:<11}a sample {cost[tool] * 1000:.2f} ms, "
              f"{cost[tool] / cost['perf stat']:.2f} of perf's; a run of {FEW} "
              f"{run[tool] * 1000:.0f} ms, {run[tool] / run['perf stat']:.2f} of perf's")
    print(f"a benchmark of a suite adds {added * 1000:.1f} ms, with its one execution")
    return int(cost["counterctl"] > cost["perf stat"] or run["counterctl"] > 2 * run["perf stat"]
               or added > 0.005)


if __name__ == "__main__":
    sys.exit(main())
