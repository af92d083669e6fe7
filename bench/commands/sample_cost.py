#!/usr/bin/python3
"""What one whole sample of `true` costs, beside `perf stat -r` and hyperfine.

Needs linux-perf and hyperfine. Exits with 1 if it costs more than with perf.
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
    command = {
        "counterctl": [COUNTERCTL, "run", "--state-dir", folder, "-r", str(repeats), "--", "true"],
        "perf stat": ["perf", "stat", "-r", str(repeats), "-e",
                      "cycles,instructions,page-faults,task-clock", "true"],
        "hyperfine": ["hyperfine", "-N", "--runs", str(repeats), "true"]}[tool]
    began = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.monotonic() - began
    if tool != "counterctl":
        return seconds, repeats
    run = subprocess.check_output([COUNTERCTL, "show", "--state-dir", folder, "--json", "last"],
                                  stderr=subprocess.DEVNULL)
    return seconds, len(json.loads(run)["cases"][0]["samples"])


def main() -> int:
    tools = ["counterctl", "perf stat", "hyperfine"]
    costs: dict[str, list[float]] = {tool: [] for tool in tools}
    starts: dict[str, list[float]] = {tool: [] for tool in tools}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(9):
            for tool in tools:
                (short, few), (long, many) = timed(tool, FEW, folder), timed(tool, MANY, folder)
                costs[tool].append((long - short) / (many - few))
                starts[tool].append(short - few * costs[tool][-1])
    perf = statistics.median(costs["perf stat"])
    for tool in tools:
        cost = statistics.median(costs[tool])
        print(f"{tool:<11}{cost * 1000:.2f} ms a sample, {cost / perf:.2f} of perf's; "
              f"{statistics.median(starts[tool]) * 1000:.0f} ms once")
    return 0 if statistics.median(costs["counterctl"]) <= perf else 1


if __name__ == "__main__":
    sys.exit(main())
